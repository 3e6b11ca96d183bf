"""Documents, cut into passages."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from benchmark_tasks.data import snapshot as checks
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.readers.documents.chunking import PASSAGE_TOKENS, passages_of
from benchmark_tasks.data.readers.documents.reading import is_dataset, read_documents
from benchmark_tasks.data.settings import StudyPath
from benchmark_tasks.data.snapshot import Check
from benchmark_tasks.data.sources.source import Source


class DocumentsSource(Source):
    data: StudyPath
    stores: Literal["each", "one"] | None = Field(
        default=None,
        description="`one` asks each question of all the documents, and `each` of its own alone. Else "
        "`one`, or `each` for a file that brings its questions.",
    )
    passage_tokens: Annotated[int, Field(ge=20, le=8000)] = Field(
        default=PASSAGE_TOKENS, description="A passage's rough size, from 20 to 8,000."
    )
    tasks: StudyPath | None = None  # never read here: it may lie among the documents, and is not one of them

    def _apart(self) -> bool:
        """Whether each document is a store. A dataset's questions take their document for granted."""
        return self.stores == "each" if self.stores else is_dataset(self.data)

    def capture(self) -> Capture:
        """The passages in reading order."""
        documents, warnings = read_documents(self.data, self.tasks, self.encoding)
        mixed = len(documents) > 1 and not self._apart()
        records = [record for each in documents for record in passages_of(each, self.passage_tokens, mixed)]
        provenance = {"documents": str(len(documents))}
        return Capture(records, provenance).warned(warnings)

    def checks(self) -> Mapping[str, Check]:
        return {"not_empty": checks.not_empty, "unique_ids": checks.unique_ids}
