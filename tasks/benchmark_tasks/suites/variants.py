"""A study's `strategies`: names, and sweeps that give a variant for each combination of their settings."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, JsonValue, PlainValidator

from benchmark_tasks.data.files import digest
from benchmark_tasks.data.settings import Listed

MOST_VARIANTS = 64  # of one entry
BUDGET = "context_budget"

_JOINT = "+"  # no short name holds it
_LONGEST_NAME = 88  # so that a cell's key is still a file name
_PLAIN = re.compile(r"-?[a-z0-9]+([._-][a-z0-9]+)*")
_EXAMPLE = "{bm25: {top_k: [1, 3]}}"

Entry = str | dict[str, dict[str, list[JsonValue]]]


def base_of(strategy: str) -> str:
    """The strategy that a name in the `strategy` column is a variant of, or the name itself."""
    return strategy.partition(_JOINT)[0]


def _label(value: JsonValue) -> str:
    """Text that any disk and shell takes. Where that is not the value itself, a hash keeps it apart."""
    text = value if isinstance(value, str) else json.dumps(value)
    if _PLAIN.fullmatch(text) and len(text) <= 32:
        return text
    return "-".join([*re.findall(r"[a-z0-9]+", text[-24:].casefold()), digest(value)[:6]])


@dataclass(frozen=True)
class Variant:
    """A strategy with one value for each setting that the study gives. `entry` is its place in the list."""

    base: str
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    context_budget: int | None = None
    entry: int = 0

    @property
    def name(self) -> str:
        """As in `bm25+top_k=3+context_budget=150`. It does not depend on the rest of the sweep."""
        given = [*sorted(self.settings.items()), *[(BUDGET, self.context_budget)] * bool(self.context_budget)]
        name = _JOINT.join([self.base, *(f"{_label(key)}={_label(value)}" for key, value in given)])
        if given and len(name) > _LONGEST_NAME:
            return f"{name[: _LONGEST_NAME - 9].rstrip('+=._-')}{_JOINT}{digest(name)[:8]}"
        return name


def variants_in(entry: Entry, at: int) -> Iterator[Variant]:
    [(base, lists)] = [(entry, {})] if isinstance(entry, str) else entry.items()
    for values in product(*lists.values()):
        settings: dict[str, Any] = dict(zip(lists, values, strict=True))
        budget = settings.pop(BUDGET, None)
        yield Variant(base, settings, budget, at)


def _value(given: Any) -> Any:
    """A study file's values are all text. One becomes a number, a truth or null if that loses nothing."""
    if isinstance(given, list):
        return list(map(_value, given))
    if isinstance(given, dict):
        return {key: _value(inner) for key, inner in given.items()}
    if isinstance(given, str) and given[:1] not in '"[{':
        with suppress(ValueError):
            if json.dumps(value := json.loads(given), allow_nan=False) == given:
                return value
    return {"True": True, "False": False, "~": None}.get(given, given)


def _values(setting: str, given: Any) -> list[JsonValue]:
    if given in ("", []):
        raise ValueError(f"`{setting}` has no value. Give one, or several as [a, b]")
    values = list(map(_value, given if isinstance(given, list) else [given]))
    if setting == BUDGET and not all(type(value) is int and value > 0 for value in values):
        raise ValueError(f"`{BUDGET}` must be a whole number above 0, or several as [150, 600]")
    return values


def _entry(given: Any) -> Entry:
    if isinstance(given, str):
        return given
    if not isinstance(given, dict) or len(given) != 1:
        raise ValueError(
            f"an entry is a name, or one name with its settings, as in {_EXAMPLE}. "
            "Indent the settings further than the name"
        )
    [(name, settings)] = given.items()
    if settings in ("", {}, None):
        return str(name)
    if not isinstance(settings, dict):
        raise ValueError(f"the settings of `{name}` must be keys and values, as in {_EXAMPLE}")
    lists = {setting: _values(setting, values) for setting, values in settings.items()}
    if (count := prod(map(len, lists.values()))) > MOST_VARIANTS:
        raise ValueError(
            f"`{name}` has {count:,} combinations of settings, and the most is {MOST_VARIANTS}. "
            "List fewer values"
        )
    return {name: lists}


def _no_mapping(given: Any) -> Any:
    if isinstance(given, dict):
        raise ValueError(f"write a list, as in [none, {_EXAMPLE}]")
    return given


def _distinct(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple({json.dumps(entry): entry for entry in entries}.values())


_Entries = tuple[Annotated[Entry, PlainValidator(_entry)], ...]
Strategies = Annotated[_Entries, Listed, BeforeValidator(_no_mapping), AfterValidator(_distinct)]
