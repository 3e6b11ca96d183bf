"""Reads a question about a series as filters and figures."""

import re
from dataclasses import dataclass, field
from datetime import datetime, time

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.table import LONGEST_PHRASE, Table
from benchmark_assets.strategies.tables.rules.times import Span, spans
from benchmark_assets.strategies.text.dates import MONTH, spelled_out
from benchmark_assets.strategies.text.english import FRAME, GRAMMAR, NUMBERS
from benchmark_assets.strategies.text.words import RUN, blanked, folded, phrase, split_camel_case, stem

_MOST_CHARACTERS = 2_000
_NUMBER = (
    rf"[$€£]?((?:-|minus )?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?|\.\d+|(?:{'|'.join(NUMBERS)})\b)"
    rf"(?![\d:/]|[-.,]\d|st\b|nd\b|rd\b|th\b| ?[ap]\.?m\b| (?:of )?{MONTH}| \w+ ago)"
)
_COMPARISONS = [
    ("between", re.compile(rf"\bbetween {_NUMBER}\S{{0,3}} and {_NUMBER}")),
    *(
        (sign, re.compile(rf"(?<![\w.:-]){_NUMBER}\S{{0,3}}(?: \w+)? or (?:{words})\b"))
        for sign, words in english.OR_BEYOND.items()
    ),
    *(
        (sign, re.compile(rf"(?<![a-z](?=[a-z]))(?:{words}) ?{_NUMBER}"))
        for sign, words in english.COMPARISONS.items()
    ),
]
_TOKEN = re.compile(r"[^\W_]+|[$€£]")
_NO_KEYWORDS = FRAME | set(english.ABOUT_DATA.split())
_OF_MEASURING = frozenset(english.OF_MEASURING.split())


@dataclass(frozen=True)
class Comparison:
    field: str
    sign: str
    number: float


@dataclass
class Intent:
    """A parsed question. `values` has the phrases wanted under each field, `unwanted` those ruled out."""

    text: str
    now: datetime
    spans: list[Span] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)  # those of `fields` that hold numbers
    figures: list[str] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    unwanted: dict[str, list[str]] = field(default_factory=dict)
    group: str = ""
    unread: list[str] = field(default_factory=list)


def _phrases(text: str, table: Table, labels: list[str]) -> list[tuple[int, int, str, str]]:
    """Where the text holds a whole value of one of these fields. The longest claims its words."""
    words, found, taken = list(RUN.finditer(text)), [], set[int]()
    for length in range(min(LONGEST_PHRASE, len(words)), 0, -1):
        for first in range(len(words) - length + 1):
            run = words[first : first + length]
            said = " ".join(word[0] for word in run)
            holders = [label for label in labels if said in table.values.get(label, ())]
            if holders and said not in GRAMMAR and taken.isdisjoint(range(first, first + length)):
                taken.update(range(first, first + length))
                found += [(run[0].start(), run[-1].end(), label, said) for label in holders]
    return found


def _mentions(text: str, table: Table) -> dict[str, list[tuple[int, int]]]:
    """Where each field is spoken of. One is left out if another accounts for all of its words and more."""
    words = [(stem(word[0]), word.span()) for word in _TOKEN.finditer(text)]
    found, outright = {}, set[tuple[int, int]]()
    for key in table.fields:
        parts = phrase(split_camel_case(key)).split()
        own = {stem(part) for part in parts if part not in GRAMMAR and len(part) > 1} or set(parts)
        called = {stem(word) for part in parts for word in english.CALLED.get(part, ())}
        if places := {span for word, span in words if word in own | called | {stem("".join(parts))}}:
            found[key] = places
            outright |= places if own <= {word for word, _ in words} else set()
    # Beside a field that is named outright, "highest" asks for a figure and does not mean `tmax`.
    figures = {span for span in set().union(*found.values()) if _is_figure(text[span[0] : span[1]])}
    subjects = set().union(*found.values()) - figures
    return {
        key: sorted(places)
        for key, places in found.items()
        if not any(places < others for others in found.values())
        and (places & (subjects | outright) or not subjects)
    }


def _is_figure(word: str) -> bool:
    return any(figure.fullmatch(word) for figure in english.FIGURES.values())


def _number(text: str) -> float:
    return NUMBERS[text] if text in NUMBERS else float(text.replace("minus ", "-").replace(",", ""))


def _compared(match: re.Match[str], mentions: dict[str, list[tuple[int, int]]], table: Table) -> str | None:
    """The field just after the number ("over 5 mm of rain"), else the nearest before it, else after."""
    if len(table.numeric) == 1:
        return table.numeric[0]

    def distance(span: tuple[int, int]) -> tuple[int, int]:
        if span[1] <= match.start():
            return 1, match.start() - span[1]
        between = match.string[match.end() : max(span[0], match.end())]
        return (0 if re.fullmatch(r"\S* ?(?:(?:\w+ )?(?:of|in) )?", between) else 2), len(between)

    numeric = [key for key in mentions if key in table.numeric]
    nearest = {key: min(map(distance, mentions[key])) for key in numeric}
    return min(nearest, key=nearest.__getitem__) if nearest else None


def _take_comparisons(
    text: str, mentions: dict[str, list[tuple[int, int]]], table: Table, asked: Intent
) -> str:
    for sign, spelling in _COMPARISONS:
        for match in spelling.finditer(text):
            numbers = sorted(map(_number, match.groups()))
            years = all(re.fullmatch(r"(?:19|20)\d\d", number) for number in match.groups())
            years &= table.first.year <= numbers[-1] and numbers[0] <= table.last.year
            if years and re.match(r"(?:between|over|up to) \d", match[0]):
                continue
            negated = english.NEGATED.search(text[: match.start()])
            if negated and not _NO_KEYWORDS.issuperset(negated[2].split()):
                negated = None  # "not steel under 5" rules out the steel
            left = negated.start() if negated else match.start()
            if (key := _compared(match, mentions, table)) and not (negated and sign == "between"):
                signs = (">=", "<=") if sign == "between" else (english.OPPOSITE[sign] if negated else sign,)
                asked.comparisons += [Comparison(key, *each) for each in zip(signs, numbers, strict=True)]
            else:
                asked.unread.append(text[left : match.end()])
            text = blanked(text, left, match.end())
    return text


def _take_values(text: str, table: Table, asked: Intent) -> str:
    found = _phrases(text, table, sorted(table.values, key=lambda label: label not in asked.fields))
    for left, right, label, said in found:
        if text[left] != "~" and (label in asked.fields or not (said.isdigit() or _is_figure(said))):
            negated = english.NEGATED.search(text[:left])
            (asked.unwanted if negated else asked.values).setdefault(label, []).append(said)
            text = blanked(text, *negated.span(1)) if negated else text
            text = blanked(text, left, right)
    return text


def _group(text: str, table: Table) -> str:
    units = {"hour": 3_600, "day": 86_400, "month": 28 * 86_400, "year": 365 * 86_400}
    for match in english.GROUPED.finditer(text):
        word = match[1] or match[2]
        if word in units and table.step < units[word]:
            return word
        for key, sort in table.fields.items():
            if sort == "text" and stem(phrase(key)) == stem(word):
                return key
    return ""


def _left_over(text: str, asked: Intent, table: Table) -> list[str]:
    """What nothing has read, in a text from which all that was read is blanked out."""
    text = english.INSTRUCTION.sub("", text)
    found = english.REVERSING.findall(text) + english.STRAY_MONTH.findall(text)
    found += [each for each in english.RECURRING.findall(asked.text) if each in text]
    idle = _NO_KEYWORDS | _OF_MEASURING | {asked.group, f"{asked.group}ly", "calendar"}
    said = RUN.findall(english.EARLIEST.sub("", english.RECURRING.sub("", text)))
    return found + [word for word in said if word not in idle and (word[1:] or word.isdigit())]


def read(query: Query, table: Table) -> Intent:
    text = " ".join(folded(query.question[:_MOST_CHARACTERS]).replace("−", "-").replace("’", "'").split())
    day = datetime.fromisoformat(query.asked_at).date() if query.asked_at else table.last.date()
    now = datetime.combine(day, time(23, 59, 59))
    if not table.daily and day == table.last.date():
        now = table.last
    text = english.ROUNDING.sub("", text)
    asked = Intent(text, now)
    text = asked.text = spelled_out(text)

    naming = figuring = text
    for match in english.FIGURE_OF_FIELD.finditer(text):
        naming, figuring = blanked(naming, *match.span(1)), blanked(figuring, *match.span(2))
    mentions = _mentions(naming, table)
    asked.fields, asked.numeric = list(mentions), [key for key in mentions if key in table.numeric]
    text = _take_comparisons(text, mentions, table, asked)
    asked.spans, text = spans(text, now, min(now, table.last), bare_years=True)
    asked.group = _group(text, table)
    asked.text = text
    text = _take_values(text, table, asked)

    figuring = "".join("~" if mine == "~" else other for mine, other in zip(text, figuring, strict=True))
    asked.figures = [name for name, words in english.FIGURES.items() if words.search(figuring)]
    for words in english.FIGURES.values():
        text = words.sub(lambda match: "~" * len(match[0]), text)
    for left, right in (span for places in mentions.values() for span in places):
        text = blanked(text, left, right)
    asked.unread += _left_over(text, asked, table)
    return asked
