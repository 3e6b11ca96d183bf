"""The strategies, by suite kind and name."""

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.catalog import Catalog

STRATEGIES = {
    "records": Catalog[type[Strategy]](
        "strategy",
        {
            "none": "benchmark_assets.strategies.none:Nothing",
            "full": "benchmark_assets.strategies.full:Full",
            "keyword": "benchmark_assets.strategies.keyword:Keyword",
            "bm25": "benchmark_assets.strategies.bm25:Bm25",
            "dense": "benchmark_assets.strategies.dense:Dense",
            "hybrid": "benchmark_assets.strategies.hybrid:Hybrid",
            "lookup": "benchmark_assets.strategies.lookup:Lookup",
            "oracle": "benchmark_assets.strategies.oracle:Oracle",
        },
    ),
}
