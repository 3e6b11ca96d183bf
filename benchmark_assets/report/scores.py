"""An accuracy, together with all that a reader must know of how it was graded."""

from dataclasses import dataclass
from typing import Any

from benchmark_assets.report.groups import Results
from benchmark_assets.report.table import UNKNOWN, figure
from benchmark_assets.results.statistics import Rate

AGREEMENT = "Judge's agreement"


@dataclass(frozen=True)
class Score:
    """`rate` leaves out the `unscored`, and is None if that is all there is."""

    rate: Rate | None
    unscored: int
    agreement: float | None
    unreliable: bool

    @property
    def judge(self) -> str:
        """Empty where no judge had a part."""
        return "" if self.agreement is None else self._marked(figure(self.agreement, 2))

    def _marked(self, text: str) -> str:
        return text + " unreliable" * self.unreliable

    def __str__(self) -> str:
        return self._marked(str(self.rate)) if self.rate else UNKNOWN

    def counts(self) -> str:
        rate, parts = self.rate, []
        if rate:
            parts.append(self._marked(f"{rate.hits}/{rate.trials} ({rate.low:.2f}–{rate.high:.2f})"))
        return ", ".join(parts + [f"{self.unscored:,} unscored"] * bool(self.unscored))

    def figures(self) -> dict[str, str]:
        return {
            "Right": figure(self.rate.hits if self.rate else None),
            "Unscored": figure(self.unscored) if self.unscored else "",
            "Accuracy (95%)": str(self),
            AGREEMENT: figure(self.agreement, 2) if self.rate and self.judge else self.judge,
        }


def scores(results: Results, *within: str) -> dict[tuple[Any, ...], Score]:
    rates = results.rates("correct", *within)
    grading = """count(*) filter (correct is null and scenario is null) as unscored,
        min(judge_agreement) as agreement, count(*) filter (not judge_reliable) > 0 as unreliable"""
    return {
        key: Score(rates.get(key), row["unscored"], row["agreement"], row["unreliable"])
        for key, row in results.by(grading, *within).items()
    }
