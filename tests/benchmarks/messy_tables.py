"""Tokens and recall on three unlike tables, each saved in every form, under the study that `init` writes.

python tests/benchmarks/messy_tables.py
"""

import argparse
import io
import sys
from collections import defaultdict
from contextlib import chdir, redirect_stderr
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from retrieval_setup import build, header, outcomes, row

from benchmark_assets.cli.init import init
from benchmark_assets.experiment import choose

sys.path.insert(0, str(Path(__file__).parents[1]))

from tasks.example_tables import TABLES
from tasks.saved_tables import FORMS, saved


def measured(path: Path, scale: int, seed: int) -> tuple[str, str, str]:
    with chdir(path.parent), redirect_stderr(io.StringIO()):
        init(Path(path.name), None, None, force=False)
        [suite] = choose(None, None).study.suites.values()
    [store], tasks = build(path.parent / "home", path, seed, scales=[scale], table=suite.table)
    found = [each.delivery for each in outcomes("lookup", store, tasks, path.parent)]
    recalled = [each.recall_all for each in found if each.recall_all is not None]
    tokens = fmean(each.tokens_injected for each in found)
    return store.sha256[:12], f"{sum(recalled)}/{len(recalled)}", f"{tokens:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header("Table", "Forms", "Store's hash", "`lookup`'s recall", "Tokens")
    for name, make in TABLES.items():
        results = defaultdict(list)
        for form in FORMS:
            with TemporaryDirectory() as folder:
                path = saved(Path(folder), name, make(seed=options.seed), form)
                results[measured(path, options.scale, options.seed)].append(form)
        for figures, forms in results.items():
            row(name, f"all {len(forms)}" if len(results) == 1 else ", ".join(forms), *figures)


if __name__ == "__main__":
    main()
