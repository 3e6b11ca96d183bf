"""The steps of `lookup`: parse the question, match names, pick versions, follow links."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.tables.lookup.choose import choose, typed_ids
from benchmark_assets.strategies.tables.lookup.index import MOST_ALIKE, Index
from benchmark_assets.strategies.tables.lookup.links import Links
from benchmark_assets.strategies.tables.lookup.question import Question, QuestionParser
from benchmark_assets.strategies.tables.lookup.search import Mention, Search
from benchmark_assets.strategies.tables.lookup.unnamed import by_date, by_text, described
from benchmark_assets.strategies.tables.lookup.versions import When, when
from benchmark_assets.strategies.text.dates import ISO_DAY
from benchmark_tasks.data.record import Record, Store

_FILE = "lookup.sqlite"
_MOST_RECORDS = 1000


class Lookup(Strategy):
    """The records that the question names, in the versions that it asks about, and no others."""

    def prepare(self, store: Store, folder: Path) -> None:
        # An index that is only opened needs neither the builder nor the table readers that it imports.
        from benchmark_assets.strategies.tables.lookup.build import build

        build(store, folder / _FILE)

    def open(self, store: Store, folder: Path) -> None:
        self._index = Index(store, folder / _FILE)
        self._parser = QuestionParser(self._index)

    def select(self, query: Query) -> Context:
        question = self._parser.parse(query.question, query.asked_at)
        search = Search(self._index, question)
        mentions = choose(chain(typed_ids(question, self._index), search.mentions()), question)
        mentions = search.with_siblings(mentions)
        clear = [mention for mention in mentions if len(mention.fits) <= MOST_ALIKE]
        found = self._found(mentions, clear, question, query.asked_at)
        records = list({record.id: record for record in islice(found, _MOST_RECORDS)}.values())
        examined = search.examined + len(records)
        context = Context.of(records, examined=examined)
        if len(context.text.encode()) >= query.token_limit:  # else it fits, and no tokenizer is loaded
            context = Context.of(records, query.token_limit, examined)
        return context

    def _found(
        self, mentions: list[Mention], clear: list[Mention], question: Question, asked_at: str | None
    ) -> Iterator[Record]:
        """The records to deliver. Words of a record's text count only where no name is given whole."""
        whole = any(mention.fits[0].whole for mention in clear)
        told = [] if whole else by_text(self._index, question, asked_at)
        if mentions:
            yield from self._records(clear, question, asked_at)
        elif (first := next(alike := described(self._index, question, asked_at), None)) is not None:
            yield from chain([first], alike)
        elif not told:
            yield from by_date(self._index, question, asked_at)
        yield from told

    def _records(self, mentions: list[Mention], question: Question, asked_at: str | None) -> Iterator[Record]:
        """The named records and then those that they lead to, which a tight limit therefore cuts."""
        inside = {at for mention in mentions for at in range(mention.first, mention.last + 1)}
        around = [word for at, word in enumerate(question.words) if at not in inside]
        time = when(around, asked_at, question.periods)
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
                for record in map(
                    self._index.record, When(time.now).pick(self._index, thing)[:_MOST_RECORDS]
                ):
                    if not record.dated or any(ISO_DAY.match(record.value(key)) for key in record.fields):
                        yield record
