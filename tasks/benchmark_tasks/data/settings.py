"""The base of everything that a study file holds."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from benchmark_tasks.data.errors import nearest
from benchmark_tasks.data.public_sets import PREFIX, require_fetched, set_at, set_name, set_path

SAMPLES = Path(__file__).parents[1] / "samples"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise PydanticCustomError(
                    "unknown_key",
                    "unknown key `{key}`. Did you mean `{nearest}`? The keys here are {valid}",
                    {
                        "key": key,
                        "nearest": nearest(key, cls.model_fields),
                        "valid": ", ".join(cls.model_fields),
                    },
                )
        return given


def _placed(path: Path, folder: Path) -> Path:
    """Resolves a path from a folder. `sample:NAME` ships with ctxbench, and `public:NAME` is fetched."""
    if str(path).startswith(PREFIX):
        return set_path(set_name(str(path)))
    if str(path).startswith("sample:"):
        return SAMPLES / str(path).removeprefix("sample:")
    return (folder / os.path.expanduser(path)).resolve()  # noqa: PTH111 (pathlib raises on a file named ~x)


def located(path: Path, folder: Path) -> Path:
    """Resolves the path of data that is about to be read. A public set must have been fetched."""
    require_fetched([found := _placed(path, folder)])
    return found


def as_stored(path: Path) -> str:
    """A path as a home stores it.

    A sample or a public set keeps its name, since the next release or machine may have it somewhere else.
    """
    if name := set_at(path):
        return PREFIX + name
    return f"sample:{path.relative_to(SAMPLES)}" if path.is_relative_to(SAMPLES) else str(path)


def beside_study(path: Path, info: ValidationInfo) -> Path:
    """Resolves a path in a study, which loads whether or not its data is there."""
    folder: Path = (info.context or {}).get("folder", Path())
    return _placed(path, folder)


StudyPath = Annotated[Path, AfterValidator(beside_study), PlainSerializer(as_stored, when_used="json")]

# `strategies: full` means `[full]`, and an item listed twice is not run twice.
Listed = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
Distinct = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
