"""Tells which of the words that a query leaves out could change its answer.

Any could, unless its place in the question shows that it names the rows, or only links two things that were
read. So a word that no list here knows is never trusted for what it means.
"""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import count

from benchmark_assets.strategies.tables.auto.sentence import Sentence, is_plural
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import heading_keys, key
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.schema import Column
from benchmark_assets.strategies.text.english import FRAME, GRAMMAR, LIGHT_VERBS, NUMBERS, word_set
from benchmark_assets.strategies.text.words import stem

_TEXT = re.compile(r"'(?:[^']|'')*'")
_OVER_ROWS = re.compile(r"\w\(|\(SELECT | (?:ORDER|GROUP) BY ")
_CODE = re.compile(r"[A-Z]{1,2}(?=$|[ ,(]+\d)")
_DENIAL = re.compile(r"(?:un|non)\w{3,}ed|(?:do|does|did|is|are|was|were|has|have|had|ca|wo)nt|cannot|none")
# Small words that turn a condition round or blur it.
_SHIFTS = word_set("outside near nearby around behind beside off instead few ago till still")
_DETERMINERS = word_set("the a an this that these those our my their its his her any all each every")
_PREPOSITIONS = word_set("in at on for from by with during against")
# Verbs that turn a link round: points that are lost are not points that are had.
_LACKING = frozenset(map(stem, word_set("lose lost miss lack owe concede forfeit")))
_BEING = word_set("is are was were been")
_DOING = word_set("do does did")
_QUANTITY = {*_DETERMINERS, *NUMBERS, *english.OPERATORS, *word_set("at than of amount or")} - word_set(
    "before after since until between first last"
)
_PICKING = word_set("which what first last next previous only") | (
    english.MEASURED_BY.keys() - word_set("best better top worst worse bottom")
)
_COUNTING = word_set("many count most fewest all any")
# Nouns for one side of a division, which tables record in too many ways to be found.
_SIDES = word_set("win loss draw tie victory defeat success failure man men woman women boy girl male female")
_SORTS = word_set("category kind type level name")
_MOST_STATES = 8


def _may_mean(cell: str, word: str) -> bool:
    """`GK` for goalkeepers, `W 3-1` for won, and `Cancelled` for cancellations."""
    if code := _CODE.match(cell):
        first, second = code[0][0].lower(), code[0][1:].lower()
        return first == word[0] and second in word[1:]
    return cell[:4].lower() == word[:4]


class Leftovers:
    """The words of a question that `sql` does not stand for. `cells` gives how a column's cells start."""

    def __init__(
        self, sentence: Sentence, linked: Linked, sql: str, cells: Callable[[Column], list[str]]
    ) -> None:
        self._s, self._linked, self._cells = sentence, linked, cells
        bare = _TEXT.sub("", sql)
        self.is_of_cells = not _OVER_ROWS.search(bare)
        self._used, self._shown = self._columns_in(bare), self._columns_in(bare.partition(" FROM ")[0])
        unused = [each for each in sentence.headings if self._used.isdisjoint(each.columns)]
        named = {at for each in (*unused, *linked.values) for at in each.places} - sentence.read
        small = {at for at in sentence.unread() if self._shifts(at)}
        self.places = sorted(
            at
            for at in {*sentence.unexplained(), *named, *small}
            if at in small or not (sentence.word(at) in GRAMMAR | english.IDLE or self._is_idiom(at))
        )
        self._measures = {
            at for each in linked.headings for at in each.places if each.columns[0].sort == "number"
        }
        self._things = {at for each in (*linked.headings, *linked.tables) for at in each.places}
        self._values = {at for each in linked.values for at in each.places}

    def _columns_in(self, sql: str) -> set[Column]:
        names = set(re.findall(r"[\w.]+", sql))
        return {c for c in self._s.table.columns if not names.isdisjoint((c.name, c.value))}

    def _shifts(self, at: int) -> bool:
        before, word = self._s.word(at - 1), self._s.word(at)
        is_a_state = before in _BEING and word in ("up", "down", "out", "back")
        return is_a_state or word in _SHIFTS or stem(word) in _LACKING or bool(_DENIAL.fullmatch(word))

    def _is_idiom(self, at: int) -> bool:
        """`which one`, `the least amount of`, `took place`, `the steel category` and `directly after`."""
        before, word, after = map(self._s.word, (at - 1, at, at + 1))
        return (
            (word == "one" and before in _PICKING | {"the"})
            or (word in ("amount", "amounts") and after == "of")
            or (word == "place" and before in LIGHT_VERBS)
            or (key(word) in _SORTS and at - 1 in self._s.read)
            or (word in ("directly", "immediately", "right") and after in ("before", "after"))
            or (word, after) in (("years", "old"), ("total", "number"))
        )

    @cached_property
    def _states(self) -> list[str]:
        """The cells of the unused columns that sort rows into a few kinds, or that hold letters for words."""
        return [
            cell
            for column in self._s.table.columns
            if column not in self._used and column.sort == "text" and column.distinct > 1
            if column.distinct <= min(_MOST_STATES, column.filled - 1)
            or any(map(_CODE.match, column.samples))
            for cell in self._cells(column)
        ]

    def _is_a_state(self, word: str) -> bool:
        """Whether a column that is not used may say this word in its own way."""
        return any(_may_mean(cell, word) for cell in self._states)

    def _qualifies(self, at: int) -> bool:
        """Whether a word stands right before a heading or a table, as in `net price` and `late orders`."""
        s = self._s
        if at + 1 in self._values and not is_plural(s.word(at)):  # `operating nuclear plant`
            return next(p for p in count(at + 1) if p not in self._values) in self._things
        is_verb = s.word(at + 1).endswith("ed") or s.word(at + 1) in LIGHT_VERBS
        is_verb = is_verb or (is_plural(s.word(at)) and not is_plural(s.word(at + 1)))  # `players weigh`
        return at + 1 in self._things and not s.gaps[at + 1].strip(" -") and not is_verb

    def _lead(self, at: int) -> int:
        """The place of the word that opens a noun phrase, before its article and the cells that it names."""
        at -= 1
        while at in self._values or self._s.word(at) in english.DISTINCT | {"the", "total", "listed"}:
            at -= 1
        return at

    def _names_the_rows(self, at: int) -> bool:
        """`how many games`, `which album` and `the first song`."""
        s, word, start = self._s, self._s.word(at), self._lead(at)
        lead = s.word(start)
        if self._qualifies(at) or key(word) in _SIDES or "one row is counted" in s.doubts:
            return False
        if lead in _PICKING:
            return key(word) not in english.WHEN or any(column.is_time for column in self._shown)
        if lead == "of":  # A table that does not say what its rows are leaves that to the question.
            counted = s.word(start - 1) in ("number", "count", "many", *english.SHARES)
            return is_plural(word) and (counted or s.table.name in english.IDLE)
        return is_plural(word) and lead in _COUNTING | english.ORDERS

    def _is_the_subject(self, at: int) -> bool:
        """`this team` is the one that the table is about, and `employees` are those of `Employee ID`."""
        s, word = self._s, key(self._s.word(at))
        pointed = s.word(at - 1) in ("this", "these", "our", "my") and word not in english.WHEN
        numbered = any(
            parts[:1] == [word] and parts[1:] and (english.SERIALS | {"name"}).issuperset(parts[1:])
            for parts in (heading_keys(column.heading) for column in s.table.columns)
        )
        return (pointed or numbered) and not self._qualifies(at)

    def _is_of_the_form(self, at: int) -> bool:
        """Whether a word is in a closing sentence such as `Answer with a list.`"""
        s = self._s
        start = max((p for p in range(at + 1) if s.gaps[p].startswith((". ", "? "))), default=0)
        return start > 0 and s.word(start) in ("answer", "reply", "respond") and s.word(start + 1) == "with"

    def _ends_a_name(self, at: int) -> bool:
        """The `medals` of `gold medals`."""
        s = self._s
        if at - 1 not in s.read or s.gaps[at].strip() or self._qualifies(at):
            return False
        return at - 1 in self._measures and is_plural(s.word(at)) and not is_plural(s.word(at - 1))

    def _is_light(self, at: int) -> bool:
        """`came after A` and `did they play for`, but not `are taken`, which has nothing to lean on."""
        s = self._s
        leans = any(p in s.read or p in self._things for p in range(at + 1, len(s.words)))
        leans = leans or s.word(at + 1) in _PREPOSITIONS | {"to"} or not _DOING.isdisjoint(s.words[:at])
        return s.word(at) in LIGHT_VERBS and leans

    def _is_a_label(self, at: int) -> bool:
        """`are rated hard` and `is classed as steel`"""
        s = self._s
        label = at + 1 + (s.word(at + 1) == "as")
        return s.word(at - 1) in _BEING and s.word(at).endswith("ed") and label in self._values & s.read

    def _joins_tables(self, at: int) -> bool:
        """`singers who performed in a concert`"""
        tables = {place: name for span, name in self._linked.tables.items() for place in span.places}
        end = min((place for place in tables if place > at), default=at)
        small = (GRAMMAR | english.OPERATORS | NUMBERS.keys()).issuperset
        between = [self._s.word(p) for p in range(at + 1, end) if p not in self._s.read]
        is_verb = end > at + 1 or self._s.word(at).endswith("ing") or self._s.word(at - 1) in ("who", "that")
        return (
            end > at
            and is_verb
            and small(between)
            and any(place < at and name != tables[end] for place, name in tables.items())
        )

    def _has_a_measure(self, at: int) -> bool:
        """Whether a verb's object is a column of numbers: `scored 30 points`, `what points did A score`."""
        s = self._s
        if at - 1 in self._values:
            start = self._lead(at)
            noun = start - 1 - self._ends_a_name(start - 1)
            if s.word(start) in _DOING and noun in self._measures and noun in s.read:
                return True
        end = min((place for place in self._measures & s.read if place > at), default=at)
        between = s.words[at + 1 : end]
        return bool(between) and all(word in _QUANTITY or word[0].isdigit() for word in between)

    def _links(self, at: int) -> bool:
        """Whether a word is a verb whose meaning is in what was read."""
        if self._s.word(at - 1) in _DETERMINERS - {"that"} | _PREPOSITIONS | _COUNTING | {"of"}:
            return False
        if self._is_light(at) or self._is_a_label(at):
            return True
        return (self._joins_tables(at) or self._has_a_measure(at)) and not self._is_a_state(self._s.word(at))

    def _changes_a_cell(self, at: int) -> bool:
        """Whether a word asks for something else than the cell: `the net price`, `in euros`, `how long`."""
        s, before = self._s, self._s.word(at - 1)
        if at in self._things:
            return False
        is_asked = before == "the" and (english.SMALL | english.ORDERS).issuperset(s.words[:at])
        is_asked = is_asked and at + 1 not in self._values and s.words[0] != "who"
        is_asked = is_asked or (before in ("what", "which") and "no heading is asked for" in s.doubts)
        is_adjective = self._qualifies(at) and before in _DETERMINERS - {"that"} | {"many", "much", "of"}
        return is_asked or is_adjective or before in _PREPOSITIONS | {"how", "if"}

    @cached_property
    def noun(self) -> int | None:
        """The place of the word that is taken to name the rows."""
        return next(filter(self._names_the_rows, self.places), None)

    def telling(self, is_one_cell: bool) -> list[int]:
        """The words that could change the answer. None can narrow a lookup that finds only one value."""
        s, noun = self._s, self.noun

        def tells(at: int) -> bool:
            word = s.word(at)
            if self._shifts(at) or (at in self._linked.capitalised and word not in FRAME and s.is_free(at)):
                return True
            if at in s.for_the_amount or self._is_the_subject(at) or self._is_of_the_form(at):
                return False
            is_noun = noun is not None and key(word) == key(s.word(noun))
            if is_one_cell:
                return not is_noun and self._changes_a_cell(at)
            if is_noun:
                return self._is_a_state(word)
            return not (self._ends_a_name(at) or self._links(at))

        return list(filter(tells, self.places))
