"""The ledger's calls, exported."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import CallRow
from benchmark_assets.results.parquet import count_rows, write_rows
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import NANO
from benchmark_resources.models.endpoints.events import served_by

_COLUMNS = [column.name for column in fields(CallRow)]


def _exported(call: Mapping[Any, Any]) -> dict[str, object]:
    values = {
        **call,
        "attempt_id": call["owner"] if call["cell"] else None,
        "usd": call["charged"] / NANO,
        "usd_reserved": call["reserved"] / NANO,
        "usd_saved": (call["saved"] or 0) / NANO,
        "served_by": served_by(call["received"]),
    }
    return {name: values[name] for name in _COLUMNS}


def export_calls(ledger: Ledger, home: Home) -> None:
    """Covers every call that the home has made, for whichever study, so that the view adds up to the bill."""
    for (suite, cell), count in ledger.calls.counts().items():
        file = home.partition("calls", suite or "_setup", cell or "calls")
        if count_rows(file) != count:
            write_rows(file, CallRow, map(_exported, ledger.calls.ended(suite, cell)))
