"""Whether another model ranks the strategies otherwise, on the questions that both answered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from math import comb

from benchmark_assets.report.guide.measured import Measured, Trial, outcomes_of
from benchmark_assets.report.guide.names import Names
from benchmark_assets.report.guide.questions import LEAST_QUESTIONS
from benchmark_assets.report.table import Row, Table, figure
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.strategies.loading import CEILING
from benchmark_partitions.cells import Cell
from benchmark_tasks.suites.suite import NA


@dataclass(frozen=True)
class _Side:
    """A model's cells in one suite on one device, by strategy and harness."""

    suite: Measured
    cells: dict[tuple[str, str], str]

    @property
    def replies(self) -> int:
        return sum(self.suite.usage[key].replies for key in self.cells.values())

    def settings(self, strategy: str) -> object:
        return self.suite.experiment.configured(self.suite.name, strategy)


@dataclass(frozen=True)
class _Shared:
    """The trials that two models had with every one of some strategies. A trial's `cell` is its strategy."""

    strategies: tuple[str, ...]
    trials: tuple[list[Trial], list[Trial]]


def _side(names: Names, same: Sequence[Measured], model: str) -> _Side | None:
    """Takes the device on which the model gave the most replies, so that what fits has the least say."""
    sides = []
    for suite in same:
        for advice in suite.by_device.values():
            cells = (Cell.from_key(key) for key in advice.outcomes.cells if key in advice.costs)
            own = (cell for cell in cells if names.model(suite, cell.model) == model and cell.base != CEILING)
            fair = (cell for cell in own if cell.key not in advice.over_budget)
            sides.append(_Side(suite, {(cell.strategy, cell.harness): cell.key for cell in fair}))
    return max((side for side in sides if side.cells), key=lambda side: side.replies, default=None)


def _shared(name: str, one: _Side, other: _Side) -> _Shared | None:
    both = [key for key in one.cells if key in other.cells and one.settings(key[0]) == other.settings(key[0])]
    several = len({harness for _, harness in both}) > 1
    labels = {key: key[0] + f" in {key[1]}" * several for key in both}

    def trials(side: _Side) -> list[Trial]:
        """Under the suite's name, since those of several suites may be pooled."""
        cells = {side.cells[key]: label for key, label in labels.items()}
        return [
            each._replace(cell=cells[each.cell], task=f"{name}/{each.task}", cluster=f"{name}/{each.cluster}")
            for each in side.suite.trials
            if each.cell in cells
        ]

    first, second = trials(one), trials(other)
    whole = {key for key, count in Counter(t.key for t in first + second).items() if count == 2 * len(both)}
    kept = [each for each in first if each.key in whole], [each for each in second if each.key in whole]
    return _Shared(tuple(labels.values()), kept) if len(both) > 1 and whole else None


def _groups(names: Names, first: str, second: str) -> dict[str, _Shared]:
    """By label. Suites with few shared questions are pooled, if their data and strategies are alike."""
    pools: dict[tuple[str, str, frozenset[str]], dict[str, _Shared]] = {}
    for name, same in names.together().items():
        one, other = _side(names, same, first), _side(names, same, second)
        if one and other and (shared := _shared(name, one, other)):
            alone = len({trial.task for trial in shared.trials[0]}) >= LEAST_QUESTIONS
            pools.setdefault((same[0].data, name * alone, frozenset(shared.strategies)), {})[name] = shared
    groups = {}
    for (data, *_), pool in pools.items():
        ones, others = ([trial for each in pool.values() for trial in each.trials[at]] for at in (0, 1))
        label = data if list(pool) == [data] else f"{', '.join(pool)} ({data})"
        groups[label] = _Shared(next(iter(pool.values())).strategies, (ones, others))
    return groups


def _ranking(outcomes: Outcomes) -> str:
    shares = {cell: rate.value for cell in outcomes.cells if (rate := outcomes.accuracy(cell))}
    return ", ".join(f"{cell} {figure(shares[cell], 2)}" for cell in sorted(shares, key=lambda c: -shares[c]))


def reversals(before: Outcomes, after: Outcomes) -> Iterator[str]:
    """The pairs that change places. That is shown only if both leads are, with every pair allowed for."""
    family = comb(len(before.cells), 2)
    for rises, falls in permutations(before.cells, 2):
        was, now = before.paired(falls, rises, family), after.paired(rises, falls, family)
        if was and now and was.value > 0 and now.value > 0:
            yield f"{rises} passes {falls} ({'shown' if was.low > 0 and now.low > 0 else 'unproven'})"


def _noise(outcomes: Outcomes) -> float:
    """Half the width of the widest 95% interval between two strategies."""
    found = (outcomes.paired(*pair) for pair in combinations(outcomes.cells, 2))
    return max((each.high - each.low) / 2 for each in found if each)


def _comparison(names: Names, first: str, second: str) -> Table:
    listed: list[Row] = []
    for label, shared in _groups(names, first, second).items():
        before, after = (outcomes_of(trials, shared.strategies) for trials in shared.trials)
        listed.append(
            {
                "Data": label,
                "Questions": before.tasks(shared.strategies[0]),
                f"With {first}": _ranking(before),
                f"With {second}": _ranking(after),
                "Reversed": "; ".join(reversals(before, after)) or "no pair",
                "Noise": f"±{max(_noise(before), _noise(after)):.2f}",
            }
        )
    return Table.listing(f"Does {second} change the ranking?", listed, 5)


def model_tables(names: Names) -> list[Table]:
    """Sets each model against the one that gave the most replies."""
    replies = Counter[str]()
    for suite in (suite for same in names.together().values() for suite in same):
        for cell in map(Cell.from_key, suite.advice.outcomes.cells):
            if cell.key in suite.advice.costs and cell.model != NA:
                replies[names.model(suite, cell.model)] += suite.usage[cell.key].replies
    models = [model for model, _ in replies.most_common()]
    return [_comparison(names, models[0], other) for other in models[1:]]
