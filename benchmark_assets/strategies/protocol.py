"""What a strategy is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from benchmark_tasks.data.chat import Tool
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens


def line_tokens(line: str) -> int:
    """The most that a line adds to a context. Some runs of punctuation take more with no break after them."""
    broken, plain = count_tokens(line + "\n"), line[-1:].isascii() and line[-2:-1].isalnum()
    return broken if plain else max(broken, count_tokens(line))


@dataclass(frozen=True)
class Between:
    """The range of a setting, in its annotation. pydantic reads it, and a strategy need not import that."""

    low: float
    high: float

    def __get_pydantic_core_schema__(self, source: Any, schema_of: Callable[[Any], Any]) -> Any:
        return {**schema_of(source), "ge": self.low, "le": self.high}


Count = Annotated[int, Between(1, 100_000)]


@dataclass(frozen=True)
class Query:
    """All that a strategy knows of a task. `asked_at` is an ISO date; None means after every record."""

    question: str
    token_limit: int
    asked_at: str | None = None
    evidence: tuple[str, ...] = ()  # empty for every strategy but `oracle`


@dataclass(frozen=True)
class Context:
    """What reaches the model. `examined` counts the records that were read or scored, where known.

    `derived` says that the text was worked out from records, as a summary or a total is. Evidence that is
    not found in such a text may still have arrived, so its recall is unknown.

    `tools` are the strategy's own, which it runs. `granted` names those of the harness that it switches on.

    `answer` holds the values that answer the question, where the strategy worked them out: a number as a
    plain decimal, a truth as `true` or `false`, a cell as it was typed. A harness may use it as the reply.
    `route` names the way that a strategy with several went.

    `retrieved` holds the texts that make up `text`, if a user's retriever gave them. `record_ids` are then
    its own, and need not be the store's.
    """

    text: str
    record_ids: tuple[str, ...] = ()
    examined: int | None = None
    derived: bool = False
    tools: tuple[Tool, ...] = ()
    granted: tuple[str, ...] = ()
    answer: list[str] | None = None
    route: str | None = None
    retrieved: tuple[str, ...] | None = None

    @classmethod
    def of(
        cls, records: Iterable[Record], token_limit: int | None = None, examined: int | None = None
    ) -> "Context":
        """Whole records, one a line, up to the first that would pass the limit."""
        ids, lines, spent = [], [], 0
        for record in records:
            line = record.text
            if token_limit is not None and (spent := spent + line_tokens(line)) > token_limit:
                break
            ids.append(record.id)
            lines.append(line)
        return cls("\n".join(lines), tuple(ids), examined)


class Strategy(ABC):
    """Decides what reaches the model. One instance prepares, and another, maybe much later, selects.

    Its settings are the keyword arguments of its class. `query_settings` names those that have no bearing on
    `prepare`, so that variants which differ only in them share what was prepared.
    """

    needs: ClassVar[frozenset[str]] = frozenset()
    query_settings: ClassVar[tuple[str, ...]] = ()

    def prepare(self, store: Store, folder: Path) -> None:  # noqa: B027
        """Writes reusable files into the folder. It runs once for each store."""

    def open(self, store: Store, folder: Path) -> None:  # noqa: B027
        """Gets ready to select, from the files that `prepare` wrote."""

    @abstractmethod
    def select(self, query: Query) -> Context: ...
