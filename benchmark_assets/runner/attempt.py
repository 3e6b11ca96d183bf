"""An attempt's whole life. The cell process prepares, selects and asks; this side meters and records."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime

from benchmark_assets.harnesses.protocol import Account
from benchmark_assets.results.contract import AnswerRow
from benchmark_assets.runner.asking import Metered
from benchmark_assets.runner.cell_process import CellProcess, Died
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.runner.memory import MemoryWatch
from benchmark_assets.runner.messages import Done, Job, Setup
from benchmark_assets.runner.spending import spending
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.chat import Reply, Stopped
from benchmark_resources.endpoints.endpoint import Endpoint
from benchmark_resources.gateway import Gateway, Meter, Owner
from benchmark_resources.tracing import Tracer
from benchmark_tasks.files import write_text


def preparation_id(setup: Setup) -> str:
    return f"prepare-{setup.index.name}"


def _ending(result: Reply | Stopped) -> Stopped:
    if isinstance(result, Stopped):
        return result
    if result.cut_off:
        return Stopped(
            "truncated", "The reply reached its limit: `max_output`, or what the token allowance left."
        )
    return Stopped("answered", "")


@dataclass(frozen=True)
class Bench:
    """All that stays the same for a cell's attempts on one store."""

    work: Workload
    cell: Cell
    gateway: Gateway
    endpoint: Endpoint
    selector: Endpoint
    tracer: Tracer
    process: CellProcess
    memory: MemoryWatch
    evidence: Evidence

    def _play(self, attempt: Attempt, history: str, lane: int, asker: Metered) -> Done:
        if reason := self.gateway.stopped.get(self.cell.model):
            return Done(Stopped("error", reason, resumable=True))
        try:
            return self.process.run(Job(attempt.query, attempt.prompt, history), lane, asker)
        except Died as died:
            if self.process.lanes > 1:
                raise  # another lane's task may be to blame
            return Done(Stopped("error", str(died)))

    def _keep(self, text: str) -> str:
        """What the strategy gave, for the audits to look for in the requests."""
        sha256 = hashlib.sha256(text.encode()).hexdigest()
        if not (file := self.work.home.context(sha256)).exists():
            write_text(file, self.gateway.redact(text))
        return sha256

    def run(self, attempt: Attempt, round: int, lane: int) -> AnswerRow:
        task, cell, work = attempt.task, self.cell, self.work
        about = {
            "attempt_id": attempt.id,
            "round": round,
            "suite": work.name,
            "task_id": task.id,
            "scale": attempt.store.scale,
            "repeat": attempt.repeat,
            "cell": cell.key,
            **vars(cell),
        }
        trace = self.tracer.attempt(self.gateway.redact(task.question), about)
        owner = Owner(attempt.id, round, work.name, cell.key)
        meter = Meter(self.gateway, self.endpoint, owner, attempt.allowance, trace)
        asker, history = Metered(meter, self.selector), f"{attempt.id}-{round}"
        with self.memory.peak() as peak:
            done = self._play(attempt, history, lane, asker)
        assert done.result
        ending, replied = _ending(done.result), isinstance(done.result, Reply)
        overhead = {"choose": asker.overhead["select"], "answer": asker.overhead["answer"]}
        steps = {name: seconds - overhead.get(name, 0) for name, seconds in (done.steps or {}).items()}
        seconds, cpu_seconds = asker.times(done) if replied else (None, None)
        context = done.context
        never_chose = done.context is None and ending.resumable
        row = AnswerRow(
            **about,
            **vars(spending(meter.calls)),
            **({} if never_chose else vars(self.evidence.delivery(task, done.context))),
            question=task.question,
            evidence=list(task.evidence),
            quotes=list(task.quotes),
            status=ending.status,
            reason=self.gateway.redact(ending.reason) or None,
            resumable=ending.resumable,
            reply=done.result.text if isinstance(done.result, Reply) else None,
            token_allowance=attempt.allowance,
            seconds=seconds,
            step_seconds=json.dumps(steps),
            peak_rss_mb=peak.megabytes if replied else None,
            cpu_seconds=cpu_seconds if self.process.lanes == 1 else None,  # lanes share one process
            preparation_id=preparation_id(self.process.setup),
            prepare_seconds=self.process.preparation[0],
            prepare_cpu_seconds=self.process.preparation[1],
            context_sha256=context and self._keep(context.text),
            tools=[*(tool.name for tool in context.tools), *context.granted] if context else [],
            history=history,
            harness_account=json.dumps(vars(done.account or Account())),
            trace_id=trace.id,
            finished_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            snapshot_sha256=work.manifest.snapshot.sha256,
            store_sha256=attempt.store.sha256,
        )
        trace.end(vars(row))
        return row
