"""A cell is one model, strategy, harness and device."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from itertools import product

from benchmark_partitions.study import Study
from benchmark_tasks.suites.suite import NA
from benchmark_tasks.suites.variants import base_of

# Strategies that hand their work to one harness, and so have no cell on any other.
ONLY_ON = {"memory_search": "openclaw"}


@dataclass(frozen=True)
class Cell:
    model: str
    strategy: str
    harness: str
    device: str

    @property
    def key(self) -> str:
        return "__".join(astuple(self))

    @property
    def base(self) -> str:
        """Its strategy, without the settings of a variant."""
        return base_of(self.strategy)

    def counterpart(self, base: str, keys: Iterable[str]) -> str | None:
        """The first of the cells that is like this one but for its strategy, which is `base` or a variant."""
        cells, wanted = map(Cell.from_key, keys), replace(self, strategy=base)
        return next((cell.key for cell in cells if replace(cell, strategy=cell.base) == wanted), None)

    @classmethod
    def from_key(cls, key: str) -> "Cell":
        return cls(*key.split("__"))


def cells_of(study: Study, suite: str) -> list[Cell]:
    """A strategy that calls no model is measured once, whatever the study's models."""
    settings = study.suites[suite]
    return [
        Cell(model, strategy, harness, device)
        for model, strategy in product((NA, *study.answering()), study.strategies_of(suite))
        if model in settings.models_for(base_of(strategy), study.answering())
        for harness in settings.harnesses_for(base_of(strategy), study.harnesses)
        if harness == ONLY_ON.get(base_of(strategy), harness)
        for device in study.devices
        if device in study.runs_on.get(model, study.devices)
    ]
