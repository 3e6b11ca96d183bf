"""Decides whether the words around a value leave it the same value.

Two texts that share a run of terms each have a margin before and after it. A margin is refused unless a rule
here accepts it, so a modifier that no list names, in any language, still makes another value.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from benchmark_tasks.grading.dates import is_weekday
from benchmark_tasks.grading.denials import ALL_BUT, CONTRAST, implies_denial
from benchmark_tasks.grading.numbers import is_other_unit
from benchmark_tasks.grading.terms import Term, Terms, keys, terms_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = _set("a an the")
COPULAS = _set("is are was were its thats theyre")
PREPOSITIONS = _set("in on at during to from by for with as of")
_PRONOUNS = _set("it he she they i you we there that this his her their my your")
_ROUGHLY = _set("about approximately approx around roughly exactly just only total")
FUNCTION_WORDS = ARTICLES | COPULAS | PREPOSITIONS | _PRONOUNS | _ROUGHLY
FUNCTION_WORDS |= _set("has have had been do does did called named")
_TITLES = _set("mr mrs ms dr sir dame lord lady prof professor president senator")
# These change a value even where the question, the evidence or a name beside them would excuse another word.
_DENIALS = _set("not no non never neither nor none without except false wrong")
_DOUBTS = _set("or unless if whether maybe perhaps might could doubt unclear")
_LIMITS = _set(
    "before after until since ago more less fewer than over under above below minus negative plus half "
    "hundred thousand mil mille milliard dozen bc bce cr dr near next close far almost beyond outside"
)
QUALIFIERS = _set(
    "part partial full semi former ex once used yet anymore pre post anti vice deputy assistant acting "
    "junior senior jr sr"
)
_DECISIVE = _DENIALS | _DOUBTS | _LIMITS


def _stem(key: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", key)


def is_qualifier(term: Term) -> bool:
    adverb = term.key.endswith("ly") and not term.text.istitle() and term.key not in _ROUGHLY
    return term.key in QUALIFIERS or adverb


def is_decisive(term: Term) -> bool:
    if term.kind in ("bound", "symbol"):
        return True
    return term.key in _DECISIVE or is_qualifier(term) or bool(re.search("ill?i?on", term.key[:9]))


def content(terms: Terms) -> list[Term]:
    return [term for term in terms if term.key not in FUNCTION_WORDS]


def is_name(terms: Terms) -> bool:
    """Two or more words, of which the first and the last have a capital."""
    return len(terms) > 1 and all(
        term.kind == "word" and term.text[0].isupper() for term in (terms[0], terms[-1])
    )


@dataclass(frozen=True)
class Question:
    text: str

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.text)

    @cached_property
    def _stems(self) -> set[str]:
        return {_stem(each) for term in self.terms for each in (term.key, term.text.casefold())}

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(map(_stem, keys(self.terms))))

    @cached_property
    def sought(self) -> set[str]:
        """The kind of thing that is asked for: `gorge` in `Which gorge is deepest?`."""
        found = re.findall(r"\b(?:which|what|how many) (\w+)(?: (\w+))?", self.text.casefold())
        return {_stem(word) for words in found if words[0] not in FUNCTION_WORDS for word in words}

    def asks(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text, re.I))

    def has(self, term: Term) -> bool:
        return _stem(term.key) in self._stems or _stem(term.text.casefold()) in self._stems

    def has_pair(self, one: Term, other: Term) -> bool:
        return (_stem(one.key), _stem(other.key)) in self._pairs

    def alters(self, margin: Terms) -> bool:
        """Whether a margin denies, bounds or qualifies, other than in repeating a phrase of the question."""
        text = "".join(term.gap + term.text for term in margin).strip()
        contrast = CONTRAST.search(text) or ALL_BUT.search(text)
        if implies_denial(text, self.text) or (
            contrast and not self.asks(re.escape(contrast[0].strip(", ")))
        ):
            return True
        return any(
            is_decisive(term) and (term.key == "or" or after is None or not self.has_pair(term, after))
            for term, after in zip(margin, (*margin[1:], None), strict=False)
        )

    def supplies(self, margin: Terms) -> bool:
        return all(map(self.has, content(margin))) and not self.alters(margin)


@dataclass(frozen=True)
class Margins:
    """What one text has before and after the run that it shares with another."""

    before: Terms
    run: Terms
    after: Terms
    question: Question

    @property
    def is_amount(self) -> bool:
        """A number, or a range, with no unit."""
        return self.run[0].kind in ("number", "bound") and all(
            term.kind in ("number", "bound") or term.key == "to" for term in self.run
        )

    def cuts_a_word(self) -> bool:
        """Whether the run is part of a word.

        `refundable` in `non-refundable`, and `12` in `12B`, but not `3` in `3kg`.
        """
        if self.before and self.run[0].joined:
            return True
        return (
            bool(self.after)
            and self.after[0].joined
            and self.after[0].kind != "unit"
            and self.after[0].key != "utc"
        )

    def _offers_another(self, margin: Terms) -> bool:
        """Where the question names the answer among others, its words for those others are not free."""
        if not all(map(self.question.has, self.run)):
            return False
        asked = self.question.terms
        joints = [at for at, term in enumerate(asked) if term.key in ("or", "and")]
        starts = [at - 1 if at < 2 or "," in asked[at - 1].gap else at - 2 for at in joints]
        offered = {
            term.key
            for start, at in zip(starts, joints, strict=True)
            for term in content(asked[start : at + 3])
        }
        return bool(offered & set(keys(self.run)) and offered & set(keys(margin)))

    def restates_before(self) -> bool:
        """Whether the lead restates the question.

        `The bus stops at`, for `Where does the bus stop?`. A word that modifies the value is not.
        """
        *earlier, last = self.before
        opens = not earlier or earlier[-1].key in ARTICLES | COPULAS
        named = self.is_amount or _stem(last.key) in self.question.sought
        if last.key not in FUNCTION_WORDS and (
            (opens and not named) or "," in self.run[0].gap or self.question.has_pair(last, self.run[0])
        ):
            return named and self.question.supplies(self.before)
        return self.question.supplies(self.before) and not self._offers_another(self.before)

    def restates_after(self, after: Terms) -> bool:
        dangling = after and after[-1].key in PREPOSITIONS | ARTICLES and not self.question.has(after[-1])
        longer = (
            after and all(map(self.question.has, self.run)) and self.question.has_pair(self.run[-1], after[0])
        )
        if dangling or (longer and after[0].key not in FUNCTION_WORDS and after[0].text[:1].isupper()):
            return False
        return self.question.supplies(after) and not self._offers_another(after)

    def after_the_unit(self) -> Terms:
        """What follows an amount and the unit or the thing that it counts, as in `25 postcards`."""
        if not self.is_amount:
            return self.after
        for at, term in enumerate(self.after[:3]):
            counted = (
                term.kind == "word" and term.text.islower() and len(term.key) > 1 and not is_decisive(term)
            )
            is_unit = term.kind == "unit" and not is_other_unit(term, self.question.text)
            if not (is_unit or counted) or term.key in FUNCTION_WORDS | {"and"} or term.gap.strip(" -"):
                return self.after[at:]
        return self.after[3:]

    def is_sought(self, margin: Terms) -> bool:
        """Whether the question names the term. `Rhine` may stand for `Rhine Gorge` after `Which gorge?`."""
        return (
            len(margin) == 1 and _stem(margin[0].key) in self.question.sought and not is_decisive(margin[0])
        )

    def without_more_of_the_date(self) -> "Margins":
        """Drops the rest of a date. `3 March 1999` holds `1999`."""
        if not all(term.kind == "date" for term in self.run):
            return self
        before, after = list(self.before), list(self.after)
        seen = set(map(_part, self.run))
        for margin, end in ((before, -1), (after, 0)):
            while margin and (margin[end].kind == "date" or margin[end].key == "utc"):
                if _part(margin[end]) in seen:
                    break
                seen.add(_part(margin.pop(end)))
        return Margins(before, self.run, after, self.question)

    def describes_a_name(self) -> bool:
        """Whether a title precedes a name.

        `actress Dakota Johnson` and `Dr. Joseph Murray`, but not `son of Joseph Murray`.
        """
        last = self.before[-1]
        # One word may be no name, as in `head Nurse`, so it needs a title or a longer description.
        introduced = self.run[0].text.istitle() and (last.key in _TITLES or len(content(self.before)) > 2)
        if not (is_name(self.run) or introduced) or self.run[0].gap.strip(" ."):
            return False
        described = last.key in _TITLES or (last.text.islower() and last.key not in FUNCTION_WORDS)
        others = [term for term in self.before if term.key not in _TITLES]
        return (
            described and len(others) <= 4 and not self.question.alters(others) and "and" not in keys(others)
        )

    def locates_a_place(self) -> bool:
        """Whether a wider place follows.

        `Edmonton, Alberta` and `Burj Khalifa in Dubai`, where a place is asked for.
        """
        first, *rest = self.after
        wider = rest if first.key == "in" else self.after if "," in first.gap else ()
        return (
            self.question.asks("where|city|town|village|place|located")
            and self.run[-1].text[:1].isupper()
            and 0 < len(wider) <= 4
            and all(term.text[:1].isupper() and not is_decisive(term) for term in wider)
        )


def _part(term: Term) -> str:
    if is_weekday(term.key) or term.key == "utc":
        return term.key
    return re.sub(r"[\d.]+", "9", term.key).replace("9:9:9", "9:9") if not term.key.isalpha() else "month"
