"""What a call costs, and the most that it could cost, in nano-dollars."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from benchmark_partitions.models import Model, Price
from benchmark_resources.models.endpoints.library import listed
from benchmark_resources.models.endpoints.target import OLLAMA, target_of
from benchmark_resources.models.endpoints.usage import Usage
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.errors import CtxbenchError

# Room for a chat template, and for the instructions that a provider adds to a schema.
HIDDEN_TOKENS = 1024

_LISTED_AS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cached_input": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
    "reasoning": "output_cost_per_reasoning_token",
}


def _or(rate: Decimal | None, usual: Decimal) -> Decimal:
    return usual if rate is None else rate


def most_prompt_tokens(request: Request) -> int:
    """An upper bound on a prompt's tokens, since no tokenizer makes more than one token of a byte."""
    return len(request.to_json().encode(errors="replace")) + HIDDEN_TOKENS


@dataclass(frozen=True)
class Tariff:
    """Prices, by the number of prompt tokens above which each applies."""

    tiers: Mapping[int, Price]

    @property
    def free(self) -> bool:
        return self.ceiling(2**40, 1) == 0

    def cost(self, usage: Usage) -> int:
        price = self.tiers[max(floor for floor in self.tiers if floor < usage.prompt_tokens)]
        read, written = usage.cached_tokens or 0, usage.cache_write_tokens or 0
        reasoning = usage.reasoning_tokens or 0
        microdollars = (
            (usage.prompt_tokens - read - written) * price.input
            + read * _or(price.cached_input, price.input)
            + written * _or(price.cache_write, price.input)
            + (usage.completion_tokens - reasoning) * price.output
            + reasoning * _or(price.reasoning, price.output)
        )
        return math.ceil(1000 * microdollars)

    def unreported(self, usage: Usage) -> int:
        """The most that cache writes could add to `cost`, if the usage does not count them."""
        if usage.cache_write_tokens is not None:
            return 0
        all_written = replace(usage, cache_write_tokens=usage.prompt_tokens - (usage.cached_tokens or 0))
        return max(0, self.cost(all_written) - self.cost(usage))

    def ceiling(self, prompt_tokens: int, max_output: int) -> int:
        """Every token at the dearest rate that could apply to it, and a reply of full length."""
        return max(
            math.ceil(
                1000 * prompt_tokens * max(price.input, price.cached_input or 0, price.cache_write or 0)
                + 1000 * max_output * max(price.output, price.reasoning or 0)
            )
            for floor, price in self.tiers.items()
            if floor < prompt_tokens
        )


def _listed_price(entry: Mapping[str, Any], floors: list[int]) -> Price:
    """The listed price of the last tier in `floors`. A rate that it lacks is that of the tier below."""
    suffixes = ["", *(f"_above_{floor // 1000}k_tokens" for floor in floors)]
    rates = {
        name: Decimal(str(entry[key + suffix])) * 10**6
        for suffix in suffixes
        for name, key in _LISTED_AS.items()
        if entry.get(key + suffix)
    }
    return Price(**rates)


def tariff_of(name: str, model: Model) -> Tariff:
    # Ollama runs a model itself, unless its tag says that it is passed on to Ollama's cloud.
    own_ollama = target_of(model).provider == OLLAMA and not model.api_key_env
    if model.price or not model.litellm or (own_ollama and not model.litellm.endswith("cloud")):
        return Tariff({0: model.price or Price(input=Decimal(0), output=Decimal(0))})
    entry = listed(model.litellm)
    # The list has 0 both for what is free and for what it does not know.
    if not (entry.get(_LISTED_AS["input"]) and entry.get(_LISTED_AS["output"])):
        raise CtxbenchError(
            f"The model `{name}` ({model.litellm}) has no price, so no cap could hold. Add "
            "`price: {input: 0.30, output: 1.20}` in USD per million tokens, or `price: free`."
        )
    floors = sorted(
        {int(tier[1]) * 1000 for key in entry if (tier := re.search(r"_above_(\d+)k_tokens$", key))}
    )
    return Tariff({floor: _listed_price(entry, floors[:at]) for at, floor in enumerate([0, *floors])})
