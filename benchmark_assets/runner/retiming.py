"""Keeps a plug-in's time current. Its code or its service can slow down and still give the same context."""

import json

from benchmark_assets.results.parquet import Row

# Less than either is the drift of a machine.
LEAST_SECONDS, LEAST_RATIO = 0.1, 1.2


def has_moved(old: float | None, new: float | None) -> bool:
    if old is None or new is None:
        return False
    return abs(new - old) > LEAST_SECONDS and max(old, new) > LEAST_RATIO * min(old, new)


def retimed(kept: Row, repeated: Row) -> Row:
    """An earlier attempt, with the time of selecting that its repetition took, if that has moved."""
    steps = json.loads(kept["step_seconds"])
    old, new = steps.get("choose"), json.loads(repeated["step_seconds"]).get("choose")
    if kept["seconds"] is None or not has_moved(old, new):
        return kept
    changed = {"seconds": kept["seconds"] + new - old, "step_seconds": json.dumps(steps | {"choose": new})}
    return {**kept, **changed}
