"""How each policy fared in a `retention` suite, over all episodes and by difficulty."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.kinds.retention.environment import SUCCESS
from benchmark_assets.kinds.retention.generate import LEVELS
from benchmark_assets.kinds.retention.suite import RetentionSuite
from benchmark_assets.report.answers import ALL_TOKENS, Answers
from benchmark_assets.report.groups import Group, GroupKey, place
from benchmark_assets.report.section import Section
from benchmark_assets.report.table import Table, figure, out_of
from benchmark_assets.results.statistics import mean_and_error, rate
from benchmark_assets.results.views import rows

BY_DIFFICULTY = "Success and score by difficulty"
BRIEF = ("Success (95%)", "Mean score (95%)", "Invalid actions", "Fallbacks")

_NOTE = (
    f"A score of {SUCCESS:.2f} or more is a success. An episode that broke or ran out scores 0. Intervals "
    "are Wilson's for success and Student's for the score, over episodes, so repeats do not narrow them. "
    "An invalid action is counted even if a fallback took its place. The `steps` view has every step."
)
_FEEDBACK = (
    "Feedback is on: each observation told the live score and how much of memory is relevant, which reveals "
    "the labels. Do not set these results against blind ones."
)
_EPISODES = """
    with logged as (
        select attempt_id, count(*) as steps, count(invalid) as invalid, count_if(fallback) as fallbacks
        from steps where suite = $1 group by all
    )
    select p.key, p.scale, p.wording, behaviour, count(*) as attempts, count_if(correct) as hits,
        avg(score) as score, coalesce(sum(logged.steps), 0) as steps, coalesce(sum(invalid), 0) as invalid,
        coalesce(sum(fallbacks), 0) as fallbacks
    from {source} left join logged using (attempt_id) where p.suite = $1 and task_id is not null
    group by p.key, p.scale, p.wording, behaviour, task_id"""


def mean_score(scores: Sequence[float]) -> str:
    """With Student's 95% interval, which one episode cannot narrow at all."""
    mean, half = mean_and_error([[score] for score in scores])
    return f"{mean:.2f} ({max(0, mean - half):.2f}–{min(1, mean + half):.2f})"


def _figures(episodes: Sequence[Group]) -> dict[str, str]:
    success = rate([(each["hits"], each["attempts"]) for each in episodes], len(episodes))
    return {
        "Successes": f"{success.hits:,}/{success.trials:,}",
        "Success (95%)": str(success),
        "Mean score (95%)": mean_score([each["score"] for each in episodes]),
        "Steps": figure(sum(each["steps"] for each in episodes)),
        "Invalid actions": figure(sum(each["invalid"] for each in episodes)),
        "Fallbacks": figure(sum(each["fallbacks"] for each in episodes)),
    }


def _overall(answers: Answers, played: Mapping[GroupKey, list[Group]], accuracy: Table, mode: str) -> Table:
    """Takes the place of the accuracy table, and keeps those of its columns that apply."""
    figures = {}
    for group, row in zip(answers.groups, accuracy.rows, strict=True):
        usual, own = dict(zip(accuracy.header, row, strict=True)), _figures(played[place(group)])
        figures[place(group)] = {
            "Attempts": out_of(group["measured"], group["planned"]),
            **own,
            "Success (95%)": own["Success (95%)"] + " unfinished" * bool(group["waiting"]),
            **{name: usual.get(name, "") for name in (ALL_TOKENS, "Not answered", "Median s")},
        }
    return answers.table(f"Success and score, {mode}", figures, f"Played {mode}. {_NOTE}")


def _by_difficulty(answers: Answers, played: Mapping[GroupKey, list[Group]]) -> Table:
    found = {each["behaviour"] for episodes in played.values() for each in episodes}
    listed = (
        ({"Difficulty": difficulty, **labels}, _figures(episodes))
        for difficulty in dict.fromkeys([*LEVELS, *sorted(found)])
        for labels, group in answers.labelled
        if (episodes := [each for each in played[place(group)] if each["behaviour"] == difficulty])
    )
    return Table.of(BY_DIFFICULTY, listed)


def section(experiment: Experiment, answers: Answers, accuracy: Table) -> Section:
    results, suite = answers.results, experiment.study.suites[answers.results.suite]
    assert isinstance(suite, RetentionSuite)
    played = defaultdict(list)
    for episode in rows(results.connection, _EPISODES.format(source=results.source), results.suite):
        played[place(episode)].append(episode)
    overall = _overall(answers, played, accuracy, "with feedback" if suite.feedback else "blind")
    brief = dict.fromkeys([overall.title, BY_DIFFICULTY], BRIEF)
    return Section(overall, [_by_difficulty(answers, played)], [_FEEDBACK] * suite.feedback, brief)
