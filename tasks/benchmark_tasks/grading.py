"""Rule graders. A reply is right only when it commits to the right answer: naming several is wrong."""

import json
import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from string import ascii_uppercase

from benchmark_tasks.reading.values import TRUTH
from benchmark_tasks.task import Task

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.S | re.I)
_STRUCTURED = re.compile(r'"answer"\s*:\s*', re.I)
_MARKER = re.compile(r"\b(?:answer|correct (?:choice|option))\W{0,3}(?::|\bis\b:?)[\s*]*", re.I)
_REASON = re.compile(r"\b(?:because|since)\b|\n\s*\n", re.I)
_NEGATION = re.compile(
    r"(?:\bnot|\bnever|n['’]t|\bneither|\bnor|\brather than|\binstead of)(?: the| an?| be)?\W*$", re.I
)
_DECLINE = re.compile(
    r"^\W*(?:none|nothing|unknown|n/a|null)\b|\[\s*\]|\bno (?:such|match|record|information|data|result|id)"
    r"|\b(?:there (?:is|are)|found|have|has|contains?|lists?) no\b|\bno \w+ (?:is |are |was )?"
    r"(?:named|called|listed|found|match|exist|serve)|\bnone of\b"
    r"|(?:\bnot|n['’]t|\bcannot|\bunable to)(?: \w+){0,2} (?:find|found|know|say|exist|appear|listed|mention"
    r"|contain|include|available|present|determine|provide|specif|in the (?:records|data))",
    re.I,
)
_NUMBER = re.compile(
    r"(?<![\w.])(-?)[$€£]?((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)([eE][-+]?\d{1,3}\b)?"
)
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def _structured(reply: str) -> list[str] | None:
    """The value of the last `"answer"` in a JSON reply, as text."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    for start in reversed([match.end() for match in _STRUCTURED.finditer(reply)][-3:]):
        try:
            value, _ = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [item if isinstance(item, str) else json.dumps(item) for item in items]
    return None


def _final(reply: str) -> str:
    """What follows the last `Answer:`, without the reasons given for it."""
    *before, last = _MARKER.split(reply)
    return (_REASON.split(last)[0] if before else last).strip()


def _affirmed(pattern: str, text: str, flags: int = re.I) -> list[re.Match[str]]:
    return [found for found in re.finditer(pattern, text, flags) if not _negated(text, found.start())]


def _negated(text: str, at: int) -> bool:
    return bool(_NEGATION.search(text[max(0, at - 24) : at]))


def _ids(task: Task, text: str, items: list[str] | None, kinds: Collection[str]) -> bool:
    gold = {key.casefold() for key in task.answer}
    prefixes = "|".join(map(re.escape, {*kinds, *(key.partition(":")[0] for key in gold if ":" in key)}))
    # The gold IDs are tried first, since an ID may hold spaces or punctuation.
    known = [rf"{re.escape(key)}(?![\w]|[-.:/]\w)" for key in sorted(gold, key=len, reverse=True)]
    others = [rf"(?:{prefixes}):\w+(?:[-.:/]\w+)*" if prefixes else "(?!)"]
    pattern = rf"(?<!\w)(?:{'|'.join(known + others)})"
    bare = {key.partition(":")[2]: key for key in gold}

    def named(part: str) -> set[str]:
        return {found[0].casefold() for found in _affirmed(pattern, part)}

    def listed(item: str) -> set[str]:
        plain = item.strip(" \t`'\"*.[]").casefold()
        return named(item) or ({bare.get(plain, plain)} if plain and not _DECLINE.search(item) else set())

    if items is not None:
        return set().union(*map(listed, items)) == gold
    if found := named(text):
        return found - (named(task.question) - gold) == gold
    if not gold:
        return bool(_DECLINE.search(text))
    return set().union(*map(listed, re.split(r"[,;\n]|\band\b", text))) == gold


def _boolean(task: Task, text: str) -> bool:
    if re.search(
        r"\b(?:true|yes) (?:or|and) (?:false|no)\b|\b(?:false|no) (?:or|and) (?:true|yes)\b", text, re.I
    ):
        return False
    if lead := re.match(r"\W*(yes|no|true|false)\b\s*(?:[^\w\s]|\n|$)", text, re.I):
        said = {TRUTH[lead[1].casefold()]}
    else:
        found = re.finditer(r"\b(?:(true|correct|yes)|false|incorrect|untrue)\b", text, re.I)
        said = {bool(word[1]) != _negated(text, word.start()) for word in found}
    return said == {TRUTH[task.answer[0]]}


def _choice(task: Task, text: str) -> bool:
    letters = ascii_uppercase[: len(task.choices)]
    if (alone := text.strip(" \n*`'\"().:[]").upper()) in set(letters):
        return alone == task.answer[0]
    # `A valve` and `I think` start with a word, not with a choice.
    letter = rf"(?<![\w'’-])(?![AI] (?!(?:or|and|is|because)\b)[a-z])[{letters}](?![\w'’-])"
    said = {found[0] for found in _affirmed(letter, text, 0)}
    if not said:
        options = dict(zip((choice.casefold() for choice in task.choices), letters, strict=True))
        pattern = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
        said = {options[found[0]] for found in _affirmed(rf"(?<!\w)(?:{pattern})(?!\w)", text.casefold())}
    return said == {task.answer[0]}


def _numbers(text: str) -> set[Decimal]:
    text = re.sub(r"\[\d+\]", "", text.replace("−", "-"))  # a citation mark is not an answer
    found = {Decimal("".join(parts).replace(",", "")) for parts in _NUMBER.findall(text)}
    return found or {Decimal(_COUNTING.index(word)) for word in _plain(text).split() if word in _COUNTING}


def _number(task: Task, text: str) -> bool:
    said = _numbers(text.rpartition("=")[2])
    if len(said) > 1:
        said -= _numbers(task.question)
    return said == {Decimal(task.answer[0])}


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    tokens = re.findall(r"(?:(?<!\w)-(?=\d))?\w+(?:[.:]\d+)*[+#]*", folded)
    return (
        " ".join([token for token in tokens if token not in ("a", "an", "the")] or tokens) or folded.strip()
    )


def _text(task: Task, text: str) -> bool:
    """The answer alone, or inside one short sentence that neither denies it nor offers another."""
    gold, said = _plain(task.answer[0]), _plain(text)
    before, found, after = f" {said} ".partition(f" {gold} ")
    extra = set(f"{before} {after}".split()) - set(_plain(task.question).split())
    hedged = (
        extra & {"or", "not", "no", "never", "t", "maybe", "and"}
        or text.count(",") > task.answer[0].count(",") + 1
    )
    return bool(found) and len(extra) <= 6 and not hedged


def is_correct(task: Task, reply: str, kinds: Collection[str] = ()) -> bool:
    """`kinds` are the prefixes by which record IDs are known in free text."""
    reply = _THINKING.sub("", reply).rpartition("</think>")[2]
    items = _structured(reply)
    text = _final(reply) if items is None else " or ".join(items)
    if task.type == "ids":
        return _ids(task, text, items, kinds)
    return {"boolean": _boolean, "choice": _choice, "number": _number, "text": _text}[task.type](task, text)
