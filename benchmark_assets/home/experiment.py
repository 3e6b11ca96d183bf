"""A study together with its home, and the ways of getting one."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.prompting import Prompts
from benchmark_assets.home.folder import HOMES, Home
from benchmark_assets.home.relocation import relocated
from benchmark_assets.strategies import STRATEGIES
from benchmark_assets.strategies.loading import FULL, UNBUDGETED, StrategyCode, code_of, plug_in
from benchmark_assets.strategies.protocol import Strategy
from benchmark_assets.strategies.settings import SettingError, with_settings
from benchmark_partitions.study import Study
from benchmark_partitions.study_file import BUILT_IN, StudyFile, read_study_file
from benchmark_resources.secrets import load_keys
from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources.detection import is_question_set, kind_of
from benchmark_tasks.suites.kinds import SUITE_KINDS, claimant, part_of
from benchmark_tasks.suites.variants import Variant, base_of

_QUESTIONS_TO_TRY = 60
_FOR_ANY_DATA = "harborview"  # the built-in study that stands in for the default one on a user's data
# People's questions seldom give `oracle` evidence.
_FOR_OWN_QUESTIONS = ("none", "bm25", "lookup", "rules", "auto")


def strategies_for(kind: str) -> Catalog[type[Strategy]]:
    """The kind's own, else the library's."""
    return Catalog("strategy", part_of(kind, "catalog:STRATEGIES", STRATEGIES[kind].paths))


@dataclass(frozen=True)
class Configured:
    """A cell's strategy as `open_strategy` takes it. `target` is a built-in's name or a plug-in's place."""

    target: str
    settings: Mapping[str, Any]
    context_budget: int


@dataclass(frozen=True)
class Experiment:
    """A study and its home. `folder` has its `.env` and plug-ins. A built-in study has no `file`."""

    name: str
    study: Study
    folder: Path
    home: Home
    file: Path | None = None

    @cached_property
    def _variants(self) -> Mapping[str, Mapping[str, Variant]]:
        return {suite: self.study.variants_of(suite) for suite in self.study.suites}

    def _variant(self, suite: str, name: str) -> Variant:
        return self._variants[suite].get(name) or Variant(name)

    def context_budget(self, suite: str, name: str) -> int:
        """The token limit that a strategy is told: a variant's own, else the suite's."""
        return self._variant(suite, name).context_budget or self.study.suites[suite].context_budget

    def configured(self, suite: str, name: str) -> Configured:
        """What a name in the `strategy` column stands for."""
        variant = self._variant(suite, name)
        settings = variant.settings
        with suppress(CtxbenchError):  # a plug-in that is gone still has results
            settings = settings and self.strategy(suite, name).settings
        target = self.study.plugins.get(variant.base, variant.base)
        return Configured(target, settings, self.context_budget(suite, name))

    def strategy(self, suite: str, name: str) -> StrategyCode:
        variant = self._variant(suite, name)
        if variant.settings and variant.base in self.study.plugins:
            self.load_keys()  # reading its settings imports it, which may need them
        return with_settings(self._code(suite, variant.base), variant.settings)

    def _code(self, suite: str, name: str) -> StrategyCode:
        if name in self.study.plugins:
            return plug_in(self.study.plugins[name], self.folder)
        kind = self.study.suites[suite].kind
        if configure := part_of(kind, "configure:strategy"):
            return cast(StrategyCode, configure(self.study, suite, name, self.folder, self.home.path))
        return code_of(strategies_for(kind).path(name))

    def retrieved(self, suite: str) -> tuple[str, ...]:
        """The strategies that are measured with no model. The others' recall comes with their attempts."""
        ours = strategies_for(self.study.suites[suite].kind)
        more_than_a_store = {"model", "openclaw", "workspace", "episode"}
        return tuple(
            name
            for name, variant in self._variants[suite].items()
            if (base := variant.base) in self.study.plugins
            or (base in ours.paths and not more_than_a_store & ours.load(base).needs)
        )

    def budget_of(self, suite: str, strategy: str) -> int | None:
        """The most tokens that the strategy may hand over, or None if it has no budget.

        A kind that offers no `full` chooses nothing from a store, and so has none. A plug-in cannot take a
        built-in's name, and so cannot exempt itself.
        """
        settings = self.study.suites[suite]
        if base_of(strategy) in UNBUDGETED or FULL not in strategies_for(settings.kind).paths:
            return None
        return self.context_budget(suite, strategy)

    def load_keys(self) -> None:
        load_keys(self.folder, Path.cwd())

    def remember(self) -> None:
        """Results of suites that the study no longer names stay in the home, but are no longer current."""
        stored = {"name": self.name, "folder": str(self.folder), "study": self.study.model_dump(mode="json")}
        places = {"home": str(self.home.path), "file": self.file and str(self.file)}
        write_text(self.home.study, json.dumps(stored | places, indent=2))
        for plan in self.home.results.glob("planned_*/*"):
            if plan.name not in self.study.suites:
                shutil.rmtree(plan)


def _check_names(file: StudyFile, experiment: Experiment) -> None:
    """The catalogs live in this package, so the study cannot check these names itself."""
    study = experiment.study
    place: tuple[str | int, ...] = ()
    ours = {name for kind in SUITE_KINDS.paths for name in strategies_for(kind).paths}
    try:
        for name in study.commands:
            place = ("commands", name)
            if name in HARNESSES.paths:
                raise CtxbenchError(f"`{name}` is a built-in harness. Give the command another name.")
        for at, name in enumerate(study.harnesses):
            place = ("harnesses", at)
            if name == "command":
                raise CtxbenchError(
                    "Name a command first, as in `commands: {mine: [python, agent.py]}`, then list `mine`."
                )
            Catalog[object]("harness", {**HARNESSES.paths, **dict.fromkeys(study.commands, "")}).path(name)
        for name, target in study.plugins.items():
            place = ("plugins", name)
            if name.casefold() in ours:
                raise CtxbenchError(f"`{name}` is a built-in strategy. Give the plug-in another name.")
            plug_in(target, file.path.resolve().parent)
        for name in study.mcp_servers:
            place = ("mcp_servers", name)
            if name.casefold() in {*ours, *map(str.casefold, study.plugins)}:
                raise CtxbenchError(f"`{name}` is already a strategy. Give the server another name.")
        for suite, settings in study.suites.items():
            plugins = dict.fromkeys(study.added_to(suite), "")
            known = Catalog[object]("strategy", {**strategies_for(settings.kind).paths, **plugins})
            for variant in study.variants_of(suite).values():
                at, name = variant.entry, variant.base
                place = ("suites", suite, "strategies", at) if settings.strategies else ("strategies", at)
                if ":" in name or name.endswith(".py"):
                    raise CtxbenchError(
                        "Name a plug-in first, as in `plugins: {mine: mine.py:Mine}`, then list `mine`."
                    )
                known.path(name)
                if name == "memory_search" and "openclaw" not in study.harnesses:
                    raise CtxbenchError("`memory_search` is OpenClaw's own. Add `openclaw` to `harnesses`.")
                if not settings.harnesses_for(name, study.harnesses):
                    raise CtxbenchError(f"`{name}` needs an agent runtime. Add `langgraph` to `harnesses`.")
                if variant.settings:
                    experiment.strategy(suite, variant.name)
        place = ("prompts",)
        for settings in study.suites.values():
            Prompts(study.prompts, settings.kind)
    except SettingError as error:
        raise file.refusal((*place, name, error.setting), f"`{name}`: {error}") from None
    except CtxbenchError as error:
        raise file.refusal(place, str(error)) from None


def _study_path(given: str | None) -> Path:
    if given is None:
        return Path("study.yaml") if Path("study.yaml").exists() else BUILT_IN["default"]
    if Path(given).is_file() or (given not in BUILT_IN and Path(given).exists() and not Path(given).is_dir()):
        return Path(given)
    if given not in BUILT_IN:
        raise CtxbenchError(
            f"{given} is neither a study file nor a built-in study ({', '.join(BUILT_IN)}). "
            "Check the path. For data, use --data."
        )
    return BUILT_IN[given]


def _kind_of(data: Path) -> str:
    return claimant(data) or kind_of(data)


def _try_on(settings: dict[str, Any], name: str, data: Path | None, tasks: Path | None) -> None:
    """Puts a user's data and tasks in the place of a built-in study's."""
    if len(settings["suites"]) > 1:
        raise CtxbenchError(
            f"`{name}` has several suites, so it takes no --data or --tasks. Leave its name out."
        )
    [(key, suite)] = settings["suites"].items()
    if data:
        suite["data"] = data if str(data).startswith(("sample:", "public:")) else data.absolute()
        suite.pop("tasks", None)
    if data and is_question_set(found := located(data, Path.cwd())):
        settings.pop("strategies", None)
        suite = {"kind": (kind := _kind_of(found)), "data": suite["data"], "limit": _QUESTIONS_TO_TRY}
        settings["suites"] = {kind: suite}
    elif data and name == "default" and (kind := _kind_of(located(data, Path.cwd()))) != suite["kind"]:
        del settings["suites"][key]
        suite = settings["suites"][kind] = {"kind": kind, "data": suite["data"]}
    elif data and tasks and name == "default":
        settings["strategies"] = list(_FOR_OWN_QUESTIONS)
    if tasks:
        suite["tasks"] = tasks.absolute()
        for padding in ("scales", "answer_scales"):
            suite.pop(padding, None)


def choose(
    given: str | None, home: Path | None, data: Path | None = None, tasks: Path | None = None
) -> Experiment:
    path = _study_path("default" if given is None and (data or tasks) else given)
    if (data or tasks) and path not in BUILT_IN.values():
        raise CtxbenchError(
            "--data and --tasks go with a built-in study. In your own, set `data` and `tasks`."
        )
    file = read_study_file(BUILT_IN[_FOR_ANY_DATA] if data and path == BUILT_IN["default"] else path)
    if data or tasks:
        _try_on(file.tree.value, path.stem, data, tasks)
    study = file.study()
    own = None if path in BUILT_IN.values() else path.resolve()
    experiment = Experiment(
        path.stem, study, own.parent if own else Path.cwd(), Home.at(home or HOMES / path.stem), own
    )
    _check_names(file, experiment)
    return experiment


def recall(home: Home) -> Experiment:
    """The study that the home remembers, else the default one."""
    if not home.study.exists():
        return choose("default", home.path)
    try:
        stored = json.loads(home.study.read_bytes())
        stored = relocated(stored, Path(stored.get("home", home.path)), home.path)
        study, file = Study.model_validate(stored["study"]), stored.get("file")
        return Experiment(stored["name"], study, Path(stored["folder"]), home, Path(file) if file else None)
    except (ValidationError, ValueError, LookupError, TypeError, AttributeError):
        raise CtxbenchError(f"{home.study} is damaged. Run the study again to restore it.") from None
