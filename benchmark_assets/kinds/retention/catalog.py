"""This kind's strategies, by name."""

STRATEGIES = {
    "random": "benchmark_assets.kinds.retention.policies.baselines:AtRandom",
    "keep-first": "benchmark_assets.kinds.retention.policies.baselines:KeepFirst",
    "keep-latest": "benchmark_assets.kinds.retention.policies.baselines:KeepLatest",
    "keywords": "benchmark_assets.kinds.retention.policies.keywords:Keywords",
    "embeddings": "benchmark_assets.kinds.retention.policies.embeddings:Embeddings",
    "model": "benchmark_assets.kinds.retention.policies.model:Model",
    "model-fallback": "benchmark_assets.kinds.retention.policies.model:ModelWithFallback",
    "oracle": "benchmark_assets.kinds.retention.policies.baselines:Oracle",
}
