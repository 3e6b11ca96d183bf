"""Finds the modules that an export needs, and the third-party packages that they import."""

import ast
import importlib
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import benchmark_assets
import benchmark_tasks
from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.code_digest import module_file
from benchmark_tasks.data.errors import CtxbenchError

RUNTIME = "benchmark_assets.cli.export.runtime"
OURS = {each.__name__: Path(each.__path__[0]).parent for each in (benchmark_assets, benchmark_tasks)}
DENSE = "benchmark_assets.strategies.baselines.dense"
RERANK_WEIGHTS = "benchmark_assets.strategies.prose.rerank.weights"

# Functions that are left out. The public ones are imported from the runtime's `stand_ins` in their place.
REPLACED = {
    "benchmark_tasks.data.tokens": ("token_table",),
    "benchmark_assets.strategies.fetching": ("download",),
    RERANK_WEIGHTS: ("model_folder", "_convert"),
}

# What these load on demand is for study files, services and other kinds of data, which no export uses.
_NOT_ON_DEMAND = {
    "benchmark_assets.strategies",
    "benchmark_assets.strategies.library",
    "benchmark_assets.strategies.retrievers.strategy",
    "benchmark_tasks.data.origin",
    "benchmark_tasks.data.sources",
    "benchmark_tasks.data.sources.detection",
}
_STRATEGIES = "benchmark_assets.strategies."
_LIBRARY = re.compile(r"benchmark_assets\.(api|strategies)\b|benchmark_tasks\.data\b")


@dataclass(frozen=True)
class Module:
    name: str
    file: Path
    tree: ast.Module

    @property
    def is_ours(self) -> bool:
        return self.name.partition(".")[0] in OURS


def _statements(nodes: Iterable[ast.AST], in_functions: bool) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if in_functions or not isinstance(node, ast.FunctionDef):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _statements(getattr(node, block, ()), in_functions)


def is_replaced(module: Module, node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name in REPLACED.get(module.name, ())


def import_statements(module: Module, in_functions: bool = True) -> Iterator[ast.Import | ast.ImportFrom]:
    kept = (node for node in module.tree.body if not is_replaced(module, node))
    return (node for node in _statements(kept, in_functions) if isinstance(node, ast.Import | ast.ImportFrom))


def imported(module: Module) -> Iterator[str]:
    """Dotted names, each of a module or of something in one."""
    on_demand = module.name not in _NOT_ON_DEMAND
    package = module.name.split(".")[: None if module.file.stem == "__init__" else -1]
    for node in import_statements(module, on_demand):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)
    if module.is_ours and on_demand and b"= Catalog[" in module.file.read_bytes():
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Catalog):
                yield from (path.partition(":")[0] for path in value.paths.values())


def _packages_reached(module: Module, asked_for: Collection[str]) -> set[str]:
    """What a module imports at its top level, in these definitions, and in those that they name."""
    defined = {
        node.name: node for node in module.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    waiting: list[ast.AST] = [node for node in module.tree.body if node not in defined.values()]
    waiting += [defined.pop(name) for name in asked_for if name in defined]
    packages = set()
    while waiting:
        for node in ast.walk(waiting.pop()):
            if isinstance(node, ast.Name) and node.id in defined:
                waiting.append(defined.pop(node.id))
            elif isinstance(node, ast.Import):
                packages |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                packages.add((node.module or "").partition(".")[0])
    return packages


class Modules:
    """The modules that some entries reach. `root` is where a plug-in's imports start.

    An installed plug-in's root holds other packages too, so `only` names its own.
    """

    def __init__(self, root: Path | None = None, only: str | None = None) -> None:
        self._root, self._only = root, only
        self.found: dict[str, Module] = {}
        self.names: set[str] = set()
        self.third_party: dict[str, set[str]] = {}  # by the name that is imported, the modules that do so

    def root_of(self, name: str, importer: Module | None = None) -> Path | None:
        """None unless the module is one to copy. Our own code never imports a plug-in's."""
        top, root = name.partition(".")[0], None if importer and importer.is_ours else self._root
        if top in OURS or top in sys.stdlib_module_names or not root or self._only not in (None, top):
            return OURS.get(top)
        if module_file(root, top):
            return root
        # A folder with no __init__.py gives way to an installed package of its name.
        return root if (root / top).is_dir() and not ((spec := find_spec(top)) and spec.origin) else None

    def add(self, name: str, file: Path | None = None) -> None:
        if not (root := self.root_of(name)) and not file:
            return
        file = file or (root and module_file(root, name))
        is_plug_in = name.partition(".")[0] not in OURS
        if "." in name and (is_plug_in or not file):  # our packages' own files come only when asked for
            self.add(name.rpartition(".")[0])
        if not file or name in self.found:
            return
        try:
            module = self.found[name] = Module(name, file, ast.parse(file.read_bytes()))
        except (SyntaxError, ValueError) as error:
            raise CtxbenchError(f"{file} is not valid Python: {error}") from None
        for each in imported(module):
            top = each.partition(".")[0]
            if is_plug_in and top.startswith("benchmark_") and not _LIBRARY.match(each):
                raise CtxbenchError(
                    f"{file} imports {each}, which runs only in a study. Import from benchmark_assets.api."
                )
            self.names.add(each)
            if self.root_of(each, module):
                self.add(each)
            elif top not in sys.stdlib_module_names:
                self.third_party.setdefault(top, set()).add(name)

    def drop_unreached(self) -> None:
        """Forgets the packages that only unused parts of our strategies import, such as an embedder."""
        for package, importers in list(self.third_party.items()):
            for name in [
                each for each in importers if each.startswith(_STRATEGIES) and each not in self.names
            ]:
                asked_for = {each.removeprefix(f"{name}.") for each in self.names}
                if package not in _packages_reached(self.found[name], asked_for):
                    importers.remove(name)
            if not importers:
                del self.third_party[package]
