"""The kinds of data. Each has a `Source`, which a suite extends and the library opens."""

from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.sources.source import Source

SOURCES = Catalog[type[Source]](
    "kind of data",
    {
        "records": f"{__name__}.records:RecordsSource",
        "series": f"{__name__}.series:SeriesSource",
        "documents": f"{__name__}.documents:DocumentsSource",
        "conversations": f"{__name__}.conversations:ConversationsSource",
    },
)
