"""`ctxbench reference`: the settings, columns and strategies, as the code describes them."""

import json
import shutil
import tempfile
import textwrap
from collections.abc import Collection, Iterator
from importlib.resources import files
from inspect import isclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from benchmark_assets.home.experiment import strategies_for
from benchmark_assets.home.folder import Home
from benchmark_assets.results.views import VIEWS, results_of
from benchmark_assets.strategies.settings import defaults_of
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import CtxbenchError, nearest
from benchmark_tasks.data.origin import LIVE_SOURCES, Live
from benchmark_tasks.data.service import Service
from benchmark_tasks.data.settings import Settings
from benchmark_tasks.suites.kinds import SUITE_KINDS, parts
from benchmark_tasks.suites.question_sets.suite import QuestionSet
from benchmark_tasks.suites.suite import Suite
from benchmark_tasks.suites.task_rows import DOCUMENT_FIELDS, FIELDS


class Entry(NamedTuple):
    """One item of a list. `detail` is a setting's default, a column's type or a strategy's settings."""

    group: str
    name: str
    detail: str
    description: str


def _written(value: object) -> str:
    """A value as a study file would have it, in YAML's flow style."""
    plain = value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else value
    return json.dumps(to_jsonable_python(plain, exclude_none=True)).replace('"', "")


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, dict):
        value = {name: each.model_dump(exclude_defaults=True) for name, each in value.items()}
    return "" if (text := _written(value)) in ("null", "{}", "[]") else f"default {text}"


def _description(model: type[BaseModel], name: str) -> str:
    """A class that only narrows a key's type, or changes its default, keeps its base's description."""
    fields = (base.model_fields.get(name) for base in model.__mro__ if issubclass(base, Settings))
    return next((field.description for field in fields if field and field.description), "")


def _nested(hint: Any) -> Iterator[type[Settings]]:
    if not get_origin(hint) and isclass(hint) and issubclass(hint, Settings):
        yield hint
    for inner in get_args(hint):
        yield from _nested(inner)


def _keys(group: str, model: type[BaseModel], place: str = "", but: Collection[str] = ()) -> Iterator[Entry]:
    for name, field in model.model_fields.items():
        if name in but:
            continue
        yield Entry(group, place + name, _default(field), _description(model, name))
        inside = f"{place}{name}." + "NAME." * (get_origin(field.annotation) is dict)
        for inner in _nested(field.annotation):
            if inner not in (Suite, Live):  # each of their kinds has a group
                yield from _keys(group, inner, inside)


def _own_keys(group: str, model: type[BaseModel], base: type[BaseModel]) -> Iterator[Entry]:
    """The keys that the base lacks, or describes otherwise."""
    shared = set(_keys(group, base))
    return (entry for entry in _keys(group, model) if entry not in shared)


def settings() -> Iterator[Entry]:
    yield from _keys("The study", Study)
    yield from _keys("A plug-in that is an HTTP service", Service)
    yield from _keys("Any suite", Suite)
    for kind in SUITE_KINDS.paths:
        yield from _own_keys(f"A suite of kind {kind}", SUITE_KINDS.load(kind), Suite)
    yield from _own_keys("A suite on a question set", QuestionSet, Suite)
    yield from _keys("Any live source, as a suite's data", Live)
    for source in LIVE_SOURCES.paths:
        yield from _own_keys(f"The live source {source}", LIVE_SOURCES.load(source), Live)
    for name, description in (FIELDS | DOCUMENT_FIELDS).items():
        yield Entry("A task", name, "required" * (name == "question"), description)


def columns() -> Iterator[Entry]:
    described = yaml.safe_load(files("benchmark_assets.results").joinpath("columns.yaml").read_bytes())
    for own in parts("columns:DESCRIPTIONS").values():
        described |= own
    with tempfile.TemporaryDirectory() as empty, results_of(Home(Path(empty))) as connection:
        for view in VIEWS:
            for name, kind, *_ in connection.execute(f"describe {view}").fetchall():
                own = described.get(f"{view.removesuffix('_history')}.{name}")
                yield Entry(view, name, kind.lower(), own or described.get(name, ""))


def strategies() -> Iterator[Entry]:
    for kind in SUITE_KINDS.paths:
        catalog = strategies_for(kind)
        for name in catalog.paths:
            strategy = catalog.load(name)
            takes = ", ".join(f"{key}: {_written(value)}" for key, value in defaults_of(strategy).items())
            yield Entry(kind, name, takes, (strategy.__doc__ or "").partition("\n")[0])


def print_reference(topic: str, word: str | None) -> None:
    """Prints the group that the word names, else the entries that mention it, or all with no word."""
    entries = list({"settings": settings, "columns": columns, "strategies": strategies}[topic]())
    wanted = (word or "").casefold()
    found = [entry for entry in entries if entry.group == wanted] or [
        entry for entry in entries if wanted in f"{entry.group} {entry.name} {entry.description}".casefold()
    ]
    if not found:
        names = [name for entry in entries for name in (entry.name, entry.group.split()[-1])]
        raise CtxbenchError(
            f"None of the {topic} mentions `{word}`. Did you mean `{nearest(wanted, names)}`?"
        )
    width = max(40, shutil.get_terminal_size().columns)
    for group, members in groupby(found, lambda entry: entry.group):
        print(group)
        for _, name, detail, description in members:
            print(f"  {name} ({detail})" if detail else f"  {name}")
            print(textwrap.fill(description, width, initial_indent=" " * 6, subsequent_indent=" " * 6))
        print()
