"""`lookup` and `rules` on an invented table, asked as people ask. Expected answers are model-labelled."""

import random

import pytest

from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.records.suite import RecordsSuite
from strategies.shop import opened

RACES = """Rider,Team,Nation,Year,Points,Rank,Distance
Ana Roca,Falcon,Spain,2001,1200,4,12 km
Bo Lind,Heron,Sweden,2002,90,2,8 km
Cy Marsh,Falcon,Wales,2003,45,1,30 km
Di Okafor,Heron,Spain,2004,45,6,21 km
Ed Voss,Falcon,Spain,2005,7,3,5 km
Flo Baptiste,Osprey,Haiti,2006,300,5,9 km
"""


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "t.csv").write_text(RACES)
    return opened("rules", folder, RecordsSuite(kind="records", data=folder / "t.csv").capture().records)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which rider has a nation of Wales?", ["Cy Marsh"]),
        ("What team did Bo Lind join?", ["Heron"]),
        ("Which riders have more than 100 points?", ["Ana Roca", "Flo Baptiste"]),
        ("How many points did Ana Roca have?", ["1200"]),
        ("How many riders are from Spain?", ["3"]),
        ("How many riders are not from Spain?", ["3"]),
        ("How many different teams are there?", ["3"]),
        ("What is the total distance for Heron?", ["29"]),
        ("Average points after 2003, to 1 decimal place", ["117.3"]),
        ("Which rider has the longest distance?", ["Cy Marsh"]),
        ("Which 2 riders have the most points?", ["Ana Roca", "Flo Baptiste"]),
        ("Which team has the lowest average points?", ["Heron"]),
        ("What is the most common nation?", ["Spain"]),
        ("Who is the last rider?", ["Flo Baptiste"]),
        ("Which rider is listed after Cy Marsh?", ["Di Okafor"]),
        ("Who has more points, Bo Lind or Ed Voss?", ["Bo Lind"]),
        ("What is the difference in points between Bo Lind and Ed Voss?", ["83"]),
        ("Who has the same points as Cy Marsh?", ["Di Okafor"]),
        ("Is there a rider from Haiti?", ["true"]),
        ("Is Bo Lind from Spain?", ["false"]),
    ],
)
def test_rules_answers_what_it_understands(rules, question, answer):
    assert rules.select(Query(question, 300)).answer == answer


@pytest.mark.parametrize(
    "question",
    [
        "How many injured riders are from Spain?",
        "What is the total distance for Heron in miles?",
        "What are the bonus points of Bo Lind?",
        "Which rider has the highest rank?",
        "What is the nation of the heron of Bo Lind?",
        "Which 4 riders have the most points?",
        "How many consecutive years did Falcon have?",
        "Which rider has the second longest distance?",
    ],
)
def test_rules_hands_over_rows_for_the_rest(rules, question):
    context = rules.select(Query(question, 300))
    assert context.answer is None and context.record_ids
    assert context == rules.lookup.select(Query(question, 300))


@pytest.mark.parametrize(
    ("question", "ids"),
    [
        ("who rode for heron and came from spain", ("item:4",)),
        ("Who got 300 points?", ("item:6",)),
        ("Which Falcon rider had fewer than 10 points?", ("item:5",)),
        ("What team is Zed Quill in?", ()),
    ],
)
def test_lookup_finds_rows_by_any_cell(rules, question, ids):
    assert rules.lookup.select(Query(question, 300)).record_ids == ids


def test_wide_rows_are_cut_to_the_columns_asked_about_and_counted(tmp_path):
    filler = {f"gauge{n}": "a long reading of no interest" for n in range(60)}
    rows = [
        Record(f"item:{n}", "item", f"item {n}", "2000-01-01", filler | {"depth": str(n)}, row=n)
        for n in range(1, 91)
    ]
    text = opened("lookup", tmp_path, rows).select(Query("Which has the greatest depth?", 120)).text
    *lines, note = text.splitlines()
    assert lines[0] == "id: item:1 | depth: 1 […]" and note == f"({len(lines)} of 90 rows are shown.)"


def test_any_jumble_of_words_gets_a_context_within_its_limit(rules):
    words = """how many, which, who, is, the, of, and, or, not, more, than, most, common, first, after, same,
        between, difference, total, average, top, each, by, all,
        2, 45, 2003, 1e9, rider, team, points, year,
        rank, Spain, Falcon, Bo Lind, Ed Voss, name, rows, different, cheapest,
        when, at least, zebra"""
    rng, pieces = random.Random(0), [word.strip() for word in words.split(",")]
    for _ in range(1500):
        question, limit = " ".join(rng.choices(pieces, k=rng.randint(1, 6))), rng.choice([10, 60, 300])
        assert count_tokens(rules.select(Query(question, limit)).text) <= limit, question
