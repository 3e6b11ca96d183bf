"""Hashes code without running it, so that work is done again when the code behind it changes."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from benchmark_tasks.data.files import digest, file_digest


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
    """Covers a file and all that it imports from inside `within`. Absolute imports start at `root`."""
    found, waiting = set(), [entry]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += [each for each in _imported(file, root) if each and each.is_relative_to(within)]
    return digest([file_digest(file) for file in sorted(found)])


@cache
def own_digest(path: str) -> str:
    """Covers one of ctxbench's modules, given as in a catalog, and what it imports from its own part.

    A part is all of `benchmark_tasks`, or one folder of `benchmark_assets`, such as the strategies. Any
    wider, and a change to the runner would have every attempt paid for again.
    """
    module = path.partition(":")[0]
    package = find_spec(module.partition(".")[0])
    assert package and package.origin
    root = Path(package.origin).parents[1]
    entry = module_file(root, module)
    assert entry
    depth = 1 if module.startswith("benchmark_tasks.") else 2
    return code_digest(entry, root, within=root.joinpath(*module.split(".")[:depth]))
