"""Ties tasks to passages: their evidence, their document, their order and their cluster."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, cycle
from pathlib import Path
from random import Random

from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.readers.documents.document import flat
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.documents.datasets import Dataset
from benchmark_tasks.suites.documents.quotes import Located, Quotes
from benchmark_tasks.suites.ordering import in_turns, shuffled
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import TaskFile

# With fewer, the spread between documents is too poorly known to set an interval's width.
DOCUMENTS_TO_CLUSTER = 10

Documents = Mapping[str, Sequence[Record]]


def with_evidence(task: Task, places: Sequence[Located], document: str) -> Task:
    evidence = dict.fromkeys(key for place in places for key in place.evidence)
    quotes = dict.fromkeys(quote for place in places for quote in place.quotes)
    return task.replace(evidence=tuple(evidence), quotes=tuple(quotes), store=document)


def from_dataset(dataset: Dataset, documents: Documents, path: Path, seed: int) -> list[Task]:
    """Documents take turns, so that the first N tasks come from as many as can be."""
    paragraphs: dict[tuple[str, str | None], list[Record]] = {}
    for record in chain(*documents.values()):
        paragraphs.setdefault((record.fields["document"], record.fields.get("paragraph")), []).append(record)
    asked: dict[str, list[Task]] = {}
    for task in dataset.tasks:
        quotes = Quotes(paragraphs.get((task.store, str(dataset.paragraphs.get(task.id))), ()))
        places = [place for quote in task.evidence if (place := quotes.locate(quote))]
        if task.store not in documents or len(places) < len(task.evidence):
            raise CtxbenchError(
                f"{path}: the text that task {task.id} asks about is empty, or is not in the snapshot. "
                "Check the file, and use `ctxbench run` with no `snapshot`."
            )
        asked.setdefault(task.store, []).append(with_evidence(task, places, task.store))
    turns = (Random(f"{seed}:{name}").sample(asked[name], len(asked[name])) for name in shuffled(asked, seed))
    return list(in_turns(turns))


def _named(given: str, documents: Documents) -> str:
    """A document by its path or, where only one fits, by the end of its path, with or without the suffix."""
    if not given or given in documents:
        return given
    typed = given.replace("\\", "/").removeprefix("./").casefold()
    meant = [
        name
        for name in documents
        if f"/{typed}".endswith(f"/{name.casefold()}")
        or any(f"/{form.casefold()}".endswith(f"/{typed}") for form in (name, name.rpartition(".")[0]))
    ]
    if len(meant) != 1:
        like = " or ".join(meant) or nearest(given, documents)
        raise ValueError(f"`document` is {given!r}, which names no one document. Did you mean {like}?")
    return meant[0]


def _not_found(quote: str, document: str, quotes: Quotes) -> ValueError:
    shown = flat(quote) if len(quote) < 200 else f"{flat(quote)[:200]}…"
    if document and (elsewhere := quotes.locate(quote)):
        return ValueError(f'"{shown}" is in {elsewhere.document}, not {document}. Correct `document`.')
    near = quotes.nearest(quote, document)
    place = next(
        f"{unit} {near.fields[unit]}" for unit in ("page", "line", "paragraph") if unit in near.fields
    )
    return ValueError(
        f'the evidence "{shown}" is not in {document or "the documents"}. Quote it word for word. '
        f'The nearest passage is in {near.fields["document"]}, {place}: "{flat(body(near))}"'
    )


def _resolved(task: Task, documents: Documents, quotes: Quotes, apart: bool) -> Task:
    if task.type == "ids":
        raise ValueError("documents have no IDs to answer with. Use the type `text`, `choice` or `open`.")
    document = _named(task.store, documents)
    found = []
    for quote in task.evidence:
        if not (places := quotes.everywhere(quote, document)):
            raise _not_found(quote, document, quotes)
        found.append({place.document: place for place in places})
    holding = [name for name in found[0] if all(name in each for each in found)] if found else []
    if apart and not document and len(documents) > 1 and len(holding) != 1 and (found or not task.profile):
        if found and not holding:
            raise ValueError("its evidence is spread over several documents. Set `stores: one`.")
        raise ValueError(
            f"it could be about any of {some(holding or documents)}. Add `document`, or set `stores: one`."
        )
    document = document or next(iter(holding), "")
    return with_evidence(task, [each.get(document) or next(iter(each.values())) for each in found], document)


def from_file(file: TaskFile, documents: Documents, path: Path, apart: bool) -> list[Task]:
    """Ties a file's tasks to passages.

    `apart` means that each document is a store, so that each task needs one.
    """
    quotes, turns = Quotes(chain(*documents.values())), cycle(documents)
    tasks = []
    for task in file.resolved(path, lambda given: _resolved(given, documents, quotes, apart)):
        if task.profile and not task.evidence and task.behaviour == "own":
            task = task.replace(behaviour="preference")
        tasks.append(task.replace(store=next(turns)) if apart and not task.store else task)
    return tasks


def clustered(tasks: Sequence[Task]) -> Iterator[Task]:
    """Gives each task its cluster.

    By document. Among a few documents, by the passage, the profile or else the task itself.
    """
    many = len({task.store for task in tasks if task.store}) >= DOCUMENTS_TO_CLUSTER
    profiles: dict[str, str] = {}
    for task in tasks:
        if task.profile and not task.evidence:
            cluster = profiles.setdefault(task.profile, task.id)
        else:
            cluster = (many and task.store) or next(iter(task.evidence), task.id)
        yield task.replace(cluster=task.cluster or cluster)
