from dataclasses import astuple, dataclass
from itertools import product

from benchmark_partitions.study import Study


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
    return [
        Cell(model, strategy, harness, device)
        for model, strategy in product(study.answering(), study.strategies_of(suite))
        for harness in study.suites[suite].harnesses_for(strategy, study.harnesses)
        for device in study.devices
    ]
