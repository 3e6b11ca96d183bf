"""Scores an agent's last message. Names are matched exactly, and paths from the repository's root."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from benchmark_assets.kinds.code.git import printed, unescaped
from benchmark_resources.sandbox.bubblewrap import ROOT
from benchmark_tasks.data.replies import structured
from benchmark_tasks.grading import is_correct
from benchmark_tasks.grading.denials import NEGATION
from benchmark_tasks.grading.replies import affirmed, answering
from benchmark_tasks.suites.task import Task

_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.M)
_ANSWER = re.compile(r"\banswer\W{0,3}:\**", re.I)
_BULLET = re.compile(r"(?:[-*•+]|\d{1,3}[.)]) +")
_SPAN = re.compile(r"""`[^`\n]+`|"(?:[^"\\\n]|\\.){1,4096}"|\*\*[^*\n]+\*\*|(?<!\w)'[^'\n]+'(?!\w)""")
_REMARK = re.compile(r" [-–—] | \(|: ")
_SEPARATOR = re.compile(r"[,;] ?(?:and |or )?| and | or ")
_WORD = r"[^\s,;]+"
_RUN = re.compile(rf"(?<!\S){_WORD}(?:(?:{_SEPARATOR.pattern}){_WORD})+")
_CODE = re.compile(r"\w[./_]\w|[a-z][A-Z]")
_STATUS = re.compile(r"^[AMD][ \t]+(?=\S+$)")
_FILE = re.compile(r"/|\.(?:pyi?|[cm]?[jt]sx?)$")
# `find .` and `rg` print paths so. To mark them wrong would count against the shell alone.
_FROM_ROOT = rf"(?:\./|{ROOT}/)?"
_PLACE = re.compile(r"(.+?):(\d{1,9})(?:[-–:]\d+)?", re.S)
_LINE = re.compile(r"\blines?(?: number)?\W{0,4}(?:is )?(\d{1,9}(?:(?:,? (?:or|and) |, )\d{1,9})*)", re.I)
_NOTHING = re.compile(r"\W*none\W*", re.I)

Same = Callable[[str], str]


def _unwrapped(text: str) -> str:
    text = text.strip()
    for mark in ("**", "`", "'", '"'):
        if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark):
            text = text[len(mark) : -len(mark)]
    return text


def _matcher(gold: Iterable[str], paths: bool) -> Same:
    """Turns what was said into the item of the answer that it stands for, if there is one."""
    known = {item.replace("’", "'"): item for item in gold}

    def same(said: str) -> str:
        for text in (said, said.strip(), _unwrapped(said)):
            path = re.sub(f"^{_FROM_ROOT}", "", text)
            forms = (path, printed(path.encode(errors="replace")), printed(unescaped(path)))
            for form in (text, *forms) if paths else (text, text.removesuffix("()")):
                if found := known.get(form.replace("’", "'")):
                    return found
        return _unwrapped(said)

    return same


def _as_json(text: str) -> list[str] | None:
    if (items := structured(text)) is not None:
        return items
    with suppress(ValueError, RecursionError):
        listed = json.loads(text)
        if isinstance(listed, dict) and len(listed) == 1:
            [listed] = listed.values()
        if isinstance(listed, list):
            return [*map(str, listed)]
    return None


def _affirmed_spans(text: str) -> tuple[list[str], str]:
    """What a text sets in quotes or as code, and its other words, without the clauses that deny."""
    spans = _SPAN.findall(text := text.replace("\0", ""))
    numbers = iter(range(len(spans)))
    said = affirmed(_SPAN.sub(lambda _: f"\0{next(numbers)}\0", text), "")
    return [spans[int(at)] for at in re.findall(r"\0(\d+)\0", said)], re.sub(r"\0\d+\0", " ", said)


def _in_prose(text: str) -> list[str]:
    spans, rest = _affirmed_spans(text)
    words = [word for word in rest.split() if _CODE.search(word)]
    runs = [] if spans else [word for run in _RUN.findall(rest) for word in _SEPARATOR.split(run)]
    return [*spans, *(word.rstrip(".,;:!?") for word in (*words, *runs))]


def _in_line(line: str, is_gold: Callable[[str], bool]) -> list[str] | None:
    """The items of a line that is one of a list, or is itself a list. None for a sentence."""
    bullet = _BULLET.match(line)
    line = line[bullet.end() :] if bullet else line
    if is_gold(line) or is_gold(line := _STATUS.sub("", line)):
        return [line]
    if line.endswith((":", ":**")) or line.startswith("#"):
        return []
    words = [] if "," in line or bullet else line.split()
    if len(words) > 1 and all(is_gold(word) or _CODE.search(word) for word in words):
        return words
    inside = re.fullmatch(r"\[(.*)\]\W?", line)
    pieces = [each.strip() for each in _SEPARATOR.split(inside[1] if inside else line)]
    pieces = [each if is_gold(each) else each.removesuffix(".") for each in pieces if each]
    if all(" " not in each or is_gold(each) or _SPAN.fullmatch(each) for each in pieces):
        return pieces
    if not bullet:
        return None
    head = _REMARK.split(line, 1)[0]
    if NEGATION.search(_SPAN.sub("", line)):
        return []
    return [head] if " " not in head or is_gold(head) else _in_prose(line) or [head]


def _items(task: Task, text: str, same: Same) -> set[str]:
    """Every item that is offered counts, in a list or beside it, unless the question gave it."""
    gold, listed, mentioned = set(task.answer), list[str](), list[str]()
    for line in filter(None, map(str.strip, _ANSWER.split(text)[-1].split("\n"))):
        if (found := _in_line(line, lambda said: same(said) in gold)) is not None:
            listed += found
        else:
            mentioned += _in_prose(line)
    given = {_unwrapped(each) for each in _SPAN.findall(task.question)} | {
        task.derivation.get("path"),
        "HEAD",
    }
    return {*map(same, listed), *(set(map(same, mentioned)) - (given - gold))} - {""}


def _f1(said: set[str], gold: set[str]) -> float:
    return 2 * len(said & gold) / (len(said) + len(gold))


def _is_place(text: str, answer: str) -> bool:
    """One path and one line, as `path:line` or in a sentence. A range counts by its first line."""
    place = _PLACE.fullmatch(answer)
    path, line = place.groups() if place else (answer, None)
    same, suffix = _matcher([path], paths=True), PurePosixPath(path).suffix or ()
    paths, lines = set(), {number for run in _LINE.findall(text) for number in re.findall(r"\d+", run)}
    # A path may hold spaces and brackets, so the right one is kept whole where it stands free.
    free = rf"""(?<![^\s(]){_FROM_ROOT}{re.escape(path.replace("’", "'"))}(?=:\d|[.,;:)]?(?:\s|$))"""
    quoted = re.search(f"`{_FROM_ROOT}{re.escape(path)}", text) or '"' in path
    marked = text if quoted else re.sub(free, lambda found: f"`{found[0]}`", text)
    marked = re.sub(r"""([`"']):(\d+)""", r":\2\1", marked)
    spans, rest = _affirmed_spans(marked)
    for said in (*map(_unwrapped, spans), *(word.strip(".,;:") for word in rest.split())):
        found = _PLACE.fullmatch(said)
        if (
            (named := same(found[1] if found else said)) == path
            or _FILE.search(named)
            or named.endswith(suffix)
        ):
            paths.add(named)
            lines |= {found[2]} if found else set()
    hedged = re.search(r":\d+\W?(?:,? (?:or|and) |, ?)\d", text)
    return paths == {path} and (line is None or (lines == {line} and not hedged))


def score(task: Task, reply: str) -> float:
    of = task.derivation.get("of")
    if task.type != "ids" and of != "place":
        return float(is_correct(task, reply))
    text = _FENCE.sub("", answering(reply, task.question)).strip()
    items = _as_json(text)
    if of == "place":
        said = _ANSWER.split(text)[-1] if items is None else "\n".join(items)
        return float(_is_place(said, task.answer[0]))
    if not task.answer:
        return float(items == [] or bool(_NOTHING.fullmatch(text)))
    same, gold = _matcher(task.answer, of == "paths"), set(task.answer)
    if items is not None and len(items) == 1 and same(items[0]) not in gold:
        text, items = items[0], None  # a list in one string
    return _f1(_items(task, text, same) if items is None else set(map(same, items)), gold)
