"""Keeps keys and this machine's paths out of an export."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.errors import CtxbenchError

_SECRET = re.compile(r"(^|_)(api_?key|key|token|secret|password)$", re.I)
_PRIVATE_FILE = re.compile(
    r"(^|/)\.|(^|[\W_])((api)?keys?|secrets?|tokens?|credentials?|passwords?|env|pem)([\W_]|$)", re.I
)
_SHORTEST_KEY = 12


def looks_private(file: Path) -> bool:
    return bool(_PRIVATE_FILE.search(file.as_posix()))


def _texts(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _texts(str(key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(name, inner)


def check_settings(settings: Mapping[str, object]) -> None:
    for name, value in _texts("", settings):
        if _SECRET.search(name) and re.fullmatch(rf"(?=.*\d)\S{{{_SHORTEST_KEY},}}", value):
            raise CtxbenchError(
                f"The setting `{name}` looks like a key, and an export carries none. "
                "Have the plug-in read it from the environment."
            )
        if Path(value).is_absolute() and Path(value).name and os.path.exists(value):  # noqa: PTH110 (never raises)
            raise CtxbenchError(
                f"The setting `{name}` is a path of this machine. Put the file beside the plug-in, "
                "and have the plug-in find it by name from `__file__`."
            )


def check_texts(texts: Mapping[str, bytes]) -> None:
    """A plug-in, a setting or a prompt may spell out a key that the environment holds too."""
    redacted = Redactor()
    for where, held in texts.items():
        if redacted(text := held.decode(errors="replace")) != text:
            raise CtxbenchError(
                f"A key from your environment is written in {where}, and an export carries none. "
                "Have the plug-in read it from the environment."
            )
