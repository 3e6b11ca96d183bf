"""The suite for a user's data. It is built once here, so that what would stop a run is said now."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_assets.starter import table as tables
from benchmark_assets.starter.draft import Draft, indented, quoted, setting
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.records_suite.suite import SCALES, RecordsSuite
from benchmark_tasks.series_suite.readings import to_readings
from benchmark_tasks.series_suite.suite import SeriesSuite
from benchmark_tasks.settings import located
from benchmark_tasks.snapshot import write_capture
from benchmark_tasks.sources import obtain
from benchmark_tasks.sources.capture import Capture
from benchmark_tasks.suite import Suite, Version
from benchmark_tasks.tables.records import capture_of, lay_out
from benchmark_tasks.tables.table import Table, Unsettled

# Room for the look-alikes and earlier versions that the tasks add.
ADDED = 120
ANSWERED_AT = 1000
LAST_READINGS = 1000


def rehearse(suite: Suite, capture: Capture) -> list[str]:
    """What the tasks will be, and what the data cannot support."""
    records = sorted(capture.records, key=lambda record: record.id)
    for check in suite.checks().values():
        if problem := check(records):
            raise CtxbenchError(f"{suite.data}: {problem}")
    with TemporaryDirectory() as folder:
        snapshot = write_capture(capture, str(suite.data), "", Path(folder), None)
    built = suite.build(snapshot, suite.with_history(Version(snapshot, records), ()), seed=0)
    made = Counter(task.behaviour for task in built.tasks)
    example = f"A task reads: {built.tasks[0].question}"
    return [f"It gives {made.total()} tasks: {', '.join(made)}.", example, *built.warnings]


def _scales(size: int) -> list[int]:
    """No real record is left out, so data above the usual scales is measured at about its own size."""
    return [scale for scale in SCALES if scale >= size + ADDED] or [-(-(size + 3 * ADDED) // 1000) * 1000]


def start(name: str, kind: str, data: Path) -> Draft:
    own = setting("# tasks: tasks.yaml", "your own questions, in place of generated ones")
    return Draft(name, [f"kind: {kind}", f"data: {quoted(str(data))}", own])


def _records(name: str, data: Path, capture: Capture) -> Draft:
    scales = _scales(len(capture.records))
    answered = next((scale for scale in scales if scale >= ANSWERED_AT), scales[-1])
    draft = start(name, "records", data)
    draft.lines += [
        setting(f"scales: {scales}", "the data is padded to these sizes, and retrieval measured"),
        setting(f"answer_scales: [{answered}]", "where the model answers too"),
        setting("tasks_per_behaviour: 4", "more give narrower intervals, and take longer"),
        f"strategies: [{', '.join(RecordsSuite.default_strategies)}]",
    ]
    kinds = Counter(record.kind for record in capture.records)
    counts = ", ".join(f"{count:,} of kind {kind}" for kind, count in kinds.items())
    draft.said.append(f"Read {data} as records: {counts}.")
    try:
        draft.said += rehearse(RecordsSuite(kind="records", data=data, scales=tuple(scales)), capture)
    except CtxbenchError as error:
        draft.open.append(str(error))
    return draft


def _series(name: str, data: Path, table: Table, doubts: tables.Doubts) -> Draft | None:
    if (time := tables.time_of_readings(table, doubts.settings())) is None:
        return None
    last = LAST_READINGS if len(table.rows) > LAST_READINGS else None
    try:
        capture = to_readings(table, doubts.settings())
        tasks = rehearse(SeriesSuite(kind="series", data=data, last=last), capture)
    except CtxbenchError:
        return None  # too few readings to ask about
    draft = start(name, "series", data)
    draft.lines += [
        setting(f"last: {last}" if last else f"# last: {LAST_READINGS}", "only the latest readings"),
        f"strategies: [{', '.join(SeriesSuite.default_strategies)}]",
        "table:",
        *indented([*doubts.lines(), setting(f"time: {quoted(time)}", "when each reading was taken")]),
    ]
    draft.said += [
        f"Read {data} as a series of {len(capture.records):,} readings, timed by {time}."
        + (f" The latest {last:,} are used." if last else ""),
        *(capture.provenance[note] for note in tables.NOTES if note in capture.provenance),
        *tasks,
    ]
    return draft


def _of_data(name: str, data: Path, doubts: tables.Doubts) -> Draft:
    found = obtain(located(data, Path()), doubts.settings())
    if isinstance(found, Capture):
        return _records(name, data, found)
    if series := _series(name, data, found, doubts):
        return series
    layout = lay_out(found, doubts.settings())
    draft = _records(name, data, capture_of(layout))
    draft.lines += tables.block(layout, doubts)
    notes = [layout.table.provenance[note] for note in tables.NOTES if note in layout.table.provenance]
    draft.said[1:1] = [*notes, *tables.assumed(layout)]
    return draft


def suite_draft(name: str, data: Path) -> Draft:
    doubts = tables.Doubts()
    while True:
        try:
            draft = _of_data(name, data, doubts)
        except Unsettled as doubt:
            doubts.add(doubt)
        else:
            draft.open[:0] = map(str, doubts.raised.values())
            return draft
