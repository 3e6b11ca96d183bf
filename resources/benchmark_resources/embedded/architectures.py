"""The model families that ctxbench converts. Any other would load and talk nonsense, so it is refused."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Family:
    architecture: str
    splitter: str


# By model type and vocabulary size, which together tell the tokenizer.
_FAMILIES = {
    ("granitemoehybrid", 100352): Family("granite", "dbrx"),
    ("llama", 49152): Family("llama", "smollm"),
}


def family_of(config: Mapping[str, Any]) -> Family:
    family = _FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))
    plain = set(config.get("layer_types", ())) <= {"attention"} and not config.get("num_local_experts")
    if family is None or not plain or config.get("rope_scaling"):
        raise ValueError(
            "ctxbench converts only SmolLM2 and the attention-only Granite 4.0 models. "
            "For any other, give a GGUF file or repository"
        )
    return family
