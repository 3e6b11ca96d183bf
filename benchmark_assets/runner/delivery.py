"""Measures a context against a task's evidence. It reads the text, and takes no strategy's word."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from benchmark_assets.results.contract import Delivery
from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_assets.runner.retrieved import Retrieved
from benchmark_assets.runner.turns import turn_arrived
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.task import Task

# `full` gives the same long text for every task.
_tokens_in = lru_cache(maxsize=1)(count_tokens)


def _arrived(record: Record, text: str, claimed: Collection[str], task: Task) -> bool:
    """Its usual line, or, where a strategy claims it and lays it out another way, every one of its values."""
    if record.kind == "turn" and record.shown:
        spelt_out = () if task.type in ("boolean", "choice") else task.answer
        return turn_arrived(record, text, record.id in claimed, spelt_out)
    if record.shown:
        return record.shown in text
    listed = (key for keys in record.refs.values() for key in keys)
    values = (
        record.id,
        record.name,
        record.updated if record.dated else "",
        *record.fields.values(),
        *listed,
    )
    return record.text in text or (record.id in claimed and all(value in text for value in values))


def _quoted(quotes: Iterable[str], text: str) -> int:
    """How many are in the text, however either is broken into lines."""
    flat = " ".join(text.split())
    return sum(" ".join(quote.split()) in flat for quote in quotes)


class Evidence:
    def __init__(self, store: Store, tasks: Iterable[Task]) -> None:
        wanted = {key for task in tasks for key in task.evidence}
        self._records = {
            record.id: record for record in (store.records() if wanted else ()) if record.id in wanted
        }
        self._last: dict[str, tuple[Task, bytes, Delivery]] = {}

    def delivery(self, task: Task, context: Context | None, own_reply: str | None = None) -> Delivery:
        """`own_reply` is the strategy's answer, if that was the reply. A repeat is not measured again."""
        given = hashlib.sha256(ascii((context, own_reply)).encode()).digest()
        if (last := self._last.get(task.id)) and last[0] is task and last[1] == given:
            return last[2]
        found, text = self._of_evidence(task, context), context.text if context else ""
        found = replace(found, answer_delivered=answer_delivered(task, text, own_reply))
        self._last[task.id] = task, given, found
        return found

    def _of_texts(self, task: Task, texts: Sequence[str], tokens: int) -> Delivery:
        """Each of a retriever's texts counts as a record. Its IDs count for nothing."""
        given = Retrieved(texts)
        holders = [*map(given.quote, task.quotes)] or [
            given.record(self._records[key], task) for key in task.evidence
        ]
        known = bool(holders) or needs_nothing(task)
        return Delivery(
            records_selected=len(texts),
            tokens_injected=tokens,
            recall=sum(map(bool, holders)) / len(holders) if holders else None,
            recall_all=all(holders) if holders else None,
            precision=len(set[int]().union(*holders)) / len(texts) if texts and known else None,
        )

    def _of_evidence(self, task: Task, context: Context | None) -> Delivery:
        if context is None:
            return Delivery(recall=0.0, recall_all=False) if task.evidence else Delivery()
        if context.retrieved is not None:
            return self._of_texts(task, context.retrieved, _tokens_in(context.text))
        claimed = set(context.record_ids)
        arrived = {key for key in task.evidence if _arrived(self._records[key], context.text, claimed, task)}
        found = _quoted(task.quotes, context.text) if task.quotes else len(arrived)
        needed = len(task.quotes or task.evidence)
        if task.quotes:
            arrived |= claimed.intersection(task.evidence) if found else set()
        if context.derived and (found < needed or not needed):
            return Delivery(records_selected=len(claimed) or None, tokens_injected=_tokens_in(context.text))
        # Text that names no records may hold any number of them.
        selected = len(claimed | arrived) if claimed else None if found else 0
        known = bool(task.evidence) or needs_nothing(task)
        return Delivery(
            records_selected=selected,
            tokens_injected=_tokens_in(context.text),
            recall=found / needed if needed else None,
            recall_all=found == needed if needed else None,
            precision=len(arrived) / selected if selected and known else None,
        )


def needs_nothing(task: Task) -> bool:
    """The data does not answer it, or the profile does. Any other task has evidence, given or not."""
    return not task.evidence and (bool(task.profile) or not (task.answer or task.rubric))


def evidence_only(task: Task, delivery: Delivery) -> bool | None:
    if task.evidence:
        return delivery.recall_all and delivery.precision == 1
    return delivery.records_selected == 0 if needs_nothing(task) else None
