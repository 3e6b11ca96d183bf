from pathlib import Path

import pytest
from pydantic import ValidationError

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest
from benchmark_tasks.data.snapshot import Bounds
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.records.suite import RecordsSuite
from tasks.feeds import TABLES, build, write_feed

STOPS = TABLES["stops.txt"]
NO_TIMES = "trip_id,stop_id\n"


@pytest.mark.parametrize(
    ("check", "tables", "message"),
    [
        ("not_empty", {"routes": "route_id\n", "stop_times": NO_TIMES}, "no records"),
        ("not_empty", {"stop_times": NO_TIMES}, "Every list of references is empty"),
        ("references_resolve", {"stops": STOPS.replace("010", "10")}, "missing: stop:010"),
        ("references_resolve", {"trips": "route_id,trip_id\n01,t1\n9,t2\n"}, "missing: route:9"),
        ("coordinates_in_bounds", {"stops": STOPS.replace("40.512", "41.5")}, r"stop:11 \(lat 41.5"),
        ("coordinates_in_bounds", {"stops": STOPS.replace("-74.463", "-740")}, r"stop:11 \(lon -740"),
    ],
)
def test_a_candidate_that_fails_a_check_leaves_the_previous_snapshot(
    tmp_path: Path, check: str, tables: dict[str, str], message: str
) -> None:
    home = build(tmp_path / "home", write_feed(tmp_path / "feed"), scales=[100], bounds={"lat": [40, 41]})
    write_feed(tmp_path / "feed", **tables)
    problems = home.folder.problems(home.suite, home.folder.capture(home.suite))
    assert [name for name, problem in problems.items() if problem] == [check]
    with pytest.raises(CtxbenchError, match=message):
        home.folder.promote(home.suite)
    assert home.folder.snapshot() == home.manifest.snapshot
    assert home.folder.build(home.suite, 0) == home.manifest


def test_a_repeated_id_is_refused_by_its_line_and_by_the_check(tmp_path: Path) -> None:
    home = build(tmp_path / "home", write_feed(tmp_path / "feed"), scales=[100])
    records = home.suite.capture().records
    assert "more than once: stop:11" in home.suite.checks()["unique_ids"]([*records, records[-1]])
    write_feed(tmp_path / "feed", stops=STOPS + "11,Again,40.5,-74.4\n")
    with pytest.raises(CtxbenchError, match=r"stops\.txt, line 5"):
        home.folder.capture(home.suite)
    assert home.folder.snapshot() == home.manifest.snapshot


def test_a_snapshot_holds_its_source_counts_and_hash(tmp_path: Path) -> None:
    snapshot = build(tmp_path / "home", write_feed(tmp_path / "feed"), scales=[100]).manifest.snapshot
    assert (snapshot.source, snapshot.counts) == (str(tmp_path / "feed"), {"route": 2, "stop": 2})
    assert file_digest(tmp_path / "home" / "data" / f"{snapshot.sha256}.jsonl") == snapshot.sha256


def test_the_same_data_gives_the_same_stores_however_it_was_saved(tmp_path: Path) -> None:
    header, *rows = STOPS.splitlines()
    zipped = write_feed(tmp_path / "feed.zip", stops="\r\n".join([header, *reversed(rows)]))
    one, other = (
        build(tmp_path / "home", feed, scales=[100]) for feed in (write_feed(tmp_path / "a"), zipped)
    )
    assert one.manifest.snapshot.sha256 == other.manifest.snapshot.sha256
    assert one.manifest.stores == other.manifest.stores


def test_data_that_comes_back_keeps_its_first_capture_time(tmp_path: Path) -> None:
    home = build(tmp_path / "home", write_feed(tmp_path / "feed"), scales=[100])
    write_feed(tmp_path / "feed", stops=STOPS.replace("Pier 4", "Pier 5"))
    home.folder.capture(home.suite)
    assert home.folder.promote(home.suite).sha256 != home.manifest.snapshot.sha256
    write_feed(tmp_path / "feed")
    later = home.folder.capture(home.suite).model_copy(update={"captured_at": "2099-01-01T00:00:00+00:00"})
    (tmp_path / "home" / "candidate.json").write_text(later.model_dump_json())
    assert home.folder.promote(home.suite) == home.manifest.snapshot


def test_an_empty_home_says_what_to_materialize(tmp_path: Path) -> None:
    folder, suite = SuiteFolder(tmp_path / "buses"), RecordsSuite(kind="records", data=tmp_path)
    with pytest.raises(CtxbenchError, match="buses/candidate"):
        folder.promote(suite)
    with pytest.raises(CtxbenchError, match="buses/snapshot"):
        folder.build(suite, 0)
    with pytest.raises(CtxbenchError, match="buses/store"):
        folder.manifest()


def test_bounds_in_the_wrong_order_are_refused() -> None:
    with pytest.raises(ValidationError, match="lowest, highest"):
        Bounds(lon=(-74, -75))
