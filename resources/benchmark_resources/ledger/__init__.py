"""The truth about a home's calls, money and attempts. Every thread and process of the home shares it."""

from decimal import Decimal
from pathlib import Path

from benchmark_resources.ledger.attempts import Attempts
from benchmark_resources.ledger.calls import Calls
from benchmark_resources.ledger.database import Database


class Ledger:
    def __init__(self, folder: Path, cap: Decimal) -> None:
        (folder / "holders").mkdir(parents=True, exist_ok=True)
        self._database = Database(folder / "ledger.sqlite")
        self.calls = Calls(self._database, folder / "holders", cap)
        self.attempts = Attempts(self._database)

    def close(self) -> None:
        self.calls.close()
        self._database.close()
