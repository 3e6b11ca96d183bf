"""What every kind of data offers: its settings, its reading, its checks and its order."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Data
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.settings import Settings
from benchmark_tasks.data.snapshot import Check
from benchmark_tasks.data.text import codec

CONTEXT_BUDGET = 1200


def _known_encoding(name: str) -> str:
    try:
        codec(name)
    except CtxbenchError:
        raise ValueError(
            f"`{name}` is no text encoding. Give one such as cp1252, latin-1 or utf-16"
        ) from None
    return codecs.lookup(name).name


class Source(Settings, ABC):
    """Data, and how to read it. Its fields are keys of a suite in the study file."""

    default_budget: ClassVar[int] = CONTEXT_BUDGET  # tokens of context

    kind: str = Field(description="records, series, documents, conversations, code, layers or retention.")
    data: Data = Field(
        description="A file or folder, sample:NAME or public:SET. Records and series also take a live source."
    )
    encoding: Annotated[str, AfterValidator(_known_encoding)] = Field(
        default="utf-8", description="That of the data's text files, such as cp1252. It is never guessed."
    )

    @abstractmethod
    def capture(self) -> Capture:
        """Reads or fetches the data."""

    @abstractmethod
    def checks(self) -> Mapping[str, Check]:
        """What a capture must pass, by name."""

    def problems(self, records: Sequence[Record]) -> str:
        """What the failing checks say. Empty if all pass."""
        return " ".join(problem for check in self.checks().values() if (problem := check(records)))

    def in_order(self, records: Sequence[Record]) -> Sequence[Record]:
        """A capture's records as a store with no padding holds them."""
        return records

    def about(self, question: str) -> tuple[Self, str]:
        """The part of the data that one question is asked of, and a line that says which it is."""
        return self, ""
