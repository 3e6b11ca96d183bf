"""The suite that `init` proposes for a table, a feed, a series, a question set, or a kind's own data."""

from collections import Counter
from pathlib import Path

from benchmark_assets.cli.init import table as tables
from benchmark_assets.cli.init.draft import Draft, indented, quoted, setting
from benchmark_assets.cli.init.given import Given, rehearse
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.series import to_readings
from benchmark_tasks.data.readers.several_tables import obtain_whole
from benchmark_tasks.data.readers.tables.layout import lay_out
from benchmark_tasks.data.readers.tables.records import capture_of
from benchmark_tasks.data.readers.tables.table import Table, Unsettled
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources.detection import kind_of
from benchmark_tasks.suites.kinds import part_of
from benchmark_tasks.suites.proposal import Proposal
from benchmark_tasks.suites.question_sets.suite import SETS
from benchmark_tasks.suites.records.suite import SCALES
from benchmark_tasks.suites.suite import Suite

# Room for the look-alikes and earlier versions that the tasks add.
ADDED = 120
ANSWERED_AT = 1000
LAST_READINGS = 1000
QUESTIONS_DRAWN = 60


def _scales(size: int) -> list[int]:
    """No real record is left out, so data above the usual scales is measured at about its own size."""
    return [scale for scale in SCALES if scale >= size + ADDED] or [-(-(size + 3 * ADDED) // 1000) * 1000]


def _rehearsed(given: Given, suite: Suite, capture: Capture, draft: Draft) -> Draft:
    """What would stop a run is left for the user to settle, and the study is still written."""
    try:
        rehearse(given, suite, capture, draft)
    except CtxbenchError as error:
        draft.open.append(str(error))
    return draft


def _records(given: Given, capture: Capture) -> Draft:
    draft, suite = given.start_generated("records"), given.suite("records")
    several = "tables" in capture.provenance
    per_behaviour = setting("tasks_per_behaviour: 4", "more give narrower intervals, and take longer")
    if several and not given.tasks:
        draft.lines.append(per_behaviour)
    elif not given.tasks:
        scales = _scales(len(capture.records))
        answered = next((scale for scale in scales if scale >= ANSWERED_AT), scales[-1])
        suite = suite.model_copy(update={"scales": tuple(scales), "answer_scales": (answered,)})
        draft.lines += [
            setting(f"scales: {scales}", "the data is padded to these sizes, and retrieval measured"),
            setting(f"answer_scales: [{answered}]", "where the model answers too"),
            per_behaviour,
        ]
    kinds = Counter(record.kind for record in capture.records)
    counts = ", ".join(f"{count:,} of kind {kind}" for kind, count in kinds.items())
    if several:
        notes = capture.provenance
        draft.said += [
            f"Read {given.data} as tables, with their rows: {notes['tables']}.",
            f"Keys: {notes['keys']}.",
            *tables.notes_in(notes),
        ]
    else:
        draft.said.append(f"Read {given.data} as records: {counts}.")
    return _rehearsed(given, suite, capture, draft)


def _series(given: Given, table: Table, doubts: tables.Doubts) -> Draft | None:
    settings = doubts.settings()
    if (time := tables.time_of_readings(table, settings)) is None:
        return None
    # The user's questions may be about any reading.
    last = LAST_READINGS if len(table.rows) > LAST_READINGS and not given.tasks else None
    draft = given.start_generated("series")
    draft.lines.append(
        setting(f"last: {last}" if last else f"# last: {LAST_READINGS}", "only the latest readings")
    )
    try:
        capture = to_readings(table, settings)
        draft.said += [
            f"Read {given.data} as a series of {len(capture.records):,} readings, timed by {time}."
            + (f" The latest {last:,} are used." if last else ""),
            *tables.notes_in(capture.provenance),
        ]
        rehearse(given, given.suite("series", last=last), capture, draft)
    except CtxbenchError:
        return None  # too few readings to ask about, or tasks that suit only records
    draft.lines += [
        "table:",
        *indented([*doubts.lines(), setting(f"time: {quoted(time)}", "when each reading was taken")]),
    ]
    return draft


def _of_data(given: Given, doubts: tables.Doubts) -> Draft:
    settings = doubts.settings().model_copy(update={"encoding": given.encoding or "utf-8"})
    found = obtain_whole(located(given.data, Path()), settings, [given.tasks] if given.tasks else [])
    if isinstance(found, Capture):
        draft = _records(given, found)
        draft.lines += tables.block_of_several(doubts) if "tables" in found.provenance else []
        return draft
    if series := _series(given, found, doubts):
        return series
    layout = lay_out(found, settings)
    draft = _records(given, capture_of(layout))
    draft.lines += tables.block(layout, doubts)
    draft.said[1:1] = [*tables.notes_in(layout.table.provenance), *tables.assumed(layout)]
    return draft


def suite_draft(given: Given) -> Draft:
    doubts = tables.Doubts()
    while True:
        try:
            draft = _of_data(given, doubts)
        except Unsettled as doubt:
            doubts.add(doubt)
        else:
            draft.open[:0] = map(str, doubts.raised.values())
            return draft


def question_set_draft(given: Given) -> Draft:
    if given.tasks:
        raise CtxbenchError(f"{given.data} is a question set, and has its own questions. Leave out --tasks.")
    kind = kind_of(located(given.data, Path()))
    suite = SETS[kind](kind=kind, limit=QUESTIONS_DRAWN, **given.settings)
    draft, capture = given.start(suite.kind), suite.capture()
    draft.lines += [
        setting(f"limit: {QUESTIONS_DRAWN}", "a seeded sample; remove it to ask all"),
        setting("# split: held-out", "or `tuning`, while you work on a strategy"),
    ]
    draft.said.append(f"Read {given.data} as a question set on {capture.provenance['files']} file(s).")
    rehearse(given, suite, capture, draft)
    return draft


def proposed_draft(kind: str, given: Given) -> Draft:
    """The suite that a kind proposes for data that it recognises."""
    proposal: Proposal = part_of(kind, "proposal:propose")({"kind": kind, **given.settings})
    draft = given.start_generated(kind)
    for key, value, remark in proposal.settings:
        draft.lines.append(setting(f"{key}: {quoted(value) if isinstance(value, str) else value}", remark))
    draft.said.append(proposal.said)
    return _rehearsed(given, proposal.suite, proposal.capture, draft)
