"""This kind's strategies, by name."""

STRATEGIES = {
    "raw-path": "benchmark_assets.kinds.layers.arms:RawPath",
    "raw-text": "benchmark_assets.kinds.layers.arms:RawText",
    "runtime-wiped": "benchmark_assets.kinds.layers.arms:Wiped",
    "runtime-history": "benchmark_assets.kinds.layers.arms:WithHistory",
    "runtime-memory": "benchmark_assets.kinds.layers.arms:WithMemory",
}
