"""A device: limits on a cell, and optionally the machine that has it."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer, PositiveInt, model_validator

from benchmark_tasks.data.errors import nearest
from benchmark_tasks.data.settings import Settings

LEAST_MEGABYTES = 16

# Named for their limits and never for a board, since no other processor is emulated.
PRESETS = {
    "1core-512mb": {"cores": 1, "ram": "512MB"},
    "1core-1gb": {"cores": 1, "ram": "1GB"},
    "2core-2gb": {"cores": 2, "ram": "2GB"},
    "4core-4gb": {"cores": 4, "ram": "4GB"},
    "4core-8gb": {"cores": 4, "ram": "8GB"},
    "8core-16gb": {"cores": 8, "ram": "16GB"},
}

_SIZE = re.compile(r"(\d{1,12}(?:\.\d{1,9})?|\.\d{1,9})([kmgt])(?:i?b?|(?:ilo|ega|iga|era)bytes?)")


def megabytes(size: object) -> int:
    """Memory is sold in powers of two, so GB and GiB both mean 1,024 MB."""
    text = "".join(str(size).casefold().split())
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text) if re.match(r"[1-9][\d,]*[km]", text) else text
    if not (found := _SIZE.fullmatch(re.sub(r",(?=\d\d?[a-z])", ".", text))):
        raise ValueError("write a size with its unit, such as 512MB or 1.5GB")
    amount = round(float(found[1]) * 1024 ** ("kmgt".index(found[2]) - 1))
    if amount < LEAST_MEGABYTES:
        raise ValueError(f"that is {amount} MB, and the least is {LEAST_MEGABYTES} MB. Check the unit")
    return int(amount)


Megabytes = Annotated[int, BeforeValidator(megabytes), PlainSerializer(lambda amount: f"{amount}MB")]


class Device(Settings):
    cores: Annotated[int, Field(gt=0, le=4096)] | None = Field(
        default=None, description="Logical cores, and an embedded model's threads. Else all."
    )
    ram: Megabytes | None = Field(
        default=None, description="Such as 512MB or 1.5GB, from 16MB. GB and GiB are both 1,024 MB. Else all."
    )
    context_window: PositiveInt | None = Field(
        default=None, description="Tokens for prompt and reply together. Else the model's."
    )
    machine: Annotated[str, Field(pattern=r"^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$", max_length=40)] | None = (
        Field(default=None, description="The fleet's worker that has the device. Else this machine.")
    )

    @model_validator(mode="before")
    @classmethod
    def _preset(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if (name := given.casefold()) not in PRESETS:
            raise ValueError(
                f"there is no such preset. Did you mean `{nearest(name, PRESETS)}`? The presets are "
                f"{', '.join(PRESETS)}. Or give limits, as in {{cores: 1, ram: 1GB}}"
            )
        return PRESETS[name]

    @property
    def workshop(self) -> str:
        """Devices with the same one prepare alike, and so share indexes. Empty for this machine, whole."""
        parts = (self.machine, self.cores and f"{self.cores}core", self.ram and f"{self.ram}mb")
        return "+".join(part for part in parts if part)


def _by_name(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given
    listed = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return {name.casefold(): name for name in names} if listed else given


# `devices: [1core-1gb, 2core-2gb]` gives each preset its own name.
ListedPresets = BeforeValidator(_by_name)
