"""Loads keys from the environment or `.env`, and keeps them out of everything that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import load_dotenv

from benchmark_partitions.models import Model
from benchmark_tasks.data.text import ENCODING, explained

# A shorter value is a placeholder, such as `none`, and hiding it would garble replies.
SHORTEST_KEY = 8

_HOLDS_A_KEY = re.compile(r"(^|_)(API_?KEY|(SECRET|ACCESS)_KEY|TOKEN|SECRET|(PG)?PASSWORD)$", re.I)


def load_keys(*folders: Path) -> None:
    """Loads each folder's `.env`. The environment wins over them, and an earlier folder over a later one."""
    for file in (folder / ".env" for folder in folders):
        with explained(file):
            load_dotenv(file, encoding=ENCODING, interpolate=False)


class Redactor:
    def __init__(self, named: Iterable[str] = ()) -> None:
        names = {*named, *filter(_HOLDS_A_KEY.search, os.environ)}
        keys = {key for name in names if len(key := os.environ.get(name, "").strip()) >= SHORTEST_KEY}
        escaped = {json.dumps(key)[1:-1] for key in keys}
        forms = keys | escaped | {key.replace("/", r"\/") for key in escaped}
        self._keys = sorted(forms, key=len, reverse=True)

    @classmethod
    def of(cls, models: Mapping[str, Model]) -> "Redactor":
        return cls(model.api_key_env for model in models.values() if model.api_key_env)

    def __call__(self, text: str) -> str:
        """Hides the keys in a text, and mends lone surrogates, which JSON can carry and no database takes."""
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text.encode(errors="replace").decode()
