"""The strategies, by suite kind and name."""

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.catalog import Catalog

_FOR_EVERY_KIND = {
    "none": "none:Nothing",
    "full": "full:Full",
    "keyword": "keyword:Keyword",
    "bm25": "bm25:Bm25",
    "dense": "dense:Dense",
    "hybrid": "hybrid:Hybrid",
    "extract": "extract:Extract",
    "selected": "selected:Selected",
    "compressed": "compressed:Compressed",
    "agentic": "agentic:Agentic",
    "oracle": "oracle:Oracle",
}
_BY_KIND = {
    "records": {"lookup": "lookup:Lookup", "rules": "rules:Rules"},
    "series": {"rules": "rules:Rules"},
    "documents": {"lookup": "passages:PassageLookup"},
}

STRATEGIES = {
    kind: Catalog[type[Strategy]](
        "strategy", {name: f"{__name__}.{path}" for name, path in (_FOR_EVERY_KIND | own).items()}
    )
    for kind, own in _BY_KIND.items()
}
