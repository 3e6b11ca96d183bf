"""Asks the model about one sentence after another, until enough drafts have passed the checks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean

from benchmark_assets.cli.drafting import bridging, checks, rewording
from benchmark_assets.cli.drafting.mix import Kept
from benchmark_assets.cli.drafting.prompt import Excerpt, read, request
from benchmark_assets.cli.drafting.rewording import PEOPLE, overlap
from benchmark_assets.cli.drafting.sample import excerpts
from benchmark_partitions.models import Model
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.progress import Progress
from benchmark_tasks.data.chat import Reply, Request, Stopped
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.documents.quotes import Quotes

WANTED, FEWEST, MOST_CALLS = 24, 6, 72
_SHOWN = 300
_TWO_PASSAGES = 1 / 3  # the most that are made to need two

_NO_EFFECT_ON_A_REPLY = {"price", "api_key_env", "timeout", "concurrency", "stream"}


@dataclass
class Drafted:
    """`dropped` counts drafts by their fault. `stopped` is why the model could be asked no more.

    `bad_replies` has the first reply that was dropped for each fault.
    """

    kept: list[Kept] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    stopped: Stopped | None = None
    bad_replies: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        faults = "".join(f"\n  {count} dropped: {fault}" for fault, count in self.dropped.most_common())
        return f"Kept {len(self.kept)} of {len(self.kept) + self.dropped.total()} drafts.{faults}"

    def wording(self) -> str:
        ours = fmean(overlap(each.draft.question, each.seen) for each in self.kept)
        theirs = " and ".join(f"{share:.0%} in {name}" for name, share in PEOPLE.items())
        return (
            f"Questions that need two passages: {sum(each.passages > 1 for each in self.kept)}. On average, "
            f"{ours:.0%} of a question's words are in its evidence. For people's questions it is {theirs}."
        )

    def example(self) -> str:
        """A reply with the commonest fault, escaped so that it cannot drive the terminal."""
        for fault, _ in self.dropped.most_common():
            if (reply := self.bad_replies.get(fault)) is not None:
                return f"One reply was: {reply[:_SHOWN]!r}{'…' * (len(reply) > _SHOWN)}\n"
        return ""


class Tries:
    """Counts the times that a model's drafts of a sample were given up, whose replies are not replayed."""

    def __init__(self, folder: Path, model: Model, sample: Sequence[Excerpt]) -> None:
        self._folder = folder / digest([_identity(model), [vars(each) for each in sample]])[:24]
        self.failed = len(list(self._folder.glob("*.failed")))

    def give_up(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / f"{self.failed}.failed").touch()


def _identity(model: Model) -> dict[str, object]:
    return model.model_dump(mode="json", exclude=_NO_EFFECT_ON_A_REPLY)


def sampled(passages: Sequence[Record], seed: int) -> list[Excerpt]:
    return list(islice(excerpts(passages, seed), MOST_CALLS))


class Drafter:
    """Drafts tasks about some passages with one model, once."""

    def __init__(
        self, passages: Sequence[Record], gateway: Gateway, endpoint: Endpoint, failed_tries: int
    ) -> None:
        self._passages, self._quotes, self._drafted = passages, Quotes(passages), Drafted()
        self._gateway, self._endpoint, self._failed_tries = gateway, endpoint, failed_tries

    def _ask(self, asked: Request) -> Reply | str:
        """The reply, or why there is none."""
        # A call is owned by its own content, so the ledger replays it to whoever drafts the same again.
        key = digest([_identity(self._endpoint.model), vars(asked)])
        meter = Meter(self._gateway, self._endpoint, Owner(f"draft-{key}", self._failed_tries))
        try:
            return meter.call("setup", asked)
        except Stopped as stopped:
            if stopped.resumable:
                raise
            return f"the call failed. {self._gateway.redact(stopped.reason)}"

    def _judged(self, reply: Reply, excerpt: Excerpt) -> Kept | str:
        if reply.cut_off:
            return checks.CUT_OFF
        if (given := read(reply.text)) is None:
            return checks.UNREADABLE
        evidence = checks.evidence(given, excerpt)
        if not all(self._quotes.locate(quote, excerpt.document) for quote in evidence):
            return checks.NOT_VERBATIM
        if fault := checks.fault(given, excerpt, (each.draft for each in self._drafted.kept)):
            return fault
        answer, wrong = checks.as_quoted(given.answer, excerpt.sentence), checks.plainly_wrong(given, excerpt)
        checked = given.model_copy(update={"answer": answer, "wrong": wrong})
        return Kept(checked, excerpt.document, evidence, excerpt.section)

    def _first_drafts(self, sample: Sequence[Excerpt], advance: Callable[[], object]) -> None:
        drafted = self._drafted
        for excerpt in sample:
            if isinstance(reply := self._ask(request(excerpt)), str):
                drafted.dropped[reply] += 1
            elif isinstance(outcome := self._judged(reply, excerpt), str):
                drafted.bad_replies.setdefault(outcome, self._gateway.redact(reply.text))
                drafted.dropped[outcome] += 1
            else:
                drafted.kept.append(outcome)
                advance()
                if len(drafted.kept) == WANTED:
                    break

    def _bridge(self, kept: list[Kept]) -> None:
        for at, each in enumerate(kept):
            if sum(other.passages > 1 for other in kept) >= len(kept) * _TWO_PASSAGES:
                break
            across = bridging.bridge(each, self._passages)
            if (
                across
                and self._quotes.locate(across.clue.sentence, across.clue.document)
                and isinstance(reply := self._ask(across.request()), Reply)
            ):
                kept[at] = bridging.bridged(each, across, reply.text) or each

    def _reword(self, kept: list[Kept], advance: Callable[[], object]) -> None:
        for at, each in enumerate(kept):
            if (asked := rewording.request(each)) and isinstance(reply := self._ask(asked), Reply):
                kept[at] = rewording.reworded(each, reply.text) or each
            advance()

    def draft(self, sample: Sequence[Excerpt], progress: Progress) -> Drafted:
        """Each kind of call is made for all drafts in turn, so that a local model reads its examples once."""
        kept = self._drafted.kept
        try:
            with progress.counting("Drafted tasks", min(WANTED, len(sample))) as advance:
                self._first_drafts(sample, advance)
            if len(kept) >= FEWEST:
                with progress.counting("Reworded tasks", len(kept)) as advance:
                    self._bridge(kept)
                    self._reword(kept, advance)
        except Stopped as stopped:
            self._drafted.stopped = stopped
        return self._drafted
