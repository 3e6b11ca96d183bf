"""This kind's strategies, by name."""

STRATEGIES = {
    "shell": "benchmark_assets.kinds.code.tools.strategies:Shell",
    "code-tools": "benchmark_assets.kinds.code.tools.strategies:CodeTools",
    "guided": "benchmark_assets.kinds.code.tools.strategies:Guided",
}
