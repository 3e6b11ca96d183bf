"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field

from benchmark_tasks.data.readers.chats.export import Export
from benchmark_tasks.data.readers.chats.items import items
from benchmark_tasks.data.readers.chats.said import NOTICES, Layout, Said

FILES = re.compile(r"result\.json", re.I)
MAX_MEGABYTES = 512  # the export is one object, and is held whole

_CHAT = re.compile(
    r'"type"\s*:\s*"(personal_chat|bot_chat|saved_messages|(private|public)_(group|supergroup|channel))"'
)
_ACCOUNT = re.compile(r'\{\s*"about"\s*:\s*"Here is the data you requested')


class _Piece(Layout):
    text: str = ""
    href: str = ""


class _Poll(Layout):
    question: str = ""
    answers: tuple[_Piece, ...] = ()


class _Message(Layout):
    date: str = ""
    date_unixtime: str = ""
    id: str = ""
    type: str = "message"
    sender: str = Field("", alias="from")
    from_id: str = ""
    forwarded_from: str = ""
    text: str | list[str | _Piece] = ""
    poll: _Poll | None = None

    @property
    def said(self) -> str:
        text = "".join(
            each if isinstance(each, str) else each.text + f" ({each.href})" * bool(each.href)
            for each in ([self.text] if isinstance(self.text, str) else self.text)
        )
        if self.poll:
            text += f" [poll] {self.poll.question} {' / '.join(each.text for each in self.poll.answers)}"
        return f"[forwarded from {self.forwarded_from}] {text}" if text and self.forwarded_from else text


class _Chat(Layout):
    id: str = ""
    name: str = ""
    type: str = ""
    messages: tuple[Any, ...] = ()


class _Chats(Layout):
    listed: list[_Chat] = Field([], alias="list")


class _Account(_Chat):
    chats: _Chats | None = None
    left_chats: _Chats | None = None


def _turns(chat: _Chat, where: str, export: Export) -> Iterator[Said]:
    for number, value in enumerate(chat.messages, 1):
        message = _Message.at(place := f"{where}, message {number}", value)
        if message.type == "service":
            export.left_out[NOTICES] += 1
            continue
        nameless = chat.name if chat.type.endswith("channel") else ""
        speaker = message.sender or nameless or f"Deleted account {message.from_id}"
        when = message.date or message.date_unixtime
        yield Said(place, speaker, message.said, when, own_id=message.id, channel=chat.id or where)


class Telegram:
    in_order: ClassVar[bool] = True

    def accepts(self, export: Export) -> bool:
        head = next((file.head().lstrip() for file in export.named(FILES)), "")
        if not head.startswith(("{", "[")):
            return False
        if _ACCOUNT.match(head):  # its contacts may fill the head
            return True
        signs = _CHAT.search(head) or '"date_unixtime"' in head
        return bool(signs) and '"messages"' in head

    def read(self, export: Export) -> Iterator[Said]:
        for place, value in (item for file in export.named(FILES) for item in items(file, MAX_MEGABYTES)):
            account = _Account.at(place, value)
            yield from _turns(account, place, export)
            chats = (chat for each in (account.chats, account.left_chats) if each for chat in each.listed)
            for number, chat in enumerate(chats, 1):
                yield from _turns(chat, f"{place}, chat {number}", export)
