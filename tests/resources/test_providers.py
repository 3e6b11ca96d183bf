"""Each provider's replies as it documents them: the bill, refusals, and thinking."""

import json
from dataclasses import replace
from decimal import Decimal
from typing import Any

import pytest

from benchmark_assets.runner.identity import model_identity
from benchmark_partitions.models import Model
from benchmark_resources.models.endpoints.cut_offs import MOST_IN_A_ROW
from benchmark_resources.models.endpoints.events import served_by
from benchmark_resources.models.endpoints.thinking import USUAL_ROOM, expected_to_think, template_switch
from benchmark_resources.models.endpoints.usage import stated_cost
from benchmark_resources.models.gateway import Owner
from benchmark_tasks.data.chat import Reply, Request, Tool
from dialects import SIGNATURE
from resources.rig import Rig, question, whole_and_streamed
from scripted import Rates, Say, Tokens, reply_limit

# LiteLLM's name for the provider, and the path at which the scripted server speaks as it.
PROVIDERS = {
    "openai": ("openai", "/v1"),
    "anthropic": ("anthropic", ""),
    "gemini": ("gemini", "/v1beta"),
    "gemini as openai": ("openai", "/v1beta/openai"),
    "deepseek": ("deepseek", "/deepseek/v1"),
    "openrouter": ("openrouter", "/api/v1"),
    "vllm": ("hosted_vllm", "/vllm/v1"),
    "ollama": ("ollama", ""),
    "llama.cpp": ("openai", "/llama/v1"),
}
each_provider = pytest.mark.parametrize("name", PROVIDERS)
THOUGHT = "Rain needs clouds."
TOOLS = (Tool("look", "Looks at a place.", {"type": "object", "properties": {"at": {"type": "string"}}}),)


def play(rig: Rig, name: str, *says: Say | str, **settings: Any) -> None:
    provider, path = PROVIDERS[name]
    rig.open(*says, provider=provider, base_url=rig.server.url + path, **settings)


def limits(rig: Rig) -> list[int | None]:
    return list(map(reply_limit, rig.server.requests))


@whole_and_streamed
@each_provider
def test_the_ledger_agrees_with_the_bill(rig: Rig, name: str, stream: bool) -> None:
    cached, written = 40 * (name != "ollama"), 15 * (name in ("anthropic", "openrouter"))
    used = Tokens(60, 210, cached, written, reasoning=200)
    play(rig, name, Say("yes", used, thinking=THOUGHT, model="m-2026"), stream=stream)
    assert rig.ask() == Reply("yes")
    (call,) = rig.calls
    assert (call["prompt_tokens"], call["completion_tokens"], call["served_model"]) == (60, 210, "m-2026")
    assert rig.spent == rig.server.bill > 0


@whole_and_streamed
def test_a_stated_cost_is_charged_in_place_of_the_price(rig: Rig, stream: bool) -> None:
    rig.server.rates = Rates(output=Decimal("0.7"))
    play(rig, "openrouter", Say(usage=Tokens(100, 100)), stream=stream)
    rig.ask()
    assert rig.spent == rig.server.bill == Decimal("0.00017")


def test_a_model_that_was_called_free_stops_once_it_states_a_cost(rig: Rig) -> None:
    play(rig, "openrouter", price="free")
    rig.ask()
    assert "`price`" in rig.refusal().reason
    assert (rig.server.calls, rig.spent) == (1, rig.server.bill)


def test_a_users_own_key_is_billed_by_the_router_and_the_provider() -> None:
    usage = {"cost": 0.001, "cost_details": {"upstream_inference_cost": 0.02}}
    assert (stated_cost(usage), stated_cost({**usage, "is_byok": True})) == (10**6, 21 * 10**6)
    assert stated_cost({"cost": 0.001, "is_byok": True}) is stated_cost({"cost": float("nan")}) is None


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({}, {"allow_fallbacks": False}),
        ({"provider": {"order": ["a"]}}, {"order": ["a"], "allow_fallbacks": False}),
        ({"provider": {"allow_fallbacks": True}}, {"allow_fallbacks": True}),
    ],
)
def test_a_router_does_not_fall_back_and_says_who_served(rig: Rig, given: Any, sent: Any) -> None:
    play(rig, "openrouter", Say(provider="Groq"), params=given)
    rig.ask()
    assert rig.server.requests[0]["provider"] == sent
    assert served_by(rig.calls[0]["received"]) == "Groq"


@whole_and_streamed
@pytest.mark.parametrize(
    ("name", "say", "cause"),
    [
        ("openai", Say("Ye", filtered=True), "content_filter"),
        ("openai", Say(refusal="I cannot help."), "I cannot help."),
        ("anthropic", Say("", filtered=True), "refusal"),
        ("gemini", Say("", filtered=True), "SAFETY"),
        ("gemini as openai", Say("", ending="content_filter: PROHIBITED_CONTENT"), "PROHIBITED_CONTENT"),
        ("deepseek", Say("", filtered=True), "content_filter"),
        ("openrouter", Say("", filtered=True), "content_filter"),
    ],
)
def test_a_filtered_reply_is_an_error_that_is_paid_for_once(
    rig: Rig, name: str, say: Say, cause: str, stream: bool
) -> None:
    play(rig, name, say, "yes", stream=stream)
    stopped = rig.refusal()
    assert (stopped.status, stopped.resumable, rig.server.calls) == ("error", False, 1)
    assert cause in stopped.reason
    assert rig.spent == rig.server.bill
    assert rig.ask() == Reply("yes")


def test_a_reply_that_the_server_gave_up_on_is_asked_for_again(rig: Rig) -> None:
    play(rig, "deepseek", Say("Ye", ending="insufficient_system_resource"), "yes")
    assert rig.ask() == Reply("yes")


@whole_and_streamed
@pytest.mark.parametrize(
    ("name", "required"),
    [
        ("anthropic", {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}),
        ("gemini", {"thoughtSignature": SIGNATURE}),
        ("gemini as openai", {"extra_content": {"google": {"thought_signature": SIGNATURE}}}),
        ("deepseek", {"reasoning_content": THOUGHT}),
        ("openrouter", {"text": THOUGHT, "signature": SIGNATURE}),
        ("vllm", {"reasoning": THOUGHT}),
        ("ollama", {"thinking": THOUGHT}),
        ("llama.cpp", {"reasoning_content": THOUGHT}),
    ],
)
def test_thinking_goes_back_in_a_tool_loop_even_after_a_restart(
    rig: Rig, name: str, required: dict[str, Any], stream: bool
) -> None:
    calls = [("look", {"at": "sky"}), ("look", {"at": "sea"})]
    play(rig, name, Say("", calls=calls, thinking=THOUGHT), "yes", stream=stream)
    first, owner = replace(question(), tools=TOOLS), Owner("one")
    rig.meter(owner).call("answer", first)
    meter = rig.meter(owner)
    reply = meter.call("answer", first)
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == calls
    results = [{"role": "tool", "tool_call_id": call.id, "content": "grey"} for call in reply.tool_calls]
    meter.call("answer", Request((*first.messages, reply.message(), *results), tools=TOOLS))
    _, second = rig.server.requests
    assert json.dumps(required)[1:-1] in json.dumps(second)


@whole_and_streamed
@each_provider
def test_a_model_that_turns_out_to_think_is_given_room(rig: Rig, name: str, stream: bool) -> None:
    spent = Say("", Tokens(9, 256, reasoning=256), cut_off=True, thinking=THOUGHT)
    play(rig, name, spent, "yes", stream=stream, context_window=8192)
    owner = Owner("one")
    assert rig.ask(owner=owner) == rig.ask(owner=owner) == rig.ask() == Reply("yes")
    assert limits(rig) == [256, 256 + USUAL_ROOM, 256 + USUAL_ROOM]
    assert rig.spent == rig.server.bill


def test_a_listed_thinking_model_works_with_no_settings(rig: Rig) -> None:
    rig.open(Say("yes", Tokens(9, 900, reasoning=890)), litellm="openai/gpt-5-mini", price=None)
    assert rig.ask() == Reply("yes")
    assert limits(rig) == [256 + USUAL_ROOM]
    assert "temperature" not in rig.server.requests[0]
    names = ["openai/o3", "openai/gpt-5.1", "openai/gpt-4o", "anthropic/claude-sonnet-4-5"]
    assert [expected_to_think(Model(litellm=name)) for name in names] == [True, False, False, False]


def test_a_refused_temperature_of_0_is_dropped_once(rig: Rig) -> None:
    rig.open(Say("`temperature` may only be set to 1 when thinking is enabled", status=400), "yes")
    assert rig.ask() == rig.ask() == Reply("yes")
    assert [body.get("temperature") for body in rig.server.requests] == [0, None, None]


def test_thinking_gets_no_more_than_the_window_the_allowance_or_the_studys_limit(rig: Rig) -> None:
    rig.open(thinking="on", context_window=1000)
    rig.ask()
    rig.ask(allowance=500)
    rig.open(thinking="on", max_output=300)
    rig.ask()
    assert limits(rig) == [pytest.approx(980, abs=19), pytest.approx(485, abs=14), 300]


@pytest.mark.parametrize(("given", "thinks"), [(True, True), ("On", True), ("low", True), (False, False)])
def test_the_switch_reaches_a_chat_template_and_the_identity(rig: Rig, given: Any, thinks: bool) -> None:
    play(rig, "vllm", thinking=given)
    rig.ask()
    assert rig.server.requests[0]["chat_template_kwargs"] == {"enable_thinking": thinks}
    assert (limits(rig) == [256]) is not thinks
    assert model_identity(Model(litellm="a/b", thinking=given)) != model_identity(Model(litellm="a/b"))
    assert model_identity(Model(litellm="a/b")) == {"model": {"litellm": "a/b"}, "weights": None}


@pytest.mark.parametrize("settings", [{}, {"max_output": 32}, {"max_output": 4000}])
def test_an_embedded_model_is_told_not_to_think_whatever_its_limit(settings: dict[str, int]) -> None:
    assert template_switch(Model(embedded="a/b", **settings)) == {"enable_thinking": False}


@pytest.mark.parametrize("finished_one", [False, True])
def test_replies_that_keep_being_cut_off_stop_early(rig: Rig, finished_one: bool) -> None:
    rig.open(*["yes"] * finished_one, Say("", cut_off=True), thinking="high", max_output=50)
    for _ in range(finished_one + MOST_IN_A_ROW):
        rig.ask()
    stopped = rig.refusal()
    assert stopped.resumable
    assert "`max_output`" in stopped.reason
    assert "`thinking: off`" in stopped.reason
    assert ("m" in rig.gateway.stopped) is not finished_one
