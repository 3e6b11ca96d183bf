"""The generated tasks of a suite: those that name a record, and on a table those that a query answers.

Generators import nothing of the strategies, nor they of the generators. A task with traps asks about the one
field in which all its record's versions and look-alikes differ.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from random import Random

from benchmark_tasks.data.errors import some
from benchmark_tasks.data.readers.tables.settings import NONE
from benchmark_tasks.data.record import FOOTER
from benchmark_tasks.data.sql.database import Database
from benchmark_tasks.suites.ordering import alternating, in_turns
from benchmark_tasks.suites.records.generate import BEHAVIOURS, Generator
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.padding import Padding
from benchmark_tasks.suites.records.queries.generate import BEHAVIOURS as QUERIED
from benchmark_tasks.suites.records.queries.generate import QueryGenerator
from benchmark_tasks.suites.records.queries.joins import join_tasks
from benchmark_tasks.suites.records.table_padding import TablePadding
from benchmark_tasks.suites.records.table_tasks import TableGenerator
from benchmark_tasks.suites.task import Task, Worded

UNPADDED = "unpadded"  # names the store of the data as it is, where there are scales
ABOUT_NAMES = ("near_match", "absence")
# On a table, those that people ask most come first.
TABLE_ORDER = ("single_record", "count", "filter", "rank", "aggregate", *list(BEHAVIOURS)[1:])
_NO_ONE_ANSWER = "no such question has one answer"

# A task verbatim, and reworded.
Twins = tuple[Task, Task]


def _twins(worded: Worded, turn: int) -> Twins:
    task, casual = worded
    key = f"{task.behaviour}-{turn}"
    task = task.replace(id=key, cluster=task.cluster or key, store=UNPADDED if task.sql else "")
    return task, task.replace(id=f"{key}-reworded", question=casual, wording="reworded")


def _finished(
    made: Mapping[str, Sequence[Worded]], wanted: int, why_not: Callable[[str], str]
) -> tuple[list[Twins], list[str]]:
    """Numbers each behaviour's tasks and puts them in turns, with warnings of those that fall short."""
    lacking = defaultdict(list)
    for name in (name for name, own in made.items() if not own):
        lacking[why_not(name)].append(name)
    warnings = [f"The data cannot support {some(names, 10)}: {why}." for why, names in lacking.items()]
    if short := [f"{name} ({len(own)})" for name, own in made.items() if 0 < len(own) < wanted]:
        warnings.append(f"The data supports fewer tasks than asked for: {some(short, 10)}.")
    groups = ([_twins(each, turn) for turn, each in enumerate(own, 1)] for own in made.values())
    return list(in_turns(groups)), warnings


def generate(
    padding: Padding,
    guard: Guard,
    database: Database,
    provenance: Mapping[str, str],
    wanted: int,
    rng: Random,
) -> tuple[list[Twins], list[str]]:
    """Each task verbatim and reworded, and warnings. Behaviours take turns, so any start is a fair sample.

    A behaviour that both generators have is half from each, as far as the table allows.
    """
    named = (
        TableGenerator(padding, guard, rng)
        if isinstance(padding, TablePadding)
        else Generator(padding, guard, rng)
    )
    behaviours = named.behaviours()
    if provenance.get("name") == NONE:
        behaviours = [name for name in behaviours if name not in ABOUT_NAMES]
    versioned = any(record.kind != FOOTER for record in padding.history.former)
    queried: dict[str, list[Worded]] = defaultdict(list)
    if "kind" in provenance and len(database.relations) == 1:
        behaviours = [name for name in TABLE_ORDER if name in (*behaviours, *QUERIED)]
        queries = QueryGenerator(database, Random(rng.random()))
        for name in () if versioned else behaviours:
            queried[name] = list(islice(queries.tasks(name), wanted))
    # Nobody asks for a row by the number that we gave it.
    anonymous = provenance.get("id") == NONE and provenance.get("name") == NONE
    shares = {name: wanted - min(len(queried[name]), wanted // 2) for name in behaviours}
    by_name = named.tasks({} if anonymous else shares)
    made = {}
    for name in behaviours:
        own = [each for each in by_name if each[0].behaviour == name]
        made[name] = list(in_turns([own, queried[name][: wanted - len(own)]]))

    def why_not(name: str) -> str:
        if name not in QUERIED:
            return "no row has a name or an ID" if anonymous else named.why_not(name)
        if versioned:
            return "it has earlier versions of its rows, which a count may or may not include"
        return "no column of numbers gives one answer" if name == "aggregate" else _NO_ONE_ANSWER

    return _finished(made, wanted, why_not)


def generate_across(database: Database, wanted: int, rng: Random) -> tuple[list[Twins], list[str]]:
    """As `generate`, for several tables. They take turns, and `join` follows the keys between them."""
    relations = [each for each in database.relations if len(each.records) > 1]
    with ExitStack() as stack:
        alone = [stack.enter_context(closing(Database([each]))) for each in relations]
        generators = [QueryGenerator(each, Random(rng.random()), among_others=True) for each in alone]
        made = {"join": list(islice(alternating(join_tasks(database, Random(rng.random()))), 2 * wanted))}
        for name in ("single_record", *QUERIED):
            shuffled = rng.sample(generators, len(generators))
            made[name] = list(islice(alternating([each.tasks(name) for each in shuffled]), wanted))
    return _finished(made, wanted, lambda _: _NO_ONE_ANSWER)
