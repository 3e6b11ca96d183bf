"""What the user gave `init`, and a trial build of the suite, so that what would stop a run is said now."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmark_assets.cli.init.candidates import candidates
from benchmark_assets.cli.init.draft import Draft, quoted, setting
from benchmark_tasks.data.capture import Capture, Stream
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.snapshot import write_capture
from benchmark_tasks.suites.kinds import SUITE_KINDS
from benchmark_tasks.suites.suite import Suite, Version

_STORES_LOOKED_AT = 20


@dataclass(frozen=True)
class Given:
    """`name` is the suite's. The paths are as typed, since the study is written in the same folder."""

    name: str
    data: Path
    tasks: Path | None = None
    encoding: str | None = None
    default_model: bool = True

    @property
    def settings(self) -> dict[str, Any]:
        given = {"data": self.data, "encoding": self.encoding, "tasks": self.tasks}
        return {key: value for key, value in given.items() if value}

    def suite(self, kind: str, **more: object) -> Suite:
        suite: Suite = SUITE_KINDS.load(kind)(kind=kind, **self.settings, **more)
        return suite

    def start(self, kind: str) -> Draft:
        lines = [f"{key}: {quoted(Path(value).as_posix())}" for key, value in self.settings.items()]
        return Draft(self.name, [f"kind: {kind}", *lines])

    def start_generated(self, kind: str) -> Draft:
        """For a kind that makes questions of its own when it is given none."""
        draft = self.start(kind)
        if not self.tasks:
            draft.lines.append(setting("# tasks: questions.csv", "your own, as Question,Answer"))
        return draft


def rehearse(given: Given, suite: Suite, capture: Capture, draft: Draft) -> None:
    """Adds to the draft what the tasks will be, what the data cannot support, and the strategies to race."""
    in_order = isinstance(capture.records, Stream)
    records = list(capture.records) if in_order else sorted(capture.records, key=lambda record: record.id)
    if problems := suite.problems(records):
        raise CtxbenchError(f"{suite.data}: {problems}")
    with TemporaryDirectory() as folder:
        snapshot = write_capture(capture, str(suite.data), "", Path(folder), None)
    built = suite.build(snapshot, suite.with_history(Version(snapshot, records), ()), seed=0)
    tasks = built.tasks[: suite.limit]
    answered = (store.records for store in built.stores if store.name or suite.answers_at(store.scale))
    draft.lines += candidates(suite, list(islice(answered, _STORES_LOOKED_AT)), given.default_model)
    if all(task.origin == "generated" for task in tasks):
        made = Counter(task.behaviour for task in tasks)
        draft.said += [
            f"It gives {made.total()} tasks: {', '.join(made)}.",
            f"A task reads: {tasks[0].question}",
            "Generated questions give only a provisional pick. Bring twenty real ones with --tasks FILE.",
        ]
    else:
        types = ", ".join(f"{count} {kind}" for kind, count in Counter(task.type for task in tasks).items())
        override = " A `type` column overrides what was inferred." * bool(suite.tasks)
        draft.said.append(
            f"It asks {len(tasks):,} questions, with answers of these types: {types}.{override}"
        )
    draft.said += built.warnings
