"""Finds the part of a reply that commits to an answer, whatever the type of the task."""

import json
import re
from collections.abc import Iterator

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.S | re.I)
_STRUCTURED = re.compile(r'"answer"\s*:\s*', re.I)
_WRAPPED = re.compile(r"\\boxed\{(?:\\text\w*\{)?([^{}]{1,200})\}+|<answer>([^<]{0,2000})</answer>", re.I)
_ANSWER = re.compile(
    r"\b(?:answer|(?:correct|best) (?:choice|option))(?: to (?:the|your|this) question)?"
    r"(?:\W{0,3}(?::|\b(?:is|would be)\b:?)|[ *]{0,3}\n)",
    re.I,
)
_CORRECTION = re.compile(
    r"(?<=[.!?,…\n])\W{0,3}(?:(?:no,? )?wait(?:,? no)?|actually|correction|sorry|on second thought|I mean)\b",
    re.I,
)
_CONCLUSION = re.compile(r"(?<=[.,;\n]) ?(?:so|therefore|thus|hence|in total|total)\b", re.I)
_REASON = re.compile(r"(?<=[\w)*`,] )(?:because|since)\b[^\n]*?(?:\.\s|\n|$)", re.I)
# A blank line ends an answer unless a list goes on after it.
_PARAGRAPH = re.compile(r"\n[ \t]*\n(?!\s*(?:[-*•]|\d+[.)]) )|\n\W{0,3}(?:explanation|reason|note)", re.I)
_SENTENCE = re.compile(r"(?:(?<=[.!;]) |\n)(?!\W{0,3}(?:or|maybe|perhaps|possibly|alternatively)\b)", re.I)
_CLAUSE = re.compile(
    r"(?<=[.!?;])\s|\n|[()—]| [-–] |\b(?:but|however|while|whereas|although|though|which|only)\b"
    r"|, (?=(?:it|its|they|the|so|as|I|and the)\b)",
    re.I,
)
_CONTRAST = re.compile(r"(?:^\W{0,3}|, |\band )not\b|\b(?:rather than|instead of|unlike|except)\b", re.I)
NEGATION = re.compile(r"\b(?:not|never|cannot|neither|nor|no longer|unable)\b|n't\b", re.I)
_ALL_BUT = re.compile(r"\b(?:anything|everything|all) but\b", re.I)
_DISMISSAL = re.compile(r"\b(?:is|are|was|were) (?:wrong|incorrect|ruled out|outdated|superseded)\b", re.I)
DECLINE = re.compile(
    r"^\W*(?:none|nothing|unknown|n/a|null|no answer)\b|\[\s*\]|\bempty list\b|\bnone of\b"
    r"|\bno (?:such|match|record|information|data|result|ids?\b|idea|mention|entry|evidence|way to)"
    r"|\b(?:there(?: is| are| was| were|'s)|found|find|see|have|has|contains?|lists?|shows?)"
    r" (?:no|none|nothing)\b"
    r"|^\W*no \w+\W*$|\b(?:insufficient|unclear|unknown|(?:missing|absent) from)\b"
    r"|\bno (?:\w+ ){1,4}(?:named|called|listed|found|match|exist|serve|with|by that|in the)"
    r"|(?:\bnot|n't|\bcannot|\bunable)(?: \w+){0,2} (?:find|found|know|say|tell|see\b|exist|appear|list"
    r"|mention|contain|includ|available|present|determin|provide|specif|locate|identif|answer|match|enough"
    r"|sure|stated?|(?:information|data|records?)\b|(?:in|among) (?:the|these|this|your|my)\b)",
    re.I,
)


def spoken(reply: str) -> str:
    """The reply without its thinking, closed or not."""
    return _THINKING.sub("", reply).rpartition("</think>")[2].replace("’", "'").replace("\r", "")


def structured(reply: str) -> list[str] | None:
    """The value of the last `"answer"` in a JSON reply, as text."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    for start in reversed([match.end() for match in _STRUCTURED.finditer(reply)][-3:]):
        try:
            value, _ = decoder.raw_decode(reply, start)
            items = value if isinstance(value, list) else [] if value is None else [value]
            return [item if isinstance(item, str) else json.dumps(item) for item in items]
        except (ValueError, RecursionError):
            continue
    return None


def _after(marker: re.Pattern[str], text: str) -> str | None:
    *before, last = marker.split(text)
    return last.lstrip(" \t\n*:,") if before else None


def passages(reply: str) -> Iterator[tuple[str, bool]]:
    """Where to look for the answer, best first, and whether the reply itself points there."""
    reply = _WRAPPED.sub(lambda found: f"Answer: {found[1] or found[2]}\n\n", reply)
    answer = _after(_ANSWER, reply)
    for passage in (
        _after(_CORRECTION, answer or reply),
        _after(_CONCLUSION, reply) if answer is None else answer,
    ):
        if passage:
            yield _REASON.sub("\n", _PARAGRAPH.split(passage, 1)[0]).strip(), True
    yield _REASON.sub("\n", reply).strip(), False


def sentences(text: str) -> list[str]:
    """An afterthought such as `Or maybe B.` stays with the sentence that it weakens."""
    return [sentence for sentence in _SENTENCE.split(text) if sentence.strip()]


def affirmed(text: str, question: str) -> str:
    """The clauses that deny nothing. The answer to `Which is not…?` may repeat its `not`."""
    clauses = (_CONTRAST.split(clause, 1)[0] for clause in _CLAUSE.split(_ALL_BUT.sub("except", text)))
    if not NEGATION.search(question):
        clauses = (clause for clause in clauses if not (NEGATION.search(clause) or _DISMISSAL.search(clause)))
    return "\n".join(clauses)
