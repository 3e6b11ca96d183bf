"""Hashes code without running it, so that work is done again when the code behind it changes."""

import ast
import hashlib
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from benchmark_tasks.data.files import digest, file_digest

_PACKAGES = ("benchmark_assets", "benchmark_partitions", "benchmark_resources", "benchmark_tasks")
_SOURCE = (".py", ".txt", ".md", ".json", ".yaml", ".scm", "rc")
_NOT_SOURCE = ("__pycache__", "node_modules", "samples")


def module_file(root: Path, module: str) -> Path | None:
    base = root.joinpath(*module.split("."))
    return next((file for file in (base / "__init__.py", Path(f"{base}.py")) if file.is_file()), None)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Walking the expressions too would take longer than parsing."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, block, ()):
            yield inner
            yield from _statements(inner)


def _imported(file: Path, root: Path) -> Iterator[Path | None]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # loading it will say what is wrong
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from (module_file(root, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[min(node.level, len(file.parents)) - 1] if node.level else root
            for alias in node.names:
                module = node.module or ""
                yield module_file(base, f"{module}.{alias.name}") or module_file(base, module)


def code_digest(entry: Path, root: Path, within: Path) -> str:
    """Hashes a user's file and all that it imports from inside `within`. Absolute imports start at `root`."""
    found, waiting = set(), [entry]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += [each for each in _imported(file, root) if each and each.is_relative_to(within)]
    return digest([file_digest(file) for file in sorted(found)])


def _source_files(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NOT_SOURCE and name[0] != ".")
        yield from (Path(top, name) for name in sorted(names) if name.endswith(_SOURCE))


@cache
def source_digest(*packages: str) -> str:
    """Hashes some of ctxbench's installed packages, by default all, with their prompts and word lists."""
    hashed = hashlib.sha256()
    for package in packages or _PACKAGES:
        top, *inner = package.split(".")
        spec = find_spec(top)
        assert spec and spec.origin
        for file in _source_files(Path(spec.origin).parent.joinpath(*inner)):
            hashed.update(file.name.encode() + file.read_bytes())
    return hashed.hexdigest()
