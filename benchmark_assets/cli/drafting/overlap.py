"""How much of a question's wording is its evidence's. The more it is, the more word search is flattered."""

from benchmark_assets.strategies.text.words import terms

# The mean for people's questions, as tests/benchmarks/drafted_overlap.py measures it.
PEOPLE = {"HotpotQA": 0.81, "Natural Questions": 0.61}


def overlap(question: str, evidence: str) -> float:
    """The share of the question's terms that the evidence has. Give it with its headings."""
    asked = set(terms(question))
    return len(asked.intersection(terms(evidence))) / (len(asked) or 1)
