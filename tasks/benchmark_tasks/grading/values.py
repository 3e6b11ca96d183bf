"""Compares one text with one accepted answer.

Spelling does not count: case, punctuation, a leading article, `1.2k` for 1,200, `third` for 3, or a gloss as
in `Italy (ITA)`. Signs, bounds, leading zeros and the order of a range do, and so do units, unless they
convert exactly. Only a quotient of 12 or more digits may be rounded, to two or more decimals.

A word that is added or left out makes another value, unless it says nothing new: a small word, one of the
question's, what a number counts, or more of a date. A span of prose may also be a wider cut of its evidence,
lose a title, middle name or region, shrink to three or more initials or, from three words up, gain or lose
half as many at its ends. A denial, a bound, an alternative or a qualifier such as `former` always counts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from benchmark_tasks.grading.dates import is_weekday
from benchmark_tasks.grading.denials import denies
from benchmark_tasks.grading.leads import leads_in
from benchmark_tasks.grading.margins import (
    ARTICLES,
    COPULAS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    Margins,
    Question,
    content,
    is_decisive,
    is_name,
)
from benchmark_tasks.grading.numerals import plain, same_number
from benchmark_tasks.grading.replies import CITATION
from benchmark_tasks.grading.terms import (
    Term,
    Terms,
    in_unit,
    keys,
    normalized,
    number_of,
    same_terms,
    terms_of,
)

TRUTHS = {"yes": "true", "no": "false", "true": "true", "false": "false"}
MOST_EXTRA_CHARACTERS = 400
LONG_SPAN = 3

_GLOSS = re.compile(r"(.*\S) ?\(([^()]+)\)\.?", re.S)
_UNSOURCED = re.compile(r"(?<=\S) ?\[ ?citation needed ?\]")
_INNER_MARK = re.compile(r"(?<=[^\W\d])[-.](?=[^\W\d])")
_LABELS = r"versions?|releases?|sections?|clauses?|chapters?|firmware"
_PLACING = {"in", "on", "at", "during"}


def _without_article(terms: Terms) -> Terms:
    """`A` is a word of `A Team` and of `A-1`, but no word of `A valve`."""
    if len(terms) < 2 or terms[0].key not in ARTICLES or terms[1].gap.strip(" \"'*"):
        return terms
    lettered = terms[0].text == "A" and not (terms[1].kind == "word" and terms[1].text.islower())
    return terms if lettered or terms[1].joined else terms[1:]


def _is_rounded(one: Term, other: Term) -> bool:
    first, second = number_of(one), number_of(other)
    return first is not None and second is not None and first != second and same_number(first, second)


def _in_unit_of(said: Terms, gold: Terms) -> Terms:
    """`3000 g` as `3 kg`, where the answer is one amount in kilograms."""
    if [term.kind for term in gold] == ["number", "unit"]:
        for at, (number, unit) in enumerate(pairwise(said)):
            if unit.key != gold[1].key and (amount := in_unit(number, unit, gold[1])) is not None:
                return [*said[:at], replace(number, key=plain(amount)), gold[1], *said[at + 2 :]]
    return said


def _as_initials(terms: Terms, other: Terms) -> Terms:
    """`National Basketball Association` as `NBA`, where the other text ends so. Two letters fit too much."""
    short = other[-1].text
    if len(short) < 3 or not (short.isalpha() and short.isupper()):
        return terms
    words = [at for at, term in enumerate(terms) if term.key not in FUNCTION_WORDS | {"and"}][-len(short) :]
    spelt = "".join(terms[at].text[:1] for at in words) == short and words[-1] == len(terms) - 1
    return [*terms[: words[0]], replace(other[-1], gap=terms[words[0]].gap)] if spelt else terms


def _is_abbreviation(short: str, long: str) -> bool:
    letters = iter(long.upper())
    return (
        short.isupper()
        and len(short) > 1
        and short[0] == long[0].upper()
        and all(c in letters for c in short)
    )


def _unglossed(text: str, prose: bool) -> Iterator[str]:
    """`20.6 km (12.8 mi)`, `Italy (ITA)` and `Al Gore (D)` say one thing twice. `Paid (in part)` does not."""
    if not (found := _GLOSS.fullmatch(text)):
        return
    head, gloss = terms_of(found[1]), terms_of(found[2].strip())
    if not head or not gloss or any(is_decisive(term) and term.key != "to" for term in gloss):
        return
    measured = all([term.kind for term in each[-2:]] == ["number", "unit"] for each in (head, gloss))
    if (measured and head[-1].key != gloss[-1].key) or _is_abbreviation(found[2].strip(), found[1]):
        yield from (found[1],) if denies(found[1], "") else (found[1], found[2])
    elif is_name(head) and (prose or (found[2].isupper() and found[2].strip().isalpha())):
        yield found[1]


def _has_other_names(one: Terms, other: Terms) -> bool:
    """`Amélie Simone Mauresmo` and `Amélie Mauresmo`."""
    short, long = sorted((one, other), key=len)
    middle = all(term.text[:1].isupper() and not is_decisive(term) for term in long[1:-1])
    spaced = not any(term.gap.strip(' ."') for term in long[1:])
    return (
        len(short) == 2 < len(long) <= 4
        and is_name(long)
        and middle
        and spaced
        and same_terms(short, (long[0], long[-1]))
    )


@dataclass(frozen=True)
class Comparison:
    """With `prose`, an answer is a span of running text, whose ends someone chose. `quotes` is that text.

    With `sentence`, what is said may be a sentence of the model's own that ends in the value.
    """

    asked: str
    prose: bool = False
    quotes: tuple[str, ...] = ()
    sentence: bool = False

    @cached_property
    def question(self) -> Question:
        return Question(self.asked)

    def same(self, said: str, answer: str) -> bool:
        if len(said) > 2 * len(answer) + MOST_EXTRA_CHARACTERS:
            return False
        said, answer = normalized(said), normalized(answer)
        if said.casefold() == answer.casefold() and not re.search(r"\d", answer):
            return True
        if said.casefold().rstrip(".") in TRUTHS and answer.casefold() in TRUTHS:
            return TRUTHS[said.casefold().rstrip(".")] == TRUTHS[answer.casefold()]
        if not (CITATION.search(said) and CITATION.search(answer)):
            said, answer = (
                re.sub(rf"(?<=\S) ?{CITATION.pattern}(?=\W*$)", "", each) for each in (said, answer)
            )
        said, answer = (_UNSOURCED.sub("", each) for each in (said, answer))
        pairs = [
            (said, answer),
            (_INNER_MARK.sub("", said), _INNER_MARK.sub("", answer)),
            *((each, answer) for each in _unglossed(said, self.prose)),
            *((said, each) for each in _unglossed(answer, self.prose)),
        ]
        if "@" in answer:
            del pairs[1]
        if self.prose:
            pairs.append((said.removesuffix("'s"), answer.removesuffix("'s")))
        return any(self._same(terms_of(one), terms_of(other)) for one, other in dict.fromkeys(pairs))

    def _spelt(self, terms: Terms, gold: Terms) -> Terms:
        """Version 3.10 is not 3.1. In prose, a common noun is the same in the plural."""
        if self.question.asks(_LABELS) or (len(gold) == 2 and gold[0].kind == "word"):
            terms = [replace(t, key=t.text) if re.fullmatch(r"\d+\.\d+0", t.text) else t for t in terms]
        if self.prose:
            common = {
                term.key.removesuffix("s")
                for term in content(gold)
                if term.text.islower() and term.key.isalpha()
            }
            terms = [
                replace(t, key=t.key[:-1]) if t.key[3:].endswith("s") and t.key[:-1] in common else t
                for t in terms
            ]
        return terms

    def _same(self, said: Terms, gold: Terms) -> bool:
        said, gold = (self._spelt(_without_article(each), gold) for each in (said, gold))
        if not said or not gold:
            return False
        said = _in_unit_of(said, gold)
        if self.prose:
            said, gold = _as_initials(said, gold), _as_initials(gold, said)
        if same_terms(said, gold) or (self.prose and _has_other_names(said, gold)):
            return True
        said = [gold[0] if _is_rounded(term, gold[0]) else term for term in said]
        return any(self._agree(*pair) for pair in self._runs(said, gold))

    def _runs(self, said: Terms, gold: Terms) -> Iterator[tuple[Margins, Margins]]:
        """Each place where the reply has the longest run of terms that the two share."""
        _, start, size = SequenceMatcher(None, keys(said), keys(gold), autojunk=False).find_longest_match()
        run = gold[start : start + size]
        if not (content(run) or size == len(gold)):
            return
        expected = Margins(gold[:start], run, gold[start + size :], self.question)
        for at in range(len(said) - size + 1):
            if same_terms(said[at : at + size], run):
                given = Margins(said[:at], said[at : at + size], said[at + size :], self.question)
                yield given, expected

    def _agree(self, given: Margins, expected: Margins) -> bool:
        if given.cuts_a_word() or expected.cuts_a_word() or _replaces(given, expected):
            return False
        if not content(expected.run) and (given.after or not self.sentence):
            return False
        return self._may_leave_out(expected) and self._may_add(given.without_more_of_the_date())

    def _may_leave_out(self, gold: Margins) -> bool:
        before, after = gold.before, gold.after_the_unit()
        if gold.run[0].kind == "date":
            before = [term for term in before if not is_weekday(term.key)]
            after = [term for term in after if term.key not in ("0:0", "utc")]
        if not self.prose:
            town = (
                bool(after)
                and not self.question.sought.isdisjoint({"city", "town"})
                and gold.locates_a_place()
            )
            labelled = not before or (gold.is_amount and gold.is_sought(before))
            return labelled and (not after or gold.is_sought(after) or town)
        return self._is_long_span(gold) or (
            (not before or gold.restates_before() or gold.describes_a_name())
            and (gold.restates_after(after) or gold.locates_a_place())
        )

    def _may_add(self, said: Margins) -> bool:
        if self.prose and (self._is_long_span(said) or self._is_wider_cut(said)):
            return True
        before = not said.before or said.restates_before() or (self.sentence and self._leads_in(said))
        before = before or (self.prose and self.question.asks("who|whom") and said.describes_a_name())
        # Only the evidence tells `Dallas, Texas` from the two guesses `Dallas, Austin`.
        located = self.prose and bool(said.after) and said.locates_a_place()
        located = located and (said.after[0].key == "in" or self._is_quoted(said))
        after = located or said.restates_after(said.after_the_unit())
        return before and (after or (self.sentence and not said.before and self._is_predicate(said.after)))

    def _adds_no_claim(self, margin: Terms) -> bool:
        """No denial, bound or qualifier, and no further number or item."""
        new = [term for term in margin if not self.question.has(term)]
        listed = "and" in keys(margin) or any(set(term.gap) & set(",;\n") for term in margin)
        return not (self.question.alters(margin) or listed or any(t.kind in ("number", "date") for t in new))

    def _is_long_span(self, text: Margins) -> bool:
        """A phrase of several words marks one passage, though it start or end a little sooner."""
        shared, extra = len(content(text.run)), len(content([*text.before, *text.after]))
        return (
            shared >= max(LONG_SPAN, 2 * extra)
            and any(term.kind == "word" and term.text.islower() for term in content(text.run))
            and self._adds_no_claim(text.before)
            and self._adds_no_claim(text.after)
        )

    def _is_quoted(self, said: Margins) -> bool:
        """The evidence has the answer only inside these same words."""
        whole, run = keys([*said.before, *said.run, *said.after]), keys(said.run)
        places = [
            text[max(at - len(said.before), 0) :][: len(whole)]
            for text in (keys(terms_of(quote)) for quote in self.quotes)
            for at in range(len(text))
            if text[at : at + len(run)] == run
        ]
        return set(places) == {whole}

    def _is_wider_cut(self, said: Margins) -> bool:
        short = len(content([*said.before, *said.after])) <= 4 and not set(said.run[0].gap) & set(",;")
        return short and self._is_quoted(said) and all(map(self._adds_no_claim, (said.before, said.after)))

    def _leads_in(self, said: Margins) -> bool:
        counts = said.run[0].kind == "number" and self._adds_no_claim(said.before)
        return leads_in(said, self.quotes, counts)

    def _is_predicate(self, after: Terms) -> bool:
        """`is the last stop of the day`."""
        return (
            len(after) > 2
            and after[0].key in COPULAS
            and after[1].key == "the"
            and self._adds_no_claim(after)
        )


def _replaces(given: Margins, expected: Margins) -> bool:
    """Whether each has its own word in one place: `9 weeks` for `9 months`, `to Oslo` for `from Oslo`."""
    sides = ((given.before[::-1], expected.before[::-1]), (given.after, expected.after))
    for margins in sides:
        one, other = (next((term.key for term in each if term.key not in ARTICLES), "a") for each in margins)
        if not {one, other} & FUNCTION_WORDS or (
            one != other and {one, other} <= PREPOSITIONS and not {one, other} <= _PLACING
        ):
            return True
    return False
