"""The sample repository: a ferry company's back end and web client. Its commits are the same everywhere."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from jinja2 import Environment, PackageLoader, StrictUndefined

from benchmark_assets.kinds.code.git import git
from benchmark_tasks.data.settings import located

PATH = located(Path("sample:code"), Path())

_THINGS = {
    "py": ("berth", "cargo", "crew", "fare", "route", "sailing", "ticket", "vessel"),
    "ts": ("basket", "notice", "seat", "voucher", "journey"),
}
_FOLDERS = {"py": "ferry", "ts": "web/src"}
_LIBRARIES = {
    "py": ("json", "logging", "os.path", "re", "time", "uuid"),
    "ts": ("node:crypto", "node:events", "node:path", "node:util"),
}
_VERBS = ("audit", "cancel", "count", "export", "find", "load", "merge", "rank", "renew", "split", "trim")
_ROLES = ("Book", "Ledger", "Queue", "Register")


def commit(folder: Path, files: Mapping[str, str], message: str, day: int) -> None:
    """Makes these files the whole of the next commit on `main`, with a fixed author and time."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    lines = [
        f"commit refs/heads/main\ncommitter Sample <sample@example.org> {1735732800 + day * 86400} +0000\n"
    ]
    lines += [data(f"{message}\n"), "from refs/heads/main^0\n" * (day > 0), "deleteall\n"]
    lines += [f"M 100644 inline {path}\n{data(text)}" for path, text in files.items()]
    git(folder, "fast-import", "--quiet", input="".join(lines).encode())


def _module(templates: Environment, language: str, thing: str, grown: int) -> str:
    """A module that has grown keeps what it had."""
    rng, things = Random(f"{language}/{thing}"), _THINGS[language]

    def shuffled(items: Sequence[str]) -> list[str]:
        return sorted(items, key=lambda _: rng.random())  # the one method that Python keeps stable

    method, *verbs = shuffled(_VERBS)
    return templates.get_template(f"module.{language}.jinja").render(
        thing=thing,
        role=shuffled(_ROLES)[0],
        method=method,
        verbs=verbs[: 2 + grown],
        libraries=shuffled(_LIBRARIES[language])[: 1 + bool(grown)],
        other=shuffled(things[: min(things.index(thing), 2)] or [""])[0],
        limit=10 + int(rng.random() * 80),
    )


def write_sample(folder: Path) -> None:
    """Two commits. The second adds, modifies, renames and deletes files."""
    loader = PackageLoader("benchmark_assets.kinds.code")
    templates = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )

    def files(without: Sequence[str], grown: Mapping[str, int]) -> dict[str, str]:
        return {
            "README.md": "# Ferry\n\nBookings for an invented ferry company.\n",
            "ferry/__init__.py": "",
        } | {
            f"{_FOLDERS[language]}/{thing}.{language}": _module(
                templates, language, thing, grown.get(thing, 0)
            )
            for language, things in _THINGS.items()
            for thing in things
            if thing not in without
        }

    before = files(("vessel", "journey"), {}) | {"scripts/seed.sh": "#!/bin/sh\npython -m ferry.berth\n"}
    after = files((), {"fare": 2, "ticket": 1, "seat": 2})
    after["ferry/timetable.py"] = after.pop("ferry/sailing.py")
    git(folder, "init", "--template=", "--initial-branch=main")
    commit(folder, before, "Take bookings", day=0)
    commit(folder, after, "Add vessels and journeys", day=1)
