"""A cell is one model, strategy, harness and device."""

from dataclasses import astuple, dataclass
from itertools import product

from benchmark_partitions.study import Study
from benchmark_tasks.suites.suite import NA


@dataclass(frozen=True)
class Cell:
    model: str
    strategy: str
    harness: str
    device: str

    @property
    def key(self) -> str:
        return "__".join(astuple(self))

    @classmethod
    def from_key(cls, key: str) -> "Cell":
        return cls(*key.split("__"))


def cells_of(study: Study, suite: str) -> list[Cell]:
    """A strategy that calls no model is measured once, whatever the study's models."""
    settings = study.suites[suite]
    return [
        Cell(model, strategy, harness, device)
        for model, strategy in product((NA, *study.answering()), study.strategies_of(suite))
        if model in settings.models_for(strategy, study.answering())
        for harness in settings.harnesses_for(strategy, study.harnesses)
        for device in study.devices
        if device in study.runs_on.get(model, study.devices)
    ]
