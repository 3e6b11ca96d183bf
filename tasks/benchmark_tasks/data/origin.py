"""Where data comes from: a path, or a live source, which is loaded only when a study names it."""

import re
from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.settings import Listed, Settings, as_stored, beside_study

Seconds = Annotated[float, Field(gt=0, le=86_400)]


def _checked_cron(text: str) -> str:
    """Checks a schedule when the study is read. Dagster would refuse it only when the UI loads."""
    from cronsim import CronSim, CronSimError

    schedule = " ".join(text.lower().split())
    if schedule in ("@hourly", "@daily", "@weekly", "@monthly"):
        return schedule
    cure = 'Write minute, hour, day, month and weekday in quotes, as in "0 6 * * *"'
    if schedule.count(" ") != 4:
        raise ValueError(f"a schedule has five fields. {cure}")
    # Dagster reads these otherwise than cronsim, or not at all: `5/10`, `5L`, `LW` and `1#2`.
    if re.search(r"#|(?<![a-z])l|(^|[ ,])\w+/|/\w+[^\w ,]", schedule):
        raise ValueError(f"a schedule takes values, ranges and steps such as `*/5` only. {cure}")
    try:
        CronSim(schedule, datetime.min)
    except CronSimError as error:
        raise ValueError(f"the schedule has a {str(error).lower()}. {cure}") from None
    return schedule


Cron = Annotated[str, AfterValidator(_checked_cron)]


class Live(Settings, ABC):
    """What every live source has: a schedule, the losses that are usual, and a name that holds no secret."""

    source: str = Field(description="The kind of live source.")
    schedule: Cron = Field(
        default="0 6 * * *", description="When the UI fetches the source, as a cron expression in UTC."
    )
    max_shrink: Annotated[float, Field(ge=0, le=1)] = Field(
        default=0.3, description="The share of its records that a refresh may lose without being held back."
    )
    optional: Annotated[tuple[str, ...], Listed] = Field(
        default=(), description="Columns that may come and go without holding a refresh back."
    )

    @abstractmethod
    def fetch(self) -> Capture | Table:
        """All of the data, or a `CtxbenchError`. Never a part."""

    @abstractmethod
    def __str__(self) -> str:
        """Snapshots are kept under this name, so it differs wherever the settings ask for other data."""


LIVE_SOURCES = Catalog[type[Live]](
    "live source",
    {
        "passio": "benchmark_tasks.data.live.passio:Passio",
        "gtfs": "benchmark_tasks.data.live.gtfs:LiveGtfs",
        "meteostat": "benchmark_tasks.data.live.meteostat:Meteostat",
        "news": "benchmark_tasks.data.live.news:LiveNews",
        "sensors": "benchmark_tasks.data.live.sensors:Sensors",
        "json": "benchmark_tasks.data.live.json_api:JsonApi",
    },
)


def _path_or_live(given: Any, info: ValidationInfo) -> Path | Live:
    if isinstance(given, Live):
        return given
    if isinstance(given, dict):
        if "source" not in given:
            raise ValueError(f"a live source needs `source`, which is one of {', '.join(LIVE_SOURCES.paths)}")
        name = str(given["source"]).casefold()
        try:
            return LIVE_SOURCES.load(name).model_validate({**given, "source": name})
        except CtxbenchError as error:
            raise ValueError(str(error)) from None
    if not isinstance(given, str | Path):
        raise ValueError("give one path, or a live source such as {source: passio, system: 1268}")
    if re.match(r"https?:/", str(given), re.I):
        raise ValueError('say what the address holds, as in {source: gtfs, url: "..."}. Or use news or json')
    return beside_study(Path(given), info)


def _stored(data: Path | Live, info: SerializationInfo) -> object:
    if isinstance(data, Live):
        return data.model_dump(mode=info.mode)
    return as_stored(data) if info.mode_is_json() else data


Data = Annotated[Path | Live, PlainValidator(_path_or_live), PlainSerializer(_stored)]
