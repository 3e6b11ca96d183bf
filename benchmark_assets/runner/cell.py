"""Runs the attempts that a cell still lacks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_assets.harnesses.protocol import HarnessConfig
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.contract import AnswerRow
from benchmark_assets.results.parquet import Row, write_rows
from benchmark_assets.runner.asking import Metered
from benchmark_assets.runner.attempt import run_in_order
from benchmark_assets.runner.cell_process import CellProcess, Died
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.runner.lanes import in_lanes
from benchmark_assets.runner.messages import Setup
from benchmark_assets.runner.planned import plan_answers
from benchmark_assets.runner.reuse import Archive, Earlier
from benchmark_assets.runner.scenarios import Due, Remainder, due_in
from benchmark_assets.runner.station import Station
from benchmark_assets.runner.workload import Part, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.models.stored_replies import StoredReplies
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from benchmark_tasks.suites.folder import StoreEntry

SMALL_STORE_BYTES = 2**18


Ended = tuple[Due, Earlier, Row]


def _store_of(left: Remainder) -> StoreEntry:
    return left.due[0].attempt.store


def _until_death(station: Station, left: Remainder, lane: int) -> Iterator[Ended | Remainder]:
    """Yields each attempt as it ends, and then, if the process died, what is left."""
    try:
        for ended in run_in_order(station, left, lane):
            left = Remainder([*left.finished, left.due[0].attempt], left.due[1:])
            yield ended
    except Died:
        yield left


def export_answers(work: Workload, cell: Cell, ledger: Ledger) -> None:
    history = ledger.attempts.history(work.name, cell.key)
    write_rows(work.home.partition("answers", work.name, cell.key), AnswerRow, history)


class CellRun:
    """Holds a cell's models and limits while its attempts run."""

    def __init__(
        self, work: Workload, cell: Cell, gateway: Gateway, tracer: Tracer, archive: Archive
    ) -> None:
        self._work, self._cell, self._gateway, self._tracer = work, cell, gateway, tracer
        self._archive, self._harness = archive, work.harness(cell)
        device = work.study.devices[cell.device]
        endpoint = selector = gateway.endpoint(cell.model, device.context_window)
        if work.calls_selector(cell.strategy) and (name := work.study.role("selector")) != cell.model:
            selector = gateway.endpoint(name, device.context_window)
        self._endpoint, self._selector = endpoint, selector
        self._name = endpoint.cell = f"{work.name}/{cell.key}"
        # A second embedded model prepares before the first is loaded.
        served = endpoint.served if selector is endpoint or not selector.served else None
        endpoint.server, self._limiter = gateway.standby.take(
            self._name, served, device, lambda: [*endpoint.named_pids, *selector.named_pids]
        )
        endpoint.limiter = selector.limiter = self._limiter

    def _preparer(self, setup: Setup, first: Due) -> Metered:
        """Calls that prepared are replayed, so a failed summary is asked anew only in a later round."""
        calls, since = self._gateway.ledger.calls, self._work.run.fresh_since
        own = calls.latest_round(setup.preparation_id) if setup.selector else []
        latest = own[-1]["round"] + (own[-1]["started_at"] < since) if own else 0
        owner, stored = Owner(setup.preparation_id, max(latest, first.round), self._work.name), []
        if setup.selector and not (since or first.anew):
            others = (key for key in self._archive.preparations(first.attempt.store) if key != owner.id)
            stored = [*own, *(call for key in others for call in calls.latest_round(key))]
        return Metered(
            Meter(self._gateway, self._selector, owner, stored=StoredReplies(stored)), self._selector
        )

    def _in_one_process(
        self, due: Iterable[Remainder], lanes: int, add: Callable[[Ended], None]
    ) -> list[Remainder]:
        """Returns what is left of the scenarios whose process died, if others may be to blame."""
        work, cell, endpoint, limiter = self._work, self._cell, self._endpoint, self._limiter
        scratch, model = TemporaryDirectory(prefix="ctxbench-", ignore_cleanup_errors=True), endpoint.model
        command = work.study.commands.get(cell.harness, ())
        config = HarnessConfig(cell.model, model.max_output, model.temperature, Path(scratch.name), command)
        shared = (work, cell, self._gateway, self._tracer, self._archive, endpoint, self._selector, limiter)
        process, cut_short = None, []
        with scratch, ExitStack() as opened:
            for store, on_store in groupby(due, _store_of):
                setup = replace(work.setup(cell.strategy, store, cell), harness_config=config)
                preparer = self._preparer(setup, (first := next(on_store)).due[0])
                inherited = bool(process and process.move_to(setup, preparer))
                if not process:
                    process = CellProcess(setup, lanes, work.study.strategy_timeout, preparer, limiter.start)
                    opened.callback(process.close)
                evidence = Evidence(work.folder.store(store), work.tasks_of(store))
                station = Station(*shared, process, evidence, inherited)
                in_lanes(
                    chain([first], on_store),  # noqa: B031
                    lanes,
                    partial(_until_death, station),
                    lambda end: cut_short.append(end) if isinstance(end, Remainder) else add(end),
                )
        return cut_short

    def _process_for(self, left: Remainder) -> StoreEntry | None:
        """Small stores share a process, as starting one takes longer than their few questions."""
        store = _store_of(left)
        small = store.name and self._work.folder.store(store).path.stat().st_size <= SMALL_STORE_BYTES
        return None if small and not self._harness.starts_programs else store

    def run(self, due: Iterable[Remainder], advance: Callable[[], None], comes_back: bool) -> Counter[str]:
        """A cell that `comes_back` may be given more tasks later, as in a race."""
        statuses = Counter[str]()

        def add(ended: Ended) -> None:
            (attempt, round, _), earlier, row = ended
            self._archive.record(attempt, round, earlier, row)
            statuses[row["status"]] += 1
            advance()

        # Of attempts side by side, nobody could tell which one went over a limit on memory.
        in_turn = self._limiter.device.ram or not self._harness.side_by_side
        lanes = 1 if in_turn else min(self._endpoint.model.concurrency, self._selector.model.concurrency)
        with ExitStack() as ending:
            for each in (self._limiter, self._endpoint, self._selector):
                ending.callback(each.close)
            for _, together in groupby(due, self._process_for):
                cut_short = self._in_one_process(together, lanes, add)
                if cut_short and self._limiter.overrun():
                    self._limiter.clear()
                for _, alone in groupby(cut_short, _store_of):  # so that only the culprit fails
                    self._in_one_process(alone, 1, add)
            ending.pop_all()
        server = self._endpoint.give_up_server()
        self._selector.close()
        self._gateway.standby.keep(self._name, server, self._limiter, comes_back)
        return statuses


def answer_cell(
    work: Workload,
    cell: Cell,
    gateway: Gateway,
    tracer: Tracer,
    progress: Progress,
    limit: Part = None,
    retry_failed: bool = False,
) -> Counter[str]:
    """Returns how this run's attempts ended. A worker runs one cell at a time, so timings compare."""
    ledger, statuses = gateway.ledger, Counter[str]()
    with work.home.cell_lock(work.study.devices[cell.device].machine):
        plan_answers(work, cell)
        due = partial(due_in, work, cell, ledger, limit, retry_failed)
        if total := sum(len(left.due) for left in due()):
            archive = Archive(work, cell, ledger, retry_failed)
            with progress.counting(f"{work.name}/answers {cell.key}", total) as advance:
                statuses = CellRun(work, cell, gateway, tracer, archive).run(
                    due(), advance, isinstance(limit, frozenset)
                )
        export_answers(work, cell, ledger)
        export_calls(ledger, work.home)
    return statuses
