"""`sql` and `auto`, on an invented table and an invented database."""

import random
import re
import sqlite3
from contextlib import closing

import pytest

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.strategies.tables.sql.english import OPERATORS, SMALL
from benchmark_tasks.data.tokens import count_tokens

FERRIES = """Ferry,Home Port,Length,Seats,Launched,Electric
Skua,Tórshavn,95 m,400,"March 3, 1998",no
Petrel,Lerwick,120 m,650,"July 14, 2004",no
Fulmar,Lerwick,8 m,12,"May 20, 2011",yes
Gannet,Bergen,101 m,0,"June 21, 2019",yes
O'Hare,Lerwick,64 m,210,"April 30, 2021",no
"""
CLAIMS = """Member,Purpose,Amount,State,Refunded
Ada Roe,Fares,$40.00,Approved,Yes
Ada Roe,Fares,$10.00,Approved,No
Ada Roe,Food,$5.00,Rejected,No
Bo Lind,Rooms,$300.00,Approved,Yes
Cy Marsh,Fares,$20.00,Waiting,No
"""
LIBRARY = """
CREATE TABLE author (author_id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE book (book_id INTEGER PRIMARY KEY, title TEXT, pages INTEGER, genre TEXT,
    author_id INTEGER REFERENCES author (author_id));
CREATE TABLE branch (branch_id INTEGER PRIMARY KEY, street TEXT);
INSERT INTO author VALUES (1, 'Ines Vale', 'Peru'), (2, 'Omar Reed', 'Chad'), (3, 'Li Stone', 'Peru');
INSERT INTO book VALUES (7, 'Salt', 100, 'Poetry', 2), (8, 'Moss', 300, 'Crime', 2),
    (9, 'Tide', 260, 'Crime', 1);
INSERT INTO branch VALUES (1, 'Quay Road');
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    (folder / "ferries.csv").write_text(FERRIES, "utf-8")
    (folder / "claims.csv").write_text(CLAIMS, "utf-8")
    (folder / "stock.tsv").write_text(
        "sku\tname\tstock\nA-1\tBolt\t1.250\nA-2\tNut\t12.000\nA-3\tGear\t310\n"
    )
    with closing(sqlite3.connect(folder / "library.sqlite")) as database:
        database.executescript(LIBRARY)
    return folder


def ask(folder, strategy, file, question, *replies, budget=300):
    """The context, and the prompts that were sent. With no replies there is no model."""
    prompts = []

    def model(body):
        prompts.append(body["messages"][-1]["content"])
        return replies[len(prompts) - 1]

    opened = open_strategy(
        strategy, folder / file, cache=folder / "cache", context_budget=budget, ask=model if replies else None
    )
    return opened.context(question), prompts


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Here it is:\n```sql\nSELECT ferry FROM boats ORDER BY length DESC LIMIT 1;\n```", ["Petrel"]),
        ("SELECT length AS l FROM ferries ORDER BY l LIMIT 1", ["8 m"]),
        ("SELECT sum(l) FROM (SELECT length AS l FROM ferries)", ["388"]),
        ("SELECT ferry FROM ferries WHERE port = 'torshavn'", ["Skua"]),
        ("SELECT seats FROM ferries WHERE home_port = 'Petrell'", ["650"]),
        ("SELECT ferry FROM ferries WHERE launched > 2019", ["O'Hare"]),
        ("SELECT ferry FROM ferries WHERE launched < 'May 1, 2000'", ["Skua"]),
        ("SELECT ferry FROM ferries WHERE seats = max(seats)", ["Petrel"]),
        ("SELECT home_port FROM ferries ORDER BY count(*) DESC LIMIT 1", ["Lerwick"]),
        ("SELECT max(seats)", ["650"]),
    ],
)
def test_a_query_on_one_table_is_mended(folder, reply, answer):
    assert ask(folder, "sql", "ferries.csv", "Which?", reply)[0].answer == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("SELECT author_name FROM book WHERE title = 'Tide'", ["Ines Vale"]),
        (
            "SELECT a.name FROM author a JOIN book b ON a.author_id = b.book_id WHERE pages = 100",
            ["Omar Reed"],
        ),
        ("SELECT name FROM authors ORDER BY count(*) DESC LIMIT 1", ["Omar Reed"]),
        (
            "SELECT title FROM book WHERE author_id = (SELECT author_id FROM author WHERE author_id < 3)",
            ["Tide", "Salt", "Moss"],
        ),
    ],
)
def test_joins_are_mended_by_the_keys(folder, reply, answer):
    assert ask(folder, "sql", "library.sqlite", "Which authors and books?", reply)[0].answer == answer


def test_the_prompt_has_the_tables_and_cells_that_matter(folder):
    _, [prompt] = ask(folder, "sql", "library.sqlite", "Which books did omar reed write?", "SELECT 1")
    assert "author.name = 'Omar Reed'" in prompt and "REFERENCES author(author_id)" in prompt
    assert "branch" not in prompt


def test_a_failed_query_goes_back_once_and_claims_nothing(folder):
    context, prompts = ask(folder, "sql", "ferries.csv", "Seats?", "SELECT xyzzy FROM ferries", "SELECT 7")
    assert context.answer == ["7"] and "no such column: xyzzy" in prompts[1]
    for replies in (["no", "no"], ["SELECT ferry FROM ferries WHERE seats < 0"]):
        context, _ = ask(folder, "sql", "ferries.csv", "Seats?", *replies)
        assert context.answer is None and "may still hold" in context.text


def test_rows_with_no_date_do_not_stand_for_today(folder):
    context, prompts = ask(folder, "sql", "ferries.csv", "Today?", "SELECT date('now')", "no")
    assert context.answer is None and "date is not known" in prompts[1]


def test_a_cut_result_says_how_many_rows_there_are(folder):
    sql = "SELECT a.ferry FROM ferries a, ferries b, ferries c, ferries d"
    context, _ = ask(folder, "sql", "ferries.csv", "All?", sql, budget=80)
    assert context.text.endswith("of 625 rows shown)") and count_tokens(context.text) <= 80
    assert context.answer is None


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM item WHERE stock > 5",
        "SELECT stock * 2 FROM item",
        "SELECT stock FROM item ORDER BY 1",
        "SELECT stock AS s FROM item ORDER BY s",
        "SELECT sum(stock) FROM (SELECT stock FROM item)",
    ],
)
def test_a_cell_with_two_readings_is_not_computed_with(folder, sql):
    context, _ = ask(folder, "sql", "stock.tsv", "Stock?", sql)
    assert context.answer is None and "could be 1.25 or 1250" in context.text


def test_nor_does_auto_compute_with_one(folder):
    context, _ = ask(folder, "auto", "stock.tsv", "Is the median stock above 5?")
    assert context.answer is None and "could be 1.25 or 1250" in context.text


@pytest.mark.parametrize(
    ("file", "question", "answer"),
    [
        ("ferries.csv", "What is the home port of O'Hare?", ["Lerwick"]),
        ("ferries.csv", "How many ferries from Lerwick have more than 100 seats?", ["2"]),
        ("ferries.csv", "Which ferry is the longest?", ["Petrel"]),
        ("ferries.csv", "Which ferry came after Fulmar?", ["Gannet"]),
        ("ferries.csv", "Which has more seats, Skua or Fulmar?", ["Skua"]),
        ("ferries.csv", "What is the difference in seats between Skua and Petrel?", ["250"]),
        ("ferries.csv", "What is the median length?", ["95"]),
        ("ferries.csv", "What is the most common home port?", ["Lerwick"]),
        ("ferries.csv", "Which ferry has no seats?", ["Gannet"]),
        ("ferries.csv", "What percentage of ferries are electric?", ["40"]),
        ("ferries.csv", "Is the average length over 80?", ["false"]),
        ("ferries.csv", "Is the longest ferry from Lerwick?", ["true"]),
        ("ferries.csv", "Are all ferries from Lerwick electric?", ["false"]),
        ("library.sqlite", "Which author has the most books?", ["Omar Reed"]),
        ("library.sqlite", "List the names of authors who have no books.", ["Li Stone"]),
        ("library.sqlite", "How many authors have at least two books?", ["1"]),
        ("library.sqlite", "What are the names of authors with both Poetry and Crime books?", ["Omar Reed"]),
        ("library.sqlite", "Show each country and the number of authors.", ["Chad", "1", "Peru", "2"]),
    ],
)
def test_auto_answers_the_usual_forms_with_no_call(folder, file, question, answer):
    context, prompts = ask(folder, "auto", file, question, "SELECT 'from the model'")
    assert (context.answer, prompts) == (answer, [])
    assert context.route in ("rules", "parsed", "guessed")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's the most expensive plant?", ["Fern"]),
        ("Which plant is the least expensive?", ["Aster"]),
        ("Which plant do we have most of?", ["from the model"]),
        ("Which grower is the most reliable?", ["from the model"]),
        ("Which grower has the most plants?", ["Brook"]),
    ],
)
def test_auto_counts_rows_for_most_only_where_that_is_asked(tmp_path, question, answer):
    rows = "Willow,Brook,£20.00,7\nFern,Hill,£89.76,3\nAster,Brook,£4.50,12\nRose,Dale,£9.00,5\n"
    (tmp_path / "stock.csv").write_text(f"Plant,Grower,Price (£),In Stock\n{rows}", encoding="utf-8")
    assert ask(tmp_path, "auto", "stock.csv", question, "SELECT 'from the model'")[0].answer == answer


def test_auto_does_not_count_every_row_for_a_name_that_it_does_not_know(folder):
    assert ask(folder, "auto", "ferries.csv", "How many ferries are from Atlantis?")[0].answer != ["5"]


@pytest.mark.parametrize("strategy", ["rules", "auto"])
@pytest.mark.parametrize(("rows", "total"), [("approved claims", "350"), ("Fares", "70")])
def test_a_heading_is_its_column_before_it_is_a_word_for_counting(folder, strategy, rows, total):
    assert ask(folder, strategy, "claims.csv", f"What is the total amount of {rows}?")[0].answer == [total]


@pytest.mark.parametrize(
    ("file", "question", "answer"),
    [
        ("claims.csv", "How many claims are unrefunded?", ["3"]),
        ("claims.csv", "How many claims are unapproved?", ["2"]),
        ("claims.csv", "How many unrefunded Fares claims are there?", ["2"]),
        ("claims.csv", "How many claims are not unrefunded?", None),
        ("claims.csv", "How many Fares claims are unchecked?", None),
        ("ferries.csv", "How many ferries are nonelectric?", ["3"]),
    ],
)
def test_a_negating_prefix_is_a_denial(folder, file, question, answer):
    assert ask(folder, "auto", file, question)[0].answer == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much did Ada Roe spend?", "55"),
        ("How much did we spend?", "375"),
        ("Who spent the most?", "Bo Lind"),
        ("Who spent the least money?", "Cy Marsh"),
    ],
)
def test_a_lone_verb_is_guessed_to_mean_the_only_amount(folder, question, answer):
    context, _ = ask(folder, "auto", "claims.csv", question)
    assert (context.route, context.answer) == ("guessed", [answer])


@pytest.mark.parametrize(
    ("file", "question"),
    [
        ("claims.csv", "what is the total amount for marketing"),
        ("claims.csv", "what is the highest amount for marketing"),
        ("claims.csv", "how many claims did zoe submit"),
        ("claims.csv", "how much did zoe spend"),
        ("claims.csv", "How many claims were denied?"),
        ("claims.csv", "How many marketing claims are there?"),
        ("ferries.csv", "How much did Lerwick spend?"),
        ("ferries.csv", "Which home port spent the most?"),
        ("library.sqlite", "How many books were returned?"),
    ],
)
def test_only_the_model_answers_a_half_read_question(folder, file, question):
    for replies in ([], ["no", "no"]):
        context, _ = ask(folder, "auto", file, question, *replies)
        assert (context.route, context.answer) == ("rows", None)
    assert ask(folder, "auto", file, question, "SELECT 77")[0].answer == ["77"]


@pytest.mark.parametrize("question", ["How many boats are there?", "What is the number of boats listed?"])
def test_the_noun_for_the_rows_is_no_filter(folder, question):
    assert ask(folder, "auto", "ferries.csv", question)[0].answer == ["5"]


def test_auto_asks_the_model_what_rules_cannot_read_and_works_without_one(folder):
    question = "Which titles contain the letter 'o'?"
    context, prompts = ask(
        folder, "auto", "library.sqlite", question, "SELECT title FROM book WHERE title LIKE '%o%'"
    )
    assert (context.route, context.answer, len(prompts)) == ("sql", ["Moss"], 1)
    context, _ = ask(folder, "auto", "library.sqlite", question)
    assert (context.route, context.answer) == ("rows", None)
    with pytest.raises(CtxbenchError, match="calls a language model"):
        ask(folder, "sql", "library.sqlite", question)


@pytest.mark.parametrize("file", ["ferries.csv", "library.sqlite"])
def test_any_run_of_words_gets_a_context_within_the_budget(folder, file):
    names = [
        "ferry",
        "seats",
        "length",
        "Lerwick",
        "O'Hare",
        "author",
        "books",
        "pages",
        "Peru",
        "3",
        "2011",
        ",",
        "?",
        '"',
    ]
    words, rng = [*sorted(OPERATORS | SMALL), *names * 12], random.Random(1)
    opened = open_strategy("auto", folder / file, cache=folder / "cache", context_budget=60)
    for _ in range(150):
        context = opened.context(" ".join(rng.choices(words, k=rng.randint(1, 9))))
        assert count_tokens(context.text) <= 60 and context.route


@pytest.mark.parametrize(
    ("reply", "route"),
    [
        ("SELECT frob(seats) FROM ferries", "failed: .*frob"),
        ("SELECT ferry FROM ferries WHERE seats > 900", "empty"),
    ],
)
def test_the_route_says_why_there_is_no_result(folder, reply, route):
    context, _ = ask(folder, "sql", "ferries.csv", "Which ferry is that?", reply, reply)
    assert context.answer is None and re.match(route, context.route, re.I)


def test_a_table_of_readings_is_no_series(folder):
    routes = []
    for name in ("readings.csv", "boats.csv"):
        (folder / name).write_text(FERRIES, "utf-8")
        context, _ = ask(folder, "auto", name, "Which ferry is longer, Skua or Petrel?")
        routes.append((context.route, context.answer))
    assert routes == [("parsed", ["Petrel"])] * 2
