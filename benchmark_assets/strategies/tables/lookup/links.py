"""Whether a question needs the records that a named record refers to, or those that refer to it."""

from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from benchmark_assets.strategies.tables.lookup.question import Word
from benchmark_assets.strategies.tables.lookup.schema import Schema
from benchmark_assets.strategies.tables.lookup.search import Mention, covered
from benchmark_assets.strategies.text.english import GRAMMAR, LISTING
from benchmark_assets.strategies.text.words import singular


def _same_root(typed: str, word: str) -> bool:
    """Whether two words share a root, as "supplies" and "supplier" do, or "latitude" and "lat"."""
    if typed[0] != word[0] or typed in GRAMMAR:
        return False
    shared = Prefix.similarity(typed, word)
    return singular(typed) == singular(word) or shared >= 5 or (shared == len(word) > 2 and len(typed) > 7)


class Links:
    """Decides which links to follow. A kind beside a name, as in "the part X", only introduces it."""

    def __init__(self, schema: Schema, words: Sequence[Word], mentions: Sequence[Mention]) -> None:
        self._schema = schema
        taken = covered(mentions)
        for mention in mentions:
            kind = mention.fits[0].thing.kind
            before = mention.first - 1
            if before > 0 and words[before].text in ("named", "called"):
                before -= 1
            taken.update(
                at for at in (before, mention.last + 1) if 0 <= at < len(words) and words[at].kind == kind
            )
        self._words = {at: word for at, word in enumerate(words) if at not in taken}
        self._said = {at: word.text for at, word in self._words.items() if word.text not in GRAMMAR}
        self._asks_who = any(word.text in ("who", "whom", "whos") for word in self._words.values())

    def _places(self, heading: str, strictly: bool = False) -> list[int]:
        wanted = self._schema.headings[heading]
        return [
            at
            for at, typed in self._said.items()
            for word in (wanted if len(wanted) < 2 or self._has_most(wanted) else ())
            if (typed == word if strictly else _same_root(typed, word))
        ]

    def _has_most(self, wanted: list[str]) -> bool:
        return 2 * sum(word in self._said.values() for word in wanted) >= len(wanted)

    def _asked_of(self, target: str) -> list[int]:
        """Where the question asks for something that a record of the target kind would have to tell."""
        kind = self._schema.kinds[target]
        places = [at for at, typed in self._said.items() if typed in ("name", "names", "details")]
        for field in kind.fields:
            places += self._places(field)
        for onward in kind.links:
            plural = any(word != singular(word) for word in self._schema.headings[onward])
            places += self._places(onward, strictly=plural)
        return places

    def _apart(self, label: int, asked: int) -> bool:
        """Whether two words ask about different records, unlike "price and supplier" or "team orders"."""
        low, high = sorted((label, asked))
        between = [self._words[at].text if at in self._words else "" for at in range(low + 1, high)]
        if label == asked or (len(between) <= 2 and not LISTING.isdisjoint(between)):
            return False
        return bool(between) or not (self._words[label].kind and self._words[asked].kind)

    def onward(self, kind: str) -> list[str]:
        """The labels to follow from a named record of this kind."""
        labels = []
        for label, targets in self._schema.kinds[kind].links.items():
            if places := self._places(label):
                asked = [at for target in targets for at in self._asked_of(target)]
                if self._asks_who or any(self._apart(place, at) for place in places for at in asked):
                    labels.append(label)
            elif any(self._only_told_by(target, kind) for target in targets):
                labels.append(label)
        return labels

    def _only_told_by(self, target: str, kind: str) -> bool:
        """Whether the named record lacks a field asked for: a person's floor is that of their team."""
        theirs, own = self._schema.kinds[target], self._schema.kinds[kind]
        said = {word.text for word in self._words.values() if not word.kind}
        return any(
            (wanted := self._schema.headings[heading]) and said.issuperset(wanted)
            for heading in (*theirs.fields, *theirs.links)
            if heading not in own.fields and heading not in own.links
        )

    def to_a_person(self, kind: str) -> list[str]:
        """The labels to follow one step further, since "who" asks for a name and a reference gives an ID."""
        links = self._schema.kinds[kind].links if self._asks_who else {}
        return [label for label in links if self._places(label) and label not in self._schema.kind_called]

    def backward(self, kind: str) -> list[str]:
        """The kinds asked for that refer to this one, and that it does not list itself."""
        kinds = self._schema.kinds
        asked = dict.fromkeys(word.kind for word in self._words.values() if word.kind)
        return [other for other in asked if kinds[other].leads_to(kind) and not kinds[kind].lists(other)]
