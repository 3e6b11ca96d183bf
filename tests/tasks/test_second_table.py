from random import Random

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


COSTS = "Item,Q1,Q2\nRent,100,100\nFood,50,60\n"
MATCHES = "Date,Opponent,Score,Crowd\n4 May,Ayr,2-1,900\n11 May,Bury,0-0,750\n18 May,Ely,3-2,810\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (COSTS, "Item,Q3,Q4\nRent,110,110\nFood,55,65\n"),
        (COSTS, "Item,Q3,Q4\nRent,110,110\nFood,55,65\nItem,H1,H2\nRent,200,220\nFood,110,120\n"),
        (COSTS, "Item,Q2,Q1\nGas,20,30\nTax,5,6\n"),
        ("Region,2023,2024\nNorth,10,12\nSouth,7,9\n", "Region,2025,2026\nNorth,14,15\nSouth,8,11\n"),
        (MATCHES, "Crate,Weight,Size,\nApples,3 kg,40 cm,\nPears,5 kg,55 cm,\n"),
        (MATCHES, "Team 1,Agg.,Team 2,1st leg\nAyr,3-1,Bury,1-0\nEly,2-2,Hove,0-2\n"),
        (MATCHES, "Source,2021,2022,2023\nWind,12.5,14.25,16.5\nSun,3.5,4.75,6.5\n"),
    ],
)
def test_a_second_table_may_have_digits_in_its_headings_and_units_in_its_cells(tmp_path, first, second):
    with pytest.raises(CtxbenchError, match=f"line {len(first.splitlines()) + 1}: a second table"):
        read(tmp_path, first + second)


@pytest.mark.parametrize(
    "text",
    [
        COSTS + "Staff,Hours,Pay\nAnn,30,900\nBob,20,700\n",
        COSTS + "Gas,Unpaid,Late\nTax,5,6\nFee,1,2\n",
        "Q1,Q2\n100,105\n50,60\nQ3,Q4\n110,115\n55,65\n",
    ],
)
def test_a_row_that_only_its_meaning_shows_to_be_a_header_is_kept_and_named(tmp_path, text):
    found = read(tmp_path, text)
    assert len(found.records) == 5
    assert "Read line 4 (" in found.provenance["warning"]
    settled = RecordsSource(kind="records", data=tmp_path / "a.csv", table={"header": 1}).capture()
    assert "warning" not in settled.provenance


@pytest.mark.parametrize(
    "text",
    [
        MATCHES + "25 May,Hove,,\n1 June,Looe,,\n8 June,Rye,,\n",
        MATCHES + "25 May,Hove,postponed,\n1 June,Looe,1-1,640\n8 June,Rye,4-0,700\n",
        "Race,Laps,Report\nSpa,44,\nMonza,53,\nImola,63,Report\nBaku,51,\nDoha,57,\n",
    ],
)
def test_rows_that_change_part_way_down_are_one_table(tmp_path, text):
    found = read(tmp_path, text)
    assert len(found.records) == len(text.splitlines()) - 1
    assert "second table" not in found.provenance.get("warning", "")


def test_chance_starts_no_table_among_many_uneven_rows(tmp_path):
    draw = Random(0)

    def word():
        return "".join(draw.choices("abcdefghij", k=draw.randint(3, 9))).title()

    def cell():
        return draw.choice(["", word(), f"{word()} 3", str(draw.randint(1, 99))])

    rows = "".join(f"{word()},{cell()},{cell()}\n" for _ in range(4000))
    assert len(read(tmp_path, f"name,left,right\n{rows}").records) == 4000
