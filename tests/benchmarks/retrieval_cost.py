"""Time, disk and memory of strategies. Each step runs in a new process, so that its peak is its own.

python tests/benchmarks/retrieval_cost.py FEED
"""

import argparse
import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from retrieval_setup import build, header, query, row

from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.record import Store

STRATEGIES = ("none", "full", "keyword", "bm25", "dense", "hybrid", "lookup", "oracle")
# The libraries alone: they rank ten records, and neither read them nor count their tokens.
BARE = ("bm25s", "tantivy")
DEPTH = 10

Ask = Callable[[Query], object]


class Step(NamedTuple):
    result: Any
    seconds: float
    cpu_seconds: float
    peak_mb: float

    @property
    def duration(self) -> str:
        return f"{self.seconds:.1f} ({self.cpu_seconds:.1f})"


def _measured(work: Callable[..., object], *arguments: object) -> Step:
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work(*arguments)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    # Not getrusage, whose peak is inherited from the parent.
    [peak] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Step(result, seconds, cpu_seconds, int(peak) * 1024 / 1e6)


def apart(work: Callable[..., object], *arguments: object) -> Step:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work, *arguments).result()


def generate(folder: Path, feed: Path, seed: int, scale: int) -> tuple[Store, list[Query], list[Query]]:
    [store], tasks = build(folder, feed, seed, scales=[scale], tasks_per_behaviour=20, reworded=True)
    told = [Query(task.question, query(task).token_limit, task.asked_at, task.evidence) for task in tasks]
    return store, list(map(query, tasks)), told


def prepare(name: str, store: Store, folder: Path) -> None:
    if name != "tantivy":
        built_in("records", "bm25" if name == "bm25s" else name).load()().prepare(store, folder)
        return
    import tantivy

    from benchmark_assets.strategies.baselines.bm25 import searchable

    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem").build()
    writer = tantivy.Index(schema, str(folder)).writer(num_threads=1)
    for record in store.records():
        writer.add_document(tantivy.Document(text=searchable(record)))
    writer.commit()
    writer.wait_merging_threads()


def _bare_bm25s(folder: Path) -> Ask:
    import bm25s

    from benchmark_assets.strategies.text.ranking import lucene_terms

    index = bm25s.BM25.load(folder / "bm25", show_progress=False)
    return lambda asked: index.retrieve(lucene_terms([asked.question]), k=DEPTH, show_progress=False)


def _bare_tantivy(folder: Path) -> Ask:
    import tantivy

    index = tantivy.Index.open(str(folder))
    searcher = index.searcher()

    def ask(asked: Query) -> object:
        plain = " ".join(re.findall(r"\w+", asked.question.lower()))
        return searcher.search(index.parse_query(plain, ["text"]), DEPTH, count=False)

    return ask


def _open(name: str, store: Store, folder: Path) -> Ask:
    if name in BARE:
        return (_bare_bm25s if name == "bm25s" else _bare_tantivy)(folder)
    strategy = built_in("records", name).load()()
    strategy.open(store, folder)
    return strategy.select


def answer(name: str, store: Store, folder: Path, queries: Sequence[Query]) -> tuple[float, list[float]]:
    """Seconds to open, and milliseconds for each question, asked once."""
    start = time.perf_counter()
    ask = _open(name, store, folder)
    opening, times = time.perf_counter() - start, []
    for asked in queries:
        start = time.perf_counter()
        ask(asked)
        times.append((time.perf_counter() - start) * 1000)
    return opening, times


def measure(name: str, store: Store, folder: Path, queries: Sequence[Query]) -> None:
    folder.mkdir()
    built = apart(prepare, name, store, folder)
    disk = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
    used = apart(answer, name, store, folder, queries)
    opening, times = used.result
    row(
        *(name, built.duration, f"{built.peak_mb:.0f}", f"{disk:.1f}", f"{opening:.2f}"),
        *(f"{median(times):.2f}", f"{quantiles(times, n=20)[-1]:.2f}", f"{used.peak_mb:.0f}"),
        f"{os.getloadavg()[0]:.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feed", type=Path)
    parser.add_argument("--strategies", nargs="+", default=[*STRATEGIES, *BARE])
    parser.add_argument("--scales", nargs="+", type=int, default=[50000])
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    for scale in options.scales:
        with TemporaryDirectory() as folder:
            made = apart(generate, Path(folder), options.feed, options.seed, scale)
            store, blind, told = made.result
            print(f"\n{store.size:,} records, {len(blind)} questions.", end=" ")
            print(f"Generated in {made.duration} s (CPU s), peak {made.peak_mb:.0f} MB.\n")
            building = ("Build s (CPU s)", "Build peak MB", "Disk MB")
            header("Strategy", *building, "Open s", "Median ms", "95th ms", "Peak MB", "Load")
            for name in options.strategies:
                measure(name, store, Path(folder) / f"index-{name}", told if name == "oracle" else blind)


if __name__ == "__main__":
    main()
