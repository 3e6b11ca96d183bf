"""Which changes in a live source are held back, which pass, and how one is accepted."""

import json
import random
from datetime import date, timedelta

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.kinds import SUITE_KINDS
from web import Site, item, rss


def parts(count=40, start=0, **changed):
    rows = (
        {
            "id": at,
            "name": f"Part {at}",
            "price": at + 0.5,
            "bin": f"B{at % 7}",
            "note": None if at % 9 else "worn",
        }
        for at in range(start + 1, start + count + 1)
    )
    return [row | changed for row in rows]


def without(column, rows):
    return [{key: value for key, value in row.items() if key != column} for row in rows]


def readings(count, start=0, **changed):
    days = (date(2025, 1, 1) + timedelta(at) for at in range(start, start + count))
    return [{"day": str(day), "level": day.day, "flow": day.day / 2} | changed for day in days]


def feed(count, start=0, **more):
    return rss(*(item(f"n{at}", f"Notice {at}", **more) for at in range(start, start + count)))


class Source:
    def __init__(self, site, path):
        self.site, self.folder = site, SuiteFolder(path)

    def gives(self, *replies, **settings):
        """The checks that the last reply fails. Each that passes becomes a snapshot."""
        news = isinstance(replies[0], bytes)
        kind = "series" if not news and "day" in replies[0][0] else "records"
        data = {"source": "news" if news else "json", "url": f"{self.site.url}/parts", **settings}
        self.suite, failed = SUITE_KINDS.load(kind)(kind=kind, data=data), {}
        for reply in replies:
            assert not failed
            self.site.always(reply if news else json.dumps(reply).encode())
            found = self.folder.problems(self.suite, self.folder.capture(self.suite))
            if not (failed := {name: problem for name, problem in found.items() if problem}):
                self.folder.promote(self.suite)
        return failed


@pytest.fixture
def source(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as site:
        yield Source(site, tmp_path)


NULL = dict.fromkeys(("name", "price", "bin", "note"))

HELD = {
    "all null": ([parts(), parts(**NULL)], "values_kept", "name (0% to 100%), price"),
    "all null at first": ([parts(**NULL)], "values_kept", "null in 40 of the 40"),
    "all N/A at first": ([parts(**dict.fromkeys(NULL, "N/A"))], "values_kept", "null in 40 of the 40"),
    "one new row, null": ([parts(1), parts(1, 5, **NULL)], "values_kept", "price"),
    "some rows null": ([parts(), parts(34) + parts(6, 34, **NULL)], "values_kept", "null in 6 of the 40"),
    "a null column": ([parts(), parts(price=None)], "values_kept", ": price (0% to 100%)."),
    "of empty strings": ([parts(), parts(bin=" ")], "values_kept", ": bin (0% to 100%)."),
    "of N/A": ([parts(), parts(name="N/A")], "values_kept", ": name (0% to 100%)."),
    "of words for numbers": ([parts(), parts(price="unavailable")], "values_kept", "price"),
    "of three rows": ([parts(3), parts(3, price=None)], "values_kept", "price"),
    "half of one": ([parts(10), parts(5) + parts(5, 5, bin=None)], "values_kept", "bin (0% to 50%)"),
    "in a series": ([readings(30), readings(30, 30, flow=None)], "columns_kept", "flow"),
    "in its new readings": (
        [readings(90), readings(90) + readings(10, 90, flow=None)],
        "values_kept",
        "flow",
    ),
    "in a feed": ([feed(20), feed(20, 20, text="")], "columns_kept", "items have lost the columns text."),
    "renamed": ([parts(), without("price", parts(cost=2))], "columns_kept", "price, and gained cost"),
    "other rows": ([parts(2), [{"fehler": "Wartung"}]], "columns_kept", "gained fehler"),
    "repeated IDs": ([parts(), parts() + parts(3)], "columns_kept", "The ID, id, no longer"),
    "half": ([parts(), parts(20)], "size_kept", "to 20, from 40 in the last snapshot"),
    "one of ten": ([parts(10), parts(1)], "size_kept", "to 1, from 10"),
    "a cut series": ([readings(90), readings(30)], "size_kept", "to 30, from 90"),
    "draining": ([parts(n) for n in (100, 80, 64, 51, 41)], "size_kept", "from 100 in a recent"),
}
PASSING = {
    "new values and a new column": [parts(), parts(price=0, maker="Acme")],
    "growth": [parts(3), parts(300)],
    "a few gone": [parts(), parts(30)],
    "a slow decline": [parts(round(60 * 0.94**step)) for step in range(16)],
    "a sparse column": [parts(200), without("note", parts(200)), parts(200), parts(200, note=None)],
    "a few nulls": [parts(), parts(36) + parts(4, 36, price=None)],
    "a feed of three": [feed(3), feed(1, 3), feed(3, 4, text=""), feed(12, 7), feed(4, 19)],
    "three new rows": [parts(3), parts(3, 3, bin=None)],
    "a quiet day": [parts(200), parts(120, 200)],
    "a rolling series": [readings(30), readings(30, 1), readings(28, 60)],
    "late values": [readings(30), readings(30) + readings(3, 30, flow=None)],
}


@pytest.mark.parametrize("case", HELD)
def test_a_loss_is_held_back_with_its_reason(source, case):
    replies, check, reason = HELD[case]
    assert reason in source.gives(*replies)[check]
    with pytest.raises(CtxbenchError):
        source.folder.promote(source.suite)
    assert len(source.folder.history(source.suite)) == len(replies) - 1


@pytest.mark.parametrize("case", PASSING)
def test_ordinary_change_passes(source, case):
    assert not source.gives(*PASSING[case])


def test_chance_alone_holds_nothing_back(source):
    draw = random.Random(0)

    def events(at):
        rows = parts(1 + sum(draw.random() < 0.1 for _ in range(80)), 100 * at)
        return [row | {"bin": row["bin"] if draw.random() < 0.7 else None} for row in rows]

    assert not source.gives(*map(events, range(30)))


def test_settings_say_which_losses_are_usual(source):
    assert not source.gives(parts(), parts(price=None), parts(2, price=None), optional="Price", max_shrink=1)


def test_what_is_accepted_is_what_was_held_and_becomes_the_measure(source):
    assert source.gives(parts(100), parts(30)).keys() == {"size_kept"}
    folder, suite = source.folder, source.suite
    source.site.requests.clear()
    folder.accept(suite)
    assert folder.promote(suite).size == 30 and not source.site.requests
    assert "fallen to 30" in folder.snapshot().provenance["accepted"]
    assert not source.gives(parts(30), parts(29))
    assert source.gives(parts(9)).keys() == {"size_kept"}


def test_a_failed_fetch_cannot_be_accepted(source):
    assert source.gives(parts(), {"error": "quota"}).keys() == {"fetched_whole"}
    with pytest.raises(CtxbenchError, match="no change to accept"):
        source.folder.accept(source.suite)


def test_an_edit_of_a_file_is_meant(tmp_path):
    folder, file = SuiteFolder(tmp_path / "home"), tmp_path / "parts.json"
    for rows in (parts(), parts(2, price=None)):
        file.write_text(json.dumps(rows))
        folder.capture(suite := SUITE_KINDS.load("records")(kind="records", data=file))
        assert folder.promote(suite).size == len(rows)
