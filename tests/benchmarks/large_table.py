"""Measures what `sql` and `auto` take on a large invented table: `python large_table.py [ROWS]`.

The model's part is a fixed query, so the figures are the strategies' own. Each answer is checked.
"""

import random
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmark_assets.api import open_strategy

TOWNS = ["Alder", "Birch Cross", "Cedarby", "Dunmoor", "Elmstead"]
QUERY = "SELECT count(*) FROM orders WHERE town = 'birch cross' AND weight > 900"


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


def timed(what, work, *arguments, **settings):
    started = cpu_seconds()
    result = work(*arguments, **settings)
    print(f"{cpu_seconds() - started:7.2f} CPU s  {what}", flush=True)
    return result


def main(size):
    rng = random.Random(1)
    rows = [(f"A{n:06}", rng.choice(TOWNS), rng.randint(1, 999)) for n in range(size)]
    heavy = sum(town == "Birch Cross" and weight > 900 for _, town, weight in rows)
    [(commonest, _)] = Counter(town for _, town, _ in rows).most_common(1)
    weights = {town: [weight for _, each, weight in rows if each == town] for town in TOWNS}
    more = len(weights["Alder"]) > len(weights["Dunmoor"])
    expected = {
        "How many orders from Birch Cross have a weight above 900?": str(heavy),
        f"What is the town of {rows[-1][0]}?": rows[-1][1],
        "What is the most common town?": commonest,
        "Which town has the highest average weight?": max(TOWNS, key=lambda town: fmean(weights[town])),
        "Are there more orders from Alder than from Dunmoor?": str(more).lower(),
    }
    with tempfile.TemporaryDirectory() as name:
        file = Path(name, "orders.csv")
        file.write_text("Code,Town,Weight\n" + "".join(f"{code},{town},{kg} kg\n" for code, town, kg in rows))
        for strategy, questions in (("auto", list(expected)), ("sql", list(expected)[:1])):
            opened = timed(
                f"open {strategy}",
                open_strategy,
                strategy,
                file,
                cache=Path(name, "cache"),
                ask=lambda _: QUERY,
            )
            for question in questions:
                context = timed(question, opened.context, question)
                print(f"{'':15}by {context.route or strategy}")
                assert context.answer == [expected[question]], context
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB at the peak")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
