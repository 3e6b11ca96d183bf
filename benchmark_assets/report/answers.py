"""How often each cell was right."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchmark_assets.report.groups import Group, GroupKey, Results, cell_labels, place
from benchmark_assets.report.scores import AGREEMENT, Score, scores
from benchmark_assets.report.table import UNKNOWN, Row, Table, figure, if_any, out_of, over
from benchmark_assets.results.statistics import Rate

ALL_TOKENS = "Tokens, all stages"
OVER_BUDGET = "Over budget"
BY_STRATEGY = "Answered by the strategy"

Point = tuple[dict[str, str], Group, Rate]  # a group with its labels and its accuracy

_ACCURACY = (
    "An attempt that did not fit, broke or ran out is not right. One with no verdict is unscored, and left "
    "out. Intervals are Wilson's, widened for tasks that are not independent and for repeats. "
    "Tokens of all stages are a question's prompts and replies, to select and to answer, and its share of "
    "preparing. Recall is unknown for a task that gives no evidence, and for a summary or a total that does "
    "not quote it."
)
_OWN_ANSWERS = (
    " Where the strategy worked out an answer of the type that was asked for, that was the reply, and no "
    "model read the context. `use_strategy_answers: false` has the model read it every time."
)
_COUNTS = "Right of those scored, with the 95% interval."


def _recall(group: Group) -> str:
    """Mean recall, or unknown if any is: a summary's is known only when whole, which would flatter it."""
    mean = None if group["untold"] else group["recall"]
    return UNKNOWN if mean is None else over(figure(mean, 2), group["recalled"], group["with_evidence"])


def never_fitted(group: Group) -> bool:
    return set(group["statuses"]) == {"does_not_fit"}


class Answers:
    """One suite's attempts in labelled, scored groups, from which most of the report's tables are made."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.groups = results.groups(
            """histogram(status) as statuses,
            count(*) filter (resumable or judge_stop is not null) as waiting,
            avg(tokens_injected) as tokens, count(tokens_injected) as sized, avg(recall) as recall,
            count(recall) as recalled, count(*) filter (len(evidence) > 0) as with_evidence,
            count(*) filter (len(evidence) > 0 and recall is null and tokens_injected is not null) as untold,
            count(seconds) as timed, median(seconds) as median, quantile_cont(seconds, 0.95) as slow,
            avg(usd) filter (seconds is not null) as usd, avg(cpu_seconds) as cpu,
            max(peak_rss_mb) as memory, count(*) filter (over_budget) as over_budget,
            count(*) filter (answered_by = 'strategy') as by_strategy"""
        )
        self.labels, self.shared = cell_labels(results, self.groups)
        self.labelled = list(zip(self.labels, self.groups, strict=True))
        self.scores = scores(results)

    def named_scores(self) -> list[tuple[str, Score, bool]]:
        """Each group's name and score, and whether it never fitted."""
        return [
            (" · ".join(labels.values()), self.scores[place(group)], never_fitted(group))
            for labels, group in self.labelled
        ]

    def timed(self) -> list[Point]:
        """The groups that have an accuracy, a time and a peak to set side by side."""
        timed = (each for each in self.labelled if each[1]["timed"])
        return [(labels, group, rate) for labels, group in timed if (rate := self.scores[place(group)].rate)]

    def table(self, title: str, figures: Mapping[GroupKey, Row], note: str) -> Table:
        """A table with a row for each group that has figures."""
        placed = ((labels, place(group)) for labels, group in self.labelled)
        return Table.of(title, ((labels, figures[key]) for labels, key in placed if key in figures), note)

    def table_by(self, title: str, label: str, figures: Mapping[GroupKey, Row], note: str) -> Table:
        """A table with several rows for a group. The last part of each key goes in the column `label`."""
        listed = (
            ({**labels, label: key[-1]}, found)
            for labels, group in self.labelled
            for key, found in figures.items()
            if key[:-1] == place(group)
        )
        return Table.of(title, listed, note)

    def pivoted(self, *across: str) -> Iterator[tuple[dict[str, str], list[Group]]]:
        """Gathers the groups that differ only in the labels `across`, each set with its other labels."""
        found = defaultdict(list)
        for labels, group in self.labelled:
            found[tuple(pair for pair in labels.items() if pair[0] not in across)].append(group)
        return ((dict(labels), groups) for labels, groups in found.items())

    def accuracy(self, all_tokens: Mapping[GroupKey, str]) -> Table:
        figures = {}
        for group in self.groups:
            score = self.scores[place(group)]
            lost = (f"{count:,} {name}" for name, count in group["statuses"].items() if name != "answered")
            figures[place(group)] = {
                "Attempts": out_of(group["measured"], group["planned"]),
                **score.figures(),
                "Accuracy (95%)": str(score) + " unfinished" * bool(group["waiting"]),
                "Recall": _recall(group) * bool(group["with_evidence"]),
                "Context tokens": over(figure(group["tokens"]), group["sized"], group["measured"]),
                OVER_BUDGET: if_any(group["over_budget"]),
                ALL_TOKENS: all_tokens[place(group)],
                BY_STRATEGY: if_any(group["by_strategy"]),
                "Not answered": ", ".join(lost),
                "Median s": figure(group["median"], 2),
            }
        own = any(group["by_strategy"] for group in self.groups)
        return self.table("Accuracy", figures, _ACCURACY + _OWN_ANSWERS * own)

    def _split(self, column: str, headings: Mapping[str, str], title: str, note: str) -> Table:
        figures = defaultdict[GroupKey, dict[str, str]](lambda: dict.fromkeys(headings.values(), ""))
        for (*where, name), score in scores(self.results, column).items():
            figures[tuple(where)][headings[name]] = score.counts()
        for key, found in figures.items():
            found[AGREEMENT] = self.scores[key].judge
        return self.table(title, figures, note)

    def _kinds(self, column: str) -> Sequence[tuple[str, float | None]]:
        sql = f"select {column}, avg(chance) from stored.valid where suite = ? group by all order by all"
        return self.results.connection.execute(sql, [self.results.suite]).fetchall()

    def by_type(self) -> Table:
        headings = {
            name: name if chance is None else f"{name} (chance {chance:.2f})"
            for name, chance in self._kinds("task_type")
        }
        note = f"{_COUNTS} Chance is what a blind guess scores, for the types whose answers can be listed."
        return self._split("task_type", headings, "Accuracy by task type", note)

    def by_behaviour(self) -> Table:
        headings = {name: name for name, _ in self._kinds("behaviour")}
        if len(headings) < 2:
            return Table.of("", ())
        return self._split("behaviour", headings, "Accuracy by behaviour", _COUNTS)
