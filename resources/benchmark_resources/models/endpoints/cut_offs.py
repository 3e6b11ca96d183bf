"""Notices when a model's replies keep reaching their limit, so that a study does not pay for more of them."""

from dataclasses import dataclass

from benchmark_partitions.models import USUAL_OUTPUT, Model

MOST_IN_A_ROW = 8


@dataclass
class CutOffs:
    """One cell's count. `cure` is set once the cell should make no more calls."""

    model: Model
    in_a_row: int = 0
    cure: str | None = None

    def note(self, cut_off: bool, limit: int, thinks: bool) -> None:
        # A small model that runs on past a limit chosen for it costs nothing, and that is its result.
        rambles = self.model.embedded and self.model.max_output != USUAL_OUTPUT and not thinks
        self.in_a_row = self.in_a_row + 1 if cut_off and not rambles else 0
        if self.in_a_row >= MOST_IN_A_ROW:
            less = ", or set `thinking: off` or `low`" if thinks else ""
            self.cure = (
                f"{MOST_IN_A_ROW} replies in a row were cut off at {limit:,} tokens. Raise the model's "
                f"`max_output` above that, within its `context_window`{less}."
            )
