"""No attempt carries another's history beyond its declared lifetime."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

from benchmark_assets.results.audits.additions import RUN, AddedLines, worded, words_of
from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown
from benchmark_assets.results.audits.recorded import RecordedAttempt
from benchmark_assets.results.parquet import Row

# Anything shorter could stand in a system prompt by chance.
_FEWEST_WORDS = {"question": 3, "reply": RUN}
_CURE = "The harness must start each history afresh."


class _Holder(NamedTuple):
    history: str
    ended: str
    question: str
    context_sha256: str | None


class Isolation:
    """Looks for earlier attempts' questions and replies in what the harness added to a prompt.

    `shared` are the histories that several attempts have. `context` gives a context's text by its hash.
    """

    def __init__(self, shared: Set[str], context: Callable[[str | None], str | None]) -> None:
        self._shared, self._context = shared, context
        self._added = AddedLines()
        self._holders: dict[int, _Holder] = {}
        self._said: dict[str, set[int]] = defaultdict(set)
        self._asked_twice: dict[str, dict[int, str]] = defaultdict(dict)

    def _new_lines(self, attempt: RecordedAttempt) -> list[str]:
        if (history := attempt.row["history"]) not in self._shared:
            return attempt.added
        lines = [line for line in attempt.added if hash(line) not in self._said[history]]
        texts = [attempt.sent, *(call.row["reply"] or "" for call in attempt.answers)]
        sent = {line.strip() for text in texts for line in text.splitlines()}
        self._said[history].update(map(hash, sent.difference(attempt.added)))
        return lines

    def see(self, key: int, attempt: RecordedAttempt) -> Finding | None:
        row = attempt.row
        if not attempt.answers:
            return None
        if attempt.cut_short:
            return unknown("The cell process ended before it told which of the prompt was the context.")
        if lines := self._new_lines(attempt):
            self._added.add(key, row["finished_at"], lines)
            self._holders[key] = _Holder(
                row["history"], row["finished_at"], row["question"], row["context_sha256"]
            )
            first = "\n".join(message["content"] for message in attempt.answers[0].messages)
            if first.replace((attempt.context or "").strip() or "\0", "").count(row["question"]) > 1:
                self._asked_twice[row["question"]][key] = "\n".join(lines)
        return PASSED

    def _carriers(self, said: Row) -> Iterator[int]:
        words = max(map(words_of, said["text"].splitlines()), key=len, default=[])
        if len(words) < _FEWEST_WORDS[said["what"]]:
            return
        histories, text = set(said["histories"]), f" {' '.join(words)} "
        # A line that was sent before the words were said is their source, as when a model quotes its prompt.
        for line in (line for line in self._added.holding(words) if line.since > said["since"]):
            for key in line.holders:
                if (holder := self._holders.get(key)) and holder.history not in histories:
                    own = f"{holder.question}\n{self._context(holder.context_sha256) or ''}"
                    if text not in worded(own):
                        yield key

    def _repeaters(self, said: Row) -> Iterator[int]:
        """The attempts that carry an earlier asking of their own question, which shows by its reply."""
        reply = said["text"].strip().partition("\n")[0]
        for key, added in self._asked_twice.get(said["question"], {}).items() if reply else ():
            holder = self._holders.get(key)
            earlier = holder and holder.ended > said["since"] and holder.history not in said["histories"]
            if earlier and f"\n{reply}\n" in f"\n{added}\n".replace(": " + reply, "\n" + reply):
                yield key

    def findings(self, everything_said: Callable[[], Iterable[Row]]) -> Iterator[tuple[int, Finding]]:
        for said in everything_said() if self._added else ():
            keys = {*self._carriers(said), *(self._repeaters(said) if said["what"] == "reply" else ())}
            for key in keys:
                del self._holders[key]
                what = f"the {said['what']} of an earlier attempt, at `{said['task_id']}`"
                yield key, failed(f"The request holds {what}. {_CURE}")


# Every question and reply in the home, whichever suite, cell or round it is from.
EVERYTHING_SAID = """
    select what, text, question, min(task_id) as task_id, min(finished_at) as since,
        list(history) as histories
    from (
        select 'question' as what, question as text, question, task_id, finished_at, history
        from stored.answers
        union all
        select 'reply', reply, question, task_id, finished_at, history
        from stored.answers where reply is not null
    ) group by what, text, question order by what, since desc"""
