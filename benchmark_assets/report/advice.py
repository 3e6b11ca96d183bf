"""Advice in words and tables, for the terminal and the report."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import cached_property

from benchmark_assets.report.table import UNKNOWN, Table, counted, figure
from benchmark_assets.results.advice.advice import Advice
from benchmark_assets.results.advice.choice import Choice, Rival
from benchmark_assets.results.advice.verdicts import MOST_TASKS
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell
from benchmark_tasks.errors import some

_RIVALS = (
    "The pick's accuracy less the rival's, on the same tasks. The intervals hold together 95% of the time. "
    "A verdict also allows for every other pair of cells, so it can need more tasks than its interval "
    "suggests. Equivalent means that the whole interval is inside the margin. Tasks to settle is a total, if "
    "new tasks go as these did. Costs are a question's, with its share of preparing."
)
_BEHAVIOURS = (
    "Only where the pick differs. Few tasks have each behaviour, so take a provisional one as a hint."
)
_DROPPED = (
    "A race stops a cell once it clearly loses, so its accuracy is from fewer tasks, and may be too low. "
    "`oracle` is not raced. Running without --race finishes every cell."
)
_CAUSES = {
    "retrieval": "Retrieval is the limit: in {} the right data was missing, or lost among the rest.",
    "model": "The model is the limit: in {} it had the right data.",
    "device": "The device is the limit: in {} the work did not fit.",
}


def amount(name: str, value: float | None) -> str:
    """Of memory, money or time."""
    if value is None:
        return "an unknown amount"
    if name == "usd":
        return f"{value:.10f}".rstrip("0").rstrip(".") + " USD"
    return f"{value:,.0f} MB" if name == "ram" else f"{value:,.{2 if value >= 0.1 else 3}f} s"


def _rounded_up(count: int) -> int:
    """To two significant digits."""
    step: int = 10 ** max(0, len(str(count)) - 2)
    return -(-count // step) * step


def dropped_table(connection: Connection, suite: str) -> Table:
    listed = (
        (
            {"Cell": row["cell"], "Leader": row["leader"]},
            {
                "After tasks": figure(row["tasks"]),
                "Accuracy then": figure(row["accuracy"], 2),
                "The leader's": figure(row["leader_accuracy"], 2),
                "When (UTC)": row["dropped_at"][:19].replace("T", " "),
            },
        )
        for row in rows(connection, "from dropped where suite = ? order by tasks, cell", suite)
    )
    return Table.of("Dropped by the race", listed, _DROPPED)


class Explained:
    def __init__(self, advice: Advice) -> None:
        self.advice, self.choice = advice, advice.choice
        self._margin = f"{advice.wishes.margin * 100:g} point{'s' * (advice.wishes.margin != 0.01)}"

    @cached_property
    def _told_apart_by(self) -> list[bool]:
        axes = zip(*(astuple(Cell.from_key(key)) for key in self.advice.outcomes.cells), strict=True)
        return [len(set(names)) > 1 for names in axes]

    def name(self, key: str) -> str:
        """The strategy, and whichever other axes vary in this suite."""
        cell, (model, _, harness, device) = Cell.from_key(key), self._told_apart_by
        parts = (f"with {cell.model}" * model, f"in {cell.harness}" * harness, f"on {cell.device}" * device)
        return " ".join(
            [f"`{cell.strategy}`", *(part for part in parts if part and not part.endswith(" na"))]
        )

    @property
    def confidence(self) -> str | None:
        return self.advice.confidence_of(self.choice) if self.choice else None

    @property
    def headline(self) -> str:
        if not self.choice:
            return "No pick"
        return f"Use {self.name(self.choice.pick)}" if self.worked else "No answer was right"

    @property
    def line(self) -> str:
        return self.headline + f" ({self.confidence})" * self.worked

    @property
    def worked(self) -> bool:
        return bool(self.choice and self.advice.outcomes.any_right(self.choice.best))

    def _missed(self, name: str, cell: str) -> str:
        used = amount(name, getattr(self.advice.costs[cell], name))
        return f"a median of {used}" if name == "latency" else used

    def _beyond_limits(self, choice: Choice) -> Iterator[str]:
        """The limits may rule out a far better cell, and only just."""
        advice, outcomes = self.advice, self.advice.outcomes
        leads = {
            cell: found.value
            for cell in advice.left_out
            if cell in advice.costs and advice.wishes.limits.missed_by(advice.costs[cell])
            if (found := outcomes.paired(cell, choice.best)) and found.value > advice.wishes.margin
        }
        if leads:
            cell = max(leads, key=leads.__getitem__)
            names = advice.wishes.limits.missed_by(advice.costs[cell])
            misses = " and ".join(f"--{name} with {self._missed(name, cell)}" for name in names)
            yield f"{self.name(cell)} did better, at {self._accuracy(cell)}, but misses {misses}."

    def _no_pick(self) -> Iterator[str]:
        advice, limits = self.advice, self.advice.wishes.limits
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
        outcomes, cost = self.advice.outcomes, self.advice.costs[choice.pick]
        money = f" and {amount('usd', cost.usd)}" if cost.usd else ""
        tasks = counted(outcomes.tasks(choice.pick), "task")
        yield (
            f"Its accuracy was {outcomes.accuracy(choice.pick)} on {tasks}, "
            f"for a mean of {amount('seconds', cost.seconds)}{money} a question and a peak of "
            f"{amount('ram', cost.ram)}{', not counting the remote model' * self.advice.remote}."
        )
        if not choice.rivals:
            yield "It has no rival that is measured and fits."
        elif choice.best == choice.pick:
            yield f"No other cell was more accurate, and no cheaper one came within {self._margin}."
        else:
            best = f"{self.name(choice.best)}, at {self._accuracy(choice.best)}"
            yield f"It is the cheapest within {self._margin} of the most accurate, {best}."

    def _how_sure(self, choice: Choice) -> Iterator[str]:
        if open_ := [rival for rival in choice.rivals if not rival.ruled_out]:
            worst = min(open_, key=lambda rival: rival.difference.low)
            tasks = choice.tasks_to_be_sure
            cure = f"about {_rounded_up(tasks):,} tasks in all" if tasks else "more tasks than you can run"
            lead = f"up to {-worst.difference.low * 100:.0f} points better"
            yield f"{self.name(worst.cell)} could still be {lead}; to be sure would take {cure}."
        elif choice.rivals:
            yield f"The paired intervals show that no rival is more than {self._margin} better."
        if unknown := [*self.advice.unmeasured, *choice.unpaired]:
            yield f"It is not yet compared with {some([self.name(cell) for cell in unknown], 3)}."
        if self.advice.doubted:
            yield "An unreliable judge graded some of the answers."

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
            cheapest = f"No cell got anything right. The cheapest is {self.name(choice.pick)}."
            return [cheapest, *self._beyond_limits(choice), *self._limit()]
        second = choice.runner_up
        runner_up = [f"The runner-up is {self.name(second)}, at {self._accuracy(second)}."] if second else []
        reasons = [*self._why(choice), *self._beyond_limits(choice), *self._how_sure(choice)]
        return [*reasons, *runner_up, *self._limit()]

    @property
    def left_out(self) -> str:
        reasons = self.advice.left_out.items()
        return some([f"{self.name(cell)} ({why})" for cell, why in reasons], 8) if reasons else ""

    def _accuracy(self, cell: str) -> str:
        found = self.advice.outcomes.accuracy(cell)
        return figure(found.value if found else None, 2)

    def _against(self, rival: Rival) -> dict[str, str]:
        tasks = rival.tasks_to_settle
        settle = f"{tasks:,}" if tasks else f"over {MOST_TASKS:,}"
        return {
            "The pick's lead (95%)": str(rival.difference),
            "The pick is": rival.verdict,
            "Tasks to settle": settle * (rival.verdict == "not enough data"),
        }

    def rivals(self) -> Table:
        listed = []
        rivals = {rival.cell: self._against(rival) for rival in (self.choice.rivals if self.choice else ())}
        for cell, against in ({self.choice.pick: {}, **rivals} if self.choice and rivals else {}).items():
            cost = self.advice.costs[cell]
            figures = {
                "Tasks": figure(self.advice.outcomes.tasks(cell)),
                "Accuracy": self._accuracy(cell),
                "USD": amount("usd", cost.usd).removesuffix(" USD") if cost.usd else "",
                "Mean s": figure(cost.seconds, 2),
                "Peak MB": figure(cost.ram),
            }
            listed.append(
                ({"Cell": self.name(cell).replace("`", "") + " (pick)" * (not against)}, figures | against)
            )
        return Table.of("The pick and its rivals", listed, _RIVALS)

    def behaviours(self) -> Table:
        listed = []
        for name, own in self.advice.behaviours.items():
            outcomes = self.advice.outcomes.of(name)
            mine, general = (outcomes.accuracy(each.pick) if each else None for each in (own, self.choice))
            figures = {
                "Right": f"{mine.hits}/{mine.trials}" if mine else UNKNOWN,
                "The suite's pick": f"{general.hits}/{general.trials}" if general else UNKNOWN,
                "Confidence": self.advice.confidence_of(own),
            }
            listed.append(({"Behaviour": name, "Pick": self.name(own.pick).replace("`", "")}, figures))
        return Table.of("Picks by behaviour", listed, _BEHAVIOURS)
