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
    axes = (study.answering(), study.strategies_of(suite), study.harnesses, study.devices)
    return [Cell(*names) for names in product(*axes)]
