"""Loading is in no attempt's time."""

import json

from assets.lab import measure
from project import served

# The first load is made to seem longer than any attempt, so that no real duration is compared.
COUNTING = """
from benchmark_assets.api import Context, Strategy
from benchmark_tasks.data import tokens

class Counting(Strategy):
    def select(self, query):
        first = not tokens.loads
        tokens.count_tokens(query.question)
        if first:
            tokens.loads[0] = (1000, 1000)
        return Context(query.question)
"""


def test_the_attempt_that_loads_the_tokenizer_is_not_charged_for_it(project, model):
    project.write("counting.py", COUNTING)
    project.study(
        models={"m": served(model, concurrency=1)},
        plugins={"counting": "counting.py:Counting"},
        strategies=["counting"],
    )
    measure(project, limit=3)
    choosing = sorted(
        json.loads(each)["choose"] for each in project.column("select step_seconds from attempts")
    )
    assert [seconds > 0 for seconds in choosing] == [False, True, True]
