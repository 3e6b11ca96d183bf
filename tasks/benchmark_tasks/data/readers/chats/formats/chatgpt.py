"""ChatGPT's export. A conversation is a tree of messages, of which the user kept one branch."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from benchmark_tasks.data.readers.chats.export import Export
from benchmark_tasks.data.readers.chats.items import first_item, items
from benchmark_tasks.data.readers.chats.said import OTHER_BRANCHES, Layout, Said, branch

FILES = re.compile(r"conversations(-\d+)?\.json", re.I)

# The app draws these: a name with a link, and citations and widgets between private-use characters.
_ENTITY = re.compile('\ue200\\w*entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKS = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^【】]*】")


class _Author(Layout):
    role: str


class _Content(Layout):
    parts: tuple[Any, ...] = ()
    text: str = ""


class _Message(Layout):
    author: _Author
    content: _Content
    create_time: str = ""
    recipient: str = "all"
    metadata: dict[str, Any] | None = None

    @property
    def is_shown(self) -> bool:
        return (
            self.author.role in ("user", "assistant")
            and self.recipient == "all"
            and bool(self.content.parts or self.content.text)  # thinking and memories have neither
            and not (self.metadata or {}).get("is_visually_hidden_from_conversation")
        )

    @property
    def attachments(self) -> int:
        """A picture is both a part and an attachment, and another file only the latter."""
        parts = sum(isinstance(part, dict) and not part.get("text") for part in self.content.parts)
        files = (self.metadata or {}).get("attachments")
        return max(parts, len(files) if isinstance(files, list) else 0)

    @property
    def text(self) -> str:
        """The message's words.

        A part is text, a transcript of speech, or a pointer to a picture or a sound.
        """
        parts = (part.get("text") if isinstance(part, dict) else part for part in self.content.parts)
        text = " ".join(part for part in parts if isinstance(part, str)) or self.content.text
        return _MARKS.sub("", _ENTITY.sub(r"\1", text))


class _Node(Layout):
    parent: str = ""
    message: _Message | None = None


class _Conversation(Layout):
    mapping: dict[str, _Node]
    current_node: str = ""
    conversation_id: str = ""
    id: str = ""
    create_time: str = ""

    def kept(self, place: str) -> list[str]:
        """The IDs on the current branch. With no current node, the branch that was written last."""
        parents = {key: node.parent for key, node in self.mapping.items()}
        if self.current_node in parents:
            return branch(parents, self.current_node, place)
        inner = set(parents.values())
        leaves = [
            (node.message.create_time if node.message else "", at, key)
            for at, (key, node) in enumerate(self.mapping.items())
            if key not in inner
        ]
        return branch(parents, max(leaves)[2], place) if leaves else []


class ChatGpt:
    in_order: ClassVar[bool] = True

    def accepts(self, export: Export) -> bool:
        first = next(map(first_item, export.named(FILES)), None)
        if not (isinstance(first, dict) and isinstance(nodes := first.get("mapping"), dict)):
            return False
        return "current_node" in first or any(
            isinstance(node, dict) and "message" in node for node in nodes.values()
        )

    def read(self, export: Export) -> Iterator[Said]:
        for place, value in (item for file in export.named(FILES) for item in items(file) if item[1]):
            chat = _Conversation.at(place, value)
            kept, when = chat.kept(place), chat.create_time
            others = chat.mapping.keys() - kept
            export.left_out[OTHER_BRANCHES] += sum(bool(chat.mapping[key].message) for key in others)
            for key in kept:
                if (message := chat.mapping[key].message) and message.is_shown:
                    when = message.create_time or when
                    name = chat.conversation_id or chat.id or place
                    export.left_out["pictures, sounds and attached files"] += message.attachments
                    yield Said(place, message.author.role, message.text, when, name, key)
                elif message:
                    export.left_out["hidden, system and tool messages"] += 1
