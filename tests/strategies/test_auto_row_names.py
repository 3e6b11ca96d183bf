"""`auto` tells a row's name from its ID, and the noun for the rows from a heading or a cell."""

import pytest

from benchmark_assets.api import open_strategy

TABLES = {
    "mills.csv": """mill_id,name,country,capacity
NO-07,Big Falls,Norway,40
NO-12,Tarn,Norway,900
NO-31,Old Mill Lane,Norway,15
SE-02,Mill Brook,Sweden,75
""",
    "receipts.csv": """Receipt No,Customer,Total
1,Ada Roe,30.50
2,Bo Lind,2.25
3,Ada Roe,1.75
4,Cy Marsh,1.50
5,Di Holt,8.50
""",
}


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    for name, text in TABLES.items():
        (folder / name).write_text(text, "utf-8")
    opened = {name: open_strategy("auto", folder / name, cache=folder / "cache") for name in TABLES}
    return lambda file, question: opened[file].context(question).answer


@pytest.mark.parametrize(
    ("file", "question", "right"),
    [
        ("mills.csv", "What's the biggest mill in Norway?", "Tarn"),
        ("mills.csv", "Which is the smallest mill?", "Old Mill Lane"),
        ("mills.csv", "What is the mill id of Tarn?", "NO-12"),
        ("receipts.csv", "Who was receipt 2 for?", "Bo Lind"),
        ("receipts.csv", "What is the receipt no of Cy Marsh?", "4"),
        ("receipts.csv", "Does Ada Roe have more receipts than Di Holt?", "true"),
    ],
)
def test_rows_go_by_their_names_and_their_noun_is_no_condition(answer, file, question, right):
    assert answer(file, question) == [right]


@pytest.mark.parametrize(
    ("file", "question", "right"),
    [
        ("mills.csv", "What does Tarn run on?", None),
        ("mills.csv", "How big is Tarn in capacity?", ["900"]),
        ("receipts.csv", "Who had the biggest receipt?", ["Ada Roe"]),
        ("receipts.csv", "number of receipts over 4", ["2"]),
        ("receipts.csv", "Was receipt 4 more than 2?", ["false"]),
    ],
)
def test_no_id_or_other_row_stands_in_for_what_was_asked(answer, file, question, right):
    assert answer(file, question) in (None, right)
