"""What a call costs, whichever way its usage comes back."""

import json
import random
from dataclasses import replace
from decimal import Decimal
from typing import Any

import pytest

from benchmark_partitions.models import Model, Price
from benchmark_resources.models.endpoints.library import listed
from benchmark_resources.models.endpoints.prices import Tariff, tariff_of
from benchmark_resources.models.endpoints.usage import Usage, normalised
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.errors import CtxbenchError
from resources.rig import PRICE, SCHEMA, Rig, every_provider, question, whole_and_streamed
from scripted import Say, Tokens, reply_limit

WORKED_EXAMPLE = Tokens(prompt=1000, cached=900, completion=977, reasoning=768)


@whole_and_streamed
@pytest.mark.parametrize("provider", ["openai", "anthropic", "openrouter"])
def test_cached_and_reasoning_tokens_are_billed_once(rig: Rig, provider: str, stream: bool) -> None:
    rig.open(Say(usage=WORKED_EXAMPLE), provider=provider, stream=stream, max_output=1000)
    rig.ask()
    (call,) = rig.calls
    assert rig.spent == rig.server.bill == Decimal("0.002144")
    assert (call["prompt_tokens"], call["cached_tokens"], call["completion_tokens"]) == (1000, 900, 977)
    raw = json.loads(call["raw_usage"])
    if provider == "anthropic":
        assert raw["input_tokens"] == 100
    else:
        assert call["reasoning_tokens"] == raw["completion_tokens_details"]["reasoning_tokens"] == 768


@whole_and_streamed
@pytest.mark.parametrize("provider", ["anthropic", "openrouter"])
def test_cache_writes_have_their_own_price(rig: Rig, provider: str, stream: bool) -> None:
    rig.open(Say(usage=Tokens(1000, 10, cached=100, written=800)), provider=provider, stream=stream)
    rig.ask()
    assert rig.spent == Decimal(100 * 1 + 10 + 1000 + 20) / 10**6
    assert rig.calls[0]["cache_write_tokens"] == 800


@pytest.mark.parametrize(
    ("path", "price", "withheld"),
    [
        ("/v1beta/openai", PRICE, 225_000),
        ("/v1", PRICE, 0),
        ("/v1beta/openai", {**PRICE, "cache_write": 1}, 0),
    ],
    ids=["unreported", "reported", "no premium"],
)
def test_cache_writes_that_may_be_billed_unseen_count_against_the_cap_and_are_no_cost(
    rig: Rig, path: str, price: dict[str, Any], withheld: int
) -> None:
    rig.open(Say(usage=Tokens(1000, 10, cached=100)), base_url=rig.server.url + path, price=price)
    rig.ask()
    (call,) = rig.calls
    assert (call["charged"], call["cost_known"], call["withheld"]) == (930_000, True, withheld)
    assert rig.ledger.calls.spent() == 930_000 + withheld


def test_the_cap_holds_against_cache_writes_that_are_billed_unseen(rig: Rig) -> None:
    unseen = Say(usage=Tokens(1000, 1, written=1000))
    rig.open(unseen, base_url=f"{rig.server.url}/v1beta/openai", cap="0.02", max_output=10)
    with pytest.raises(Stopped, match=r"Raise `budget\.usd`"):
        for _ in range(30):
            rig.ask()
    assert Decimal("0.018") < rig.server.bill <= Decimal("0.02")


def test_reasoning_may_have_its_own_price(rig: Rig) -> None:
    rig.open(Say(usage=WORKED_EXAMPLE), price={**PRICE, "reasoning": 3}, max_output=1000)
    rig.ask()
    assert rig.spent == Decimal("0.002144") + Decimal("0.000768")


@whole_and_streamed
@every_provider
def test_a_call_is_recorded_as_it_crossed_the_wire(rig: Rig, provider: str, stream: bool) -> None:
    said = '{"answer": "Zoë\u2028"}'
    rig.open(Say(said, model="m-2026"), provider=provider, stream=stream, max_output=77)
    reply = rig.ask(question("Où?", SCHEMA))
    (call,), (body,) = rig.calls, rig.server.requests
    assert json.loads(reply.text) == json.loads(said)
    assert json.loads(call["sent"]) == body
    assert (reply_limit(body), bool(body.get("stream"))) == (77, stream)
    assert json.dumps(SCHEMA["properties"]) in json.dumps(body)
    assert (call["served_model"], call["stage"], call["cost_known"]) == ("m-2026", "answer", True)
    assert rig.spent == rig.server.bill


@whole_and_streamed
@every_provider
def test_missing_usage_is_null_and_costs_the_reservation(rig: Rig, provider: str, stream: bool) -> None:
    rig.open(Say("yes", missing_usage=True), provider=provider, stream=stream)
    assert rig.ask() == Reply("yes")
    (call,) = rig.calls
    assert (call["prompt_tokens"], call["completion_tokens"], call["cost_known"]) == (None, None, False)
    assert call["charged"] == call["reserved"]
    assert rig.spent > rig.server.bill


@whole_and_streamed
@every_provider
def test_a_reply_that_reached_its_limit_says_so(rig: Rig, provider: str, stream: bool) -> None:
    rig.open(Say("ye", cut_off=True), provider=provider, stream=stream)
    assert rig.ask() == Reply("ye", cut_off=True)


@every_provider
def test_thinking_does_not_lengthen_a_reply(rig: Rig, provider: str) -> None:
    name = "anthropic/claude-sonnet-4-5" if provider == "anthropic" else f"{provider}/m"
    rig.open(provider=provider, litellm=name, thinking="low", temperature="default", max_output=2000)
    rig.ask()
    (body,) = rig.server.requests
    assert reply_limit(body) == 2000
    assert body.keys() & {"thinking", "think", "reasoning", "reasoning_effort"}


@pytest.mark.parametrize(
    ("raw", "meaning"),
    [
        ({"prompt_tokens": 10, "completion_tokens": 2, "prompt_tokens_details": None}, Usage(10, 2)),
        ({"prompt_tokens": 10, "completion_tokens": 2, "prompt_cache_hit_tokens": 8}, Usage(10, 2, 8)),
        (
            {"input_tokens": 10, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 8}},
            Usage(10, 2, 8),
        ),
        (
            {"promptTokenCount": 10, "candidatesTokenCount": 2, "thoughtsTokenCount": 5},
            Usage(10, 7, None, None, 5),
        ),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": 10}, None),
        ({"prompt_tokens": 10, "completion_tokens": -2}, None),
        ({"prompt_tokens": "10", "completion_tokens": True}, None),
        ({"prompt_tokens": 10, "completion_tokens": 2, "prompt_cache_hit_tokens": 11}, None),
    ],
)
def test_usage_has_one_meaning_or_none(raw: dict[str, Any], meaning: Usage | None) -> None:
    assert normalised(raw) == meaning


def test_no_usage_within_its_limits_costs_more_than_the_ceiling() -> None:
    rng = random.Random(0)

    def price() -> Price:
        names = [
            "input",
            "output",
            *rng.sample(["cached_input", "cache_write", "reasoning"], rng.randint(0, 3)),
        ]
        return Price(**{name: Decimal(rng.randint(0, 30_000)) / 1000 for name in names})

    for _ in range(2000):
        tariff = Tariff({0: price(), rng.randint(1, 400): price()})
        prompt, completion = rng.randint(1, 500), rng.randint(0, 500)
        cached = rng.choice([0, prompt, rng.randint(0, prompt)])
        written = rng.choice([0, prompt - cached])
        usage = Usage(prompt, completion, cached, written, rng.choice([0, completion]))
        assert 0 <= tariff.cost(usage) <= tariff.ceiling(prompt + rng.choice([0, 300]), completion)
        told = replace(usage, cache_write_tokens=None)
        most = tariff.cost(told) + tariff.unreported(told)
        assert tariff.cost(usage) <= most <= tariff.ceiling(prompt, completion)


@pytest.mark.parametrize("name", ["openai/unheard-of", "openrouter/a/b", "ollama/big:cloud"])
def test_a_model_that_may_cost_money_needs_a_price(name: str) -> None:
    with pytest.raises(CtxbenchError, match=r"`mine` .* has no price.*`price: free`"):
        tariff_of("mine", Model(litellm=name))


@pytest.mark.parametrize(
    "settings", [{"embedded": "a/b"}, {"litellm": "ollama/granite"}, {"litellm": "openai/m", "price": "free"}]
)
def test_local_models_are_free(settings: dict[str, str]) -> None:
    assert tariff_of("mine", Model.model_validate(settings)).free


def test_a_listed_model_has_its_list_prices_for_short_and_long_prompts() -> None:
    name = "gemini/gemini-2.5-pro"
    tariff, entry = tariff_of("mine", Model(litellm=name)), listed(name)
    for tokens, key in [
        (200_000, "input_cost_per_token"),
        (200_001, "input_cost_per_token_above_200k_tokens"),
    ]:
        assert tariff.cost(Usage(tokens, 0)) == pytest.approx(tokens * entry[key] * 10**9)


@pytest.mark.parametrize(
    "recipe",
    [
        {"litellm": "openai/gpt-5-mini", "temperature": "default", "thinking": "low", "max_output": 2000},
        {"litellm": "anthropic/claude-sonnet-4-5", "max_output": 2000},
    ],
)
def test_the_manuals_hosted_models_are_billed_at_list_prices(rig: Rig, recipe: dict[str, Any]) -> None:
    rig.open(Say('{"answer": true}', WORKED_EXAMPLE), price=None, **recipe)
    assert rig.ask(question(schema=SCHEMA)) == Reply('{"answer": true}')
    entry = listed(recipe["litellm"])
    prompt = 100 * entry["input_cost_per_token"] + 900 * entry["cache_read_input_token_cost"]
    assert float(rig.spent) == pytest.approx(prompt + 977 * entry["output_cost_per_token"])
    assert reply_limit(rig.server.requests[0]) == 2000
