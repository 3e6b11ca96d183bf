"""Parts are listed by import path, so that naming one does not load it."""

import hashlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Generic, TypeVar, cast

from benchmark_tasks.errors import CtxbenchError, nearest

Part = TypeVar("Part")


@dataclass(frozen=True)
class Catalog(Generic[Part]):
    noun: str
    paths: Mapping[str, str]

    def path(self, name: str) -> str:
        if name not in self.paths:
            raise CtxbenchError(
                f"There is no {self.noun} `{name}`. Did you mean `{nearest(name, self.paths)}`? "
                f"The choices are {', '.join(self.paths)}."
            )
        return self.paths[name]

    def load(self, name: str) -> Part:
        return cast(Part, pkgutil.resolve_name(self.path(name)))


def source_digest(module: str) -> str:
    """Hashes a module's source, or all of a package's, without running it."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    origin = Path(spec.origin)
    files = sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
