"""What happens when a call fails. Each request that the server sees must be a row in the ledger."""

import json
import pickle
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime

import pytest

from benchmark_resources.models.endpoints.http_client import RecordingClient, one_request
from benchmark_tasks.data.chat import Reply, Stopped
from resources.rig import PATHS, SCHEMA, Rig, dead_address, every_provider, question, whole_and_streamed
from scripted import Say


@whole_and_streamed
@pytest.mark.parametrize("provider", [*PATHS, "azure"])
def test_six_tries_are_made_and_no_layer_adds_one(rig: Rig, provider: str, stream: bool) -> None:
    failures = [Say("no", status=status) for status in (429, 500, 502, 503, 408)]
    rig.open(*failures, Say(hang_up=True), "too late", provider=provider, stream=stream)
    stopped = rig.refusal()
    assert (stopped.status, stopped.resumable) == ("error", False)
    assert stopped.reason.startswith("Gave up after 6 tries.")
    assert rig.slept == [4, 8, 16, 32, 64]
    assert rig.server.calls == len(rig.calls) == 6
    assert rig.server.requests == rig.server.requests[:1] * 6
    assert rig.ask() == Reply("too late")


def test_the_wire_lets_out_one_request_for_each_reservation(rig: Rig) -> None:
    with RecordingClient(trust_env=False) as wire:
        with pytest.raises(RuntimeError, match="not reserved"):
            wire.get(rig.server.url)
        with one_request(5, {}):
            wire.get(rig.server.url)
            with pytest.raises(RuntimeError, match="not reserved"):
                wire.get(rig.server.url)
    assert len(rig.server.visits) == 1


@pytest.mark.parametrize(
    ("failure", "charged"),
    [
        (Say(status=429), False),
        (Say(status=503), False),
        (Say(status=529), False),
        (Say(status=500), True),
        (Say(status=504), True),
        (Say(status=408), True),
        (Say(hang_up=True), True),
        (Say(delay=60), True),
        (Say(raw=""), True),
        (Say(raw='{"error": {"code": 429, "message": "slow down"}}'), True),
        (Say(raw='{"choices": [{"message": {"content": "half"}, "error": {"code": 502}}]}'), True),
    ],
)
def test_a_failed_try_costs_its_reservation_or_nothing(rig: Rig, failure: Say, charged: bool) -> None:
    rig.open(failure, "yes", timeout=0.5 if failure.delay else 30)
    assert rig.ask() == Reply("yes")
    first = rig.calls[0]
    assert (first["state"], first["prompt_tokens"]) == ("failed", None)
    assert (first["charged"], first["cost_known"]) == (first["reserved"] * charged, not charged)
    assert rig.spent >= rig.server.bill


@every_provider
def test_a_stream_that_ends_early_is_not_a_reply(rig: Rig, provider: str) -> None:
    rig.open(Say("half of it", unfinished=True), "whole", provider=provider, stream=True)
    assert rig.ask() == Reply("whole")
    assert rig.calls[0]["charged"] == rig.calls[0]["reserved"]


def test_retry_after_replaces_the_usual_wait(rig: Rig) -> None:
    past = format_datetime(datetime(2020, 1, 1, tzinfo=UTC), usegmt=True)
    rig.open(*(Say(status=429, headers={"Retry-After": wait}) for wait in ("90", past, "soon", "1.5")), "ok")
    rig.ask()
    assert rig.slept == [90, 0, 16, 1.5]
    assert "Trying again in 90 s" in rig.said[0]


TOMORROW = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)


@pytest.mark.parametrize(
    ("failure", "cure"),
    [
        (Say("bad key", status=401), "`api_key_env`"),
        (Say("not for you", status=403), "may use this model"),
        (Say("no such model", status=404), "model's name"),
        (Say("model 'm' not found", status=404), "`ollama list`"),
        (Say("unknown field top_q", status=400), "settings"),
        (Say("reasoning_effort does not support 'none'", status=400), "another `thinking`"),
        (Say("insufficient_quota", status=429), "Add credit"),
        (Say("enforced_spend_limit_reached", status=429), "Add credit"),
        (Say("come back later", status=429, headers={"Retry-After": TOMORROW}), "Run again after that"),
        (Say("moved", status=307, headers={"Location": "/v2/chat/completions"}), "`base_url`"),
    ],
)
@every_provider
def test_a_fault_of_setup_stops_the_model_at_once(rig: Rig, provider: str, failure: Say, cure: str) -> None:
    rig.open(failure, provider=provider)
    first, second = rig.refusal(), rig.refusal()
    assert first == second == Stopped("error", rig.gateway.stopped["m"], resumable=True)
    assert failure.text in first.reason
    assert cure in first.reason
    assert (rig.server.calls, rig.slept, rig.spent) == (1, [], Decimal(0))


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"litellm": "no-provider"}, "provider/model"),
        ({"litellm": "openai/gpt-5-mini", "temperature": 0.5}, "`temperature: default`"),
        ({"api_key_env": "CTXBENCH_UNSET_KEY"}, "CTXBENCH_UNSET_KEY is not set"),
    ],
)
def test_settings_that_cannot_work_send_nothing(rig: Rig, settings: dict[str, object], cure: str) -> None:
    rig.open(**settings)
    assert cure in rig.refusal().reason
    assert (rig.server.calls, rig.slept, rig.spent) == (0, [], Decimal(0))


@every_provider
def test_an_endpoint_that_is_down_is_named_without_a_wait(rig: Rig, provider: str) -> None:
    with dead_address() as address:
        rig.open(provider=provider, base_url=address)
        stopped = rig.refusal()
    assert stopped.reason.startswith(f"Cannot reach {address} ")
    assert stopped.reason.endswith("Start the server, or check `base_url`.")
    assert (stopped.resumable, rig.slept, rig.spent) == (True, [], Decimal(0))


def test_an_endpoint_that_goes_down_later_is_waited_for(rig: Rig) -> None:
    rig.open()
    rig.ask()
    rig.server.__exit__()
    assert rig.refusal().resumable
    assert rig.slept == [4, 8, 16, 32, 64]


def test_a_call_broken_by_the_end_of_its_cell_is_not_retried(rig: Rig) -> None:
    def interrupt(body: object) -> Say:
        rig.endpoint.close()
        return Say(hang_up=True)

    rig.open()
    rig.server.script = interrupt
    with pytest.raises(RuntimeError, match="ended"):
        rig.ask()
    assert (rig.said, rig.slept, rig.calls[0]["charged"]) == ([], [], rig.calls[0]["reserved"])


def test_a_model_that_only_fails_is_given_up_after_ten_minutes(rig: Rig) -> None:
    down = Say("overloaded", status=503)
    rig.open(*[down] * 24, "back", down)
    assert [rig.refusal().resumable for _ in range(4)] == [False] * 4
    rig.ask()
    assert [rig.refusal().resumable for _ in range(7)] == [False] * 4 + [True] * 3
    assert rig.server.calls == 24 + 1 + 30


@pytest.mark.parametrize(
    ("failure", "status"),
    [
        (Say("This model's maximum context length is 8192 tokens", status=400), "does_not_fit"),
        (Say("prompt is too long: 210000 tokens > 200000 maximum", status=400), "does_not_fit"),
        (Say("too large", status=413), "does_not_fit"),
        (Say("your input was flagged", status=403), "error"),
    ],
)
def test_a_refused_prompt_ends_only_its_own_attempt(rig: Rig, failure: Say, status: str) -> None:
    rig.open(failure, "ok")
    stopped = rig.refusal()
    assert (stopped.status, stopped.resumable, rig.slept, rig.spent) == (status, False, [], Decimal(0))
    assert rig.ask() == Reply("ok")


def test_a_model_that_takes_no_schema_is_asked_without_one(rig: Rig) -> None:
    rig.open(Say("response_format is not supported", status=400), "ok")
    rig.ask(question(schema=SCHEMA))
    rig.ask(question(schema=SCHEMA))
    assert ["response_format" in body for body in rig.server.requests] == [True, False, False]
    assert [call["structured"] for call in rig.calls] == [True, False, False]
    assert len(rig.said) == 1


def test_a_web_page_is_told_apart_from_a_reply_in_few_words(rig: Rig) -> None:
    rig.open(Say(raw="<html>" + "Sign in. " * 999))
    assert "sent a web page" in rig.refusal().reason
    rig.open(Say("Woe. " * 999, status=404))
    reason = rig.refusal().reason
    assert len(reason) <= 500
    assert reason.endswith("ends in /v1.")


def test_half_a_character_breaks_neither_the_call_nor_the_ledger(rig: Rig) -> None:
    rig.open("cut \ud83d")
    assert rig.ask(question("also cut \ud83d")) == Reply("cut ?")
    assert json.loads(rig.calls[0]["request"])["messages"] == rig.server.requests[0]["messages"]


def test_stopped_crosses_a_process_boundary() -> None:
    stopped = Stopped(status="budget_stop", reason="Raise the cap.", resumable=True)
    copy = pickle.loads(pickle.dumps(stopped))
    assert (copy, str(copy)) == (stopped, "Raise the cap.")
