"""The folders that `files` and `files-free` kept: a page for each, and how far it keeps the filing rules."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass

from benchmark_assets.home.folder import Home
from benchmark_assets.report.table import counted, figure
from benchmark_assets.results.views import Connection, rows
from benchmark_assets.strategies.prose.notes.strategy import FILE, FOLDER, SavedNotes
from benchmark_tasks.data.files import write_text
from benchmark_tasks.data.tokens import count_tokens

_BUILDS = """
    select suite, strategy, preparation_id, min(scale) as scale, arg_min(task_id, position) as task,
        count(distinct task_id) as tasks
    from stored.current c join (select id, position, rank from stored.planned_answers) p on p.id = c.grade_id
    where preparation_id is not null group by all order by suite, min(position), min(rank)"""


@dataclass(frozen=True)
class NotesPage:
    """The page of one folder of notes. `page` and `folder` are links from the report's own folder."""

    suite: str
    title: str
    page: str
    folder: str
    about: str


def _filing(paths: Collection[str]) -> str:
    lower = {path.casefold() for path in paths}
    folders = {path.rpartition("/")[0] for path in lower} - {""}
    described = sum(f"{folder}/readme.md" in lower for folder in folders)
    index = "an index" if "index.md" in lower else "no index"
    return f"{index}, and {counted(len(folders), 'folder')}" + f" ({described} with a README)" * bool(folders)


def _about(kept: SavedNotes) -> str:
    log, tokens = kept.log, sum(map(count_tokens, kept.notes.values()))
    return (
        f"{counted(len(kept.notes), 'note')} of {counted(tokens, 'token')}, with {_filing(kept.notes)}. "
        f"Conversations that left no note: {log.without_notes:,} of {log.conversations:,}. "
        f"Tool calls refused: {log.refused:,} of {log.tool_calls:,}. Broken replies: {log.broken_replies:,}."
    )


def write_notes(
    home: Home, connection: Connection, page: Callable[[NotesPage, SavedNotes], str]
) -> list[NotesPage]:
    notes_pages = []
    # What a limited device prepared is in a folder of that device's own.
    files = (*home.indexes.glob(f"*/{FILE}"), *home.indexes.glob(f"*/*/{FILE}"))
    indexes = {file.parent.name: file.parent for file in files}
    for build in rows(connection, _BUILDS):
        if index := indexes.get(build["preparation_id"].removeprefix("prepare-")):
            kept, more = SavedNotes.load(index), f" and {build['tasks'] - 1:,} more" * (build["tasks"] > 1)
            notes = NotesPage(
                build["suite"],
                f"{build['strategy']} at scale {figure(build['scale'])}, for {build['task']}{more}",
                f"notes/{index.name}.html",
                f"{os.path.relpath(index / FOLDER, home.report)}/",
                _about(kept),
            )
            write_text(home.report / notes.page, page(notes, kept))
            notes_pages.append(notes)
    for stale in set(home.report.glob("notes/*.html")) - {home.report / notes.page for notes in notes_pages}:
        stale.unlink()
    return notes_pages
