"""A device: limits on a cell, and optionally the machine that has it."""

from typing import Annotated

from pydantic import Field, PositiveInt

from benchmark_tasks.settings import Settings


class Device(Settings):
    context_window: PositiveInt | None = None
    machine: Annotated[str, Field(pattern=r"^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$", max_length=40)] | None = None
