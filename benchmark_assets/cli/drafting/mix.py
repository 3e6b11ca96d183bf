"""Turns drafts into a balanced mix of short-text, true-or-false and choice tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from benchmark_assets.cli.drafting.prompt import WRONG_ANSWERS, Draft, filled

Row = dict[str, str | list[str]]


@dataclass(frozen=True)
class Kept:
    """`document` is empty where the evidence is in two. `headings` are those above the evidence."""

    draft: Draft
    document: str
    evidence: Sequence[str]
    headings: str = ""
    passages: int = 1

    @property
    def seen(self) -> str:
        return "\n".join([self.headings, *self.evidence])


def _balanced(values: int, count: int, random: Random) -> list[int]:
    """Each value as often as another, give or take one, in no order."""
    first = random.randrange(values)
    return random.sample([(first + at) % values for at in range(count)], count)


def _choice(draft: Draft, place: int) -> Row:
    choices = [*draft.wrong[:place], draft.answer, *draft.wrong[place:]]
    # The one choice with a capital, or without one, would stand out.
    if len({choice[0].isupper() for choice in choices if choice[0].isalpha()}) > 1:
        choices = [choice[0].upper() + choice[1:] for choice in choices]
    return {
        "type": "choice",
        "question": draft.question,
        "choices": choices,
        "answer": ascii_uppercase[place],
    }


def _boolean(draft: Draft, true: int) -> Row:
    question = filled("boolean", question=draft.question, answer=draft.answer if true else draft.wrong[0])
    return {"type": "boolean", "question": question, "answer": "true" if true else "false"}


def mixed(kept: Sequence[Kept], seed: int) -> list[Row]:
    """A third of each type, as far as there are wrong answers. The shortest answers are asked as text."""
    random, third = Random(seed), len(kept) // 3
    drafts = sorted((each.draft for each in kept), key=lambda draft: -len(draft.answer.split()))
    choices = [draft for draft in drafts if len(draft.wrong) == WRONG_ANSWERS][:third]
    booleans = [draft for draft in drafts if draft.wrong and draft not in choices][:third]
    booleans = booleans[: len(booleans) // 2 * 2]
    rows: dict[Draft, Row] = {
        draft: {"type": "text", "question": draft.question, "answer": draft.answer} for draft in drafts
    }
    rows |= zip(
        choices, map(_choice, choices, _balanced(WRONG_ANSWERS + 1, len(choices), random)), strict=True
    )
    rows |= zip(booleans, map(_boolean, booleans, _balanced(2, len(booleans), random)), strict=True)
    return [
        {
            "id": f"q{number:02}",
            **rows[each.draft],
            "evidence": list(each.evidence),
            **({"document": each.document} if each.document else {}),
            "behaviour": "model-labelled",
            "origin": "drafted",
        }
        for number, each in enumerate(kept, 1)
    ]
