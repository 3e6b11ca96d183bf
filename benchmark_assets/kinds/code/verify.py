"""Checks generated answers against the store's text and trees, with neither the parsers nor `git diff`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from benchmark_assets.kinds.code.checkout import history
from benchmark_assets.kinds.code.git import git, printed
from benchmark_assets.kinds.code.stored import content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.task import Task


def _differing(store: Store) -> set[str]:
    with history(store.records()) as folder:
        old, new = (set(git(folder, "ls-tree", "-rz", each).split(b"\0")) for each in ("base", "HEAD"))
    return {printed(entry.partition(b"\t")[2]) for entry in old ^ new}


def _holds(task: Task, files: Mapping[str, Record], differing: set[str]) -> bool:
    given = task.derivation
    if given["of"] == "paths":
        return differing.issuperset(task.answer)
    if given["path"] not in files or (task.behaviour == "workflow" and given["path"] not in differing):
        return False
    source = content(files[given["path"]])
    if given["of"] == "place":
        line = int(task.answer[0].rpartition(":")[2])
        return any(given["name"].encode() in text for text in source.split(b"\n")[line - 1 : line])
    # A parser reads other encodings and spaces inside a dotted name, and Python's normalises names.
    words = {word for item in task.answer if item.isascii() for word in re.findall(r"\w+", item)}
    text = unicodedata.normalize("NFKC", source.decode(errors="replace"))
    return all(word in text for word in words)


def disagreements(store: Store, tasks: Sequence[Task]) -> list[str]:
    if not (generated := [task for task in tasks if "form" in task.derivation]):
        return []
    wanted = {task.derivation.get("path") for task in generated}
    files = {each.name: each for each in store.records() if each.kind == "file" and each.name in wanted}
    differing = _differing(store)
    return [
        f"{task.id}: the repository does not hold its answer"
        for task in generated
        if not _holds(task, files, differing)
    ]
