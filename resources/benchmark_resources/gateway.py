"""The one door to the models. Every call is sized, reserved, sent, retried and recorded here."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

from benchmark_partitions.models import Model
from benchmark_resources.chat import Reply, Request, Stage, Stopped, ToolCall
from benchmark_resources.endpoints.caller import Caller, Outcome
from benchmark_resources.endpoints.endpoint import Endpoint, estimated_tokens
from benchmark_resources.endpoints.failures import Failure
from benchmark_resources.endpoints.prices import most_prompt_tokens
from benchmark_resources.endpoints.timing import Timing
from benchmark_resources.endpoints.usage import Usage
from benchmark_resources.ledger import Ledger
from benchmark_resources.secrets import Redactor
from benchmark_resources.tracing import Trace
from benchmark_tasks.errors import CtxbenchError

WAITS = (4, 8, 16, 32, 64)

# A model that has kept its calls waiting for this many seconds, without one reply, is taken to be down.
PATIENCE = 600

# By our count a prompt can be a third off the model's own. Past this factor there is no need to ask.
HOPELESS = 3


@dataclass(frozen=True)
class Owner:
    """Whom calls are for. A stored reply is replayed only to the same `id` in the same `round`."""

    id: str
    round: int = 0
    suite: str | None = None
    cell: str | None = None


class Gateway:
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
        self.waited_in_vain: dict[str, float] = defaultdict(float)

    def endpoint(self, name: str, device_window: int | None) -> Endpoint:
        endpoint = Endpoint(name, self._models[name], device_window, self.redact)
        try:
            if name not in self.stopped:
                endpoint.fetch(self.say)
        except CtxbenchError as error:
            self.stop(name, str(error))
        return endpoint

    def stop(self, name: str, reason: str) -> Stopped:
        """No further call goes to this model while the gateway lives."""
        return Stopped("error", self.stopped.setdefault(name, self.redact(reason)), resumable=True)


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


@dataclass
class Meter:
    """One owner's handle to the models. A call goes to `endpoint`, which may change between calls.

    `calls` lists the owner's calls, those before a restart included. `server_cpu_seconds` is what embedded
    servers spent on them, and is unknown once one has been replayed. `timing` is the last
    call's, unless that was replayed.
    """

    gateway: Gateway
    endpoint: Endpoint
    owner: Owner
    allowance: int | None = None
    trace: Trace = field(default_factory=Trace)

    def __post_init__(self) -> None:
        past = self.gateway.ledger.calls.owned_by(self.owner.id, self.owner.round)
        self.calls: list[Mapping[Any, Any]] = list(past)
        self.model_seconds = 0.0
        self.server_cpu_seconds: float | None = 0.0
        self.timing: Timing | None = None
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
            self.server_cpu_seconds = self.timing = None
        call = call or self._fresh(request, asked)
        self.model_seconds += call["seconds"]
        prompt, left = call["prompt_tokens"], self._left
        if left is not None:
            self._left = 0 if prompt is None else left - prompt - call["completion_tokens"]
        if prompt is not None:  # most servers tell their own count only now, and some cut a prompt to fit
            room_for_reply(prompt, self.endpoint.model.max_output, self.endpoint.window, left)
        return stored_reply(call)

    def _connect(self) -> Caller:
        name = self.endpoint.name
        if name in self.gateway.stopped:
            raise self.gateway.stop(name, "")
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
        if left is None and (not endpoint.window or at_most + most <= endpoint.window):
            return most, None
        counted = endpoint.own_count(request)
        return room_for_reply(counted or estimated_tokens(request), most, endpoint.window, left), counted

    def _fresh(self, request: Request, asked: Mapping[str, object]) -> Mapping[Any, Any]:
        name, (limit, counted) = self.endpoint.name, self._reply_limit(request)
        asked = {**asked, "counted_tokens": counted}
        limit = min(limit, (request.asked or {}).get("max_tokens") or limit)
        retrying = Retrying(
            sleep=self.gateway.sleep,
            stop=stop_after_attempt(len(WAITS) + 1),
            wait=_wait,
            retry=retry_if_result(self._worth_another_try),
            before_sleep=self._announce_wait,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        failure = retrying(self._try, request, limit, asked)
        if failure and failure.kind == "no_schema":
            if self.endpoint.structured:
                self.gateway.say(f"The model `{name}` takes no JSON schema, so it is asked without one.")
            self.endpoint.structured = False
            failure = retrying(self._try, request, limit, asked)
        if failure:
            raise self._ending(failure, retrying.statistics["idle_for"])
        self.gateway.proven.add(name)
        self.gateway.waited_in_vain.pop(name, None)
        return self.calls[-1]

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

    def _try(self, request: Request, limit: int, asked: Mapping[str, object]) -> Failure | None:
        caller = self._connect()
        endpoint, owner, calls = self.endpoint, self.owner, self.gateway.ledger.calls
        request = request if endpoint.structured else replace(request, schema=None)
        opening = {
            **asked,
            "owner": owner.id,
            "round": owner.round,
            "suite": owner.suite,
            "cell": owner.cell,
            "model": endpoint.name,
            "structured": request.schema is not None,
        }
        reservation = calls.reserve(endpoint.tariff.ceiling(most_prompt_tokens(request), limit), opening)
        with self.trace.generation(opening) as finish:
            before = endpoint.cpu_seconds()
            outcome = caller.send(request, limit)
            self.timing = outcome.timing
            if self.server_cpu_seconds is not None:
                self.server_cpu_seconds += max(0, endpoint.cpu_seconds() - before)
            failure = outcome.result if isinstance(outcome.result, Failure) else None
            unbilled = failure is not None and not failure.maybe_billed
            cost = endpoint.tariff.cost(outcome.usage) if outcome.usage else 0 if unbilled else None
            self.calls.append({**opening, **calls.settle(reservation, cost, _recorded(outcome))})
            finish(self.calls[-1])
        if failure:
            endpoint.check_open()  # closing breaks the calls in flight, which is no fault of the model's
        return failure


def _recorded(outcome: Outcome) -> dict[str, object]:
    result = outcome.result
    tool_calls = list(map(vars, result.tool_calls)) if isinstance(result, Reply) else []
    return {
        "tool_calls": json.dumps(tool_calls) if tool_calls else None,
        "state": "replied" if isinstance(result, Reply) else "failed",
        "reply": result.text if isinstance(result, Reply) else None,
        "cut_off": result.cut_off if isinstance(result, Reply) else None,
        "error": result.message if isinstance(result, Failure) else None,
        **{count.name: getattr(outcome.usage, count.name, None) for count in fields(Usage)},
        **{
            name: getattr(outcome, name)
            for name in ("seconds", "raw_usage", "served_model", "sent", "received")
        },
    }
