"""A question set as one suite. Each file that it asks about is a store, read as its kind reads a file."""

import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Self

from pydantic import Field, model_validator

from benchmark_tasks.data.capture import Capture, Stream
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.settings import StudyPath
from benchmark_tasks.data.snapshot import Check, Snapshot
from benchmark_tasks.data.sql.schema import Schema, schema_in, with_schema
from benchmark_tasks.suites.documents.quotes import Quotes
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.documents.tasks import with_evidence
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.question_sets.layout import Split, file_in, read_questions
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.suite import Built, Scaled, Suite
from benchmark_tasks.suites.task import UNREADABLE, Task

# In the snapshot, a record of this kind has what went wrong with a file, as its `error` or its `warning`.
_NOTE = "note on a file"


class QuestionSet(Suite):
    """The snapshot has the records of every file, each under the ID `[file, kind, ID]`.

    A file's first record has its schema there too, as a fourth item.
    """

    of_one_file: ClassVar[type[Suite]]
    unit: ClassVar[str]
    refused: ClassVar[tuple[str, ...]]

    data: StudyPath
    split: Split = Field(default="all", description="The part of a question set that is asked.")

    @model_validator(mode="after")
    def _asks_its_own(self) -> Self:
        given = self.model_dump(include={"tasks", *self.refused}, exclude_defaults=True)
        if given:
            raise ValueError(
                f"{self.data.name} is a question set, which is asked of its files as they are. "
                f"Remove `{min(given)}`"
            )
        return self

    def on_file(self, name: str) -> Suite:
        """The suite for one of the files."""
        shared = {key: getattr(self, key) for key in self.model_fields_set - {"split"}}
        shared["data"] = file_in(self.data, name)
        return self.of_one_file.model_construct(**shared)

    def _read(self, name: str) -> Iterator[Record]:
        try:
            suite = self.on_file(name)
            capture = suite.capture()
            if problems := suite.problems(capture.records):
                raise CtxbenchError(problems)
        except CtxbenchError as error:
            records, schema, notes = [], Schema(), {"error": str(error)}
        else:
            records, schema = list(suite.in_order(capture.records)), schema_in(capture.provenance)
            notes = {"warning": warning} if (warning := capture.provenance.get("warning")) else {}
        if notes:
            # Without the folder, so that the snapshot is the same wherever the set lies.
            notes = {key: text.replace(f"{self.data.parent}/", "") for key, text in notes.items()}
            yield Record(json.dumps([name, _NOTE, ""]), _NOTE, name, "", notes)
        for at, record in enumerate(records):
            described = [schema.to_json()] if at == 0 and schema != Schema() else []
            yield replace(record, id=json.dumps([name, record.kind, record.id, *described]), kind=self.unit)

    def capture(self) -> Capture:
        files = sorted({task.store for task in read_questions(self.data, self.split)})
        records = [record for name in files for record in self._read(name)]
        return Capture(Stream(records.__iter__, len(records)), {"files": str(len(files)), "part": self.split})

    def checks(self) -> Mapping[str, Check]:
        return {"not_empty": self._any_file_read}

    def _any_file_read(self, records: Sequence[Record]) -> str | None:
        if any(record.kind != _NOTE for record in records):
            return None
        return f"None of its files can be read as `kind: {self.kind}`. {records[0].fields['error']}"

    def real_records(self, snapshot: Snapshot, sizes: Sequence[int]) -> int:
        """The snapshot also has notes, and files that no drawn question asks about."""
        return sum(sizes)

    @abstractmethod
    def _placed(self, tasks: Sequence[Task], records: Sequence[Record]) -> list[Task]:
        """One file's tasks, with their evidence tied to its records."""

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        questions = {task.id: task for task in read_questions(self.data, self.split)}
        drawn = [questions[key] for key in shuffled(questions, seed)[: self.limit]]
        asked = defaultdict(list)
        for task in drawn:
            asked[task.store].append(task)
        stores: dict[str, list[Record]] = {name: [] for name in asked}
        notes: dict[str, Mapping[str, str]] = defaultdict(dict)
        schemas: dict[str, Schema] = defaultdict(Schema)
        for record in records:
            name, kind, key, *described = json.loads(record.id)
            if name in stores and described:
                schemas[name] = Schema.model_validate_json(described[0])
            if name in stores and kind == _NOTE:
                notes[name] = record.fields
            elif name in stores:
                stores[name].append(replace(record, id=key, kind=kind))
        placed: dict[str, Task] = {}
        for name, own in asked.items():
            if stores[name]:
                placed |= {task.id: task for task in self._placed(own, stores[name])}
            else:
                why = f"{UNREADABLE}. {notes[name].get('error', f'{name} is not in the snapshot.')}"
                placed |= {task.id: task.replace(unreadable=why, evidence=()) for task in own}
        tasks = [placed[task.id] for task in drawn]
        scaled = [
            Scaled(snapshot.counts[self.unit], with_schema(each, schemas[name]), (), name)
            for name, each in stores.items()
        ]
        return Built(tasks, scaled, list(_warnings(drawn, tasks, notes)))


def _warnings(
    drawn: Sequence[Task], tasks: Sequence[Task], notes: Mapping[str, Mapping[str, str]]
) -> Iterator[str]:
    if failed := [task for task in tasks if task.unreadable]:
        files = list(dict.fromkeys(task.store for task in failed))
        yield (
            f"{len(failed):,} of {len(tasks):,} questions count as wrong, since their files cannot be read: "
            f"{some(files)}. {failed[0].unreadable.removeprefix(UNREADABLE + '. ')}"
        )
    if warned := {name: note["warning"] for name, note in notes.items() if "warning" in note}:
        yield f"These files were read with a warning: {some(warned)}. {next(iter(warned.values()))}"
    pairs = zip(drawn, tasks, strict=True)
    if lost := [
        task.id for given, task in pairs if given.evidence and not (task.evidence or task.unreadable)
    ]:
        yield f"Recall is unknown for these questions, whose evidence is not in their files: {some(lost)}."


class TableQuestions(QuestionSet, RecordsSuite):
    of_one_file = RecordsSuite
    unit = "row"
    refused = ("scales", "answer_scales", "tasks_per_behaviour", "reworded", "history")
    default_strategies: ClassVar[tuple[str, ...]] = ("none", "bm25", "lookup", "rules", "auto")

    def _placed(self, tasks: Sequence[Task], records: Sequence[Record]) -> list[Task]:
        ids = {record.id for record in records}
        return [task if ids.issuperset(task.evidence) else task.replace(evidence=()) for task in tasks]


class DocumentQuestions(QuestionSet, DocumentsSuite):
    of_one_file = DocumentsSuite
    unit = "passage"
    refused = ("stores", "documents")
    default_strategies: ClassVar[tuple[str, ...]] = ("none", "bm25", "lookup", "rerank")

    def _placed(self, tasks: Sequence[Task], records: Sequence[Record]) -> list[Task]:
        quotes, placed = Quotes(records), []
        for task in tasks:
            places = [place for quote in task.evidence if (place := quotes.locate(quote))]
            placed.append(
                with_evidence(task, places if len(places) == len(task.evidence) else (), task.store)
            )
        return placed


SETS: Mapping[str, type[QuestionSet]] = {"records": TableQuestions, "documents": DocumentQuestions}
