"""Opens the tracer. Langfuse's SDK is imported only if the environment names a server and its keys."""

import os
from collections.abc import Callable

from benchmark_resources.tracing.protocol import Tracer


def open_tracer(say: Callable[[str], None]) -> Tracer:
    names = ("LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")
    given = {name: os.environ.get(name, "").strip() for name in names}
    given["LANGFUSE_BASE_URL"] = given["LANGFUSE_BASE_URL"] or os.environ.get("LANGFUSE_HOST", "").strip()
    if not any(given.values()) or os.environ.get("LANGFUSE_TRACING_ENABLED", "").casefold() == "false":
        return Tracer()
    # Left to itself, the SDK would send prompts to its cloud when no address is given.
    if missing := [name for name in names if not given[name]]:
        say(f"Langfuse is off. To turn it on, also set {' and '.join(missing)}.")
        return Tracer()
    from benchmark_resources.tracing.langfuse_sdk import LangfuseTracer

    try:
        base_url, public_key, secret_key = given.values()
        return LangfuseTracer(base_url, public_key, secret_key, say)
    except ValueError as error:
        say(f"Langfuse is off: one of its LANGFUSE_* variables is wrong ({error}).")
        return Tracer()
