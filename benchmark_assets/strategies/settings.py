"""Checks a strategy's settings, which are the keyword arguments of its class, and gives them to its code."""

import inspect
import json
import re
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.errors import CtxbenchError, nearest
from benchmark_tasks.data.files import digest

_DECIMAL = re.compile(r"-?\d*\.\d+|-?\d+(\.\d+)?[eE][-+]?\d+")
_CLASSES: dict[tuple[str, str], type[Strategy]] = {}


class SettingError(CtxbenchError):
    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(problem)
        self.setting = setting


def _class_of(code: StrategyCode) -> type[Strategy]:
    """Loaded once for each version, since loading a plug-in runs its file."""
    if (key := (code.target, code.version)) not in _CLASSES:
        try:
            with redirect_stdout(sys.stderr):  # what it prints is no part of a command's output
                _CLASSES[key] = code.load()
        except CtxbenchError:
            raise
        except (Exception, SystemExit) as error:  # a plug-in may raise anything
            raise CtxbenchError(f"{code.target} cannot be loaded: {type(error).__name__}: {error}") from None
    return _CLASSES[key]


def _parameters(kind: type[Strategy]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(kind, eval_str=True).parameters.values())
    except (NameError, AttributeError):  # a type that is imported only for a type checker
        return list(inspect.signature(kind).parameters.values())


def defaults_of(kind: type[Strategy]) -> dict[str, object]:
    """A built-in strategy's settings, none of which changes its index, with their defaults."""
    return {each.name: each.default for each in _parameters(kind) if each.name in kind.query_settings}


def _type_of(parameter: inspect.Parameter, value: object) -> Any:
    """Its annotation, else the kind of its default, else the kind of the value."""
    if parameter.annotation not in (parameter.empty, Any) and not isinstance(parameter.annotation, str):
        return parameter.annotation
    if isinstance(parameter.default, bool | str):
        return type(parameter.default) | None
    if isinstance(parameter.default, int | float):
        return int | float | None
    return float if isinstance(value, str) and _DECIMAL.fullmatch(value) else Any


def _typed(name: str, value: object, wanted: Any) -> Any:
    """A JSON value of the wanted type. A study's `3` may be meant as text, and its `0.50` as a number."""
    try:
        text, adapter = json.dumps(value), TypeAdapter(wanted)
        with suppress(ValidationError):
            return adapter.dump_python(adapter.validate_python(value, strict=True), mode="json")
        written = text if isinstance(value, int | float) else value
        return adapter.dump_python(adapter.validate_python(written), mode="json")
    except ValidationError as invalid:
        problem = invalid.errors()[0]["msg"].removeprefix("Value error, ").partition(", unable")[0]
        raise SettingError(name, f"`{name}`: {problem.replace('Input should', 'it must', 1)}.") from None
    except (TypeError, PydanticUserError):
        raise SettingError(
            name, f"`{name}` must be a number, a text, a truth, or a list or mapping of those."
        ) from None


def with_settings(code: StrategyCode, settings: Mapping[str, object]) -> StrategyCode:
    """The code with these settings. It keeps its index unless one of them may change what is prepared."""
    if not settings:
        return code
    kind = _class_of(code)
    free = _parameters(kind)[len(code.arguments) :]
    named = {each.name: each for each in free if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    rest = next((each for each in free if each.kind is each.VAR_KEYWORD), None)
    typed = {}
    for name, value in sorted(settings.items()):
        if name == "context_budget":
            raise SettingError(name, "Give `context_budget` as an argument of its own, beside `settings`.")
        if not (parameter := named.get(name, rest)):
            valid = [*named, "context_budget"]
            raise SettingError(
                name,
                f"There is no setting `{name}`. Did you mean `{nearest(name, valid)}`? "
                f"This strategy takes {', '.join(valid)}.",
            )
        typed[name] = _typed(name, value, _type_of(parameter, value))
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in typed:
            raise SettingError(name, f"The setting `{name}` has no default. Give it a value.")
    preparing = {name: value for name, value in typed.items() if name not in kind.query_settings}
    prepared = code.prepared_sha256 or code.sha256
    return replace(
        code,
        settings=typed,
        sha256=digest([code.sha256, typed]),
        prepared_sha256=digest([prepared, preparing]) if preparing else prepared,
    )
