"""Makes large libraries quicker to import."""

import ast
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


@contextmanager
def without_collection() -> Iterator[None]:
    """Pauses the garbage collector, and keeps it from ever searching what is alive at the end."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_on:
            gc.enable()


def _exports(source: bytes) -> dict[str, tuple[str, str]] | None:
    """Each name's module and its name there. None unless the source only imports names from its modules."""
    found: dict[str, tuple[str, str]] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.ImportFrom(module="__future__"):
                pass
            case ast.ImportFrom(module=str(module), names=names, level=1) if names[0].name != "*":
                found |= {each.asname or each.name: (module, each.name) for each in names}
            case _:
                return None
    # Importing a module would overwrite a name that is the same as its own.
    return None if found.keys() & {module for module, _ in found.values()} else found


class _ExportsOnUse(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if not (exports := _exports(self.get_data(self.path))):
            return super().exec_module(module)
        modules = {inner for inner, _ in exports.values()}

        def load(name: str) -> object:
            if name in modules:
                return import_module(f"{self.name}.{name}")
            if name not in exports:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            inner, original = exports[name]
            setattr(module, name, found := getattr(import_module(f"{self.name}.{inner}"), original))
            return found

        vars(module).update(__getattr__=load, __all__=[*exports])
        return None


class _Finder:
    def __init__(self, package: str) -> None:
        self._prefix = f"{package}."

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if f"{name}.".startswith(self._prefix) else None
        if spec and spec.submodule_search_locations and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _ExportsOnUse(name, spec.loader.path)
        return spec


def export_on_use(package: str) -> None:
    """Has a package, and those within it, import each name that it exports only when that name is used.

    It is for a generated API client, whose `types` builds a thousand classes for the few that are needed.
    """
    sys.meta_path.insert(0, _Finder(package))
