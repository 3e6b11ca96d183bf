"""Questions that follow a foreign key, from a named row to the one it refers to, and back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.database import Database, QueryError
from benchmark_tasks.data.sql.names import literal, quoted
from benchmark_tasks.data.sql.relations import Relation
from benchmark_tasks.data.sql.schema import ForeignKey
from benchmark_tasks.suites.records.phrasing import said
from benchmark_tasks.suites.records.queries.generate import MOST_EVIDENCE
from benchmark_tasks.suites.records.queries.phrasing import plural
from benchmark_tasks.suites.records.queries.profile import is_short, spelling
from benchmark_tasks.suites.records.query_answers import as_text
from benchmark_tasks.suites.task import Task, Worded


def _name_of(alias: str, relation: Relation) -> str:
    return " || ' ' || ".join(f"{alias}.{quoted(each)}" for each in relation.table.named_by)


def _plainly_named(relation: Relation) -> dict[str, Record]:
    """By ID, the rows that a question can name."""
    uses = Counter(spelling(each.name) for each in relation.records)
    return {
        each.id: each
        for each in (relation.records if relation.table.named_by else ())
        if uses[spelling(each.name)] == 1
        and is_short(each.name)
        and re.fullmatch(r'[^"]*[^\W\d][^"]*', each.name)
    }


class _Join:
    """Each answer is read from the references, and stands only if the query gives it too."""

    def __init__(
        self, database: Database, source: Relation, key: ForeignKey, label: str, target: Relation
    ) -> None:
        self._database, self._source, self._target, self._label = database, source, target, label
        self._from = (
            f"from {quoted(source.table.name)} a join {quoted(target.table.name)} b "
            f"on a.{quoted(key.columns[0])} = b.{quoted(key.references[0])}"
        )
        self._targets = _plainly_named(target)

    def _checked(self, task: Task, casual: str) -> Iterator[Worded]:
        with suppress(QueryError):  # a name may have two readings
            rows = self._database.run(f"{task.sql} limit 2")
            if [as_text(value) for (value,) in rows] == list(task.answer):
                yield task.replace(behaviour="join", wording="verbatim"), casual

    def onward(self, rng: Random) -> Iterator[Worded]:
        rows = list(_plainly_named(self._source).values())
        kind, role = said(self._source.kind), said(self._label)
        for row in rng.sample(rows, min(len(rows), 30)):
            other = self._targets.get("".join(row.refs.get(self._label, ())))
            if other and spelling(other.name) not in spelling(row.name):
                where = f"{_name_of('a', self._source)} = {literal(row.name)}"
                task = Task(
                    id="",
                    type="text",
                    question=f'What is the name of the {role} of the {kind} "{row.name}"?',
                    answer=(other.name,),
                    cluster=row.id,
                    evidence=(row.id, other.id),
                    sql=f"select {_name_of('b', self._target)} {self._from} where {where}",
                )
                yield from self._checked(task, f"which {role} goes with {kind} {row.name}")

    def back(self, rng: Random) -> Iterator[Worded]:
        referring = defaultdict(list)
        for row in self._source.records:
            referring["".join(row.refs.get(self._label, ()))].append(row.id)
        keys = [key for key in self._targets if len(referring[key]) > 1]
        rows, role = plural(said(self._source.kind)), said(self._label)
        for key in rng.sample(keys, min(len(keys), 30)):
            name, own = self._targets[key].name, referring[key]
            task = Task(
                id="",
                type="number",
                question=f'How many {rows} have the {role} "{name}"?',
                answer=(str(len(own)),),
                cluster=key,
                evidence=(key, *own) if len(own) < MOST_EVIDENCE else (),
                sql=f"select count(*) {self._from} where {_name_of('b', self._target)} = {literal(name)}",
            )
            yield from self._checked(task, f"number of {rows} for {role} {name}")


def join_tasks(database: Database, rng: Random) -> list[Iterator[Worded]]:
    """For each key between two tables, in a random order, the tasks of each form."""
    named, found = {each.table.name: each for each in database.relations}, []
    for source in database.relations:
        columns = {each.heading: each for each in source.table.columns}
        for key in source.table.foreign_keys:
            column, target = columns[key.columns[0]], named[key.table]
            if column.part == "refs" and target is not source:
                join = _Join(database, source, key, column.label, target)
                found += [join.onward(rng), join.back(rng)]
    return rng.sample(found, len(found))
