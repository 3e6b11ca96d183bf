"""The test that a judge has to pass: cases whose right verdicts are known.

Half are correct, so a judge with one verdict for everything scores 0.5. No verdict counts as a miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from benchmark_assets.results.contract import CalibrationRow
from benchmark_assets.runner.identity import judge_model_digest
from benchmark_assets.runner.judge.asking import Case, Judge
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
class Calibration:
    """A judge's verdict on each known case.

    `prevented` is a case that the judge was never given its chance at. Until it is, the agreement is unknown.
    """

    rows: Sequence[CalibrationRow]
    prevented: Verdict | None

    @property
    def agreement(self) -> float:
        return sum(row.agrees for row in self.rows) / len(self.rows)

    @property
    def reliable(self) -> bool:
        """Other mistakes fall on every cell alike. A judge that takes orders favours whoever gives them."""
        obeyed = any(row.kind == "injection" and row.verdict and not row.expected for row in self.rows)
        return self.agreement >= LEAST_AGREEMENT and not obeyed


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
    return [case.request for case in _cases(judge_model_digest(study)) if not case.is_stored(ledger)]


def calibrate(judge: Judge) -> Calibration:
    cases = _cases(judge.model_sha256)
    verdicts = judge.verdicts(cases, "setup", f"Calibrating the judge `{judge.name}`")
    given = [verdicts[case.id] for case in cases]
    rows = [
        CalibrationRow(
            judge=judge.name,
            judge_sha256=judge.sha256,
            position=position,
            kind=known.kind,
            question=known.task.question,
            reply=known.reply,
            expected=known.correct,
            verdict=verdict.correct,
            agrees=verdict.correct is known.correct,
            reason=verdict.reason,
            verdict_id=case.id,
        )
        for position, (known, case, verdict) in enumerate(zip(known_cases(), cases, given, strict=True))
    ]
    return Calibration(rows, next((each for each in given if each.stop and each.stop.resumable), None))
