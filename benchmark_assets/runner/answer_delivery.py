"""Whether a context holds the values of a task's answer. Unlike recall, it needs no evidence."""

import re
import unicodedata
from functools import lru_cache

from benchmark_assets.runner.layouts import plain
from benchmark_tasks.data.record import UNDATED
from benchmark_tasks.suites.task import Task

# A number with its sign and its groups, or a run of anything but space, digits and ASCII punctuation.
_TOKEN = re.compile(
    r"((?<![\w.%)])-)?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+))?|[^\s\d!-/:-@\[-`{-~\u2010-\u2027]+"
)


def _spelt(token: re.Match[str]) -> str:
    if token[2] is None:
        return token[0]
    fraction = (token[3] or "").rstrip("0")
    return f"{token[1] or ''}{token[2].replace(',', '')}{'.' * bool(fraction)}{fraction}"


def flat_words(text: str) -> str:
    """Whole words and numbers between spaces. `1,250.0` is `1250`, and case and accents do not count."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold().replace("−", "-")))
    return f" {' '.join(map(_spelt, _TOKEN.finditer(text)))} "


@lru_cache(maxsize=1)  # `full` gives the same long text for every task
def _searchable(context: str) -> str:
    """As it stands, and without the escapes or tight commas of a retriever that gives JSON or CSV."""
    text = context.replace(f"updated: {UNDATED}", "")
    return "".join(map(flat_words, dict.fromkeys([text, plain(text)])))


def answer_delivered(task: Task, context: str, own_reply: str | None = None) -> bool | None:
    """None where a text cannot show it: for yes or no, a choice, an open answer, an act, or no answer.

    `own_reply` is the strategy's answer, if that was the reply. It is a part of what was delivered.
    """
    if task.type in ("boolean", "choice", "open") or task.scenario or not task.answer:
        return None
    context = f"{context}\n{own_reply}" if own_reply else context
    text = _searchable(context)
    found = (
        flat in text if (flat := flat_words(value)).strip() else value in context for value in task.answer
    )
    return any(found) if task.type == "text" else all(found)
