"""What a source yields: its records, and notes on where they came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark_tasks.data.record import Record


class Stream(Sequence[Record]):
    """Records that are too many to hold. They are read anew for each pass, and keep their order."""

    def __init__(self, read: Callable[[], Iterator[Record]], size: int | None = None) -> None:
        self._read, self._size = read, size

    def __iter__(self) -> Iterator[Record]:
        return self._read()

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def __len__(self) -> int:
        if self._size is None:
            self._size = sum(1 for _ in self)
        return self._size

    def __getitem__(self, at: Any) -> Any:
        return list(self)[at]


@dataclass(frozen=True)
class Capture:
    """A `warning` in the provenance is shown to the user."""

    records: Sequence[Record]
    provenance: Mapping[str, str]

    def warned(self, warnings: Sequence[str]) -> "Capture":
        return Capture(self.records, {**self.provenance, "warning": " ".join(warnings)}) if warnings else self
