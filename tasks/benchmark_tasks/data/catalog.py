"""Parts are listed by import path, so that naming one does not load it."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from benchmark_tasks.data.errors import CtxbenchError, nearest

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
