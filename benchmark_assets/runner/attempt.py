"""An attempt's whole life. The cell process prepares, selects and asks; this side meters and records."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from benchmark_assets.harnesses.protocol import Account
from benchmark_assets.results.contract import AnswerRow, Speed
from benchmark_assets.results.parquet import Row
from benchmark_assets.runner.asking import Asker, Metered
from benchmark_assets.runner.cell_process import CellProcess, Died
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.runner.measures import placement, speed
from benchmark_assets.runner.messages import Done, Job, Setup, unreadable
from benchmark_assets.runner.readiness import Readiness
from benchmark_assets.runner.scenarios import Chain, Replay, blocking
from benchmark_assets.runner.spending import spending
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.tracing.protocol import Tracer
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.files import write_text
from benchmark_tasks.suites.suite import Played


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
    limiter: Limiter
    readiness: Readiness
    evidence: Evidence

    def _play(self, job: Job, lane: int, asker: Asker) -> Done:
        try:
            return self.process.run(job, lane, asker)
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

    def _restore(self, chain: Chain, lane: int) -> Stopped | None:
        """Brings back the workspace and history of what is finished, or says why the rest cannot go on."""
        ledger, ids = self.gateway.ledger, [attempt.id for attempt in chain.finished]
        rows = ledger.attempts.latest(ids) if ids else {}
        if blocked := next(filter(None, (blocking(rows[key]) for key in ids)), None):
            return blocked
        for at, attempt in enumerate(chain.finished):
            row = rows[attempt.id]
            job, replay = attempt.job(row["round"], at > 0), Replay(row, ledger)
            ending = self.readiness.obstacle(job.follows) or self._play(job, lane, replay).result
            ending = self.limiter.overrun() or ending
            if isinstance(ending, Stopped) and (blocked := blocking(vars(ending))):
                return blocked
        return None

    def run(self, chain: Chain, lane: int) -> Iterator[Row]:
        blocked = self._restore(chain, lane)
        for at, (attempt, round) in enumerate(chain.lacking, start=len(chain.finished)):
            yield (row := self._attempt(attempt, round, attempt.job(round, at > 0), lane, blocked))
            blocked = blocked or blocking(row)

    def _attempt(self, attempt: Attempt, round: int, job: Job, lane: int, blocked: Stopped | None) -> Row:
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
        asker = Metered(meter, self.selector)
        blocked = blocked or unreadable(task) or self.readiness.obstacle(job.follows)
        with self.limiter.watch.span() as span:
            done = Done(blocked) if blocked else self._play(job, lane, asker)
        if not blocked and (overrun := self.limiter.overrun()):
            done = replace(done, result=overrun)
        assert done.result
        ending, replied = _ending(done.result), isinstance(done.result, Reply)
        overhead = {"choose": asker.overhead["select"], "answer": asker.overhead["answer"]}
        steps = {name: seconds - overhead.get(name, 0) for name, seconds in (done.steps or {}).items()}
        seconds, cpu_seconds = asker.times(done) if replied else (None, None)
        context, alone = done.context, self.process.lanes == 1  # lanes share one process
        never_chose = done.context is None and ending.resumable
        delivery = self.evidence.delivery(task, context)
        general = AnswerRow(
            **about,
            **vars(spending(meter.calls)),
            **({} if never_chose else vars(delivery)),
            **vars(self.process.preparation),
            **vars(placement(self.limiter, self.endpoint, self.selector, ending)),
            **vars(speed(asker.timings, span, self.endpoint.load_seconds, alone) if replied else Speed()),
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
            peak_rss_mb=span.megabytes if replied else None,
            cpu_seconds=cpu_seconds if alone else None,
            preparation_id=preparation_id(self.process.setup),
            context_sha256=self._keep(context.text) if context else None,
            tools=[*(tool.name for tool in context.tools), *context.granted] if context else [],
            history=job.history,
            scenario=task.scenario or None,
            steps=len(asker.replies) if task.scenario else None,
            harness_account=json.dumps(vars(done.account or Account())),
            trace_id=trace.id,
            finished_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            snapshot_sha256=work.manifest.snapshot.sha256,
            store_sha256=attempt.store.sha256,
        )
        effects = None if done.effects is None else [*map(vars, done.effects)]
        played = Played(meter.calls, asker.replies, asker.answered, effects)
        trace.end(row := {**vars(general), **work.suite.measure(task, played)})
        return row
