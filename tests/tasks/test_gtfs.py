import csv
import io
from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers import gtfs, obtain
from benchmark_tasks.data.readers.tables.settings import TableSettings
from tasks.feeds import TABLES, shared, write_feed

LINES = [
    "id: route:01 | name: Loop, East | stops: stop:010, stop:11 | short_name: A | updated: 2025-03-04",
    "id: route:2 | name: 7 | stops: stop:11 | updated: 2025-03-04",
    "id: stop:010 | name: Café Hill | routes: route:01 | lat: 40.50361 | lon: -74.45240"
    " | updated: 2025-03-04",
    "id: stop:11 | name: Pier 4 | routes: route:01, route:2 | lat: 40.51200 | lon: -74.46300"
    " | updated: 2025-03-04",
]
STOPS, ROUTES, TIMES = TABLES["stops.txt"], TABLES["routes.txt"], TABLES["stop_times.txt"]


def capture(path):
    return obtain(path, TableSettings())


def lines(path: Path) -> list[str]:
    return [record.text for record in capture(path).records]


def separated(text: str, separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAVED_AS: dict[str, Callable[[str], str]] = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "semicolons and decimal commas": lambda text: separated(text, ";").replace(".", ","),
    "tabs": lambda text: separated(text, "\t"),
    "title and empty rows": lambda text: "Export, May\n\n" + text.replace("\n", "\n,,\n"),
    "trailing commas": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "header in words": lambda text: text.split("\n")[0].replace("_", " ").title() + text[text.index("\n") :],
    "header repeated": lambda text: text + text.split("\n")[0],
}


@pytest.mark.parametrize("name", ["feed", "feed.zip"])
@pytest.mark.parametrize("inside", ["", "export/"])
def test_routes_and_served_stops_list_each_other(tmp_path: Path, name: str, inside: str) -> None:
    assert lines(write_feed(tmp_path / name, inside)) == LINES


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_read_alike_however_they_were_saved(tmp_path: Path, form: str) -> None:
    tables = {name.removesuffix(".txt"): SAVED_AS[form](text) for name, text in TABLES.items()}
    assert lines(write_feed(tmp_path, **tables)) == LINES


def test_a_zip_is_known_by_its_content(tmp_path: Path) -> None:
    assert lines(write_feed(tmp_path / "feed.zip").rename(tmp_path / "download")) == LINES


def test_an_on_demand_trip_serves_no_stop(tmp_path: Path) -> None:
    times = TIMES.replace("stop_id", "stop_id,location_id") + "t2,,zone\n"
    assert lines(write_feed(tmp_path, stop_times=times)) == LINES


@pytest.mark.parametrize(
    ("tables", "day", "dated_by"),
    [
        ({"feed_info": "feed_start_date\n20240102\n"}, "2024-01-02", "feed_info.txt"),
        ({"feed_info": "feed_lang,feed_start_date\nen,\n"}, "2025-03-04", "calendar.txt"),
        ({"calendar": None, "calendar_dates": "date\n20230909\n"}, "2023-09-09", "calendar_dates.txt"),
        ({"calendar": "Start-Date\n20240607\n"}, "2024-06-07", "calendar.txt"),
        ({"calendar": None}, "2000-01-01", "no date"),
    ],
)
def test_records_take_the_feeds_own_date(
    tmp_path: Path, tables: dict[str, str], day: str, dated_by: str
) -> None:
    found = capture(write_feed(tmp_path, **tables))
    assert {record.updated for record in found.records} == {day}
    assert dated_by in found.provenance["dated_by"]
    assert found.provenance["publisher"] == "Café Transit"
    assert found.provenance["left_out"].startswith("1 in stops.txt")


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ("trips", None, "has no trips.txt"),
        ("stops", "", "stops.txt is empty"),
        ("stops", STOPS.replace("stop_lat", "y"), "no column stop_lat"),
        ("stops", STOPS.replace("stop_lon", "stop_lon,Stop Name"), "stop_name is there twice"),
        ("stops", STOPS.encode("cp1252"), "stops.txt is not UTF-8"),
        ("stops", STOPS.encode("utf-16"), "stops.txt is not UTF-8"),
        ("stops", "stop_id\0\0", "not a table"),
        ("stops", STOPS.replace("40.512", "north"), "line 3: stop_lat is 'north'"),
        ("stops", STOPS.replace("40.512", "NaN"), "line 3: stop_lat is 'NaN'"),
        ("stops", STOPS.replace("Pier 4", ""), "line 3: the row has no name"),
        ("stops", STOPS.replace("Pier 4", "Pier, 4"), "line 3: .* put quotes"),
        ("stops", STOPS.replace("Pier 4", '"Pier 4'), "line 3: .* Check the quotes"),
        ("stops", STOPS + "13,Cut of", "line 5: .* do not match the header"),
        ("stops", STOPS + "11,Again,40.5,-74.4\n", "stops.txt, line 5: stop_id '11' is also that of line 3"),
        ("routes", ROUTES + "2,X,Again,\n", "routes.txt, line 4: route_id '2' is also that of line 3"),
        ("routes", ROUTES.replace('"', ""), "line 2: .* put quotes"),
        ("routes", ROUTES + ",X,Extra,\n", "line 4: route_id is empty"),
        ("trips", "route_id,trip_id\n01,t1\n2,t1\n", "line 3: trip 't1' is on two routes"),
        ("trips", "route_id,trip_id\n01,t1\n,t2\n", "line 3: trip_id or route_id is empty"),
        ("stop_times", TIMES + "t9,11\n", "line 6: trip 't9' is not in trips.txt"),
        ("stop_times", TIMES + "t1,\n", "line 6: stop_id is empty"),
        ("calendar", "start_date\n03/04/2025\n", "line 2: .* could be 2025-03-04 or 2025-04-03"),
    ],
)
def test_a_broken_table_is_refused_with_its_place_and_cause(
    tmp_path: Path, table: str, text: str | bytes | None, message: str
) -> None:
    with pytest.raises(CtxbenchError, match=message):
        capture(write_feed(tmp_path, **{table: text}))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone", "does not exist"),
        ("notes.pdf", "is not data that ctxbench reads"),
        ("page.zip", "cannot be unzipped"),
        ("both", "several feeds: bus, rail"),
        ("downloads", "holds may.zip. Give one"),
    ],
)
def test_a_path_that_is_not_one_feed_is_refused(tmp_path: Path, name: str, message: str) -> None:
    (tmp_path / "notes.pdf").write_text("notes")
    (tmp_path / "page.zip").write_text("<html>Not found</html>")
    (tmp_path / "downloads").mkdir()
    write_feed(tmp_path / "downloads" / "may.zip")
    write_feed(write_feed(tmp_path / "both", "bus/"), "rail/")
    with pytest.raises(CtxbenchError, match=message):
        capture(tmp_path / name)


def test_a_table_saved_under_another_ending_is_named(tmp_path: Path) -> None:
    (write_feed(tmp_path) / "stops.txt").rename(tmp_path / "Stops.csv")
    with pytest.raises(CtxbenchError, match=r"If Stops\.csv is that table as CSV, rename it to stops\.txt"):
        capture(tmp_path)


def test_a_table_above_the_size_limit_is_refused(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(gtfs, "MAX_MEGABYTES", 1)
    with pytest.raises(CtxbenchError, match=r"stop_times\.txt is larger than the limit"):
        capture(write_feed(tmp_path / "feed.zip", stop_times=TIMES + "t1,11\n" * 200_000))


def test_a_damaged_zip_gives_a_message_or_the_same_stops_and_routes(tmp_path: Path) -> None:
    whole, rng, refused = write_feed(tmp_path / "feed.zip").read_bytes(), Random(0), 0
    for _ in range(400):
        at = rng.randrange(len(whole))
        damaged = whole[:at] + rng.choice([b"", rng.randbytes(1) + whole[at + 1 :]])
        (tmp_path / "feed.zip").write_bytes(damaged)
        try:
            found = lines(tmp_path / "feed.zip")
        except CtxbenchError:
            refused += 1
        else:
            assert [line.split(" | updated")[0] for line in found] == [
                line.split(" | updated")[0] for line in LINES
            ]
    assert 200 < refused < 400


def test_the_rutgers_feed_gives_55_records() -> None:
    records = {record.id: record for record in capture(shared("data/gtfs/rutgers-2025")).records}
    assert len(records) == 55
    assert records["route:4056"].name == "Penn Station Local"
    assert "route:4056" in records["stop:10054"].refs["routes"]
