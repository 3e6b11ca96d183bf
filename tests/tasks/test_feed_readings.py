"""A news item has its own date, and an on-demand route its stops."""

from pathlib import Path

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.gtfs import Gtfs
from benchmark_tasks.data.readers.news import read_feed
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.record import UNDATED


def days(*written: str, order: str | None = None) -> list[str]:
    items = (f"<item><title>{at}</title><pubDate>{text}</pubDate></item>" for at, text in enumerate(written))
    feed = f'<rss version="2.0"><channel><pubDate>1 Dec 2025</pubDate>{"".join(items)}</channel></rss>'
    records = read_feed(feed.encode(), "feed", dates=order).records
    return [item.updated for item in sorted(records, key=lambda item: item.name)]


@pytest.mark.parametrize(
    "written",
    [
        "2025/6/29 15:07:41",
        "2025-6-29",
        "2025.06.29 15:07",
        "2025年6月29日 15:07",
        "Sun, 29 Jun 2025 15:07:41 GMT",
        "Sat, 28 Jun 2025 22:07 EDT",
        "2025-06-30T01:07:41+09:00",
        "20250629T150741Z",
        "June 29, 2025 3:07 PM",
        "Sun, 06/29/2025 - 15:07",
        "29.06.2025",
        "1751209661",
    ],
)
def test_an_item_has_the_day_that_it_gives(written: str) -> None:
    assert days(written) == ["2025-06-29"]


@pytest.mark.parametrize("written", ["", "soon", "2025", "2025/13/45", "0001-01-01T00:00:00+09:00"])
def test_an_item_with_no_day_is_given_none(written: str) -> None:
    assert days(written) == [UNDATED]


def test_day_or_month_first_is_settled_by_another_item_or_by_the_setting() -> None:
    assert days("03/06/2025", "29/06/2025") == ["2025-06-03", "2025-06-29"]
    assert days("03/06/2025", order="month-first") == ["2025-03-06"]
    with pytest.raises(CtxbenchError, match=r"could be 2025-03-06 or 2025-06-03.*dates"):
        days("03/06/2025")


@pytest.mark.parametrize(
    "times",
    ["trip_id,stop_id,location_group_id\nT,,G\nZ,,H", "trip_id,location_group_id,location_id\nT,G,\nZ,,z"],
)
def test_an_on_demand_route_serves_the_stops_of_its_group(tmp_path: Path, times: str) -> None:
    tables = {
        "routes": "route_id,route_long_name\nR,Dial a Ride\nA,Anywhere",
        "stops": "stop_id,stop_name,stop_lat,stop_lon\nS1,Mill,1,1\nS2,Town Hall,2,2\nS3,Clinic,3,3",
        "trips": "route_id,trip_id\nR,T\nA,Z",
        "location_group_stops": "location_group_id,stop_id\nG,S2\nG,S3",
        "stop_times": times,
    }
    for name, text in tables.items():
        (tmp_path / f"{name}.txt").write_text(text)
    capture = Gtfs().read(tmp_path, TableSettings())
    assert [record.name for record in capture.records] == ["Dial a Ride", "Anywhere", "Town Hall", "Clinic"]
    assert '"stop:S2","stop:S3"' in capture.records[0].to_json().replace(" ", "")
    assert "do not show: route:A" in capture.provenance["warning"]
