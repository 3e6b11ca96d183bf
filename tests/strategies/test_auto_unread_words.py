"""`auto` gives no figure from a question with an unread word that could change it."""

import sqlite3
from contextlib import closing

import pytest

from benchmark_assets.api import open_strategy
from benchmark_tasks.data.tokens import count_tokens

SEASONS = """Year,Opponent,Venue,Result,Points,Attendance
1958,Leeds,Oslo,W 21-3,21,900
1959,Leeds,Oslo,L 7-10,7,1200
1959,York,Bergen,W 30-12,30,800
1959,Hull,Oslo,W 14-0,14,1500
1959,York,Oslo,L 3-9,3,700
1960,Derby,Bergen,D 10-10,10,650
"""
ORDERS = """Customer,Item,Region,Stage,Units,Price
Ada Roe,Bolt,North,Cancelled,4,2.50
Ada Roe,Gear,North,Done,6,12.00
Bo Lind,Nut,South,Done,10,0.75
Cy Marsh,Cog,North,Open,3,8.00
Bo Lind,Axle,North,Cancelled,1,30.00
"""
LIBRARY = """
CREATE TABLE author (author_id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE book (book_id INTEGER PRIMARY KEY, title TEXT, genre TEXT, shelf TEXT,
    author_id INTEGER REFERENCES author (author_id));
INSERT INTO author VALUES (1, 'Ines Vale', 'Peru'), (2, 'Omar Reed', 'Chad'), (3, 'Li Stone', 'Peru');
INSERT INTO book VALUES (7, 'Salt', 'Poetry', 'A1', 2), (8, 'Moss', 'Crime', NULL, 2),
    (9, 'Tide', 'Crime', 'B2', 1);
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unread")
    for name in ("seasons.csv", "data.csv"):  # the second does not say what its rows are
        (folder / name).write_text(SEASONS, "utf-8")
    (folder / "orders.csv").write_text(ORDERS, "utf-8")
    with closing(sqlite3.connect(folder / "library.sqlite")) as database:
        database.executescript(LIBRARY)

    def ask(file, question, reply=None, budget=300):
        model = (lambda _: reply) if reply else None
        opened = open_strategy(
            "auto", folder / file, cache=folder / "cache", context_budget=budget, ask=model
        )
        return opened.context(question)

    return ask


@pytest.mark.parametrize(
    ("file", "question"),
    [
        ("seasons.csv", "How many games were won in 1959?"),
        ("seasons.csv", "How many games did they lose in Oslo?"),
        ("seasons.csv", "How many times did they beat York?"),
        ("seasons.csv", "How many wins were there in 1959?"),
        ("seasons.csv", "How many victories in 1959?"),
        ("seasons.csv", "How many home games were there in 1959?"),
        ("seasons.csv", "How many games were played outside Oslo?"),
        ("seasons.csv", "how many games werent in Oslo"),
        ("seasons.csv", "How many games in 1959 were against Atlantis?"),
        ("seasons.csv", "What was the average attendance in 1959 when it rained?"),
        ("seasons.csv", "What was the highest attendance at a defeat in Oslo?"),
        ("seasons.csv", "Which opponents did they beat in 1959?"),
        ("seasons.csv", "Who was the first opponent they lost to?"),
        ("seasons.csv", "Did they win against Derby?"),
        ("seasons.csv", "How many points did they concede in 1959?"),
        ("seasons.csv", "How many seasons were abandoned in 1959?"),
        ("seasons.csv", "How many seasons in 1960 were abandoned?"),
        ("data.csv", "How many losses in 1959?"),
        ("seasons.csv", "How many points did York concede?"),
        ("orders.csv", "Which is the cheapest unsold North item?"),
        ("orders.csv", "How many North orders are out?"),
        ("orders.csv", "How many North orders were late?"),
        ("orders.csv", "How many urgent orders are from the North?"),
        ("orders.csv", "How many cancellations are there in the North?"),
        ("orders.csv", "How many orders did Ada Roe abandon?"),
        ("orders.csv", "What is the total of units returned in the North?"),
        ("orders.csv", "Which customer has the most overdue orders?"),
        ("orders.csv", "What percentage of faulty orders are from the North?"),
        ("orders.csv", "What is the discounted price of the Gear?"),
        ("orders.csv", "What is the price of the Gear in euros?"),
        ("orders.csv", "What is the weight of the Gear?"),
        ("library.sqlite", "How many Crime books were borrowed?"),
        ("library.sqlite", "How many authors from Peru are retired?"),
        ("library.sqlite", "Which author has the most damaged books?"),
    ],
)
def test_a_word_that_could_change_the_answer_goes_to_the_model_or_to_rows(ask, file, question):
    for reply in (None, "I cannot say."):
        context = ask(file, question, reply)
        assert (context.route, context.answer) == ("rows", None) and "Result of" not in context.text
    context = ask(file, question, "SELECT 77")
    assert context.route == "sql" and "SELECT 77" in context.text


@pytest.mark.parametrize(
    ("file", "question", "answer"),
    [
        ("seasons.csv", "How many games were there in 1959?", "4"),
        ("seasons.csv", "How many games were played in 1959?", "4"),
        ("seasons.csv", "How many matches took place in Bergen?", "2"),
        ("seasons.csv", "How many times did they play York?", "2"),
        ("seasons.csv", "In how many games did this team score more than 10 points?", "3"),
        ("seasons.csv", "Which opponent did they face in 1960?", "Derby"),
        ("seasons.csv", "Which opponent came after Hull?", "York"),
        ("data.csv", "How many games in 1959?", "4"),
        ("orders.csv", "How many orders were placed by Bo Lind?", "2"),
        ("orders.csv", "How many units did Ada Roe buy?", "10"),
        ("orders.csv", "Which region came after South? Answer with a single word.", "North"),
        ("orders.csv", "How many orders are marked Done?", "2"),
        ("orders.csv", "Which customer bought the Cog?", "Cy Marsh"),
        ("orders.csv", "How many orders came from the North?", "4"),
        ("library.sqlite", "Which author wrote the most books?", "Omar Reed"),
    ],
)
def test_a_noun_for_the_rows_or_a_linking_verb_needs_no_model(ask, file, question, answer):
    assert ask(file, question, "SELECT 77").answer == [answer]


@pytest.mark.parametrize("budget", [24, 300])
def test_a_guess_says_so_first_and_names_the_unread_words(ask, budget):
    context = ask("orders.csv", "How many units did Ada Roe buy?", budget=budget)
    assert context.route == "guessed" and context.text.startswith("A guess. Words not read: buy.\n")
    assert count_tokens(context.text) <= budget


def test_the_context_says_which_noun_was_taken_for_the_rows(ask):
    context = ask("seasons.csv", "How many fixtures had more points than Hull?")
    assert context.answer == ["2"] and '"fixtures" is taken to mean any row.' in context.text


def test_a_models_query_that_gives_the_half_read_figure_is_marked(ask):
    question, sql = "How many games were won in 1959?", "SELECT count(*) FROM seasons WHERE year = 1959"
    assert ask("seasons.csv", question, sql).text.startswith("This query may leave out: won.\n")
    context = ask("seasons.csv", question, f"{sql} AND result LIKE 'W%'")
    assert context.answer == ["2"] and context.text.startswith("Result of")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the total of units returned in the North?", None),
        ("How many orders were delayed in the North?", None),
        ("How many orders were placed in the North?", ["4"]),
    ],
)
def test_rules_pass_over_only_a_light_verb_before_a_filter(tmp_path, question, answer):
    (tmp_path / "orders.csv").write_text(ORDERS, "utf-8")
    assert open_strategy("rules", tmp_path / "orders.csv", cache=tmp_path).context(question).answer == answer
