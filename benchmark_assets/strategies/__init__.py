"""The strategies, by suite kind and name."""

from collections import defaultdict
from collections.abc import Mapping

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.catalog import Catalog

_FOR_DATA = {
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
    "memory_search": "memory_search:MemorySearch",
    "oracle": "oracle:Oracle",
}
_BY_KIND = {
    "records": _FOR_DATA | {"lookup": "lookup:Lookup", "rules": "rules:Rules"},
    "series": _FOR_DATA | {"rules": "rules:Rules"},
    "documents": _FOR_DATA | {"lookup": "passages:PassageLookup"},
    "retention": {
        "random": "policies.baselines:AtRandom",
        "keep-first": "policies.baselines:KeepFirst",
        "keep-latest": "policies.baselines:KeepLatest",
        "keywords": "policies.keywords:Keywords",
        "embeddings": "policies.embeddings:Embeddings",
        "model": "policies.model:Model",
        "model-fallback": "policies.model:ModelWithFallback",
        "oracle": "policies.baselines:Oracle",
    },
    "conversations": {
        **{name: _FOR_DATA[name] for name in ("none", "full", "bm25", "dense", "hybrid", "oracle")},
        "recent": "recent:Recent",
        "compressed": "compressed:CompressedConversations",
        "lookup": "recall:Recall",
        "files": "notes:Files",
        "files-free": "notes:FreeFiles",
    },
    "code": {
        "shell": "code.strategies:Shell",
        "code-tools": "code.strategies:CodeTools",
        "guided": "code.strategies:Guided",
    },
    "layers": {
        "raw-path": "layers.arms:RawPath",
        "raw-text": "layers.arms:RawText",
        "runtime-wiped": "layers.arms:Wiped",
        "runtime-history": "layers.arms:WithHistory",
        "runtime-memory": "layers.arms:WithMemory",
    },
}


def _catalog(own: Mapping[str, str]) -> Catalog[type[Strategy]]:
    return Catalog("strategy", {name: f"{__name__}.{path}" for name, path in own.items()})


# A kind that is not listed takes the strategies that work on any records.
STRATEGIES = defaultdict(lambda: _catalog(_FOR_DATA), {kind: _catalog(own) for kind, own in _BY_KIND.items()})
