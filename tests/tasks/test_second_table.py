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


@pytest.mark.parametrize(
    "text",
    [
        "Item,Q1,Q2,\nRent,100,1,\nFood,50,2,\n,,,\nTeam 1,Score,Team 2,Leg 1\nAyr,2-1,Bury,1-0\n",
        "Item,Note,Cost\nRent,due,3\nFood,paid,4\n\nCrate,Weight,Bay 1\nApples,3 kg,top\nPears,5 kg,low\n",
    ],
)
def test_a_second_table_needs_no_plain_numbers(tmp_path, text):
    with pytest.raises(CtxbenchError, match=r"line 5: a second table.*delete the empty row"):
        read(tmp_path, text)


@pytest.mark.parametrize("title", ["", "Our people,,\n"])
def test_a_second_table_needs_no_empty_row_and_a_setting_overrules_that(tmp_path, title):
    text = f"Item,Q1,Q2\nRent,100,100\nFood,50,60\n{title}Staff,Role,Pay\nAnn,Chef,900\nBob,Waiter,700\n"
    with pytest.raises(CtxbenchError, match=rf"line {4 + bool(title)}: a second table.*header: 1"):
        read(tmp_path, text)
    assert (
        len(RecordsSource(kind="records", data=tmp_path / "a.csv", table={"header": 1}).capture().records) > 4
    )


@pytest.mark.parametrize(
    "text",
    [
        "Item,Q1,Q2\nRent,100,100\nFood,50,60\nGas,unpaid,late\nTax,5,6\nFee,1,2\n",
        "Round,Song,Order\nAudition,Rain,N/A\nCamp,Snow,N/A\nHouse,Hail,N/A\nWeek 1,Sun,3\nWeek 2,Fog,6\n",
    ],
)
def test_a_row_of_words_among_figures_starts_no_table(tmp_path, text):
    assert len(read(tmp_path, text).records) == 5


def test_a_narrow_first_table_is_no_title(tmp_path):
    wide = "Name,A,B,C,D,E\n" + "".join(f"Row {n},1,2,3,4,5\n" for n in range(9))
    with pytest.raises(CtxbenchError, match=r"line 5: a second table.*header: 5"):
        read(tmp_path, f"Item,Q1,Q2,,,\nRent,100,1,,,\nFood,50,2,,,\n,,,,,\n{wide}")
    assert len(read(tmp_path, f"Site:,Quay,,,,\nDepth:,4,,,,\nTide:,2,,,,\n,,,,,\n{wide}").records) == 9
