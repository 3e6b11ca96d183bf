"""Fits the weights of `rerank`'s signs on the tuning part of each set, and prints them.

python tests/benchmarks/rerank_fit.py documents hotpotqa/questions.jsonl nq/questions.jsonl
python tests/benchmarks/rerank_fit.py conversations locomo.json longmemeval_s.json.gz
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rerank_conversations import stores
from rerank_documents import flat, store_of
from scipy.optimize import minimize
from scipy.special import expit

from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.prose.passages.reader import Sentence
from benchmark_assets.strategies.prose.rerank.odds import Signs, chance
from benchmark_assets.strategies.prose.rerank.signs import passage_signs, sentence_signs
from benchmark_assets.strategies.prose.rerank.steps import Steps
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.suites.question_sets.layout import read_questions
from benchmark_tasks.suites.task import Task

PENALTY, MOST_QUESTIONS = 0.5, 220


def fit(rows: Sequence[tuple[Signs, bool]]) -> Signs:
    names = list(rows[0][0])
    values = np.array([[signs[name] for name in names] for signs, _ in rows], float)
    needed = np.array([each for _, each in rows], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = values @ weights
        misfit = (np.logaddexp(0, odds) - needed * odds).sum() + PENALTY * weights @ weights / 2
        return misfit, values.T @ (expit(odds) - needed) + PENALTY * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, found.round(2).tolist(), strict=True))


def needed(task: Task, steps: Steps) -> set[Sentence]:
    """The evidence or, with none, the best-scored sentence that holds the answer."""
    read = [each for place in steps.scored for each in steps.reader.passage(place).sentences]
    if quotes := list(map(flat, task.evidence)):
        return {
            each
            for each in read
            if any(quote in each.text or (len(each.text) > 15 and each.text in quote) for quote in quotes)
        }
    holding = [(each, steps.scored[each.passage]) for each in read if answer_delivered(task, each.text)]
    holding.sort(key=lambda pair: (pair[1].score, pair[1].shares[pair[0].at]))
    return {each for each, _ in holding[-1:]}


def documents(sets: Sequence[Path]) -> None:
    asked = []
    with tempfile.TemporaryDirectory() as scratch:
        for questions in sets:
            tasks = read_questions(questions, "tuning")[:MOST_QUESTIONS]
            store = store_of(questions.parent / tasks[0].store, Path(scratch))
            strategy = built_in("documents", "rerank").open(store, Path(scratch))
            for task in tasks:
                steps = strategy.steps(task.question)
                asked.append((steps, passage_signs(steps), needed(task, steps)))
        weights = fit(
            [
                (signs, any(each.passage == place for each in gold))
                for _, passages, gold in asked
                for place, signs in passages.items()
            ]
        )
        print("PASSAGE_WEIGHTS", weights)
        rows = []
        for steps, passages, gold in asked:
            likely = {place: chance(signs, weights) for place, signs in passages.items()}
            rows += [(signs, each in gold) for each, signs in sentence_signs(steps, likely).items()]
        print("SENTENCE_WEIGHTS", fit(rows))


def turns(data: Path) -> Iterator[tuple[Signs, bool]]:
    for store, tasks, folder in stores(data, "tuning", untidy=False):
        strategy = built_in("conversations", "rerank").open(store, folder)
        for task in tasks:
            found = strategy.exchanges(Query(task.question, 500, task.asked_at))
            for place, signs in found.signs().items():
                yield signs, found.transcript.turn(place).id in task.evidence


if __name__ == "__main__":
    kind, *paths = sys.argv[1:]
    if kind == "documents":
        documents(list(map(Path, paths)))
    else:
        print("TURN_WEIGHTS", fit([row for path in paths for row in turns(Path(path))]))
