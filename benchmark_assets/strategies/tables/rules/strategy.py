"""`rules`: works out what a question asks if it understands all of it, and else hands over rows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.tables.lookup.strategy import Lookup
from benchmark_assets.strategies.tables.rows import fitted_rows
from benchmark_assets.strategies.tables.rules.filters import TwoReadingsError
from benchmark_assets.strategies.tables.rules.frames import Frame, read_frames, write_frames
from benchmark_assets.strategies.tables.rules.reading import Result
from benchmark_assets.strategies.tables.rules.series import Series
from benchmark_assets.strategies.tables.rules.shapes import Solver
from benchmark_assets.strategies.tables.rules.table import Table, is_series, write
from benchmark_assets.strategies.tables.rules.terms import NotUnderstoodError
from benchmark_assets.strategies.tables.wording import heading_spans, tokens
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_tasks.data.record import Store

_LONGEST_QUESTION = 600
_MOST_SHOWN = 200


class Rules(Strategy):
    """Filters, counts, ranks and compares by rule, with no model. `lookup` finds rows for the rest."""

    def prepare(self, store: Store, folder: Path) -> None:
        if is_series(store):
            write(store, folder)
        else:
            write_frames(store, folder)
            Lookup().prepare(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._size, self.lookup = store.size, Lookup()
        self._series = Series(Table(store, folder)) if (folder / "columns.npz").exists() else None
        if self._series is None:
            self._frames = read_frames(store, folder)
            self.lookup.open(store, folder)

    def select(self, query: Query) -> Context:
        if not (self._size and query.question.strip()):
            return Context("", examined=0)
        if self._series:
            return self._series.select(query)[0]
        return self.worked_out(query) or self.lookup.select(query)

    def worked_out(self, query: Query, may_skip: Callable[[set[str]], bool] | None = None) -> Context | None:
        """The context of a question that is understood to the last word. None for any other.

        `may_skip` has the last say on the words that a reading of a table takes to be idle.
        """
        if self._series:
            context, understood = self._series.select(query)
            return context if understood else None
        day = datetime.fromisoformat(query.asked_at).date() if query.asked_at else date.max
        found: list[tuple[Solver, Result]] = []
        try:
            for frame in self._spoken_of(query.question):
                with suppress(NotUnderstoodError):
                    solver = Solver(query.question, frame, datetime.combine(day, time(23, 59, 59)))
                    found.append((solver, solver.result()))
        except TwoReadingsError as doubt:
            return Context(clip(f"Not worked out: {doubt}", query.token_limit), (), self._size, derived=True)
        if len({tuple(result.answer) for _, result in found}) != 1:
            return None
        if may_skip and (skipped := found[0][0].unknown_words()) and not may_skip(skipped):
            return None
        context = _written(found[0][0].frame, found[0][1], query.token_limit)
        return replace(context, examined=self._size, answer=found[0][1].answer)

    def _spoken_of(self, question: str) -> list[Frame]:
        """The tables that a question names, or else all."""
        if len(question) > _LONGEST_QUESTION:
            return []
        said = tokens(question)
        return [frame for frame in self._frames if any(heading_spans(said, frame.kind))] or self._frames


def _written(frame: Frame, result: Result, limit: int) -> Context:
    """The figure on a line of its own, and then the rows that it comes from."""
    values = result.answer
    if result.paired:
        values = [f"{key}: {figure}" for key, figure in zip(values[::2], values[1::2], strict=True)]
    line = ""
    if result.said:
        mark = f" […] ({len(values)} in all)" if values[1:] else " […]"
        line = clip(f"{result.said}: {'; '.join(values)}", limit, mark)
    records = [frame.record(row) for row in result.rows[:_MOST_SHOWN]]
    room = limit - cost(line) if line else limit
    rows = fitted_rows(records, room, lambda: result.labels, len(result.rows)) if room > 0 else Context("")
    return replace(rows, text="\n".join(filter(None, [line, rows.text])), derived=rows.derived or bool(line))
