"""Claude's export. What was pasted or attached is a turn of its own, so that a long one hides no message."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from benchmark_tasks.data.readers.chats.export import Export
from benchmark_tasks.data.readers.chats.items import first_item, items
from benchmark_tasks.data.readers.chats.said import OTHER_BRANCHES, Layout, Said, branch

FILES = re.compile(r"conversations(-\d+)?\.jsonl?", re.I)

_PLACEHOLDER = re.compile(r"(```\s?)?This block is not supported on your current device yet\.(\s?```)?")


class _Block(Layout):
    type: str = "text"
    text: str = ""
    name: str = ""
    input: Any = None

    @property
    def shown(self) -> str:
        """Thinking and tools' results are not said. An artifact is, though a tool writes it."""
        if self.name == "artifacts" and isinstance(self.input, dict):
            return str(self.input.get("content") or self.input.get("new_str") or "")
        return "" if self.type.startswith(("thinking", "tool_")) else self.text


class _Attachment(Layout):
    file_name: str = ""
    extracted_content: str = ""


class _Message(Layout):
    sender: str
    uuid: str = ""
    parent_message_uuid: str = ""
    created_at: str = ""
    text: str = ""
    content: tuple[_Block, ...] | str = ()
    attachments: tuple[_Attachment, ...] = ()

    @property
    def said(self) -> str:
        """The message's words.

        `text` runs thinking and answer together, so it counts only where there are no blocks.
        """
        if isinstance(self.content, str):
            return self.content or self.text
        blocks = " ".join(block.shown for block in self.content).strip()
        unsaid = any(block.type != "text" for block in self.content)
        return _PLACEHOLDER.sub("", blocks if blocks or unsaid else self.text)


class _Conversation(Layout):
    chat_messages: tuple[_Message, ...] = ()
    uuid: str = ""
    created_at: str = ""
    current_leaf_message_uuid: str = ""

    def kept(self, place: str) -> list[_Message]:
        """Where messages name their parents, the current branch, or else the one that was written last."""
        messages = {each.uuid: each for each in self.chat_messages if each.uuid}
        parents = {key: each.parent_message_uuid for key, each in messages.items()}
        if messages.keys().isdisjoint(parents.values()):
            return list(self.chat_messages)
        leaf = self.current_leaf_message_uuid
        if leaf not in messages:
            inner = set(parents.values())
            leaf = max(reversed(messages), key=lambda key: (key not in inner, messages[key].created_at))
        return [messages[key] for key in branch(parents, leaf, place)]


class Claude:
    in_order: ClassVar[bool] = True

    def accepts(self, export: Export) -> bool:
        first = next(map(first_item, export.named(FILES)), None)
        messages = first.get("chat_messages") if isinstance(first, dict) and "uuid" in first else None
        return isinstance(messages, list) and all(
            isinstance(each, dict) and "sender" in each for each in messages[:1]
        )

    def read(self, export: Export) -> Iterator[Said]:
        for place, value in (item for file in export.named(FILES) for item in items(file) if item[1]):
            chat = _Conversation.at(place, value)
            kept, when, name = chat.kept(place), chat.created_at, chat.uuid or place
            export.left_out[OTHER_BRANCHES] += len(chat.chat_messages) - len(kept)
            for message in kept:
                speaker = "user" if message.sender == "human" else message.sender
                when = message.created_at or when
                yield Said(place, speaker, message.said, when, name, message.uuid)
                for each in message.attachments:
                    if each.extracted_content.strip():
                        text = f"[attached {each.file_name or 'text'}] {each.extracted_content}"
                        yield Said(place, speaker, text, when, name)
