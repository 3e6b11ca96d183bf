"""Tasks that act. A scenario is a run of tasks that share a workspace, and what an attempt does is graded."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

EffectKind = Literal["file", "api", "job", "note"]
Ability = Literal["text", "tools", "memory"]


class Wanted(BaseModel, frozen=True):
    """An effect that a task asks for, and the values that its content must hold."""

    kind: EffectKind
    target: str
    holds: tuple[str, ...] = ()


class Part(BaseModel, frozen=True):
    """A task's part in its scenario. `files` join the workspace, and `served` is what its API answers.

    The rest are labels. `tools` are those that a good attempt calls, and `requires` is what no attempt can
    pass without. A turn that only tells the agent something is not `scored`.
    """

    files: Mapping[str, str] = {}
    served: Mapping[str, str] = {}
    wanted: tuple[Wanted, ...] = ()
    tools: tuple[str, ...] = ()
    requires: tuple[Ability, ...] = ()
    scored: bool = True
