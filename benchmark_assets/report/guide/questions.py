"""Sorts a suite's questions into kinds, by their answers alone where they have no behaviours."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from benchmark_assets.report.guide.measured import Measured, outcomes_of
from benchmark_assets.results.advice.advice import Advice
from benchmark_assets.results.advice.choice import Choice, choose
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT
from benchmark_assets.runner.answer_delivery import flat_words
from benchmark_assets.strategies.loading import FLOOR
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.task import Task

# A smaller group gives no pick that could be sure, and a larger share of a suite repeats the suite's.
LEAST_QUESTIONS = ENOUGH_BROUGHT
MOST_SHARE = 0.8
# Of the stores that are searched for a suite's answers. Past this, where a value stands is not told.
MOST_BYTES = 2**26

SMALL_NUMBER, IN_THE_DATA, WORKED_OUT, VALUE = "small number", "in the data", "worked out", "one value"

_BY_TYPE = {"boolean": "yes or no", "choice": "choice", "open": "open", "list": "list", "ids": "IDs"}


def kind_by_type(task: Task) -> str:
    """A whole number under 100 is often a count, which most data holds by chance. So it is not looked for."""
    if not task.answerable:
        return "no answer"
    if task.type == "number" and re.fullmatch(r"\d\d?(\.0+)?", task.answer[0]):
        return SMALL_NUMBER
    return _BY_TYPE.get(task.type, VALUE)


def _words_in(store: Store) -> str:
    """Each distinct cell or text, with a break after it, so that no answer is found across two."""
    texts = set[str]()
    for record in store.records():
        texts.update([record.name, record.shown], record.fields.values(), record.typed.values())
    return "\n".join(map(flat_words, texts))


def kinds_by_answer(suite: Measured) -> dict[str, str]:
    """The kind of each task, by its ID."""
    folder = suite.experiment.home.suite(suite.name)
    tasks = [task for task in folder.tasks(suite.manifest) if not task.unreadable]
    kinds, asked = {task.id: kind_by_type(task) for task in tasks}, defaultdict[Store, list[Task]](list)
    smallest_last = sorted(suite.manifest.stores, key=lambda entry: -entry.size)
    stores = {entry.name: folder.store(entry) for entry in smallest_last}
    for task in tasks:
        if kinds[task.id] == VALUE and task.store in stores:
            asked[stores[task.store]].append(task)
    if sum(store.path.stat().st_size for store in asked) <= MOST_BYTES:
        for store, own in asked.items():
            words = _words_in(store)
            for task in own:
                stands = any(flat_words(answer) in words for answer in task.answer)
                kinds[task.id] = IN_THE_DATA if stands else WORKED_OUT
    return kinds


class Questions:
    """The picks for each kind of a suite's questions."""

    def __init__(self, suite: Measured) -> None:
        self._suite = suite
        self._choices: dict[tuple[str, ...], Mapping[str, Choice]] = {}

    @cached_property
    def _kinds(self) -> Mapping[str, str]:
        return kinds_by_answer(self._suite)

    def _by_answer(self, advice: Advice, whole: Choice) -> dict[str, Choice]:
        """Chooses among the cells that the advice compared, as it does for behaviours."""
        cells = [whole.pick, *(rival.cell for rival in whole.rivals), *whole.unpaired, *whole.declining]
        costs = {cell: advice.costs[cell] for cell in advice.outcomes.cells if cell in cells}
        floors = [cell for cell in cells if Cell.from_key(cell).base == FLOOR]
        barred = advice.left_out.keys() - whole.declining
        deciding = [
            trial for trial in self._suite.trials if trial.brought or not whole.outcomes.brought.all()
        ]
        names, found = sorted(set(self._kinds.values())), {}
        for name in names:
            own = outcomes_of((each for each in deciding if self._kinds.get(each.task) == name), list(costs))
            if own.tasks(whole.pick) >= LEAST_QUESTIONS:
                found[name] = choose(own, costs, advice.criteria.margin, barred, floors, len(names))
        return {name: choice for name, choice in found.items() if choice}

    def _worth_showing(self, advice: Advice) -> dict[str, Choice]:
        whole = advice.choice
        if not whole or (most := MOST_SHARE * whole.outcomes.tasks(whole.pick)) < LEAST_QUESTIONS:
            return {}
        found = advice.by_behaviour if len(advice.by_behaviour) > 1 else self._by_answer(advice, whole)
        return {
            name: choice
            for name, choice in found.items()
            if LEAST_QUESTIONS <= choice.outcomes.tasks(choice.pick) <= most
        }

    def choices(self, advice: Advice) -> Mapping[str, Choice]:
        """By kind, for the advice on one device or on all."""
        if (cells := tuple(advice.outcomes.cells)) not in self._choices:
            self._choices[cells] = self._worth_showing(advice)
        return self._choices[cells]
