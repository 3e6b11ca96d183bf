"""A folder of notes, held in memory. No path that a model gives is ever looked up on a disk."""

import re
import unicodedata
from collections.abc import Mapping

from benchmark_assets.strategies.acting import Refused
from benchmark_assets.strategies.text.fitting import batches, cost, pieces
from benchmark_assets.strategies.text.words import encodable

MOST_NOTES = 2_000
MOST_LEVELS = 4
NAME_BYTES = 100
NOTE_CHARACTERS = 100_000
ALL_CHARACTERS = 10_000_000

_MARKS = " _-.,'&()+"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PAGED = re.compile(r"(.*)#([0-9]{1,6})\s*", re.S)
_PAGE_LINE = 20  # tokens, without the path


def _is_note(name: str) -> bool:
    return name.casefold().endswith(".md")


def _is_plain(name: str) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= NAME_BYTES
        and name == name.strip(". ")
        and all(each in _MARKS or unicodedata.category(each)[0] in "LMN" for each in name)
    )


def _names(path: str) -> list[str]:
    """Checks a path and splits it into names. The top folder has none."""
    path = unicodedata.normalize("NFC", path.strip()).removeprefix("./")
    names = [] if path in ("", ".") else path.removesuffix("/").split("/")
    if path.startswith(("/", "~")) or ".." in names:
        raise Refused("Give a path inside the folder, such as name.md.")
    if len(names) > MOST_LEVELS:
        raise Refused(f"A path has at most {MOST_LEVELS} names.")
    if not all(map(_is_plain, names)) or any(map(_is_note, names[:-1])):
        raise Refused("Use short names of letters, digits and hyphens. Only a note's ends in .md.")
    return names


def _by_depth(path: str) -> tuple[bool, str]:
    return "/" in path, path.casefold()


class Folder:
    """Notes by path. As on some disks, letter case is ignored and a name's first spelling is kept."""

    def __init__(self, notes: Mapping[str, str] | None = None) -> None:
        self.notes: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._characters = 0
        for path, text in (notes or {}).items():
            self.write(path, text)

    def _spelt(self, names: list[str]) -> str:
        path = ""
        for name in names:
            path = f"{path}/{name}".lstrip("/")
            path = self._spellings.get(path.casefold(), path)
        return path

    def _note(self, path: str) -> str:
        if not (names := _names(path)) or path.strip().endswith("/"):
            raise Refused("That is a folder. Give a note's path, which ends in .md.")
        return self._spelt(names) if _is_note(names[-1]) else self._note(f"{'/'.join(names)}.md")

    def write(self, path: str, text: str) -> str:
        note = self._note(path)
        text = _CONTROL.sub("", encodable(text)).rstrip()
        characters = self._characters + len(text) - len(self.notes.get(note, ""))
        if not text:
            raise Refused("Give the text to write.")
        if len(text) > NOTE_CHARACTERS:
            raise Refused("The note is full. Start another.")
        if characters > ALL_CHARACTERS or (note not in self.notes and len(self.notes) >= MOST_NOTES):
            raise Refused("The folder is full. Merge or delete notes.")
        self.notes[note], self._characters = text, characters
        names = note.split("/")
        for level in range(len(names)):
            spelt = "/".join(names[: level + 1])
            self._spellings[spelt.casefold()] = spelt
        return f"Saved {note}."

    def append(self, path: str, text: str) -> str:
        before = self.notes.get(self._note(path))
        return self.write(path, f"{before}\n{text}" if before and text.strip() else text)

    def delete(self, path: str) -> str:
        if (note := self._note(path)) not in self.notes:
            raise Refused("There is no such note.")
        self._characters -= len(self.notes.pop(note))
        return f"Deleted {note}."

    def has(self, path: str) -> bool:
        """Whether a line of a listing names a note or a folder."""
        return path in self.notes or (
            path.endswith("/") and any(each.startswith(path) for each in self.notes)
        )

    def _entries(self, folder: str, limit: int) -> list[str]:
        """Every note under the folder if they fit in so many tokens, else its own notes and folders."""
        start = f"{self._spelt(_names(folder))}/".lstrip("/")
        inside = sorted((path[len(start) :] for path in self.notes if path.startswith(start)), key=_by_depth)
        if len(inside) > limit or sum(cost(start + path) for path in inside) > limit:
            inside = list(dict.fromkeys("".join(path.partition("/")[:2]) for path in inside))
        return [start + path for path in inside]

    def show(self, path: str, limit: int, listing: bool = False) -> str:
        """A page of a note or of a folder's list, of about so many tokens. `name.md#2` is the second."""
        path, number = (paged[1], int(paged[2])) if (paged := _PAGED.fullmatch(path)) else (path, 1)
        names = _names(path)
        folder = self._spelt(names)
        room = max(_PAGE_LINE, limit - _PAGE_LINE - 2 * cost(folder))
        lines = self._entries(folder, room)
        plainly_folder = not names or path.strip().endswith("/") or (lines and listing)
        if not plainly_folder and (note := self._note(path)) in self.notes:
            title, lines = note, self.notes[note].splitlines()
        elif lines or not names:
            title = folder and f"{folder}/"
        else:
            raise Refused("There is no such note or folder.")
        pages = list(batches((cut for line in lines for cut in pieces(line, room)), cost, room))
        if not 0 < number <= max(len(pages), 1):
            raise Refused(f"Its last page is {max(len(pages), 1)}.")
        more = f"(Page {number} of {len(pages)}. Next is {title}#{number + 1})" * (number < len(pages))
        body = pages[number - 1] if pages else ["(no notes)"]
        return "\n".join(filter(None, [title and f"{title}:", *body, more]))
