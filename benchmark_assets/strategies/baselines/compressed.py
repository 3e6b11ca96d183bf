"""`compressed`: a model summarises the store once."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from benchmark_assets.strategies.assisted import Assisted, whole_text
from benchmark_assets.strategies.prompting import prompt, request, room_beside
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.text.fitting import batches, clip, cost, pieces
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.tokens import count_tokens

# Names and numbers take about two tokens a word. A reply that is cut off is lost, so it gets a wider margin.
_WORDS_PER_BUDGET_TOKEN = 0.5
_WORDS_PER_OUTPUT_TOKEN = 0.25
_FEWEST_WORDS = 10
_SHORTENINGS = 2
_SHRINKING = 0.9
_UNEVEN = 1.2  # passes end between texts, so they are seldom full
_CUT = "\n(The summary is cut here, to fit.)"


class Compressed(Assisted):
    """The selector summarises the store once, seeing no question. Every question gets that summary."""

    prepares_to_budget = True

    template: ClassVar[str] = "compressed"

    def _passes(self, texts: Iterable[str], room: int, words: float) -> list[list[str]]:
        """Groups the texts, one group for each summary of at most so many words."""
        return list(batches((piece for text in texts for piece in pieces(text, room - 1)), cost, room))

    def _summarise(self, texts: list[str], words: int) -> str:
        """Asks for a summary. If it is cut off, as when a model repeats itself, asks for one of each half."""
        reply = self.model.send(request(prompt(self.template, data="\n".join(texts), words=words)))
        if not (reply.cut_off and len(texts) > 1):
            return whole_text(reply, "summary")
        middle, fewer = len(texts) // 2, max(_FEWEST_WORDS, words // 2)
        return "\n".join(self._summarise(half, fewer) for half in (texts[:middle], texts[middle:]))

    def _level(self, texts: Iterable[str], strictness: int = 1) -> list[str]:
        """One summary for each window of the texts."""
        model = self.model
        room = room_beside(prompt(self.template, data="", words=999), model.room)
        most = min(model.max_output * _WORDS_PER_OUTPUT_TOKEN, model.budget * _WORDS_PER_BUDGET_TOKEN)
        passes = self._passes(texts, room, most)
        share = model.budget * _WORDS_PER_BUDGET_TOKEN / max(len(passes), 1)
        # A share of the budget makes this level the last, unless it is too small to say anything in.
        words = min(most, share) if share >= most / 2 else min(most, room * _WORDS_PER_OUTPUT_TOKEN / 2)
        wanted = max(_FEWEST_WORDS, int(words / strictness))
        return [self._summarise(each, wanted) for each in passes]

    def prepare(self, store: Store, folder: Path) -> None:
        summaries = self._level(record.text for record in store.records())
        shortenings = 0
        while (size := count_tokens("\n".join(summaries))) > self.model.budget:
            if len(summaries) == 1 and (shortenings := shortenings + 1) > _SHORTENINGS:
                break
            summaries = self._level(summaries, 2**shortenings)
            if len(summaries) > 1 and count_tokens("\n".join(summaries)) > size * _SHRINKING:
                raise Stopped(
                    "error",
                    "The selector's summaries of summaries get no shorter. "
                    "Raise its `context_window`, or try another model as `roles.selector`.",
                )
        (folder / "summary.txt").write_text("\n".join(summaries), "utf-8", errors="replace")

    def open(self, store: Store, folder: Path) -> None:
        self._summary = (folder / "summary.txt").read_text("utf-8")

    def select(self, query: Query) -> Context:
        return Context(clip(self._summary, query.token_limit, _CUT), examined=0, derived=True)


class CompressedConversations(Compressed):
    """Dated facts, in as many summaries as the budget holds. One reply could say little of many months."""

    template = "compressed_conversations"

    def _passes(self, texts: Iterable[str], room: int, words: float) -> list[list[str]]:
        listed = list(texts)
        summaries = self.model.budget * _WORDS_PER_BUDGET_TOKEN // words
        least = 3 * int(words / _WORDS_PER_OUTPUT_TOKEN)  # so that each level is shorter than the last
        even = int(sum(map(cost, listed)) / summaries * _UNEVEN)
        return super()._passes(listed, min(room, max(even, least)), words)
