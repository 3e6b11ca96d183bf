"""An attempt's whole life: prepare, select, answer, record.

The strategy and the harness run in the cell process (`cell_main`). Each call that they make comes back
here to be metered, and is answered from the ledger if the same request was answered before (`reuse`).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmark_assets.results.parquet import Row
from benchmark_assets.runner.messages import Done, Job, unreadable
from benchmark_assets.runner.retiming import retimed
from benchmark_assets.runner.reuse import Earlier
from benchmark_assets.runner.row import keep_context, row_of, tools_in
from benchmark_assets.runner.scenarios import Due, Remainder, Replay, blocking
from benchmark_assets.runner.station import Station
from benchmark_assets.runner.workload import Attempt
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.suites.variants import base_of


def run_attempt(
    station: Station, due: Due, earlier: Earlier, job: Job, lane: int, blocked: Stopped | None
) -> Row:
    """Returns the row to record. A `blocked` attempt ends for that reason, without starting."""
    attempt = due.attempt

    # Prepare: build or open the strategy's index, and load the model.
    blocked = blocked or unreadable(attempt.task) or station.prepare(job.follows, not earlier.results)
    if not blocked and (same := _same_selection(station, due, earlier, job, lane)):
        return same

    # Select and answer: the harness takes a context from the strategy, and asks the model.
    calls = station.metered(attempt, due.round, earlier)
    with station.limiter.watch.span() as span:
        done = Done(blocked) if blocked else station.process.run(job, lane, calls)
    if not blocked and (overrun := station.overrun()):
        done = replace(done, result=overrun)

    # Record: if all went as it did before, the earlier result stands, with its measured time and cost.
    row, meter = row_of(station, attempt, job, calls, done, span), calls.meter
    if meter.only_reused and (kept := earlier.kept(attempt, row, meter.stored.taken)):
        is_plug_in = base_of(station.cell.strategy) in station.work.study.plugins
        return retimed(kept, row) if is_plug_in else kept
    meter.book_reused()
    meter.trace.end(row)
    return {**row, "trace_id": meter.trace.id}


def _same_selection(station: Station, due: Due, earlier: Earlier, job: Job, lane: int) -> Row | None:
    """Compares the context alone, for an outside program, which may put the time of day in each request."""
    comparable = not due.attempt.workspace and any(each.same_inputs for each in earlier.results)
    if not (comparable and station.work.harness(station.cell).starts_programs):
        return None
    calls = station.metered(due.attempt, due.round, earlier)
    context = station.process.run(replace(job, prompt=None), lane, calls).context
    if not context or context.tools or not calls.meter.only_reused:  # our tools may now give other results
        return None
    return earlier.selected(keep_context(station, context.text), tools_in(context))


def _restore(station: Station, finished: Sequence[Attempt], lane: int) -> Stopped | None:
    """Brings back the workspace and history of what is finished, or says why the rest cannot go on."""
    ledger, ids = station.gateway.ledger, [attempt.id for attempt in finished]
    rows = ledger.attempts.latest(ids) if ids else {}
    if blocked := next(filter(None, (blocking(rows[key]) for key in ids)), None):
        return blocked
    for at, attempt in enumerate(finished):
        row = rows[attempt.id]
        job, replay = attempt.job(row["round"], at > 0), Replay(row, ledger)
        ending = station.prepare(job.follows) or station.process.run(job, lane, replay).result
        ending = station.overrun() or ending
        if isinstance(ending, Stopped) and (blocked := blocking(vars(ending))):
            return blocked
    return None


def run_in_order(station: Station, left: Remainder, lane: int) -> Iterator[tuple[Due, Earlier, Row]]:
    """Runs what is left of a scenario, or one attempt that is part of none."""
    blocked = _restore(station, left.finished, lane)
    for at, due in enumerate(left.due, start=len(left.finished)):
        earlier = station.archive.earlier(due.attempt, due.anew)
        row = run_attempt(station, due, earlier, due.attempt.job(due.round, at > 0), lane, blocked)
        yield due, earlier, row
        blocked = blocked or blocking(row)
