"""Answers for TypeScript, from the compiler's own parser. A repository's copy of it is never run."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from benchmark_assets.kinds.code.parsed import Parsed, Symbol
from benchmark_resources.sandbox.npm import install_package
from benchmark_tasks.data.errors import CtxbenchError

# From 7 on, the compiler is a native program without this API.
VERSION = "5.9.3"


def folder() -> Path:
    return user_cache_path("ctxbench") / f"typescript-{VERSION}"


def _compiler() -> Path:
    return folder() / "node_modules" / "typescript" / "lib" / "typescript.js"


def install() -> str:
    install_package("TypeScript", f"typescript@{VERSION}", folder(), _compiler())
    return f"TypeScript {VERSION} is in {folder()}."


def lacking() -> str | None:
    """What the user must do before TypeScript can be parsed."""
    if not shutil.which("node"):
        return "put Node 18 or later on your PATH, and run `ctxbench install typescript`"
    return None if _compiler().exists() else "run `ctxbench install typescript`"


class TypeScript:
    """One Node process, started for the first file."""

    def __init__(self) -> None:
        self._node: subprocess.Popen[bytes] | None = None

    def parse(self, name: str, source: bytes) -> Parsed | None:
        try:
            asked = json.dumps({"name": name, "text": source.decode("utf-8-sig")})
        except UnicodeDecodeError:
            return None
        node = self._node = self._node or subprocess.Popen(
            ["node", Path(__file__).with_name("typescript.cjs"), _compiler()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder(),
            env={name: value for name, value in os.environ.items() if not name.startswith("NODE_")},
        )
        assert node.stdin and node.stdout
        with suppress(BrokenPipeError):
            node.stdin.write(f"{asked}\n".encode())
            node.stdin.flush()
        if not (line := node.stdout.readline()):
            raise CtxbenchError(
                f"The TypeScript compiler stopped at {name}. Check that `node` is Node 18 or later. "
                f"If it is, delete {folder()} and run `ctxbench install typescript`."
            )
        if (found := json.loads(line)) is None:
            return None
        symbols = tuple(Symbol(*each) for each in found["symbols"])
        outline = tuple(dict.fromkeys(each.name for each in symbols if each.owner == ""))
        imports = None if found["vague_imports"] else tuple(dict.fromkeys(found["imports"]))
        return Parsed(symbols, frozenset(found["bound"]), outline, imports)

    def close(self) -> None:
        if self._node:
            self._node.kill()
            self._node.communicate()
