"""The control's two tools: a shell, and reading a file."""

import os
import selectors
import shutil
import time
from contextlib import closing
from pathlib import Path

from benchmark_assets.kinds.code.tools.results import MARKER, MOST_BYTES, MOST_CHARS, READ_FILE, SHELL
from benchmark_assets.strategies.acting import Refused
from benchmark_resources.sandbox.bubblewrap import ROOT, Sandbox
from benchmark_resources.sandbox.program import Program
from benchmark_tasks.data.chat import TEXT, Tool

MOST_SECONDS = 30
LOOK_EVERY = 0.1

SHELL_TOOL = Tool.of(
    SHELL,
    "Run a bash command in the repository's root. Pipes, rg, sed, git and the usual programs work. "
    "Only /tmp can be written.",
    command=TEXT,
)
READ_FILE_TOOL = Tool.of(
    READ_FILE,
    "Read a file of the repository, or a range of its lines, with line numbers.",
    ("start_line", "end_line"),
    path=TEXT,
    start_line={"type": "integer"},
    end_line={"type": "integer"},
)


def _watch(program: Program, output: bytearray) -> str | None:
    """Collects the output until the command ends or has said too much. Returns any limit that it passed."""
    assert program.process.stdout
    started = looked = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(program.process.stdout, selectors.EVENT_READ)
        while len(output) < MOST_BYTES:
            ended = program.process.poll() is not None
            if selector.select(0 if ended else LOOK_EVERY if selector.get_map() else 0.002):
                output += (chunk := program.process.stdout.read(65_536))
                if not chunk:
                    selector.unregister(program.process.stdout)
            elif ended:
                break
            if (now := time.monotonic()) - started > MOST_SECONDS:
                return f"{MOST_SECONDS:g} seconds"
            if now - looked > LOOK_EVERY:
                if passed := program.excess():
                    return passed
                looked = time.monotonic()
    return program.scratch_excess()


def shell(place: Sandbox, command: str) -> str:
    output = bytearray()
    with closing(place.start(["bash", "-c", command])) as program:
        passed, code = _watch(program, output), program.process.poll()
    note = f"[Stopped at the limit of {passed}.]" if passed else f"[Exit code {code}.]" if code else ""
    if len(output) >= MOST_BYTES:  # it may or may not have ended yet
        note = MARKER.strip()
    if passed and program.scratch_excess():
        shutil.rmtree(place.scratch, ignore_errors=True)
        place.scratch.mkdir(exist_ok=True)
        note += "\n[/tmp was emptied.]"
    text = place.outward(output.decode(errors="replace")).removesuffix("\n")
    return "\n".join(filter(None, [text, note])) or "[No output.]"


def _line(given: str | None, default: float) -> float:
    try:
        number = int(float(given)) if given else 0
    except (ValueError, OverflowError):
        raise Refused("Give start_line and end_line as whole numbers, counted from 1.") from None
    return number if number > 0 else default


def read_file(repository: Path, path: str, start_line: str | None = None, end_line: str | None = None) -> str:
    root = repository.resolve()
    file = Path(os.path.realpath(root / path.removeprefix(f"{ROOT}/")))
    if not file.is_relative_to(root):
        raise Refused("That path leads out of the repository. Give one from its root, such as src/main.py.")
    first, last = _line(start_line, 1), _line(end_line, float("inf"))
    if last < first:
        raise Refused("end_line is before start_line.")
    shown, size, number = [], 0, 0
    with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        if "\0" in lines.read(8000):
            raise Refused("It is a binary file.")
        lines.seek(0)
        for number, line in enumerate(lines, start=1):
            if number > last or size > MOST_CHARS + 1:
                break
            if number >= first:
                shown.append(f"{number}\t" + line.rstrip("\r\n"))
                size += len(shown[-1]) + 1
    return "\n".join(shown) or f"[The file has {number:,} lines.]"
