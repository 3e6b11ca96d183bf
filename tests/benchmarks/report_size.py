"""How long a large report takes to write, open and compare in. A small scripted study is copied up to size.

PYTHONPATH=tests python tests/benchmarks/report_size.py [ATTEMPTS]

With 100,000 attempts in 20 cells, writing took 64 s and 780 MB on 2 cores of a first-generation AMD EPYC.
Chromium opened the report in 0.8 s, and compared another cell in 0.3 s.
"""

import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb

from assets.lab import measure
from benchmark_assets.home.experiment import choose
from benchmark_assets.report.write import write_report
from benchmark_assets.results.views import results_of
from browser import browser_page
from project import Project, first_record, served
from scripted import ScriptedServer

NAMES = {"id", "attempt_id", "grade_id", "task_id", "cluster", "owner", "question", "reply"}


def multiply(home, times):
    for kind in ("answers", "grades", "calls", "planned_answers"):
        for file in (home.results / kind).glob("*/*.parquet"):
            source = duckdb.read_parquet(str(file))
            changed = [f"{name} || ' ' || copy as {name}" for name in NAMES.intersection(source.columns)]
            copies = (
                f"select source.* replace ({', '.join(changed)}) from source, range({times}) copies(copy)"
            )
            duckdb.sql(copies).write_parquet(str(draft := file.with_suffix(".draft")), compression="zstd")
            draft.replace(file)


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s", flush=True)


def main(attempts):
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(first_record) as server:
        project = Project(Path(folder))
        models = {name: served(server) for name in "abcd"}
        project.study(
            {"scales": [250]}, models=models, strategies=["none", "keyword", "bm25", "lookup", "oracle"]
        )
        measure(project)
        multiply(home := project.home(), -(-attempts // server.calls))
        print(project.rows("select count(*) as attempts, count(distinct cell) as cells from attempts"))
        with timed("Write the report"), results_of(home) as connection:
            write_report(choose(str(project.path / "study.yaml"), home.path), connection)
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")
        with browser_page() as page:
            for name in ("index.html", "compare.html"):
                with timed(f"Open {name}, {(home.report / name).stat().st_size / 1e6:.1f} MB"):
                    page.goto((home.report / name).as_uri())
            with timed("Compare another cell"):
                page.locator("#second").select_option(index=0)
                page.locator("#rows tr").first.wait_for()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
