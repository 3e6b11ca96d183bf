import json
from collections import Counter
from datetime import datetime, timedelta
from random import Random

import pandas as pd
import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.series.generate import BEHAVIOURS
from benchmark_tasks.suites.series.marking import is_right
from benchmark_tasks.suites.series.suite import SeriesSuite
from benchmark_tasks.suites.task import Task
from tasks.feeds import shared


def built(tmp_path, data, seed=0, **settings):
    if isinstance(data, str) and "\n" in data:
        (tmp_path / "readings.csv").write_text(data, encoding="utf-8")
        data = tmp_path / "readings.csv"
    suite, folder = SeriesSuite(kind="series", data=data, **settings), SuiteFolder(tmp_path / "suite")
    folder.capture(suite)
    folder.promote(suite)
    manifest = folder.build(suite, seed)
    return suite, folder.store(manifest.stores[0]), folder.tasks(manifest), manifest.warnings


def series(rng, count, step, holes=0.0):
    start = datetime(2024, 2, 20, 0 if step.days else 23)
    rows = [
        f"{start + step * at},{rng.gauss(0, 10):.{rng.randrange(3)}f},{rng.choice([0, 0, 0, 1, 2.5])},ok"
        for at in range(count)
        if rng.random() >= holes
    ]
    return "\n".join(["time,level,rain,state", *rows])


@pytest.mark.parametrize("seed", range(12))
def test_every_answer_is_borne_out_and_graded_right(tmp_path, seed):
    rng = Random(seed)
    step = timedelta(seconds=rng.choice([1, 90, 3600, 86_400, 7 * 86_400]))
    text = series(rng, rng.choice([80, 400]), step, rng.choice([0, 0.03]))
    suite, store, tasks, _ = built(tmp_path, text, seed)
    assert {task.behaviour for task in tasks} == set(BEHAVIOURS)
    assert suite.verify(store, tasks) == []
    assert len({task.question for task in tasks}) == len(tasks)
    for task in tasks:
        assert is_right(task, json.dumps({"answer": task.answer[0]}))
        wrong = {"number": "98765", "text": "1999-01-01", "boolean": str(task.answer != ("true",)).lower()}
        assert not is_right(task, json.dumps({"answer": wrong[task.type]}))
        assert suite.verify(store, [task.model_copy(update={"answer": (wrong[task.type],)})])
    truths = Counter(task.answer for task in tasks if task.type == "boolean")
    assert truths[("true",)] == truths[("false",)]


def test_answers_on_real_weather_agree_with_pandas(tmp_path):
    path = shared("data/weather/new-brunswick-daily.csv")
    _, store, tasks, _ = built(tmp_path, path, tasks_per_behaviour=10)
    frame = pd.read_csv(path, index_col="date").rename(columns=str.lower)
    frame = frame[frame.index.isin([record.id for record in store.records()])]
    assert 19_680 < len(frame) < 19_722  # a few are withheld, as gaps
    checked = set()
    for task in tasks:
        how = task.derivation
        values = frame.loc[how["first"] : how["last"], how["field"]].dropna()
        days = len(pd.date_range(how["first"], how["last"]))
        expected = {
            "highest": values.max(),
            "lowest": values.min(),
            "sum": values.sum(),
            "mean": values.mean(),
        }
        if (value := (expected | {"missing": days - len(values)}).get(how["op"])) is not None:
            assert float(task.answer[0]) == pytest.approx(value, abs=0.051 if how["op"] == "mean" else 1e-9)
            checked.add(how["op"])
    assert checked >= {"sum", "mean", "missing"}


def test_a_series_without_gaps_has_some_withheld_and_says_so(tmp_path):
    _, store, tasks, warnings = built(tmp_path, series(Random(0), 120, timedelta(seconds=1)))
    times = {record.id for record in store.records()}
    assert f"leaves out {120 - len(times)} of its 120" in warnings[0]
    missing = [task.answer[0] for task in tasks if task.derivation["op"] == "when_missing"]
    assert missing
    assert not times.intersection(missing)


def test_readings_with_no_rhythm_give_no_gap_tasks(tmp_path):
    rng = Random(0)
    rows = [
        f"{datetime(2025, 1, 1) + timedelta(seconds=at)},{at % 97}" for at in rng.sample(range(10**6), 60)
    ]
    _, store, _, warnings = built(tmp_path, "\n".join(["time,level", *rows]))
    assert store.size == 60
    assert "gap (0)" in warnings[0]


def test_a_messy_file_gives_the_same_readings(tmp_path):
    days = [datetime(2025, 1, 10) + timedelta(at) for at in range(40)]
    clean = "date,level\n" + "".join(f"{day:%Y-%m-%d},{day.day}.5\n" for day in days)
    messy = "\ufeffRiver\r\n\r\nDate;Level\r\n" + "".join(
        f"{day:%d.%m.%Y};{day.day},5\r\n" for day in days[::-1]
    )
    for text, shown in ((clean, "10.5"), (messy, "10,5")):
        (tmp_path / "river.csv").write_text(text, encoding="utf-8")
        suite = SeriesSuite(kind="series", data=tmp_path / "river.csv")
        readings = suite.in_order(suite.capture().records)
        assert readings[0].text == f"2025-01-10 | level: {shown}"
        assert [(each.id, each.value("level")) for each in readings] == [
            (f"{day:%Y-%m-%d}", f"{day.day}.5") for day in days
        ]
    assert built(tmp_path, messy)[2]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Year,level\n1994,3\n", "1994-01-01"),
        ("month,level\n1994-07,3\n", "1994-07-01"),
        ("year,month,day,level\n1994,7,4,3\n", "1994-07-04"),
    ],
)
def test_years_and_months_time_a_series(tmp_path, text, first):
    (tmp_path / "river.csv").write_text(text)
    [reading] = SeriesSuite(kind="series", data=tmp_path / "river.csv").capture().records
    assert reading.text == f"{first} | level: 3"


def test_offsets_that_differ_are_read_as_utc(tmp_path):
    rows = [
        f"2025-10-26T0{hour}:00:00+0{zone}:00,{hour + zone}"
        for hour, zone in [(1, 2), (2, 2), (2, 1), (3, 1)]
    ]
    _, store, _, _ = built(tmp_path, "\n".join(["time,level", *rows]))
    assert [record.id[11:13] for record in store.records()] == ["23", "00", "01", "02"]


def test_last_keeps_the_latest_readings(tmp_path):
    _, store, _, _ = built(tmp_path, "sample:harborview-weather.csv", last=100)
    times = [record.id for record in store.records()]
    assert times[0] > "2025-09"
    assert times[-1] == "2025-12-31"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,level\n2025-01-01,1\n2025-01-01,2\n", "line 3: 2025-01-01 is also at line 2"),
        ("site,level\na,1\nb,2\n", "no column of dates or times"),
        ("date,state\n2025-01-01,on\n2025-01-02,off\n", "No column holds numbers"),
        ("date,level\n2025-01-01,1\n2025-01-02,2\n", "questions need 4 or more"),
    ],
)
def test_what_is_no_series_is_refused(tmp_path, text, message):
    with pytest.raises(CtxbenchError, match=message):
        built(tmp_path, text)


def asking(kind, answer, **derivation):
    return Task(id="a", type=kind, question="Which?", answer=(answer,), cluster="a", derivation=derivation)


MEAN = asking("number", "12.3", op="mean", places="1", exact="12.34")
DAY = asking("text", "2025-03-04", op="when_highest", first="2025-03-01", last="2025-03-31")
TIME = asking(
    "text", "2025-03-04 14:05:00", op="when_missing", first="2025-03-04 14:00:00", last="2025-03-04 15:00:00"
)


@pytest.mark.parametrize(
    ("task", "reply", "right"),
    [
        (MEAN, '{"answer": 12.34}', True),
        (MEAN, "The mean was 12.3.", True),
        (MEAN, '{"answer": 12.4}', False),
        (MEAN, '{"answer": 12}', False),
        (MEAN, "12.3 or 15", False),
        (DAY, '{"answer": "March 4th"}', True),
        (DAY, "It was on 4 March 2025.", True),
        (DAY, "From 2025-03-01 to 2025-03-31, it was 2025-03-04.", True),
        (DAY, '{"answer": "March 4, 2024"}', False),
        (DAY, '{"answer": "2025-03-04, 2025-03-05"}', False),
        (DAY, '{"answer": "March 2025"}', False),
        (TIME, '{"answer": "2:05 pm"}', True),
        (TIME, '{"answer": "2025-03-04T14:05"}', True),
        (TIME, '{"answer": "2025-03-05 14:05:00"}', False),
        (TIME, '{"answer": "2025-03-04"}', False),
    ],
)
def test_marking(task, reply, right):
    assert is_right(task, reply) == right


def test_a_series_is_read_in_the_suites_encoding(tmp_path):
    (tmp_path / "air.csv").write_text("date,café\n2025-01-01,3\n", encoding="cp1252")
    [reading] = SeriesSuite(kind="series", data=tmp_path / "air.csv", encoding="cp1252").capture().records
    assert reading.fields == {"café": "3"}
