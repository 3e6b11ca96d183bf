"""Lays out the sets on passages. All of a set's passages are pooled in one document, under their titles."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmark_tasks.data.text import refuse_above
from benchmark_tasks.fetching.tables import Question

CORPUS = "corpus.md"
HOTPOTQA_JSON = "hotpot_dev_distractor_v1.json"
HOTPOTQA_PARQUET = "validation-00000-of-00001.parquet"
NQ_ORACLE = "nq-open-oracle.jsonl.gz"
# Each brings ten paragraphs, so that the pool is as large as the reference study's.
HOTPOTQA_QUESTIONS = 250

_NQ_MEGABYTES = 64


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _pool(passages: Iterable[tuple[str, str]], folder: Path) -> None:
    """Sorts them, so that their order says nothing of the questions."""
    by_title = defaultdict(set)
    for title, text in passages:
        by_title[_one_line(title)].add(_one_line(text))
    blocks = (block for title in sorted(by_title) for block in (f"# {title}", *sorted(by_title[title])))
    (folder / CORPUS).write_text("\n\n".join(blocks) + "\n", encoding="utf-8", newline="\n")


def _hotpotqa(items: Sequence[Any], folder: Path) -> Iterator[Question]:
    _pool(((title, "".join(parts)) for item in items for title, parts in item["context"]), folder)
    for item in items:
        sentences = {(title, at): text for title, parts in item["context"] for at, text in enumerate(parts)}
        evidence = [_one_line(sentences.get((title, at), "")) for title, at in item["supporting_facts"]]
        yield {
            "id": item["_id"],
            "data": CORPUS,
            "question": item["question"],
            "answers": [item["answer"]],
            "evidence": evidence if all(evidence) else [],  # a few name a sentence that is not there
        }


def hotpotqa_json(source: Path, folder: Path) -> Iterator[Question]:
    return _hotpotqa(json.loads((source / HOTPOTQA_JSON).read_bytes())[:HOTPOTQA_QUESTIONS], folder)


def hotpotqa_parquet(source: Path, folder: Path) -> Iterator[Question]:
    """Here a list of pairs is stored as a pair of lists."""
    from pyarrow import parquet

    items = parquet.read_table(source / HOTPOTQA_PARQUET).slice(0, HOTPOTQA_QUESTIONS).to_pylist()
    for item in items:
        item["_id"] = item["id"]
        for key, second in (("context", "sentences"), ("supporting_facts", "sent_id")):
            item[key] = list(zip(item[key]["title"], item[key][second], strict=True))
    return _hotpotqa(items, folder)


def nq(source: Path, folder: Path) -> Iterator[Question]:
    with gzip.open(source / NQ_ORACLE) as file:
        lines = file.read(_NQ_MEGABYTES * 2**20 + 1)
    refuse_above(len(lines), _NQ_MEGABYTES, NQ_ORACLE)
    items = list(map(json.loads, lines.splitlines()))
    _pool(((passage["title"], passage["text"]) for item in items for passage in item["ctxs"]), folder)
    for at, item in enumerate(items):
        question, answers = item["question"], item["answers"]
        yield {"id": str(at), "data": CORPUS, "question": question, "answers": answers, "any": True}
