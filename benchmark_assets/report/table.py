"""A table of finished text, and how figures are written in one."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

UNKNOWN = "–"

# A cell before it is written: text stays as it is, a count is whole, a float gets two decimals.
Value = str | int | float | None
Row = Mapping[str, Value]


@dataclass(frozen=True)
class Table:
    """Rows of text under a header. The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    note: str = ""

    @classmethod
    def of(cls, title: str, rows: Iterable[tuple[Row, Row]], note: str = "") -> "Table":
        """A table from each row's labels and figures. A figure that is empty in every row is left out."""
        listed = [(_written(named), _written(found)) for named, found in rows]
        labels = list(listed[0][0]) if listed else []
        figures = dict.fromkeys(name for _, found in listed for name in found)
        shown = [name for name in figures if any(found.get(name) for _, found in listed)]
        cells = [[*named.values(), *(found.get(name, "") for name in shown)] for named, found in listed]
        return cls(title, [*labels, *shown], cells, len(labels), note)

    @classmethod
    def listing(cls, title: str, rows: Iterable[Row], labels: int, note: str = "") -> "Table":
        """A table from rows keyed by heading, such as a query's. The first `labels` of each name it."""
        items = (list(row.items()) for row in rows)
        return cls.of(title, ((dict(row[:labels]), dict(row[labels:])) for row in items), note)

    def only(self, figures: Collection[str], title: str) -> "Table":
        kept = [at for at, name in enumerate(self.header) if at < self.labels or name in figures]
        rows = [[row[at] for at in kept] for row in self.rows]
        return Table(title, [self.header[at] for at in kept], rows, self.labels)


def figure(value: float | None, digits: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:,.{digits}f}"


def _written(row: Row) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else figure(value, 2 * isinstance(value, float))
        for name, value in row.items()
    }


def if_any(value: float | None, digits: int = 0) -> str:
    """A figure that is empty for zero, so that its column shows only where some row has one."""
    return figure(value, digits) if value else ""


def at_least(text: str, partial: bool) -> str:
    """Marks a figure as a lower bound."""
    return f"≥ {text}" if partial and text != UNKNOWN else text


def over(text: str, known: int, expected: int) -> str:
    """Marks a mean that some rows are missing from."""
    return f"{text} ({known:,} of {expected:,})" if 0 < known < expected else text


def shortened(text: str, characters: int) -> str:
    return text[:characters] + "…" * (len(text) > characters)


def markdown_text(text: str) -> str:
    """Escapes text for Markdown, but for underscores inside words and plain names in backticks."""
    marks = r"(?<!`)(`[\w .:=/-]+`)(?!`)|[\\`*\[\]<>|&~$]|(?<!\w)_+|_+(?!\w)"
    return re.sub(marks, lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def dollars(value: float) -> str:
    return f"{value:,.6f}" if value else "0"


def out_of(done: int, planned: int) -> str:
    return f"{done:,}" if done == planned else f"{done:,} of {planned:,}"
