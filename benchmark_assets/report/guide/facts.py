"""What a guide was made from, what its audits found, and what is missing from it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.guide.names import Names
from benchmark_assets.report.guide.strategies import BUSY
from benchmark_assets.report.table import counted, figure
from benchmark_assets.results.views import rows
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.errors import some

_LOST = {"does_not_fit": "did not fit", "truncated": "cut off", "error": "failed", "budget_stop": "stopped"}
_ATTEMPTS = """
    select model, hardware, model_server, status, valid, finished_at[:10] as day, count(*) as attempts,
        count(*) filter (busy) as busy
    from stored.current where suite = ? group by all order by all"""
_MISSING = """
    select coalesce(sum(planned - measured), 0) as attempts from coverage
    where suite = $1 and stage = 'answers' and key not in (select cell from dropped where suite = $1)"""


class Facts:
    """Sentences on all the suites of a guide."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._suites = [suite for same in names.together().values() for suite in same]
        self._attempts = [row for suite in self._suites for row in self._rows(suite, _ATTEMPTS)]

    @staticmethod
    def _rows(suite: Measured, sql: str) -> list[dict[str, Any]]:
        return rows(suite.connection, sql, suite.name)

    def _total(self, **where: object) -> int:
        return sum(row["attempts"] for row in self._attempts if where.items() <= row.items())

    def _listed(self, suites: Sequence[Measured]) -> str:
        return some(list(dict.fromkeys(map(self._names.suite, suites))), 3)

    def _models(self) -> Iterator[str]:
        for suite in self._suites:
            for name, model in suite.experiment.study.models.items():
                source = str(model.embedded or model.litellm)
                source = Path(source).name if Path(source).is_absolute() else source
                if any(Cell.from_key(key).model == name for key in suite.usage):
                    yield f"{self._names.model(suite, name)} is {source}"

    def _devices(self) -> Iterator[str]:
        for suite in self._suites:
            for name, device in suite.experiment.study.devices.items():
                limits = (
                    device.cores and counted(device.cores, "core"),
                    device.ram and f"{figure(device.ram)} MB",
                    device.context_window and f"{figure(device.context_window)} tokens",
                )
                if name in suite.by_device and (told := [each for each in limits if each]):
                    yield f"{self._names.device(suite, name)} has {', '.join(told)}"

    @property
    def made_from(self) -> dict[str, str]:
        days = sorted(row["day"] for row in self._attempts)
        hardware = "; ".join(sorted({row["hardware"] for row in self._attempts} - {None}))
        when = " to ".join(dict.fromkeys([days[0], days[-1]]))
        found = {
            "Models": "; ".join(dict.fromkeys(self._models())),
            "Devices": "; ".join(dict.fromkeys(self._devices())),
            "Measured": f"{counted(self._total(), 'attempt')}, {when}" + f", on {hardware}" * bool(hardware),
            "Audits": self._audits(),
        }
        return {name: text for name, text in found.items() if text}

    def _audits(self) -> str:
        outcomes, others = Counter[str](), defaultdict[str, list[Measured]](list)
        for suite in self._suites:
            verdicts = self._rows(suite, "select audit, outcome from audits where suite = ? order by audit")
            outcomes.update(row["outcome"] for row in verdicts)
            for outcome in sorted({row["outcome"] for row in verdicts} - {"passed"}, reverse=True):
                audits = [f"`{row['audit']}`" for row in verdicts if row["outcome"] == outcome]
                others[f"{some(audits, 3)} {outcome}"].append(suite)
            if not verdicts:
                others["none has run"].append(suite)
        parts = [f"{outcomes['passed']:,} of {outcomes.total():,} passed"] * bool(outcomes)
        parts += [f"{what} for {self._listed(suites)}" for what, suites in others.items()]
        if invalid := self._total(valid=False):
            parts.append(f"left out as invalid: {counted(invalid, 'attempt')}")
        return "; ".join(parts)

    @property
    def warnings(self) -> list[str]:
        found = defaultdict[str, list[Measured]](list)
        for suite in self._suites:
            for reason in suite.advice.stale:
                found[f"Out of date. {reason}"].append(suite)
            if self._rows(suite, _MISSING)[0]["attempts"]:
                found["Not finished, so strategies may cover different questions."].append(suite)
        return [f"{self._listed(suites)}: {warning}" for warning, suites in found.items()]

    @property
    def on_costs(self) -> list[str]:
        """How to read the strategies' figures."""
        lines = []
        counts = {words: self._total(status=status, valid=True) for status, words in _LOST.items()}
        if lost := [f"{count:,} {words}" for words, count in counts.items() if count]:
            lines.append(f"Counted as wrong: {', '.join(lost)}.")
        if any(len({trial.scale for trial in suite.trials}) > 1 for suite in self._suites):
            lines.append("All scales count together.")
        if self._total(model_server="remote"):
            lines.append("A remote model's own time and memory are in no figure.")
        if busy := sum(row["busy"] for row in self._attempts if row["valid"]):
            lines.append(
                f"{BUSY} The machine was busy during {counted(busy, 'attempt')}: times may be too long."
            )
        return lines
