"""LiteLLM takes seconds to import, and would fetch lists and read `.env` as it does. It is loaded here only."""

import logging
import os
import threading
from functools import cache
from typing import Any

_LOCAL = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
_ONE_AT_A_TIME = threading.Lock()


@cache
def _load() -> Any:
    os.environ.update({f"LITELLM_LOCAL_{name}": "True" for name in _LOCAL})
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    # OpenAI-style calls then use the HTTP client that they are given, and not the SDK with its own retries.
    os.environ["EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"] = "True"
    import litellm as module

    module.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True  # it would log errors with no key hidden
    return module


def litellm() -> Any:
    with _ONE_AT_A_TIME:
        return _load()


def listed(name: str) -> dict[str, Any]:
    """A model's entry in the list that ships with LiteLLM, which names some with their provider and some without."""
    entries = litellm().model_cost
    provider, _, bare = name.partition("/")
    entry = entries.get(name) or entries.get(bare, {})
    return entry if name in entries or entry.get("litellm_provider") == provider else {}
