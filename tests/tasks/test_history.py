import csv
import io
import zipfile
from collections import Counter
from datetime import date, timedelta
from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.history import GONE, merge
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.versions import Versions
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.suites.records.generate import BEHAVIOURS, OVER_TIME
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.suite import Version
from tasks.example_tables import parts, write_csv
from tasks.feeds import build, shared, write_feed


def part(key, name, price, day=UNDATED):
    return Record(f"part:{key}", "part", name, day, {"price": price})


def item(key, text, day):
    return Record(f"item:{key}", "item", key, day, {"text": text})


def test_a_change_becomes_a_version_and_a_dropped_thing_says_so():
    merged = merge(
        [
            ("2025-01-01", [part(1, "Nut", "1"), part(2, "Bolt", "5"), part(3, "Pin", "2")]),
            ("2025-02-01", [part(1, "Nut", "1"), part(2, "Bolt", "6")]),
        ]
    )
    assert [(each.id, each.updated, each.fields) for each in merged] == [
        ("part:1", "2025-01-01", {"price": "1"}),
        ("part:2", "2025-02-01", {"price": "6"}),
        ("part:2/2025-01-01", "2025-01-01", {"price": "5"}),
        ("part:3", "2025-02-01", GONE),
        ("part:3/2025-01-01", "2025-01-01", {"price": "2"}),
    ]


def test_news_keeps_its_dates_and_outlives_its_feed_and_an_edit_is_dated_by_its_capture():
    first = [item("a", "x", "2025-01-02"), item("b", "y", "2025-01-03")]
    second = [item("b", "z", "2025-01-03"), item("c", "w", "2025-01-03")]
    assert [(each.id, each.updated) for each in merge([("2025-01-04", first), ("2025-01-09", second)])] == [
        ("item:a", "2025-01-02"),
        ("item:b", "2025-01-09"),
        ("item:b/2025-01-03", "2025-01-03"),
        ("item:c", "2025-01-03"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_the_merged_records_give_back_the_last_capture_of_every_day(seed):
    """Things change, go, come back, swap IDs and share names, on days that may be the same."""
    rng, day, captures = Random(seed), date(2025, 1, 1), []
    for _ in range(6):
        day += timedelta(rng.choice((0, 1, 9)))
        keys = rng.sample(range(5), rng.randint(1, 4))
        captures.append((str(day), [part(key, rng.choice("ABCD"), rng.choice("12")) for key in keys]))
    merged = merge(captures)
    assert len({record.id for record in merged}) == len(merged)
    assert {(each.id, each.name) for each in captures[-1][1]} <= {(each.id, each.name) for each in merged}
    for day, records in dict(captures).items():
        begun = [record for record in merged if record.updated <= day]
        held = [
            one for one in begun if not any(b.name == one.name and b.updated > one.updated for b in begun)
        ]
        assert {
            (each.id.partition("/")[0], each.name, each.fields["price"])
            for each in held
            if each.fields != GONE
        } == {(each.id, each.name, each.fields["price"]) for each in records}


def test_snapshots_are_merged_only_when_the_suite_asks(tmp_path):
    def version(day, price):
        snapshot = Snapshot(
            sha256=price, source="", captured_at=f"{day}T09:00:00+00:00", counts={}, provenance={}
        )
        return Version(snapshot, [part(1, "Nut", price)])

    old, new = version("2025-01-01", "1"), version("2025-03-01", "2")
    plain, kept = (RecordsSuite(kind="records", data=tmp_path, history=wanted) for wanted in (False, True))
    assert plain.with_history(new, [old]) == kept.with_history(new, []) == new.records
    assert [each.updated for each in kept.with_history(new, [old])] == ["2025-03-01", "2025-01-01"]


def test_history_with_no_change_yet_says_that_its_versions_are_synthetic(tmp_path):
    home = build(tmp_path, history=True, scales=[250])
    assert "use synthetic versions. Only a day's last state is kept" in home.manifest.warnings[0]
    assert not any(task.derivation for task in home.tasks)


def assert_only_real_past(home):
    assert home.disagreements() == []
    assert Counter(task.behaviour for task in home.tasks).keys() == BEHAVIOURS.keys()
    assert any("real history only" in warning for warning in home.manifest.warnings)
    labels = home.labels()
    assert {each.name for each in home.real}.isdisjoint(each.name for each in home.padding())
    for task in (each for each in home.tasks if each.behaviour in OVER_TIME):
        assert task.traps
        assert task.derivation == {"history": "real"}
        assert not any(labels[key]["synthetic"] for key in (*task.evidence, *task.traps))


def test_a_folder_of_dated_tables_is_asked_about_what_changed(tmp_path):
    (folder := tmp_path / "lists").mkdir()
    old = parts(30)
    new = [{**row, "in_stock": "9999"} for row in old[:10]] + old[12:]
    write_csv(folder / "parts-2025-01-10.csv", old)
    write_csv(folder / "parts_20250301.csv", new)
    home = build(tmp_path / "home", folder, scales=[300])
    assert_only_real_past(home)
    stock = {row["name"]: row["in_stock"] for row in old}
    asked = [task for task in home.tasks if task.ask.shape in ("value_on", "value_now")]
    assert len(asked) >= 4
    for task in asked:
        assert task.answer == (stock[task.ask.names[0]] if task.ask.dates else "9999",)


@pytest.mark.parametrize(
    ("extra", "problem"),
    [("latest.zip", "no date is in the name of latest.zip"), ("20250101.zip", "are of one day")],
)
def test_a_version_that_cannot_be_placed_is_refused(tmp_path, extra, problem):
    (folder := tmp_path / "feeds").mkdir()
    for name in ("2025-01-01.zip", "2025-02-01.zip", extra):
        write_feed(folder / name)
    with pytest.raises(CtxbenchError, match=problem):
        build(tmp_path / "home", folder)


def test_a_row_that_a_version_leaves_out_is_warned_of(tmp_path):
    for day, last in (("2025-01-01", "A3,Nut,2,extra\n"), ("2025-02-01", "")):
        (tmp_path / f"parts-{day}.csv").write_text(f"id,name,price\nA1,Bolt,1\nA2,Screw,3\nA4,Pin,4\n{last}")
    warning = Versions().read(tmp_path, TableSettings(ragged="skip")).provenance["warning"]
    assert "parts-2025-01-01.csv" in warning and "Left out" in warning


def links(file):
    """The first day of a feed, and the IDs that each name lists, read without the product's code."""
    with zipfile.ZipFile(file) as archive:

        def rows(name):
            member = next(each for each in archive.namelist() if each.rpartition("/")[2] == name)
            return list(csv.DictReader(io.StringIO(archive.read(member).decode("utf-8-sig"))))

        route_of = {row["trip_id"]: row["route_id"] for row in rows("trips.txt")}
        pairs = {(route_of[row["trip_id"]], row["stop_id"]) for row in rows("stop_times.txt")}
        listed = {}
        for row in rows("stops.txt"):
            own = {f"route:{route}" for route, stop in pairs if stop == row["stop_id"]}
            listed.setdefault(row["stop_name"].strip(), set()).update(own)
        for row in rows("routes.txt"):
            own = {f"stop:{stop}" for route, stop in pairs if route == row["route_id"]}
            listed[row["route_long_name"].strip()] = own
        return date.fromisoformat(rows("feed_info.txt")[0]["feed_start_date"]).isoformat(), listed


def test_answers_from_six_real_feeds_agree_with_the_zips(tmp_path):
    folder = shared("data/gtfs/ucsc")
    feeds = dict(map(links, folder.glob("*.zip")))
    home = build(tmp_path, folder, scales=[700], tasks_per_behaviour=20)
    assert_only_real_past(home)
    asked = [task for task in home.tasks if task.ask.shape in ("refs_on", "refs_now", "added")]
    assert len(asked) >= 20
    for task in asked:
        days = task.ask.dates or (task.asked_at,)
        lists = [feeds[max(start for start in feeds if start <= day)][task.ask.names[0]] for day in days]
        assert set(task.answer) == (lists[1] - lists[0] if task.ask.shape == "added" else lists[0])
