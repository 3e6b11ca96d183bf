"""Lets the replies in a home from before rows recorded their models' settings be reused."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import Home
from benchmark_assets.results.earlier import current_attempts
from benchmark_assets.runner.identity import models_of
from benchmark_partitions.cells import Cell
from benchmark_partitions.models import Model
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.errors import CtxbenchError


def note_conditions(home: Home, ledger: Ledger) -> None:
    """Credits the current attempts to the study that the home remembers. Call it before that is replaced."""
    if not (conditions := {entry["id"]: "{}" for entry in ledger.attempts.lacking_conditions()}):
        return
    remembered, current = cache(lambda: recall(home)), current_attempts(home)

    @cache
    def models(suite: str, key: str) -> dict[str, str]:
        experiment, cell = remembered(), Cell.from_key(key)
        return models_of(experiment.study, cell, "model" in experiment.strategy(suite, cell.strategy).needs)

    for entry in ledger.attempts.lacking_conditions():
        if entry["attempt_id"] not in current:
            continue
        with suppress(CtxbenchError, KeyError):  # the study is damaged, or no longer has the cell
            found = models(entry["suite"], entry["cell"])
            model = remembered().study.every_model[Cell.from_key(entry["cell"]).model]
            calls = ledger.calls.owned_by(entry["attempt_id"], entry["round"])
            sent = [json.loads(call["sent"]) for call in calls if call["stage"] == "answer" and call["sent"]]
            # A run of one suite leaves the others' attempts current, though their model may have changed.
            if all(_agrees(body, model) for body in sent):
                conditions[entry["id"]] = json.dumps(found)
    ledger.attempts.set_conditions(conditions)


def _agrees(body: Mapping[str, Any], model: Model) -> bool:
    named = not model.litellm or model.litellm.endswith(body.get("model", ""))
    return named and body.get("temperature") in (None, model.temperature or 0)
