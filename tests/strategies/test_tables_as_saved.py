"""What reaches a model from tables as people save them."""

import pytest

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.suites.records.suite import RecordsSuite
from strategies.stores import Selector, in_turn

STOCK = "sku\tname\tstock\nA-1\tBolt\t1.250\nA-2\tNut\t12.000\nA-3\tGear\t310\n"
DOUBT = "1.250 in stock could be 1.25 or 1250. Set `table.decimal`"
PEOPLE = (
    "emp_id,name,dept,salary,updated\nE1,John Smith,Sales,50000,2024-01-14\n"
    "E2,John Smith,Legal,90000,2025-02-14\nE3,Bo Ito,Sales,70000,2025-02-20\n"
)
TICKETS = (
    "id,title,status,updated_at\n101,Cannot log in,open,2025-01-14\n102,Cannot log in,closed,2025-02-14\n"
    "103,Printer jam,open,2025-02-20\n104,VPN slow,open,2025-03-20\n"
)


@pytest.fixture
def ask(tmp_path):
    def ask(strategy, text, question, settings="", encoding="utf-8"):
        (data := tmp_path / "t.csv").write_text(text, encoding=encoding)
        if settings:
            (data := tmp_path / "study.yaml").write_text(
                f"suites:\n  t: {{kind: records, data: t.csv, {settings}}}\n"
            )
        return open_strategy(strategy, data, cache=tmp_path / "cache").context(question)

    return ask


@pytest.mark.parametrize(
    ("text", "label", "shown", "values"),
    [
        ('name,sizes,weight\nBolt,"6,8",1.5\nNut,"8,10",2.5\n', "sizes", ["6,8", "8,10"], None),
        ("name,python\nAnn,3.10\nBo,3.9\nCy,3.12\n", "python", ["3.10", "3.9", "3.12"], None),
        ("name,grade\nAnn,3-\nBo,2\nCy,1\nDi,4\n", "grade", ["3-", "2", "1", "4"], None),
        ("name,dob\nAnn,3/25/45\nCy,7/19/62\n", "dob", ["3/25/45", "7/19/62"], ["1945-03-25", "1962-07-19"]),
        (STOCK, "stock", ["1.250", "12.000", "310"], ["", "", "310"]),
        (
            "Ann Lee,Leeds,Sales\nBo Ito,York,Legal\nCy Poe,Hull,Sales\n",
            "column_2",
            ["Leeds", "York", "Hull"],
            None,
        ),
    ],
)
def test_cells_are_shown_as_typed_and_no_false_value_stands_beside_them(tmp_path, text, label, shown, values):
    (tmp_path / "t.csv").write_text(text)
    records = RecordsSuite(kind="records", data=tmp_path / "t.csv").capture().records
    assert all(f" {label}: {cell} " in f"{record.text} " for record, cell in zip(records, shown, strict=True))
    assert [record.value(label) for record in records] == (values or shown)
    assert not any("updated" in record.text for record in records)


def test_an_open_quote_does_not_swallow_rows(ask):
    text = 'sku,name,price\nA-1,"Pipe 3/4,1\nA-2,Nut,3\nA-3,Pipe 1/2",4\nA-4,Gear,5\n'
    with pytest.raises(CtxbenchError, match="line 2: a quote opens here"):
        ask("full", text, "x")
    assert len(ask("full", text, "x", "table: {quotes: none}").record_ids) == 4


def test_another_encoding_is_read_with_the_setting_that_the_refusal_names(ask):
    text = "sku,name\nA-1,Café Müller\nA-2,Crème brûlée €\n"
    with pytest.raises(CtxbenchError, match="encoding: cp1252"):
        ask("full", text, "x", encoding="cp1252")
    assert "Crème brûlée €" in ask("full", text, "x", "encoding: cp1252", "cp1252").text


@pytest.mark.parametrize("strategy", ["lookup", "rules"])
def test_rows_that_share_a_name_are_versions_only_if_the_user_says_so(ask, strategy):
    question = "What is the salary of John Smith in Sales?"
    assert "emp:E1" in ask(strategy, PEOPLE, question).record_ids
    assert ask(strategy, PEOPLE, question, "table: {time: updated}").record_ids == ("emp:E2",)
    found = ask(strategy, TICKETS, "Which tickets are open?").record_ids
    assert sorted(found) == ["item:101", "item:103", "item:104"]


@pytest.mark.parametrize("strategy", ["lookup", "rules"])
def test_a_year_finds_its_row_and_nothing_found_is_an_empty_text(ask, strategy):
    text = "Year,Mean\n1993,331.90\n1994,333.28\n2000,340.10\n"
    assert ask(strategy, text, "What was the mean in 1994?").record_ids == ("item:2",)
    assert ask(strategy, text, "What was the mean in 1950?").text == ""


def test_rules_sums_and_filters_typed_values_and_leaves_out_the_total(ask):
    text = 'name,price,sold\nBolt,"$1,200.50",4 Mar 2025\nNut,$3,5 Apr 2025\nTotal,"$1,203.50",\n'
    assert ask("rules", text, "What is the sum of the prices?").text == "total price: 1203.5"
    assert ask("rules", text, "Which have a price over 100?").record_ids == ("item:1",)
    assert ask("rules", text, "Which were sold in April 2025?").record_ids == ("item:2",)


@pytest.mark.parametrize("question", ["What is the total stock?", "How many have stock above 500?"])
def test_rules_names_both_readings_where_a_figure_needs_one(ask, question):
    text = ask("rules", STOCK, question).text
    assert DOUBT in text and "total stock" not in text and "above" not in text


def test_two_readings_stop_nothing_else(ask):
    assert ask("rules", STOCK, "What is the stock of Bolt?").text.endswith("stock: 1.250")
    assert "total stock: 13560" in ask("rules", STOCK, "Total stock?", "table: {decimal: comma}").text
    days = "name,sold\nBolt,03/04/2025\nNut,05/04/2025\n"
    assert "2025-04-03 or 2025-03-04. Set `table.dates`" in ask("rules", days, "Sold in April 2025?").text


def test_agentic_shows_a_cell_with_two_readings_but_does_not_sum_it(tmp_path):
    (tmp_path / "t.tsv").write_text(STOCK)
    records = RecordsSuite(kind="records", data=tmp_path / "t.tsv").capture().records
    queries = ["SELECT sum(stock) FROM item", "SELECT stock FROM item WHERE name = 'Nut'"]
    calls = [*({"tool": "query", "input": sql} for sql in queries), {"tool": "done", "input": ""}]
    text = Selector(in_turn(*calls)).opened("agentic", tmp_path, records).select(Query("Stock?", 400)).text
    assert DOUBT in text and "sum(stock):" not in text and text.endswith("stock: 12.000")
