"""Strategies on a large table that is neither transit data nor padded: the names of Unicode's characters.

python tests/benchmarks/retrieval_unicode.py
"""

import argparse
import unicodedata
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from retrieval_setup import header, outcomes, row

from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.task import Task

NUMBERED = ("CJK ", "HANGUL SYLLABLE")
QUESTIONS = ("What is the category of {}?", "I need the ID for {}, please.", "Is {} in the table?")


def characters() -> list[Record]:
    names = {point: unicodedata.name(chr(point), "") for point in range(0x20000)}
    return [
        Record(
            f"character:{point:04X}",
            "character",
            name.title(),
            "2021-09-14",
            {"category": unicodedata.category(chr(point))},
        )
        for point, name in names.items()
        if name and not name.startswith(NUMBERED)
    ]


def mistyped(name: str, rng: Random) -> str:
    """Swaps two neighbouring letters of the longest word."""
    word = max(name.split(), key=len)
    at = rng.randrange(1, len(word) - 1) if len(word) > 2 else 0
    return name.replace(word, word[:at] + word[at : at + 2][::-1] + word[at + 2 :], 1).lower()


def rotated(name: str, rng: Random) -> str:
    first, _, rest = name.lower().partition(" ")
    return f"{rest} {first}"


WORDINGS: dict[str, Callable[[str, Random], str]] = {
    "as written": lambda name, rng: name,
    "lower case": lambda name, rng: name.lower(),
    "one typo": mistyped,
    "first word last": rotated,
}


def tasks(
    records: list[Record], wording: Callable[[str, Random], str], count: int, rng: Random
) -> list[Task]:
    return [
        Task(
            id=record.id,
            type="ids",
            question=rng.choice(QUESTIONS).format(wording(record.name, rng)),
            answer=(record.id,),
            evidence=(record.id,),
            cluster=record.id,
        )
        for record in rng.sample(records, count)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategies", nargs="+", default=["lookup", "bm25"])
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--tasks", type=int, default=500)
    options = parser.parse_args()
    records = characters()
    print(f"Unicode {unicodedata.unidata_version}, {len(records):,} records")
    header("Strategy", "Wording", "Recall", "Evidence only")
    with TemporaryDirectory() as name:
        folder = Path(name)
        sha256 = write_by_content(folder, (record.to_json() for record in records))
        store = Store(folder / f"{sha256}.jsonl", sha256, len(records))
        for strategy in options.strategies:
            for title, wording in WORDINGS.items():
                asked = tasks(records, wording, options.tasks, Random(options.seed))
                found = list(outcomes(strategy, store, asked, folder))
                recall = fmean(bool(each.delivery.recall_all) for each in found)
                row(strategy, title, f"{recall:.3f}", f"{fmean(each.exact for each in found):.3f}")


if __name__ == "__main__":
    main()
