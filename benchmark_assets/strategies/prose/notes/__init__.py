"""`files` and `files-free`: one agent keeps a folder of notes, and another answers from it."""

from benchmark_assets.strategies.prose.notes.strategy import Files, FreeFiles

__all__ = ["Files", "FreeFiles"]
