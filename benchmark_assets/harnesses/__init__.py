"""The harnesses, by name."""

from benchmark_assets.harnesses.protocol import Harness
from benchmark_tasks.data.catalog import Catalog

HARNESSES = Catalog[type[Harness]](
    "harness",
    {
        "direct": "benchmark_assets.harnesses.direct:Direct",
        "langgraph": "benchmark_assets.harnesses.graph:LangGraph",
        "openclaw": "benchmark_assets.harnesses.openclaw.harness:OpenClaw",
        "command": "benchmark_assets.harnesses.command:Command",
    },
)
