"""Asks the model about one sentence after another, until enough drafts have passed the checks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from benchmark_assets.cli.drafting import checks
from benchmark_assets.cli.drafting.mix import Kept
from benchmark_assets.cli.drafting.prompt import Excerpt, read, request
from benchmark_assets.cli.drafting.sample import excerpts
from benchmark_partitions.models import Model
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.progress import Progress
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.documents.quotes import Quotes

WANTED, FEWEST, MOST_CALLS = 24, 6, 72
_SHOWN = 300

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


def _ask(gateway: Gateway, endpoint: Endpoint, excerpt: Excerpt, failed_tries: int) -> Reply:
    """A call is owned by its own content, so the ledger replays it to whoever drafts the same again."""
    asked = request(excerpt)
    key = digest([_identity(endpoint.model), vars(asked)])
    return Meter(gateway, endpoint, Owner(f"draft-{key}", failed_tries)).call("setup", asked)


def _judged(reply: Reply, excerpt: Excerpt, kept: Sequence[Kept], quotes: Quotes) -> Kept | str:
    if reply.cut_off:
        return checks.CUT_OFF
    if (given := read(reply.text)) is None:
        return checks.UNREADABLE
    evidence = checks.evidence(given, excerpt)
    if not all(quotes.locate(quote, excerpt.document) for quote in evidence):
        return checks.NOT_VERBATIM
    if fault := checks.fault(given, excerpt, (each.draft for each in kept)):
        return fault
    answer, wrong = checks.as_quoted(given.answer, excerpt.sentence), checks.plainly_wrong(given, excerpt)
    return Kept(given.model_copy(update={"answer": answer, "wrong": wrong}), excerpt.document, evidence)


def draft(
    sample: Sequence[Excerpt],
    quotes: Quotes,
    gateway: Gateway,
    endpoint: Endpoint,
    progress: Progress,
    failed_tries: int,
) -> Drafted:
    drafted = Drafted()
    with progress.counting("Drafted tasks", min(WANTED, len(sample))) as advance:
        for excerpt in sample:
            try:
                reply = _ask(gateway, endpoint, excerpt, failed_tries)
                outcome = _judged(reply, excerpt, drafted.kept, quotes)
                if isinstance(outcome, str):
                    drafted.bad_replies.setdefault(outcome, gateway.redact(reply.text))
            except Stopped as stopped:
                if stopped.resumable:
                    drafted.stopped = stopped
                    break
                outcome = f"the call failed. {gateway.redact(stopped.reason)}"
            if isinstance(outcome, str):
                drafted.dropped[outcome] += 1
                continue
            drafted.kept.append(outcome)
            advance()
            if len(drafted.kept) == WANTED:
                break
    return drafted
