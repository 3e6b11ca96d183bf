"""What came of one request: its reply or failure, its cost, and what the ledger keeps of it."""

import json
from dataclasses import dataclass, fields

from benchmark_resources.models.endpoints.failures import Failure
from benchmark_resources.models.endpoints.prices import Tariff
from benchmark_resources.models.endpoints.timing import Timing
from benchmark_resources.models.endpoints.usage import Usage
from benchmark_tasks.data.chat import Reply


@dataclass(frozen=True)
class Outcome:
    """One call's result. `stated_cost` is in nano-dollars, and `thought` is whether it shows any thinking."""

    result: Reply | Failure
    seconds: float
    usage: Usage | None
    raw_usage: str | None
    served_model: str | None
    sent: str | None
    received: str | None
    timing: Timing
    stated_cost: int | None
    thought: bool

    def cost(self, tariff: Tariff) -> int | None:
        if self.stated_cost is not None:
            return self.stated_cost
        if self.usage:
            return tariff.cost(self.usage)
        return 0 if isinstance(self.result, Failure) and not self.result.maybe_billed else None

    def unreported(self, tariff: Tariff) -> int:
        """The most that the bill could have beyond `cost`."""
        return tariff.unreported(self.usage) if self.usage and self.stated_cost is None else 0

    def recorded(self) -> dict[str, object]:
        """The call's columns in the ledger."""
        reply = self.result if isinstance(self.result, Reply) else None
        as_they_are = ("seconds", "raw_usage", "served_model", "sent", "received")
        return {
            "tool_calls": json.dumps([*map(vars, reply.tool_calls)]) if reply and reply.tool_calls else None,
            "state": "replied" if reply else "failed",
            "reply": reply and reply.text,
            "cut_off": reply and reply.cut_off,
            "error": self.result.message if isinstance(self.result, Failure) else None,
            **{count.name: getattr(self.usage, count.name, None) for count in fields(Usage)},
            **{name: getattr(self, name) for name in as_they_are},
        }
