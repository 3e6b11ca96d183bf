"""Makes a policy from the study."""

from dataclasses import replace
from pathlib import Path

from benchmark_assets.kinds.retention.catalog import STRATEGIES
from benchmark_assets.kinds.retention.suite import RetentionSuite
from benchmark_assets.strategies.loading import StrategyCode, code_of
from benchmark_partitions.study import Study


def strategy(study: Study, suite: str, name: str, folder: Path, home: Path) -> StrategyCode:
    """With feedback, the game needs the evidence for its live score. The policy is still not shown it."""
    code, settings = code_of(STRATEGIES[name]), study.suites[suite]
    assert isinstance(settings, RetentionSuite)
    return replace(code, needs=code.needs | {"evidence"}) if settings.feedback else code
