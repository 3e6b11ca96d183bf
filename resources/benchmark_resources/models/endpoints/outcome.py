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

    def recorded(self) -> dict[str, object]:
        result = self.result
        tool_calls = list(map(vars, result.tool_calls)) if isinstance(result, Reply) else []
        return {
            "tool_calls": json.dumps(tool_calls) if tool_calls else None,
            "state": "replied" if isinstance(result, Reply) else "failed",
            "reply": result.text if isinstance(result, Reply) else None,
            "cut_off": result.cut_off if isinstance(result, Reply) else None,
            "error": result.message if isinstance(result, Failure) else None,
            **{count.name: getattr(self.usage, count.name, None) for count in fields(Usage)},
            **{
                name: getattr(self, name)
                for name in ("seconds", "raw_usage", "served_model", "sent", "received")
            },
        }
