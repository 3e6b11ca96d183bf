"""How often delivery is judged rightly from another program's chunks of real articles.

    python tests/benchmarks/retrieved_chunks.py xquad.en.json

The evidence is the sentence that holds a question's answer. Five chunks near it are drawn, and their places
in the article say whether all of it is there.

In 720 draws, 440 of the 444 sentences that were there were found, and none of the 276 that were not. An exact
match finds 280.
"""

import json
import random
import sys
import textwrap
from collections import Counter
from pathlib import Path

from benchmark_assets.runner.delivery import _quoted
from benchmark_assets.runner.retrieved import Retrieved
from benchmark_tasks.data.sentences import sentence_spans

LAYOUTS = {
    "as cut": lambda chunk: chunk,
    "wrapped, under a title": lambda chunk: f"Source: article\n{textwrap.fill(chunk, 60)}",
    "JSON": json.dumps,
}


def cases(file):
    for article in json.loads(file.read_bytes())["data"]:
        text, start = "\n\n".join(each["context"] for each in article["paragraphs"]), 0
        for paragraph in article["paragraphs"]:
            spans = list(sentence_spans(paragraph["context"]))
            at = paragraph["qas"][0]["answers"][0]["answer_start"]
            first, last = next(span for span in spans if span[0] <= at < span[1])
            yield text, start + first, start + last
            start += len(paragraph["context"]) + 2


def main(file):
    rng, counts = random.Random(0), Counter()
    for text, first, last in cases(file):
        for size, overlap in ((200, 0), (200, 40), (500, 50)):
            step = size - overlap
            near = [at for at in range(0, len(text), step) if abs(at - first) < 4 * step]
            starts = rng.sample(near, min(5, len(near)))
            needed = (at for at in range(first, last) if text[at].isalnum())
            there = all(any(start <= at < start + size for start in starts) for at in needed)
            for name, layout in LAYOUTS.items():
                chunks, quote = [layout(text[at : at + size]) for at in starts], text[first:last]
                counts[name, there] += 1
                counts[name, there, "judged"] += bool(Retrieved(chunks).quote(quote))
                counts[name, there, "exact"] += _quoted([quote], "\n\n".join(chunks))
    for name in LAYOUTS:
        print(
            f"{name}: found {counts[name, True, 'judged']} of {counts[name, True]} that were there "
            f"(an exact match finds {counts[name, True, 'exact']}), "
            f"and {counts[name, False, 'judged']} of {counts[name, False]} that were not"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
