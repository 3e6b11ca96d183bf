"""The share of a question's words that its evidence has, for people's questions.

python tests/benchmarks/drafted_overlap.py hotpotqa/questions.jsonl nq/questions.jsonl

Words are stemmed, without stop words. On the tuning parts, the mean is 0.81 for HotpotQA (125 questions) and
0.61 for Natural Questions (699). Twelve drafts by Granite 350M from HotpotQA's passages had 0.71, down from
0.75 before rewording.
"""

import sys
from pathlib import Path
from statistics import fmean

from retrieval_setup import header, row

from benchmark_assets.cli.drafting.rewording import overlap
from benchmark_assets.strategies.prose.passages.text import sentences
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.question_sets.layout import read_questions


def overlaps(questions: Path) -> list[float]:
    """With no evidence given, it is the sentence that holds the answer and most of the question's words."""
    tasks, found = read_questions(questions, "tuning"), []
    passages = DocumentsSuite(kind="documents", data=questions.parent / tasks[0].store).capture().records
    bodies = [(each.name, body(each)) for each in passages]
    headed = [f"{name}\n{text[start:end]}" for name, text in bodies for start, end in sentences(text)]
    for task in tasks:
        if task.evidence:
            headings = [name for name, text in bodies if any(quote in text for quote in task.evidence)]
            found.append(overlap(task.question, "\n".join([*headings, *task.evidence])))
        elif holding := [each for answer in task.answer for each in headed if answer in each]:
            found.append(max(overlap(task.question, each) for each in holding))
    return found


if __name__ == "__main__":
    header("Set", "Questions", "Overlap")
    for path in map(Path, sys.argv[1:]):
        found = overlaps(path)
        row(path.parent.name, len(found), f"{fmean(found):.2f}")
