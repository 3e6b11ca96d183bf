"""A study file's YAML, from which settings are read. Every refusal names the line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.settings import Settings
from benchmark_tasks.data.text import read_text
from benchmark_tasks.data.yaml_tree import Place, Tree, parse_yaml

Model = TypeVar("Model", bound=Settings)

MAX_MEGABYTES = 1
MAX_VALUES = 50_000

_NOTHING = ("", "~", "null", "Null", "NULL")
_AS_KEYS = "must hold keys and values. Write it as {key: value}, or indent its keys below it"
_IN_PLAIN_WORDS = {
    "missing": "is missing. Add it",
    "model_type": _AS_KEYS,
    "dict_type": _AS_KEYS,
    "too_short": "is empty or too short. Complete or remove it",
    "int_parsing": "must be a whole number. Write it with digits only, and a list as [a, b]",
    "float_parsing": "must be a number. Write it with digits and a decimal point only",
    "decimal_parsing": "must be a number. Write it with digits and a decimal point only",
}


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    text: str
    tree: Tree

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, MAX_MEGABYTES)
        tree = parse_yaml(text, path, MAX_VALUES)
        if not isinstance(tree.value, dict):
            raise CtxbenchError(f"{path} is not a study, which starts with `suites:`. For data, use --data.")
        _refuse_cut_values(cls(path, text, tree))
        return cls(path, text, Tree(_tidied(tree.value), tree.lines))

    def refusal(self, place: Sequence[str | int], problem: str) -> CtxbenchError:
        ending = "" if problem.endswith((".", "?")) else "."
        return CtxbenchError(f"{self.path}, line {self.tree.line(place)}: {problem}{ending}")

    def validated(self, model: type[Model], value: object, at: Place = ()) -> Model:
        """Settings from the value that stands `at` a place in the file. Paths start at the file's folder."""
        try:
            return model.model_validate(value, context={"folder": self.path.resolve().parent})
        except ValidationError as invalid:
            raise self._explained(invalid.errors()[0], at) from None

    def _explained(self, error: ErrorDetails, within: Place) -> CtxbenchError:
        """Puts an error in plain words, without its value, which could be a key typed in the wrong place."""
        place = (*within, *error["loc"])
        if error["type"] == "unknown_key":
            return self.refusal((*place, error["ctx"]["key"]), error["msg"])
        written = [
            part
            for at, part in enumerate(place, 1)
            if isinstance(part, str) and (place[:at] in self.tree.lines or error["type"] == "missing")
        ]
        name = f"`{'.'.join(written)}`"
        if error["type"] in _IN_PLAIN_WORDS:
            return self.refusal(place, f"{name} {_IN_PLAIN_WORDS[error['type']]}")
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it must", 1)
        return self.refusal(place, f"{name}: {problem}")


def _tidied(value: Any, depth: int = 0) -> Any:
    """A setting left empty takes its default. A suite, model or device left empty is kept, to be named."""
    if not isinstance(value, dict):
        return value
    if depth == 1 and any(isinstance(inner, dict) for inner in value.values()):
        return {key: {} if inner in _NOTHING else _tidied(inner, 2) for key, inner in value.items()}
    return {key: _tidied(inner, depth + 1) for key, inner in value.items() if inner not in _NOTHING}


def _refuse_cut_values(file: SettingsFile) -> None:
    """To YAML, `{usd: 1,50}` is a `usd` of 1 and an empty `50`."""
    lines = file.text.split("\n")

    def check(value: Any, place: tuple[str, ...]) -> None:
        for key, inner in value.items() if isinstance(value, dict) else ():
            number = file.tree.lines.get((*place, key))  # none behind an alias, whose anchor is checked
            if inner == "" and number and not re.search(rf"{re.escape(key)}\W?\s*:", lines[number - 1]):
                raise file.refusal(
                    (*place, key),
                    "a comma cuts a value in two, or a key lacks its `: `. "
                    "Write numbers as 1000 or 1.50, and put quotes around text",
                )
            check(inner, (*place, key))

    check(file.tree.value, ())
