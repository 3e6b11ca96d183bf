import subprocess
import sys
from pathlib import Path

import huggingface_hub
import pytest

from benchmark_assets.strategies.protocol import Query, Strategy
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import FOUNDED, opened

RANKED = ("bm25", "dense", "hybrid")


def open_or_skip(name: str, folder: Path, *records: list[Record]) -> Strategy:
    try:
        return opened(name, folder, *records)
    except CtxbenchError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(str(error))


def top(strategy: Strategy, question: str) -> tuple[str, ...]:
    return strategy.select(Query(question, 1200)).record_ids[:1]


@pytest.mark.parametrize("name", RANKED)
def test_fills_the_limit_with_the_best_match_first(name: str, tmp_path: Path) -> None:
    strategy = open_or_skip(name, tmp_path)
    small, large = (strategy.select(Query("steel torque wrench", limit)) for limit in (120, 400))
    assert small.record_ids[0] == "part:12"
    assert count_tokens(small.text) <= 120 < count_tokens(large.text) <= 400
    assert large.text.startswith(small.text)
    assert top(strategy, " ") == ()
    assert top(strategy, "torque wrench \ud800") == ("part:12",)


@pytest.mark.parametrize("name", [*RANKED, "lookup"])
def test_an_empty_store_gives_no_records(name: str, tmp_path: Path) -> None:
    assert top(open_or_skip(name, tmp_path, []), "torque wrench") == ()


def test_bm25_stems_and_keeps_single_digits(tmp_path: Path) -> None:
    piers = [Record(f"place:p{number}", "place", f"Pier {number}", FOUNDED) for number in (4, 9)]
    strategy = opened("bm25", tmp_path, piers)
    assert top(strategy, "pier 9") == ("place:p9",)
    assert top(strategy, "piers") == ("place:p4",)
    assert top(strategy, "the of") == top(strategy, "zebra") == ()


def test_hybrid_has_the_strengths_of_both_parts(tmp_path: Path) -> None:
    bm25, dense, hybrid = (open_or_skip(name, tmp_path) for name in RANKED)
    assert top(bm25, "protective eyewear") == ()
    assert top(dense, "protective eyewear") == top(hybrid, "protective eyewear") == ("part:13",)
    assert top(bm25, "0106") == top(hybrid, "0106") == ("supplier:6",)


def test_a_missing_model_says_what_to_do(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(CtxbenchError, match=r"could not be downloaded.*HF_HOME"):
        opened("dense", tmp_path)


def test_naming_a_strategy_loads_no_heavy_library() -> None:
    program = f"""
import sys
from benchmark_assets.strategies.loading import built_in
for name in {(*RANKED, "lookup")}:
    built_in("records", name)
print(*{{"bm25s", "dagster", "huggingface_hub", "litellm", "onnxruntime"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
