"""The record IDs that a reply names."""

import re
from collections.abc import Collection

from benchmark_tasks.grading.gradable import Gradable
from benchmark_tasks.grading.replies import BULLET, CITATION, DECLINE, MARKUP, affirmed, passages

_CODE = r"\w+(?:[-.:/]\w+)*"


def _known(task: Gradable) -> set[str]:
    return {key.casefold() for key in (*task.answer, *task.evidence, *task.traps)}


def _exactly(task: Gradable, text: str) -> set[str]:
    """The ID that the text is, with or without its kind, however much it looks like a list or a denial."""
    typed = text.strip().casefold()
    return _known(task) & {typed} or {
        key.casefold() for key in task.answer if typed and key.casefold().partition(":")[2] == typed
    }


def _listed_ids(task: Gradable, text: str) -> set[str]:
    """The items of a plain list. One that lacks its kind stands for the ID that the task expects."""
    bare = {key.casefold().partition(":")[2]: key.casefold() for key in task.answer if ":" in key}
    items = (item.strip(MARKUP).casefold() for item in re.split(r"[,;\n]|\band\b", BULLET.sub("", text)))
    return {bare.get(item, item) for item in items if item}


def _named_ids(task: Gradable, text: str, kinds: Collection[str]) -> set[str]:
    prefix = "|".join(map(re.escape, kinds)) or "(?!)"
    text = re.sub(rf"\b({prefix}): (?=\d)", r"\1:", text.casefold().replace("\\_", "_"))
    text = re.sub(rf"/(?=(?:{prefix}):)", " ", text)
    # The IDs that the task knows are tried first, since an ID may hold spaces or punctuation.
    gold = sorted(_known(task), key=len, reverse=True)
    known = "".join(rf"{re.escape(key)}(?!\w|[-.:/]\w)|" for key in gold)
    return set(re.findall(rf"(?<!\w)(?:{known}(?:{prefix}):(?!(?:{prefix}):){_CODE})", text))


def _bare_ids(task: Gradable, text: str, kinds: Collection[str]) -> set[str]:
    """Codes in a sentence, as in `Routes 7 and 12 stop there`."""
    counted = rf"\b\d+ (?:{'|'.join(map(re.escape, kinds))})s\b"
    text = re.sub(counted, "", BULLET.sub("", CITATION.sub("", text.casefold())))
    codes = {code for code in re.findall(_CODE, text) if any(map(str.isdigit, code))}
    asked = _listed_ids(task, ",".join(re.findall(_CODE, task.question)))
    return _listed_ids(task, ",".join(codes)) - (asked - {key.casefold() for key in task.answer})


def _ids_in_text(task: Gradable, text: str, kinds: Collection[str]) -> set[str] | None:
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


def are_right_ids(task: Gradable, reply: str, items: list[str] | None, kinds: Collection[str]) -> bool:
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
