"""Works out what to export: a study's pick, or a strategy and data that the user names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmark_assets.cli.export.runtime.manifest import Answering
from benchmark_assets.cli.homes import measured
from benchmark_assets.cli.options import home_of
from benchmark_assets.cli.terminal import say
from benchmark_assets.harnesses.prompting import Prompts
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.advice import AdviceText
from benchmark_assets.results.advice.advice import Criteria, advise
from benchmark_assets.results.views import results_of
from benchmark_assets.strategies.library import ONLY_IN_A_STUDY, source_at
from benchmark_assets.strategies.loading import StrategyCode, built_in, plug_in
from benchmark_assets.strategies.settings import with_settings
from benchmark_partitions.cells import Cell, cells_of
from benchmark_partitions.models import Model
from benchmark_resources.models.endpoints.thinking import expected_to_think, longest_reply, thinking_room
from benchmark_resources.secrets import load_keys
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.service import is_address
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources import SOURCES
from benchmark_tasks.data.sources.detection import is_question_set
from benchmark_tasks.data.sources.source import Source
from benchmark_tasks.suites.variants import base_of

# The `params` that every OpenAI-style client and server knows.
_SAMPLING = ("top_p", "seed", "stop", "presence_penalty", "frequency_penalty")
_PROMPT_TOKENS = 200  # beside the context


@dataclass(frozen=True)
class Choice:
    """`name` is the strategy's, with no path in it."""

    name: str
    code: StrategyCode
    context_budget: int
    source: Source
    answering: Answering


def _code(target: str, kind: str, folder: Path, settings: Mapping[str, Any]) -> StrategyCode:
    if is_address(target):
        raise CtxbenchError(
            "That retriever is a service, which is deployed already and cannot work offline. "
            "Keep calling it, or name another strategy with --strategy."
        )
    code = plug_in(target, folder) if ":" in target else built_in(kind, target)
    if code.needs & ONLY_IN_A_STUDY:
        how = "needs each task's evidence" if "evidence" in code.needs else "works through a harness"
        raise CtxbenchError(f"`{target}` {how}, so it runs only in a study. Name another with --strategy.")
    return with_settings(code, settings)


def _source_at(data: Path, suite: str | None = None) -> Source:
    if not (path := located(data, Path.cwd())).exists():
        raise CtxbenchError(f"{data} does not exist. Check --data.")
    if is_question_set((source := source_at(path, suite)).data):
        raise CtxbenchError(f"{data} is a set of questions, not data. Give one of the files that it names.")
    return source


def _suite_of(experiment: Experiment, given: str | None) -> str:
    suites = experiment.study.suites
    if (name := given or (next(iter(suites)) if len(suites) == 1 else "")) not in suites:
        raise CtxbenchError(f"The study has the suites {', '.join(suites)}. Name one with --suite.")
    if suites[name].kind not in SOURCES.paths:
        raise CtxbenchError(
            f"The strategies of a {suites[name].kind} suite run only in a study. "
            f"Those for {', '.join(SOURCES.paths)} can be exported."
        )
    return name


def _source_of(experiment: Experiment, suite: str, data: Path | None) -> Source:
    """Newer data is read as the suite's own was. A question set or a live source has no such settings."""
    settings = experiment.study.suites[suite]
    if isinstance(settings.data, Path) and not is_question_set(settings.data):
        model = SOURCES.load(settings.kind)
        own = {key: getattr(settings, key) for key in model.model_fields}
        return model(**own | ({"data": data} if data else {}))
    if not data:
        what = "a set of questions on other files" if isinstance(settings.data, Path) else "a live source"
        raise CtxbenchError(f"The data of `{suite}` is {what}. Give the file or folder to index with --data.")
    if (source := _source_at(data)).kind != settings.kind:
        raise CtxbenchError(f"{data} holds {source.kind}, and `{suite}` measured {settings.kind}.")
    return source


def _pick(experiment: Experiment, suite: str, criteria: Criteria) -> Cell:
    with results_of(experiment.home) as connection:
        advice = advise(experiment, connection, suite, criteria)
    words = AdviceText(advice)
    if not advice.choice:
        why = " ".join(words.sentences)
        raise CtxbenchError(f"`{suite}` has no pick. {why} To export anyway, name one with --strategy.")
    say(" ".join(filter(None, [f"{suite}:", words.stale, words.line])))
    return Cell.from_key(advice.choice.pick)


def request_settings(model: Model, context_budget: int) -> dict[str, Any]:
    """The fields of `Answering` that ask a model as it was measured, with its room to think."""
    room = thinking_room(model) if expected_to_think(model) else 0
    return {
        "structured": model.structured,
        "max_tokens": longest_reply(model, room, model.context_window, context_budget + _PROMPT_TOKENS),
        "temperature": model.temperature,
        "sampling": {name: value for name, value in model.params.items() if name in _SAMPLING},
    }


def _answering(experiment: Experiment, suite: str, cell: Cell | None) -> Answering:
    study, folder = experiment.study, experiment.home.suite(suite)
    tasks = folder.tasks(folder.manifest())
    # Generated questions ask for IDs and the like, which says nothing of what users will ask.
    types = Counter(each.type for each in tasks if each.origin != "generated" and each.type != "choice")
    found = Answering(
        Prompts(study.prompts, study.suites[suite].kind).texts,
        type=next((name for name, _ in types.most_common(1) if name in ("list", "open")), "text"),
        may_decline=2 * sum(each.may_decline for each in tasks) > len(tasks),
        strategy_answers=study.use_strategy_answers,
    )
    if not (cell and (model := study.every_model.get(cell.model))):
        return found
    return replace(
        found, **request_settings(model, experiment.configured(suite, cell.strategy).context_budget)
    )


def _from_study(
    experiment: Experiment,
    suite: str,
    strategy: str | None,
    data: Path | None,
    settings: Mapping[str, str],
    criteria: Criteria,
) -> Choice:
    source, cells = _source_of(experiment, suite, data), cells_of(experiment.study, suite)
    if strategy:
        own = [each for each in cells if each.strategy == strategy]
        cell = min(own, key=lambda each: each.harness != "direct", default=None)
        if not cell and (variants := {each.strategy for each in cells if base_of(each.strategy) == strategy}):
            raise CtxbenchError(f"The study measured {', '.join(sorted(variants))}. Name one of them.")
    else:
        strategy = (cell := _pick(experiment, suite, criteria)).strategy
    picked = experiment.configured(suite, strategy)
    if cell and cell.harness != "direct":
        say(f"It was measured through the harness `{cell.harness}`. The export asks the model directly.")
    experiment.load_keys()
    folder = Path.cwd() if ":" in strategy else experiment.folder
    code = _code(picked.target, source.kind, folder, {**picked.settings, **settings})
    name = base_of(strategy).rpartition(":")[2]
    return Choice(name, code, picked.context_budget, source, _answering(experiment, suite, cell))


def _settings(given: Sequence[str]) -> dict[str, str]:
    if wrong := [each for each in given if "=" not in each]:
        raise CtxbenchError(f"--set {wrong[0]}: write a name and a value, such as top_k=3.")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in given)}


def choose(
    home: Path | None,
    suite: str | None,
    strategy: str | None,
    data: Path | None,
    settings: Sequence[str] = (),
    context_budget: int | None = None,
    criteria: Criteria | None = None,
) -> Choice:
    """`data` and `strategy` together need no study. Either alone replaces that part of the study's pick."""
    given = _settings(settings)
    if data and strategy and not home:
        load_keys(Path.cwd())
        source = _source_at(data, suite)
        code = _code(strategy, source.kind, Path.cwd(), given)
        answering = Answering(Prompts(None, source.kind).texts)
        choice = Choice(strategy.rpartition(":")[2], code, source.default_budget, source, answering)
    else:
        try:
            experiment = measured(home_of(home))
        except CtxbenchError as error:
            raise CtxbenchError(f"{error} To export without a study, give --data and --strategy.") from None
        choice = _from_study(
            experiment, _suite_of(experiment, suite), strategy, data, given, criteria or Criteria()
        )
    return replace(choice, context_budget=context_budget or choice.context_budget)
