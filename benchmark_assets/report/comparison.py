"""Every attempt's outcome, for the page that sets two cells side by side."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from benchmark_assets.report.summary import Summary
from benchmark_assets.report.table import shortened
from benchmark_assets.report.transcripts import Transcript

SHOWN_CHARACTERS = 200

_OF_A_TRIAL = ("task_id", "scale", "repeat")


def _short(text: str) -> str:
    return shortened(text, SHOWN_CHARACTERS)


def _outcome(attempt: Transcript) -> str:
    if attempt["invalid_reason"]:
        return "invalid"
    if attempt["correct"] is None:
        return "unscored"
    if attempt["status"] != "answered":
        return str(attempt["status"])
    return "right" if attempt["correct"] else "wrong"


@dataclass
class _Suite:
    """A suite's trials (a task, at a scale, in a repeat), and each cell's results by the trial's number."""

    numbers: dict[tuple[str, int, int], int] = field(default_factory=dict)
    trials: list[tuple[str, str, str]] = field(default_factory=list)
    cells: dict[str, dict[int, tuple[int, int, int, int]]] = field(default_factory=lambda: defaultdict(dict))


class ComparisonPage:
    """Gathers the comparison page's data. Replies repeat, so each text is held once, by its number."""

    def __init__(self, summary: Summary) -> None:
        self._summary = {suite.name: suite for suite in summary.suites}
        self._suites = defaultdict[str, _Suite](_Suite)
        self._texts: dict[str, int] = {}

    def _text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _trial(self, attempt: Transcript) -> tuple[str, str, str]:
        unit = self._summary[attempt["suite"]].answers.results.unit
        about = attempt["task_id"] + f", {attempt['scale']:,} {unit}" * bool(unit)
        about += f", repeat {attempt['repeat'] + 1}" * bool(attempt["repeat"])
        expected = ", ".join(attempt["expected"]) or attempt["rubric"] or "(nothing)"
        return about, _short(attempt["question"]), _short(expected)

    def add(self, attempts: list[Transcript], page: int) -> None:
        for place, attempt in enumerate(attempts, start=1):
            if attempt["suite"] not in self._summary:
                continue
            suite, trial = self._suites[attempt["suite"]], (attempt[key] for key in _OF_A_TRIAL)
            number = suite.numbers.setdefault(tuple(trial), len(suite.numbers))
            if number == len(suite.trials):
                suite.trials.append(self._trial(attempt))
            said = _short(attempt["reply"] or attempt["reason"] or "")
            result = self._text(_outcome(attempt)), self._text(said), page, place
            suite.cells[attempt["cell"]][number] = result

    def data(self) -> dict[str, Any] | None:
        """The page's data, or None if no suite has two cells. It opens on the pick and the runner-up."""
        suites = []
        for name, suite in self._suites.items():
            words = self._summary[name].advice
            choice = words.choice
            first = dict.fromkeys([*((choice.pick, choice.runner_up) if choice else ()), *suite.cells])
            if len(suite.cells) > 1:
                opening = [key for key in first if key in suite.cells][:2]
                cells = [(key, results, words.plain_name(key)) for key, results in suite.cells.items()]
                suites.append({"name": name, "trials": suite.trials, "cells": cells, "opening": opening})
        return {"suites": suites, "texts": list(self._texts)} if suites else None
