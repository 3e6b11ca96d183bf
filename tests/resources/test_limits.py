"""The window, the token allowance and the cap, and the replay of stored replies."""

import json
from contextlib import closing

import pytest

from benchmark_resources.models.endpoints.endpoint import estimated_tokens
from benchmark_resources.models.gateway import Owner
from benchmark_tasks.data.chat import Reply, Stopped
from resources.rig import Rig, question
from scripted import Say, Tokens, reply_limit

ASKED = estimated_tokens(question())


@pytest.mark.parametrize("name", ["ollama/m", "ollama_chat/m"])
def test_ollama_is_given_its_window_and_told_not_to_cut(rig: Rig, name: str) -> None:
    rig.open(litellm=name, base_url=f"{rig.server.url}/v1", context_window=9000)
    rig.ask()
    (body,) = rig.server.requests
    assert [visit.path for visit in rig.server.visits] == ["/api/chat"]
    assert (body["options"]["num_ctx"], body["truncate"], body["shift"]) == (9000, False, False)


@pytest.mark.parametrize(("params", "penalty"), [({}, 1), ({"repeat_penalty": 1.2}, 1.2)])
def test_ollama_penalises_repeats_only_if_asked(rig: Rig, params: dict[str, float], penalty: float) -> None:
    rig.open(provider="ollama", params=params)
    rig.ask()
    assert rig.server.requests[0]["options"]["repeat_penalty"] == penalty


def test_a_prompt_that_a_server_cut_to_its_window_does_not_fit(rig: Rig) -> None:
    rig.open(Say(usage=Tokens(prompt=4096, completion=3)), provider="ollama", price="free")
    assert rig.refusal().status == "does_not_fit"
    assert rig.server.requests[0]["options"]["num_ctx"] == 4096


def test_ollamas_route_that_takes_no_window_is_refused(rig: Rig) -> None:
    choice = {"index": 0, "message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}
    says = Say(raw=json.dumps({"system_fingerprint": "fp_ollama", "choices": [choice]}))
    rig.open(says)
    assert "`litellm: ollama/NAME`" in rig.refusal().reason
    rig.open(says, context_window=4096)
    assert rig.ask() == Reply("ok")


def test_the_window_must_hold_the_prompt_and_a_full_reply(rig: Rig) -> None:
    rig.open(context_window=ASKED + 100, max_output=101)
    stopped = rig.refusal()
    assert (stopped.status, stopped.resumable, rig.server.calls) == ("does_not_fit", False, 0)
    rig.open(context_window=ASKED + 100, max_output=100)
    assert rig.ask() == Reply("ok")


@pytest.mark.parametrize(("device", "window"), [(None, 2000), (1000, 1000), (3000, 2000)])
def test_the_smaller_window_of_model_and_device_holds(rig: Rig, device: int | None, window: int) -> None:
    rig.open(context_window=2000)
    with closing(rig.gateway.endpoint("m", device)) as endpoint:
        assert endpoint.window == window


def test_an_allowance_is_shared_by_an_attempts_calls(rig: Rig) -> None:
    rig.open(Say(usage=Tokens(prompt=ASKED, completion=30)), max_output=50)
    meter = rig.meter(allowance=2 * ASKED + 70)
    meter.call("select", question())
    meter.call("answer", question())
    with pytest.raises(Stopped, match="allowance") as raised:
        meter.call("answer", question())
    assert (raised.value.status, raised.value.resumable) == ("truncated", False)
    assert [reply_limit(body) for body in rig.server.requests] == [50, 40]
    assert [call["stage"] for call in rig.calls] == ["select", "answer"]


def test_unknown_usage_uses_up_an_allowance(rig: Rig) -> None:
    rig.open(Say(missing_usage=True))
    meter = rig.meter(allowance=5000)
    meter.call("select", question())
    with pytest.raises(Stopped, match="allowance"):
        meter.call("answer", question())


def test_a_call_is_never_shortened_to_fit_the_cap(rig: Rig) -> None:
    rig.open(cap="0.002", max_output=1000)
    stopped = rig.refusal()
    assert (stopped.status, stopped.resumable, rig.server.calls) == ("budget_stop", True, 0)
    assert "cap of 0.002 USD. Raise `budget.usd`" in stopped.reason
    rig.open(cap="0.004", max_output=1000)
    rig.ask()
    assert reply_limit(rig.server.requests[0]) == 1000


def test_each_retry_needs_its_own_reservation(rig: Rig) -> None:
    rig.open(Say(status=500), cap="0.004")
    assert rig.refusal().status == "budget_stop"
    assert rig.server.calls == 2


def test_a_free_model_needs_no_budget(rig: Rig) -> None:
    rig.open(Say(missing_usage=True), cap="0", price="free")
    assert rig.ask() == Reply("ok")
    assert (rig.calls[0]["charged"], rig.calls[0]["cost_known"]) == (0, True)


def test_a_bill_above_its_reservation_halts_until_the_cap_changes(rig: Rig) -> None:
    rig.open(Say("long", usage=Tokens(prompt=10, completion=5000)))
    assert rig.ask() == Reply("long")
    assert rig.spent == rig.server.bill
    assert "billed more than was reserved" in rig.refusal().reason
    rig.open()
    assert rig.refusal().status == "budget_stop"
    rig.open(cap="1.01")
    assert rig.ask() == Reply("ok")


def test_a_stored_reply_is_replayed_only_to_the_same_attempt(rig: Rig) -> None:
    rig.open(Say(status=429), "first")
    rig.ask(owner=Owner("a"))
    rig.open("second", "third", "fourth", "fifth")
    resumed = rig.meter(Owner("a"))
    assert resumed.call("answer", question()) == Reply("first")
    assert (rig.server.calls, len(resumed.calls)) == (2, 2)
    assert resumed.call("answer", question()) == Reply("second")
    assert rig.ask(owner=Owner("a", round=1)) == Reply("third")
    assert rig.ask(owner=Owner("b")) == Reply("fourth")
    assert rig.ask(question("Is it snowing?"), owner=Owner("a")) == Reply("fifth")
