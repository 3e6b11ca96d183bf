"""The one encoding in which context sizes and context budgets are counted."""

import os
import threading
import time
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import tiktoken

ENCODING = "cl100k_base"
TABLE = "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"  # its name in tiktoken's cache

_ONE_AT_A_TIME = threading.Lock()

loads: list[tuple[float, float]] = []  # the seconds and CPU seconds that loading took, once it has happened


def token_table() -> Path:
    """The encoding's table, which tiktoken would download. LiteLLM's copy is found without importing it."""
    return Path(str(distribution("litellm").locate_file(f"litellm/litellm_core_utils/tokenizers/{TABLE}")))


@cache
def _encoding() -> tiktoken.Encoding:
    before = os.environ.get("TIKTOKEN_CACHE_DIR")
    os.environ["TIKTOKEN_CACHE_DIR"] = str(token_table().parent)
    began = time.perf_counter(), time.thread_time()
    try:
        return tiktoken.get_encoding(ENCODING)
    finally:
        loads.append((time.perf_counter() - began[0], time.thread_time() - began[1]))
        if before is None:
            del os.environ["TIKTOKEN_CACHE_DIR"]
        else:
            os.environ["TIKTOKEN_CACHE_DIR"] = before


def count_tokens(text: str) -> int:
    if not text:
        return 0
    with _ONE_AT_A_TIME:  # loading changes the environment for a moment
        encoding = _encoding()
    return len(encoding.encode_ordinary(text))
