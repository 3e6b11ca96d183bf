"""The `files` strategies, and the notes that their build leaves in the home."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.prose.notes.reader import NoteTools
from benchmark_assets.strategies.prose.notes.writer import Log, Writer
from benchmark_tasks.data.record import Store

FILE = "kept-notes.json"
FOLDER = "notes"


@dataclass(frozen=True)
class SavedNotes:
    """The notes of a build. They are read from JSON, so editing the folder changes no answer."""

    notes: dict[str, str]
    log: Log

    def save(self, index: Path) -> None:
        (index / FOLDER).mkdir()
        for path, text in self.notes.items():
            (file := index / FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(f"{text}\n".encode())
        (index / FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, index: Path) -> "SavedNotes":
        stored = json.loads((index / FILE).read_bytes())
        return cls(stored["notes"], Log(**stored["log"]))


class Files(Assisted, NoteTools):
    """The selector files each conversation, seeing no question. The answering model reads the notes.

    A stopped build starts again from the first conversation, and the ledger replays what was paid for.
    """

    needs = Assisted.needs | NoteTools.needs
    filing_rules: ClassVar[bool] = True

    def prepare(self, store: Store, folder: Path) -> None:
        writer = Writer(self.model, self.filing_rules)
        writer.file_all(store.records())
        SavedNotes(writer.folder.notes, writer.log).save(folder)

    def open(self, store: Store, folder: Path) -> None:
        self.read(Folder(SavedNotes.load(folder).notes), self.model.budget)


class FreeFiles(Files):
    """As `files`, but the selector chooses its own files and layout."""

    filing_rules = False
