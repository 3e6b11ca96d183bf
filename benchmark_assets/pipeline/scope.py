"""The part of a study that one command covers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.programs import check_program
from benchmark_assets.home.experiment import Experiment
from benchmark_partitions.cells import Cell, cells_of
from benchmark_partitions.study import Study
from benchmark_resources.models.endpoints.prices import tariff_of
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.public_sets import require_fetched
from benchmark_tasks.suites.kinds import part_of
from benchmark_tasks.suites.suite import NA
from benchmark_tasks.suites.variants import base_of

MOST_POINTS = 50  # of a margin


@dataclass(frozen=True)
class Scope:
    experiment: Experiment
    only: Mapping[str, Set[str]]
    models: bool
    limit: int | None
    retry_failed: bool
    race: float | None = None  # its margin
    fresh: bool = False
    keys: Set[str] = frozenset()  # of the chosen cells, if not all

    def __post_init__(self) -> None:
        """Says what is not installed, or not in the study, before any work is done."""
        of_cells = (
            self.models and self.only.keys() & {"model", "harness", "device"} and self.study.answering()
        )
        if of_cells and not any(map(self.cells, self.suites())):
            raise CtxbenchError("No cell has all that --only names. `ctxbench plan` lists the cells.")
        if self.keys and not self.suites():
            raise CtxbenchError("The other settings leave out every one of `cells`.")
        suites = (self.study.suites[name] for name in self.suites())
        require_fetched(suite.data for suite in suites if not suite.snapshot)
        for name in dict.fromkeys(cell.harness for suite in self.suites() for cell in self.cells(suite)):
            if name in self.study.commands:
                check_program(name, self.study.commands[name])
            elif name != "langgraph":  # which needs nothing, and takes a second to import
                HARNESSES.load(self.study.harness_kind(name)).check()
        for suite in self.suites():
            if check := part_of(self.study.suites[suite].kind, "configure:check"):
                for name in dict.fromkeys(cell.strategy for cell in self.cells(suite)):
                    check(self.experiment.strategy(suite, name))

    @property
    def study(self) -> Study:
        return self.experiment.study

    def _takes(self, **names: str) -> bool:
        return all(name in self.only.get(axis, {name}) for axis, name in names.items())

    def suites(self) -> list[str]:
        taken = [suite for suite in self.study.suites if self._takes(suite=suite)]
        return [suite for suite in taken if not self.keys or self.cells(suite)]

    def strategies(self, suite: str) -> list[str]:
        taken = [name for name in self.experiment.retrieved(suite) if self._takes(strategy=name)]
        return [name for name in taken if not self.keys or name in {c.strategy for c in self.cells(suite)}]

    def cells(self, suite: str) -> list[Cell]:
        allowed = (cell for cell in cells_of(self.study, suite) if self.models or cell.model == NA)
        return [
            cell for cell in allowed if self._takes(**vars(cell)) and cell.key in (self.keys or [cell.key])
        ]

    def called_models(self) -> list[str]:
        """A judge that the study names counts too, though only open tasks call it."""
        cells = [(suite, cell) for suite in self.suites() for cell in self.cells(suite) if cell.model != NA]
        strategies = {(suite, cell.strategy) for suite, cell in cells}
        selecting = any("model" in self.experiment.strategy(*each).needs for each in strategies)
        roles = [
            self.study.role("selector") if selecting else None,
            self.study.roles.judge if cells else None,
        ]
        return list(dict.fromkeys([*(cell.model for _, cell in cells), *(name for name in roles if name)]))

    def check_prices(self) -> None:
        """Refuses a model with no price, before any work is done."""
        for model in self.called_models():
            tariff_of(model, self.study.every_model[model])


def read_only(study: Study, given: Sequence[str]) -> Mapping[str, Set[str]]:
    """Reads `--only axis=name,name`."""
    cells = [cell for suite in study.suites for cell in cells_of(study, suite)]
    axes = {
        "suite": list(study.suites),
        "model": [*study.answering(), *(cell.model for cell in cells)],
        "strategy": [name for suite in study.suites for name in study.strategies_of(suite)],
        "harness": [*study.harnesses, *(cell.harness for cell in cells)],
        "device": list(study.devices),
    }
    only = defaultdict[str, set[str]](set)
    for text in given:
        axis, _, names = (part.strip().casefold() for part in text.partition("="))
        if axis not in axes or not names:
            raise CtxbenchError(
                f"--only {text}: write AXIS=NAME, as in strategy=lookup. The axes are {', '.join(axes)}."
            )
        known = defaultdict(set)
        for name in axes[axis]:
            for spelling in (base_of(name), name):  # a strategy's own name takes all its variants
                known[spelling.casefold()].add(name)
        for name in map(str.strip, names.split(",")):
            if name not in known:
                listed = some(dict.fromkeys(axes[axis]), most=12) or "none"
                raise CtxbenchError(f"--only {text}: the study has no {axis} `{name}`. It has {listed}.")
            only[axis] |= known[name]
    return only
