"""Lines that are counted one by one never add up to more than the budget."""

import random

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.text.fitting import cost
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens

# After some of these, a line break makes the text a token shorter.
ENDINGS = ['$")', "!;", '"};', "|}", ".", "。", "）", " ", "7", ""]  # noqa: RUF001


def test_the_last_line_is_counted_without_its_line_break_too():
    draw = random.Random(0)
    for _ in range(300):
        lines = [f"cost {n}{draw.choice(ENDINGS)}" for n in range(draw.randint(1, 4))]
        assert count_tokens("\n".join(lines)) <= sum(map(cost, lines))
        records = [Record(line, "row", line, "", {}, shown=line) for line in lines]
        limit = sum(count_tokens(line + "\n") for line in lines)
        assert count_tokens(Context.of(records, limit).text) <= limit
