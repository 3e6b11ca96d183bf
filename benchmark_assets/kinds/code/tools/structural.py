"""The four structural tools: what the model is told of them, and the text that they return."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.kinds.code.git import git, unescaped
from benchmark_assets.kinds.code.tools.index import REVISIONS, Index, from_root
from benchmark_assets.kinds.code.tools.syntax import Symbol
from benchmark_assets.strategies.acting import Refused
from benchmark_resources.sandbox.bubblewrap import ROOT
from benchmark_tasks.data.chat import TEXT, Tool
from benchmark_tasks.data.errors import some

MOST_CHANGED_SYMBOLS = 8

TOOLS = (
    Tool.of("find_symbol", "Find where a function, class, method, type or variable is defined.", name=TEXT),
    Tool.of("code_outline", "List a file's definitions, with their lines and signatures.", path=TEXT),
    Tool.of("code_imports", "List the modules that a file imports, and what it takes from each.", path=TEXT),
    Tool.of(
        "code_diff",
        "List the files and symbols that changed between `base` and HEAD. With a path, show its patch.",
        ["path"],
        path=TEXT,
    ),
)


def _described(symbol: Symbol, name: str) -> str:
    plain = symbol.signature in ("", symbol.name, f"{symbol.kind} {symbol.name}")
    return f"{symbol.kind} {name}" + ("" if plain else f": {symbol.signature}")


@dataclass(frozen=True)
class Structural:
    repository: Path
    index: Index

    def _of_file(self, path: str, lines: Iterable[str], if_none: str) -> str:
        warning = "\n[Part of the file could not be parsed.]" if self.index.is_damaged(path) else ""
        return ("\n".join(lines) or if_none) + warning

    def find_symbol(self, name: str) -> str:
        found = self.index.find_symbol(name)
        lines = (f"{each.path}:{each.line} {_described(each, each.full_name)}" for each in found)
        return "\n".join(lines) or f"No definition of {name}. The name must match exactly."

    def code_outline(self, path: str) -> str:
        lines = (
            "  " * (each.parent.count(".") + bool(each.parent))
            + f"{each.line}-{each.end_line} {_described(each, each.name)}"
            for each in self.index.outline(path)
        )
        return self._of_file(path, lines, "It defines nothing.")

    def code_imports(self, path: str) -> str:
        lines = (
            f"{each.line}: {each.module}"
            + (f" ({more})" if (more := each.names or "by a call" * each.dynamic) else "")
            for each in self.index.imports(path)
        )
        return self._of_file(path, lines, "It imports nothing.")

    def code_diff(self, path: str) -> str:
        if (path := from_root(path or ".")) not in (".", ROOT):
            if path.startswith("/") or ".." in path.split("/"):
                raise Refused("Give a path from the repository's root.")
            paths = [path, *(each.old_path for each in self.index.diff() if each.path == path)]
            plain = (os.fsdecode(unescaped(each[1:-1])) if each.startswith('"') else each for each in paths)
            patch = git(self.repository, "--literal-pathspecs", "diff", *REVISIONS, "--", *plain)
            return patch.decode(errors="replace").rstrip("\n") or f"No change under {path}."
        lines = (
            f"{each.status}\t{each.path}"
            + (f"\t(was {each.old_path})" if each.status == "R" else "")
            + (f"\n  {some(each.symbols.split(', '), MOST_CHANGED_SYMBOLS)}" if each.symbols else "")
            for each in self.index.diff()
        )
        return "\n".join(lines) or "Nothing changed."
