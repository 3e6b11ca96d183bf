"""Which rows a question's filters leave."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from math import log

import numpy as np

from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.asked import Intent
from benchmark_assets.strategies.tables.rules.table import KIND, REF, Table, seconds
from benchmark_assets.strategies.tables.rules.times import Span
from benchmark_assets.strategies.text.words import phrase, stem

_SIGNS: dict[str, tuple[Callable[[np.ndarray, float], np.ndarray], str]] = {
    ">": (operator.gt, "above"),
    ">=": (operator.ge, "at least"),
    "<": (operator.lt, "below"),
    "<=": (operator.le, "at most"),
    "=": (operator.eq, "equal to"),
    "!=": (lambda values, number: (values < number) | (values > number), "other than"),
}
_MOST_NAMED = 200


@dataclass(frozen=True)
class Matches:
    """The rows found. `filters` names all that was applied, so that a count is never taken for another.

    There is a `doubt`, and no match, where a filter needs a cell that has two readings.
    """

    span: Span
    places: np.ndarray
    filters: tuple[str, ...]
    unread: tuple[str, ...] = ()
    doubt: str = ""


def _holding(table: Table, label: str, values: list[str]) -> np.ndarray:
    return table.mask(place for value in values for place in table.values[label][value])


def _named(asked: Intent, table: Table) -> tuple[np.ndarray, str]:
    """The records named, or those of the kind asked for that are linked with them."""
    records = [table.record(place) for place in asked.named[:_MOST_NAMED]]
    named, names = table.mask(asked.named), " or ".join(dict.fromkeys(record.name for record in records))
    kinds = asked.values.get(KIND, [])
    if others := [kind for kind in kinds if kind not in {phrase(record.kind) for record in records}]:
        referring = table.values.get(REF, {})
        linked = table.mask(place for record in records for place in referring.get(record.id, ()))
        if (linked := linked & _holding(table, KIND, others)).any():
            totalled = set(asked.figures) - {"change"}
            return linked if totalled else linked | named, f"linked with {names}"
    return named, f"named {names}"


def _by_keywords(asked: Intent, table: Table, chosen: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Rows with every keyword or, if there are none, with the rarest set of them that some row has."""
    held = {word: table.mask(table.words[stem(word)]) for word in asked.keywords if stem(word) in table.words}
    held = {word: rows for word, rows in held.items() if (rows & chosen).any()}
    if not held:
        return chosen, []
    scores = sum(rows * log(1 + table.size / rows.sum()) for rows in held.values()) * chosen
    leaders = np.isclose(scores, np.max(scores))
    words = [word for word, rows in held.items() if (rows & leaders).any()]
    either = any(f"{a} or {b}" in asked.text for a in held for b in held)
    if either:
        return scores > 0, list(held)
    return leaders, words


def _within(times: np.ndarray, span: Span) -> np.ndarray:
    inside = np.zeros(len(times), bool)
    for piece in span.pieces():
        inside |= (times >= seconds(piece.start)) & (times < seconds(piece.end))
    return inside


def _in_time(asked: Intent, table: Table, span: Span) -> tuple[np.ndarray, str]:
    now = seconds(asked.now)
    if table.series:
        return _within(table.times, span), ""
    begun = ~(table.times > now)
    current = begun & (table.until > now)
    history = bool(english.HISTORY.search(asked.text))
    if span == Span():
        return begun if history else current, ""
    dates = [key for key, sort in table.fields.items() if sort == "date"]
    spoken = [key for key in dates if key in asked.fields]
    others = [*dates, *table.years] if table.first == table.last else []
    if not asked.named and (key := next(iter(spoken or others), None)):
        return current & _within(table.days(key), span), key
    if not table.dated:
        return current, ""
    if asked.named or "as of" in asked.text:
        stood = table.mask(())
        for piece in span.pieces():
            stood |= ~(table.times >= seconds(piece.end)) & (table.until > seconds(piece.start) - history)
        return stood, "as it stood"
    return _within(table.times, span), "updated"


def matches(asked: Intent, table: Table, span: Span) -> Matches:
    chosen, timed = _in_time(asked, table, span)
    filters = [f"{timed} {span}"] if timed else []
    values = dict(asked.values)
    if asked.named:
        named, said = _named(asked, table)
        chosen &= named
        filters.append(said)
        if said.startswith("named"):  # "Is the wrench steel?" needs the wrench, whatever it is made of
            return Matches(span, np.flatnonzero(chosen), tuple(filters))
        values.pop(KIND)
    chosen &= ~table.footers
    for wanted, negation in ((values, ""), (asked.unwanted, "not ")):
        for label, phrases in wanted.items():
            rows = _holding(table, label, phrases)
            if label == KIND and not (chosen & rows).any():
                continue
            chosen &= ~rows if negation else rows
            filters.append(f"{label.strip()} {negation}{' or '.join(dict.fromkeys(phrases))}")
    words: list[str] = []
    if not asked.named:
        # Before the comparisons, which must narrow the keywords' rows and never swap them for others.
        chosen, words = _by_keywords(asked, table, chosen)
        filters += [f"with the words {', '.join(words)}"] if words else []
    needed = [
        (timed, np.arange(table.size)),
        *((each.field, np.flatnonzero(chosen)) for each in asked.comparisons),
    ]
    if doubt := next(filter(None, (table.doubt(*each) for each in needed)), ""):
        return Matches(span, np.flatnonzero(()), tuple(filters), doubt=doubt)
    for each in asked.comparisons:
        compare, said = _SIGNS[each.sign]
        chosen &= compare(table.columns[each.field], each.number)
        filters.append(f"{each.field} {said} {written(each.number)}")
    unused = [] if table.series else asked.keywords
    unused = [*unused, str(span)] if span != Span() and not (timed or table.series) else unused
    unread = dict.fromkeys(word for word in (*asked.unread, *unused) if word not in words)
    return Matches(span, np.flatnonzero(chosen), tuple(filters), tuple(unread))
