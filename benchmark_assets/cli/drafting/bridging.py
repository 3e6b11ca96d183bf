"""Makes a question need two passages: a name in it gives way to what another passage says of that name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmark_assets.cli.drafting import checks
from benchmark_assets.cli.drafting.mix import Kept
from benchmark_assets.cli.drafting.prompt import Excerpt, read_text, text_request
from benchmark_assets.cli.drafting.sample import statements
from benchmark_assets.strategies.prose.passages.text import names
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.record import Record

_MOST_SECTIONS = 6  # a name that more sections hold, such as a country's, leads to none of them
_MOST_WORDS = 16


@dataclass(frozen=True)
class Bridge:
    """`clue` is a sentence of another section that has the `name`."""

    name: str
    clue: Excerpt

    def request(self) -> Request:
        return text_request("describe", "description", name=self.name, **vars(self.clue))


def bridge(kept: Kept, passages: Sequence[Record]) -> Bridge | None:
    """By the question's longest name that another section speaks of, without giving the answer."""
    for name in sorted(names(kept.draft.question.partition(" ")[2]), key=len, reverse=True):
        name = re.sub(r"['’]s$", "", name)
        if name not in kept.seen or not terms(name):
            continue
        # A section that is headed by the name would give it away.
        others = [each for each in passages if name in each.shown and name not in each.name]
        if len({each.name for each in others}) > _MOST_SECTIONS:
            continue
        for passage in (each for each in others if not any(quote in each.shown for quote in kept.evidence)):
            for clue in statements(passage, 0):
                if name in names(clue.sentence) and not checks.as_quoted(kept.draft.answer, clue.sentence):
                    return Bridge(name, clue)
    return None


def bridged(kept: Kept, across: Bridge, reply: str) -> Kept | None:
    """None unless the description hides the name, and rests on what only the other passage says."""
    description, clue = read_text(reply, "description").rstrip("."), across.clue
    said, there = set(terms(description)), f"{clue.section}\n{clue.sentence}"
    grounded = said.intersection(terms(there))
    if (
        not description.lower().startswith("the ")
        or len(description.split()) > _MOST_WORDS
        or said.issuperset(terms(across.name))
        or len(grounded.difference(terms(kept.seen))) < 2
        or len(grounded) < len(said) * 2 / 3
    ):
        return None
    named = re.compile(rf"(?:\b[Tt]he )?(?<!\w){re.escape(across.name)}(?!\w)")
    question, count = named.subn(lambda _: f"t{description[1:]}", kept.draft.question)
    draft = kept.draft.model_copy(update={"question": question})
    if count != 1 or checks.wording_fault(draft):
        return None
    return replace(
        kept,
        draft=draft,
        document=kept.document if clue.document == kept.document else "",
        evidence=[clue.sentence, *kept.evidence],
        headings=f"{clue.section}\n{kept.headings}",
        passages=2,
    )
