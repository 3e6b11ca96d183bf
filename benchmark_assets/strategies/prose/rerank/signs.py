"""How likely each passage that was read, and each of its sentences, is to be needed."""

from collections.abc import Mapping
from math import log

from benchmark_assets.strategies.prose.passages.reader import Sentence
from benchmark_assets.strategies.prose.rerank.odds import FAR_BEHIND, Signs, chance
from benchmark_assets.strategies.prose.rerank.steps import Steps

# The log-odds that each sign adds, as tests/benchmarks/rerank_fit.py fits them.
PASSAGE_WEIGHTS: Signs = {
    "titled": 3.73, "shared": 2.9, "beside": 2.66, "rest": 2.84, "base": -3.32, "share": 6.67,
    "behind": -0.29, "words": -1.55, "named": 0.61, "named_new": 1.64, "opens": 1.12, "lacking": -1.54,
    "length": 0.48, "titled_length": 0.83, "best_elsewhere": -1.54,
}  # fmt: skip
SENTENCE_WEIGHTS: Signs = {
    "base": -0.02, "passage": 1.38, "attention": 1.22, "behind_own": -0.02, "best_own": 1.57, "wanted": 0.1,
    "opens": 0.57, "second": 0.43, "size": -0.28, "names_title": 0.18,
}  # fmt: skip

SENTENCE_TOKENS = 400  # what the cross-encoder may read of single sentences


def length(steps: Steps) -> float:
    """A longer question is likelier to ask of two things. It is 0 at six terms."""
    return log(min(max(len(steps.search.weights), 3), 12) / 6)


def passage_signs(steps: Steps) -> dict[int, Signs]:
    if not (sources := steps.sources()):
        return {}
    first, top = next(iter(sources)), max(each.score for each in steps.scored.values())
    leads = {source: steps.leads(source) for source in sources}
    lacking = float(steps.missing([first]) @ steps.search.weights**2)
    new, found = leads[first]["rest"], {}
    for place, scored in steps.scored.items():
        others = {source: share for source, share in sources.items() if source != place}
        onward = {
            name: sum(share * leads[source][name][place] for source, share in others.items())
            for name in leads[first]
        }
        behind = min(top - scored.score, FAR_BEHIND)
        found[place] = onward | {
            "base": 1,
            "share": sources.get(place, 0),
            "behind": behind,
            "words": steps.search.scores[place] / (steps.search.scores.max() or 1),
            "named": steps.named[place],
            "named_new": steps.named[place] * float(new[place] > 0),
            "opens": steps.reader.continued(place, -1) is None,
            "lacking": lacking * (place != first),
            "length": length(steps) * (place != first),
            "titled_length": length(steps) * onward["titled"],
            "best_elsewhere": top / 10 * (place != first),
        }
    return found


def _alone(steps: Steps, likely: Mapping[Sentence, float]) -> dict[Sentence, float]:
    """The cross-encoder's scores for the likeliest sentences, each read under its heading."""
    scores, allowance = {}, SENTENCE_TOKENS
    for sentence in sorted(likely, key=likely.__getitem__, reverse=True):
        if len(steps.reader.passage(sentence.passage).sentences) == 1:
            scores[sentence] = steps.scored[sentence.passage].score
        elif allowance > 0:
            reading = steps.encoder.read(steps.question, steps.label(sentence.passage) + sentence.text)
            scores[sentence] = reading.score
            allowance -= reading.tokens
    return scores


def sentence_signs(steps: Steps, passages: Mapping[int, float]) -> dict[Sentence, Signs]:
    reader = steps.reader
    shares = {
        sentence: float(share)
        for place, scored in steps.scored.items()
        for sentence, share in zip(reader.passage(place).sentences, scored.shares, strict=True)
    }
    scores = _alone(steps, {each: passages[each.passage] * share**0.7 for each, share in shares.items()})
    found = {}
    for place, likely in passages.items():
        own, section = reader.passage(place).sentences, steps.section(place)
        rivals = {other: each for other, each in passages.items() if other not in section}
        second = min(likely, max(rivals.values(), default=0))
        best = max((scores[each] for each in own if each in scores), default=0)
        for sentence in own:
            titles = [each for each in steps.links(place) if each.titled and each.at == sentence.at]
            bridges = [
                each.strength * rivals[other] for each in titles for other in rivals if other in each.targets
            ]
            score, opens = scores.get(sentence), reader.beside(sentence, -1) is None
            found[sentence] = {
                "base": 1,
                "passage": log(max(likely, 1e-4)),
                "attention": log(shares[sentence]),
                "behind_own": 0 if score is None else min(best - score, FAR_BEHIND),
                "best_own": score == best,
                "wanted": steps.search.has_wanted(sentence),
                "opens": opens,
                "second": second,
                "size": log(sentence.tokens + 1) - 3,
                "names_title": max(bridges, default=0),
            }
    return found


def chances(steps: Steps) -> dict[Sentence, float]:
    passages = {place: chance(signs, PASSAGE_WEIGHTS) for place, signs in passage_signs(steps).items()}
    return {each: chance(signs, SENTENCE_WEIGHTS) for each, signs in sentence_signs(steps, passages).items()}
