"""Writes the readings and figures that a question about a series asks for as a context."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np

from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.tables.rows import fitted_rows
from benchmark_assets.strategies.tables.rules import english, figures
from benchmark_assets.strategies.tables.rules.asked import Intent, read
from benchmark_assets.strategies.tables.rules.figures import plain_decimal
from benchmark_assets.strategies.tables.rules.matching import Matches, matches, within
from benchmark_assets.strategies.tables.rules.table import Table, seconds
from benchmark_assets.strategies.tables.rules.times import Span
from benchmark_assets.strategies.text.fitting import clip, cost, fitting

_FEW = 8  # rows, beside the figures that were asked for
_MOST_ROWS = 25
_NOTE_TOKENS = 20
_USUAL = ["mean", "total", "highest", "lowest"]
_ASKS_FOR_A_VALUE = re.compile(
    r"(?:what(?:'s| is| was| were)|how (?:much|high|low|hot|cold))\b(?! the (?:da[yt]|time))"
)


class Series:
    def __init__(self, table: Table) -> None:
        self._table = table

    def _measured(self, asked: Intent) -> list[str]:
        """The numeric fields to report on. One that only filters comes last."""
        compared = {each.field for each in asked.comparisons}
        return sorted(asked.numeric, key=compared.__contains__) or self._table.numeric

    def _wanted(self, asked: Intent) -> list[str]:
        if not asked.figures and not asked.comparisons:
            return _USUAL
        return [name for name in asked.figures if name in figures.FUNCTIONS or name == "change"]

    def _heading(self, found: Matches) -> str:
        table, count = self._table, len(found.places)
        where = f" with {', '.join(found.filters)}" if found.filters else ""
        line = f"{found.span}: {count or 'no'} reading{'s' * (count != 1)}{where}"
        start, end = seconds(table.first), seconds(table.last)
        if seconds(found.span.end) <= start or seconds(found.span.start) > end:
            line += f". The data runs from {table.stamp(start)} to {table.stamp(end)}"
        return line

    def _figures(self, asked: Intent, found: Matches) -> Iterator[str]:
        table, names, keys, places = self._table, self._wanted(asked), self._measured(asked), found.places
        named = [key for key in keys if key in asked.fields]
        if "missing" in asked.figures:
            for key in named or [""]:
                if not table.doubt(key, places):
                    yield from figures.gaps(table, key or None, found)
        if not len(places):
            return
        if doubt := table.doubt(asked.group, places):
            yield doubt
            return
        doubts = {key: doubt for key in keys if (doubt := table.doubt(key, places))}
        yield from doubts.values() if names or named else ()
        keys = [key for key in keys if key not in doubts]
        if asked.group:
            if "count" in asked.figures or (asked.comparisons and not names):
                yield from figures.grouped(table, asked.group, "count", None, places)
                return
            across = [name for name in names if name in ("mean", "median", "total")] or ["mean", "total"]
            each = [figures.grouped(table, asked.group, name, key, places) for key in keys for name in across]
            # The long lists come last, so they are the first to be cut.
            yield from (line for lines in each for line in lines[:2])
            yield from (line for lines in each for line in lines[2:])
        for key in keys:
            yield from dict.fromkeys(figures.figure(table, name, key, places) for name in names)
            lacking = int(np.isnan(table.columns[key][places]).sum())
            if lacking and names:
                yield f"without {key}: {lacking}"
            if "count" in asked.figures and key in named and not (asked.comparisons or asked.figures[1:]):
                yield from figures.above_zero(table, key, places)
        if names is _USUAL:
            yield from (line for line in figures.gaps(table, None, found) if not line.endswith(": 0"))

    def _ends(self, asked: Intent, found: Matches) -> Matches:
        """Keeps to the first or last match, where that is all that is asked for."""
        table, places = self._table, found.places
        first, last = english.EARLIEST.search(asked.text), english.LATEST.search(asked.text)
        if asked.figures or bool(first) == bool(last) or not len(places):
            return found
        if keys := asked.numeric:
            places = places[~np.isnan(table.columns[keys[0]][places])]
        order = table.times[places]
        places = places[np.argsort(order * (1 if first else -1), kind="stable")]
        return Matches(found.span, places[:1], found.filters)

    def _nearest(self, found: Matches) -> list[str]:
        """The reading nearest to a clock time, which seldom hits one to the second."""
        table, span = self._table, found.span
        if len(found.places) or found.filters or table.daily or span.end - span.start > timedelta(minutes=1):
            return []
        distances = np.abs(table.times - seconds(span.start))
        place = int(np.nanargmin(distances))
        return [f"nearest reading: {table.record(place).text}"] if distances[place] <= table.step else []

    def _worked_out(self, asked: Intent, parts: list[Matches]) -> list[str]:
        table, lines = self._table, []
        if len(parts) == 2:
            single = all(len(part.places) == 1 for part in parts)
            names = ["mean"] if single else self._wanted(asked)
            for key in (key for key in self._measured(asked) if key in asked.fields):
                if doubt := table.doubt(key, np.concatenate([part.places for part in parts])):
                    lines += [doubt] * single
                    continue
                for name in names[:2] if names is _USUAL else names:
                    lines += figures.contrast(table, name, key, *parts)
        for found in parts:
            if len(found.places) != 1 or {"count", "missing"} & set(asked.figures):
                lines += [self._heading(found), *self._figures(asked, found), *self._nearest(found)]
        return lines

    def _answer(self, asked: Intent, parts: list[Matches], question: str) -> list[str] | None:
        """The answer, where one figure of one field over one period is all that is asked for."""
        table, places, keys = self._table, parts[0].places, asked.numeric
        if len(parts) > 1 or asked.group or len(asked.figures) > 1 or len(keys) != 1 or not len(places):
            return None
        if asked.figures == ["count"]:
            return [str(len(places))] if asked.comparisons and "hour" not in asked.text else None
        values = table.columns[keys[0]][places]
        values = values[~np.isnan(values)]
        if asked.comparisons or table.doubt(keys[0], places) or not _ASKS_FOR_A_VALUE.match(asked.text):
            return None
        if asked.figures and asked.figures[0] in figures.FUNCTIONS and len(values):
            return [plain_decimal(figures.FUNCTIONS[asked.figures[0]](values), question)]
        return [plain_decimal(values[0])] if not asked.figures and len(places) == len(values) == 1 else None

    def _readings(self, asked: Intent, query: Query) -> Context:
        """The readings of the periods asked about, with nothing worked out from them."""
        table = self._table
        inside = [np.flatnonzero(within(table.times, span)) for span in asked.spans or [Span()]]
        places = np.unique(np.concatenate(inside))
        places = places if len(places) else np.arange(table.size)
        shown = places[::-1] if english.LATEST.search(asked.text) else places
        records = [table.record(place) for place in shown[:_MOST_ROWS]]
        return replace(
            fitted_rows(records, query.token_limit, list, len(places), "readings"), examined=table.size
        )

    def select(self, query: Query) -> tuple[Context, bool]:
        """The context, and whether the whole question was understood."""
        table = self._table
        asked = read(query, table)
        if asked.unread:
            return self._readings(asked, query), False
        parts = [self._ends(asked, matches(asked, table, span)) for span in asked.spans or [Span()]]
        if doubt := next((part.doubt for part in parts if part.doubt), ""):
            return _fitted([doubt], [], 0, table, query.token_limit), True
        places = list(dict.fromkeys(int(place) for part in parts for place in part.places[: _MOST_ROWS + 1]))
        total = int(table.mask(np.concatenate([part.places for part in parts])).sum())
        counted = {"count", "missing"}.intersection(asked.figures)
        if not (total or counted or any(map(self._nearest, parts))):
            return Context("", examined=table.size), True
        lines = self._worked_out(asked, parts)
        answered = self._wanted(asked) or set(asked.figures) - {"change"} or asked.group
        if lines and answered and total > _FEW:
            places = []
        context = _fitted(lines, places[:_MOST_ROWS], total, table, query.token_limit)
        return replace(context, answer=self._answer(asked, parts, query.question)), True


def _fitted(worked_out: list[str], places: list[int], total: int, table: Table, limit: int) -> Context:
    records = [table.record(place) for place in places]
    lines = [*worked_out, *(record.text for record in records)]
    noted = sum(map(cost, lines)) > limit or 0 < len(records) < total
    kept = fitting(lines, limit - _NOTE_TOKENS * noted)
    rows = max(0, len(kept) - len(worked_out))
    if lines and not kept:
        note = f"\n(The first of {total} rows.)" if total > 1 and not worked_out else ""
        return Context(clip(lines[0], limit, f" […]{note}"), (), table.size, derived=bool(worked_out))
    if len(kept) < len(worked_out):
        kept.append("(More figures did not fit.)")
    elif records and rows < total:
        kept.append(f"({rows} of {total} matching rows are shown.)")
    ids = tuple(record.id for record in records[:rows])
    return Context("\n".join(kept), ids, table.size, derived=bool(worked_out))
