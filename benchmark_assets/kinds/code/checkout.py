"""Makes a real git repository from a store, which needs nothing of the user's checkout."""

import hashlib
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_assets.kinds.code.git import git
from benchmark_assets.kinds.code.stored import PINS, content
from benchmark_tasks.data.record import Record, Store

_TYPES = {"commit": 1, "tree": 2, "blob": 3}


def _packed(kind: str, data: bytes) -> bytes:
    """An entry of a pack file, as in gitformat-pack(5): the type and size, then the data."""
    header, rest = [_TYPES[kind] << 4 | len(data) & 15], len(data) >> 4
    while rest:
        header[-1] |= 128
        header.append(rest & 127)
        rest >>= 7
    return bytes(header) + zlib.compress(data, 1)


def _restore(records: Iterable[Record], folder: Path) -> None:
    entries = {}
    for record in records:
        if record.kind == PINS:
            pins = record.fields
        elif "type" in record.fields:
            entries[record.fields["oid"]] = _packed(record.fields["type"], content(record))
    algorithm = "sha1" if len(pins["head"]) == 40 else "sha256"
    pack = b"".join([struct.pack(">4sII", b"PACK", 2, len(entries)), *entries.values()])
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--template=", "--initial-branch=main", f"--object-format={algorithm}")
    git(folder, "index-pack", "--stdin", input=pack + hashlib.new(algorithm, pack).digest())
    if pins["shallow"]:
        (folder / ".git" / "shallow").write_text(pins["shallow"])
    refs = f"create refs/heads/main {pins['head']}\ncreate refs/tags/base {pins['base']}\n"
    # A reflog would hold this machine's user name and the time.
    git(folder, "-c", "core.logAllRefUpdates=false", "update-ref", "--stdin", input=refs.encode())


def checkout(store: Store, folder: Path) -> None:
    """The files at head on the branch `main`, and the history back to the tag `base`."""
    _restore(store.records(), folder)
    git(folder, "read-tree", "--reset", "-u", "HEAD")


@contextmanager
def history(records: Iterable[Record]) -> Iterator[Path]:
    """The same repository for a while, without its work tree."""
    with TemporaryDirectory() as folder:
        _restore(records, Path(folder))
        git(Path(folder), "read-tree", "HEAD")
        yield Path(folder)
