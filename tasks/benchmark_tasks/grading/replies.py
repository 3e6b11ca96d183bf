"""Finds the part of a reply that commits to an answer, whatever the type of the task."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from benchmark_tasks.data.replies import ANSWER_KEY, spoken
from benchmark_tasks.grading.denials import ALL_BUT, CONTRAST, NEGATION, denies

CITATION = re.compile(r"\[\d+(?:, ?\d+)*\]")
BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)]) +(?=\S)", re.M)
MARKUP = " \t\n`'\"*_.!:()[]{}$"

_END_OF_TURN = re.compile(
    r"<\|(?:im_end|eot_id|end|return|endoftext|end_of_text|user)\|>|<\|im_start\|>user|<end_of_turn>|\[INST\]"
    r"|<\uff5c(?:end▁of▁sentence|User)\uff5c>|</s>"
)
_NEXT_QUESTION = re.compile(
    r"(?:^[ #*>]{0,6}(?:(?:next|new|another|follow-up) )?(?:question|q|user|human|problem|instruction)"
    r"|(?<=[\w.}] )(?-i:Question))(?: ?\d{1,3})?\**(?::|(?<=[a-z]{4})\n)|\{\s{0,9}\"question\""
    r"|^(?=[^\n]{9,300}\?\n+(?:\(?[A-H][.)] [^\n]{1,200}\n+){0,8}\W{0,3}(?:answer\W{0,3}:|A:))",
    re.I | re.M,
)
_LATEX = re.compile(r"\\(?:text|math)\w{0,6}\{([^{}]{0,200})\}|\{(,)\}|\\([$%])|\\[,!()\[\]]")
_ASIDE = re.compile(
    r"^(?:according to|based on) [^,\n]{1,80}, |(?:, (?:which|who|where)|,? (?:according to|based on)) .*",
    re.I,
)
_WRAPPED = re.compile(r"\\boxed\{([^{}]{1,200})\}|<answer>([^<]{0,2000})</answer>", re.I)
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
_GLOSS = re.compile(r"\((?:[^()\s]+|(?![a-z])[^()\s]+ [^()\s]+)\)")
_PAUSE = re.compile(r"[.,;:!?\n]|\b(?:so|but|and|then|therefore)\b|\b(?:since|because|as|if)\b.*", re.I)
DECLINE = re.compile(
    r"^\W*(?:none|nothing|unknown|unanswerable|n/a|null|no answer)\b|\[\s*\]|\bempty list\b|\bnone of\b"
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


def answering(reply: str, question: str = "") -> str:
    """What a reply says to the question: no thinking, and nothing after it runs on into another.

    A reply may repeat the question before it answers, or work through smaller ones to a final answer.
    """
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(reply), dict):
            return reply.replace("’", "'")  # a mark inside its strings is only text
    said = _END_OF_TURN.split(spoken(reply), 1)[0]
    asked = question.replace("’", "'").casefold().strip(" ?")[:200]
    for found in islice(_NEXT_QUESTION.finditer(said), 20):
        before, after = said[: found.start()], said[found.start() :]
        begun = re.sub(r"```\w*", "", before).strip(" \n[#*")
        answered = _ANSWER.search(before) or ANSWER_KEY.search(before)
        repeated = len(asked) > 8 and asked in after[:300].casefold().partition("?")[0]
        pending = begun.endswith(":") or repeated or "final answer" in after.casefold()
        if answered or (begun and not pending and not _NEXT_QUESTION.fullmatch(begun)):
            return before.rstrip()
    return said


def _after(marker: re.Pattern[str], text: str) -> str | None:
    *before, last = marker.split(text)
    return last.lstrip(" \t\n*:,") if before else None


def main_clause_before(found: re.Match[str]) -> str:
    """The words of its own clause that precede a match. A reason or a condition has none."""
    return _PAUSE.split(found.string[max(found.start() - 80, 0) : found.start()])[-1]


def _announced(reply: str) -> str | None:
    """What follows the last `Answer:` or `the answer is`, but not `I doubt that the answer is`."""
    for found in reversed([*_ANSWER.finditer(reply)]):
        if not denies(main_clause_before(found), ""):
            return reply[found.end() :].lstrip(" \t\n*:,")
    return None


def _conclusion(reply: str) -> str | None:
    """What follows the last `so`, unless that was only a step, and a later paragraph works on from it."""
    concluded = _after(_CONCLUSION, reply)
    later = (concluded or "").partition("\n\n")[2]
    results = [line for line in later.split("\n") if re.search(r"=|\w \*\*\W?\d", line)]
    return results[-1] if results else concluded


def passages(reply: str) -> Iterator[tuple[str, bool]]:
    """Where to look for the answer, best first, and whether the reply itself points there."""
    reply = _LATEX.sub(lambda found: found[1] or found[2] or found[3] or "", reply)
    reply = _WRAPPED.sub(lambda found: f"Answer: {found[1] or found[2]}\n\n", reply)
    answer = _announced(reply)
    for passage in (
        _after(_CORRECTION, answer or reply),
        _conclusion(reply) if answer is None else answer,
    ):
        if passage:
            yield _REASON.sub("\n", _PARAGRAPH.split(passage, 1)[0]).strip(), True
    yield _REASON.sub("\n", reply).strip(), False


def sentences(text: str) -> list[str]:
    """Cuts a text into sentences.

    An afterthought such as `Or maybe B.` stays with the sentence that it weakens.
    """
    return [sentence for sentence in _SENTENCE.split(text) if sentence.strip()]


def affirmed(text: str, question: str) -> str:
    """The clauses that deny nothing. A gloss falls with its clause, as in `not the Loop (route:7)`."""

    def unless_denied(gloss: re.Match[str]) -> str:
        clause = _CLAUSE.split(gloss.string[max(gloss.start() - 200, 0) : gloss.start()])[-1]
        return "" if CONTRAST.search(clause) or denies(clause, question) else gloss[0]

    text = _GLOSS.sub(unless_denied, ALL_BUT.sub("except", text))
    clauses = (CONTRAST.split(clause, 1)[0] for clause in _CLAUSE.split(text))
    return "\n".join(clause for clause in clauses if not denies(clause, question))


def without_bullet(line: str) -> str:
    """Drops a leading bullet. A dash before a lone amount may be its sign, so it stays."""
    return line if re.match(r"- [^\w\s-]?\d[^\n]*\Z", line) else BULLET.sub("", line)


def without_asides(sentence: str) -> str:
    """Without its source, as in `According to the log,`, or a closing remark that opens with `which`."""
    return _ASIDE.sub(lambda found: found[0] if NEGATION.search(found[0]) else "", sentence)
