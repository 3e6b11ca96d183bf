"""Writes the rows and figures that `rules` finds as a context."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.tables.rules import english, figures
from benchmark_assets.strategies.tables.rules.asked import Intent, read
from benchmark_assets.strategies.tables.rules.matching import Matches, matches
from benchmark_assets.strategies.tables.rules.table import Table, seconds, write
from benchmark_assets.strategies.tables.rules.times import Span
from benchmark_assets.strategies.text.fitting import clip, cost, fitting
from benchmark_tasks.data.record import Store

_FEW = 8  # rows, beside the figures that were asked for
_MOST_ROWS = 25
_NOTE_TOKENS = 20
_USUAL = ["mean", "total", "highest", "lowest"]


class Rules(Strategy):
    """Filters by field, keyword and time, and works out the figures that are asked for. It uses no model."""

    def prepare(self, store: Store, folder: Path) -> None:
        write(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._table = Table(store, folder)

    def _measured(self, asked: Intent) -> list[str]:
        """The numeric fields to report on. One that only filters comes last."""
        table, compared = self._table, {each.field for each in asked.comparisons}
        named = [key for key in asked.fields if key in table.numeric]
        return sorted(named, key=compared.__contains__) or table.numeric

    def _wanted(self, asked: Intent) -> list[str]:
        names = [n for n in asked.figures if n in figures.FUNCTIONS or (n == "change" and self._table.series)]
        if self._table.series and not asked.figures and not asked.comparisons:
            return _USUAL
        return names

    def _heading(self, found: Matches) -> str:
        table, count = self._table, len(found.places)
        if table.series:
            where = f" with {', '.join(found.filters)}" if found.filters else ""
            line = f"{found.span}: {count or 'no'} reading{'s' * (count != 1)}{where}"
            start, end = seconds(table.first), seconds(table.last)
            if seconds(found.span.end) <= start or seconds(found.span.start) > end:
                line += f". The data runs from {table.stamp(start)} to {table.stamp(end)}"
        else:
            line = f"Matching records ({'; '.join(found.filters) or 'all'}): {count}"
        return line + (f". Not filtered by: {', '.join(found.unread[:8])}" if found.unread else "")

    def _figures(self, asked: Intent, found: Matches) -> Iterator[str]:
        table, names, keys, places = self._table, self._wanted(asked), self._measured(asked), found.places
        named = [key for key in keys if key in asked.fields]
        if "missing" in asked.figures and table.series:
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
            if "count" in asked.figures or not (named or table.series) or (asked.comparisons and not names):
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
            if lacking and (names or (key in named and "missing" in asked.figures and not table.series)):
                yield f"without {key}: {lacking}"
            if "count" in asked.figures and key in named and not (asked.comparisons or asked.figures[1:]):
                yield from figures.above_zero(table, key, places)
        if table.series and names is _USUAL:
            yield from (line for line in figures.gaps(table, None, found) if not line.endswith(": 0"))

    def _ends(self, asked: Intent, found: Matches) -> Matches:
        """Keeps to the first or last match, where that is all that is asked for."""
        table, places = self._table, found.places
        first, last = english.EARLIEST.search(asked.text), english.LATEST.search(asked.text)
        if asked.figures or asked.named or bool(first) == bool(last) or not len(places):
            return found
        if table.series and (keys := [key for key in asked.fields if key in table.numeric]):
            places = places[~np.isnan(table.columns[keys[0]][places])]
        order = table.times[places] if table.dated else places
        places = places[np.argsort(order * (1 if first else -1), kind="stable")]
        return Matches(found.span, places[:1] if table.series else places, found.filters, found.unread)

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
            names = ["mean"] if single and table.series else self._wanted(asked)
            for key in (key for key in self._measured(asked) if key in asked.fields):
                if doubt := table.doubt(key, np.concatenate([part.places for part in parts])):
                    lines += [doubt] * single
                    continue
                for name in names[:2] if names is _USUAL else names:
                    lines += figures.contrast(table, name, key, *parts)
        for found in parts:
            count = len(found.places)
            if table.series:
                plain = count == 1 and not (found.unread or {"count", "missing"} & set(asked.figures))
            else:  # a few rows speak for themselves, and "how many" of one thing is one of its fields
                totalled = asked.group or set(asked.figures) - {"change"}
                plain = (0 < count <= _MOST_ROWS and not totalled) or (count == 1 and bool(asked.named))
            if not plain:
                lines += [self._heading(found), *self._figures(asked, found)]
                lines += self._nearest(found) if table.series else []
        return lines

    def select(self, query: Query) -> Context:
        table = self._table
        if not (table.size and query.question.strip()):
            return Context("", examined=0)
        asked = read(query, table)
        parts = [self._ends(asked, matches(asked, table, span)) for span in asked.spans or [Span()]]
        if doubt := next((part.doubt for part in parts if part.doubt), ""):
            return _fitted([doubt], [], 0, table, query.token_limit)
        if not (asked.spans or asked.fields or asked.figures or parts[0].filters or table.series):
            return Context("", examined=table.size)
        places = list(dict.fromkeys(int(place) for part in parts for place in part.places[: _MOST_ROWS + 1]))
        total = int(table.mask(np.concatenate([part.places for part in parts])).sum())
        counted = {"count", "missing"}.intersection(asked.figures)
        if not (total or counted or (table.series and any(map(self._nearest, parts)))):
            return Context("", examined=table.size)
        lines = self._worked_out(asked, parts)
        answered = self._wanted(asked) or set(asked.figures) - {"change"} or asked.group
        if lines and answered and total > _FEW:
            places = []
        return _fitted(lines, places[:_MOST_ROWS], total, table, query.token_limit)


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
