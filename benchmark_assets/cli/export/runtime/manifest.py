"""What an export says of itself, and where it keeps its files."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchmark_assets.strategies.loading import StrategyCode

MANIFEST, INDEX = "export.json", "index"


@dataclass(frozen=True)
class Answering:
    """How the model was asked: the templates' texts, and the request's settings."""

    prompts: dict[str, str]
    type: str = "text"
    may_decline: bool = False
    structured: bool = True
    max_tokens: int = 512
    temperature: float | None = 0
    strategy_answers: bool = True
    sampling: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    """`target` is the strategy's class, and `version` a hash of the copied code.

    `source` has the settings by which data is read, and `store` the hash and size of the data as exported.
    """

    name: str
    strategy: str
    target: str
    settings: dict[str, Any]
    context_budget: int
    version: str
    source: dict[str, Any]
    answering: Answering
    store: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, files: Path) -> Self:
        given = json.loads((files / MANIFEST).read_bytes())
        return cls(**given | {"answering": Answering(**given["answering"])})

    def code(self) -> StrategyCode:
        """Each export has one strategy, so the version alone tells its indexes apart."""
        return StrategyCode(self.target, self.strategy, version=self.version, settings=self.settings)
