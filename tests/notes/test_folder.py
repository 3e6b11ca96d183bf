import random
from contextlib import suppress

import pytest

from benchmark_assets.strategies.acting import Refused
from benchmark_assets.strategies.prose.notes import folder as limits
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.prose.notes.strategy import SavedNotes
from benchmark_assets.strategies.prose.notes.writer import Log
from benchmark_tasks.data.tokens import count_tokens

OUTSIDE = ["../a.md", "a/../../b.md", "/tmp/a.md", "~/a.md", "C:\\a.md", "a\\..\\b.md", "..", "//a.md"]
ODD = [
    "a\0.md",
    ".git/a.md",
    "a//b.md",
    "a.md/b.md",
    "a\nb.md",
    "a\u202e.md",
    "\ud800",
    "a" * 200,
    "a/" * 5 + "b",
]


@pytest.mark.parametrize("path", OUTSIDE + ODD, ids=ascii)
def test_every_tool_refuses_a_path_that_is_outside_or_odd(path):
    folder = Folder({"a.md": "kept"})
    for tool, argument in (
        (folder.write, ["x"]),
        (folder.append, ["x"]),
        (folder.delete, []),
        (folder.show, [99]),
    ):
        with pytest.raises(Refused):
            tool(path, *argument)
    assert folder.notes == {"a.md": "kept"}


def test_whatever_is_accepted_is_saved_inside_the_folder_and_loads_again(tmp_path):
    chance, folder = random.Random(0), Folder()
    bits = [
        "/",
        "/",
        "..",
        ".",
        "a",
        "A",
        "b",
        ".md",
        ".MD",
        " ",
        "\\",
        "é",
        "e\u0301",
        "~",
        "#2",
        "ß",
        "ss",
        "नोट",
    ]
    for number in range(4000):
        path = "".join(chance.choices(bits, k=chance.randint(0, 6)))
        with suppress(Refused):
            chance.choice([folder.write, folder.append, lambda path, _: folder.delete(path)])(
                path, f"n{number}"
            )
    (index := tmp_path / "index").mkdir()
    SavedNotes(folder.notes, Log()).save(index)
    files = {path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".json"}
    assert files == {index / "notes" / path for path in folder.notes} and len(files) > 100
    assert len({path.casefold() for path in folder.notes}) == len(files)
    assert Folder(SavedNotes.load(index).notes).notes == folder.notes
    assert all(folder.show(path, 10_000) == f"{path}:\n{text}" for path, text in folder.notes.items())


def test_a_name_is_found_however_it_is_typed():
    folder = Folder({"People/Ann Lee.md": "one"})
    folder.append("./people/ann lee", "two\x1b")
    folder.write("PEOPLE/bo", "three")
    assert folder.notes == {"People/Ann Lee.md": "one\ntwo", "People/bo.md": "three"}
    assert folder.show("people", 99) == "People/:\nPeople/Ann Lee.md\nPeople/bo.md"


def test_a_full_note_or_folder_refuses_more_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(limits, "MOST_NOTES", 2)
    monkeypatch.setattr(limits, "ALL_CHARACTERS", limits.NOTE_CHARACTERS + 10)
    folder = Folder(notes := {"a.md": "x" * limits.NOTE_CHARACTERS, "b.md": "x"})
    for path, text in (("a.md", "x"), ("c.md", "x"), ("b.md", "x" * 10)):
        with pytest.raises(Refused, match="is full"):
            folder.append(path, text)
    assert folder.notes == notes
    folder.delete("a.md")
    assert folder.write("c.md", "x" * 99) == "Saved c.md."


def test_pages_keep_their_size_and_together_are_the_whole():
    lines = [f"Fact {number} is worth keeping." for number in range(200)]
    folder = Folder({"long.md": "\n".join(lines), **{f"topic/n{number}.md": "x" for number in range(90)}})
    assert folder.show("", 100) == "long.md\ntopic/"
    for path, whole in (("long.md", lines), ("topic/", sorted(list(folder.notes)[1:]))):
        read = []
        while path:
            page = folder.show(path, 100)
            assert count_tokens(page) <= 100
            body, _, path = page.partition("Next is ")
            read += [line for line in body.splitlines()[1:] if not line.startswith("(Page")]
            path = path.removesuffix(")")
        assert read == whole
