from collections.abc import Mapping, Sequence
from typing import Any

from benchmark_assets.results.contract import Spending
from benchmark_resources.ledger.calls import NANO

Call = Mapping[Any, Any]


def spending(calls: Sequence[Call]) -> Spending:
    """Tokens are those of the replies, and unknown if any reply's are. Money is that of every try."""
    replies = [call for call in calls if call["state"] == "replied"]

    def tokens(name: str) -> int | None:
        counts = [call[name] for call in replies]
        return sum(counts) if counts and None not in counts else None

    return Spending(
        calls=len(calls),
        calls_unknown=sum(not call["cost_known"] for call in calls),
        prompt_tokens=tokens("prompt_tokens"),
        cached_tokens=tokens("cached_tokens"),
        cache_write_tokens=tokens("cache_write_tokens"),
        completion_tokens=tokens("completion_tokens"),
        reasoning_tokens=tokens("reasoning_tokens"),
        usd=sum(call["reserved"] if call["charged"] is None else call["charged"] for call in calls) / NANO,
        usd_measured=sum(call["charged"] for call in calls if call["cost_known"]) / NANO,
        served_model=replies[-1]["served_model"] if replies else None,
        structured=replies[-1]["structured"] if replies else None,
    )
