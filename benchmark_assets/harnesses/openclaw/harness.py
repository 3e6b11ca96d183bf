"""A turn in OpenClaw. The process stays warm; the session is the history's, and the workspace the turn's.

Starting it is in no attempt's time, but must end within `strategy_timeout`. It adds the time and a session ID
to the prompt, so a turn that was cut short cannot reuse its stored calls.
"""

import json
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from benchmark_assets.harnesses.openclaw.host import without_host
from benchmark_assets.harnesses.openclaw.install import launcher
from benchmark_assets.harnesses.openclaw.runtime import Json, Runtime
from benchmark_assets.harnesses.openclaw.settings import MEMORY_TOOLS, Settings
from benchmark_assets.harnesses.programs import family_cpu_seconds
from benchmark_assets.harnesses.protocol import Harness, HarnessConfig, ReportedUsage, Turn
from benchmark_assets.harnesses.proxy import Proxy, new_token
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.chat import Reply, Request, Stopped, ToolCall
from benchmark_tasks.data.files import digest, write_text

# What stands in the question where the other harnesses have the context.
IN_MEMORY = "(See MEMORY.md, above.)"
TO_SEARCH = "(In your memory files. Use memory_search.)"

MAX_MEMORY_MEGABYTES = 2  # no setting lifts this, and past it the file is left out of the prompt


class _Retry(Exception):
    """Raised when OpenClaw asks again after a reply that it dislikes. No other harness gets a second try."""


def _last_result(request: Request) -> str:
    """The result of the tool that has just been run, or nothing."""
    last = request.messages[-1]
    return str(last["content"]) if last["role"] == "tool" else ""


def _search_failed(request: Request) -> bool:
    """Whether a memory search failed, as when it passes OpenClaw's own 30 s on a busy machine."""
    return '\n  "unavailable": true' in _last_result(request)


def _move(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in list(source.glob("*")):
        if entry.name not in ("MEMORY.md", "memory"):
            entry.rename(target / entry.name)


def _note_usage(usage: ReportedUsage, meta: Json) -> None:
    trace, tokens = meta.get("executionTrace", {}), meta.get("agentMeta", {}).get("usage")
    usage.model, usage.fallback = trace.get("winnerModel"), trace.get("fallbackUsed")
    usage.system_prompt_chars = meta.get("systemPromptReport", {}).get("systemPrompt", {}).get("chars")
    if tokens:
        usage.prompt_tokens = sum(tokens.get(part, 0) for part in ("input", "cacheRead", "cacheWrite"))
        usage.cached_tokens, usage.completion_tokens = tokens.get("cacheRead", 0), tokens.get("output", 0)


class OpenClaw(Harness):
    """Runs turns in OpenClaw, one at a time: its calls name no session, and there is one MEMORY.md."""

    side_by_side = False
    starts_programs = True

    def __init__(self, config: HarnessConfig) -> None:
        super().__init__(config)
        self.check()
        self.proxy = Proxy(config.model)
        root = Path(mkdtemp(dir=config.folder))  # new, or a cell process that died would leave it locks
        self._settings = Settings(config, root, self.proxy.url, new_token())
        self._settings.workspace.mkdir()
        self._runtime: Runtime | None = None
        self._starting = (0.0, 0.0)
        self._broken: Stopped | None = None

    @classmethod
    def check(cls) -> None:
        launcher()

    def clocks(self) -> tuple[float, float]:
        """Seconds and CPU seconds, without those that OpenClaw took to start."""
        return time.perf_counter() - self._starting[0], family_cpu_seconds() - self._starting[1]

    def _warm_up(self, runtime: Runtime, turn: Turn) -> None:
        """Runs a turn and a search with no model, since the first of each loads OpenClaw's code."""

        def ask(request: Request) -> Reply:
            if _search_failed(request):
                time.sleep(5)
            elif "memory_search" not in self._settings.granted or _last_result(request):
                return Reply("Ready.")
            return Reply("", tool_calls=(ToolCall(uuid.uuid4().hex, "memory_search", '{"query": "ready"}'),))

        with self.proxy.admit(self._settings.token, replace(turn, ask=ask), None):
            runtime.turn(f"start-{uuid.uuid4().hex}", "", "Ready?")

    def _ready(self, turn: Turn, context: Context) -> Runtime:
        """A running OpenClaw that knows the turn's tools.

        It learns their names as it starts, and then fails a turn that offers none of them.

        So a new name, or none, means a restart. Sessions outlast that.
        """
        names = frozenset(tool.name for tool in context.tools)
        names |= self._settings.tools if names else frozenset()
        self._settings = settings = replace(self._settings, tools=names, granted=frozenset(context.granted))
        write_text(settings.offered, json.dumps([vars(tool) for tool in context.tools]))
        if self._runtime and self._runtime.alive() and self._runtime.settings == settings:
            return self._runtime
        if self._broken:
            raise replace(self._broken)
        before = self.clocks()
        try:
            self.close()
            write_text(settings.workspace / "MEMORY.md", "")
            if settings.searches and (prepared := self.config.prepared) and (prepared / "memory").is_dir():
                shutil.copytree(prepared / "memory", settings.workspace / "memory", dirs_exist_ok=True)
            self._runtime = Runtime(settings)
            self._warm_up(self._runtime, turn)
            return self._runtime
        except Stopped as stopped:  # or every attempt would wait to see it fail again
            self.close()
            self._broken = replace(stopped, resumable=True)
            raise replace(self._broken) from None
        finally:
            self._starting = time.perf_counter() - before[0], family_cpu_seconds() - before[1]

    def _load(self, turn: Turn, context: Context) -> Request:
        write_text(self._settings.workspace / "MEMORY.md", context.text)
        pointer = IN_MEMORY if context.text else TO_SEARCH if self._settings.searches else ""
        return turn.prompt(replace(context, text=pointer))

    @contextmanager
    def _files_of(self, turn: Turn) -> Iterator[None]:
        """Moves the task's files into OpenClaw's workspace for the turn, since its file tools work there."""
        if not self._settings.granted - MEMORY_TOOLS:
            yield
            return
        _move(turn.workspace, self._settings.workspace)
        try:
            yield
        finally:
            _move(self._settings.workspace, turn.workspace)
            if not self._settings.searches:
                shutil.rmtree(self._settings.workspace / "memory", ignore_errors=True)

    def _answer(self, runtime: Runtime, turn: Turn, request: Request) -> Reply:
        """Runs the turn. Returns the model's own last reply, not OpenClaw's rendering of it for a chat."""
        system = "\n\n".join(each["content"] for each in request.messages if each["role"] == "system")

        def ask(asked: Request) -> Reply:
            if session.replies and (session.replies[-1].cut_off or not session.replies[-1].tool_calls):
                raise _Retry
            if self._settings.searches and _search_failed(asked):
                raise Stopped("error", "OpenClaw's memory search was unavailable. Use --retry-failed.")
            return turn.ask(without_host(asked))

        meta: Json = {}
        with (
            suppress(_Retry),
            self._files_of(turn),
            self.proxy.admit(self._settings.token, replace(turn, ask=ask), request.schema) as session,
        ):
            meta = runtime.turn(digest(turn.history)[:16], system, request.messages[-1]["content"])["meta"]
            _note_usage(turn.usage, meta)
        error = meta.get("error", {})
        last = session.replies[-1] if session.replies else None
        # A malformed tool call ends the turn too, but that is the model's failure, and is graded as one.
        if last and (last.cut_off or not last.tool_calls or error.get("kind") == "incomplete_turn"):
            return last
        raise Stopped("error", f"OpenClaw gave no reply: {error.get('message', 'it did not say why')[:500]}")

    def run(self, turn: Turn) -> Reply:
        with turn.timed("choose"):
            context = turn.choose()
        if len(context.text.encode()) > MAX_MEMORY_MEGABYTES * 2**20:
            raise Stopped("does_not_fit", f"OpenClaw reads no MEMORY.md over {MAX_MEMORY_MEGABYTES} MB.")
        runtime = self._ready(turn, context)
        with turn.timed("load"):
            request = self._load(turn, context)
        with turn.timed("answer"):
            return self._answer(runtime, turn, request)

    def close(self) -> None:
        if self._runtime:
            self._runtime.close()
        self._runtime = None
