"""The one door to the models. Every call is sized, reserved, sent, retried and recorded here."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

from benchmark_partitions.models import USUAL_OUTPUT, Model
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import usd
from benchmark_resources.models.embedded.standby import Standby
from benchmark_resources.models.endpoints.caller import Caller
from benchmark_resources.models.endpoints.endpoint import Endpoint, estimated_tokens
from benchmark_resources.models.endpoints.failures import Failure
from benchmark_resources.models.endpoints.prices import most_prompt_tokens
from benchmark_resources.models.endpoints.thinking import longest_reply, thinking_room, with_thoughts
from benchmark_resources.models.endpoints.timing import Timing
from benchmark_resources.models.stored_replies import StoredReplies
from benchmark_resources.secrets import Redactor
from benchmark_resources.tracing.protocol import Trace
from benchmark_tasks.data.chat import Reply, Request, Stage, Stopped, ToolCall
from benchmark_tasks.data.errors import CtxbenchError

WAITS = (4, 8, 16, 32, 64)

# A model that has kept its calls waiting for this many seconds, without one reply, is taken to be down.
PATIENCE = 600

# By our count a prompt can be a third off the model's own. Past this factor there is no need to ask.
HOPELESS = 3

_UNDERPRICED = "more than the model's `price` allows for. Raise that to what its provider charges."
_NO_ROOM = Failure("no_room", "Thinking used up the reply's limit, so the call was made again.", True)


@dataclass(frozen=True)
class Owner:
    """Whom calls are for. One that starts again, with the same `id` and `round`, gets its replies back."""

    id: str
    round: int = 0
    suite: str | None = None
    cell: str | None = None


class Gateway:
    """What a run's calls share. Close it when the run ends, as it keeps an embedded server between cells."""

    def __init__(
        self,
        ledger: Ledger,
        models: Mapping[str, Model],
        say: Callable[[str], None],
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.ledger, self.say, self.sleep = ledger, say, sleep
        self._models = models
        self.redact = Redactor.of(models)
        self.stopped: dict[str, str] = {}
        self.proven: set[str] = set()
        self.finished_a_reply: set[str] = set()
        self.waited_in_vain: dict[str, float] = defaultdict(float)
        self.standby = Standby()

    def endpoint(self, name: str, device_window: int | None) -> Endpoint:
        endpoint = Endpoint(name, self._models[name], device_window, self.redact, self.standby)
        try:
            if name not in self.stopped:
                endpoint.fetch(self.say)
        except CtxbenchError as error:
            self.stop(name, str(error))
        return endpoint

    def stop(self, name: str, reason: str) -> Stopped:
        """No further call goes to this model while the gateway lives."""
        return Stopped("error", self.stopped.setdefault(name, self.redact(reason)), resumable=True)

    def close(self) -> None:
        self.standby.close()


def room_for_reply(prompt: int, max_output: int, window: int | None, allowance: int | None) -> int:
    """The reply's limit. The allowance may shorten it; the window and the money never do."""
    limit = max_output if allowance is None else min(max_output, allowance - prompt)
    if window is not None and prompt + max(limit, 1) > window:
        needed = f"The prompt's {prompt:,} tokens and {max(limit, 1):,} for the reply"
        raise Stopped("does_not_fit", f"{needed} pass the window of {window:,}.")
    if limit <= 0:
        raise Stopped(
            "truncated", f"The prompt's {prompt:,} tokens leave none of the token allowance for a reply."
        )
    return limit


def stored_reply(call: Mapping[Any, Any]) -> Reply:
    tool_calls = tuple(ToolCall(**each) for each in json.loads(call["tool_calls"] or "[]"))
    counts = (call["prompt_tokens"], call["cached_tokens"], call["completion_tokens"])
    return Reply(call["reply"], call["cut_off"], tool_calls, *counts)


def _mended(request: Request) -> Request:
    """JSON data can hold half a surrogate pair, which cannot be sent as UTF-8."""
    messages = (
        {**message, "content": message["content"].encode(errors="replace").decode()}
        for message in request.messages
    )
    return replace(request, messages=tuple(messages))


def _wait(state: RetryCallState) -> float:
    assert state.outcome
    asked: float | None = state.outcome.result().retry_after
    return WAITS[min(state.attempt_number, len(WAITS)) - 1] if asked is None else asked


@dataclass(frozen=True)
class _Manner:
    """How one call is made. Another thread may change the endpoint's while it is under way."""

    structured: bool
    temperature: float | None
    thinks: bool


@dataclass
class Meter:
    """One owner's handle to the models. A call goes to `endpoint`, which may change between calls.

    `calls` lists the owner's calls, those before a restart included. `server_cpu_seconds` is what embedded
    servers spent on them, and is unknown once one has been replayed. `timing` is the last
    call's, unless that was replayed. A request that `stored` has a reply to is not sent.
    """

    gateway: Gateway
    endpoint: Endpoint
    owner: Owner
    allowance: int | None = None
    trace: Trace = field(default_factory=Trace)
    stored: StoredReplies = field(default_factory=StoredReplies)

    def __post_init__(self) -> None:
        past = self.gateway.ledger.calls.owned_by(self.owner.id, self.owner.round)
        self.calls: list[Mapping[Any, Any]] = list(past)
        self.model_seconds = 0.0
        self.server_cpu_seconds: float | None = 0.0
        self.timing: Timing | None = None
        self.only_reused = True
        self._unbooked: list[Mapping[str, object]] = []
        self._steps = 0
        self._left = self.allowance

    def call(self, stage: Stage, request: Request) -> Reply:
        """Raises `Stopped` when there is no reply to give."""
        self._steps += 1
        request = _mended(request)
        written = self.gateway.redact(request.to_json())
        asked = {"step": self._steps, "stage": stage, "request": written}
        stored = (call for call in self.calls if call["state"] == "replied" and asked.items() <= call.items())
        if call := next(stored, None):
            self.only_reused = False
        if call := call or self._reused(stage, written):
            self.server_cpu_seconds = self.timing = None
        own = [each for each in self.calls if each["model"] == self.endpoint.name]
        call = call or self._fresh(with_thoughts(request, own), asked)
        self.model_seconds += call["seconds"]
        prompt, left = call["prompt_tokens"], self._left
        if left is not None:
            self._left = 0 if prompt is None else left - prompt - call["completion_tokens"]
        if prompt is not None:  # most servers tell their own count only now, and some cut a prompt to fit
            room_for_reply(prompt, self.endpoint.model.max_output, self.endpoint.window, left)
        return stored_reply(call)

    def _reused(self, stage: Stage, request: str) -> Mapping[Any, Any] | None:
        if not (call := self.stored.take(self._steps, stage, request)):
            return None
        self.calls.append(copy := {**call, **self._whose, "step": self._steps})
        self._unbooked.append(copy)
        if stage == "prepare":  # no row is recorded after it
            self.book_reused()
        return copy

    def book_reused(self) -> None:
        """Lists the reused calls as this owner's. Until then, the earlier result may be kept whole."""
        if self._unbooked:
            self.gateway.ledger.calls.copy(self._unbooked)
            self._unbooked = []

    @property
    def _whose(self) -> dict[str, object]:
        owner = self.owner
        return {"owner": owner.id, "round": owner.round, "suite": owner.suite, "cell": owner.cell}

    def _connect(self) -> Caller:
        name = self.endpoint.name
        if name in self.gateway.stopped:
            raise self.gateway.stop(name, "")
        if cure := self.endpoint.cut_offs.cure:
            raise Stopped("error", cure, resumable=True)
        try:
            return self.endpoint.connect()
        except CtxbenchError as error:
            raise self.gateway.stop(name, str(error)) from None

    def _reply_limit(self, request: Request) -> tuple[int, int | None]:
        """With the prompt's size by the server's own tokenizer, where that had to be asked."""
        endpoint, most, left = self.endpoint, self.endpoint.model.max_output, self._left
        at_most, hopeless = most_prompt_tokens(request), HOPELESS * (endpoint.window or math.inf)
        if at_most > hopeless and (estimate := estimated_tokens(request)) > hopeless:
            room_for_reply(estimate, most, endpoint.window, left)
        self._connect()
        room = thinking_room(endpoint.model) if endpoint.thinks else 0
        if left is None and (not endpoint.window or at_most + most + room <= endpoint.window):
            return most + room, None
        counted = endpoint.own_count(request)
        prompt = counted or estimated_tokens(request)
        longest = longest_reply(endpoint.model, room, endpoint.window, prompt, exact=bool(counted))
        return room_for_reply(prompt, longest, endpoint.window, left), counted

    def _fresh(self, request: Request, asked: Mapping[str, object]) -> Mapping[Any, Any]:
        endpoint, name = self.endpoint, self.endpoint.name
        retrying = Retrying(
            sleep=self.gateway.sleep,
            stop=stop_after_attempt(len(WAITS) + 1),
            wait=_wait,
            retry=retry_if_result(self._worth_another_try),
            before_sleep=self._announce_wait,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        while True:
            sent_as = _Manner(endpoint.structured, endpoint.temperature, endpoint.thinks)
            limit, counted = self._reply_limit(request)
            if (wanted := (request.asked or {}).get("max_tokens")) and wanted < endpoint.model.max_output:
                limit = min(limit, wanted)
            failure = retrying(self._try, request, limit, sent_as, {**asked, "counted_tokens": counted})
            if not failure:
                break
            if not self._adapted(failure, sent_as):
                raise self._ending(failure, retrying.statistics["idle_for"])
        self.gateway.proven.add(name)
        self.gateway.waited_in_vain.pop(name, None)
        if asked["stage"] != "prepare" and limit >= endpoint.model.max_output:
            self._note_ending(self.calls[-1]["cut_off"], limit)
        return self.calls[-1]

    def _adapted(self, failure: Failure, sent_as: _Manner) -> bool:
        """Drops a default that does not suit the model. True if the call is then worth making again."""
        endpoint, model = self.endpoint, f"The model `{self.endpoint.name}`"
        if failure.blames_temperature and sent_as.temperature == 0:
            if endpoint.temperature is not None:
                self.gateway.say(f"{model} takes no temperature of 0, so it is asked at its own.")
            endpoint.temperature = None
            return True
        if failure.kind == "no_schema" and sent_as.structured:
            if endpoint.structured:
                self.gateway.say(f"{model} takes no JSON schema, so it is asked without one.")
            endpoint.structured = False
            return True
        return failure.kind == "no_room"

    def _note_ending(self, cut_off: bool, limit: int) -> None:
        """Replies that keep being cut off stop the cell, and the model if it has finished none."""
        gateway, endpoint = self.gateway, self.endpoint
        endpoint.cut_offs.note(cut_off, limit, endpoint.thinks)
        if not cut_off:
            gateway.finished_a_reply.add(endpoint.name)
        elif endpoint.cut_offs.cure and endpoint.name not in gateway.finished_a_reply:
            gateway.stop(endpoint.name, endpoint.cut_offs.cure)

    def _ending(self, failure: Failure, waited: float) -> Stopped:
        """Ends this attempt, and the model's others if they would fare the same."""
        gateway, name, kind = self.gateway, self.endpoint.name, failure.kind
        if kind in ("fatal", "unreachable") or (kind == "rejected" and name not in gateway.proven):
            return gateway.stop(name, failure.message)
        if kind != "passing":
            return Stopped("does_not_fit" if kind == "too_long" else "error", failure.message)
        gateway.waited_in_vain[name] += waited / self.endpoint.model.concurrency
        if gateway.waited_in_vain[name] >= PATIENCE:
            silence = f"No reply for {PATIENCE // 60} minutes. Run again when the endpoint is back."
            return gateway.stop(name, f"{failure.message} {silence}")
        return Stopped("error", f"Gave up after {len(WAITS) + 1} tries. {failure.message}")

    def _worth_another_try(self, failure: Failure | None) -> bool:
        kinds = ("passing", "unreachable") if self.endpoint.name in self.gateway.proven else ("passing",)
        return failure is not None and failure.kind in kinds

    def _announce_wait(self, state: RetryCallState) -> None:
        if state.outcome and state.upcoming_sleep >= 1:
            cause = state.outcome.result().message
            self.gateway.say(f"{self.endpoint.name}: {cause} Trying again in {state.upcoming_sleep:.0f} s.")

    def _try(
        self, request: Request, limit: int, manner: _Manner, asked: Mapping[str, object]
    ) -> Failure | None:
        caller = self._connect()
        endpoint, calls = self.endpoint, self.gateway.ledger.calls
        self.only_reused = False
        self.book_reused()
        request = request if manner.structured else replace(request, schema=None)
        opening = {
            **asked,
            **self._whose,
            "model": endpoint.name,
            "structured": request.schema is not None,
        }
        reservation = calls.reserve(endpoint.tariff.ceiling(most_prompt_tokens(request), limit), opening)
        with self.trace.generation(opening) as finish:
            before = endpoint.cpu_seconds()
            outcome = caller.send(request, limit, manner.temperature)
            if outcome.thought:
                endpoint.thinks = True
                cramped = not manner.thinks and limit == endpoint.model.max_output == USUAL_OUTPUT
                if cramped and isinstance(outcome.result, Reply) and outcome.result.cut_off:
                    outcome = replace(outcome, result=_NO_ROOM)
            self.timing = outcome.timing
            if self.server_cpu_seconds is not None:
                self.server_cpu_seconds += max(0, endpoint.cpu_seconds() - before)
            failure = outcome.result if isinstance(outcome.result, Failure) else None
            cost, unreported = outcome.cost(endpoint.tariff), outcome.unreported(endpoint.tariff)
            self.calls.append({**opening, **calls.settle(reservation, cost, outcome.recorded(), unreported)})
            finish(self.calls[-1])
        if outcome.stated_cost and outcome.stated_cost > reservation.amount:
            self.gateway.stop(endpoint.name, f"A call cost {usd(outcome.stated_cost)}, {_UNDERPRICED}")
        if failure:
            endpoint.check_open()  # closing breaks the calls in flight, which is no fault of the model's
        return failure
