"""Loads LiteLLM on first use. It takes seconds to import, and would fetch lists and read `.env`."""

import inspect
import logging
import os
import threading
import warnings
from datetime import datetime
from functools import cache
from typing import Any

from benchmark_resources.imports import export_on_use, without_collection

_LOCAL = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
_ONE_AT_A_TIME = threading.Lock()


@cache
def _load() -> Any:
    os.environ.update({f"LITELLM_LOCAL_{name}": "True" for name in _LOCAL})
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    # OpenAI-style calls then use the HTTP client that they are given, and not the SDK with its own retries.
    os.environ["EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"] = "True"
    export_on_use("openai.types")
    with without_collection():
        import litellm as module

    module.suppress_debug_info = module.disable_streaming_logging = True
    module.disable_hf_tokenizer_download = True  # it would fetch one to count a stream's tokens
    # Our messages are all text, and looking for files in them would import much of LiteLLM's proxy.
    vars(module.main)["update_messages_with_model_file_ids"] = lambda messages, **ignored: messages
    logging.getLogger("LiteLLM").disabled = True  # it would log errors with no key hidden
    warnings.filterwarnings("ignore", "Items? .* using the `ReadOnly` qualifier")  # about its own types
    return module


def litellm() -> Any:
    with _ONE_AT_A_TIME:
        return _load()


def completion(**settings: Any) -> Any:
    """`litellm.completion` without its decorator, which retries, caches, prices and runs callbacks.

    The gateway does or forbids each of those, and they take half of a call's CPU time.
    """
    library = litellm()
    log = library.Logging(
        model=settings["model"],
        messages=settings["messages"],
        stream=settings.get("stream", False),
        call_type="completion",
        start_time=datetime.now(),
        litellm_call_id="",
        function_id="",
    )
    log.stream_end_success_handler = log.failure_handler = lambda *ignored, **too: None
    return inspect.unwrap(library.completion)(litellm_logging_obj=log, **settings)


def listed(name: str) -> dict[str, Any]:
    """A model's entry in the list that ships with LiteLLM, which names only some with their provider."""
    entries = litellm().model_cost
    provider, _, bare = name.partition("/")
    entry = entries.get(name) or entries.get(bare, {})
    return entry if name in entries or entry.get("litellm_provider") == provider else {}


def introduce(name: str) -> None:
    """Adds a model to LiteLLM's list, or on every call it would search its lists or ask the server."""
    if not listed(name):
        litellm().model_cost[name] = {"litellm_provider": name.partition("/")[0], "mode": "chat"}
