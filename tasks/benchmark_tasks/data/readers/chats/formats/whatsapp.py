"""WhatsApp's text export, from Android or iOS. Dates and times are spelt as the phone's locale has them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.export import Export, File
from benchmark_tasks.data.readers.chats.items import lines
from benchmark_tasks.data.readers.chats.said import Said

FILES = re.compile(r"[^/]*\.txt", re.I)
START_WITHIN = 5  # lines, so that a title may stand above

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_STAMP = re.compile(
    r"\s{0,8}(?P<ios>\[)?(?P<a>\d{1,4})[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<c>\d{1,4})\.?[,،]?\s"
    r"(?P<before>[^\d\]]{0,12})(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?P<second>[:.]\d\d)?"
    r"(?P<after>[^\d\]:–—-]{0,16}?)(?(ios)\]\s*|(?:\s[-–—]\s+|(?(second):\s|(?!))))"
)
_SPEAKER = re.compile(r"(?:~\s)?(.{1,80}?):(?:\s|$)")
_LOG_LEVEL = re.compile(r"\b(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b", re.I)
_DOCUMENT = re.compile(r".*\.(txt|md|markdown|rst|html?|pdf|docx)", re.I)
# What the app writes in a message's place, or after it. iOS puts a left-to-right mark before its own words.
_ADDED = re.compile("\u200e(<[^<>]*>|\\w+ omitted)$|<This message was edited>$")
_NO_TEXT = re.compile(r"<[^\W\d]+( [^\W\d]+)+>|This message was deleted|You deleted this message|null")


@dataclass(slots=True)
class _Entry:
    line: int
    stamp: re.Match[str]
    lines: list[str]

    @property
    def day(self) -> tuple[int, int, int]:
        return int(self.stamp["a"]), int(self.stamp["b"]), int(self.stamp["c"])


def _form(stamp: re.Match[str]) -> tuple[object, ...]:
    return re.sub(r"[\w\s–—-]", "", stamp[0]), len(stamp["a"]) == 4, len(stamp["c"]) == 4


def _entries(text: Iterator[str]) -> list[_Entry]:
    """A line that starts no entry goes on with the message above.

    People type dates too. So a stamp in another form than the first counts only before a known speaker.
    """
    entries: list[_Entry] = []
    speakers: set[str | None] = set()
    for number, line in enumerate(text, 1):
        stamp = _STAMP.match(_INVISIBLE.sub("", line[:100]))
        named = _SPEAKER.match(stamp.string, stamp.end()) if stamp else None
        known = named and named[1] in speakers
        if stamp and (known or not entries or _form(stamp) == _form(entries[0].stamp)):
            speakers.add(named[1] if named else None)
            end = stamp.end()
            for mark in _INVISIBLE.finditer(line, 0, 100):
                end += mark.start() < end
            entries.append(_Entry(number, stamp, [line[end:].strip()]))
        elif entries and line.strip():
            entries[-1].lines.append(line.strip())
    return entries


def _spoken(entry: _Entry) -> tuple[str, str] | None:
    """The speaker and the text, or None for a line of the app's own."""
    text = " ".join(entry.lines)
    found = _SPEAKER.match(entry.lines[0])
    # A colon inside quotes belongs to a group's new name.
    if not found or sum(map(found[1].count, '"“”„«»')) % 2:
        return None
    text = text[found.end() :].strip()
    if entry.stamp["ios"] and text.startswith("\u200e") and len(entry.lines) == 1 and "://" not in text:
        return None
    text = _INVISIBLE.sub("", _ADDED.sub("", text)).strip()
    return _INVISIBLE.sub("", found[1]), "" if _NO_TEXT.fullmatch(text) else text


def _starts_with_year(entries: list[_Entry], export: Export) -> bool:
    """25/03/14, 25/03/15 and 25/03/16 are more likely three days than three years."""
    if export.dates or not entries or len(entries[0].stamp["a"]) == 4:
        return export.dates == "year-first"
    days = [entry.day for entry in entries]
    firsts, middles, lasts = map(set, zip(*days, strict=True))
    if len(firsts) < len(lasts) and min(firsts) > 12 >= max(middles) and max(lasts) <= 31:
        raise CtxbenchError(
            f"{export.path}: its dates may start with the year or with the day. "
            "Set the suite's `dates` to year-first or day-first, in a study file."
        )
    return False


def _when(entry: _Entry, year_first: bool, full_clock: bool) -> str:
    """Where a word that is not AM or PM may halve the day, the time is left out."""
    first, middle, last = entry.day
    if year_first or first > 99:
        day = f"{first + 2000 * (first < 100)}-{middle:02}-{last:02}"
    else:
        day = f"{first}/{middle}/{last + 2000 * (last < 100)}"
    word = re.sub(r"[\s.,]", "", entry.stamp["before"] + entry.stamp["after"]).casefold()
    clock = f"{int(entry.stamp['hour'])}:{int(entry.stamp['minute']):02}"
    if word in ("am", "pm"):
        return f"{day} {clock} {word}"
    return f"{day} {clock}" if full_clock or not word else day


def _is_chat(file: File) -> bool:
    """A program's log has stamps too, with levels where a chat has speakers."""
    head = (line for line in file.head().split("\n") if line.strip())
    entries = _entries(islice(head, 500))
    speakers = [found[1] for entry in entries if (found := _SPEAKER.match(entry.lines[0]))]
    people = sum(not _LOG_LEVEL.search(name) for name in speakers)
    return people * 2 > len(speakers) and entries[0].line <= START_WITHIN


class WhatsApp:
    in_order: ClassVar[bool] = True

    def accepts(self, export: Export) -> bool:
        """Whether this is WhatsApp's.

        A folder of documents is not an export for holding a chat, unless it is named as one.
        """
        if export.single:
            return export.path.suffix.casefold() not in (".md", ".log") and _is_chat(export.single)
        if "_chat.txt" in export.files or "whatsapp" in export.path.name.casefold() or export.path.is_file():
            return any(map(_is_chat, export.named(FILES)))
        documents = export.named(_DOCUMENT)
        return bool(documents) and all(file.path.suffix == ".txt" and _is_chat(file) for file in documents)

    def read(self, export: Export) -> Iterator[Said]:
        for file in filter(_is_chat, export.named(FILES)):
            entries = _entries(lines(file))
            year_first = _starts_with_year(entries, export)
            full_clock = any(int(entry.stamp["hour"]) > 12 for entry in entries)
            above = islice(lines(file), entries[0].line - 1)
            export.left_out["lines above the first message"] += sum(bool(line.strip()) for line in above)
            if joined := [
                entry.line for entry in entries if any(_STAMP.match(line) for line in entry.lines[1:])
            ]:
                export.warnings.append(
                    f"{file.path}: dated lines in another form than the first are read as part of the "
                    f"message above them. See the messages at lines {some(map(str, joined))}."
                )
            channel = "" if export.single else file.path.stem
            for entry in entries:
                speaker, text = _spoken(entry) or ("", "")
                when = _when(entry, year_first, full_clock)
                # A notice has no speaker, and its date may still settle the order of day and month.
                yield Said(f"{file.path}, line {entry.line}", speaker, text, when, channel=channel)
