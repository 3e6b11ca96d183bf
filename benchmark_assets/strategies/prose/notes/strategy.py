from pathlib import Path
from typing import ClassVar

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.prose.notes.kept import Kept
from benchmark_assets.strategies.prose.notes.reader import Reader
from benchmark_assets.strategies.prose.notes.writer import Writer
from benchmark_tasks.data.record import Store


class Files(Assisted, Reader):
    """The selector files each conversation, seeing no question. The answering model reads the notes.

    A stopped build starts again from the first conversation, and the ledger replays what was paid for.
    """

    needs = Assisted.needs | Reader.needs
    filing_rules: ClassVar[bool] = True

    def prepare(self, store: Store, folder: Path) -> None:
        writer = Writer(self.model, self.filing_rules)
        writer.file_all(store.records())
        Kept(writer.folder.notes, writer.log).save(folder)

    def open(self, store: Store, folder: Path) -> None:
        self.read(Folder(Kept.load(folder).notes), self.model.budget)


class FreeFiles(Files):
    filing_rules = False
