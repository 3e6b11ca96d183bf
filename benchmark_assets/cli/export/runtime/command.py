"""An export's command line: `python -m NAME context|answer|mcp`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from importlib.util import find_spec

from benchmark_assets.cli.export.runtime import bundle
from benchmark_assets.cli.export.runtime.manifest import Manifest
from benchmark_assets.cli.export.runtime.stand_ins import FILES
from benchmark_tasks.data.errors import CtxbenchError


def _parser(name: str) -> ArgumentParser:
    shared = ArgumentParser(add_help=False)
    shared.add_argument("--data", help="Use this newer data in place of the exported index.")
    shared.add_argument("--cache", help="Where its index is kept.")
    shared.add_argument("--base-url", help="Your model's OpenAI-style address.")
    shared.add_argument("--model", help="The model's name there.")
    shared.add_argument("--api-key-env", metavar="VARIABLE", help="The variable that holds its key.")
    parser = ArgumentParser(prog=f"python -m {name}")
    commands = parser.add_subparsers(dest="command", required=True)
    for command in ("context", "answer"):
        asking = commands.add_parser(command, parents=[shared], help=f"Print a question's {command}.")
        asking.add_argument("question")
    serving = commands.add_parser("mcp", parents=[shared], help="Serve MCP on standard input and output.")
    serving.add_argument("--about", help="What the data is, for the agent that chooses among tools.")
    return parser


def _run(given: Namespace, manifest: Manifest) -> None:
    if given.command == "mcp" and not find_spec("mcp"):
        raise CtxbenchError(f"Serving needs an extra: pip install './{manifest.name}[mcp]'.")
    key = given.api_key_env and os.environ.get(given.api_key_env)
    if given.api_key_env and not key:
        raise CtxbenchError("The variable that --api-key-env names is not set.")
    with redirect_stdout(sys.stderr):  # a plug-in may print
        opened = bundle.open(
            base_url=given.base_url, model=given.model, api_key=key, data=given.data, cache=given.cache
        )
    if opened.warning:
        print(f"Warning: {opened.warning}", file=sys.stderr)
    if given.command == "mcp":
        from benchmark_assets.cli.export.runtime.server import serve

        serve(opened, manifest, given.about, bool(given.base_url))
    else:
        print((opened.answer if given.command == "answer" else opened.context)(given.question).text)


def main() -> None:
    manifest = Manifest.read(FILES)
    try:
        _run(_parser(manifest.name).parse_args(), manifest)
    except (CtxbenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
