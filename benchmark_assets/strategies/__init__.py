"""The library's strategies, by kind of data and name."""

from collections import defaultdict
from collections.abc import Mapping

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.catalog import Catalog

_FOR_DATA = {
    "none": "strategies.baselines.simple:Nothing",
    "full": "strategies.baselines.simple:Full",
    "keyword": "strategies.baselines.simple:Keyword",
    "bm25": "strategies.baselines.bm25:Bm25",
    "dense": "strategies.baselines.dense:Dense",
    "hybrid": "strategies.baselines.hybrid:Hybrid",
    "extract": "strategies.baselines.extract:Extract",
    "selected": "strategies.baselines.selected:Selected",
    "compressed": "strategies.baselines.compressed:Compressed",
    "agentic": "strategies.tables.agentic.strategy:Agentic",
    "memory_search": "strategies.baselines.simple:MemorySearch",
    "oracle": "strategies.baselines.simple:Oracle",
}
_FOR_TABLES = _FOR_DATA | {
    "rules": "strategies.tables.rules.strategy:Rules",
    "sql": "strategies.tables.sql.strategy:Sql",
    "auto": "strategies.tables.auto.strategy:Auto",
}
_BY_KIND = {
    "records": _FOR_TABLES | {"lookup": "strategies.tables.lookup.strategy:Lookup"},
    "series": _FOR_TABLES,
    "documents": _FOR_DATA
    | {
        "lookup": "strategies.prose.passages.strategy:PassageLookup",
        "rerank": "strategies.prose.rerank.documents:DocumentRerank",
    },
    "conversations": {
        **{name: _FOR_DATA[name] for name in ("none", "full", "bm25", "dense", "hybrid", "oracle")},
        "recent": "strategies.baselines.simple:Recent",
        "compressed": "strategies.baselines.compressed:CompressedConversations",
        "lookup": "strategies.prose.recall.strategy:Recall",
        "rerank": "strategies.prose.rerank.conversations:ConversationRerank",
        "files": "strategies.prose.notes.strategy:Files",
        "files-free": "strategies.prose.notes.strategy:FreeFiles",
    },
}


def _catalog(own: Mapping[str, str]) -> Catalog[type[Strategy]]:
    return Catalog("strategy", {name: f"benchmark_assets.{path}" for name, path in own.items()})


# A kind that is not listed takes the strategies that work on any records.
STRATEGIES = defaultdict(lambda: _catalog(_FOR_DATA), {kind: _catalog(own) for kind, own in _BY_KIND.items()})
