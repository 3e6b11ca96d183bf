"""Puts cases to the judge. A case is keyed by what is sent, so it is paid for once in a home."""

from collections.abc import Iterable
from dataclasses import dataclass

from benchmark_assets.runner.identity import judge_digest, judge_model_digest
from benchmark_assets.runner.judge.prompt import request_for
from benchmark_assets.runner.judge.verdict import Verdict, read_verdict
from benchmark_assets.runner.lanes import in_lanes
from benchmark_partitions.study import Study
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.progress import Progress
from benchmark_tasks.data.chat import Request, Stage, Stopped
from benchmark_tasks.data.files import digest
from benchmark_tasks.suites.task import Task


@dataclass(frozen=True)
class Case:
    id: str
    request: Request
    answer: str

    @classmethod
    def of(cls, model_sha256: str, stage: Stage, task: Task, answer: str) -> "Case":
        request = request_for(task, answer)
        return cls(f"verdict-{digest([model_sha256, stage, request.to_json()])[:32]}", request, answer)

    def is_stored(self, ledger: Ledger) -> bool:
        return any(call["state"] == "replied" for call in ledger.calls.owned_by(self.id, 0))


class Judge:
    """Its model is started or contacted only for a case that the ledger lacks."""

    def __init__(self, study: Study, gateway: Gateway, progress: Progress) -> None:
        self.name = study.role("judge")
        self.sha256, self.model_sha256 = judge_digest(study), judge_model_digest(study)
        self._gateway, self._progress = gateway, progress
        self._endpoint = gateway.endpoint(self.name, None)

    def _verdict(self, case: Case, stage: Stage, suite: str | None) -> Verdict:
        try:
            reply = Meter(self._gateway, self._endpoint, Owner(case.id, suite=suite)).call(
                stage, case.request
            )
        except Stopped as stopped:
            reason = self._gateway.redact(f"The judge `{self.name}` gave no verdict. {stopped}")
            return Verdict(None, reason, stopped if stopped.status in ("error", "budget_stop") else None)
        return read_verdict(reply, case.answer)

    def verdicts(
        self, cases: Iterable[Case], stage: Stage, label: str, suite: str | None = None
    ) -> dict[str, Verdict]:
        distinct = {case.id: case for case in cases}
        found = {
            key: self._verdict(case, stage, suite)
            for key, case in distinct.items()
            if case.is_stored(self._gateway.ledger)
        }
        if lacking := [case for key, case in distinct.items() if key not in found]:
            with self._progress.counting(label, len(lacking)) as advance:

                def keep(judged: tuple[str, Verdict]) -> None:
                    found.update([judged])
                    advance()

                lanes = self._endpoint.model.concurrency
                in_lanes(lacking, lanes, lambda case, _: [(case.id, self._verdict(case, stage, suite))], keep)
        return found

    def close(self) -> None:
        self._endpoint.close()
