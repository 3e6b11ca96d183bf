"""Mends the full paths in a home's study after its folder was moved, or mounted elsewhere."""

import os
from pathlib import Path
from typing import Any

_AS_GIVEN = ("params", "strategies")


def relocated(stored: Any, there: Path, here: Path) -> Any:
    """Rewrites the paths of a home that was `there`. One with no counterpart `here` stays as it is."""
    if there == here:
        return stored
    while there.name and there.name == here.name:
        there, here = there.parent, here.parent

    def path(text: str) -> str:
        if not Path(text).is_relative_to(there):
            return text
        moved = str(here / Path(text).relative_to(there))
        return moved if os.path.exists(moved) else text  # noqa: PTH110 (Path's raises on a long word)

    def within(value: Any) -> Any:
        if isinstance(value, dict):  # a model's `params` and a strategy's settings are passed on as they are
            return {key: inner if key in _AS_GIVEN else within(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(within, value))
        if not isinstance(value, str):
            return value
        file, _, plug_in = value.rpartition(":")
        return f"{path(file)}:{plug_in}" if file.endswith(".py") else path(value)

    return within(stored)
