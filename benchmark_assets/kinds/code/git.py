"""Runs git, and writes paths as it does."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError

_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_UNESCAPED = {letter.encode(): bytes([byte]) for byte, letter in _ESCAPES.items()}


class GitFailed(CtxbenchError):
    def __init__(self, folder: Path, said: str) -> None:
        super().__init__(f"git failed in {folder}: {said}")
        self.said = said


def git(
    folder: Path, *arguments: str, input: bytes = b"", environment: Mapping[str, str] = _NO_SETTINGS
) -> bytes:
    """By default with none of the user's settings."""
    if not (program := shutil.which("git")):
        raise CtxbenchError("A `code` suite needs git, and there is none on your PATH. Install it.")
    done = subprocess.run(
        [program, "-C", folder, *arguments], input=input, env=environment, capture_output=True, check=False
    )
    if done.returncode:
        raise GitFailed(folder, " ".join(done.stderr.decode(errors="replace").split())[-600:])
    return done.stdout


def objects_in(batch: bytes) -> Iterator[tuple[str, str, bytes]]:
    """The ID, type and data of each object that `git cat-file --batch` wrote."""
    at = 0
    while at < len(batch):
        start = batch.index(b"\n", at) + 1
        oid, kind, size = batch[at:start].decode().split()
        at = start + int(size) + 1
        yield oid, kind, batch[start : at - 1]


def printed(path: bytes) -> str:
    """The path itself where it is plain text, and otherwise in git's quotes."""
    text = path.decode(errors="surrogateescape")
    if text.isprintable() and not re.search(r'["\\]', text):
        return text
    letters = (
        f"\\{_ESCAPES[byte]}" if byte in _ESCAPES else chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
        for byte in path
    )
    return f'"{"".join(letters)}"'


def unescaped(text: str) -> bytes:
    """The path that git would print as this text between quotes."""
    return re.sub(
        rb'\\(?:([0-3][0-7]{2})|([abtnvfr"\\]))',
        lambda found: bytes([int(found[1], 8)]) if found[1] else _UNESCAPED[found[2]],
        text.encode(errors="replace"),
    )
