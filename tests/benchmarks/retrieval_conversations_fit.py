"""Fits the weights of `lookup` for conversations, on the tuning part alone, and prints them.

python tests/benchmarks/retrieval_conversations_fit.py longmemeval_s.json.gz locomo.json
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from retrieval_conversations import histories
from scipy.optimize import minimize

from benchmark_assets.strategies.pieces import Pieces
from benchmark_assets.strategies.prose.recall.index import Index, build
from benchmark_assets.strategies.prose.recall.signs import signs
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Store

PENALTY = 0.006  # on the squares of the standardised weights


def examples(data: Path):
    """For each question, its signs, and a share of 1 spread over its evidence."""
    for turns, tasks in histories(data, "tuning", None):
        with tempfile.TemporaryDirectory() as scratch:
            sha256 = write_by_content(folder := Path(scratch), (turn.to_json() for turn in turns))
            build(
                Store(folder / f"{sha256}.jsonl", sha256, len(turns)), folder, Pieces(folder / "p", "", True)
            )
            index = Index(folder)
        for task in tasks:
            wanted = np.array([turn.id in task.evidence for turn in turns])
            yield signs(index, Query(task.question, 2000, task.asked_at)), wanted / wanted.sum()


def fit(sets) -> dict[str, float]:
    """A softmax over each question's turns. Each data set counts alike."""
    every = [(found, wanted, 1 / len(each) / len(sets)) for each in sets for found, wanted in each]
    table = np.concatenate([np.column_stack(list(found.values())) for found, _, _ in every])
    sizes = [len(wanted) for _, wanted, _ in every]
    starts, shares = np.cumsum([0, *sizes[:-1]]), np.repeat([share for *_, share in every], sizes)
    target, spread = np.concatenate([wanted for _, wanted, _ in every]) * shares, table.std(axis=0)
    table = (table - table.mean(axis=0)) / spread

    def loss(weights):
        odds = np.exp(table @ weights)
        chances = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        slope = (chances * shares - target) @ table + 2 * PENALTY * weights
        return PENALTY * weights @ weights - target @ np.log(chances), slope

    weights = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B").x / spread
    return dict(zip(every[0][0], weights.round(1).tolist(), strict=True))


if __name__ == "__main__":
    print(fit([list(examples(Path(path))) for path in sys.argv[1:]]))
