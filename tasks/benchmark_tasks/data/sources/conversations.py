"""Conversations: a chat export or log, or the histories of a dataset."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from pydantic import Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats.datasets import nearest_history
from benchmark_tasks.data.readers.chats.export import DateOrder
from benchmark_tasks.data.readers.chats.history import by_history, in_store
from benchmark_tasks.data.readers.chats.reading import is_dataset, read_conversations
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.settings import StudyPath
from benchmark_tasks.data.snapshot import Check
from benchmark_tasks.data.sources.source import Source


def _has_turns(records: Sequence[Record]) -> str | None:
    return None if records else "The data holds no turns. Check that the export is complete."


class ConversationsSource(Source):
    default_budget: ClassVar[int] = 2000

    data: StudyPath
    history: str | None = Field(
        default=None, description="Keeps one history, by its question_id or sample_id. Else all."
    )
    dates: DateOrder | None = Field(
        default=None, description="day-first or month-first, where nothing settles a date such as 03/04/25."
    )

    def capture(self) -> Capture:
        return read_conversations(self.data, self.history, self.encoding, self.dates)

    def checks(self) -> Mapping[str, Check]:
        return {"not_empty": _has_turns}

    def in_order(self, records: Sequence[Record]) -> Sequence[Record]:
        histories = by_history(records)
        turns = [in_store(record) for record in next(histories)[1]]
        if next(histories, None):
            raise self._several()
        return turns

    def _several(self) -> CtxbenchError:
        return CtxbenchError(
            f"{self.data} holds several histories, each with its own questions. Name one in a study file: "
            "set `history` to its question_id or sample_id."
        )

    def about(self, question: str) -> tuple[Self, str]:
        if self.history or not is_dataset(self.data):
            return self, ""
        label, count = nearest_history(self.data, question)
        said = f"Of {count:,} histories, this is {label}, which has the most similar question."
        return self.model_copy(update={"history": label}), said if count > 1 else ""
