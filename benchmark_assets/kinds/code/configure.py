"""Makes a strategy from the study: its settings, and the hash of all that shapes it."""

import pkgutil
import shutil
from importlib.metadata import version
from pathlib import Path

from benchmark_assets.harnesses.programs import check_program, program_digest
from benchmark_assets.kinds.code.catalog import STRATEGIES
from benchmark_assets.kinds.code.tools.installed import installation, too_wide, versions
from benchmark_assets.kinds.code.tools.outside import Outside, Server
from benchmark_assets.kinds.code.tools.strategies import CodeTools, Confinement, Shell
from benchmark_assets.strategies.loading import StrategyCode
from benchmark_partitions.study import Study
from benchmark_resources.sandbox.bubblewrap import ROOT, View, check_sandbox
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest, file_digest
from benchmark_tasks.data.text import read_text

_LIBRARIES = ("tree-sitter", "tree-sitter-python", "tree-sitter-typescript")


def _private(study: Study, folder: Path, home: Path) -> tuple[Path, ...]:
    """Where keys and answers are."""
    beside = (each / name for each in (folder, Path.cwd()) for name in (".env", ".ctxbench"))
    return (Path.home(), home, *beside, *(suite.tasks for suite in study.suites.values() if suite.tasks))


def _server(study: Study, name: str, data: object, private: tuple[Path, ...]) -> tuple[Server, list[object]]:
    """With all that could change its answers. A word that names the user's checkout becomes the copy."""
    given = study.mcp_servers[name]
    for path in given.reads:
        if not path.exists() or too_wide(path):
            problem = "holds your home or the temporary folder" if path.exists() else "does not exist"
            raise CtxbenchError(f"The MCP server `{name}` reads {path}, which {problem}.")
    first, *rest = (
        ROOT if word.startswith("/") and Path(word).resolve() == data else word for word in given.command
    )
    command = (shutil.which(first) or first, *rest)
    shown = (*installation(command), *given.reads)
    hidden = (*private, *(path / ".env" for path in shown if path.is_dir()))
    guidance = read_text(given.guidance, 1).strip() if given.guidance else ""
    view = View(shown, hidden, given.network, given.writable, given.env)
    settings = given.model_dump(
        mode="json", exclude={"command", "guidance", "timeout"}, exclude_defaults=True
    )
    identity: list[object] = [program_digest(command), versions(shown), guidance, settings]
    # Not a folder's files: one of them may be the run's own log.
    identity += [file_digest(path) for path in given.reads if path.is_file()]
    return Server(name, command, view, given.tools, guidance, given.keys, given.timeout), identity


def strategy(study: Study, suite: str, name: str, folder: Path, home: Path) -> StrategyCode:
    data, private = study.suites[suite].data, _private(study, folder, home)
    hidden = (*private, folder, *([data] if isinstance(data, Path) else []))
    arguments: tuple[object, ...] = (Confinement(not study.run_without_sandbox, hidden),)
    identity: list[object] = []
    kind = Outside if name in study.mcp_servers else pkgutil.resolve_name(STRATEGIES[name])
    if kind is Outside:
        server, identity = _server(study, name, data, private)
        arguments += (server,)
    target = f"{kind.__module__}:{kind.__name__}"
    return StrategyCode(
        target,
        digest([target, study.run_without_sandbox, identity]),
        needs=kind.needs,
        bounds=Shell.bounds,
        arguments=arguments,
        prepared_sha256=digest(["code", issubclass(kind, CodeTools)]),
        version=digest([source_digest(), *map(version, _LIBRARIES)]),
    )


def check(code: StrategyCode) -> None:
    """Says what is missing before any work is done."""
    for given in code.arguments:
        if isinstance(given, Confinement):
            check_sandbox(given.sandboxed)
        elif isinstance(given, Server) and not given.command[0].startswith(f"{ROOT}/"):
            check_program(given.name, given.command)
