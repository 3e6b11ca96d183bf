import random
from datetime import date, datetime, timedelta
from statistics import fmean

import pytest

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.tables.rules.times import Span, spans
from benchmark_assets.strategies.text.dates import spelled_out
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import RECORDS, TODAY, opened
from strategies.stores import NEWS, SENSORS, WEATHER

NOW = datetime(2024, 3, 13, 23, 59, 59)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    stores = {"weather": WEATHER, "sensors": SENSORS, "shop": RECORDS, "news": NEWS}
    rules = {name: opened("rules", tmp_path_factory.mktemp(name), each) for name, each in stores.items()}
    return lambda store, question, at=None, limit=400: rules[store].select(Query(question, limit, at))


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("on july 4th, 2023", "2023-07-04"),
        ("4-jul-2023", "2023-07-04"),
        ("03/04/2023", "2023-03-04; 2023-04-03"),
        ("july 3-9, 2023", "2023-07-03 to 2023-07-09"),
        ("between 3 and 9 july 2023", "2023-07-03 to 2023-07-09"),
        ("from november to february 2023", "2022-11-01 to 2023-02-28"),
        ("march or april 2023", "2023-03-01 to 2023-03-31; 2023-04-01 to 2023-04-30"),
        ("may 2022 or may 2023", "2022-05-01 to 2022-05-31; 2023-05-01 to 2023-05-31"),
        ("the difference between 2023-01-01 and 2023-01-05", "2023-01-01; 2023-01-05"),
        ("the week starting 2023-07-03", "2023-07-03 to 2023-07-09"),
        ("the 3 days ending on 2023-07-03", "2023-07-01 to 2023-07-03"),
        ("the last week of february 2024", "2024-02-23 to 2024-02-29"),
        ("the last day of 2023", "2023-12-31"),
        ("last week", "2024-03-04 to 2024-03-10"),
        ("in the last 3 days", "2024-03-11 to 2024-03-13"),
        ("yesterday at 2 pm", "2024-03-12 14:00:00 to 2024-03-12 14:00:59"),
        ("from 11 to 2 pm on 5 january", "2024-01-05 11:00:00 to 2024-01-05 14:00:00"),
        ("on 2024-01-05 from 23:00 to 01:00", "2024-01-05 23:00:00 to 2024-01-06 01:00:00"),
        ("2024-01-05t14:03:20", "2024-01-05 14:03:20"),
        ("after 2021 and before june 2022", "2022-01-01 to 2022-05-31"),
        ("q2 2023", "2023-04-01 to 2023-06-30"),
        ("may i see the last day with rain", ""),
        ("30 february 2023", ""),
    ],
)
def test_times_are_read_as_people_write_them(said, meant):
    found, _ = spans(spelled_out(said), NOW, NOW, bare_years=True)
    assert "; ".join(str(Span(span.start, span.end)) for span in found) == meant


def test_figures_cover_every_reading_of_any_range(ask):
    rng = random.Random(0)
    for _ in range(40):
        first = date(2022, 1, 1) + timedelta(rng.randrange(600))
        last = first + timedelta(rng.randint(12, 120))
        lows = [int(each.fields["tmin"]) for each in WEATHER if str(first) <= each.id <= str(last)]
        spelling = rng.choice(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"])
        context = ask("weather", f"Mean and lowest tmin from {first:{spelling}} to {last:{spelling}}?")
        heading, lowest, mean = context.text.splitlines()
        assert heading == f"{first} to {last}: {len(lows)} readings" and context.derived
        assert lowest.startswith(f"lowest tmin: {min(lows)} (")
        assert float(mean.removeprefix("mean tmin: ")) == pytest.approx(fmean(lows), abs=1e-3)


def count(wanted):
    return sum(wanted(each.id, {key: float(n) for key, n in each.fields.items()}) for each in WEATHER)


@pytest.mark.parametrize(
    ("store", "question", "expected"),
    [
        ("weather", "How many readings on 2023-07-05?", "2023-07-05: no readings"),
        ("weather", "How many readings in 1999?", "The data runs from 2022-01-01 to 2023-12-31"),
        ("weather", "Which days are missing in July 2023?", "missing readings: 2 (2023-07-05 to 2023-07-06)"),
        ("weather", "Is tmax missing from 6 to 31 July 2023?", "tmax readings: 2 (2023-07-06; 2023-07-15)"),
        ("weather", "Any gaps in 2022?", "missing readings: 0"),
        ("weather", "The lowest daily maximum temperature in 2022?", "\nlowest tmax: 50"),
        ("weather", "How many days had a low under -5?", f": {count(lambda _, v: v['tmin'] < -5)} readings"),
        (
            "weather",
            "How many days had rain in May 2022?",
            f"above 0: {count(lambda day, v: day.startswith('2022-05') and v['prcp'] > 0)};",
        ),
        ("sensors", "Any gaps?", "missing readings: 5 (2026-01-05 13:50:10 to 2026-01-05 13:50:50)"),
        ("sensors", "CPU at 13:05:03", "nearest reading: 2026-01-05 13:05:00 | cpu_percent: 30"),
        ("sensors", "Peak memory between 13:10 and 13:20", "highest memory_mb: 2120 (2026-01-05 13:20:00)"),
        ("sensors", "Mean memory from 13:00 to 13:01, or from 13:10 to 13:11?", "13:01:00, by 60"),
        ("sensors", "Which hour had the highest mean memory?", "greatest mean memory_mb: 2026-01-05 14:00"),
        ("sensors", "Mean cpu on Monday 5 January? Round to tenths.", "695 readings\n"),
        ("sensors", "How many had memory not above 2009?", ": 10 readings with memory_mb at most 2009"),
        ("weather", "Mean tmax in July 2023 except July 9", "except July 9 (2023-07-09): 28 readings\n"),
        ("weather", "Mean tmax in July 2023 apart from July 1-3 and July 9", "(2023-07-09): 25 readings\n"),
        ("weather", "Mean tmax, excluding 2022", "except 2022 (2022-01-01 to 2022-12-31): 363 readings\n"),
        ("weather", "Gaps in July 2023 except July 5", "missing readings: 1 (2023-07-06)"),
        ("shop", "How many brass parts cost under $10?", "(price below 10; material brass): 2"),
        ("shop", "How many parts are not steel?", "not material steel): 17"),
        ("shop", "The cheapest drill", "): Cordless Drill 12V\n"),
        ("shop", "Average price by material", "rubber: 27"),
        ("shop", "Which parts cost over 1?", "name: Hammer Drill | price: 119.00"),
    ],
)
def test_the_context_holds_what_was_asked(ask, store, question, expected):
    assert expected in ask(store, question, TODAY if store == "shop" else None).text


@pytest.mark.parametrize(
    ("store", "question", "at", "ids"),
    [
        ("weather", "The high on July 4, 2023?", None, ("2023-07-04",)),
        ("weather", "Rain yesterday?", "2022-03-02", ("2022-03-01",)),
        ("sensors", "Current memory?", None, ("2026-01-05 14:56:30",)),
        ("shop", "How much is the Hex Bolt M8 x 40?", TODAY, ("part:3",)),
        ("shop", "Hex Bolt M8 x 40 in June 2024?", TODAY, ("part:2",)),
        ("shop", "Tell me about unicorns", TODAY, ()),
        ("news", "Any news about sailors?", None, ("item:2",)),
        ("news", "What was published on 2 March 2025?", None, ("item:1",)),
    ],
)
def test_a_few_rows_come_plain(ask, store, question, at, ids):
    context = ask(store, question, at)
    assert (context.record_ids, context.derived) == (ids, False)


@pytest.mark.parametrize(
    ("store", "question"),
    [
        ("sensors", "Mean cpu on weekends"),
        ("sensors", "Lowest cpu at night"),
        ("sensors", "Latest cpu while compiling"),
        ("sensors", "Mean cpu at 2 pm in January"),
        ("sensors", "Mean memory not between 5 and 9"),
        ("weather", "March mean tmax"),
        ("weather", "Mean tmax in July 2023 except the 9th"),
        ("shop", "How many titanium parts are there?"),
    ],
)
def test_a_half_read_question_gets_rows_and_no_figure(ask, store, question):
    context = ask(store, question)
    *rows, note = context.text.splitlines()
    assert context.answer is None and len(rows) == len(context.record_ids) > 0
    assert note.startswith(f"({len(rows)} of ")


def test_one_figure_of_a_series_is_the_answer(ask):
    lows = [int(each.fields["tmin"]) for each in WEATHER if each.id.startswith("2022-05")]
    assert ask("weather", "What was the mean tmin in May 2022, to 1 decimal place?").answer == [
        f"{fmean(lows):.1f}"
    ]
    assert ask("weather", "On which day was tmin lowest in May 2022?").answer is None


def test_a_date_field_filters_a_table_without_versions(tmp_path):
    people = [Record(f"p:{n}", "person", f"P{n}", TODAY, {"hired": f"202{n}-05-01"}) for n in range(4)]
    context = opened("rules", tmp_path, people).select(Query("Who joined since 2022?", 300))
    assert context.record_ids == ("p:2", "p:3")


@pytest.mark.parametrize("years", [("1999", "2004", "1999"), ("1999-03-01", "2004-01-09", "1999-12-31")])
def test_a_column_called_year_is_what_rows_are_grouped_by(tmp_path, years):
    films = [Record(f"f:{n}", "film", f"F{n}", TODAY, {"year": year}) for n, year in enumerate(years)]
    context = opened("rules", tmp_path, films).select(Query("How many films per year?", 300))
    assert "count by year: 1999: 2; 2004: 1" in context.text


def test_any_jumble_of_words_gets_a_context_within_its_limit(ask):
    words = """between and to from before after since last first past week year hours ago of in at on over
        under 9999 0 31 -5 2023 2023-07-04 9999-12-31 1000-01-01 13/13/2023 25:61 13:05 pm may feb winter
        noon tmax cpu price parts steel not highest mean missing how many each month change latest
        starting or hammer"""
    rng = random.Random(0)
    for _ in range(400):
        question, limit = " ".join(rng.choices(words.split(), k=rng.randint(1, 9))), rng.choice([10, 60, 300])
        store = rng.choice(["weather", "sensors", "shop", "news"])
        assert count_tokens(ask(store, question, rng.choice([None, TODAY]), limit).text) <= limit, question
