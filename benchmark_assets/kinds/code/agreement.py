"""Where our structural tools disagree with an answer. The task stays, and the report says so."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_assets.kinds.code.checkout import checkout
from benchmark_assets.kinds.code.repository import language_of
from benchmark_assets.kinds.code.tools.index import Index, build_index
from benchmark_assets.report.table import Table, counted
from benchmark_assets.strategies.acting import Refused
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.errors import some
from benchmark_tasks.data.files import digest, write_text
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.task import Task

_OUTLINED = ("function", "class", "interface", "type", "enum")
_NOTE = (
    "Answers come from the language's own parser and from git. These tasks are kept, and graded against "
    "those answers, so an agent that trusts the tool gets them wrong."
)

Reading = tuple[str, Iterable[str], Iterable[str]]


def _readings(task: Task, index: Index) -> Iterator[Reading]:
    """For each step of the task: the tool, what it gives, and what is true."""
    given, changes = task.derivation, index.diff()
    form, path = given["form"], given.get("path", "")
    if given["of"] == "paths":
        within = (each for each in changes if each.path.lstrip('"').startswith(given["folder"]))
        yield "code_diff", (each.path for each in within if given["status"] in ("", each.status)), task.answer
        return
    if form in ("importer", "definer"):
        yield "code_diff", (each.path for each in changes if each.path == path), [path]
    if "name" in given:
        named = [each for each in index.find_symbol(given["name"]) if each.name == given["name"]]
        places = [each for each in named if language_of(each.path) == language_of(path)]
        if form == "definition":
            yield "find_symbol", (f"{each.path}:{each.line}" for each in places), task.answer
        else:
            yield "find_symbol", (each.path for each in places if each.path == path), [path]
    if given["of"] == "names":
        names = [each.name for each in index.outline(path) if not each.parent and each.kind in _OUTLINED]
        yield "code_outline", (name for name in names if form != "gained" or name in task.answer), task.answer
    if given["of"] == "modules" or form == "importer":
        modules = [each.module for each in index.imports(path) if not each.dynamic]
        wanted = [given["module"]] if form == "importer" else task.answer
        yield "code_imports", (name for name in modules if form != "importer" or name in wanted), wanted


def _of_task(task: Task, index: Index) -> Iterator[list[str]]:
    try:
        for tool, gives, true in _readings(task, index):
            if (said := set(gives)) != (answer := set(true)):
                yield [task.id, tool, some(sorted(answer - said)), some(sorted(said - answer))]
    except Refused as refusal:
        tool = "code_imports" if task.derivation["of"] == "modules" else "code_outline"
        yield [task.id, tool, f"everything: {refusal}", ""]


def disagreements(store: Store, tasks: Sequence[Task]) -> list[list[str]]:
    """Each is a task, a tool, what the tool leaves out and what it adds."""
    with TemporaryDirectory() as folder:
        checkout(store, repository := Path(folder, "repository"))
        build_index(repository, file := Path(folder, "index"))
        with closing(Index(file)) as index:
            return [found for task in tasks for found in _of_task(task, index)]


def agreement(folder: SuiteFolder) -> tuple[list[str], list[Table]]:
    """A line and a table. The comparison is kept until the store, the tasks or the tools change."""
    manifest = folder.manifest()
    if not (tasks := [task for task in folder.tasks(manifest) if "form" in task.derivation]):
        return [], []
    [store], code = manifest.stores, source_digest()
    file = folder.path / "disagreements" / f"{digest([store.sha256, manifest.tasks_sha256, code])}.json"
    if not file.exists():
        write_text(file, json.dumps(disagreements(folder.store(store), tasks)))
    found: list[list[str]] = json.loads(file.read_bytes())
    count = len({task for task, *_ in found})
    line = f"The structural tools disagree with the answer on {count:,} of {counted(len(tasks), 'task')}."
    header = ["Task", "Tool", "It leaves out", "It adds"]
    return [line] * bool(count), [
        Table("Where a tool disagrees with the answer", header, found, len(header), _NOTE)
    ]
