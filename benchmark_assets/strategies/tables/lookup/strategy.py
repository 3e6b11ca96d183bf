"""The steps of `lookup`: parse the question, match names, pick versions, follow links, rank rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.tables.lookup.absence import is_absent, is_across_rows
from benchmark_assets.strategies.tables.lookup.cells import CANDIDATES, CellSearch, best_rows
from benchmark_assets.strategies.tables.lookup.choose import choose, typed_ids
from benchmark_assets.strategies.tables.lookup.index import MOST_ALIKE, Index
from benchmark_assets.strategies.tables.lookup.links import Links
from benchmark_assets.strategies.tables.lookup.question import Question, QuestionParser, Role
from benchmark_assets.strategies.tables.lookup.search import Mention, Search, covered
from benchmark_assets.strategies.tables.lookup.unnamed import by_date, by_text, described
from benchmark_assets.strategies.tables.lookup.versions import When, when
from benchmark_assets.strategies.tables.rows import fitted_rows
from benchmark_assets.strategies.tables.wording import tokens
from benchmark_assets.strategies.text.dates import ISO_DAY
from benchmark_tasks.data.record import Record, Store

_FILE = "lookup.sqlite"
_MOST_RECORDS = 1000
_CLEARLY = 0.3  # a score below this comes from everyday words alone


class _Named(NamedTuple):
    mentions: list[Mention]
    records: list[Record]

    def is_enough(self, question: Question, search: CellSearch) -> bool:
        """Whether the records are named, and the question holds no other word of any row's cells."""
        if not (self.mentions and self.records):
            return False
        if self.records[0].name in self.records[0].fields.values():
            return False  # the name is one cell among others, and another column may hold it too
        inside = [question.words[at] for at in covered(self.mentions)]
        read = {part for word in inside for part in tokens(question.text[word.start : word.end])}
        read |= {word.text for word in question.words if word.role is Role.FRAME and not word.period}
        return not any(search.is_held(word) for word in search.said if word not in read)


class _Rows(NamedTuple):
    """Records to deliver, the labels that they were found by, and how many rows they are out of."""

    records: list[Record]
    labels: Sequence[str] = ()
    total: int = 0
    what: str = "matching rows"


def _context(rows: _Rows, search: CellSearch, query: Query, examined: int) -> Context:
    def wanted() -> list[str]:
        labels = {label for record in rows.records[:1] for label in (*record.fields, *record.refs)}
        asked = [label for label in search.headings if label not in search.kinds or label in labels]
        return list(dict.fromkeys([*asked, *rows.labels])) if asked else []

    context = fitted_rows(rows.records, query.token_limit, wanted, rows.total, rows.what)
    return replace(context, examined=examined + search.examined + len(rows.records))


class Lookup(Strategy):
    """The records that the question names, in the versions that it asks about, or else its best rows."""

    def prepare(self, store: Store, folder: Path) -> None:
        # An index that is only opened needs neither the builder nor the table readers that it imports.
        from benchmark_assets.strategies.tables.lookup.build import build

        build(store, folder / _FILE)

    def open(self, store: Store, folder: Path) -> None:
        self._index = Index(store, folder / _FILE)
        self._parser = QuestionParser(self._index)

    def select(self, query: Query) -> Context:
        question, named, examined = self._by_name(query)
        search = CellSearch(self._index, question.text)
        if named.is_enough(question, search):
            rows = _Rows(named.records)
        else:
            rows = self._by_cells(question, search, named.records)
        return _context(rows, search, query, examined)

    def named(self, query: Query) -> Context | None:
        """The context of a question that only looks things up by name. None for any other question."""
        question, named, examined = self._by_name(query)
        search = CellSearch(self._index, question.text)
        if is_across_rows(question, search):
            return None
        if named.is_enough(question, search) and not search.compared:
            return _context(_Rows(named.records), search, query, examined)
        return None if self._by_cells(question, search, named.records).records else Context("")

    def _by_name(self, query: Query) -> tuple[Question, _Named, int]:
        question = self._parser.parse(query.question, query.asked_at)
        search = Search(self._index, question)
        mentions = choose(chain(typed_ids(question, self._index), search.mentions()), question)
        mentions = search.with_siblings(mentions)
        clear = [mention for mention in mentions if len(mention.fits) <= MOST_ALIKE]
        found = self._found(mentions, clear, question)
        records = list({record.id: record for record in islice(found, _MOST_RECORDS)}.values())
        return question, _Named(clear, records), search.examined

    def _by_cells(self, question: Question, search: CellSearch, named: list[Record]) -> _Rows:
        """The named records and the rows that fit the question better. Failing both, the first rows."""
        time = when(question)
        starts = search.candidates()
        read = map(self._index.record, starts)
        held = time.holding(self._index, starts) if self._index.has_versions else read
        ranked = sorted(map(search.scored, held), key=lambda each: -each.score)
        best = best_rows(ranked)
        labels = [label for each in best for label in each.labels]
        if named:
            own = [search.scored(record) for record in named[:MOST_ALIKE]]
            bar, explained = max(each.score for each in own), {at for each in own for at in each.gains}
            better = [each.record for each in best if each.whole and each.score > bar + _CLEARLY]
            more = [each.record for each in best if each.score >= bar and each.whole - explained]
            if len(named) <= MOST_ALIKE or not better:
                records = list({each.id: each for each in (*better, *named, *more)}.values())
                labels += [label for each in own for label in each.labels]
                capped = len(named) == _MOST_RECORDS or len(better) == CANDIDATES
                return _Rows(
                    records, labels, *((self._index.sizes[records[0].kind], "rows") if capped else ())
                )
        elif not question.words or (self._could_lack(question) and is_absent(question, search, ranked)):
            return _Rows([])
        records = [each.record for each in best if each.score >= _CLEARLY]
        if records and (len(best) < len(ranked) or len(starts) < CANDIDATES):
            return _Rows(records, labels)
        kind = records[0].kind if records else self._kind(search)
        if not records:
            first = self._index.first_rows(kind)
            records = list(time.holding(self._index, first)) or list(map(self._index.record, first))
        return _Rows(records, labels, self._index.sizes.get(kind, 0), "rows")

    def _could_lack(self, question: Question) -> bool:
        """Rows that have no names lack no named thing. A strange word may be the asker's own for a column."""
        first = self._index.record(0) if self._index.rows else None
        return not first or bool(question.periods) or first.name != first.id.replace(":", " ", 1)

    def _kind(self, search: CellSearch) -> str:
        """The kind of record that the question says most about."""
        kinds, spoken = self._index.schema.kinds, search.headings

        def bearing(kind: str) -> tuple[int, int]:
            places = {at for label in kinds[kind].fields for at in spoken.get(label, ())}
            return len(places) + 2 * len(spoken.get(kind, ())), self._index.sizes[kind]

        return max(kinds, key=bearing, default="")

    def _found(self, mentions: list[Mention], clear: list[Mention], question: Question) -> Iterator[Record]:
        """The records to deliver. Words of a record's text count only where no name is given whole."""
        whole = any(mention.fits[0].whole for mention in clear)
        told = [] if whole else by_text(self._index, question)
        if mentions:
            yield from self._records(clear, question)
        elif (first := next(alike := described(self._index, question), None)) is not None:
            yield from chain([first], alike)
        elif not told:
            yield from by_date(self._index, question)
        yield from told

    def _records(self, mentions: list[Mention], question: Question) -> Iterator[Record]:
        """The named records and then those that they lead to, which a tight limit therefore cuts."""
        time = when(question, covered(mentions))
        named = [record for mention in mentions for record in self._versions(mention, time)]
        yield from named
        links = Links(self._index.schema, question.words, mentions)
        onward = {kind: links.onward(kind) for kind in {record.kind for record in named}}
        for record in named:
            for linked in self._referred_to(record, onward[record.kind]):
                yield linked
                further = [label for label in links.to_a_person(linked.kind) if label not in record.refs]
                yield from self._referred_to(linked, further)
            for kind in links.backward(record.kind):
                yield from time.holding(self._index, self._index.referrers(record.id, kind, _MOST_RECORDS))

    def _referred_to(self, record: Record, labels: list[str]) -> Iterator[Record]:
        for key in chain.from_iterable(record.refs.get(label, ()) for label in labels):
            if found := self._index.locate(key):
                yield self._index.record(found[1])

    def _versions(self, mention: Mention, time: When) -> Iterator[Record]:
        if mention.record is not None and not (time.spans or time.earlier):
            yield self._index.record(mention.record)
            return
        for fit in mention.fits:
            thing = fit.thing.number
            if picked := time.pick(self._index, thing):
                yield from map(self._index.record, picked[:_MOST_RECORDS])
            elif time.spans:
                # A date before every version may be about a field, such as the day someone was hired.
                current = When(time.now).pick(self._index, thing)
                for record in map(self._index.record, current[:_MOST_RECORDS]):
                    if not record.dated or any(ISO_DAY.match(record.value(key)) for key in record.fields):
                        yield record
