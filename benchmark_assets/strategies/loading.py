"""Finds a strategy, ours or a user's, and opens it on a store. Measuring and the library share this."""

import importlib
import importlib.util
import os
import pkgutil
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmark_assets.strategies import STRATEGIES
from benchmark_assets.strategies.acting import Acting, Bounds, Workspace
from benchmark_assets.strategies.assisted import Assisted, SelectorModel
from benchmark_assets.strategies.pieces import Pieces, Piecewise
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.retrievers.strategy import as_strategy
from benchmark_tasks.data.code_digest import code_digest, module_file, source_digest
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest, write_text
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.service import is_address

FLOOR, FULL, CEILING = "none", "full", "oracle"
UNBUDGETED = (FULL, CEILING)


@dataclass(frozen=True)
class StrategyCode:
    """`target` is `module:Class` or `file.py:Class`. A user's modules are looked for in `folder` first.

    The class is called with `arguments` and `settings`. `sha256` covers which strategy it is and its
    settings, and names its index; strategies with one `prepared_sha256` share that. `version` covers its
    code. An index is built again in its place when another version made it or, if `run` is given, another
    run.
    """

    target: str
    sha256: str
    folder: str | None = None
    needs: frozenset[str] = frozenset()
    lifetime: str = "attempt"
    keeps_history: bool = False
    bounds: Bounds = field(default_factory=Bounds)
    arguments: tuple[object, ...] = ()
    prepared_sha256: str | None = None
    version: str = field(default_factory=source_digest)
    run: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def load(self) -> type[Strategy]:
        if is_address(self.target):
            return as_strategy(None, self.target)
        where, _, name = self.target.rpartition(":")
        if self.folder and self.folder not in sys.path:
            # Last for a file, or one named keyword.py would hide the standard library's.
            sys.path.insert(len(sys.path) if where.endswith(".py") else 0, self.folder)
        if where.endswith(".py"):
            spec = importlib.util.spec_from_file_location(f"ctxbench_plugin_{self.version[:12]}", where)
            assert spec
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            # Not from cached bytecode, which misses an edit that keeps the file's size and second.
            exec(compile(Path(where).read_bytes(), where, "exec"), vars(module))
        else:
            module = importlib.import_module(where)
        return as_strategy(getattr(module, name, None), self.target)

    def index_in(self, indexes: Path, store: Store) -> Path:
        return indexes / digest([store.sha256, self.prepared_sha256 or self.sha256])[:24]

    def has_prepared(self, index: Path) -> bool:
        stamp = index.with_suffix(".version")
        return index.exists() and stamp.exists() and stamp.read_text().startswith(self.version + self.run)

    def open(
        self,
        store: Store,
        indexes: Path,
        model: SelectorModel | None = None,
        preparing: Callable[[], AbstractContextManager[object]] = nullcontext,
        source: Path | None = None,
    ) -> Strategy:
        """Prepares first, inside `preparing`, unless this code has already prepared this store.

        `source` is a folder for what the versions of one source share. Without it, all in `indexes` share.
        """
        kind, folder = self.load(), self.index_in(indexes, store)

        def made() -> Strategy:
            strategy = kind(*self.arguments, **self.settings)
            if model and isinstance(strategy, Assisted):
                strategy.model = model
            if isinstance(strategy, Piecewise):
                kept = (source or indexes) / f"{kind.__name__}.pieces"
                strategy.pieces = Pieces(
                    kept, (self.prepared_sha256 or self.sha256) + self.version, bool(source)
                )
            return strategy

        if not self.has_prepared(folder):
            with FileLock(folder.with_suffix(".lock")):
                if not self.has_prepared(folder):
                    draft = folder.with_suffix(".draft")
                    shutil.rmtree(draft, ignore_errors=True)
                    draft.mkdir()
                    with preparing():
                        made().prepare(store, draft)
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)
                    write_text(folder.with_suffix(".version"), self.version + self.run)
        strategy = made()
        strategy.open(store, folder)
        return strategy


def built_in(kind: str, name: str) -> StrategyCode:
    return code_of(STRATEGIES[kind].path(name))


def code_of(path: str) -> StrategyCode:
    """One of our own strategies, by its path in a catalog."""
    strategy: type[Strategy] = pkgutil.resolve_name(path)
    needs = strategy.needs
    sha256 = digest(path)
    if issubclass(strategy, Acting):
        return StrategyCode(
            path, sha256, None, needs, strategy.lifetime, strategy.keeps_history, strategy.bounds
        )
    return StrategyCode(path, sha256, needs=needs)


def _locate(where: str, folder: Path) -> tuple[Path, Path, Path] | None:
    """A plug-in's file, the root of its imports, and the folder whose code counts as its own."""
    if where.endswith(".py"):
        file = folder / where
        return (file, file.parent, file.parent) if file.is_file() else None
    if beside := module_file(folder, where):
        return beside, folder, folder
    spec = importlib.util.find_spec(where.partition(".")[0])
    for top in map(Path, spec.submodule_search_locations or [spec.origin or ""] if spec else ()):
        if installed := module_file(top.parent, where):
            return installed, top.parent, top
    return None


def plug_in(target: str, folder: Path) -> StrategyCode:
    if is_address(target):
        return StrategyCode(target, digest(target))
    where, _, name = target.rpartition(":")
    if not where or (found := _locate(where, folder)) is None:
        raise CtxbenchError(
            f"Cannot find the plug-in {where or target}. Check its path, or install its package."
        )
    entry, root, within = found
    version = digest([name, code_digest(entry, root, within), source_digest()])
    located = f"{entry}:{name}" if where.endswith(".py") else target
    # The same wherever the project lies, as on a worker that mounts it elsewhere.
    named = f"{os.path.relpath(entry, folder)}:{name}" if where.endswith(".py") else target
    return StrategyCode(located, digest(named), str(root) if root == within else None, version=version)


def _text(value: object) -> str:
    return (str(value).lower() if isinstance(value, bool) else str(value)).encode(errors="replace").decode()


def _texts(answer: object) -> list[str]:
    """A plug-in may give one value without a list around it, and numbers or truths as they are."""
    values = answer if isinstance(answer, Iterable) and not isinstance(answer, str) else [answer]
    return [_text(value) for value in values if value is not None]


def select(strategy: Strategy, query: Query, workspace: Workspace | None = None) -> Context:
    """Checks what a strategy gives back, and copies it into plain values."""
    given = (
        strategy.select_at(query, workspace)
        if workspace and isinstance(strategy, Acting)
        else strategy.select(query)
    )
    if not (isinstance(given, Context) and isinstance(given.text, str)) or isinstance(given.record_ids, str):
        raise CtxbenchError(
            f"select() returned {type(given).__name__}. It must return a Context whose `text` is a string "
            "and whose `record_ids` is a sequence, such as Context.of(records)."
        )
    examined = None if given.examined is None else int(given.examined)
    return Context(
        _text(given.text),
        tuple(map(str, given.record_ids)),
        examined,
        bool(given.derived),
        tuple(given.tools),
        tuple(given.granted),
        None if given.answer is None else _texts(given.answer),
        None if given.route is None else _text(given.route),
        None if given.retrieved is None else tuple(map(_text, given.retrieved)),
    )
