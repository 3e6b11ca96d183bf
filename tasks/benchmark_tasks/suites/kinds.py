"""The suite kinds. Each is one folder, whose optional parts are found by name and imported when needed.

suite.py      The only part that is needed: a `Suite`, whose fields are its keys in a study. `build` makes
              tasks, `measure` fills columns, and `mark` grades.
prompts/      Answer prompts that replace the general ones of the same name.
catalog.py    `STRATEGIES`, in place of those for any data. One that needs no harness extends `Playing`.
configure.py  `strategy` makes one from the study, and `check` says what is not installed.
columns.py    `MEASURED` and `GRADED` columns of `attempts`, `VIEWS`, and their `DESCRIPTIONS`.
report.py     `section`, in place of accuracy by type and behaviour.
proposal.py   `recognises` and `propose`, for `init` and `--data`.
commands.py   `server` for `ctxbench serve`, and `INSTALLS` for `ctxbench install`.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmark_tasks.data.catalog import Catalog

SUITE_KINDS = Catalog[Any](
    "suite kind",
    {
        "records": "benchmark_tasks.suites.records.suite:RecordsSuite",
        "series": "benchmark_tasks.suites.series.suite:SeriesSuite",
        "documents": "benchmark_tasks.suites.documents.suite:DocumentsSuite",
        "retention": "benchmark_assets.kinds.retention.suite:RetentionSuite",
        "conversations": "benchmark_tasks.suites.conversations.suite:ConversationsSuite",
        "layers": "benchmark_assets.kinds.layers.suite:LayersSuite",
        "code": "benchmark_assets.kinds.code.suite:CodeSuite",
    },
)


def suite_class(kind: str, question_set: bool) -> Any:
    """The kind's `Suite`, or that of a question set on files of the kind."""
    if not question_set:
        return SUITE_KINDS.load(kind)
    from benchmark_tasks.suites.question_sets.suite import SETS

    if kind not in SETS:
        raise ValueError(f"a question set is of the kind {' or '.join(SETS)}")
    return SETS[kind]


def _package(kind: str) -> str:
    return SUITE_KINDS.path(kind).partition(":")[0].rpartition(".")[0]


def folder_of(kind: str) -> Path:
    top, *inner = _package(kind).split(".")
    spec = find_spec(top)  # which imports nothing, as it would for an inner package
    assert spec and spec.origin
    return Path(spec.origin).parent.joinpath(*inner)


def part_of(kind: str, name: str, default: Any = None) -> Any:
    """The `module:attribute` of the kind's folder, or the default if it has none."""
    module, _, attribute = name.partition(":")
    if not (folder_of(kind) / f"{module}.py").exists():
        return default
    return getattr(import_module(f"{_package(kind)}.{module}"), attribute, default)


def parts(name: str) -> dict[str, Any]:
    """That part, by kind, of the kinds that have it."""
    return {kind: part for kind in SUITE_KINDS.paths if (part := part_of(kind, name))}


def claimant(data: Path) -> str | None:
    """The kind that recognises this data as its own. Other data is for the library's readers."""
    claims = parts("proposal:recognises")
    return next((kind for kind, recognises in claims.items() if recognises(data)), None)
