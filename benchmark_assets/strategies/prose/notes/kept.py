"""What a build leaves in the home. Readers use the JSON file, so nothing done to the folder reaches them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmark_assets.strategies.prose.notes.writer import Log

FILE = "kept-notes.json"
FOLDER = "notes"


@dataclass(frozen=True)
class Kept:
    notes: dict[str, str]
    log: Log

    def save(self, index: Path) -> None:
        (index / FOLDER).mkdir()
        for path, text in self.notes.items():
            (file := index / FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(f"{text}\n".encode())
        (index / FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, index: Path) -> "Kept":
        stored = json.loads((index / FILE).read_bytes())
        return cls(stored["notes"], Log(**stored["log"]))
