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


def _repeats_the_answer(task: Task, reply: str) -> bool:
    """Whether a reply is an accepted answer, word for word. A rubric may ask for more."""
    said, *accepted = (text.casefold().removesuffix(".").split() for text in (reply, *task.answer))
    return not task.rubric and said in accepted


def _no_judge(judge: Judge, agreement: float) -> tuple[Verdict, Judged]:
    reason = (
        f"Open questions need a judge, and the default one, `{judge.name}`, failed its calibration "
        f"(agreement {agreement:.2f}). Add a stronger model to `models` and name it in "
        "`roles: {judge: NAME}`. No answer is asked for again."
    )
    return Verdict(None, reason), Judged(judge_sha256=judge.sha256)


def judge_answers(
    experiment: Experiment,
    suite: str,
    attempts: Mapping[str, tuple[Task, str]],
    gateway: Gateway,
    progress: Progress,
    label: str,
) -> dict[str, tuple[Verdict, Judged]]:
    """Each attempt's verdict and the columns that go with it, under the attempt's own key.

    One whose answer is blank gets none: it is wrong, whatever a judge would say. But where the study names no
    judge and the default fails its calibration, every attempt is unscored. To score only those that are
    plainly right, or plainly wrong, would bend the accuracy.
    """
    answers = {key: each for key, each in attempts.items() if each[1]}
    is_named = experiment.study.roles.judge is not None
    if not (answers if is_named else attempts):
        return {}
    with closing(Judge(experiment.study, gateway, progress)) as judge:
        about, calibration = Judged(judge=judge.name, judge_sha256=judge.sha256), calibrate(judge)
        if (prevented := calibration.prevented) and prevented.stop:
            return dict.fromkeys(answers, (prevented, replace(about, judge_stop=prevented.stop.status)))
        file = experiment.home.partition("calibration", "judges", judge.sha256)
        write_rows(file, CalibrationRow, map(vars, calibration.rows))
        if not (is_named or calibration.reliable):
            return dict.fromkeys(attempts, _no_judge(judge, calibration.agreement))
        plain = {key: (Verdict(True, ""), Judged()) for key in answers if _repeats_the_answer(*answers[key])}
        cases = {
            key: Case.of(judge.model_sha256, "judge", *answers[key]) for key in answers if key not in plain
        }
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

    return plain | {key: columns(case) for key, case in cases.items()}
