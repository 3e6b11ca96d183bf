from datetime import date, timedelta
from random import Random

import pytest

from benchmark_assets.strategies.prose.recall.dates import resolved, with_dates
from benchmark_tasks.data.record import Record

WEDNESDAY = date(2024, 1, 3)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("I left yesterday", "2024-01-02"),
        ("the day before yesterday", "2024-01-01"),
        ("cu TMRW", "2024-01-04"),
        ("3 days ago", "2023-12-31"),
        ("two weeks ago", "about 2023-12-20"),
        ("a month ago", "about 2023-12"),
        ("2 yrs from now", "about 2026"),
        ("last Friday", "2023-12-29"),
        ("last Wednesday", "2023-12-27"),
        ("last Monday", "2024-01-01 or 2023-12-25"),
        ("this past Monday", "2024-01-01"),
        ("next fri", "2024-01-05 or 2024-01-12"),
        ("last weekend", "2023-12-30 to 2023-12-31"),
        ("it's next week", "2024-01-08 to 2024-01-14"),
        ("last month", "2023-12"),
        ("last year", "2023"),
    ],
)
def test_a_phrase_is_resolved_against_its_day(text, meant):
    assert [str(each).partition(" = ")[2] for each in resolved(text, WEDNESDAY)] == [meant]


@pytest.mark.parametrize(
    "text",
    [
        "a few days ago", "twenty two days ago", "thirty-two days ago", "2.5 years ago", "2-3 weeks ago",
        "two or three weeks ago", "half a year ago", "over a year ago", "1,200 years ago", "on Friday",
        "a year and two months ago", "the next week", "her last year", "Tom's last night",
        "in the last month", "a week from tomorrow", "when I last sat down", 'he wrote "back tomorrow"',
        "it feels like just yesterday", "done in two weeks", "last week of June",
    ],
)  # fmt: skip
def test_what_is_vague_or_counts_from_another_day_is_left_alone(text):
    assert list(resolved(text, WEDNESDAY)) == []


def test_a_weekday_falls_on_that_weekday_and_on_the_right_side():
    random = Random(0)
    for _ in range(300):
        today, named = (WEDNESDAY + timedelta(random.randrange(3000)) for _ in range(2))
        side, step = random.choice([("last", -1), ("next", 1)])
        (found,) = resolved(f"{side} {named:%A}", today)
        assert all(each.first.weekday() == named.weekday() for each in found.meanings)
        assert 1 <= (found.meanings[0].first - today).days * step <= 7


@pytest.mark.parametrize(
    ("shown", "time", "note"),
    [
        ("2024-03-01 Ann: back tomorrow", "14:00", " [tomorrow = 2024-03-02]"),
        ("2024-03-01 Ann: back tomorrow", "01:30", " [tomorrow = 2024-03-02 or 2024-03-01]"),
        ("Ann: back tomorrow", "", ""),
    ],
)
def test_a_note_needs_the_turns_own_date(shown, time, note):
    turn = Record("c1:1", "turn", "Ann", "2024-03-01", {"time": time}, shown=shown)
    assert with_dates(turn) == f"Ann: back tomorrow{note}"
