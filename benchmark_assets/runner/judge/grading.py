"""Gets the verdicts on a cell's open answers, from a judge that has been calibrated first."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.results.contract import CalibrationRow, Judged
from benchmark_assets.results.parquet import write_rows
from benchmark_assets.runner.judge.asking import Case, Judge
from benchmark_assets.runner.judge.calibration import calibrate
from benchmark_assets.runner.judge.verdict import Verdict
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_tasks.suites.task import Task


def judge_answers(
    experiment: Experiment,
    suite: str,
    answers: Mapping[str, tuple[Task, str]],
    gateway: Gateway,
    progress: Progress,
    label: str,
) -> dict[str, tuple[Verdict, Judged]]:
    """Each answer's verdict and the columns that go with it, under the answer's own key."""
    with closing(Judge(experiment.study, gateway, progress)) as judge:
        about, calibration = Judged(judge=judge.name, judge_sha256=judge.sha256), calibrate(judge)
        if (prevented := calibration.prevented) and prevented.stop:
            return dict.fromkeys(answers, (prevented, replace(about, judge_stop=prevented.stop.status)))
        file = experiment.home.partition("calibration", "judges", judge.sha256)
        write_rows(file, CalibrationRow, map(vars, calibration.rows))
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
