"""Advice in words and tables, for the terminal and the report."""

import json
from collections.abc import Iterator
from dataclasses import astuple
from functools import cached_property

from benchmark_assets.report.table import UNKNOWN, Table, counted, figure, if_any
from benchmark_assets.results.advice.advice import Advice, Doubt
from benchmark_assets.results.advice.choice import MOST_TASKS, Choice, Rival
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT
from benchmark_assets.results.views import Connection, rows
from benchmark_assets.strategies.loading import FULL
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.errors import some

_RIVALS = (
    "The pick's accuracy less the rival's, on the same tasks. The intervals hold together 95% of the time. "
    "A verdict also allows for every other pair of cells, so it can need more tasks than its interval "
    "suggests. Equivalent means that the whole interval is inside the margin. Tasks to rule a rival out "
    "are a total, if new ones go as these did, and the pick is not sure until every rival is. Costs are a "
    "question's, with its share of preparing."
)
_BEHAVIOURS = (
    "Only where the pick differs. Few tasks have each behaviour, so take a provisional one as a hint."
)
_DROPPED = (
    "A race stops a cell once it clearly loses, so its accuracy is from fewer tasks, and may be too low. "
    "One that was weeded out by retrieval has no accuracy. Running without a race finishes every cell."
)
_BRING = (
    f"Bring {ENOUGH_BROUGHT} or more real ones in a CSV with the columns `Question,Answer`, and use "
    "`ctxbench init DATA --tasks FILE`, or set `tasks: FILE` in the study."
)
_DECIDED_BY = {
    "tokens": "it uses the fewest tokens",
    "ram": "it needs the least memory",
}
_CAUSES = {
    "retrieval": "Retrieval is the limit: in {} the right data was missing, or lost among the rest.",
    "model": "The model is the limit: in {} it had the right data.",
    "device": "The device is the limit: in {} the work did not fit.",
}


def amount(name: str, value: float | None) -> str:
    """Writes an amount of memory, money or time, with its unit."""
    if value is None:
        return "an unknown amount"
    if name == "usd":
        return f"{value:.10f}".rstrip("0").rstrip(".") + " USD"
    return f"{value:,.0f} MB" if name == "ram" else f"{value:,.{2 if value >= 0.1 else 3}f} s"


class AdviceText:
    """One suite's advice, as sentences and tables. Limits are named by their `flags`, or else plainly."""

    def __init__(self, advice: Advice, flags: bool = True) -> None:
        self.advice, self.choice, self._flags = advice, advice.choice, flags
        self._outcomes = advice.choice.outcomes if advice.choice else advice.outcomes
        self._margin = f"{advice.criteria.margin * 100:g} point{'s' * (advice.criteria.margin != 0.01)}"

    @cached_property
    def _told_apart_by(self) -> list[bool]:
        axes = zip(*(astuple(Cell.from_key(key)) for key in self.advice.outcomes.cells), strict=True)
        return [len(set(names)) > 1 for names in axes]

    def name(self, key: str) -> str:
        """Names a cell by its strategy, and by whichever other axes vary in this suite."""
        cell, (model, _, harness, device) = Cell.from_key(key), self._told_apart_by
        parts = (f"with {cell.model}" * model, f"in {cell.harness}" * harness, f"on {cell.device}" * device)
        told = (part for part in parts if part and not part.endswith(" na"))
        return " ".join([f"`{cell.strategy}`", *told])

    def plain_name(self, key: str) -> str:
        return self.name(key).replace("`", "")

    @property
    def confidence(self) -> str | None:
        return self.advice.confidence_of(self.choice) if self.choice else None

    @property
    def headline(self) -> str:
        if not self.choice:
            return "No pick"
        return f"Use {self.name(self.choice.pick)}" if self.worked else "No candidate was ever right"

    @property
    def line(self) -> str:
        return self.headline + f" ({self.confidence})" * self.worked

    @property
    def settings(self) -> str:
        """The pick's settings as a study writes them, if it is a variant."""
        picked = self.advice.picked
        if not (self.choice and picked) or (cell := Cell.from_key(self.choice.pick)).strategy == cell.base:
            return ""
        given = {**picked.settings, "context_budget": picked.context_budget}
        return ", ".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in given.items())

    @property
    def worked(self) -> bool:
        return bool(self.choice and self.choice.outcomes.any_right(self.choice.best))

    @property
    def stale(self) -> str:
        """The warning that leads the advice when its results are out of date, or nothing."""
        reasons = " ".join(self.advice.stale)
        return reasons and f"This advice is out of date. {reasons} Use `ctxbench run`."

    def _missed(self, name: str, cell: str) -> str:
        used = amount(name, getattr(self.advice.costs[cell], name))
        return f"a median of {used}" if name == "latency" else used

    def _beyond_limits(self, choice: Choice) -> Iterator[str]:
        """Names a far better cell that the limits rule out, since it may miss them only just."""
        advice, outcomes = self.advice, choice.outcomes
        leads = {
            cell: found.value
            for cell in advice.left_out
            if cell not in advice.over_budget
            if cell in advice.costs and advice.criteria.limits.missed_by(advice.costs[cell])
            if (found := outcomes.paired(cell, choice.best)) and found.value > advice.criteria.margin
        }
        if leads:
            cell = max(leads, key=leads.__getitem__)
            names = advice.criteria.limits.missed_by(advice.costs[cell])
            called = {name: f"--{name}" if self._flags else "the limit" for name in names}
            misses = " and ".join(f"{called[name]} with {self._missed(name, cell)}" for name in names)
            yield f"{self.name(cell)} did better, at {self._accuracy(cell)}, but misses {misses}."

    def _no_pick(self) -> Iterator[str]:
        advice, limits = self.advice, self.advice.criteria.limits
        if advice.binding:
            yield "No cell meets the limits."
        for name, cell in advice.binding.items():
            used, most = self._missed(name, cell), amount(name, getattr(limits, name))
            yield f"--{name} binds: it allows {most}, and the nearest, {self.name(cell)}, takes {used}."
        if advice.binding:
            return
        if not advice.left_out:
            yield "The suite has no cell to choose from. `oracle` is never a pick."
        elif len(advice.unmeasured) == len(advice.left_out):
            yield "No model has answered yet. Use `ctxbench run`, without --no-models."
        else:
            yield f"No cell can be picked. {self.left_out}"

    def _why(self, choice: Choice) -> Iterator[str]:
        outcomes, cost = choice.outcomes, self.advice.costs[choice.pick]
        money = f" and {amount('usd', cost.usd)}" if cost.usd else ""
        tasks = counted(outcomes.tasks(choice.pick), "task")
        yield (
            f"Its accuracy was {outcomes.accuracy(choice.pick)} on {tasks}, "
            f"for a mean of {amount('seconds', cost.seconds)}{money} a question and a peak of "
            f"{amount('ram', cost.ram)}{', not counting the remote model' * self.advice.remote}."
        )
        if others := self.advice.outcomes.tasks(choice.pick) - outcomes.tasks(choice.pick):
            yield f"Those are the questions that people wrote, and {others:,} others have no say."
        tied = len(choice.near) > 1 and choice.decided_by is None
        if choice.best != choice.pick:
            best = f"{self.name(choice.best)}, at {self._accuracy(choice.best)}"
            yield f"It is {'among ' * tied}the cheapest within {self._margin} of the most accurate, {best}."
        elif len(choice.near) > 1:
            cheaper = "clearly cheaper" if tied else "cheaper"
            yield f"It is the most accurate, and no cell within {self._margin} of it is {cheaper}."
        elif choice.rivals:
            yield "No other cell that could be picked came near enough to its accuracy."
        if tied:
            yield "The lowest costs could not be told apart, so accuracy decided, then tokens, then memory."
        elif len(choice.near) > 1 and choice.decided_by in _DECIDED_BY:
            yield f"What is left of the differences in time is noise, and {_DECIDED_BY[choice.decided_by]}."
        for cell in choice.declining:
            rates = map(outcomes.with_answers().accuracy, (cell, choice.pick))
            theirs, own = (figure(rate.value if rate else None, 2) for rate in rates)
            yield (
                f"{self.name(cell)} is no rival: it reaches {self._accuracy(cell)} by declining questions "
                f"that have no answer. On the others it has {theirs}, and the pick {own}."
            )
        if busy := self.advice.busy:
            yield f"The machine was busy during {busy:,} of its attempts, so its times are too long."

    def _budget(self) -> Iterator[str]:
        if self.advice.unbudgeted:
            tokens, budget = self.advice.unbudgeted
            yield (
                f"`full` ignores the context budget of {budget:,} tokens: it handed over a mean of "
                f"{tokens:,.0f}, and grows with the data."
            )
        if over := self.advice.over_budget:
            yield f"Not compared, for passing the context budget: {some(list(map(self.name, over)), 3)}."

    def _whose_questions(self, choice: Choice) -> str:
        if not self.advice.origins_known:
            return "These results do not say who wrote their questions. `ctxbench run` records that."
        brought = choice.outcomes.brought_tasks(choice.pick)
        if self.advice.outcomes.brought_tasks(choice.pick) and choice.pick in self.advice.dropped:
            return f"The race stopped it after {brought:,} of people's questions. Run it without a race."
        said = (
            f"People wrote only {brought:,} of the questions that it answered."
            if brought
            else "Its questions were generated or drafted, and those that people ask may favour another."
        )
        return f"{said} {_BRING}" if self.advice.takes_tasks else said

    def _open_rival(self, choice: Choice) -> str:
        worst = min(choice.open_rivals, key=lambda rival: rival.difference.low)
        tasks = choice.tasks_to_be_sure
        whose = "tasks" if choice.outcomes.brought.all() else "of people's questions"
        cure = f"about {tasks:,} {whose} in all" if tasks else "more tasks than you can run"
        lead = f"up to {-worst.difference.low * 100:.0f} points better"
        stopped = ", which the race stopped early," * (worst.cell in self.advice.dropped)
        return f"{self.name(worst.cell)}{stopped} could still be {lead}; to be sure would take {cure}."

    def _doubt(self, doubt: Doubt, choice: Choice) -> str:
        match doubt:
            case Doubt.FEW_BROUGHT:
                return self._whose_questions(choice)
            case Doubt.NO_RIVAL:
                but = " but `none`" * bool(choice.rivals)
                cure = " List another strategy in the study." * (not self.advice.unmeasured)
                return f"It has no rival{but} that is measured and fits.{cure}"
            case Doubt.UNMEASURED:
                unknown = [self.name(cell) for cell in (*self.advice.unmeasured, *choice.unpaired)]
                weeded = bool(self.advice.dropped.intersection(self.advice.unmeasured))
                cure = " The race weeded out those that retrieve worse; --no-race asks them too." * weeded
                return f"It is not yet compared with {some(unknown, 3)}.{cure}"
            case Doubt.OPEN_RIVAL:
                return self._open_rival(choice)
            case Doubt.UNRELIABLE_JUDGE:
                return "An unreliable judge graded some of the answers."
        return ""  # the others are said first

    @cached_property
    def caveats(self) -> list[str]:
        """Why the pick is not sure, and what was compared on other terms."""
        doubts = self.advice.doubts(self.choice) if self.choice and self.worked else []
        said = (self._doubt(doubt, self.choice) for doubt in doubts if self.choice)
        return [*filter(None, said), *self._budget()]

    def _limit(self) -> Iterator[str]:
        faults, cause = self.advice.faults, self.advice.limited_by
        if cause:
            yield _CAUSES[cause].format(
                f"{faults[cause]:,} of its {counted(sum(faults.values()), 'failure')}"
            )
        elif faults:
            yield "Whether retrieval or the model is the limit cannot be told for most of its failures."

    @cached_property
    def sentences(self) -> list[str]:
        if not (choice := self.choice):
            return list(self._no_pick())
        if not self.worked:
            return [
                "No cell that could be picked got anything right.",
                *self._beyond_limits(choice),
                *self.caveats,
                *self._limit(),
            ]
        shown = f"The paired intervals show that no rival is more than {self._margin} better."
        second = choice.runner_up
        return [
            *self._why(choice),
            *self._beyond_limits(choice),
            *([shown] if self.confidence == "sure" else []),
            *self.caveats,
            *([f"The runner-up is {self.name(second)}, at {self._accuracy(second)}."] if second else []),
            *self._limit(),
        ]

    @property
    def left_out(self) -> str:
        reasons = self.advice.left_out.items()
        return some([f"{self.name(cell)} ({why})" for cell, why in reasons], 8) if reasons else ""

    def _accuracy(self, cell: str) -> str:
        found = self._outcomes.accuracy(cell)
        return figure(found.value if found else None, 2)

    def _against(self, rival: Rival) -> dict[str, str]:
        tasks = rival.tasks_to_rule_out
        needed = f"{tasks:,}" if tasks else f"over {MOST_TASKS:,}"
        return {
            "The pick's lead (95%)": str(rival.difference),
            "The pick is": rival.verdict,
            "Tasks to rule it out": needed * (not rival.ruled_out),
        }

    def rivals(self) -> Table:
        listed = []
        rivals = {rival.cell: self._against(rival) for rival in (self.choice.rivals if self.choice else ())}
        for cell, against in ({self.choice.pick: {}, **rivals} if self.choice and rivals else {}).items():
            cost = self.advice.costs[cell]
            figures = {
                "Tasks": figure(self._outcomes.tasks(cell)),
                "Accuracy": self._accuracy(cell),
                "USD": amount("usd", cost.usd).removesuffix(" USD") if cost.usd else "",
                "Mean s": figure(cost.seconds, 2),
                "Tokens": if_any(cost.tokens),
                "Peak MB": figure(cost.ram),
            }
            listed.append(({"Cell": self.plain_name(cell) + " (pick)" * (not against)}, figures | against))
        return Table.of("The pick and its rivals", listed, _RIVALS)

    def behaviours(self) -> Table:
        listed = []
        for name, own in self.advice.behaviours.items():
            outcomes = own.outcomes
            mine, general = (outcomes.accuracy(each.pick) if each else None for each in (own, self.choice))
            figures = {
                "Right": f"{mine.hits}/{mine.trials}" if mine else UNKNOWN,
                "The suite's pick": f"{general.hits}/{general.trials}" if general else UNKNOWN,
                "Confidence": self.advice.confidence_of(own),
            }
            unbudgeted = " (ignores the budget)" * (Cell.from_key(own.pick).base == FULL)
            listed.append(({"Behaviour": name, "Pick": self.plain_name(own.pick) + unbudgeted}, figures))
        return Table.of("Picks by behaviour", listed, _BEHAVIOURS)

    def dropped(self, connection: Connection) -> Table:
        sql = """select cell as "Cell", leader as "Leader", reason as "Why", tasks as "After tasks",
            accuracy as "Accuracy then", leader_accuracy as "The leader's",
            replace(dropped_at[:19], 'T', ' ') as "When (UTC)"
            from dropped where suite = ? order by tasks, cell"""
        found = rows(connection, sql, self.advice.suite)
        named = (row | {key: self.plain_name(row[key]) for key in ("Cell", "Leader")} for row in found)
        return Table.listing("Dropped by the race", named, 3, _DROPPED)
