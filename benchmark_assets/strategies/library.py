"""Opens a strategy on a user's data, outside any study."""

import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

import benchmark_tasks.data
from benchmark_assets.strategies import STRATEGIES
from benchmark_assets.strategies.assisted import SelectorModel
from benchmark_assets.strategies.loading import built_in, plug_in, select
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.settings import with_settings
from benchmark_tasks.data.chat import Reply, Request, Stopped
from benchmark_tasks.data.dates import parse_date
from benchmark_tasks.data.errors import CtxbenchError, nearest
from benchmark_tasks.data.files import digest, file_digest, write_by_content, write_text
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources import SOURCES
from benchmark_tasks.data.sources.detection import is_question_set, kind_of
from benchmark_tasks.data.sources.source import Source
from benchmark_tasks.data.sql.schema import schema_in, with_schema

# A file changed this lately could change again without its times showing it.
SETTLED_AFTER = 2.0

ONLY_IN_A_STUDY = frozenset({"evidence", "openclaw", "workspace", "episode"})

# Prompts and replies of these sizes fit a window of 4,096 tokens.
ROOM, MAX_OUTPUT = 2300, 512

Ask = Callable[[dict[str, Any]], str | None]


class CutOff(str):
    """What an `Ask` of ours returns for a reply that reached its limit."""


@contextmanager
def plainly() -> Iterator[None]:
    try:
        yield
    except Stopped as stopped:
        raise CtxbenchError(stopped.reason) from None


def asked_through(ask: Ask, context_budget: int) -> SelectorModel:
    def send(request: Request) -> Reply:
        body = {"messages": list(map(dict, request.messages)), "max_tokens": MAX_OUTPUT, "temperature": 0}
        text = ask(body | request.response_format())
        return Reply(str(text or ""), cut_off=isinstance(text, CutOff))

    return SelectorModel(send, ROOM, MAX_OUTPUT, context_budget)


class Selector:
    """A strategy that is open on your data. Get one from `open_strategy`. Threads may share it.

    `warning` says what looked wrong when the data was read, and is empty if nothing did.
    """

    def __init__(self, strategy: Strategy, context_budget: int, warning: str = "") -> None:
        self.warning = warning
        self._strategy, self._context_budget = strategy, context_budget
        self._turn = threading.Lock()

    def context(self, question: str, *, asked_at: date | str | None = None) -> Context:
        """What should reach the model. Without `asked_at`, the question is asked after every record."""
        try:
            day = None if asked_at is None else parse_date(str(asked_at)).isoformat()
        except ValueError as error:
            raise CtxbenchError(f"asked_at: {error}.") from None
        with self._turn, plainly():
            return select(self._strategy, Query(question, self._context_budget, day))


def source_at(path: Path, suite: str | None = None) -> Source:
    """The source at a path. A study file says how to read its data, and for other data the defaults do."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return SOURCES.load(kind := kind_of(path))(kind=kind, data=path)
    from benchmark_tasks.data.sources.study import source_in_study

    return source_in_study(path, suite)


def _stamp(source: Source, cache: Path) -> str | None:
    """Changes whenever the data, its settings or its readers do. None when that cannot be relied on."""
    data = Path(str(source.data))
    paths = data.rglob("*") if data.is_dir() else [data, Path(f"{data}-wal")]
    stats = {str(path): path.stat() for path in paths if path.is_file() and not path.is_relative_to(cache)}
    if not stats or any(time.time() - stat.st_ctime < SETTLED_AFTER for stat in stats.values()):
        return None
    files = {name: (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()}
    readers = [file_digest(file) for file in sorted(Path(benchmark_tasks.data.__file__).parent.rglob("*.py"))]
    return digest([files, source.model_dump(mode="json"), readers])


def read_store(source: Source, folder: Path) -> tuple[Store, str]:
    captured = source.capture()
    records, warning = captured.records, str(captured.provenance.get("warning", ""))
    if problems := source.problems(records):
        raise CtxbenchError(f"{source.data}: {problems}")
    stored = with_schema(source.in_order(records), schema_in(captured.provenance))
    sha256 = write_by_content(folder, (record.to_json() for record in stored))
    return Store(folder / f"{sha256}.jsonl", sha256, len(stored)), warning


def current_store(source: Source, folder: Path) -> tuple[Store, str]:
    """Reads the data again only if it may have changed, and then drops what was built on its old form."""
    stamp, pointer = _stamp(source, folder.parent), folder / "current.json"
    kept = json.loads(pointer.read_bytes()) if pointer.exists() else {}
    if stamp and kept.get("stamp") == stamp and (file := folder / f"{kept['sha256']}.jsonl").exists():
        return Store(file, kept["sha256"], kept["size"]), kept.get("warning", "")
    store, warning = read_store(source, folder)
    current = {"stamp": stamp, "sha256": store.sha256, "size": store.size, "warning": warning}
    write_text(pointer, json.dumps(current))
    if kept and kept["sha256"] != store.sha256:
        # The version just replaced stays, since a running program may still be reading it.
        for old in folder.glob("*.jsonl"):
            if old.stem not in (kept["sha256"], store.sha256):
                old.unlink()
                shutil.rmtree(old.with_suffix(""), ignore_errors=True)
    return store, warning


def open_strategy(
    strategy: str,
    data: str | os.PathLike[str],
    *,
    suite: str | None = None,
    context_budget: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    ask: Ask | None = None,
    settings: Mapping[str, object] | None = None,
) -> Selector:
    """Opens a strategy, by name or as `file.py:Class` or `module:Class`, on the data at a path.

    The path may also be a study file, whose settings then say how the data is read. If it has several
    suites, `suite` names one. A strategy that calls a language model needs `ask`, which is given the body
    of a chat request in OpenAI's form, without its `model`, and returns the reply's text.
    The context budget is by default that of the data's kind: 2,000 tokens for conversations, else 1,200.
    `settings` are the strategy's own, such as `{"top_k": 3}`.

    Its index is kept under `cache`, by default the user's cache folder, and is built again when the data
    or the strategy's code has changed. Raises `CtxbenchError` for anything that the caller can mend.
    """
    path = located(Path(data), Path.cwd())
    return open_on(source_at(path, suite), path, strategy, context_budget, cache, ask, settings)


def open_on(
    source: Source,
    path: Path,
    strategy: str,
    context_budget: int | None,
    cache: str | os.PathLike[str] | None = None,
    ask: Ask | None = None,
    settings: Mapping[str, object] | None = None,
) -> Selector:
    if is_question_set(source.data):
        raise CtxbenchError(
            f"{source.data} is a set of questions, not data. Give one of the files that it names."
        )
    if context_budget is None:
        context_budget = source.default_budget
    if ":" not in strategy and strategy not in (known := STRATEGIES[source.kind].paths):
        raise CtxbenchError(
            f"There is no built-in strategy `{strategy}` for {source.kind}. "
            f"Did you mean `{nearest(strategy, known)}`? Give a plug-in as file.py:Class."
        )
    code = plug_in(strategy, Path.cwd()) if ":" in strategy else built_in(source.kind, strategy)
    if "evidence" in code.needs:
        raise CtxbenchError(
            f"`{strategy}` needs each task's evidence, so it runs only in a study. Try `lookup`."
        )
    if code.needs & ONLY_IN_A_STUDY:
        raise CtxbenchError(f"`{strategy}` works through a harness, so it runs only in a study.")
    model = None
    if "model" in code.needs and (ask or not getattr(code.load(), "works_without_a_model", False)):
        if not ask:
            raise CtxbenchError(
                f"`{strategy}` calls a language model, so it runs only in a study, or in Python with `ask`."
            )
        model = asked_through(ask, context_budget)
        code = replace(code, sha256=digest([code.sha256, context_budget]))  # a summary is written to fit it
    code = with_settings(code, settings or {})
    if context_budget < 1:
        raise CtxbenchError("The context budget must be at least 1 token.")
    root = user_cache_path("ctxbench") / "indexes" if cache is None else Path(cache).resolve()
    folder = root / digest([str(path), str(source.data)])[:24]
    with FileLock(folder.with_suffix(".lock")):
        store, warning = current_store(source, folder)
    with plainly():
        opened = code.open(store, store.path.with_suffix(""), model, source=folder)
    return Selector(opened, context_budget, warning)
