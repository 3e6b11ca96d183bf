"""A history's length in tokens, and a history cut to a length."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from benchmark_tasks.data.readers.chats.history import conversation_of
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.task import Task

MOST_TURNS_COUNTED = 3000


class MeanLength:
    """Counts tokens in a sample of the turns, since LongMemEval-S alone holds over 50 million."""

    def __init__(self, turns: int) -> None:
        self._every = turns // MOST_TURNS_COUNTED + 1
        self._histories = self._characters = self._counted_characters = self._counted_tokens = 0

    def add(self, history: Sequence[Record]) -> None:
        counted = "\n".join(record.shown for record in islice(history, 0, None, self._every | 1))
        self._histories += 1
        self._characters += sum(len(record.shown) + 1 for record in history) - 1
        self._counted_characters += len(counted)
        self._counted_tokens += count_tokens(counted)

    @property
    def tokens(self) -> int:
        """To two figures."""
        mean = self._characters * self._counted_tokens / self._counted_characters / self._histories
        return int(float(f"{mean:.2g}"))


def cut(history: Sequence[Record], tasks: Iterable[Task], tokens: int, seed: int) -> tuple[list[Record], int]:
    """The conversations that the tasks need, and others by lot. A shorter cut is a part of a longer one."""
    sizes = Counter[str]()
    for record in history:
        sizes[conversation_of(record.id)] += count_tokens(record.shown + "\n")
    kept = {conversation_of(key) for task in tasks for key in (*task.evidence, *task.traps)}
    spent = sum(sizes[name] for name in kept)
    for name in shuffled(sizes.keys() - kept, seed):
        if kept and spent + sizes[name] > tokens:
            break
        kept.add(name)
        spent += sizes[name]
    return [record for record in history if conversation_of(record.id) in kept], spent
