"""Matches the names in a query to tables and columns, however a heading was spelt."""

import re
from collections.abc import Callable, Iterator, Sequence

from benchmark_tasks.data.labels import label

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*'?|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[\w$]+|\s+|.""",
    re.S,
)
_BEFORE_A_VALUE = {"=", "<", ">", "like", "glob", "is", "between", "then", "else"}


def folded(name: str) -> str:
    """Equal for `Unit Price (EUR)`, `UnitPrice_EUR` and `unit_price_eur`."""
    return label(name).replace("_", "")


def quoted(name: str) -> str:
    """In backticks, since SQLite reads an unknown name in double quotes as a text."""
    return "`" + name.replace("`", "``") + "`"


def sql_names(names: Sequence[str]) -> list[str]:
    """The names as they are, but that a repeated one is numbered, since SQL ignores letter case."""
    taken, found = {name.lower() for name in names}, dict[str, str]()
    for own in names:
        name, copy = own, 1
        while name.lower() in found or (name != own and name.lower() in taken):
            name = f"{own}_{(copy := copy + 1)}"
        found[name.lower()] = name
    return [name.replace("\0", " ") for name in found.values()]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _tokens(sql: str) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it stands where a value is expected: after a comparison, or in an IN list."""
    last, lists, between = "", [False], False
    for token in _TOKEN.findall(sql):
        yield token, last in _BEFORE_A_VALUE or (lists[-1] and last in ("(", ",")) or last == "between and"
        if token.isspace() or token.startswith(("--", "/*")):
            continue
        word = token.lower()
        if word == "(":
            lists.append(last == "in")
        elif word == ")" and len(lists) > 1:
            lists.pop()
        elif word == "select":
            lists[-1] = False
        last = "between and" if between and word == "and" else word
        between = word == "between" or (between and word != "and")


def with_quoted_names(sql: str, column: Callable[[str], str | None], is_cell: Callable[[str], bool]) -> str:
    """Gives quoted headings as their columns. Other double quotes hold a text only where one can be meant.

    So `fuel = "Coal"` works as in SQLite, and `sum("Capcity")` is an error, where SQLite would give 0.
    """
    tokens = list(_tokens(sql))
    parts = []
    for at, (token, as_value) in enumerate(tokens):
        if len(token) > 1 and token[0] in '"`[':
            name = token[1:-1] if token[0] == "[" else token[1:-1].replace(token[0] * 2, token[0])
            qualifies = at + 1 < len(tokens) and tokens[at + 1][0] == "."
            text = token[0] == '"' and as_value and not qualifies and (is_cell(name) or not column(name))
            token = literal(name) if text else quoted(name if qualifies else column(name) or name)
        parts.append(token)
    return "".join(parts)


def renamed(sql: str, old: str, new: str) -> str:
    """Replaces a bare name."""
    return "".join(quoted(new) if token.casefold() == old.casefold() else token for token, _ in _tokens(sql))
