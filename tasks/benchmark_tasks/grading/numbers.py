"""The numbers that a reply states."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from benchmark_tasks.grading.gradable import Gradable
from benchmark_tasks.grading.numerals import ORDINALS, POWERS, same_number
from benchmark_tasks.grading.replies import CITATION, affirmed, without_bullet
from benchmark_tasks.grading.terms import Term, Terms, in_unit, signed, terms_of
from benchmark_tasks.grading.units import DIMENSION, unit_named

_ID = re.compile(r"\b[^\W\d]\w*:\w+")
_EQUALS = re.compile(r"(?<![<>!])=(?!<)")
_EASTERN_POWERS = tuple("百千万萬亿億만억")
_NOTHING = Term("", "word")


def _dimensions(unit: str, detail: str) -> set[str]:
    return (
        {DIMENSION[detail or each] for each in ("£", "lb")}
        if unit == "pound"
        else {DIMENSION.get(unit, "money")}
    )


def _asked_units(question: str) -> list[tuple[str, str]]:
    return [
        found
        for before, term in pairwise(terms_of(question))
        if (before.key in ("in", "many") or "(" in term.gap) and (found := unit_named(term.text))
    ]


def is_other_unit(unit: Term, question: str) -> bool:
    """Whether the question asks for one unit, as in `How many kg?`, and this is another of its dimension."""
    named = _asked_units(question)
    rivals = {each[0] for each in named if _dimensions(*each) & _dimensions(unit.key, unit.detail)}
    return unit.kind == "unit" and bool(rivals) and unit.key not in rivals


def _stated(terms: Terms) -> Iterator[tuple[Term, Term]]:
    """Each number with the term after it. A bound, a year's `before` and the digits of a code state none."""
    for before, term, after in zip((_NOTHING, *terms), terms, (*terms[1:], _NOTHING), strict=False):
        dated = before.key in ("before", "after") and re.fullmatch(r"[12]\d{3}", term.text)
        coded = (before.kind == "word" and before.text.isascii() and term.gap in ("", "-")) or (
            after.kind == "symbol" and after.key in "-^"
        )
        coded = coded or (after.joined and after.key.startswith(_EASTERN_POWERS))
        if term.kind == "number" and not (before.kind == "bound" or before.key == "±" or dated or coded):
            yield term, after


def quantities(text: str, question: str = "") -> set[Decimal]:
    """Those in digits if there are any, or else those in words, or else ordinals, or else a date's year.

    An amount in another unit than the question's counts only alone, and if it converts exactly.
    """
    terms = terms_of(_ID.sub(" ", text))
    stated = list(_stated(terms))
    in_digits = [each for each in stated if re.search(r"\d", each[0].text)]
    cardinals = [each for each in stated if each[0].text.casefold() not in ORDINALS]
    if not stated:
        dated = {term.key for term in terms if term.kind == "date"}
        spelt = any(key.isalpha() for key in dated) and re.search(r"\byear\b|\bwhen\b", question, re.I)
        return {Decimal(key) for key in dated if key.isdigit() and spelt}
    if len(stated) == 1 and stated[0][1].kind == "unit" and is_other_unit(stated[0][1], question):
        units = (Term(key, "unit", detail=detail) for key, detail in _asked_units(question))
        return {amount for unit in units if (amount := in_unit(*stated[0], unit)) is not None}
    # `How many million?` may be answered with `4.5 million`.
    scales = {word: power for word, power in POWERS.items() if re.search(rf"(?:in|many) {word}", question)}
    return {
        Decimal(term.key).scaleb(-power)
        if (power := scales.get(term.text.split()[-1]))
        else Decimal(term.key)
        for term, after in in_digits or cardinals or stated
        if not (after.kind == "unit" and is_other_unit(after, question))
    }


def numbers(task: Gradable, text: str) -> set[str]:
    """The numbers that a text offers as the answer. A right one is spelt as the task spells it."""
    text = _EQUALS.split(without_bullet(text))[-1]
    text = signed(text)
    if len(text.split()) > 1:
        text = affirmed(CITATION.sub("", text), task.question)
    said = quantities(text, task.question)
    said = said - quantities(task.question) if len(said) > 1 else said
    return {task.answer[0] if same_number(each, Decimal(task.answer[0])) else str(each) for each in said}
