"""Each live source through its real client. Every address here is a loopback server's."""

import gzip
import json
import logging
import os
import tempfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psutil
import pytest
from pydantic import TypeAdapter

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Data
from benchmark_tasks.data.readers.gtfs import Gtfs
from benchmark_tasks.data.readers.tables.settings import TableSettings
from tasks.feeds import write_feed
from web import Send, Site, item, meteostat, passio, passio_replies, rss, weather

KEY = "s3cret/key-0123456789"
PARTS = {"data": {"parts": [{"id": "007", "name": "Pump", "mass": 1.5}, {"id": "NA", "name": "Seal"}]}}


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as site:
        yield site


def zipped(**tables):
    with tempfile.TemporaryDirectory() as folder:
        return write_feed(Path(folder) / "feed.zip", **tables).read_bytes()


ANSWERS = {
    "passio": passio(*passio_replies()),
    "gtfs": lambda _: zipped(),
    "meteostat": meteostat,
    "news": lambda _: rss(item("a", "Quay shut"), item("b", "Quay open")),
    "json": lambda _: json.dumps(PARTS).encode(),
}


def live(name, site, **more):
    settings = {
        "passio": {"system": 77},
        "meteostat": {
            "station": "0072a",
            "start": "2023-12-30",
            "end": "2024-01-02",
            "url": site.url + "/daily/{year}/{station}.csv.gz",
        },
        "json": {"rows": "data.parts"},
    }.get(name, {})
    return TypeAdapter(Data).validate_python(
        {"source": name, "url": site.url, "timeout": 5, **settings, **more}
    )


def half(body):
    return body[: len(body) // 2]


FAULTS = {
    "server error": (lambda body: Send(body, 500), "answered 500"),
    "not found": (lambda body: Send(body, 404), "answered 404"),
    "part of a range": (lambda body: Send(body, 206), "answered 206"),
    "empty": (lambda _: Send(), "is empty"),
    "a web page": (lambda _: b"<html><body>Sign in to the wifi</body></html>", "not|cannot"),
    "hangs up": (lambda body: Send(half(body), length=len(body)), "cut off"),
    "ends early": (half, "cut off|cannot be unzipped"),
    "gzip ends early": (
        lambda body: Send(gzip.compress(body)[:-6], headers={"Content-Encoding": "gzip"}),
        "cut off",
    ),
    "stalls": (lambda body: Send(half(body), length=len(body), then="stall"), "no whole reply came"),
    "too large": (lambda body: Send(body, length=2**31), "larger than the limit"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ANSWERS)
def test_a_bad_reply_is_an_error_even_after_a_good_one(site, name, fault):
    spoil, message = FAULTS[fault]
    first = {"passio": "getRoutes", "meteostat": "/2023/"}.get(name, "no such path")
    site.answer = lambda asked: (lambda whole: whole if first in asked.path else spoil(whole))(
        ANSWERS[name](asked)
    )
    source = live(name, site, timeout=0.4 if fault == "stalls" else 5)
    with pytest.raises(CtxbenchError, match=message) as raised:
        source.fetch()
    assert str(raised.value).startswith(str(source))


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({}, lambda request: request.headers["Authorization"] == f"Bearer {KEY}"),
        ({"api_key_header": "X-Api-Key"}, lambda request: request.headers["X-Api-Key"] == KEY),
        ({"api_key_param": "k"}, lambda request: request.path == "/?page=1&k=s3cret%2Fkey-0123456789"),
    ],
)
def test_a_key_is_sent_to_its_server_alone_and_kept_nowhere(site, monkeypatch, caplog, settings, sent):
    caplog.set_level(logging.INFO)
    source = live("json", site, url=f"{site.url}/?page=1", rows=None, api_key_env="PARTS_KEY", **settings)
    with pytest.raises(CtxbenchError, match="holds no key"):
        source.fetch()
    monkeypatch.setenv("PARTS_KEY", KEY)
    with Site(lambda _: json.dumps([{"id": 1, "link": f"/1?k={KEY}"}]).encode()) as other:
        site.always(Send(status=307, headers={"Location": other.url}))
        table = source.fetch()
    assert sent(*site.requests) and table.rows == [{"id": "1", "link": "/1?k=[key]"}]
    assert (
        "s3cret"
        not in f"{other.requests[0].path} {other.requests[0].headers} {table} {source!r} {caplog.text}"
    )


def test_secrets_in_an_address_stay_out_of_names_and_messages(site):
    site.always(Send(b"hunter2", 401))
    host = site.url.removeprefix("http://")
    paths = ("feed?token=hunter2", "feed?token=hunter3", "f/hunter2abcdefghijklmnopq.xml", "feed;id=hunter2")
    urls = [f"http://me:hunter2@{host}/feed", *(f"{site.url}/{path}" for path in paths)]
    sources = [live("news", site, url=url) for url in urls]
    assert len(set(map(str, sources))) == len(urls)
    for source in sources:
        with pytest.raises(CtxbenchError, match="401") as raised:
            source.fetch()
        assert "hunter" not in str(raised.value) and host in str(raised.value)
    assert site.requests[0].headers["Authorization"] == "Basic bWU6aHVudGVyMg=="


def test_passio_gives_routes_and_served_stops_in_either_layout(site):
    routes, stops = passio_replies()
    site.answer = passio(routes, stops)
    records = {record.id: record for record in live("passio", site).fetch().records}
    assert set(records) == {"route:1", "route:2", *(f"stop:{key}" for key in range(101, 108))}
    assert records["route:1"].text == (
        "id: route:1 | name: Harbour Loop | stops: stop:101, stop:102, stop:103, stop:104, stop:105 "
        "| short_name: H"
    )
    assert records["stop:105"].refs == {"routes": ("route:1", "route:2")}
    assert records["stop:105"].fields == {"lat": "40.10500", "lon": "-74.50000"}
    site.answer = passio({"all": routes[::-1]}, {**stops, "error": ""})
    assert {record.id: record for record in live("passio", site).fetch().records} == records


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda routes, stops: routes.clear(), "no routes or no stops"),
        (lambda routes, stops: stops.update(stops=[], routes=[]), "no routes or no stops"),
        (lambda routes, stops: routes.pop(0), "not listed: 1"),
        (lambda routes, stops: stops["routes"].pop("2"), "no list of stops: 2"),
        (lambda routes, stops: stops["stops"].pop("ID103"), "not listed: 103"),
        (lambda routes, stops: stops["stops"]["ID103"].update(latitude=None), "at stops.ID103.latitude"),
        (lambda routes, stops: stops["routes"]["2"].append("x"), "at routes.2"),
        (lambda routes, stops: stops.update(error="Too many requests"), "answered 'Too many requests'"),
    ],
)
def test_passio_refuses_replies_that_do_not_add_up(site, spoil, message):
    spoil(*(replies := passio_replies()))
    site.answer = passio(*replies)
    with pytest.raises(CtxbenchError, match=message):
        live("passio", site).fetch()


def test_a_fetched_gtfs_feed_equals_the_saved_one(site, tmp_path):
    site.answer = ANSWERS["gtfs"]
    assert live("gtfs", site).fetch() == Gtfs().read(write_feed(tmp_path / "feed"), TableSettings())
    site.always(zipped(trips="route_id,trip_id\n01,t1\n"))
    with pytest.raises(CtxbenchError, match=f"^gtfs at {site.url}, stop_times.txt, line 5"):
        live("gtfs", site).fetch()


def test_news_is_the_same_whenever_and_however_it_is_served(site):
    items = item("a", "Café shut"), item("b", "Quay open")
    site.always(rss(*items))
    first = live("news", site).fetch()
    later = rss(*reversed(items), built="Tue, 04 Mar 2025 08:00:00 GMT").decode().encode("latin-1")
    headers = {"Content-Encoding": "gzip", "Content-Type": "application/rss+xml; charset=iso-8859-1"}
    site.always(Send(gzip.compress(later), headers=headers))
    assert live("news", site).fetch() == first
    assert {record.name for record in first.records} == {"Café shut", "Quay open"}


def test_json_gives_the_rows_at_the_path(site):
    site.always(json.dumps(PARTS).encode())
    table = live("json", site).fetch()
    assert table.rows == [
        {"id": "007", "name": "Pump", "mass": "1.5"},
        {"id": "NA", "name": "Seal", "mass": ""},
    ]
    assert "warning" not in table.provenance


@pytest.mark.parametrize(
    ("body", "rows", "message"),
    [
        (b'{"data": {"parts": []}}', "data.parts", "holds no rows"),
        (b"[]", None, "holds no rows"),
        (b"null", None, "holds no rows"),
        (b'{"parts": [{"id": 7}]}', "data.parts", "no list of objects at `data.parts`"),
        (b'{"parts": [{"id": 7}]}', None, "has the keys parts. Set `rows`"),
        (b"[" * 100_000, None, "nested deeper than the limit of 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json_without_rows_is_refused(site, body, rows, message):
    site.always(body)
    with pytest.raises(CtxbenchError, match=message):
        live("json", site, rows=rows).fetch()


def test_meteostat_spans_years_and_keeps_no_cache(site):
    site.answer = meteostat
    table = live("meteostat", site).fetch()
    assert table.columns == ("date", "mean temperature (°C)", "humidity (%)")
    assert [tuple(row.values()) for row in table.rows] == [
        ("2023-12-30", "30.5", "60"),
        ("2023-12-31", "31.5", "60"),
        ("2024-01-01", "1.5", "60"),
        ("2024-01-02", "2.5", "60"),
    ]
    site.answer = lambda request: Send(meteostat(request), headers={"Content-Encoding": "gzip"})
    assert live("meteostat", site).fetch() == table and len(site.requests) == 4


def test_meteostat_leaves_out_forecasts_and_days_that_are_not_over(site):
    today = datetime.now(UTC).date()
    days = [today - timedelta(back) for back in (4, 3, 2, 1)]
    sources = {days[1]: "dwd_mosmix", days[2]: "metar metno_forecast"}

    def answer(request):
        year = int(request.path.split("/")[2])
        return gzip.compress(weather(date(year, 1, 1), date(year, 12, 31), sources))

    site.answer = answer
    table = live("meteostat", site, start=days[0], end=None).fetch()
    assert [row["date"] for row in table.rows] == [str(days[0]), str(days[3])]
    assert "2 of the days have no observation" in table.provenance["warning"]


MARCH = weather(date(2024, 3, 1), date(2024, 3, 31))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "does not hold that year's days"),
        (MARCH.splitlines()[0], "does not hold that year's days"),
        (MARCH.replace(b"2024", b"2023"), "does not hold that year's days"),
        (MARCH[:-12], "line 32 is cut off"),
        (MARCH.replace(b",7.5,", b",warm,"), "line 8 is cut off, or is not daily weather"),
        (weather(date(2024, 3, 1), date(2024, 3, 29)), "stops on 2024-03-29"),
        (weather(date(2024, 3, 3), date(2024, 3, 31)), "starts on 2024-03-03"),
        (MARCH.replace(b"ghcnd", b"dwd_mosmix"), "no observations"),
        (MARCH + MARCH.splitlines()[1], "finds no weather"),
        (bytes(6 * 2**20), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_meteostat_refuses_a_whole_file_with_part_of_the_data(site, text, message):
    site.always(gzip.compress(text))
    with pytest.raises(CtxbenchError, match=message):
        live("meteostat", site, start="2024-03-01", end="2024-03-31").fetch()


def test_meteostat_follows_the_packages_own_endpoint(site, monkeypatch):
    from meteostat import config

    site.answer = meteostat
    monkeypatch.setattr(config, "daily_endpoint", site.url + "/daily/{year}/{station}.csv.gz")
    assert len(live("meteostat", site, url=None).fetch().rows) == 4


def test_sensors_read_this_machine_and_skip_what_it_lacks(monkeypatch):
    monkeypatch.delattr(psutil, "sensors_temperatures", raising=False)
    monkeypatch.setattr(psutil, "disk_io_counters", lambda: os.stat(""))  # noqa: PTH116
    table = TypeAdapter(Data).validate_python({"source": "sensors", "seconds": 2}).fetch()
    assert table.columns[:3] == ("time", "CPU use (%)", "memory used (MB)")
    assert not [name for name in table.columns if "disk" in name or "temperature" in name]
    for row in table.rows:
        assert abs(datetime.now(UTC) - datetime.fromisoformat(row["time"] + "Z")) < timedelta(minutes=1)
        assert 0 <= float(row["CPU use (%)"]) <= 100
        assert 0 < float(row["memory used (MB)"]) < psutil.virtual_memory().total / 1e6
