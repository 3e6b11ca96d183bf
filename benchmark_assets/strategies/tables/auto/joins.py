"""Tells which of several tables a heading is of, and joins tables by their keys."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from benchmark_assets.strategies.tables.auto.sentence import Sentence, is_about
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import heading_keys
from benchmark_assets.strategies.tables.sql.linking import Heading, Linked, Span, Value, title_keys
from benchmark_assets.strategies.tables.sql.schema import Column, Schema, Table

_TEXT = re.compile(r"'(?:[^']|'')*'")
_QUALIFIER = re.compile(r"(\w+)\.[^\W\d]")
_FAR = 9


def _qualified(column: Column) -> Column:
    return replace(column, name=f"{column.table}.{column.name}")


def _tables_in(sql: str) -> list[str]:
    """The names that qualify a column in some SQL."""
    return _QUALIFIER.findall(_TEXT.sub("", sql))


class Joins:
    """`mentions` are the words that name a table. In `sentence`, a column's name includes its table's."""

    def __init__(self, linked: Linked, schema: Schema, count: Callable[[str], int]) -> None:
        self._schema, self._count, self._named = schema, count, linked.tables
        spans = sorted(linked.tables, key=lambda span: span.start)
        self.mentions = {span: linked.tables[span] for span in spans if self._stands_alone(span, linked)}
        titled = {at for span in self.mentions for at in span.places}
        headings = [
            replace(each, columns=tuple(map(_qualified, each.columns)))
            for each in linked.headings
            if titled.isdisjoint(each.places) and not self._is_operator(each, linked)
        ]
        values = [self._nearest_first(each) for each in linked.values if not titled.issuperset(each.places)]
        columns = tuple(sorted(map(_qualified, schema.columns()), key=self._remoteness))
        narrowed = replace(linked, headings=headings, values=values, tables=self.mentions)
        self.sentence = Sentence(narrowed, Table("", columns, 0))
        self.sentence.headings = [
            replace(each, columns=tuple(sorted(each.columns, key=lambda c: c != self.column(each))))
            for each in self.sentence.headings
        ]
        if not all(map(self._is_whole, self.mentions)):
            self.sentence.doubts.add("a table is named in part")

    def _stands_alone(self, span: Span, linked: Linked) -> bool:
        """Whether words name a table, and are no part of a longer heading or cell."""
        for each in (*linked.headings, *linked.values):
            if each.overlaps(span) and not each.is_within(span):
                return False
        # `country` is the singer's own column, though there be a table whose name has that word.
        fitting = [each for each in linked.headings if each.places == span.places]
        return self._is_whole(span) or not any(each.whole or len(span.places) == 1 for each in fitting)

    def _is_whole(self, span: Span) -> bool:
        return len(title_keys(self._named[span])) <= len(span.places)

    def _is_operator(self, heading: Heading, linked: Linked) -> bool:
        """`the average age` and `above average` name no column called Average."""
        word, before = linked.words[heading.start], linked.words[max(heading.start - 2, 0) : heading.start]
        after = next((at for at in range(heading.end, len(linked.words)) if linked.words[at] != "and"), 0)
        leads = (
            any(each.start == after for each in linked.headings)
            or linked.words[after] in english.HIGH | english.LOW
        )
        return (
            len(heading.places) == 1
            and word in {*english.FIGURES, *english.HIGH, *english.LOW}
            and (leads or not {"than", "above", "below"}.isdisjoint(before))
        )

    def _nearest_first(self, value: Value) -> Value:
        """Orders the columns that hold a value: first that of the table named just before it."""
        before = [table for span, table in self.mentions.items() if span.end <= value.start]
        columns = sorted(value.cells, key=lambda c: (before[-1:] != [c.table], self._remoteness(c)))
        return replace(value, cells={_qualified(c): value.cells[c] for c in columns})

    def _remoteness(self, column: Column) -> int:
        """How many joins a column is from the tables that the question names."""
        path = self._schema.path(list(self.mentions.values() or self._named.values()), column.table)
        return _FAR if path is None else len(path)

    def table_at(self, at: int) -> str | None:
        return next((table for span, table in self.mentions.items() if at in span.places), None)

    def column(self, heading: Heading) -> Column:
        """Of the columns that fit, that of the table named with it, or else of the nearest table."""
        words = self.sentence.words
        before = [table for span, table in self.mentions.items() if span.end == heading.start]
        before += [
            table
            for span, table in self._named.items()
            if span.start == heading.start and span.end < heading.end and table in self.mentions.values()
        ]
        each = [table for span, table in self.mentions.items() if words[span.start - 1] in ("each", "every")]
        owned = [
            table
            for span, table in self.mentions.items()
            if span.start > heading.start
            and {"of", "for"} & set(words[max(heading.end, span.start - 4) : span.start])
            and {"number", *english.FIGURES}.isdisjoint(words[heading.end : span.start])
            and words[heading.start - 1] not in ("its", "their", "his", "her")
        ]
        best = heading_keys(heading.columns[0].heading)
        alike = [c for c in heading.columns if heading_keys(c.heading) == best]
        for table in (*before, *owned[:1], *each, *self.mentions.values()):
            own = next((column for column in heading.columns if column.table == table), None)
            if own and (table in (*before, *owned[:1]) or own in alike):
                return own
        return min(alike if heading.whole else heading.columns, key=self._remoteness)

    def label(self, name: str) -> Column:
        """The column that a table's rows go by."""
        columns = self._schema.tables[name].columns
        own = {*heading_keys(name), "name", "title"}
        fits = [c for c in columns if c.sort == "text" and own.issuperset(heading_keys(c.heading))]
        if not fits:
            self.sentence.doubts.add("no heading is asked for")
        texts = [c for c in columns if c.sort == "text" and not is_about(c, english.SERIALS)]
        return _qualified((fits or texts or columns)[0])

    def subject(self, shown: Sequence[str]) -> str:
        """The table that the question is about."""
        return next(iter((*shown, *self.mentions.values(), *self._schema.tables)))

    def of(self, subject: str, tables: Iterable[str], sql: str) -> str:
        """A FROM clause for these tables, and for those whose columns some SQL reads."""
        read = [name for name in _tables_in(sql) if name in self._schema.tables]
        joined, clause = [subject], f"FROM {subject}"
        for table in (*read, *tables):
            if (path := self._schema.path(joined, table)) is None:
                self.sentence.doubts.add("no key joins the tables")
                joined.append(table)
                clause += f" JOIN {table} ON 0"
            for link in path or ():
                ends = {link.table, link.parent}
                if sum({each.table, each.parent} == ends for each in self._schema.links) > 1:
                    self.sentence.doubts.add("several keys join the tables")
                joined.append(link.parent if link.table in joined else link.table)
                clause += f" JOIN {joined[-1]} ON {link.table}.{link.column} = {link.parent}.{link.key}"
        return clause

    def probe(self, condition: str) -> int:
        doubts = set(self.sentence.doubts)
        source = self.of(self.subject(_tables_in(condition)), (), condition)
        self.sentence.doubts = doubts
        return self._count(f"{source} WHERE {condition}")
