"""Tasks about a table's fields, and about news items."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from random import Random

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.answers import FLAGS
from benchmark_tasks.suites.records.cells import meaning
from benchmark_tasks.suites.records.columns import Sort
from benchmark_tasks.suites.records.generate import OVER_TIME, Draft, Found, Generator, found_about
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.phrasing import TABLE_WORDS, Style, reworded, verbatim
from benchmark_tasks.suites.records.queries.profile import LABEL
from benchmark_tasks.suites.records.table_padding import TablePadding
from benchmark_tasks.suites.records.words import words
from benchmark_tasks.suites.task import Ask, Shape, TaskType

TABLE: dict[str, tuple[Shape, ...]] = {
    "single_record": ("value", "id", "value", "mentions", "refs"),
    "several_records": ("higher", "same", "through", "id_pair"),
    "change_over_time": ("value_on", "id_on", "value_on", "refs_on"),
    "stale_vs_current": ("value_now", "id_now", "value_now", "refs_now"),
    "near_match": ("value", "id", "refs"),
    "absence": ("id", "mentions"),
}
NEWS: dict[str, tuple[Shape, ...]] = {
    **TABLE,
    "single_record": ("mentions", "published", "id", "value"),
    "several_records": ("dated", "later", "id_pair"),
    "near_match": ("published", "id"),
}
# Where every name is shared, a row can be asked about only by its ID.
NAMELESS: dict[str, tuple[Shape, ...]] = {"single_record": ("keyed", "mentions"), "absence": ("id",)}
MOST_ON_A_DAY = 5
PARTNERS_TRIED = 40

_PLAIN: tuple[Shape, ...] = ("mentions", "dated", "keyed")
_TYPES: dict[Sort, TaskType] = {"number": "number", "flag": "boolean"}


class TableGenerator(Generator):
    _padding: TablePadding

    def __init__(self, padding: TablePadding, guard: Guard, rng: Random) -> None:
        super().__init__(padding, guard, rng)
        self._columns = padding.columns
        self._shapes = NEWS if padding.news else TABLE
        self._frame_words = TABLE_WORDS.union(*(words(f"{kind} {label}") for kind, label in self._columns))
        if not self._anchors:
            self._shapes, self._anchors = NAMELESS, list(padding.real)
        self._on: dict[str, list[Record]] = defaultdict(list)
        for record in self._by_id.values() if padding.news else ():
            self._on[record.updated].append(record)
        self._alike = False

    def why_not(self, behaviour: str) -> str:
        if self._shapes is NAMELESS:
            return "no row has a name of its own"
        if behaviour in OVER_TIME and not self._earlier:
            if self._padding.news:
                return "a news item is published once, and this feed has no edited items"
            return "no column besides the name has short values that could change"
        return super().why_not(behaviour)

    def behaviours(self) -> list[str]:
        """Those that suit the table.

        A table that does not date its rows has no past to ask about, which is no shortfall.
        """
        timeless = not (self._padding.dated or self._padding.news or self._earlier)
        return [name for name in super().behaviours() if not (timeless and name in OVER_TIME)]

    def _labels(self, shape: Shape, record: Record) -> list[str]:
        valued = shape.startswith("value") or shape == "keyed"
        return self._columns.askable(record) if valued else super()._labels(shape, record)

    def _is_another(self, name: str, like: Record) -> bool:
        """A title with a word added, or a person with a middle name, could be the same one."""
        return len(own := set(words(like.name))) == 1 or not own <= set(words(name))

    def _type(self, record: Record, label: str) -> TaskType:
        return _TYPES.get(self._columns[record.kind, label].sort, "text")

    def _others(self, record: Record) -> list[Record]:
        drawn = self._rng.sample(self._anchors, min(len(self._anchors), PARTNERS_TRIED))
        return [other for other in drawn if other.kind == record.kind and other is not record]

    def _compared(self, shape: Shape, record: Record) -> Found:
        """`same` is true and false by turns."""
        sort: Sort = "number" if shape == "higher" else "category"
        askable = self._columns.askable(record)
        labels = [each for each in self._columns.of_sort(record, sort) if each in askable]
        if shape == "higher":
            nameless = record.name.startswith(f"{record.kind} ")
            labels = [] if nameless else [each for each in labels if not LABEL.search(each)]
        for label in self._rng.sample(labels, len(labels)):
            column, alike = self._columns[record.kind, label], shape == "same" and not self._alike
            own = meaning(record.value(label), column)
            for other in (each for each in self._others(record) if each.value(label)):
                equal = other.value(label) == record.value(label)
                # A reply that names one of the two must not also name the other.
                if shape == "higher" and _overlap(record.name, other.name):
                    continue
                if equal if alike else meaning(other.value(label), column) != own:
                    self._alike = alike if shape == "same" else self._alike
                    return found_about(shape, record, other, label=label)
        return None

    def _through(self, record: Record) -> Found:
        for label, keys in record.refs.items():
            if len(keys) == 1 and keys[0] in self._padding.history.holds:
                other = self._by_id[keys[0]]
                theirs = [
                    each for each in self._columns.askable(other) if self._type(other, each) != "boolean"
                ]
                # The named record's own value must not pass for the answer.
                if onward := [each for each in theirs if other.value(each) != record.value(each)]:
                    return found_about("through", record, label=label, onward=self._rng.choice(onward))
        return None

    def _mentioning(self, record: Record, exists: bool) -> Found:
        prose = self._padding.prose
        for label in self._columns.of_sort(record, "prose"):
            if phrase := (prose.rare_phrase if exists else prose.absent_phrase)(record, label):
                prose.reserve(phrase)
                self._guard.reserve(frozenset(words(phrase)))
                return found_about("mentions", record, names=(phrase,), label=label)
        return None

    def _published(self, record: Record) -> bool:
        """An item that was edited has several dates."""
        once = record.id in self._padding.history.holds and record.id not in self._earlier
        return once and record.dated

    def _about_dates(self, shape: Shape, record: Record) -> Found:
        day, together = record.updated, self._on[record.updated]
        if shape == "published":
            return found_about(shape, record)
        if shape == "later":
            others = (each for each in self._others(record) if self._published(each) and each.updated != day)
            return next((found_about(shape, record, other) for other in others), None)
        if 1 < len(together) <= MOST_ON_A_DAY and all(map(self._published, together)):
            self._padding.full_days.add(day)
            return Ask(shape=shape, kind=record.kind, names=(), dates=(day,)), tuple(together)
        return None

    def _ask(self, behaviour: str, shape: Shape, record: Record) -> Found:
        over_time = behaviour in OVER_TIME
        if over_time and self._earlier:
            return super()._ask(behaviour, shape, record)
        has_past = self._padding.dated and record.dated
        if over_time and not (has_past and self._padding.subject(record)):
            return None
        match shape:
            case "higher" | "same":
                return self._compared(shape, record)
            case "through":
                return self._through(record)
            case "mentions":
                return self._mentioning(record, exists=behaviour != "absence")
            case "published" | "later" | "dated":
                return self._about_dates(shape, record) if self._published(record) else None
            case "keyed":
                label = self._label(behaviour, shape, record)
                return found_about(shape, record, names=(record.id,), label=label) if label else None
        # People seldom ask for a row's ID, and where the name is the ID, that needs no record.
        given_away = set(words(record.id.partition(":")[2])) <= set(words(record.name))
        for_id = shape in ("id", "id_now", "id_on", "id_pair") and behaviour != "absence"
        if for_id and (given_away or not self._padding.news) and self._padding.subject(record):
            return None
        return super()._ask(behaviour, shape, record)

    def _label(self, behaviour: str, shape: Shape, record: Record) -> str:
        labels = self._labels(shape, record)
        if behaviour != "single_record":
            return next((label for label in labels if label == self._padding.subject(record)), "")
        return self._rng.choice(labels) if labels else ""

    def _worded(self, ask: Ask, exists: bool) -> tuple[str, str]:
        column = self._columns.get((ask.kind, ask.label))
        style: Style = "titled" if self._padding.news else "table"
        style = "flag" if column and column.sort == "flag" else style
        typed = ask.names if ask.shape in _PLAIN else self._retyped(ask, exists)
        return verbatim(ask, self._rng, style), reworded(ask, typed, self._rng, style)

    def _plant(self, draft: Draft) -> tuple[Sequence[Record], Sequence[Record]]:
        if draft.ask.shape == "mentions" and draft.behaviour == "absence":
            return (), draft.about
        return super()._plant(draft)

    def _answer(self, ask: Ask, evidence: Sequence[Record]) -> tuple[TaskType, set[str]]:
        match ask.shape:
            case "value" | "value_now" | "value_on" | "keyed" | "through":
                record, label = evidence[-1], ask.onward or ask.label
                kind, value = self._type(record, label), record.value(label)
                if kind == "text":
                    return kind, {value, record.fields[label]}
                return kind, {FLAGS[value.casefold()] if kind == "boolean" else value}
            case "same":
                return "boolean", {str(len({each.value(ask.label) for each in evidence}) == 1).lower()}
            case "higher":
                return "text", {max(evidence, key=lambda each: Decimal(each.value(ask.label))).name}
            case "later":
                return "ids", {max(evidence, key=lambda each: each.updated).id}
            case "published":
                return "text", {evidence[0].updated}
        return super()._answer(ask.model_copy(update={"label": ""}) if ask.shape in _PLAIN else ask, evidence)


def _overlap(one: str, other: str) -> bool:
    return set(words(one)) <= set(words(other)) or set(words(other)) <= set(words(one))
