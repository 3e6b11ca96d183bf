"""The error that users see, and helpers for its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class CtxbenchError(Exception):
    """A fault that the user can mend. The message gives the cause and the cure."""


def nearest(word: str, valid: Iterable[str], cutoff: float = 0.0) -> str | None:
    matches = get_close_matches(word.casefold(), list(valid), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def some(items: Iterable[str], most: int = 5) -> str:
    """A list short enough for a message."""
    listed = list(items)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
