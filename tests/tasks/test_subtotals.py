"""Totals among a table's rows."""

from random import Random

import pytest

from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.tables.records import to_records
from benchmark_tasks.data.readers.tables.settings import TableSettings


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "sales.csv").write_text(text)
        return obtain(path, TableSettings())

    return read


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("item,cost\nRent,100\nFood,50\nSubtotal,150\nTax,5\nTotal,155\n", [2, 3, 5]),
        ("item,cost\nTotal,155\nRent,100\nFood,50\nTax,5\n", [3, 4, 5]),
        ("item,cost\nCash,10\nStock,20\nTotal current assets,30\nLand,70\n", [2, 3, 5]),
        ("item,cost\nSale,100\nRefund,(90)\nFee,5\nSub-total,15\nTax,1\n", [2, 3, 4, 6]),
        ("item;cost\nRent;1.000,50 €\nFood;2.000 €\nSubtotal;3.000,50 €\nTax;5,10 €\n", [2, 3, 5]),
        ("team,won,rate\nAjax,4,0.5\nPSV,6,0.7\nTotal,10,0.6\nLyon,3,0.2\n", [2, 3, 5]),
        ("year,firm,sold\n2024,Ax,4\n2024,Bo,6\n2024,Total,10\n2025,Ax,3\n", [2, 3, 5]),
        # Things that are called so.
        ("firm,barrels\nShell,100\nEni,50\nTotal,120\nBP,5\n", [2, 3, 4, 5]),
        ("rank,film,gross\n1,Ghost,200\n2,Awakenings,61\n3,Total Recall,261\n4,Misery,60\n", [2, 3, 4, 5]),
        ("film,year\nGhost,1990\nTotal Recall,1990\nMisery,1990\n", [2, 3, 4]),
        (
            "measure,sex,value\ncount,Men,4\ncount,Women,6\ncount,Total,10\n"
            "rate,Men,5\nrate,Women,7\nrate,Total,6\n",
            [2, 3, 4, 5, 6, 7],
        ),
    ],
)
def test_only_a_labelled_row_that_adds_up_is_no_row(read, text, lines):
    assert read(text).places == [f"line {number}" for number in lines]


def test_a_subtotal_is_shown_and_one_that_does_not_add_up_is_named(read):
    table = read("item,cost\nRent,100\nFood,50\nSubtotal,150\nTax,5\nTotal,155\n")
    assert "Took line 4 as totals" in table.provenance["warning"]
    shown = [(each.name, each.fields) for each in to_records(table, TableSettings()).records[3:]]
    assert shown == [("Subtotal", {"cost": "150"}), ("Total", {"cost": "155"})]
    table = read("item,cost\nRent,100\nFood,50\nSubtotal,140\nTax,5\nTotal,155\n")
    assert table.provenance["warning"].endswith("delete line 4.")


@pytest.mark.parametrize("seed", range(40))
def test_a_spreadsheets_nested_subtotals_leave_the_rows_as_they_were(read, seed):
    random = Random(seed)
    above, spelling = random.random() < 0.5, random.choice(["{} Total", "Total {}", "Subtotal: {}", "Total"])
    plain = []

    def with_total(lines, label, rows):
        total = f"{label},{sum(row[0] for row in rows)},{sum(row[1] for row in rows):.2f}"
        return [total, *lines] if above else [*lines, total]

    report = []
    for region in ["East", "West", "North"][: random.randint(2, 3)]:
        lines, of_region = [], []
        for town in (f"{region}{end}" for end in ["ham", "wick", "field"][: random.randint(1, 3)]):
            rows = [
                (random.randint(1, 99), random.randint(1, 99999) / 100) for _ in range(random.randint(1, 5))
            ]
            plain += (own := [f"{region},{town},{units},{price:.2f}" for units, price in rows])
            lines += with_total(own, f",{spelling.format(town)}", rows)
            of_region += rows
        report += with_total(lines, f"{spelling.format(region)},", of_region)
    header = "region,town,units,price\n"
    assert read(header + "\n".join(report)).rows == read(header + "\n".join(plain)).rows
