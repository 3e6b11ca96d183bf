"""The agent's tools. Each notes its effect only once it has had it."""

import csv
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from statistics import mean

from benchmark_assets.kinds.layers.mock_api import METHODS, call_api
from benchmark_assets.strategies.acting import Action, Effect, Refused, Workspace
from benchmark_tasks.data.chat import TEXT, Tool

_OPERATIONS: dict[str, Callable[[Sequence[Decimal]], Decimal | int]] = {
    "sum": sum,
    "mean": mean,
    "min": min,
    "max": max,
}


def calculate(workspace: Workspace, path: str, column: str, operation: str) -> str:
    if operation not in _OPERATIONS:
        raise Refused(f"The operations are {', '.join(_OPERATIONS)}.")
    table = csv.DictReader(workspace.file(path).read_text(encoding="utf-8").splitlines(), restval="")
    try:
        if column not in (table.fieldnames or ()):
            raise Refused(f"The columns are {', '.join(table.fieldnames or ())}.")
        return f"{round(float(_OPERATIONS[operation]([Decimal(row[column]) for row in table])), 4):.15g}"
    except (ArithmeticError, ValueError, csv.Error):
        raise Refused(f"`{column}` is not a column of numbers.") from None


def write_file(workspace: Workspace, path: str, text: str) -> str:
    file = workspace.file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    name = file.relative_to(workspace.folder.resolve()).as_posix()
    workspace.effects.append(Effect("file", name, text))
    return f"Wrote {name}."


def schedule_job(workspace: Workspace, time: str, job: str) -> str:
    if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?", time.strip())):
        raise Refused("Give the time as HH:MM, on the 24-hour clock.")
    workspace.effects.append(Effect("job", at := f"{int(clock[1]):02}:{clock[2]}", job))
    return f"Scheduled for {at}."


def remember(workspace: Workspace, name: str, value: str) -> str:
    name = " ".join(name.casefold().replace("_", " ").split())
    workspace.notes.pop(name, None)  # so that the newest comes last
    workspace.notes[name] = value
    workspace.effects.append(Effect("note", name, value))
    return "Saved."


def _action(run: Callable[..., str], description: str, *optional: str, **arguments: object) -> Action:
    return Action(Tool.of(run.__name__, description, optional, **arguments), run)


_OPERATION, _METHOD = ({**TEXT, "enum": list(choices)} for choices in (_OPERATIONS, METHODS))

CALCULATE = _action(
    calculate, "Do arithmetic on a column of a CSV file.", path=TEXT, column=TEXT, operation=_OPERATION
)
WRITE_FILE = _action(write_file, "Write text to a file.", path=TEXT, text=TEXT)
CALL_API = _action(call_api, "Send a request to the API.", "body", method=_METHOD, path=TEXT, body=TEXT)
SCHEDULE_JOB = _action(schedule_job, "Schedule a job at a time, HH:MM.", time=TEXT, job=TEXT)
REMEMBER = _action(remember, "Save a fact or an instruction for later conversations.", name=TEXT, value=TEXT)
