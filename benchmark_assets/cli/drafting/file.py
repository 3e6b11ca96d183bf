"""The task file that drafting writes. Its first line tells whether anyone has edited it since."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from benchmark_assets.cli.drafting.mix import Row
from benchmark_tasks.data.files import digest, write_text

_HEAD = """\
# Model-labelled: {model} drafted these questions and answers, and no person has checked them.
# Each `evidence` is verbatim from its document. Read each task against it, then mend or delete the bad ones.
# A question that copies its evidence's words flatters word search: reword it as your users would ask.
# Once edited, this file is never written over.
"""


def _seal(rest: bytes) -> bytes:
    return f"# Drafted by ctxbench init ({digest(rest.hex())[:12]}).".encode()


def write(path: Path, rows: Sequence[Row], model: str) -> None:
    tasks = (yaml.safe_dump([row], allow_unicode=True, sort_keys=False, width=110) for row in rows)
    rest = "\n".join([_HEAD.format(model="".join(filter(str.isprintable, model))), *tasks])
    write_text(path, f"{_seal(rest.encode()).decode()}\n{rest}")


def is_untouched(path: Path) -> bool:
    first, _, rest = path.read_bytes().replace(b"\r\n", b"\n").partition(b"\n")
    return first == _seal(rest)
