"""Finds the cross-encoder's files: in the cache, or by download and conversion."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"
_CONVERTER = Path(__file__).with_name("convert.py")


def _downloaded(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(MODEL, name))
    except Exception as error:  # the hub client lets its transport's own errors through
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise CtxbenchError(
            f"The reranking model {MODEL} could not be downloaded ({cause}). Connect to huggingface.co once, "
            "or point HF_HOME at a cache that holds it, or use `bm25`, which needs no download."
        ) from None


def _convert(draft: Path) -> None:
    """In a child, whose memory is given back."""
    config, weights, tokenizer = map(_downloaded, ("config.json", "model.safetensors", TOKENIZER))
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
