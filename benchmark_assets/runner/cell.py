"""Runs the attempts that a cell still lacks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.protocol import Harness, HarnessConfig
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.contract import AnswerRow
from benchmark_assets.results.parquet import Row, write_rows
from benchmark_assets.runner.asking import Metered
from benchmark_assets.runner.attempt import Bench, preparation_id
from benchmark_assets.runner.cell_process import CellProcess, Died
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.runner.lanes import in_lanes
from benchmark_assets.runner.planned import plan_answers
from benchmark_assets.runner.readiness import Readiness
from benchmark_assets.runner.scenarios import Chain, chains, standings_of
from benchmark_assets.runner.workload import Part, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from benchmark_tasks.suites.folder import StoreEntry

SMALL_STORE_BYTES = 2**18


def _store_of(left: Chain) -> StoreEntry:
    return left.lacking[0][0].store


def export_answers(work: Workload, cell: Cell, ledger: Ledger) -> None:
    history = ledger.attempts.history(work.name, cell.key)
    write_rows(work.home.partition("answers", work.name, cell.key), AnswerRow, history)


@dataclass(frozen=True)
class CellRun:
    work: Workload
    cell: Cell
    gateway: Gateway
    tracer: Tracer

    def _on_stores(
        self,
        lacking: Iterable[Chain],
        endpoint: Endpoint,
        selector: Endpoint,
        limiter: Limiter,
        lanes: int,
        add: Callable[[Row], None],
    ) -> list[Chain]:
        """In one process. Returns what is left of the chains that were side by side when it died."""
        work, cell, cut_short = self.work, self.cell, []
        scratch, model = TemporaryDirectory(prefix="ctxbench-", ignore_cleanup_errors=True), endpoint.model
        lanes = lanes if self._harness.side_by_side else 1
        command = work.study.commands.get(cell.harness, ())
        harness_config = HarnessConfig(
            cell.model,
            endpoint.window,
            model.max_output,
            model.temperature,
            lanes,
            Path(scratch.name),
            command,
        )

        def run(bench: Bench, left: Chain, lane: int) -> Iterator[Row | Chain]:
            try:
                for row in bench.run(left, lane):
                    left = Chain([*left.finished, left.lacking[0][0]], left.lacking[1:])
                    yield row
            except Died:
                yield left

        with scratch, ExitStack() as opened:
            process = None
            for store, on_store in groupby(lacking, _store_of):
                setup = replace(work.setup(cell.strategy, store, cell), harness_config=harness_config)
                # Calls that prepared are replayed, so a failed summary is asked anew only in a later round.
                first = next(on_store)
                owner = Owner(preparation_id(setup), first.lacking[0][1], work.name)
                preparer = Metered(Meter(self.gateway, selector, owner), selector)
                if process:
                    process.move_to(setup, preparer)
                else:
                    process = CellProcess(setup, lanes, work.study.strategy_timeout, preparer, limiter.start)
                    opened.callback(process.close)
                ready = Readiness(self.gateway, limiter, process, endpoint, selector)
                evidence = Evidence(work.folder.store(store), work.tasks_of(store))
                bench = Bench(
                    work,
                    cell,
                    self.gateway,
                    endpoint,
                    selector,
                    self.tracer,
                    process,
                    limiter,
                    ready,
                    evidence,
                )
                in_lanes(
                    chain([first], on_store),  # noqa: B031
                    lanes,
                    partial(run, bench),
                    lambda end: cut_short.append(end) if isinstance(end, Chain) else add(end),
                )
        return cut_short

    @property
    def _harness(self) -> type[Harness]:
        kind = self.work.study.harness_kind(self.cell.harness)
        return Harness if kind == "langgraph" else HARNESSES.load(kind)  # LangGraph is slow to import

    def _process_for(self, left: Chain) -> StoreEntry | None:
        """Small stores share a process, as starting one takes longer than their few questions.

        What one leaves in memory would count against the next, so a limit on memory keeps them apart.
        """
        store, limited = _store_of(left), self.work.study.devices[self.cell.device].ram
        small = store.name and self.work.folder.store(store).path.stat().st_size <= SMALL_STORE_BYTES
        return None if small and not (limited or self._harness.starts_programs) else store

    def _run(self, lacking: Iterable[Chain], total: int, progress: Progress) -> Counter[str]:
        work, cell, statuses = self.work, self.cell, Counter[str]()
        device = work.study.devices[cell.device]
        window = device.context_window
        endpoint = selector = self.gateway.endpoint(cell.model, window)
        if work.calls_selector(cell.strategy) and (name := work.study.role("selector")) != cell.model:
            selector = self.gateway.endpoint(name, window)
        limiter = Limiter(device, lambda: [*endpoint.named_pids, *selector.named_pids])
        endpoint.limiter = selector.limiter = limiter
        # Of attempts side by side, nobody could tell which one went over.
        lanes = 1 if device.ram else min(endpoint.model.concurrency, selector.model.concurrency)
        with (
            closing(limiter),
            closing(endpoint),
            closing(selector),
            progress.counting(f"{work.name}/answers {cell.key}", total) as advance,
        ):

            def add(row: Row) -> None:
                self.gateway.ledger.attempts.add(row)
                statuses[row["status"]] += 1
                advance()

            for _, attempts in groupby(lacking, self._process_for):
                if cut_short := self._on_stores(attempts, endpoint, selector, limiter, lanes, add):
                    # Alone, so that only the culprit fails.
                    self._on_stores(cut_short, endpoint, selector, limiter, 1, add)
        return statuses

    def finish(self, limit: Part, retry_failed: bool, progress: Progress) -> Counter[str]:
        """Returns how this run's attempts ended. A worker runs one cell at a time, so timings compare."""
        work, cell, ledger = self.work, self.cell, self.gateway.ledger
        with work.home.cell_lock(work.study.devices[cell.device].machine):
            plan_answers(work, cell)
            standings = standings_of(work, cell, ledger)
            total = sum(
                len(each.lacking) for each in chains(work.attempts(cell, limit), standings, retry_failed)
            )
            lacking = chains(work.attempts(cell, limit), standings, retry_failed)
            statuses = self._run(lacking, total, progress) if total else Counter()
            export_answers(work, cell, ledger)
            export_calls(ledger, work.home)
        return statuses
