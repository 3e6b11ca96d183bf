"""Gets the verdicts on a cell's open answers, from a judge that has been calibrated first."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import CalibrationRow, Judged
from benchmark_assets.results.parquet import write_rows
from benchmark_assets.runner.judge.asking import Case, Judge
from benchmark_assets.runner.judge.calibration import Calibration, calibrate
from benchmark_assets.runner.judge.identity import judge_digest
from benchmark_assets.runner.judge.verdict import Verdict
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_tasks.suites.task import Task


def _record(home: Home, judge: str, sha256: str, calibration: Calibration) -> None:
    rows: Iterable[CalibrationRow] = (
        CalibrationRow(
            judge=judge,
            judge_sha256=sha256,
            position=position,
            kind=trial.known.kind,
            question=trial.known.task.question,
            reply=trial.known.reply,
            expected=trial.known.correct,
            verdict=trial.verdict.correct,
            agrees=trial.agrees,
            reason=trial.verdict.reason,
            verdict_id=trial.verdict_id,
        )
        for position, trial in enumerate(calibration.trials)
    )
    write_rows(home.partition("calibration", "judges", sha256), CalibrationRow, map(vars, rows))


def judge_answers(
    experiment: Experiment,
    suite: str,
    answers: Mapping[str, tuple[Task, str]],
    gateway: Gateway,
    progress: Progress,
    label: str,
) -> dict[str, tuple[Verdict, Judged]]:
    """Each answer's verdict and the columns that go with it, under the answer's own key."""
    sha256 = judge_digest(experiment.study)
    with closing(Judge(experiment.study, gateway, progress)) as judge:
        about, calibration = Judged(judge=judge.name, judge_sha256=sha256), calibrate(judge)
        if (prevented := calibration.prevented) and prevented.stop:
            return dict.fromkeys(answers, (prevented, replace(about, judge_stop=prevented.stop.status)))
        _record(experiment.home, judge.name, sha256, calibration)
        cases = {key: Case.of(judge.model_sha256, "judge", *answer) for key, answer in answers.items()}
        verdicts = judge.verdicts(cases.values(), "judge", label, suite)
    about = replace(about, judge_agreement=calibration.agreement, judge_reliable=calibration.reliable)

    def columns(case: Case) -> tuple[Verdict, Judged]:
        verdict = verdicts[case.id]
        return verdict, replace(
            about,
            judge_stop=verdict.stop.status if verdict.stop else None,
            verdict_id=case.id,
            verdict_reason=None if verdict.correct is None else verdict.reason,
        )

    return {key: columns(case) for key, case in cases.items()}
