"""Finds the cross-encoder's files: in the cache, or by download and conversion."""

import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from benchmark_assets.strategies.fetching import download
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"
_CONVERTER = Path(__file__).with_name("convert.py")


def _convert(draft: Path) -> None:
    """In a child, whose memory is given back."""
    names = ("config.json", "model.safetensors", TOKENIZER)
    config, weights, tokenizer = (download("reranking", MODEL, name) for name in names)
    command = [sys.executable, "-P", str(_CONVERTER), str(config), str(weights), str(draft / GRAPH)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise CtxbenchError(f"Cannot convert {MODEL} ({cause}). Delete {weights.parents[2]} and try again.")
    shutil.copyfile(tokenizer, draft / TOKENIZER)


def model_folder() -> Path:
    """Holds `GRAPH` and `TOKENIZER`. Once it is there, nothing needs the network."""
    name = f"{MODEL.partition('/')[2]}-{file_digest(_CONVERTER)[:12]}"
    folder = user_cache_path("ctxbench") / "models" / name
    if not folder.exists():
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                (draft := folder.with_suffix(".draft")).mkdir(exist_ok=True)
                _convert(draft)
                draft.rename(folder)
    return folder
