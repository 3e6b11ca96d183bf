"""A station's daily weather from Meteostat, without forecasts.

The package downloads with no time-out, keeps what it got, and answers a server's error with the years that
did arrive. So each year's file is downloaded and checked here, and the package reads that copy.
"""

import csv
import gzip
import io
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from benchmark_tasks.data.dates import parse_date
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live.address import Url, public
from benchmark_tasks.data.live.web import Web, gunzip
from benchmark_tasks.data.origin import Live, Seconds
from benchmark_tasks.data.readers.tables.table import Table

MAX_MEGABYTES = 5
FIRST_YEAR = 1800
PUBLISHED_WITHIN = timedelta(days=7)
COLUMNS = {
    "temp": "mean temperature (°C)",
    "tmin": "minimum temperature (°C)",
    "tmax": "maximum temperature (°C)",
    "rhum": "humidity (%)",
    "prcp": "precipitation (mm)",
    "snwd": "snow depth (cm)",
    "wspd": "wind speed (km/h)",
    "wpgt": "peak gust (km/h)",
    "pres": "air pressure (hPa)",
    "tsun": "sunshine (min)",
    "cldc": "cloud cover (oktas)",
}


def _station(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]{1,16}", text):
        raise ValueError("give the station's Meteostat ID, such as 72502")
    return text.upper()


def _template(url: str) -> str:
    if "{year}" not in url:
        raise ValueError('the address needs {year}, as in "https://host/daily/{year}/{station}.csv.gz"')
    return url


Day = Annotated[date, BeforeValidator(lambda given: parse_date(given) if isinstance(given, str) else given)]


@contextmanager
def _reading_from(file: Path) -> Iterator[None]:
    from meteostat import config
    from meteostat.providers.meteostat import daily

    log = logging.getLogger("meteostat")
    was = daily.ENDPOINT, config.cache_enable, config.include_model_data, log.disabled
    daily.ENDPOINT = str(file).replace("{", "{{").replace("}", "}}")
    # Its own filter of forecasts lets through a day that mixes them with observations.
    config.cache_enable, config.include_model_data, log.disabled = False, True, True
    try:
        yield
    finally:
        daily.ENDPOINT, config.cache_enable, config.include_model_data, log.disabled = was


def _days_in(body: bytes, year: int, where: str) -> list[date]:
    """pandas would fill a short row with blanks, and the package would blank what is not a number."""
    lines = csv.reader(io.StringIO(body.decode(errors="replace"), newline=""))
    days = []
    try:
        header = next(lines, [])
        for cells in filter(None, lines):
            row = dict(zip(header, cells, strict=True))
            days.append(date(int(row["year"]), int(row["month"]), int(row["day"])))
            for name in COLUMNS:
                float(row.get(name) or 0)
    except (ValueError, KeyError, OverflowError, csv.Error):
        problem = f"line {lines.line_num} is cut off, or is not daily weather"
        raise CtxbenchError(f"{where}: {problem}. Try again later.") from None
    if not days or any(day.year != year for day in days):
        raise CtxbenchError(f"{where}: the reply does not hold that year's days. Try again later.")
    return days


def _observed(station: str, year: int, body: bytes, where: str) -> dict[date, dict[str, str]]:
    import meteostat
    import pandas as pd
    from meteostat.core.providers import provider_service
    from meteostat.enumerations import Grade

    modelled = {
        each.id for each in provider_service.providers if each.grade in (Grade.FORECAST, Grade.ANALYSIS)
    }
    with tempfile.TemporaryDirectory() as folder, _reading_from(file := Path(folder) / "year.csv.gz"):
        file.write_bytes(gzip.compress(body, 1))
        series = meteostat.daily(meteostat.Station(id=station), date(year, 1, 1), date(year, 12, 31))
        frame: Any = series.fetch(sources=True)
    if frame is None or frame.empty:
        raise CtxbenchError(f"{where}: the meteostat package finds no weather in the reply. Try again later.")
    return {
        moment.date(): {
            name: str(row[name])
            for name in COLUMNS
            if not pd.isna(row.get(name)) and modelled.isdisjoint(str(row[f"{name}_source"]).split())
        }
        for moment, row in frame.to_dict("index").items()
    }


class Meteostat(Live):
    station: Annotated[str, AfterValidator(_station)] = Field(description="The Meteostat station's ID.")
    start: Day = Field(description="The first day.")
    end: Day | None = Field(default=None, description="The last day. By default yesterday.")
    url: Annotated[Url, AfterValidator(_template)] | None = Field(
        default=None,
        description="An address that holds {year} and {station}. By default the package's MS_DAILY_ENDPOINT.",
    )
    timeout: Seconds = Field(default=300, description="Seconds for all of a refresh's requests and retries.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not date(FIRST_YEAR, 1, 1) <= self.start <= (self.end or date.max):
            raise ValueError(f"`start` must lie between the year {FIRST_YEAR} and `end`. Correct it")
        return self

    def __str__(self) -> str:
        until, at = f" to {self.end}" if self.end else "", f" at {public(self.url)}" if self.url else ""
        return f"Meteostat station {self.station} from {self.start}{until}{at}"

    def _refuse_short(self, listed: list[date], due: date) -> None:
        """A file that stops early looks just like a station that did."""
        if min(listed) > self.start:
            raise CtxbenchError(
                f"{self}: the data starts on {min(listed)}. If it should, set `start` to that."
            )
        if max(listed) < due:
            raise CtxbenchError(f"{self}: the data stops on {max(listed)}. If it should, set `end` to that.")

    def fetch(self) -> Table:
        from meteostat import config

        today = datetime.now(UTC).date()
        if (end := min(self.end or today, today - timedelta(days=1))) < self.start:
            raise CtxbenchError(f"{self}: no day of that period is over yet. Set an earlier `start`.")
        template, web = self.url or config.daily_endpoint, Web(self.timeout, MAX_MEGABYTES)
        listed: list[date] = []
        observed: dict[date, dict[str, str]] = {}
        for year in range(self.start.year, end.year + 1):
            where = f"{self}, year {year}"
            url = template.replace("{year}", str(year)).replace("{station}", self.station)
            body = (reply := web.request(url, where)).body
            # A server may declare the file's own gzip as the reply's encoding.
            if body.startswith(b"\x1f\x8b") or not reply.was_packed:
                body = gunzip(body, MAX_MEGABYTES, where)
            listed += _days_in(body, year, where)
            observed |= _observed(self.station, year, body, where)
        self._refuse_short(listed, min(end, today - PUBLISHED_WITHIN))
        days = {day: row for day, row in sorted(observed.items()) if row and self.start <= day <= end}
        if not days:
            raise CtxbenchError(f"{self}: there are no observations, forecasts aside. Use another station.")
        filled = [name for name in COLUMNS if any(name in row for row in days.values())]
        provenance = {"format": "Meteostat daily", "publisher": "Meteostat and its providers, CC BY 4.0"}
        if missing := (end - self.start).days + 1 - len(days):
            provenance["warning"] = f"{self}: {missing:,} of the days have no observation, forecasts aside."
        return Table(
            where=str(self),
            title="weather",
            columns=("date", *(COLUMNS[name] for name in filled)),
            rows=[
                {"date": str(day), **{COLUMNS[name]: row.get(name, "") for name in filled}}
                for day, row in days.items()
            ],
            places=list(map(str, days)),
            provenance=provenance,
        )
