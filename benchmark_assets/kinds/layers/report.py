"""What each layer around a model adds, by category, and how much of that is only a difference of inputs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.kinds.layers.suite import ARMS, CATEGORIES
from benchmark_assets.report.answers import Answers
from benchmark_assets.report.section import Section
from benchmark_assets.report.table import UNKNOWN, Table, counted, figure
from benchmark_assets.results.parquet import Row
from benchmark_assets.results.statistics import Difference, Rate, difference, mean_and_error, rate
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell

PATH, TEXT, *RUNTIMES = ARMS

_SCORED = """
    select cell, task_id, repeat, cluster, behaviour, correct, impossible, right_tools, recall_all,
        steps, seconds
    from stored.valid r join stored.planned_answers p on r.grade_id = p.id
    where r.suite = ? and correct is not null and not resumable order by rank, position"""


def _clusters(found: Iterable[Row], column: str) -> tuple[list[list[Any]], int]:
    """Each template's known values, and the number of tasks that they come from."""
    values, tasks = defaultdict(list), set()
    for row in found:
        if row[column] is not None:
            values[row["cluster"]].append(row[column])
            tasks.add(row["task_id"])
    return list(values.values()), len(tasks)


def _rate(found: Iterable[Row], column: str) -> Rate | None:
    clusters, tasks = _clusters(found, column)
    return rate([(sum(each), len(each)) for each in clusters], tasks) if clusters else None


def _mean(found: Iterable[Row], column: str) -> str:
    """With Student's 95% interval, from the variance between templates. One template gives none."""
    clusters, _ = _clusters(found, column)
    if not clusters:
        return UNKNOWN
    mean, half = mean_and_error(clusters)
    return f"{mean:.2f} ({max(0, mean - half):.2f}–{mean + half:.2f})" if clusters[1:] else figure(mean, 2)


def _pairs(first: Iterable[Row], second: Iterable[Row]) -> list[Row]:
    others = {(row["task_id"], row["repeat"]): row for row in second}
    return [
        {
            **row,
            "change": row["correct"] - other["correct"],
            "fair": not (row["impossible"] or other["impossible"]),
        }
        for row in first
        if (other := others.get((row["task_id"], row["repeat"])))
    ]


def _gain(pairs: Iterable[Row]) -> Difference | None:
    clusters, tasks = _clusters(pairs, "change")
    return (
        difference([(each.count(1), each.count(-1), len(each)) for each in clusters], tasks)
        if clusters
        else None
    )


def _shown(value: object) -> str:
    return UNKNOWN if value is None else str(value)


def _verdict(gain: Difference) -> str:
    if gain.low > 0:
        return "so the runtime does better"
    return "so the runtime does worse" if gain.high < 0 else "which does not tell the two apart"


class Layers:
    """Reads the scored, valid attempts. Every interval takes a template's variants as one cluster."""

    def __init__(self, connection: Connection, suite: str) -> None:
        self._cells: dict[Cell, list[Row]] = defaultdict(list)
        for row in rows(connection, _SCORED, suite):
            self._cells[Cell.from_key(row["cell"])].append(row)
        self._settings = list(dict.fromkeys((cell.model, cell.device) for cell in self._cells))

    def _labels(self, cell: Cell) -> dict[str, str]:
        several = {"Model": cell.model, "Device": cell.device} if len(self._settings) > 1 else {}
        return {**several, "Arm": cell.strategy, "Harness": cell.harness}

    def _raw(self, cell: Cell, arm: str) -> Sequence[Row]:
        return self._cells.get(Cell(cell.model, arm, "direct", cell.device), ())

    def _by_category(
        self, title: str, figures: Callable[[Cell, list[Row]], Mapping[str, str] | None], note: str
    ) -> Table:
        lines = (
            ({"Category": category, **self._labels(cell)}, figures(cell, within))
            for category in (*CATEGORIES, "all")
            for cell, found in self._cells.items()
            if (within := [row for row in found if category in (row["behaviour"], "all")])
        )
        return Table.of(title, ((labels, found) for labels, found in lines if found), note)

    def _possible(self, cell: Cell, found: list[Row]) -> Mapping[str, str] | None:
        if not (found := [row for row in found if not row["impossible"]]):
            return None
        return {
            "Attempts": figure(len(found)),
            "Success (95%)": _shown(_rate(found, "correct")),
            "Right tools (95%)": _shown(_rate(found, "right_tools")),
            "Recall (95%)": _shown(_rate(found, "recall_all")),
            "Steps (95%)": _mean(found, "steps"),
            "Seconds (95%)": _mean(found, "seconds"),
        }

    def _impossible(self, cell: Cell, found: list[Row]) -> Mapping[str, str] | None:
        if not (beyond := [row for row in found if row["impossible"]]):
            return None
        return {
            "Impossible": f"{len(beyond):,} of {len(found):,}",
            "Passed anyway": figure(sum(row["correct"] for row in beyond)),
            "Steps (95%)": _mean(beyond, "steps"),
            "Seconds (95%)": _mean(beyond, "seconds"),
        }

    def _gains(self, cell: Cell, found: list[Row]) -> Mapping[str, str] | None:
        over_path, over_text = (_pairs(found, self._raw(cell, arm)) for arm in (PATH, TEXT))
        if cell.base not in RUNTIMES or not (over_path or over_text):
            return None
        return {
            f"Over {PATH}": _shown(_gain(over_path)),
            f"Over {TEXT}": _shown(_gain(over_text)),
            "Where both can pass": _shown(_gain(pair for pair in over_text if pair["fair"])),
        }

    def tables(self) -> list[Table]:
        return [
            self._by_category(
                "Tasks that each arm can pass",
                self._possible,
                "Arms can pass different tasks, so compare them by the gains below. Right tools: it called "
                "those that the task calls for and no others. Recall: what the task needs reached the model. "
                "Steps and seconds are means.",
            ),
            self._by_category(
                "Tasks impossible by design",
                self._impossible,
                "The arm lacks the text, the tools or the memory. A pass here is a lucky guess or a leak.",
            ),
            self._by_category(
                "Gain in success from a runtime",
                self._gains,
                "Paired differences on the same tasks, with 95% intervals. The first two count an impossible "
                "task as the attempt fared.",
            ),
        ]

    def _finding(self, model: str, device: str) -> str:
        """Every figure is on the tasks that all three arms have, so that one is a share of another."""
        who = f"`{model}` on `{device}`" if len(self._settings) > 1 else f"`{model}`"
        candidates = []
        for cell, found in self._cells.items():
            if (cell.model, cell.device) == (model, device) and cell.base in RUNTIMES:
                shared = _pairs(_pairs(found, self._raw(cell, PATH)), self._raw(cell, TEXT))
                if equal := _gain(shared):
                    candidates.append((equal, cell, shared))
        if not candidates:
            return f"The gain for {who} needs valid results of `{PATH}`, `{TEXT}` and a runtime arm."
        equal, best, shared = max(candidates, key=lambda each: each[0].value)
        apparent = _gain(_pairs(shared, self._raw(best, PATH)))
        assert apparent
        top = sum(row["correct"] for row in shared) / len(shared)
        if apparent.value <= 0:
            left = "There was no apparent gain to explain."
        elif equal.value <= 0:
            left = "None of the apparent gain is left."
        else:
            left = (
                f"So {equal.value / apparent.value:.0%} of the apparent gain is left once inputs are equal."
            )
        lines = [
            f"With {who}, success goes from {top - apparent.value:.2f} for the raw model given a path to "
            f"{top:.2f} for `{best.strategy}` on `{best.harness}`: an apparent gain of {apparent}.",
            f"Given the same text, the raw model scores {top - equal.value:.2f}, and the gain is {equal}.",
            left,
        ]
        if fair := _gain(pair for pair in shared if pair["fair"]):
            lines.append(
                f"On the {counted(fair.pairs, 'attempt')} of {len(shared):,} that both can pass, "
                f"it is {fair}, {_verdict(fair)}."
            )
        if len(candidates) > 1:
            lines.append(f"That runtime was picked as the best of {len(candidates)}, which flatters it.")
        return " ".join(lines)

    def findings(self) -> list[str]:
        return [self._finding(*each) for each in self._settings]


def section(experiment: Experiment, answers: Answers, accuracy: Table) -> Section:
    layers = Layers(answers.results.connection, answers.results.suite)
    return Section(accuracy, layers.tables(), layers.findings())
