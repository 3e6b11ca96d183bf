"""What `none` shows: tasks that need no context, and preferences that a context makes a model lose."""

from dataclasses import replace

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import place
from benchmark_assets.report.scores import AGREEMENT, Score, scores
from benchmark_assets.report.table import Table, figure, if_any, shortened
from benchmark_partitions.cells import Cell

MOST_LISTED = 100
LONGEST_QUESTION = 160

_LISTED = (
    "The model was right in all its scored attempts under `none`: it knew the answer, the question gave it "
    "away, or it was lucky. Preference tasks and questions with no answer are meant to need no context, "
    "and are not listed."
)
_REST = (
    "Without each model's flagged tasks, and without preference tasks. `none` is left out, as these are the "
    "tasks that it missed. For the same reason, a guess scores below chance on them."
)
_PREFERENCES = (
    "Each attempt at a preference task, against the same one under `none`. Lost: right with no context, and "
    "wrong with this one. Not compared: either of the two got no whole reply, or no verdict."
)


class Baseline:
    """Compares cells with `none`. `what` is the word for the suite's context, as in `document`."""

    def __init__(self, answers: Answers, what: str) -> None:
        self._answers, self._results, self._what = answers, answers.results, what
        sql = """
            select model, task_id, any_value(task_type) as type, any_value(question) as question,
                any_value(chance) as chance, any_value(right_without_context) as flagged,
                min(judge_agreement) as agreement, count(*) filter (not judge_reliable) > 0 as unreliable
            from attempts a join stored.planned_answers p on p.id = a.grade_id
            where a.suite = ? and valid and stored.base_of(strategy) = 'none'
                and right_without_context is not null
            group by model, task_id order by model, min(position)"""
        self._tasks = self._results.rows(sql)
        self._flagged = [task for task in self._tasks if task["flagged"]]

    def cautions(self) -> list[str]:
        lines = []
        for model in dict.fromkeys(task["model"] for task in self._flagged):
            tasks = [task for task in self._tasks if task["model"] == model]
            flagged = [task for task in tasks if task["flagged"]]
            line = f"`{model}` answers {len(flagged):,} of {len(tasks):,} tasks without the {self._what}."
            if luck := sum(task["chance"] or 0 for task in tasks):
                line += f" Guessing alone would get {luck:,.1f} of them right."
            if doubted := sum(task["unreliable"] for task in flagged):
                line += f" For {doubted:,}, that is the word of an unreliable judge."
            lines.append(line)
        return lines

    def flagged(self) -> Table:
        listed = (
            {
                "Model": task["model"],
                "Task": task["task_id"],
                "Type": task["type"],
                "Question": shortened(task["question"], LONGEST_QUESTION),
                "Chance": if_any(task["chance"], 2),
                AGREEMENT: Score(None, 0, task["agreement"], task["unreliable"]).judge,
            }
            for task in self._flagged[:MOST_LISTED]
        )
        more = f" These are the first {MOST_LISTED}; `right_without_context` in attempts.csv marks all."
        note = _LISTED + more * (len(self._flagged) > MOST_LISTED)
        return Table.listing(f"Tasks answered without the {self._what}", listed, 4, note)

    def on_the_rest(self) -> Table:
        source = """stored.planned_answers p join attempts r on r.grade_id = p.id
            and stored.base_of(r.strategy) <> 'none'
            and r.valid and r.right_without_context is not true and r.behaviour <> 'preference'"""
        found = scores(replace(self._results, source=source)) if self._flagged else {}
        tried = {task["model"] for task in self._tasks}
        figures = {
            key: {
                "Attempts": figure((score.rate.trials if score.rate else 0) + score.unscored),
                **score.figures(),
            }
            for key, score in found.items()
            if Cell.from_key(key[0]).model in tried
        }
        return self._answers.table(f"Accuracy on the tasks that need the {self._what}", figures, _REST)

    def preferences(self) -> Table:
        same = ("suite", "model", "harness", "device", "task_id", "scale", "repeat")
        sql = f"""
            with asked as (
                select *, if(status = 'answered', correct, null) as kept
                from stored.valid where suite = ? and behaviour = 'preference'
            )
            select a.cell as key, scale, a.wording, count(*) as attempts,
                count(*) filter (n.kept and a.kept is not null) as kept_by_none,
                count(*) filter (n.kept and not a.kept) as lost,
                count(*) filter (a.kept and not n.kept) as gained,
                count(*) filter (a.kept is null or n.kept is null) as apart,
                min(a.judge_agreement) as agreement,
                count(*) filter (not a.judge_reliable or not n.judge_reliable) > 0 as unreliable
            from asked a join asked n using ({", ".join(same)})
            where n.strategy = (select min(strategy) from asked where stored.base_of(strategy) = 'none')
                and stored.base_of(a.strategy) <> 'none'
            group by a.cell, scale, a.wording"""
        figures = {
            place(row): {
                "Attempts": figure(row["attempts"]),
                "Kept under none": figure(row["kept_by_none"]),
                "Lost": figure(row["lost"]),
                "Gained": figure(row["gained"]),
                "Not compared": if_any(row["apart"]),
                AGREEMENT: Score(None, 0, row["agreement"], row["unreliable"]).judge,
            }
            for row in self._results.rows(sql)
        }
        return self._answers.table("Preferences lost", figures, _PREFERENCES)
