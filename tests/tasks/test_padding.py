import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pytest

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.words import words
from tasks.feeds import Home, build, write_feed

SHARES = {"distractor": 0.60, "near_match": 0.20, "older_version": 0.12, "stale_conflict": 0.08}
TRAITS: dict[str, Callable[[Record], object]] = {
    "kind": lambda record: record.kind,
    "ID length": lambda record: len(record.id),
    "first digit": lambda record: record.id.partition(":")[2][0],
    "last digit is even": lambda record: int(record.id[-1]) % 2,
    "words in name": lambda record: len(record.name.split()),
    "digit in name": lambda record: any(map(str.isdigit, record.name)),
    "fields": lambda record: (*record.fields, *record.refs),
    "list length": lambda record: min(5, sum(map(len, record.refs.values()))),
    "decimals": lambda record: len(record.fields.get("lat", "")),
}


@pytest.fixture(scope="module", params=[0, 1])
def home(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Home:
    return build(tmp_path_factory.mktemp("home"), seed=request.param, scales=[250, 1000, 2000])


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_store_keeps_every_real_record_and_pads_to_its_scale_in_the_set_mix(home: Home, at: int) -> None:
    records, labels = home.records(at), home.labels(at)
    assert len(records) == len(labels) == home.manifest.stores[at].scale
    real = sorted((each for each in records if not labels[each.id]["synthetic"]), key=lambda each: each.id)
    assert real == home.real
    kinds = Counter(label["synthetic_kind"] for label in labels.values() if label["synthetic"])
    assert kinds == pytest.approx({kind: share * kinds.total() for kind, share in SHARES.items()}, abs=1)


def test_smaller_stores_nest_in_larger_ones_in_the_same_order(home: Home) -> None:
    for at in (0, 1):
        smaller = home.labels(at)
        assert [record for record in home.records() if record.id in smaller] == home.records(at)
        assert {key for each in home.records(at) for keys in each.refs.values() for key in keys} <= {*smaller}


def test_a_store_depends_on_its_seed_and_not_on_the_other_scales(home: Home, tmp_path: Path) -> None:
    assert (
        build(tmp_path, seed=home.manifest.seed, scales=[1000]).manifest.stores[0] == home.manifest.stores[1]
    )
    assert build(tmp_path, seed=7, scales=[250]).manifest.stores[0].sha256 != home.manifest.stores[0].sha256


def test_every_process_writes_the_same_bytes(tmp_path: Path) -> None:
    script = """
import pathlib, sys
from tasks.feeds import build, write_tasks
path = pathlib.Path(sys.argv[1])
generated = build(path, scales=[600], reworded=True).manifest
file = write_tasks(path, {"question": "juniper st pier?", "answer": []})
own = build(path, scales=[600], tasks=file).manifest
print(generated.stores, generated.tasks_sha256, own.stores)
"""
    command, tests = [sys.executable, "-c", script, str(tmp_path)], Path(__file__).parents[1]
    printed = {
        subprocess.check_output(command, cwd=tests, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1


def test_labels_say_what_each_record_came_from_and_stay_out_of_the_store(home: Home) -> None:
    by_id, labels = {record.id: record for record in home.records()}, home.labels()
    for record in home.padding():
        label = labels[record.id]
        if label["synthetic_kind"] in ("older_version", "stale_conflict"):
            current = by_id[label["superseded_by"]]
            assert (record.name, label["derived_from"]) == (current.name, current.id)
            assert record.updated < current.updated
        else:
            assert label["superseded_by"] is None
            assert (label["derived_from"] in by_id) == (label["synthetic_kind"] == "near_match")
    stored = home.folder.store(home.manifest.stores[-1]).path.read_text(encoding="utf-8")
    assert not any(word in stored for word in ("synthetic", "derived", "superseded", *SHARES))


def test_no_two_things_share_a_name_and_no_two_versions_a_day_or_a_list(home: Home) -> None:
    records, labels = home.records(), home.labels()
    things = [record for record in records if not labels[record.id]["superseded_by"]]
    assert len({words(record.name) for record in things}) == len(things)
    assert len({(record.name, record.updated) for record in records}) == len(records)
    assert len({(record.name, *record.refs.values()) for record in records}) == len(records)


def test_no_current_padding_lists_a_real_record_or_takes_a_real_code(home: Home) -> None:
    real, labels = {record.id for record in home.real}, home.labels()
    codes = {record.fields["short_name"] for record in home.real if "short_name" in record.fields}
    for record in home.padding():
        if not labels[record.id]["superseded_by"]:
            assert real.isdisjoint(key for keys in record.refs.values() for key in keys)
            assert record.fields.get("short_name") not in codes


@pytest.mark.parametrize("trait", TRAITS)
def test_padding_is_spread_like_the_real_records(home: Home, trait: str) -> None:
    real, padding = (Counter(map(TRAITS[trait], records)) for records in (home.real, home.padding()))
    gaps = [abs(real[value] / real.total() - padding[value] / padding.total()) for value in real | padding]
    assert sum(gaps) / 2 < 0.2


def test_no_date_place_position_name_shape_or_long_past_marks_the_real_records(home: Home) -> None:
    real, padding, records = home.real, home.padding(), home.records()
    assert sum(record.updated == real[0].updated for record in padding) == pytest.approx(
        0.8 * len(padding), 0.01
    )
    lats = [float(record.fields["lat"]) for record in real if record.kind == "stop"]
    assert all(min(lats) <= float(each.fields["lat"]) <= max(lats) for each in padding if each.kind == "stop")
    assert {4 * records.index(record) // len(records) for record in real} == {0, 1, 2, 3}
    invented = home.invented_names()
    assert sum(" " not in name for name in invented) > sum(" " not in record.name for record in real)
    storied = [name for name, count in Counter(record.name for record in records).items() if count > 3]
    assert 0.35 < len(invented.intersection(storied)) / len(storied) < 0.65


def test_a_tiny_feed_never_runs_out_of_names_or_ids(tmp_path: Path) -> None:
    home = build(tmp_path / "home", write_feed(tmp_path / "feed"), scales=[3000])
    assert len({record.id.casefold() for record in home.records()}) == 3000
    assert home.disagreements() == []


def test_a_scale_too_small_for_the_tasks_grows_and_warns(tmp_path: Path) -> None:
    home = build(tmp_path, scales=[10])
    assert f"come to {len(home.records())}" in home.manifest.warnings[0]
    assert home.disagreements() == []


def test_a_code_that_repeats_the_id_in_real_records_does_so_in_padding(tmp_path: Path) -> None:
    feed = write_feed(
        tmp_path / "feed",
        routes="route_id,route_short_name,route_long_name\nHL,HL,Hill Loop\nPX,PX,Pier Express\n",
        trips="route_id,trip_id\nHL,t1\nPX,t2\n",
    )
    home = build(tmp_path / "home", feed, scales=[200])
    routes = [each for each in home.padding() if (each.kind, each.updated) == ("route", "2025-03-04")]
    assert sum(each.id == f"route:{each.fields['short_name']}" for each in routes) > 0.7 * len(routes)
