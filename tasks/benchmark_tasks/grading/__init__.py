"""Rule graders. A reply is right only when it commits to the right answer: naming several is wrong."""

import re
import unicodedata
from collections.abc import Callable, Collection, Set
from contextlib import suppress
from decimal import Decimal
from itertools import takewhile
from string import ascii_uppercase

from benchmark_tasks.quantities import quantities
from benchmark_tasks.reading.values import parse_date, parse_number
from benchmark_tasks.replies import DECLINE, NEGATION, affirmed, passages, sentences, spoken, structured
from benchmark_tasks.task import Task

_CITATION = re.compile(r"\[\d+(?:, ?\d+)*\]")
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)]) +(?=\S)", re.M)
_MARKUP = " \t\n`'\"*_.!:()[]{}$"
_CODE = r"\w+(?:[-.:/]\w+)*"
_LEADING_TRUTH = re.compile(
    r"\W*(?:(yes|yep|yeah|true|y(?=\W*$))|no|nope|false|n(?=\W*$))\b"
    r"(?= *(?:[^\w ]|$)| (?:it|that|the|they|there|this|I|he|she)\b)",
    re.I,
)
_SHORT_TRUTH = re.compile(
    r"\W*(?:it|they|there) (?:do|does|did|is|are|was|were|has|have)( not|n't)?[.!]?", re.I
)
_TRUTH_WORD = re.compile(
    r"(?:(not |n't |\bnever )(?:be |\w+ly )?)?"
    r"\b(?:(true|correct|yes|(?<='s |is )right)|false|incorrect|untrue|wrong|no(?=\W*$))\b",
    re.I,
)
_BOTH_TRUTHS = re.compile(r"\b(?:true|yes|false|no)(?:,? (?:or|and) |/)(?:true|yes|false|no)\b", re.I)
_ARTICLE = re.compile(r"^(?:an?|An|[Tt]he|A(?= [a-z])) ")
_BREAKS = set(",.:;(\n")
_HEDGES = {"or", "maybe", "perhaps", "and", "no"}
_OPENERS = {"the", "a", "an", "it's", "its", "that's", "at", "in", "on", "by", "to", "from", "am", "pm", "i"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPELT_DATE = re.compile(rf"\b(?:{_DAY} [a-z]{{3,9}}\.?|[a-z]{{3,9}}\.? {_DAY}),? \d{{4}}\b", re.I)
MOST_EXTRA_WORDS = 8


def _known(task: Task) -> set[str]:
    return {key.casefold() for key in (*task.answer, *task.evidence, *task.traps)}


def _exactly(task: Task, text: str) -> set[str]:
    """The ID that the text is, with or without its kind, however much it looks like a list or a denial."""
    typed = text.strip().casefold()
    return _known(task) & {typed} or {
        key.casefold() for key in task.answer if typed and key.casefold().partition(":")[2] == typed
    }


def _listed_ids(task: Task, text: str) -> set[str]:
    """The items of a plain list. One that lacks its kind stands for the ID that the task expects."""
    bare = {key.casefold().partition(":")[2]: key.casefold() for key in task.answer if ":" in key}
    items = (item.strip(_MARKUP).casefold() for item in re.split(r"[,;\n]|\band\b", _BULLET.sub("", text)))
    return {bare.get(item, item) for item in items if item}


def _named_ids(task: Task, text: str, kinds: Collection[str]) -> set[str]:
    prefix = "|".join(map(re.escape, kinds)) or "(?!)"
    text = re.sub(rf"\b({prefix}): (?=\d)", r"\1:", text.casefold().replace("\\_", "_"))
    text = re.sub(rf"/(?=(?:{prefix}):)", " ", text)
    # The IDs that the task knows are tried first, since an ID may hold spaces or punctuation.
    gold = sorted(_known(task), key=len, reverse=True)
    known = "".join(rf"{re.escape(key)}(?!\w|[-.:/]\w)|" for key in gold)
    return set(re.findall(rf"(?<!\w)(?:{known}(?:{prefix}):(?!(?:{prefix}):){_CODE})", text))


def _bare_ids(task: Task, text: str, kinds: Collection[str]) -> set[str]:
    """Codes in a sentence, as in `Routes 7 and 12 stop there`."""
    counted = rf"\b\d+ (?:{'|'.join(map(re.escape, kinds))})s\b"
    text = re.sub(counted, "", _BULLET.sub("", _CITATION.sub("", text.casefold())))
    codes = {code for code in re.findall(_CODE, text) if any(map(str.isdigit, code))}
    asked = _listed_ids(task, ",".join(re.findall(_CODE, task.question)))
    return _listed_ids(task, ",".join(codes)) - (asked - {key.casefold() for key in task.answer})


def _ids_in_text(task: Task, text: str, kinds: Collection[str]) -> set[str] | None:
    gold = {key.casefold() for key in task.answer}
    if gold and gold in (_exactly(task, text), _listed_ids(task, text)):
        return gold
    said = affirmed(text, task.question)
    found = _named_ids(task, said, kinds) - (_named_ids(task, task.question, kinds) - gold)
    if gold and len(re.findall(r"(?<!\S)(?!and\b|or\b)[a-z]+(?!\S)", said)) >= 2:
        # A sentence may name what was asked about: `stop:3 is served by route:7`.
        wanted = {key.partition(":")[0] for key in gold}
        found = {key for key in found if key.partition(":")[0] in wanted}
    if found:
        return found
    denial = rf"^\W*no\W*$|(?: not|n't) (?:one\W*$|an? (?:{'|'.join(map(re.escape, kinds))})\b)"
    declined = DECLINE.search(text) or (not gold and re.search(denial, text, re.I))
    return set() if declined else _bare_ids(task, said, kinds) or None


def _ids(task: Task, reply: str, items: list[str] | None, kinds: Collection[str]) -> bool:
    gold = {key.casefold() for key in task.answer}
    kinds = {*map(str.casefold, kinds), *(key.partition(":")[0] for key in gold if ":" in key)}
    if items is None:
        readings = (_ids_in_text(task, passage, kinds) for passage, _ in passages(reply))
        return next((said for said in readings if said is not None), None) == gold
    said: set[str] = set()
    for item in items:
        named = _named_ids(task, affirmed(item, task.question), kinds)
        listed = _listed_ids(task, item)
        loosely = listed if listed <= gold else named or (set() if DECLINE.search(item) else listed)
        said |= _exactly(task, item) or loosely
    return said == gold


def _truths(task: Task, text: str) -> set[str]:
    if _BOTH_TRUTHS.search(text):
        return {"true", "false"}
    if lead := _LEADING_TRUTH.match(text):
        return {"true" if lead[1] else "false"}
    if short := _SHORT_TRUTH.fullmatch(text):
        return {"false" if short[1] else "true"}
    if DECLINE.search(text):
        return set()
    return {str(bool(word[2]) != bool(word[1])).lower() for word in _TRUTH_WORD.finditer(text)}


def _letters(task: Task, text: str) -> set[str]:
    letters = ascii_uppercase[: len(task.choices)]
    if (alone := text.strip(_MARKUP).upper()) in set(letters):
        return {alone}
    # A choice's own words become its letter in angle brackets, since they may hold a capital or a `not`.
    options = [_ARTICLE.sub("", choice.replace("’", "'")).rstrip(".") for choice in task.choices]
    longest_first = sorted(zip(letters, options, strict=True), key=lambda pair: -len(pair[1]))
    groups = [f"(?P<{at}>{re.escape(words)})" for at, words in longest_first if words not in letters]
    pattern = "|".join(groups) or "(?!)"
    text = re.sub(rf"(?<!\w)(?:{pattern})(?!\w|\.\d)", lambda found: f"<{found.lastgroup}>", text, flags=re.I)
    text = re.sub(
        r"(?:^\(?|\(|\b[Oo]ption |\b[Cc]hoice )([a-z])(?=[).:]|$| is\b)", lambda m: m[0].upper(), text
    )
    text = re.sub(r"\(([A-Z])\)", r"\1:", text)
    if any(one != other for one, other in re.findall(r"\b([A-Z])[).:*]{1,3} <([A-Z])>", text)):
        return set(letters)
    text = affirmed(text, task.question)
    # `A valve` and `I think` start with a word, not with a choice.
    article = r"[AI] (?!(?:or|and|is|was|seems|because)\b)[a-z<]"
    said = re.findall(rf"(?<![\w'<°-])(?!{article})[{letters}](?![\w'-])", text)
    return set(said or re.findall(r"<([A-Z])>", text))


def _numbers(task: Task, text: str) -> set[Decimal]:
    text = affirmed(text.rpartition("=")[2], task.question)
    said = quantities(_CITATION.sub("", text)) or quantities(text if len(text.split()) == 1 else "")
    return said - quantities(task.question) if len(said) > 1 else said


def _tokens(text: str) -> list[str]:
    """Words as typed, without accents or `the`, and the commas and stops between them."""
    text = unicodedata.normalize("NFKD", text.replace("’", "'").replace("&", " and "))
    text = "".join(char for char in text if not "\u0300" <= char <= "\u036f")
    found = re.findall(r"(?:(?<!\w)-(?=\d))?\w+(?:[.:]\d+|'\w+)*[+#]*|[,.:;(\n]", text)
    return [token for token in found if token.casefold() != "the"]


def _with_iso_dates(text: str) -> str:
    def respelt(found: re.Match[str]) -> str:
        with suppress(ValueError):
            return parse_date(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", found[0])).isoformat()
        return found[0]

    return _SPELT_DATE.sub(respelt, text)


def _is_other_code(answer: str, text: str) -> bool:
    """`al.bo@x.org` holds the words of `bo@x.org`, and `A` those of `A-`."""
    code, text = re.escape(answer.casefold()), text.casefold()
    if re.fullmatch(r"\w{1,2}-", answer):
        return not re.search(code, text)
    joined = re.fullmatch(r"\w+(?:[-.@/]\w+)+", answer) and not _ISO_DATE.fullmatch(answer)
    return bool(joined and re.search(rf"\w[-.@/]{code}|{code}[-.@/]\w", text))


def _texts(task: Task, text: str) -> set[str]:
    """The answer alone, or inside one short sentence that neither denies it nor offers another."""
    gold = [token.casefold() for token in _tokens(_ARTICLE.sub("", task.answer[0])) if token not in _BREAKS]
    if not gold:
        return {task.answer[0] if text.casefold() == task.answer[0].casefold() else ""}
    if _is_other_code(task.answer[0], text):
        return {""}
    text = text if _CITATION.search(task.answer[0]) else _CITATION.sub("", text)
    tokens = _tokens(text if NEGATION.search(task.answer[0]) else affirmed(text, task.question))
    places = [at for at, token in enumerate(tokens) if token not in _BREAKS]
    said = [tokens[at].casefold() for at in places]
    start = next((at for at in range(len(said)) if said[at : at + len(gold)] == gold), None)
    if start is None:
        return {""} if said else set()
    asked = {token.casefold() for token in _tokens(task.question)}
    extra = set(said[:start] + said[start + len(gold) :]) - (asked - {"or"})
    first, last = places[start], places[start + len(gold) - 1]
    # `Hill Center Annex` is another name than `Hill Center`.
    beside = tokens[max(first - 1, 0) : first] + tokens[last + 1 : last + 2]
    longer = any(
        (each[0].isupper() or each[0].isdigit()) and each.casefold() in extra - _OPENERS for each in beside
    )
    listing = tokens[:first].count(",") + tokens[last:].count(",") > 1
    right = len(extra) <= MOST_EXTRA_WORDS and not (longer or listing or extra & _HEDGES)
    return {task.answer[0] if right else ""}


Reader = Callable[[Task, str], Set[object]]
_READERS: dict[str, Reader] = {"boolean": _truths, "choice": _letters, "number": _numbers, "text": _texts}


def _is_bare(task: Task, sentence: str) -> bool:
    return len(sentence.split()) <= (1 if task.type == "boolean" else 2) and not sentence.endswith(":")


def _one_value(task: Task, reply: str) -> Set[object]:
    """What a reply commits to. After a plain answer, further bare answers count and explanations do not."""
    read = _READERS[task.type]
    for passage, pointed_at in passages(reply):
        first, *others = sentences(passage) or [""]
        opening = read(task, first)
        plain = task.answer[0] in opening if task.type == "text" else pointed_at or len(first.split()) <= 4
        if plain and opening:
            bare = takewhile(lambda sentence: _is_bare(task, sentence), others[:5])
            return set(opening).union(*(read(task, sentence) for sentence in bare))
        if said := read(task, passage):
            return said
        if pointed_at and DECLINE.search(first):
            break
    return set()


def _value(text: str) -> object:
    with suppress(ValueError):
        return parse_number(text)
    return tuple(token.casefold() for token in _tokens(text) if token not in _BREAKS)


def is_correct(task: Task, reply: str, kinds: Collection[str] = ()) -> bool:
    """`kinds` are the prefixes by which record IDs are known in free text."""
    reply = spoken(reply)
    items = structured(reply)
    if task.type == "ids":
        return _ids(task, reply, items, kinds)
    if task.type == "list":
        said = items if items is not None else re.split(r", |[;\n]", next(passages(reply))[0])
        return set(map(_value, said)) == set(map(_value, task.answer))
    if task.type == "text" and len(task.answer) > 1:
        return any(is_correct(task.model_copy(update={"answer": (each,)}), reply) for each in task.answer)
    reply = reply if items is None else " or ".join(items)
    if task.type == "text" and _ISO_DATE.fullmatch(task.answer[0]):
        reply = _with_iso_dates(reply)
    gold = Decimal(task.answer[0]) if task.type == "number" else task.answer[0]
    verbatim = task.type == "text" and reply.strip() == gold
    return verbatim or _one_value(task, reply) == {gold}
