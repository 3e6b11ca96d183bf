"""The study: the suites, and the axes on which they are measured."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
)

from benchmark_partitions.devices import Device, ListedPresets
from benchmark_partitions.models import DEFAULT_MODEL, Model, Seconds, Usd
from benchmark_tasks.data.errors import nearest
from benchmark_tasks.data.service import Service, is_address
from benchmark_tasks.data.settings import Distinct, Listed, Settings, StudyPath, beside_study
from benchmark_tasks.data.sources.detection import is_question_set
from benchmark_tasks.suites.kinds import SUITE_KINDS, suite_class
from benchmark_tasks.suites.suite import NA, Suite
from benchmark_tasks.suites.variants import Strategies, Variant, variants_in

EMBEDDED = "(embedded)"  # no short name can clash with it


def _short(name: str) -> str:
    if len(name) > 40 or not re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", name):
        raise ValueError("a short name is up to 40 letters and digits, joined by single `_`, `-` or `.`")
    return name


def _suite_name(name: str) -> str:
    if "." in _short(name):
        raise ValueError("a suite's name holds no `.`. Use `_` or `-`")
    return name


def _of_its_kind(given: Any, info: ValidationInfo) -> Any:
    if not isinstance(given, dict):
        return given
    kind = str(given.get("kind", "")).casefold()
    if kind and kind not in SUITE_KINDS.paths:
        raise ValueError(f"there is no suite kind `{kind}`. The kinds are {', '.join(SUITE_KINDS.paths)}")
    # With no kind, any one will do to say that `kind` is missing or misspelt.
    settings = {**given, "kind": kind} if kind else given
    # A study that a home remembers has `split` wherever it applies, so recalling one opens no data.
    folder, data = (info.context or {}).get("folder"), given.get("data")
    found = folder and isinstance(data, str | Path) and is_question_set(beside_study(Path(data), info))
    question_set = bool(found) or "split" in given
    suite = suite_class(kind or next(iter(SUITE_KINDS.paths)), question_set)
    return suite.model_validate(settings, context=info.context)


def _service(given: Any) -> Any:
    return Service.model_validate(given).target if isinstance(given, dict) else given


def _plug_in(target: str, info: ValidationInfo) -> str:
    if is_address(target):
        return Service.at(target).target
    where, _, name = target.rpartition(":")
    if where.endswith(".py") and name.isidentifier():
        return f"{beside_study(Path(where), info)}:{name}"
    if not all(part.isidentifier() for part in (*where.split("."), name)):
        raise ValueError("write a plug-in as file.py:ClassName, package.module:ClassName or http://host/path")
    return target


def _command(words: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    """It runs in the task's workspace, so a word that names a file beside the study becomes a full path."""
    if not (folder := (info.context or {}).get("folder")):
        return words

    def placed(word: str) -> str:
        with suppress(OSError, RuntimeError):  # too long for a path, or a `~` that is nobody's home
            # Not resolved, or a virtual environment's python would become the system's.
            path = folder / Path(word).expanduser()
            if path.is_file() or ("/" in word and path.is_dir()):
                return str(path)
        return word

    return tuple(map(placed, words))


def _as_list(given: Any) -> Any:
    if isinstance(given, str):
        raise ValueError("write a command as a list of words, as in [python, agent.py]")
    return given


def _refuse_unlisted(names: Iterable[str], key: str, info: ValidationInfo) -> None:
    listed = info.data.get(key)  # missing if that key has an error of its own
    for name in names:
        if listed is not None and name not in listed:
            hint = f"Did you mean `{nearest(name, listed)}`?" if listed else "Add it there"
            raise ValueError(f"`{name}` is not in `{key}`. {hint}")


Command = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_command)]
PlugIn = Annotated[str, BeforeValidator(_service), AfterValidator(_plug_in)]
ShortName = Annotated[str, AfterValidator(_short)]
Names = Annotated[tuple[str, ...], Listed, Distinct]


class Budget(Settings):
    usd: Usd = Field(default=Decimal("1.15"), description="The cap in USD on all that the home ever spends.")


class Roles(Settings):
    selector: str | None = Field(
        default=None, description="The model that a strategy calls to pick, summarise or write a query."
    )
    judge: str | None = Field(default=None, description="The model that grades open answers.")


Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class McpServer(Settings):
    command: Command = Field(
        description="Starts a stdio server in /repo. A word that names a file beside the study becomes its "
        "path."
    )
    tools: Annotated[Names, Field(min_length=1)] | None = Field(
        default=None,
        description="The tools to offer, if not all. None may be called `shell`, `read_file` or "
        "`load_skill`.",
    )
    guidance: StudyPath | None = Field(
        default=None,
        description="A text file to put before each question. The server's own instructions are not passed "
        "on.",
    )
    env: dict[Variable, str] = Field(default_factory=dict, description="Variables and their values.")
    keys: Annotated[tuple[Variable, ...], Listed] = Field(
        default=(),
        description="Variables to pass on from your environment or .env. Their values are taken out of "
        "results.",
    )
    reads: Annotated[tuple[StudyPath, ...], Listed] = Field(
        default=(), description="Further files and folders that it may read."
    )
    network: bool = Field(default=False, description="Lets it reach the network, loopback included.")
    writable: bool = Field(default=False, description="Gives it a copy of the repository to write in.")
    timeout: Seconds = Field(default=60, description="Seconds to start, and to answer each call.")


class Study(Settings):
    suites: Annotated[
        dict[
            Annotated[str, AfterValidator(_suite_name)],
            Annotated[SerializeAsAny[Suite], BeforeValidator(_of_its_kind)],
        ],
        Field(min_length=1),
    ] = Field(description="Each suite's data and tasks, by name.")
    models: dict[ShortName, Model] = Field(
        default_factory=lambda: {"granite": Model(embedded=DEFAULT_MODEL)}, description="The models, by name."
    )
    roles: Roles = Field(
        default=Roles(),
        description="Models that do other work than answer. Each is by default the first embedded model, "
        "else the default one.",
    )
    answer_with: Names | None = Field(
        default=None, description="The models that answer. Else all of them. [] measures retrieval alone."
    )
    plugins: dict[ShortName, PlugIn] = Field(
        default_factory=dict,
        description="Your own strategies, by name, each as file.py:Class, module:Class or an HTTP service.",
    )
    mcp_servers: dict[ShortName, McpServer] = Field(
        default_factory=dict, description="MCP servers to compare in a code suite, by name."
    )
    run_without_sandbox: bool = Field(
        default=False, description="Runs a code suite's commands with your own rights."
    )
    strategies: Strategies | None = Field(
        default=None,
        description="The strategies to compare, each a name or a sweep. Else a few for the suite's kind, "
        "and every plug-in.",
    )
    commands: dict[ShortName, Command] = Field(
        default_factory=dict,
        description="Your own agent programs, by name, each a list of words. Name them in `harnesses`.",
    )
    harnesses: Annotated[Names, Field(min_length=1)] = Field(
        default=("langgraph",), description="The harnesses to compare."
    )
    devices: Annotated[dict[ShortName, Device], Field(min_length=1), ListedPresets] = Field(
        default_factory=lambda: {"local": Device()},
        description="The limits to run under, by name, or a list of presets.",
    )
    runs_on: dict[str, Annotated[Names, Field(min_length=1)]] = Field(
        default_factory=dict,
        description="The devices that a model answers on, as in {granite: [small]}. Else all. A selector "
        "runs wherever its cell does.",
    )
    prompts: StudyPath | None = Field(
        default=None,
        description="A folder of prompt files, which replace the built-in ones of the same name.",
    )
    budget: Budget = Field(default=Budget(), description="The limit on spending.")
    token_allowance: PositiveInt | Literal["derived"] | None = Field(
        default=None,
        description="The tokens that an attempt may use: a number, or `derived`. Else no limit, or "
        "200,000 in a code suite.",
    )
    strategy_timeout: Seconds = Field(
        default=300,
        description="Seconds that a strategy or harness may take over one question, between model calls. "
        "Preparing has no limit.",
    )
    repeats: Annotated[int, Field(gt=0, le=10_000)] = Field(
        default=1, description="Attempts at each task, up to 10,000."
    )
    seed: int = Field(default=0, description="For padding, generated tasks, samples and a race's order.")
    race: bool = Field(default=False, description="Stops running cells that clearly lose.")
    use_strategy_answers: bool = Field(
        default=True,
        description="An answer that the strategy worked out is the reply, with no answer call. With "
        "false, the model always reads the context.",
    )

    @field_validator("suites", "models", "plugins", "mcp_servers", "commands", "devices")
    @classmethod
    def _apart_on_any_disk(cls, named: Mapping[str, object]) -> Mapping[str, object]:
        if len({name.casefold().replace("-", "_") for name in named}) < len(named):
            raise ValueError("two names differ only in letter case, `-` or `_`. Rename one")
        return named

    @field_validator("models", "commands")
    @classmethod
    def _not_na(cls, named: Mapping[str, object]) -> Mapping[str, object]:
        if NA in map(str.casefold, named):
            raise ValueError(f"`{NA}` stands for an axis that a cell does not use. Choose another name")
        return named

    @field_validator("commands")
    @classmethod
    def _named_as_harnesses_are(cls, commands: Mapping[str, object]) -> Mapping[str, object]:
        return {name.casefold(): command for name, command in commands.items()}

    @field_validator("harnesses")
    @classmethod
    def _in_lower_case(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(str.casefold, names)))

    @field_validator("answer_with", "roles", "runs_on")
    @classmethod
    def _listed_models(cls, names: Any, info: ValidationInfo) -> Any:
        given = vars(names).values() if isinstance(names, Roles) else names or ()
        _refuse_unlisted(filter(None, given), "models", info)
        return names

    @field_validator("runs_on")
    @classmethod
    def _listed_devices(cls, runs_on: Mapping[str, Names], info: ValidationInfo) -> Mapping[str, Names]:
        _refuse_unlisted(chain(*runs_on.values()), "devices", info)
        return runs_on

    def role(self, role: Literal["selector", "judge"]) -> str:
        """The model that `roles` names, else the first embedded one, else the default embedded one."""
        embedded = (name for name, model in self.models.items() if model.embedded)
        return getattr(self.roles, role) or next(embedded, EMBEDDED)

    @property
    def every_model(self) -> Mapping[str, Model]:
        """With the one that stands in for a role that has none, and one that is nowhere and never called."""
        return {EMBEDDED: Model(embedded=DEFAULT_MODEL), NA: Model.model_construct(), **self.models}

    def harness_kind(self, name: str) -> str:
        return "command" if name in self.commands else "direct" if name == NA else name

    def answering(self) -> tuple[str, ...]:
        return tuple(self.models) if self.answer_with is None else self.answer_with

    def added_to(self, suite: str) -> tuple[str, ...]:
        """The study's own strategies that the suite can take."""
        brought: dict[str, Iterable[str]] = {"plugins": self.plugins, "mcp_servers": self.mcp_servers}
        return tuple(name for key in self.suites[suite].takes for name in brought.get(key, ()))

    def strategies_of(self, suite: str) -> tuple[str, ...]:
        return tuple(self.variants_of(suite))

    def variants_of(self, suite: str) -> dict[str, Variant]:
        """The suite's strategies by name, with one for each combination in a sweep."""
        settings = self.suites[suite]
        own = self.added_to(suite)
        entries = settings.strategies or self.strategies or (*settings.default_strategies, *own)
        spelt = {name.casefold(): name for name in own}
        found: dict[str, Variant] = {}
        for at, entry in enumerate(entries):
            for given in variants_in(entry, at):
                variant = replace(given, base=spelt.get(base := given.base.casefold(), base))
                found.setdefault(variant.name, variant)
        return found
