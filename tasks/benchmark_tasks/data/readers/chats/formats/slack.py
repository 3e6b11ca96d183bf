"""Slack's export: a file for each channel and day, and the names in `users.json`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from benchmark_tasks.data.readers.chats.export import Export, File
from benchmark_tasks.data.readers.chats.items import first_item, items
from benchmark_tasks.data.readers.chats.said import NOTICES, Layout, Said

DAYS = re.compile(r"([^/]+/)?\d{4}-\d\d-\d\d\.json", re.I)

_LISTS = ("org_users.json", "users.json", "channels.json", "groups.json")
_SPOKEN = (
    "",
    "bot_message",
    "me_message",
    "thread_broadcast",
    "reply_broadcast",
    "file_share",
    "file_comment",
)
_MARKUP = re.compile(r"<((?:[@#!]|\w+:)[^<>|]+)(?:\|([^<>]*))?>")


class _Profile(Layout):
    real_name: str = ""
    display_name: str = ""
    name: str = ""

    @property
    def called(self) -> str:
        return self.real_name or self.display_name or self.name


class _Listed(_Profile):
    id: str
    profile: _Profile | None = None


class _Attachment(Layout):
    pretext: str = ""
    title: str = ""
    text: str = ""
    fallback: str = ""
    from_url: str = ""
    is_share: bool = False


class _Upload(Layout):
    name: str = ""


class _Message(Layout):
    ts: str
    subtype: str = ""
    thread_ts: str = ""
    user: str = ""
    username: str = ""
    bot_id: str = ""
    user_profile: _Profile | None = None
    bot_profile: _Profile | None = None
    text: str = ""
    blocks: tuple[Any, ...] = ()
    attachments: tuple[_Attachment, ...] = ()
    files: tuple[_Upload, ...] = ()

    @property
    def marked_up(self) -> str:
        """The message in Slack's markup.

        A bot may speak in blocks or attachments alone. The preview of a link is not said.
        """
        attached = (
            f"{each.pretext} {each.title} {each.text}".strip() or each.fallback
            for each in self.attachments
            if each.is_share or not each.from_url
        )
        uploads = (f"[attached {each.name}]" for each in self.files if each.name)
        return " ".join([self.text or _texts(self.blocks), *attached, *uploads])


def _texts(part: object) -> str:
    if isinstance(part, dict):
        return _texts([part.get(key) for key in ("text", "elements", "fields")])
    if isinstance(part, list | tuple):
        return " ".join(map(_texts, part))
    return part if isinstance(part, str) else ""


def _plain(text: str, names: Mapping[str, str]) -> str:
    def shown(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2]
        if target[0] in "@#":
            return target[0] + (names.get(target[1:]) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    return _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _listed(value: Any) -> list[Any]:
    """A day's file lists messages. The API's answer holds them under `messages`."""
    return (
        value["messages"] if isinstance(value, dict) and isinstance(value.get("messages"), list) else [value]
    )


def _messages(file: File) -> Iterator[tuple[str, _Message]]:
    return (
        (place, _Message.at(place, each)) for place, value in items(file) for each in _listed(value) if each
    )


def _lists(export: Export) -> list[File]:
    """A day or a channel that is given alone may still lie in its export."""
    day = export.named(DAYS)[0]
    if (inside := [export.files[name] for name in _LISTS if name in export.files]) or day.member:
        return inside
    beside = (day.path.absolute().parent.parent / name for name in _LISTS if DAYS.fullmatch(day.path.name))
    return [File(path, day.encoding) for path in beside if path.is_file()]


def _names(export: Export) -> dict[str, str]:
    names = {
        message.user: message.user_profile.called
        for file in export.named(DAYS)
        for _, message in _messages(file)
        if message.user and message.user_profile
    }
    for place, value in (item for file in _lists(export) for item in items(file)):
        each = _Listed.at(place, value)
        names[each.id] = (each.profile and each.profile.called) or each.called or names.get(each.id, "")
    return names


class Slack:
    in_order: ClassVar[bool] = False

    def accepts(self, export: Export) -> bool:
        first = next(filter(None, map(first_item, export.named(DAYS))), None)
        return any(
            isinstance(each, dict)
            and "type" in each
            and isinstance(each.get("ts"), str)
            and re.fullmatch(r"\d{9,10}\.\d{6}", each["ts"])
            for each in _listed(first)[:1]
        )

    def read(self, export: Export) -> Iterator[Said]:
        names, unnamed = _names(export), set()
        for file in export.named(DAYS):
            channel = "" if export.single else file.path.parent.name
            for place, message in _messages(file):
                if message.subtype not in _SPOKEN:
                    export.left_out[NOTICES] += 1
                    continue
                bot = message.username or (message.bot_profile and message.bot_profile.called)
                if not (speaker := names.get(message.user) or bot):
                    unnamed.add(speaker := message.user or message.bot_id or "unknown")
                thread = message.thread_ts and f"{channel}/{message.thread_ts}".lstrip("/")
                text = _plain(message.marked_up, names)
                yield Said(place, speaker, text, message.ts, thread, message.ts, channel)
        if unnamed:
            export.warnings.append(
                f"{export.path}: some speakers are known only by their ID ({len(unnamed):,}). "
                "Give the whole export, with its users.json."
            )
