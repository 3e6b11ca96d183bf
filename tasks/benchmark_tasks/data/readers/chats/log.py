"""Makes a history of the turns that a format reads: dates them, and groups them into conversations."""

from collections.abc import Iterator
from unicodedata import normalize

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats.export import Export
from benchmark_tasks.data.readers.chats.history import History, Moment, Turn, one_line
from benchmark_tasks.data.readers.chats.moments import date_orders, moment
from benchmark_tasks.data.readers.chats.said import NOTICES, Format, Said
from benchmark_tasks.data.text import refuse_above

MAX_TEXT_MEGABYTES = 128

_INSTRUCTIONS = ("system", "developer")


def _dated(said: list[Said], orders: set[str]) -> Iterator[tuple[Said, Moment | None]]:
    """A turn with no date has that of the one before it in its conversation, or else of the next."""
    latest = {each.conversation: each.when for each in reversed(said) if each.when}
    for each in said:
        if each.when:
            latest[each.conversation] = each.when
        try:
            if latest and each.conversation not in latest:
                raise ValueError("this conversation has no date, though others have. Add a `timestamp`")
            yield each, moment(latest[each.conversation], orders) if latest else None
        except ValueError as error:
            raise CtxbenchError(f"{each.place}: {error}.") from None


def read_log(export: Export, layout: Format) -> tuple[History, list[str]]:
    """The history, and warnings of what it leaves out."""
    said, size, path = [], 0, export.path
    for each in layout.read(export):
        said.append(each)
        refuse_above(size := size + len(each.text), MAX_TEXT_MEGABYTES, f"The text in {path}")
    written = [each.when for each in said]
    orders: set[str] = {export.dates} if export.dates else date_orders(written, layout.in_order)
    conversations: dict[tuple[str, ...], list[Turn]] = {}
    for each, at in _dated(said, orders - {"year-first"}):
        speaker, text = one_line(each.speaker), one_line(each.text)
        if not speaker:
            export.left_out[NOTICES] += 1
        elif not text:
            export.left_out["turns with no text"] += 1
        elif speaker.casefold() in _INSTRUCTIONS:
            export.left_out["system prompts"] += 1
        else:
            named = normalize("NFC", each.conversation)
            key = (named,) if named else (each.channel, at.day if at else "")
            names = one_line(each.own_id), one_line(each.conversation or each.channel)
            conversations.setdefault(key, []).append(Turn(speaker, text, at, names))
    warnings = [f"{path}: {what} are left out ({count:,})." for what, count in (+export.left_out).items()]
    if not conversations:
        cure = 'Check the export, or write a turn on each line: {"role": "user", "content": "Hi"}.'
        raise CtxbenchError(" ".join([f"{path} holds no turns.", *warnings, cure]))
    warnings += export.warnings
    if not any(written):
        warnings.append(f"{path} has no dates, so its turns are shown without. Add a `timestamp` to each.")
    if not layout.in_order:
        for turns in conversations.values():
            turns.sort(key=lambda turn: turn.moment.instant if turn.moment else 0)
    return History(conversations.values()), warnings
