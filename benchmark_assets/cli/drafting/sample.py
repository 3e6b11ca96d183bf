"""Which sentences to ask about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from benchmark_assets.cli.drafting.prompt import Excerpt
from benchmark_assets.strategies.prose.passages.text import sentences
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.ordering import in_turns

_FEWEST_TERMS, _MOST_CHARACTERS = 4, 400
_STATEMENT = re.compile(r"[.!。\uff01][\"'”’)\]\d\[]*$")
# Contents pages, addresses, bibliographies and small print.
_APPARATUS = re.compile(r"(?:\. ?){4}|://|www\.|©|\bdoi:|\bpp\. ?\d|all rights reserved", re.I)


def _states_something(sentence: str) -> bool:
    return (
        len(sentence) <= _MOST_CHARACTERS
        and bool(_STATEMENT.search(sentence))
        and not _APPARATUS.search(sentence)
        and sum(term.isalpha() for term in terms(sentence)) >= _FEWEST_TERMS
    )


def statements(passage: Record, seed: int) -> Iterator[Excerpt]:
    """Its sentences that state something, in a seeded order."""
    text = body(passage)
    if re.search(r"[\x00-\x08\x0e-\x1f]", text):  # a task file may not hold these
        return
    texts = ["", *(text[start:end].strip() for start, end in sentences(text))]
    for at in Random(f"{seed} {passage.id}").sample(range(1, len(texts)), len(texts) - 1):
        if _states_something(texts[at]):
            before = texts[at - 1] if len(texts[at - 1]) <= _MOST_CHARACTERS else ""
            yield Excerpt(passage.fields["document"], passage.name[:_MOST_CHARACTERS], before, texts[at])


def excerpts(passages: Sequence[Record], seed: int) -> Iterator[Excerpt]:
    """One from each document in turn, and within a document one from each passage. None comes twice."""
    documents: dict[str, list[Record]] = defaultdict(list)
    for passage in Random(seed).sample(passages, len(passages)):
        documents[passage.fields["document"]].append(passage)
    seen = set()
    for excerpt in in_turns(in_turns(statements(each, seed) for each in own) for own in documents.values()):
        if excerpt.sentence not in seen:
            seen.add(excerpt.sentence)
            yield excerpt
