"""Which of the possible mentions the question means."""

import re
from collections.abc import Iterable, Iterator

from benchmark_assets.strategies.tables.lookup.fit import Fit, is_dragged_in
from benchmark_assets.strategies.tables.lookup.index import Index
from benchmark_assets.strategies.tables.lookup.question import Question, Role, Word
from benchmark_assets.strategies.tables.lookup.search import Mention, covered
from benchmark_assets.strategies.text.english import LISTING, MINOR

_EACH_MENTION = 0.05
_ID = re.compile(r"[\w-]+:[^\s,;]*\w")


def typed_ids(question: Question, index: Index) -> Iterator[Mention]:
    """IDs written in full, such as `part:17`."""
    for match in _ID.finditer(question.text) if ":" in question.text else ():
        inside = [at for at, word in enumerate(question.words) if match.start() <= word.start < match.end()]
        if inside and (found := index.locate(match[0].removesuffix("'s"))):
            yield Mention(inside[0], inside[-1], [Fit(index.thing(found[0]), len(inside) + 1)], found[1])


def _overreaches(mention: Mention, exact: Mention, words: list[Word]) -> bool:
    """Whether a mention is only an exact name and the ordinary words that stand beside it."""
    if not mention.first <= exact.first <= exact.last <= mention.last:
        return False
    name = words[exact.first : exact.last + 1]
    beside = words[mention.first : exact.first] + words[exact.last + 1 : mention.last + 1]
    if not (beside := [word for word in beside if word.text not in MINOR]):
        return False
    # With no capitals to show where it ends, "family yoga, open" may well be Open Family Yoga.
    set_apart = any(word.capital or word.quoted for word in name)
    return any(word.role is Role.BOUND for word in name) and all(
        is_dragged_in(word, mention.fits[0]) and (set_apart or word.everyday) for word in beside
    )


def _without_overreach(mentions: list[Mention], words: list[Word]) -> list[Mention]:
    """Drops guessed, reordered or partial matches that only extend a name given whole and exactly."""
    exact = [
        each for each in mentions if not ((best := each.fits[0]).omitted or best.guessed or best.reordered)
    ]
    return [each for each in mentions if not any(_overreaches(each, other, words) for other in exact)]


def _explain_most(mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that gain the most together without overlapping."""
    best: list[tuple[int, float, list[Mention]]] = [(-1, 0.0, [])]
    for mention in sorted(mentions, key=lambda mention: mention.last):
        _, gain, chosen = next(entry for entry in reversed(best) if entry[0] < mention.first)
        if (gain := gain + mention.fits[0].gain - _EACH_MENTION) > best[-1][1] + 1e-9:
            best.append((mention.last, gain, [*chosen, mention]))
    return best[-1][2]


def _runs_on(mention: Mention, links: list[Word], beyond: Mention | None, question: Question) -> bool:
    """Whether the name typed goes on past the small words beside a mention, into the words beyond."""
    best = mention.fits[0]
    if all(word.quoted and not word.pause for word in links) and question.words[mention.first].quoted:
        return True
    both_whole = best.whole and beyond is not None and beyond.fits[0].whole
    if any(question.text[word.start] == "&" for word in links):
        return not both_whole
    if any(word.text == "and" for word in links) and beyond and beyond.fits[0].whole:
        return False
    said = [word.text for word in question.words[mention.first : mention.last + 1]]
    return any(
        all(each.thing.words.count(word.text) > said.count(word.text) for word in links)
        for each in mention.fits
    )


def _without_fragments(chosen: list[Mention], question: Question) -> list[Mention]:
    """Drops matches with part of a longer name: "Bank of Narnia" does not name the Bank of England."""
    words = question.words
    owner = {at: mention for mention in chosen for at in mention.places}
    fragments: list[Mention | None] = []
    for mention in chosen:
        for edge, step in ((mention.first, -1), (mention.last, 1)):
            at, links = edge + step, []
            while 0 <= at < len(words) and at not in owner and words[at].text in MINOR:
                links.append(words[at])
                at += step
            if not links or not 0 <= at < len(words) or not (at in owner or words[at].role is Role.BOUND):
                continue
            paused = any(word.pause for word in words[min(at, edge) + 1 : max(at, edge) + 1])
            if not paused and _runs_on(mention, links, owner.get(at), question):
                fragments += [mention, owner.get(at)]
    return [mention for mention in chosen if mention not in fragments]


def _firmness(mention: Mention, words: list[Word]) -> int:
    span, best = words[mention.first : mention.last + 1], mention.fits[0]
    named = [word for word in span if word.role is not Role.FRAME]
    if mention.record is not None or any(word.capital or word.quoted for word in named):
        return 3
    if not named:
        return 0 if len(span) == 1 else 1
    if len(span) == 1 and span[0].everyday and not best.whole:
        return 0
    return 3 if len(named) > 1 or (best.whole and not best.guessed) else 2 if best.whole else 1


def _listed_with(one: Mention, other: Mention, words: list[Word]) -> bool:
    between = words[min(one.last, other.last) + 1 : max(one.first, other.first) + 1]
    return 0 < len(between) <= 4 and (
        any(word.text in LISTING or word.text in ("to", "from", "at") for word in between[:-1])
        or (len(between) == 1 and between[0].pause)
    )


def _without_strays(chosen: list[Mention], words: list[Word]) -> list[Mention]:
    """Drops everyday words that happen to be in a name, if the question has anything firmer."""
    taken = covered(chosen)
    unmatched = [word for at, word in enumerate(words) if word.role is Role.BOUND and at not in taken]
    firmness = [_firmness(mention, words) for mention in chosen]
    surely = any(word.capital or word.quoted for word in unmatched) or len(unmatched) > 1
    named_in_vain = 2 if surely else 1 if unmatched else 0
    needed = min(2, max([named_in_vain, *firmness]))
    firm = [mention for mention, level in zip(chosen, firmness, strict=True) if level >= needed]
    return [
        mention
        for mention, level in zip(chosen, firmness, strict=True)
        if level >= needed or (level and any(_listed_with(mention, other, words) for other in firm))
    ]


def choose(mentions: Iterable[Mention], question: Question) -> list[Mention]:
    chosen = _explain_most(_without_overreach(list(mentions), question.words))
    return _without_strays(_without_fragments(chosen, question), question.words)
