"""Take the place of the functions that download a file or find it in another package."""

from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError

# This file lies at PACKAGE/_vendor/benchmark_assets/cli/export/runtime.
FILES = Path(__file__).parents[5] / "_files"
TOKENS, EMBEDDER, RERANKER = "tokens", "embedder", "reranker"


def _shipped(path: Path) -> Path:
    if not path.exists():
        raise CtxbenchError(f"{path} is missing. Install the package again.")
    return path


def token_table() -> Path:
    return next(_shipped(FILES / TOKENS).iterdir())


def download(role: str, model: str, name: str) -> Path:
    """Only the embedder asks, since the reranker comes converted."""
    return _shipped(FILES / EMBEDDER / name)


def model_folder() -> Path:
    return _shipped(FILES / RERANKER)
