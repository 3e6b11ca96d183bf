import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.sources.records import RecordsSource

FIRST = "Item,Q1,Q2\nRent,100,100\nFood,50,\n,,\n"


def read(folder, text):
    (path := folder / "a.csv").write_text(text)
    return RecordsSource(kind="records", data=path).capture()


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ("Staff,Role,Pay\nAnn,Chef,900\nBob,Waiter,700\n", 5),
        ("Staff,Hours,Pay\nAnn,30,900\nBob,20,700\n", 5),
        ("Our people,,\nStaff,Pay,\nAnn,900,\nBob,700,\n", 6),
        ("Our people,,\n\nName,Role\nAnn,Chef\n", 7),
    ],
)
def test_a_second_table_is_refused_by_its_line(tmp_path, rest, line):
    with pytest.raises(CtxbenchError, match=f"line {line}: a second table"):
        read(tmp_path, FIRST + rest)


@pytest.mark.parametrize(
    "rest",
    [
        "Gas,20,30\nTax,5,6\n",
        "Gas,n/a,n/a\nTax,5,6\nFee,1,2\n",
        "Gas,unpaid,unpaid\nTax,5,6\nFee,1,2\n",
        "Other costs,,\nGas,20,30\nTax,5,6\n",
        "Item,Q1,Q2\nGas,20,30\nTax,5,6\n",
    ],
)
def test_an_empty_row_alone_starts_no_table(tmp_path, rest):
    assert {"Rent", "Gas", "Tax"} <= {record.name for record in read(tmp_path, FIRST + rest).records}


def test_a_category_that_is_also_an_id_is_no_reference(tmp_path):
    found = read(tmp_path, "Country,Code,Continent\nCanada,CA,NA\nNamibia,NA,AF\nMexico,MX,NA\n")
    assert "references" not in found.provenance.get("warning", "")
