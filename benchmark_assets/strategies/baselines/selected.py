"""`selected`: a model reads the store and picks chunks."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.prompting import (
    asked,
    json_in,
    malformed,
    object_of,
    prompt,
    request,
    room_beside,
)
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.text.fitting import batches, clip, cost, pieces
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens

_NUMBER_TOKENS = 4  # around a chunk in the prompt, and for a pick in the reply
_REPLY_TOKENS = 16
_DATE_TOKENS = 16
_USUAL_QUESTION = 128
_SMALLEST_PIECE = 32
_WHAT = "selector's reply"


@dataclass(frozen=True, slots=True, order=True)
class _Chunk:
    place: int
    record_id: str
    text: str
    tokens: int
    parts: int  # that its record was split into


def _parts(record: Record, limit: int) -> list[str]:
    if cost(record.text) <= limit:
        return [record.text]
    again = "" if record.shown else clip(f"id: {record.id} | … ", limit // 2)
    first, *rest = pieces(record.text, limit - count_tokens(again) - 2)
    return [first, *(again + piece for piece in rest)]


class Selected(Assisted):
    """The selector reads the whole store for each question, and picks chunks by number."""

    def open(self, store: Store, folder: Path) -> None:
        # Every usual question gets the same room, so that passes repeat and a prefix cache serves them.
        self._usual = min(_USUAL_QUESTION, self.model.room // 4)
        largest = max(min(self.model.budget, self._room("") // 2), _SMALLEST_PIECE)
        self._size = store.size
        self._chunks: list[_Chunk] = []
        for record in store.records():
            parts = _parts(record, largest)
            for part in parts:
                self._chunks.append(_Chunk(len(self._chunks), record.id, part, cost(part), len(parts)))

    def _room(self, question: str) -> int:
        kept = max(self._usual, count_tokens(question)) + _DATE_TOKENS
        return room_beside(prompt("selected", chunks="", question="", most=999), self.model.room - kept)

    def _pick(self, chunks: list[_Chunk], question: str, limit: int) -> list[_Chunk]:
        fitting = ceil(limit * len(chunks) / sum(chunk.tokens for chunk in chunks))
        most = max(1, min(len(chunks), fitting, (self.model.max_output - _REPLY_TOKENS) // _NUMBER_TOKENS))
        listed = "\n".join(f"[{number}] {chunk.text}" for number, chunk in enumerate(chunks, start=1))
        number = {"type": "integer", "minimum": 1, "maximum": len(chunks)}
        schema = object_of(chunks={"type": "array", "items": number, "maxItems": most})
        text = prompt("selected", chunks=listed, question=question, most=most)
        reply = self.model.ask(request(text, schema), _WHAT)
        picks = json_in(reply, _WHAT).get("chunks")
        if not isinstance(picks, list) or any(type(n) is not int or not 0 < n <= len(chunks) for n in picks):
            raise malformed(_WHAT, reply)
        return [chunks[pick - 1] for pick in dict.fromkeys(picks)]

    def _round(self, chunks: list[_Chunk], question: str, limit: int) -> tuple[list[_Chunk], int]:
        """Picks from each window of chunks, all first picks first. Also gives the number of windows."""
        passes = batches(sorted(chunks), lambda chunk: chunk.tokens + _NUMBER_TOKENS, self._room(question))
        picked = [self._pick(each, question, limit) for each in passes]
        ranked = sorted((rank, chunk) for picks in picked for rank, chunk in enumerate(picks))
        return [chunk for _, chunk in ranked], len(picked)

    def select(self, query: Query) -> Context:
        limit = query.token_limit
        if not query.question.strip() or limit <= 0:
            return Context("", examined=0)
        question = asked(query, self.model.room // 4)
        picks, _ = self._round(self._chunks, question, limit)
        while len(picks) > 1 and sum(chunk.tokens for chunk in picks) > limit:
            before = len(picks)
            picks, passes = self._round(picks, question, limit)
            if passes == 1 or len(picks) > before / 2:  # so that all later rounds cost under twice the first
                break
        kept, left = [], limit
        for chunk in picks:
            if chunk.tokens <= left:
                kept.append(chunk)
                left -= chunk.tokens
        if picks and not kept:
            return Context(clip(picks[0].text, limit), examined=self._size)
        kept.sort()
        ids = [chunk.record_id for chunk in kept]
        whole = (chunk.record_id for chunk in kept if chunk.parts in (1, ids.count(chunk.record_id)))
        return Context("\n".join(chunk.text for chunk in kept), tuple(dict.fromkeys(whole)), self._size)
