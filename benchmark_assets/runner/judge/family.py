"""Whether a model in a role is kin to one that is compared. Only their names are known."""

import re
from typing import Literal

from benchmark_partitions.models import Model
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import some

# Families whose name may stand anywhere in a model's, or that go by several names.
_FAMILIES = {
    "gpt": r"gpt|^o\d|codex",
    "claude": r"claude|^(opus|sonnet|haiku)",
    "gemini": r"gemini|gemma",
    "llama": r"llama",
    "mistral": r"[a-z]stral|mixtral",
    "qwen": r"qwen|qwq",
    "deepseek": r"deepseek",
    "granite": r"granite",
    "smollm": r"smollm",
    "phi": r"(?<![a-z])phi(?![a-z])",
    "nova": r"(?<![a-z])nova(?![a-z])",
}
_RISKS = {
    "judge": "Judges tend to favour their own family's replies",
    "selector": "What it picks or writes may suit its own family best",
}


def families(model: Model) -> set[str]:
    """The known families that it names, else the first word of its name."""
    name = re.split(r"[/\\]", (model.litellm or model.embedded or "").rstrip("/"))[-1].casefold()
    known = {family for family, pattern in _FAMILIES.items() if re.search(pattern, name)}
    return known or set(re.findall(r"[a-z]+", name)[:1] or [name])


def kinship(study: Study, role: Literal["judge", "selector"]) -> str | None:
    name, compared = study.role(role), study.answering()
    if compared == (name,):
        return f"`{name}` is its own {role}."
    own = families(study.every_model[name])
    if kin := [f"`{other}`" for other in compared if own & families(study.models[other])]:
        return (
            f"The {role} `{name}` is of the same family as {some(kin)}. {_RISKS[role]}. "
            f"Name another as `roles.{role}`."
        )
    return None
