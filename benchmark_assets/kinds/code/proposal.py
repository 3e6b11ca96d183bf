"""Recognises a repository, and proposes a suite for it."""

from pathlib import Path
from typing import Any

from benchmark_assets.kinds.code import sample
from benchmark_assets.kinds.code.capture import commits_before, committed
from benchmark_assets.kinds.code.repository import language_of
from benchmark_assets.kinds.code.suite import CodeSuite
from benchmark_tasks.suites.proposal import Proposal

COMMITS_BACK = 10


def recognises(data: Path) -> bool:
    """A repository may hold only documents or tables."""
    return data == sample.PATH or any(map(language_of, committed(data)))


def propose(given: dict[str, Any]) -> Proposal:
    suite = CodeSuite(**given)
    if suite.data.exists():  # the sample is made when it is read
        suite = suite.model_copy(update={"base": f"HEAD~{min(COMMITS_BACK, commits_before(suite.data))}"})
    capture = suite.capture()
    base, head = (capture.provenance[end][:12] for end in ("base", "head"))
    files = sum(each.kind == "file" for each in capture.records)
    settings = (
        ("base", base, f"{suite.base or 'HEAD~1'} today; changes are counted from here"),
        ("tasks_per_behaviour", suite.tasks_per_behaviour, "of each of five types"),
    )
    said = f"Read {given['data']} as a git repository: {files:,} files at commit {head}."
    return Proposal(suite, capture, settings, said)
