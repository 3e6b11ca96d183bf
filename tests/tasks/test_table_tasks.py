import re
from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.records.generate import BEHAVIOURS
from benchmark_tasks.suites.records.phrasing import verbatim
from benchmark_tasks.suites.records.verify import disagreements
from benchmark_tasks.suites.task import Ask
from tasks.example_tables import TABLES, write_csv
from tasks.feeds import HARBORVIEW, build, shared, write_tasks

NEWS = HARBORVIEW.with_name("harborview-news.rss")


def table(folder, rows, name="things", **settings):
    return build(folder / "home", write_csv(folder / f"{name}.csv", rows), **{"scales": [400], **settings})


def dated(rows):
    """With a day on which each row was last changed, and only the first row of each name."""
    names = [row.get("name") or row.get("title") or row["first_name"] + row["last_name"] for row in rows]
    return [{**row, "updated": "2025-03-01"} for at, row in enumerate(rows) if names.index(names[at]) == at]


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    made = {
        name: table(tmp_path_factory.mktemp(name), dated(make()), name, scales=[700], tasks_per_behaviour=8)
        for name, make in TABLES.items()
    }
    return {**made, "news": build(tmp_path_factory.mktemp("news"), NEWS, scales=[300])}


def assert_sound(home):
    assert home.disagreements() == []
    records = home.records()
    by_id = {record.id.casefold(): record for record in records}
    assert len(by_id) == len(records) >= home.manifest.stores[-1].scale
    assert all(key.casefold() in by_id for each in records for keys in each.refs.values() for key in keys)
    for task in home.tasks:
        assert bool(task.answer) == bool(task.evidence or task.sql) == (task.behaviour != "absence")
        reply = task.answer[0] if task.type == "text" else ", ".join(task.answer) or "none"
        assert home.suite.grade(task, reply, home.manifest.snapshot), task


@pytest.mark.parametrize("name", TABLES)
def test_a_dated_table_gives_every_behaviour(homes, name):
    home = homes[name]
    made = Counter(task.behaviour for task in home.tasks)
    assert made == dict.fromkeys([*BEHAVIOURS, "filter", "count", "aggregate", "rank"], 8)
    assert home.manifest.warnings == ()
    assert not any(task.ask.shape.startswith("id") for task in home.tasks if task.ask and task.answer)
    assert {task.type for task in home.tasks} >= {"ids", "text", "boolean"}
    assert {task.answer for task in home.tasks if task.ask and task.ask.shape == "same"} == {
        ("true",),
        ("false",),
    }
    assert_sound(home)


@pytest.mark.parametrize("name", TABLES)
def test_reading_a_trap_gives_a_wrong_answer(homes, name):
    by_id = {record.id: record for record in homes[name].records()}
    trapped = [task for task in homes[name].tasks if task.traps and task.ask.shape.startswith("value")]
    # Three versions cannot all differ in a column of two values.
    trapped = [task for task in trapped if task.ask.label != "notes"]
    assert len(trapped) > 8
    for task in trapped:
        for key in task.traps:
            told = by_id[key].fields[task.ask.label]
            assert not homes[name].suite.grade(task, told, homes[name].manifest.snapshot), task


@pytest.mark.parametrize("name", [*TABLES, "news"])
def test_the_verifier_catches_a_wrong_answer_or_wrong_evidence(homes, name):
    home = homes[name]
    stray = home.padding()[0].id
    wrong = [
        task.model_copy(update={field: (*getattr(task, field)[1:], stray)})
        for task in home.tasks
        for field in ("answer", "evidence")
        if task.ask
    ]
    assert len(disagreements(home.folder.store(home.manifest.stores[-1]), wrong)) == len(wrong)


def test_padding_keeps_each_column_of_its_sort(homes):
    def values(name, label, padded=True):
        return {each.fields.get(label) for each in (homes[name].padding() if padded else homes[name].real)}

    for name, label in (("parts", "supplier"), ("people", "office"), ("events", "free"), ("events", "notes")):
        assert values(name, label) == values(name, label, padded=False)
    prices = sorted(map(Decimal, values("parts", "unit_price", padded=False)))
    assert all(prices[0] - 1 <= Decimal(each) <= prices[-1] + 1 for each in values("parts", "unit_price"))
    assert all(map(str.isdecimal, values("parts", "in_stock")))
    assert {date.fromisoformat(day).year for day in values("events", "date")} == {2025}
    assert all(re.fullmatch(r"[a-z.]+\d*@example\.org", each) for each in values("people", "email"))
    real = {record.name for record in homes["people"].real}
    new = [record for record in homes["people"].padding() if record.name not in real]
    assert values("people", "email", padded=False).isdisjoint(record.fields["email"] for record in new)
    assert all(len(each.refs["manager"]) <= 1 and each.id not in each.refs["manager"] for each in new)


@pytest.mark.parametrize("name", ["people", "events"])
def test_a_name_that_rows_share_is_not_asked_about(tmp_path, name):
    home = table(tmp_path, TABLES[name](), name, tasks_per_behaviour=30)
    twice = {name for name, uses in Counter(each.name for each in home.real).items() if uses > 1}
    assert twice
    assert twice.isdisjoint(asked for task in home.tasks if task.ask for asked in task.ask.names)


@pytest.mark.parametrize(
    "rows", [TABLES["parts"](), TABLES["people"]()[:-1]], ids=["no date", "day of hiring"]
)
def test_an_undated_table_is_given_no_past(tmp_path, rows):
    home = table(tmp_path, rows)
    assert OVER_TIME.isdisjoint(task.behaviour for task in home.tasks)
    assert {label["synthetic_kind"] for label in home.labels().values()} == {None, "distractor", "near_match"}
    assert not any("2000-01-01" in record.text for record in home.records())
    assert not any("2000" in (task.asked_at or "") for task in home.tasks)


def test_the_unpadded_store_is_in_the_order_of_the_file_and_a_padded_one_hides_it(tmp_path):
    home = table(tmp_path, given := TABLES["parts"]())
    assert [record.name for record in home.records(0)] == [row["name"] for row in given]
    assert [record.row for record in home.records()] == list(range(1, 401))


def test_padded_cells_look_like_real_ones(tmp_path):
    rng = Random(0)
    given = [
        {
            "No.": f"{at + 100}",
            "Circuit": row["name"],
            "Price": f"${rng.uniform(1000, 9000):,.2f}",
            "Share": f"{rng.uniform(1, 90):.1f}%",
            "Seen": f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/2024",
        }
        for at, row in enumerate(TABLES["parts"](40))
    ]
    home = table(tmp_path, given, table={"id": "No.", "name": "Circuit"})
    assert_sound(home)
    assert len({record.fields["price"] for record in home.padding()}) > 100
    for record in home.padding():
        assert record.fields["price"] == f"${Decimal(record.value('price')):,.2f}"
        assert record.fields["share"] == f"{Decimal(record.value('share')):.1f}%"
        assert record.fields["seen"] == f"{date.fromisoformat(record.value('seen')):%d/%m/%Y}"
        assert (record.fields["circuit"], f"thing:{record.fields['no']}") == (record.name, record.id)


def rows(names, **columns):
    return [
        {"id": f"K{at}", "name": name, **{label: cells[at % len(cells)] for label, cells in columns.items()}}
        for at, name in enumerate(names)
    ]


OVER_TIME = {"change_over_time", "stale_vs_current"}
ODD = {
    "one row": (rows(["Anvil"], colour=["red"]), {"several_records"}),
    "one column": ([{"name": name} for name in ("Ash", "Birch", "Cedar", "Elm")], set()),
    "one name": (rows(["Bolt"] * 9, size=["1", "2", "3"]), {"several_records", "near_match"}),
    "numbers for names": (rows(map(str, range(1, 30)), floor=["1", "2"]), set()),
    "Chinese": (rows(["螺栓", "螺母", "垫圈", "轴承", "齿轮"], 产地=["上海", "北京"]), set()),
    "Hindi": (rows(["राम कुमार", "सीता देवी", "मोहन लाल", "गीता शर्मा"], शहर=["दिल्ली", "पुणे"]), set()),
    "no words": (rows("★☂♞", n=["1", "2"]), {"several_records", "near_match"}),
    "latency": (rows(["North Hub", "South Hub", "East Hub"], lat=["120", "300.5"]), {"several_records"}),
    "marks": (
        rows(["{a}", "C++", "(x)", "a|b", "100%", "-"], note=["{b}", "$5", "n/a", "No"]),
        {"several_records"},
    ),
    "only a reference": (
        rows(["Ann Lee", "Bo Chen", "Cy Ito", "Di Berg"], parent_id=["K1", "K0"]),
        {"several_records"},
    ),
    "ends of time": (
        rows(["Ash", "Birch", "Elm"], n=["1", "2"], updated=["9999-12-31", "1000-01-01"]),
        set(),
    ),
    "more than the scale": (rows([f"Lot {at}" for at in range(900)], area=["1.5", "-2", "30"]), set()),
}


@pytest.mark.parametrize("case", ODD)
def test_an_odd_table_is_padded_and_told_what_it_cannot_support(tmp_path, case):
    given, lacking = ODD[case]
    home = table(tmp_path, given, reworded=True, table={"name": "name"})
    assert set(BEHAVIOURS) - OVER_TIME - {task.behaviour for task in home.tasks} == lacking
    warned = " ".join(each for each in home.manifest.warnings if "cannot support" in each)
    assert {name for name in BEHAVIOURS if name in warned} == lacking
    assert_sound(home)


def test_a_table_is_held_to_bounds_that_are_given(tmp_path):
    with pytest.raises(CtxbenchError, match="outside the bounds"):
        table(tmp_path, rows(["Ash", "Elm"], lat=["40", "50"]), bounds={"lat": [39, 42]})


@pytest.mark.parametrize("seed", range(10))
def test_any_table_of_mixed_cells_gives_sound_tasks(tmp_path, seed):
    rng = Random(seed)
    pools = [
        ["0", "-0.5", "12", "12.0", "7"],
        ["yes", "No", "TRUE", ""],
        ["2024-02-29", "2025-01-01 10:30", ""],
        ["A+", "a", "the", "NA", "007", "Sales", "sales"],
        [f"user{at}@mail.example" for at in range(30)],
        [f"{at} Mill Lane" for at in range(30)],
        [
            " ".join(rng.choices(["red", "kites", "circle", "above", "chalk", "hills."], k=12))
            for _ in "abcdef"
        ],
    ]
    names = [
        " ".join(rng.sample(["Oak", "Fen", "Mill", "9", "Ré", "Top"], rng.randint(1, 3))) for _ in range(25)
    ]
    columns = {f"c{at}": rng.choices(pool, k=25) for at, pool in enumerate(rng.sample(pools, 3))}
    given = rows(names[: rng.randint(2, 25)], **columns)
    assert_sound(table(tmp_path, given, seed=seed, scales=[150], table={"name": "name"}))


def test_news_is_asked_by_phrase_and_date_and_says_what_it_lacks(homes):
    home = homes["news"]
    assert {task.ask.shape for task in home.tasks} >= {"mentions", "published", "dated", "later"}
    assert "cannot support change_over_time, stale_vs_current" in home.manifest.warnings[0]
    assert_sound(home)
    for task in home.tasks:
        if task.ask.shape == "mentions":
            assert tuple(each.id for each in home.records() if task.ask.names[0] in each.text) == task.answer
        if task.ask.shape == "dated":
            assert {each.id for each in home.records() if each.updated == task.ask.dates[0]} == {*task.answer}


def test_the_verifier_catches_a_second_item_with_the_phrase_or_the_day(homes, tmp_path):
    home = homes["news"]
    for task in (each for each in home.tasks if each.ask.shape in ("mentions", "dated")):
        day, text = (*task.ask.dates, "2020-01-01")[0], " ".join(task.ask.names)
        records = [
            *home.records(),
            replace(home.real[0], id="x", name="x", updated=day, fields={"text": text}),
        ]
        sha256 = write_by_content(tmp_path, (record.to_json() for record in records))
        assert disagreements(Store(tmp_path / f"{sha256}.jsonl", sha256, len(records)), [task])


def test_padding_repeats_no_text_that_your_own_question_rests_on(homes, tmp_path):
    item = next(record for record in homes["news"].real if "Seal pup" in record.name)
    task = {"type": "number", "question": "How heavy is the seal pup?", "answer": "19", "evidence": [item.id]}
    home = build(tmp_path / "home", NEWS, scales=[300], tasks=write_tasks(tmp_path, task))
    assert [record for record in home.records() if "kilograms" in record.text] == [item]


@pytest.mark.parametrize("feed", ["nasa_2018-09.rss", "nasa_2022-01.rss", "usgs_quakes.atom"])
def test_real_news_gives_sound_tasks(tmp_path, feed):
    assert_sound(build(tmp_path, shared(f"data/feeds/{feed}"), scales=[120]))


@pytest.mark.parametrize(
    ("label", "whose"),
    [
        ("replaced_by", "part that the part Nut is replaced by"),
        ("reports_to", "part that the part Nut reports to"),
        ("is_part_of", "part that the part Nut is part of"),
        ("compatible_with", "part that the part Nut is compatible with"),
        ("supersedes", "part that the part Nut supersedes"),
        ("successor", "successor of the part Nut"),
    ],
)
def test_a_reference_is_worded_as_the_verb_or_noun_that_it_is(label, whose):
    ask = Ask(shape="through", kind="part", names=("Nut",), label=label, onward="price")
    assert verbatim(ask, Random(0), "table") == f"What is the price of the {whose}?"
    ask = Ask(shape="refs", kind="part", names=("Nut",), label=label)
    assert verbatim(ask, Random(0), "table") == f"What is the ID of the {whose}?"
