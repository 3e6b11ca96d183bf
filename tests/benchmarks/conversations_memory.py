"""Peak memory and time of `ctxbench run --no-models` against the size of a LongMemEval file.

python tests/benchmarks/conversations_memory.py longmemeval_s.json.gz --histories 20 170 500

A file with too few histories is gone through again, with a word added so that no two are the same.
"""

import argparse
import gzip
import json
import subprocess
import sys
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from whole_command import measure

from benchmark_tasks.data.readers.chats.export import File
from benchmark_tasks.data.readers.chats.items import items


def _histories(source):
    for copy in count():
        for _, item in items(File(source)):
            item["question_id"] = f"{copy}-{item['question_id']}"
            next(filter(None, item["haystack_sessions"]))[0]["content"] += " again" * copy
            yield item


def _write(source, path, histories):
    """Returns the megabytes before compression."""
    with gzip.open(path, "wb", compresslevel=1) as file:
        for at, item in enumerate(islice(_histories(source), histories)):
            file.write((b"," if at else b"[") + json.dumps(item).encode())
        file.write(b"]")
        return file.tell() / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--histories", type=int, nargs="+", default=[20, 170, 500])
    parser.add_argument("--limit", type=int)
    parser.add_argument("--strategies", nargs="+", default=["recent", "oracle"])
    given = parser.parse_args()
    print("| Histories | File, MB | Seconds | Peak memory, MB | Home, MB |\n|---:|---:|---:|---:|---:|")
    for histories in given.histories:
        with TemporaryDirectory() as name:
            folder = Path(name)
            size = _write(given.source, folder / "data.json.gz", histories)
            suite = {"kind": "conversations", "data": "data.json.gz", "strategies": given.strategies}
            suite |= {"limit": given.limit} if given.limit else {}
            (folder / "study.yaml").write_text(json.dumps({"suites": {"chats": suite}}))
            command = [Path(sys.executable).with_name("ctxbench"), "run", "--no-models"]
            seconds, peak = measure(command, cwd=folder, stdout=subprocess.DEVNULL)
            home = sum(file.stat().st_size for file in (folder / ".ctxbench").rglob("*") if file.is_file())
        print(f"| {histories} | {size:,.0f} | {seconds:,.0f} | {peak:,.0f} | {home / 1e6:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
