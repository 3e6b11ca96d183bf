"""When `lookup` may say that nothing matches."""

from collections.abc import Iterator

from benchmark_assets.strategies.tables.lookup.cells import CellSearch, Scored
from benchmark_assets.strategies.tables.lookup.question import Question, Role, Word
from benchmark_assets.strategies.text.english import ACROSS_ROWS, MINOR, is_everyday
from benchmark_assets.strategies.text.words import singular, words


def is_across_rows(question: Question, search: CellSearch) -> bool:
    """Whether it counts, ranks, compares or rules out, so that rows which it does not name bear on it."""
    said = [word.text for word in question.words if not (word.capital or word.quoted)]
    return any(
        (word in ACROSS_ROWS and word not in search.headings)
        or (word.endswith("est") and "the" in said[max(0, at - 2) : at])
        for at, word in enumerate(said)
    )


def _is_ordinary(word: Word, held: set[str]) -> bool:
    """Whether it is a common word that no cell holds, and so a part of the asking."""
    strange = word.role is Role.LOOSE and word.text.isalpha() and not (word.readings or word.text in held)
    return strange and is_everyday(word.text)


def _names(question: Question, held: set[str]) -> Iterator[list[Word]]:
    """The runs of words that look like a name or a value."""
    run: list[Word] = []
    for word in (*question.words, None):
        inside = word is not None and (word.role is not Role.FRAME or word.quoted or word.period is not None)
        inside = inside or bool(run and word and word.capital)
        if (
            word is None
            or (word.pause and not (word.quoted or word.period))
            or not (inside or word.text in MINOR)
        ):
            run = [each for each in run if not _is_ordinary(each, held)]
            if len(run) > 2 or any(each.role is Role.BOUND or each.period for each in run):
                yield run
            run = []
        if word is not None and inside:
            run.append(word)


def is_absent(question: Question, search: CellSearch, ranked: list[Scored]) -> bool:
    """Whether a question that names no record asks for one thing, which no row has.

    It must give a name or a value that no row holds, and no cell apart from that. Or else nothing in it
    may touch the data.
    """
    if is_across_rows(question, search) or search.compared:
        return False
    held = {word for at, word in enumerate(search.said) if search.rows_with(at)}
    names = [{singular(word.text) for word in run} for run in _names(question, held)]
    if not names:
        return not (search.headings or any(each.score >= 0.3 for each in ranked))
    inside = set().union(*names)
    for each in ranked:
        given = {singular(word) for at in each.whole for word in words(search.said[at])}
        if each.under_heading or given - inside - MINOR or any(name <= given for name in names):
            return False
        for cell in (each.record.name, *each.record.fields.values()) if each.score else ():
            if any(map(set(map(singular, words(cell))).issuperset, names)):
                return False
    return True
