"""Opens the tracer. Langfuse's SDK is imported only if the environment names a server and its keys."""

import os
from collections.abc import Callable

from benchmark_resources.tracing.protocol import Tracer

PUBLIC_KEY, SECRET_KEY = "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY"


def open_tracer(
    say: Callable[[str], None],
    base_url: str = "",
    public_key_env: str = PUBLIC_KEY,
    secret_key_env: str = SECRET_KEY,
) -> Tracer:
    names = ("LANGFUSE_BASE_URL", public_key_env, secret_key_env)
    given = {name: os.environ.get(name, "").strip() for name in names}
    base_url = base_url.strip() or given["LANGFUSE_BASE_URL"] or os.environ.get("LANGFUSE_HOST", "").strip()
    given["LANGFUSE_BASE_URL"] = base_url
    if not any(given.values()) or os.environ.get("LANGFUSE_TRACING_ENABLED", "").casefold() == "false":
        return Tracer()
    # Left to itself, the SDK would send prompts to its cloud when no address is given.
    if missing := [name for name in names if not given[name]]:
        say(f"Langfuse is off. To turn it on, also set {' and '.join(missing)}.")
        return Tracer()
    from benchmark_resources.tracing.langfuse_sdk import LangfuseTracer

    try:
        return LangfuseTracer(base_url, given[public_key_env], given[secret_key_env], say)
    except ValueError as error:
        say(f"Langfuse is off: one of its LANGFUSE_* variables is wrong ({error}).")
        return Tracer()
