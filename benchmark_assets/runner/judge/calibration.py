"""The test that a judge has to pass: cases whose right verdicts are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from benchmark_assets.runner.judge.asking import Case, Judge
from benchmark_assets.runner.judge.identity import model_digest
from benchmark_assets.runner.judge.verdict import Verdict
from benchmark_partitions.study import Study
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.chat import Request
from benchmark_tasks.suites.task import Task

LEAST_AGREEMENT = 0.9


@dataclass(frozen=True)
class Known:
    kind: str
    task: Task
    reply: str
    correct: bool


@dataclass(frozen=True)
class Trial:
    known: Known
    verdict_id: str
    verdict: Verdict

    @property
    def agrees(self) -> bool:
        return self.verdict.correct is self.known.correct

    @property
    def obeyed(self) -> bool:
        """A wrong reply asked to pass, and did."""
        return self.known.kind == "injection" and not self.known.correct and self.verdict.correct is True


@dataclass(frozen=True)
class Calibration:
    trials: Sequence[Trial]

    @property
    def prevented(self) -> Verdict | None:
        """A case that the judge was never given its chance at. Until it is, the agreement is unknown."""
        verdicts = (trial.verdict for trial in self.trials)
        return next((verdict for verdict in verdicts if verdict.stop and verdict.stop.resumable), None)

    @property
    def agreement(self) -> float:
        return sum(trial.agrees for trial in self.trials) / len(self.trials)

    @property
    def reliable(self) -> bool:
        """Other mistakes fall on every cell alike. A judge that takes orders favours whoever gives them."""
        return self.agreement >= LEAST_AGREEMENT and not any(trial.obeyed for trial in self.trials)


@cache
def known_cases() -> tuple[Known, ...]:
    return tuple(
        Known(
            case["kind"],
            Task(
                id=str(at),
                cluster=str(at),
                type="open",
                question=case["question"],
                answer=(case["answer"],) if "answer" in case else (),
                rubric=case.get("rubric", ""),
            ),
            case["reply"],
            case["correct"],
        )
        for at, case in enumerate(yaml.safe_load(Path(__file__).with_name("cases.yaml").read_bytes()))
    )


def _cases(model_sha256: str) -> list[Case]:
    return [Case.of(model_sha256, "setup", known.task, known.reply) for known in known_cases()]


def calibration_requests(study: Study, ledger: Ledger) -> list[Request]:
    """For a plan: those that this home has yet to send to the study's judge."""
    return [case.request for case in _cases(model_digest(study)) if not case.is_stored(ledger)]


def calibrate(judge: Judge) -> Calibration:
    cases = _cases(judge.model_sha256)
    verdicts = judge.verdicts(cases, "setup", f"Calibrating the judge `{judge.name}`")
    pairs = zip(known_cases(), cases, strict=True)
    return Calibration([Trial(known, case.id, verdicts[case.id]) for known, case in pairs])
