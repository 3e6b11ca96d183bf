import pytest

from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store

RECORDS = [
    Record(
        "item:1", "item", "Pier reopens", "2025-03-04", {"text": "Crews replaced 2.5 km of rotten oak piles."}
    ),
    Record(
        "item:2", "item", "Mill closes", "2025-03-04", {"text": "Rotten beams and piles of oak were found."}
    ),
    Record("item:3", "item", "Fair returns", "2025-05-01", {"text": "The carousel has a new steam organ."}),
    Record("item:0", "item", "Fair returns", "2025-04-01", {"text": "The carousel has a new brass band."}),
    Record("event:1", "event", "Chess Night", "2000-01-01", {"date": "2025-06-07 19:00"}),
    Record("part:1", "part", 'Hex Bolt 3/8"', "2000-01-01", {"price": "2"}),
    Record("part:2", "part", 'Hex Bolt 3/8" Steel', "2000-01-01", {"price": "3"}),
    Record("event:2", "event", "Family Quiz", "2000-01-01", {"cancelled": "no"}),
    Record("event:3", "event", "Family Quiz Market", "2000-01-01", {"cancelled": "no"}),
    Record("event:4", "event", "Market Night Chess 35", "2000-01-01", {"cancelled": "no"}),
    Record("event:5", "event", "Open Family Quiz", "2000-01-01", {"cancelled": "no"}),
]


@pytest.fixture(scope="module")
def lookup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    sha256 = write_by_content(folder, (record.to_json() for record in RECORDS))
    return built_in("records", "lookup").open(Store(folder / f"{sha256}.jsonl", sha256, len(RECORDS)), folder)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ('Where does it say "rotten oak piles"?', ["item:1"]),
        ("anything on a crew and a pile?", ["item:1"]),
        ("Who replaced 2.5 km?", ["item:1"]),
        ("Is there a steam organ?", ["item:3"]),
        ("Is there a brass band?", []),
        ("Was there a brass band on 9 April 2025?", ["item:0"]),
        ('Where does it say "rotten steam piles"?', []),
        ('Who wrote "oak" NEAR(* OR "text:^"?', ["item:1", "item:2"]),
        ("What came out on March 4, 2025?", ["item:1", "item:2"]),
        ("Which items are new since April 15, 2025?", ["item:3"]),
        ("Which events are on 7 June 2025?", ["event:1"]),
        ("What did Zanzibar cost on March 4, 2025?", []),
        ("what's hex bolt 3/8\"'s price?", ["part:1"]),
    ],
)
def test_records_are_found_by_their_text_and_their_dates(lookup, question, expected):
    assert sorted(select(lookup, Query(question, 1200, "2025-07-01")).record_ids) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the event Family Quiz marked as cancelled?", "event:2"),
        ("is family quiz marked as cancelled", "event:2"),
        ("Is the event Chess Night marked as cancelled?", "event:1"),
        ("Is Family Quiz open?", "event:2"),
        ("Is Family Quiz Marked cancelled?", "event:3"),
        ("is family quiz makret cancelled", "event:3"),
        ("is family quiz, open cancelled", "event:5"),
    ],
)
def test_an_exact_name_does_not_take_in_the_ordinary_word_beside_it(lookup, question, expected):
    assert list(select(lookup, Query(question, 1200, "2025-07-01")).record_ids) == [expected]
