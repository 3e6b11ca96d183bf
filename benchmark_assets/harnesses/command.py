"""Any agent program: the task on its standard input, and the reply on its standard output."""

import json
import os
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmark_assets.harnesses.programs import clean_environment, family_cpu_seconds
from benchmark_assets.harnesses.protocol import Harness, HarnessConfig, Turn
from benchmark_assets.harnesses.proxy import Proxy, Session, new_token
from benchmark_resources.sandbox.child import last_words
from benchmark_resources.sandbox.program import end
from benchmark_tasks.data.chat import Reply, Stopped

MAX_REPLY_MEGABYTES = 1
MAX_LOG_MEGABYTES = 64


class Command(Harness):
    """Runs a program for each turn, with a home folder and a key of its own."""

    starts_programs = True

    def __init__(self, config: HarnessConfig) -> None:
        super().__init__(config)
        self.proxy = Proxy(config.model)

    def clocks(self) -> tuple[float, float]:
        return time.perf_counter(), family_cpu_seconds()

    def _output(self, task: Path, environment: dict[str, str], session: Session) -> str:
        command = self.config.command
        with task.open("rb") as given, TemporaryFile() as out, TemporaryFile() as log:
            try:
                program = subprocess.Popen(
                    command, stdin=given, stdout=out, stderr=log, cwd=session.turn.workspace, env=environment
                )
            except OSError as error:
                problem = f"Cannot start {command[0]}: {error.strerror}. Check it in `commands`."
                raise Stopped("error", problem, resumable=True) from None
            limits = {"output": (out, MAX_REPLY_MEGABYTES), "error": (log, MAX_LOG_MEGABYTES)}
            try:
                while program.returncode is None and not session.failure:
                    with suppress(subprocess.TimeoutExpired):
                        program.wait(0.02)
                    for name, (file, most) in limits.items():
                        if os.fstat(file.fileno()).st_size > most * 2**20:
                            raise Stopped("error", f"The program wrote over {most} MB to standard {name}.")
            finally:
                end(program)
            if program.returncode:
                raise Stopped("error", f"The program failed ({last_words(program.returncode, log)}).")
            return os.pread(out.fileno(), MAX_REPLY_MEGABYTES * 2**20, 0).decode(errors="replace").strip()

    def run(self, turn: Turn) -> Reply:
        with turn.timed("choose"):
            context = turn.choose()
        with TemporaryDirectory(dir=self.config.folder, ignore_cleanup_errors=True) as folder:
            with turn.timed("load"):
                home, request, token = Path(folder), turn.prompt(context), new_token()
                turn.workspace.mkdir(parents=True, exist_ok=True)
                (turn.workspace / "context.txt").write_bytes(context.text.encode())
                task = {
                    "model": self.config.model,
                    "messages": request.messages,
                    "schema": request.schema,
                    "tools": replace(request, tools=context.tools).functions(),
                    "workspace": str(turn.workspace),
                    "history": turn.history,
                }
                (home / "task.json").write_text(json.dumps(task))
                proxy = {"OPENAI_BASE_URL": self.proxy.url, "OPENAI_API_KEY": token}
            with turn.timed("answer"), self.proxy.admit(token, turn, request.schema) as session:
                text = self._output(home / "task.json", clean_environment(home) | proxy, session)
        return Reply(text, bool(session.replies) and session.replies[-1].cut_off)
