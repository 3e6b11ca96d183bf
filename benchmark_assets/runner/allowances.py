"""How many tokens each attempt at a task may use, in all its calls. Every cell gets the same."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from statistics import median

from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.files import digest, write_text
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.task import Task

MARGIN = Fraction(13, 10)


def _key(task_id: str, question: str) -> str:
    return digest([task_id, question])


def _derived(suite: str, ledger: Ledger, default: int | None) -> dict[str, int]:
    """The highest of the models' medians, plus the margin. An allowance of the study's would bias it."""
    used: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in ledger.attempts.history(suite):
        if row["prompt_tokens"] is not None and row["token_allowance"] in (None, default):
            tokens = row["prompt_tokens"] + row["completion_tokens"]
            used[_key(row["task_id"], row["question"])][row["model"]].append(tokens)
    return {
        key: math.ceil(MARGIN * max(Fraction(median(counts)) for counts in models.values()))
        for key, models in used.items()
    }


def allowances(
    setting: int | str | None,
    suite: str,
    tasks: Sequence[Task],
    folder: SuiteFolder,
    ledger: Ledger,
    default: int | None = None,
) -> Mapping[str, int]:
    """A derived allowance is kept. If it moved with each new result, no attempt would ever be finished."""
    setting = setting or default
    if not isinstance(setting, str):
        return {task.id: setting for task in tasks} if setting else {}
    file = folder.path / "allowances.json"
    kept: dict[str, int] = json.loads(file.read_bytes()) if file.exists() else {}
    keys = {task.id: _key(task.id, task.question) for task in tasks}
    if any(key not in kept for key in keys.values()):
        kept = _derived(suite, ledger, default) | kept
        if missing := [task for task, key in keys.items() if key not in kept]:
            raise CtxbenchError(
                f"`token_allowance: derived` needs earlier results with token counts, and `{suite}` has "
                f"none for {some(missing, 3)}. Run once without it, or give a number."
            )
        write_text(file, json.dumps(kept))
    return {task: kept[key] for task, key in keys.items()}
