"""The model families that ctxbench converts. Any other would load and talk nonsense, so it is refused.

SmolLM3's chat template is replaced by one that leaves out today's date, so that a prompt is the same on any
day, and that lets llama.cpp read its tool calls.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Family:
    """How to convert a family. `template` names a file here that replaces the model's own chat template."""

    architecture: str
    splitter: str
    mix: str = "Q8_0"
    template: str | None = None


# By model type and vocabulary size, which together tell the tokenizer.
_FAMILIES = {
    ("granitemoehybrid", 100352): Family("granite", "dbrx"),
    ("llama", 49152): Family("llama", "smollm"),
    ("smollm3", 128256): Family("smollm3", "smaug-bpe", "Q4_K_M", "smollm3.jinja"),
}


def family_of(config: Mapping[str, Any]) -> Family:
    family = _FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))
    layers = set(config.get("layer_types", ()))
    plain = layers <= {"attention", "full_attention"} and not config.get("num_local_experts")
    if family is None or not plain or config.get("rope_scaling"):
        raise ValueError(
            "ctxbench converts only SmolLM2, SmolLM3 and the attention-only Granite 4.0 models. "
            "For any other, give a GGUF file or repository"
        )
    return family
