"""Has a question put in other words by a model that is not shown the passage.

The more of its evidence's words a question has, the more word search is flattered.

The new question is kept if it copies less, and has the same names, numbers and question word.
"""

import re
from dataclasses import replace

from benchmark_assets.cli.drafting import checks
from benchmark_assets.cli.drafting.mix import Kept
from benchmark_assets.cli.drafting.prompt import read_text, text_request
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.chat import Request

_WORD = re.compile(r"\w+(?:[.,'’-]\w+)*")
_ASKING = re.compile(r"\b(?:who|when|where|why|how \w+|what|which)\b", re.I)
_FEWEST_COPIED = 2

# The mean `overlap` of people's questions, as tests/benchmarks/drafted_overlap.py measures it.
PEOPLE = {"HotpotQA": 0.81, "Natural Questions": 0.61}


def overlap(question: str, evidence: str) -> float:
    """The share of the question's terms that the evidence, with its headings, has."""
    asked = set(terms(question))
    return len(asked.intersection(terms(evidence))) / (len(asked) or 1)


def _fixed(question: str) -> set[str]:
    """The terms of its names and numbers, which no rewording may change."""
    return {term for word in _WORD.findall(question)[1:] if not word.islower() for term in terms(word)}


def _sought(question: str) -> str:
    found = _ASKING.search(question)
    return found[0].lower().replace("which", "what") if found else ""


def request(kept: Kept) -> Request | None:
    """None for a question that is in its own words already."""
    question, theirs = kept.draft.question, set(terms(kept.seen))
    copied = [word for word in _WORD.findall(question) if word.islower() and theirs.intersection(terms(word))]
    if len(copied) < _FEWEST_COPIED:
        return None
    return text_request("reword", "question", question=question, copied=", ".join(dict.fromkeys(copied)))


def reworded(kept: Kept, reply: str) -> Kept | None:
    """None unless it copies less, and still asks for the same kind of thing about the same names."""
    old, new = kept.draft.question, read_text(reply, "question")
    draft = kept.draft.model_copy(update={"question": new})
    same = _fixed(old) <= set(terms(new)) and _fixed(new) <= set(terms(old)) and _sought(old) == _sought(new)
    better = 0 < overlap(new, kept.seen) < overlap(old, kept.seen)
    return replace(kept, draft=draft) if same and better and not checks.wording_fault(draft) else None
