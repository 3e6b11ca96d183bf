"""Installs exports in new environments, and compares their contexts with the library's on 100 questions.

Usage: python tests/benchmarks/export_footprint.py DATA [CASE ...]

DATA holds people/spider and documents/xquad.en.json. It needs uv and a package index.

The database is Spider's `world_1`, and the documents are XQuAD's first articles. Each export runs from `/`
with connections forbidden. Sizes add up the files' lengths, with the bytecode of what was imported; pip
compiles every module, and so takes more. Measured once, with Python 3.11 on x86-64 Linux, all contexts were
equal:

                         folder   installed  packages  peak memory  CPU to the first context
    lookup, database     4.7 MB       40 MB        17        90 MB  0.5 s
    auto, database       6.8 MB      108 MB        19       117 MB  0.9 s
    lookup, documents    2.1 MB       97 MB        20        98 MB  0.6 s
    rerank, documents     38 MB      362 MB        38       205 MB  1.3 s
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmark_assets.api import open_strategy
from benchmark_assets.cli.export.choice import choose
from benchmark_assets.cli.export.package import export

QUESTIONS = 100
UV = [Path(sys.executable).with_name("uv"), "--quiet", "--native-tls"]
SQL = '{"sql": "SELECT Name FROM country ORDER BY Population DESC LIMIT 3"}'
# It may open no connection. The peak is its own: ru_maxrss would count the parent's too.
USE = f"""
import dataclasses, json, re, sys, time
def offline(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(offline)
import bundle
first, *rest = json.load(sys.stdin)
opened = bundle.open(ask=lambda request: {SQL!r})
contexts, start = [opened.context(first)], time.process_time()
contexts += map(opened.context, rest)
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(json.dumps([list(map(dataclasses.asdict, contexts)), start, peak]))
"""


def database(data, folder):
    """Spider's largest database with its questions, and then other databases', which it cannot answer."""
    rows = map(json.loads, (data / "people/spider/questions.jsonl").read_text().splitlines())
    rows = sorted(rows, key=lambda row: row["data"] != "world_1.sqlite")
    return data / "people/spider/world_1.sqlite", [row["question"] for row in rows[:QUESTIONS]]


def documents(data, folder):
    (folder := folder / "articles").mkdir()
    questions = []
    for article in json.loads((data / "documents/xquad.en.json").read_text())["data"]:
        if len(questions) < QUESTIONS:
            parts = article["paragraphs"]
            (folder / f"{article['title']}.md").write_text("\n\n".join(each["context"] for each in parts))
            questions += [asked["question"] for each in parts for asked in each["qas"]]
    return folder, questions[:QUESTIONS]


def megabytes(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return sum(file.stat().st_size for file in files) / 1e6


CASES = {
    "lookup": ("lookup", database),
    "auto": ("auto", database),
    "lookup-documents": ("lookup", documents),
    "rerank": ("rerank", documents),
}


def measure(case, data, folder):
    strategy, source = CASES[case]
    path, questions = source(data, folder)
    export(choose(None, None, strategy, path), folder / "bundle")
    environment, python = folder / "environment", folder / "environment/bin/python"
    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True, cwd=folder)
    empty = megabytes(environment)
    subprocess.run([*UV, "pip", "install", "--python", python, folder / "bundle"], check=True, cwd=folder)

    def use(asked):
        given = json.dumps(asked).encode()
        return json.loads(subprocess.check_output([python, "-I", "-c", USE], input=given, cwd="/"))

    use(questions[:1])  # writes the bytecode of what is imported
    contexts, start, peak = use(questions)
    library = open_strategy(strategy, path, cache=folder / "cache", ask=lambda request: SQL)
    wanted = json.loads(json.dumps([asdict(library.context(question)) for question in questions]))
    return {
        "case": case,
        "same": sum(ours == theirs for ours, theirs in zip(contexts, wanted, strict=True)),
        "not_empty": sum(bool(each["text"]) for each in contexts),
        "through_the_model": sum(each["route"] == "sql" for each in contexts),
        "folder_mb": round(megabytes(folder / "bundle"), 1),
        "added_mb": round(megabytes(environment) - empty, 1),
        "packages": len(list(environment.glob("lib/*/site-packages/*.dist-info"))),
        "peak_rss_mb": round(peak / 1e6),
        "start_cpu_seconds": round(start, 2),
    }


if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(measure(name, Path(sys.argv[1]).resolve(), Path(scratch))), flush=True)
