"""A repository as records: one for each file at head, one for each other git object, and the pins.

Objects are kept as git hashes them, so the same commits give the same snapshot however they were packed.
"""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress

from benchmark_tasks.data.record import UNDATED, Record

PINS = "pins"
PLAIN_FILES = ("100644", "100755")
SUBMODULE = "160000"


def pins_record(head: str, base: str, shallow: str) -> Record:
    """`shallow` lists the commits whose parents are left out, one a line."""
    return Record(PINS, PINS, PINS, UNDATED, {"head": head, "base": base, "shallow": shallow})


def _fields(kind: str, data: bytes) -> Mapping[str, str]:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return {"type": kind, "text": data.decode()}
    return {"type": kind, "base64": b64encode(data).decode()}


def file_record(path: str, mode: str, oid: str, data: bytes | None) -> Record:
    """A submodule has no data."""
    held = {} if data is None else _fields("blob", data)
    return Record(f"file:{path}", "file", path, UNDATED, {"mode": mode, "oid": oid, **held})


def object_record(oid: str, kind: str, data: bytes) -> Record:
    return Record(f"object:{oid}", "object", oid, UNDATED, {"oid": oid, **_fields(kind, data)})


def content(record: Record) -> bytes:
    fields = record.fields
    return fields["text"].encode() if "text" in fields else b64decode(fields.get("base64", ""))
