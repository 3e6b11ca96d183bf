"""How likely each turn is to be needed for a question."""

import re
from datetime import date

import numpy as np

from benchmark_assets.strategies.baselines.dense import WIDTH
from benchmark_assets.strategies.prose.recall import english
from benchmark_assets.strategies.prose.recall.dates import resolved
from benchmark_assets.strategies.prose.recall.index import Index
from benchmark_assets.strategies.prose.recall.meanings import meanings, unit
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.dates import periods
from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_assets.strategies.text.ranking import idf
from benchmark_assets.strategies.text.words import terms, words
from benchmark_tasks.data.dates import MONTHS

# The log-odds that each sign adds, as tests/benchmarks/retrieval_conversations_fit.py fits them.
WEIGHTS = {
    "own": 2.8, "nearby": 1.5, "reply": 1.0, "conversation": 1.2, "meaning": 2.8, "topic": 1.4,
    "named": 2.6, "assistant": -1.0, "assistant_on_user": -3.5, "assistant_addressed": 3.4,
    "timely": 4.1, "time": 2.4, "amount": 1.8, "fresh": 2.2, "deeds": 0.5, "asks": -0.5,
}  # fmt: skip

_MOST_TERMS, _MOST_CHARACTERS = 64, 4000
_UNRELATED, _SYNONYM = 0.3, 0.8  # cosines of word vectors
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 365}
_NEARBY = (-2, -1, 1, 2)
_DAYS_BEFORE, _DAYS_AFTER = 2, 7  # a thing is told of after it happens, more often than before


def _matches(index: Index, term: str, vector: np.ndarray, weight: float) -> np.ndarray:
    """How strongly each turn holds the term or a word of like meaning. A commoner word counts for less."""
    likeness = (index.vectors @ vector - _UNRELATED) / (_SYNONYM - _UNRELATED)
    readings = {
        int(column): min(1, likeness[at]) * min(1, index.rarity[column] / weight)
        for at, column in zip(np.flatnonzero(likeness > 0), index.known[likeness > 0], strict=True)
    }
    if term in index.columns:
        readings[index.columns[term]] = 1
    found = np.zeros(index.size)
    for column, sureness in readings.items():
        turns, strength = index.holding(column)
        found[turns] = np.maximum(found[turns], sureness * strength)
    return found


def _of_words(index: Index, asked: dict[str, str]) -> dict[str, np.ndarray]:
    rarest = float(idf(1, index.size))
    rarities = [index.rarity[index.columns[term]] if term in index.columns else rarest for term in asked]
    own, nearby, conversation = (np.zeros(index.size) for _ in range(3))
    gist = np.zeros(WIDTH, np.float32)
    for (term, word), rare, weight in zip(asked.items(), rarities, unit(np.array(rarities)), strict=True):
        vector = meanings().of_word(word, term)
        found = weight * _matches(index, term, vector, rare)
        own += found
        nearby += np.max([found, *(index.shifted(found, back) for back in _NEARBY)], axis=0)
        conversation += np.maximum.reduceat(found * ~index.assistant, index.starts)[index.conversation]
        gist += weight * vector
    meaning = index.cosines(unit(gist))
    topic = np.bincount(index.conversation, meaning) / np.bincount(index.conversation)
    return {
        "own": own / (own.max() or 1),
        "nearby": nearby,
        "reply": index.shifted(own * index.traits["asks"], 1),
        "conversation": conversation,
        "meaning": meaning,
        "topic": topic[index.conversation],
    }


def _asked_about(question: str, today: date) -> list[tuple[date, date]]:
    """The first and last day of each period that the question speaks of."""
    spans = []
    for each in resolved(question, today):
        spans += [(span.first, span.last) for span in each.meanings]
        question = question.replace(each.phrase, "~")
    for count, unit_ in english.LATELY.findall(question.lower()):
        days = (int(count) if count.isdigit() else NUMBERS.get(count, 3 if count else 1)) * _DAYS_IN[unit_]
        spans.append((date.fromordinal(max(1, today.toordinal() - days)), today))
    written = periods(english.LATELY.sub("~", question), today.isoformat())
    for name in () if spans or written else english.MONTH.findall(question):  # the latest of that name
        written += periods(f"{name} {today.year - (MONTHS.index(name.lower()) >= today.month)}", None)
    return spans + [(date.fromisoformat(each.first), date.fromisoformat(each.last)) for each in written]


def _timely(index: Index, question: str, asked_at: str | None) -> np.ndarray:
    found = np.zeros(index.size)
    if not index.day.all():
        return found
    today = date.fromisoformat(asked_at) if asked_at else date.fromordinal(index.day.max())
    turns, told_first, told_last = index.told.T
    for span in _asked_about(question, today):
        first, last = (day.toordinal() for day in span)
        away = (first - index.day).clip(0) / _DAYS_BEFORE + (index.day - last).clip(0) / _DAYS_AFTER
        found = np.maximum(found, np.exp(-away))
        # "Last year" says little of whether a thing happened on the day asked about.
        shared = (np.minimum(told_last, last) - np.maximum(told_first, first) + 1).clip(0)
        np.maximum.at(found, turns, (shared * _DAYS_AFTER / (told_last - told_first + 1)).clip(max=1))
    return found


def _named(index: Index, question: str) -> dict[int, list[str]]:
    """The speakers that a question names, in full or by first name, and the words that it uses for them."""
    said, found = set(words(question)), {}
    for at, name in enumerate(index.speakers):
        parts = words(re.sub(r"(?i)^(?:user|assistant)$", "", name))
        if parts and parts[0] in said and terms(parts[0]) and (len(parts[0]) > 1 or said >= set(parts)):
            found[at] = parts
    return found


def signs(index: Index, query: Query) -> dict[str, np.ndarray]:
    question, traits = query.question[:_MOST_CHARACTERS], index.traits
    named = _named(index, question)
    names = {part for parts in named.values() for part in parts}
    asked = {term: word for word in words(question) if word not in names for term in terms(word)}
    addressed = bool(english.OF_THE_ASSISTANT.search(question))
    return _of_words(index, dict(list(asked.items())[:_MOST_TERMS])) | {
        "named": np.isin(index.speaker, list(named)) * (len(named) == 1),
        "assistant": index.assistant * (not addressed),
        "assistant_on_user": index.assistant * (not addressed and bool(english.OF_ONESELF.search(question))),
        "assistant_addressed": index.assistant * addressed,
        "timely": _timely(index, question, query.asked_at),
        "time": traits["time"] * bool(english.WANTS_TIME.search(question)),
        "amount": traits["amount"] * bool(english.WANTS_AMOUNT.search(question)),
        "fresh": traits["fresh"],
        "deeds": np.log1p(traits["deeds"]),
        "asks": traits["asks"] * ~index.assistant,
    }


def log_odds(index: Index, query: Query) -> np.ndarray:
    found: np.ndarray = np.sum([WEIGHTS[name] * sign for name, sign in signs(index, query).items()], axis=0)
    return found
