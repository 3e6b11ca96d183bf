import csv
import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.tables.columns import tidy
from benchmark_tasks.data.readers.tables.json_rows import table_of_json
from benchmark_tasks.data.readers.tables.records import to_records
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table, distinct_labels
from benchmark_tasks.data.record import UNDATED
from tasks.example_tables import TABLES
from tasks.saved_tables import FORMS, saved


def capture(path, **settings):
    given = TableSettings(**settings)
    return to_records(obtain(path, given), given)


def meant(path):
    return [
        (each.id, each.name, each.updated, each.refs, {label: each.value(label) for label in each.fields})
        for each in capture(path).records
    ]


@pytest.fixture
def read(tmp_path):
    def read(text, file="parts.csv", /, **settings):
        (tmp_path / file).write_text(text, encoding="utf-8")
        return capture(tmp_path / file, **settings)

    return read


def tidied(cells, heading="x", separator=",", **settings):
    rows = [{heading: cell} for cell in cells]
    table = Table("t", "t", (heading,), rows, [f"line {at}" for at in range(len(rows))], {}, separator)
    return tidy(table, TableSettings(**settings)).cells(heading)


@pytest.mark.parametrize("name", TABLES)
def test_every_form_and_format_gives_the_same_values(tmp_path, name):
    rows = TABLES[name](30, seed=1)
    clean = meant(saved(tmp_path, name, rows, "clean.csv"))
    assert len(clean) == 30
    for form in list(FORMS)[1:]:
        assert meant(saved(tmp_path, name, rows, form)) == clean, form


def test_a_row_becomes_a_record(read):
    text = (
        "Part No,Name,Price,Country,Last updated,Replaced by\n"
        "007,Hex bolt,12.50,NA,2025-03-04,\n"
        'NA,Lock nut,n/a,DE,2025-01-02,"007; P1"\n'
        "P1,Washer,3.0,DE,2025-01-03,NA\n"
    )
    assert [record.text for record in read(text, "export (2).csv").records] == [
        "id: part:007 | name: Hex bolt | replaced_by: none | country: NA | price: 12.50"
        " | updated: 2025-03-04",
        "id: part:NA | name: Lock nut | replaced_by: part:007, part:P1 | country: DE | price: n/a"
        " | updated: 2025-01-02",
        "id: part:P1 | name: Washer | replaced_by: part:NA | country: DE | price: 3.0 | updated: 2025-01-03",
    ]


@pytest.mark.parametrize(
    ("file", "text", "proposed"),
    [
        (
            "staff.csv",
            "id,FirstName,LastName,title,born,dept_id,ManagerID\n"
            "1,Ann,Lee,Cook,1990-01-13,2,\n2,Bo,Lee,Cook,1991-01-13,1,1.0\n",
            ("person", "id", "firstname, lastname", "none", "managerid"),
        ),
        (
            "orders.csv",
            "customer_id,order_id,product,qty,date\n7,1,Tea,2,2025-01-01\n7,2,Jam,1,2025-01-02\n",
            ("order", "order_id", "product", "date", "none"),
        ),
        (
            "classes.csv",
            "title,date,phone_number\nYoga,2025-01-01,5\nYoga,2025-01-08,6\n",
            ("class", "none", "title", "none", "none"),
        ),
        ("data.csv", "sku,qty\nA1,4\nA2,5\n", ("item", "sku", "none", "none", "none")),
        (
            "tasks.csv",
            'id,name,depends_on,previous_price\n101,Dig,,102\n102,Pour,101,103\n103,Wait,"101,102",101\n',
            ("task", "id", "name", "none", "depends_on"),
        ),
    ],
)
def test_columns_are_proposed(read, file, text, proposed):
    found = read(text, file).provenance
    assert tuple(found[key] for key in ("kind", "id", "name", "time", "references")) == proposed


def test_settings_overrule_the_proposals_and_no_column_is_lost(read):
    text = "id,name,code,made,cost\n1,Bolt,B,2025-01-13,4\n2,Nut,N,,5\n"
    found = read(text, kind="thing", id="Code", name="none", time="made", ignore="cost")
    assert found.records[0].text == (
        "id: thing:B | name: thing B | code: B | thing_id: 1 | made: 2025-01-13 | thing_name: Bolt"
        " | updated: 2025-01-13"
    )
    assert found.records[1].updated == UNDATED


def test_a_reference_to_no_row_is_kept_as_text_with_a_warning(read):
    text = "id,name,parent\nA1,a,A2\nA2,b,A3\nA3,c,A9\n"
    found = read(text)
    assert found.records[2].fields == {"parent": "A9"} and "line 4" in found.provenance["warning"]
    with pytest.raises(CtxbenchError, match="line 4, column parent: no row has the ID 'A9'"):
        read(text, references="parent")


@pytest.mark.parametrize(
    ("text", "message", "cure", "shown"),
    [
        ("id,v,w\n1,a\n2,b,c\n", "line 2.*fewer cells.*ragged: fill", {"ragged": "fill"}, "part:1"),
        ("id,v,w\n1,a,b,c\n2,b,c\n", "line 2.*more cells.*ragged: skip", {"ragged": "skip"}, "part:2"),
        ("id,v,w\n1,a,b,\n2,b,c\n3,c,d\n", "line 2.*more cells", {"ragged": "skip"}, "part:2"),
        ('id,v\n1,"Big" Al\n', "line 2.*quotes: none", {"quotes": "none"}, '"Big" Al'),
        ('id,v,w\n1,"a,b\nc,d,e\nf,g",h\n', "line 2.*quotes: standard", {"quotes": "standard"}, "w: h"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_place_and_its_setting(read, text, message, cure, shown):
    with pytest.raises(CtxbenchError, match=message):
        read(text)
    assert shown in read(text, **cure).records[0].text


@pytest.mark.parametrize(
    ("text", "readings", "cure", "value"),
    [
        ("id,x\n1,03/04/2025\n", "2025-04-03 or 2025-03-04", {"dates": "day-first"}, "2025-04-03"),
        ("id;x\n1;1.234\n", "1.234 or 1234", {"decimal": "comma"}, "1234"),
        ('id,x\n1,"1,234"\n', "1234 or 1.234", {"decimal": "comma"}, "1.234"),
    ],
)
def test_a_cell_with_two_readings_has_no_value_until_a_setting_picks_one(read, text, readings, cure, value):
    [record], [settled] = read(text).records, read(text, **cure).records
    assert (record.value("x"), record.ambiguous) == ("", {"x": readings})
    assert f"`table.{next(iter(cure))}`" in record.doubt("x")
    assert (settled.value("x"), settled.ambiguous, settled.text) == (value, {}, record.text)


@pytest.mark.parametrize(
    ("text", "named", "message"),
    [
        ("id,v\n1,a\n\n1,b\n", {"id": "id"}, "line 4.*also that of line 2.*table.id"),
        ("id,v\n,a\n2,b\n", {"id": "id"}, "line 2: the ID .id. is empty"),
        ("v,day\na,03/04/2025\nb,03/05/2025\n", {"time": "day"}, "line 2, column day.*dates: day-first"),
    ],
)
def test_a_column_that_cannot_serve_is_refused_only_if_the_user_named_it(read, text, named, message):
    assert [record.id for record in read(text).records] == ["part:1", "part:2"]
    with pytest.raises(CtxbenchError, match=message):
        read(text, **named)


@pytest.mark.parametrize(
    ("text", "first", "warning"),
    [
        ("name,score,,Score\nAnn,1,x,2\n", {"score": "1", "column_3": "x", "score_2": "2"}, ""),
        (",name\n1,Ann\n2,Bo\n", {"column_1": "1"}, ""),
        ("name,1,2,3\nAnn,7,0,4\n", {"1": "7", "2": "0", "3": "4"}, ""),
        ("name,2010,2011\nAnn,7,4\n", {"2010": "7", "2011": "4"}, ""),
        ("name,Flow,\n,Min,Max\nAnn,2,40\n", {"flow_min": "2", "flow_max": "40"}, "Joined lines 1 to 2"),
        ("name,Pop,Pop\nname,2000,2010\nAnn,2,4\n", {"pop_2000": "2", "pop_2010": "4"}, "Joined"),
        ("name,size,mass\n,mm,kg\nAnn,2,4\n", {"size_mm": "2", "mass_kg": "4"}, "Joined"),
        ("name,cost,n\n,$,-\nAnn,2,4\n", {"cost_$": "2", "n": "4"}, "Joined"),
        ("name,size,mass\nAnn,TBD,TBA\nBo,2,4\n", {"size": "TBD", "mass": "TBA"}, ""),
        ("Staff,,\nname,a,b\nAnn,2,4\n", {"a": "2", "b": "4"}, "above line 2, such as 'Staff'"),
        ("Ann,34\nBo,51\n", {"column_1": "Ann", "column_2": "34"}, "no header.*header: 1"),
        ("Ann,Leeds\nBo,York\n", {"ann": "Bo", "leeds": "York"}, "headings: Ann, Leeds.*none"),
        ("Race,Report\nSpa,Report\nImola,Report\n", {"race": "Spa", "report": "Report"}, "headings: Race"),
    ],
)
def test_a_header_is_found_and_whatever_was_assumed_is_said(read, text, first, warning):
    found = read(text)
    said = found.provenance.get("warning", "")
    assert found.records[0].fields == first
    assert re.search(warning, said) if warning else not said


def test_the_decimal_setting_leaves_real_numbers_alone(read):
    [part] = read('[{"a": "1.250", "b": 1.234}]', "t.json", decimal="comma").records
    assert (part.value("a"), part.value("b")) == ("1250", "1.234")


def test_the_header_setting_overrules_the_guess(read):
    assert read("Ann,Leeds\nBo,York\n", header="none").records[0].fields["column_2"] == "Leeds"
    assert read("size,10,20\nS,1,2\n", header=1).records[0].fields["10"] == "1"


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("x", ["1.234", "12,5", "NA"], ["1234", "12.5", ""]),
        ("x", ["1.234", "2.500"], ["1.234", "2.5"]),
        ("x", ["(1,200.00)", "3.00-", "1e-05", "0.30000000000000004"], ["-1200", "-3", "0.00001", "0.3"]),
        ("x", ["1.0", "2.0", "3.0", "trace"], ["1", "2", "3", "trace"]),
        ("x", ["03/04/25", "13/04/99"], ["2025-04-03", "1999-04-13"]),
        ("x", ["2025-03-04", "March 5th, 2025 2:30 PM"], ["2025-03-04T00:00:00", "2025-03-05T14:30:00"]),
        ("x", ["2025-03-04T09:00-05:30"], ["2025-03-04T09:00:00-05:30"]),
        ("date", ["20250304", "45720", "1741046400000"], ["2025-03-04"] * 3),
        ("x", ["Tools", "tools", "Tools", "NA"], ["Tools", "Tools", "Tools", "NA"]),
        ("x", ["$1,200.50", "-$3", "($4.00)", "7"], ["1200.5", "-3", "-4", "7"]),
        ("x", ["6.5%", "11 %"], ["6.5", "11"]),
        ("born", ["3/25/45", "4/13/05"], ["1945-03-25", "2005-04-13"]),
        ("due", ["3/25/45", "4/13/25"], ["2045-03-25", "2025-04-13"]),
        ("x", ["$5", "€5"], None),
        ("x", ["(1)", "(2)"], None),
        ("x", ["007", "1.50"], None),
        ("x", ["+15550100", "12E3", "12345678901234567890"], None),
        ("x", ["1,2", "3,4", "5,6", "1,2,3"], None),
        ("x", ["1.2.10", "1.3.11"], None),
        ("x", ["MW", "MW", "mW"], None),
        ("x", ["NO", "NO"], None),
        ("firmware", ["1.10", "1.1"], None),
    ],
)
def test_a_column_gets_typed_values_and_codes_stay_as_typed(heading, cells, expected):
    assert tidied(cells, heading) == (expected or cells)


def test_numbers_and_times_keep_their_value_in_any_habit():
    rng = Random(0)
    amounts = [Decimal(rng.randrange(-(10**9), 10**9) // 10 ** rng.randrange(8)) / 1000 for _ in range(200)]
    for group, point in (",.", ".,", " ,", "'."):
        cells = [f"{each:,f}".translate({44: group, 46: point}) for each in amounts]
        assert list(map(Decimal, tidied(cells, separator=";"))) == amounts
    times = [datetime(1970, 1, 1) + timedelta(minutes=rng.randrange(40_000_000)) for _ in range(200)]
    for form in ("%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d-%b-%y %H:%M:%S", "%A, %B %d, %Y at %I:%M%p"):
        assert tidied([format(each, form) for each in times]) == [each.isoformat() for each in times]


def _any_cell(rng):
    day = datetime(1940, 1, 1) + timedelta(rng.randrange(35_000))
    amount = rng.randrange(10 ** rng.randint(1, 8)) / 100
    pieces = ["No", "é", "車", *" ,;|\t\"'#:-[]\n\\"]
    return [
        rng.choice(["", "n/a", "-", "NULL", "TRUE", "no", "007", "3-", "(4)", "1e5", "=A1", "9:30"]),
        f"{amount:,.{rng.randrange(4)}f}",
        f"{amount:,.{rng.randrange(4)}f}".translate({44: ".", 46: ","}),
        rng.choice(["${}", "{}%", "{} €", "-{}"]).format(amount),
        format(day, rng.choice(["%d/%m/%y", "%m/%d/%Y", "%d %b %Y", "%Y-%m-%d"])),
        f"{rng.randint(1, 3)}.{rng.randint(0, 12)}",
        rng.choice(["Tools", "tools", "TOOLS"]),
        "x" + "".join(rng.choices(pieces, k=rng.randint(0, 6))),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_every_cell_comes_back_as_typed_in_any_dialect(tmp_path, seed):
    rng, path = Random(seed), tmp_path / "t.csv"
    for _ in range(40):
        sorts = rng.choices(range(8), k=rng.randint(1, 6))
        header = ["name", *rng.choices(["x", "X", "Unit price", "date", "total"], k=len(sorts))]
        rows = [
            [
                rng.choice(["Ann", "Bo", "Cy Poe"]),
                *(_any_cell(rng)[0 if rng.random() < 0.1 else at] for at in sorts),
            ]
            for _ in range(rng.randint(1, 12))
        ]
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"])
        dialect = {
            "delimiter": rng.choice(",;\t|"),
            "lineterminator": rng.choice(["\n", "\r\n"]),
            "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        }
        above = rng.choice([[], [[]], [["Export"], []]])
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, **dialect).writerows([*above, header, *rows, *rng.choice([[], [[]]])])
        found = capture(path, encoding=encoding.removesuffix("-sig")).records
        labels = distinct_labels(header)[1:]
        assert [record.row for record in found] == list(range(1, len(rows) + 1)), path.read_text(encoding)
        assert [[each.name, *(each.fields.get(label, "") for label in labels)] for each in found] == [
            [" ".join(cell.split()) for cell in row] for row in rows
        ]


def test_a_total_is_shown_but_has_no_values_and_a_repeated_header_is_no_row(read):
    found = read("id,name,qty\n1,Bolt,4\nID,Name,Qty\n2,Total,5\n,Total,9\n").records
    assert [(each.id, each.row, each.value("qty")) for each in found] == [
        ("part:1", 1, "4"),
        ("part:2", 2, "5"),
        ("footer:1", 3, ""),
    ]
    assert found[2].text == "id: footer:1 | name: Total | qty: 9"


def test_the_heading_of_a_name_or_an_id_is_not_lost(read):
    [record, _] = read("No.,Circuit\n7,Assen\n9,Brno\n").records
    assert record.text == "id: part:7 | name: Assen | circuit: Assen | no: 7"


@pytest.mark.parametrize(
    ("document", "rows"),
    [
        ([{"id": "a", "at": {"x": 1}}, {"id": "b", "at": {"x": 2}}], None),
        ({"a": {"at": {"x": 1}}, "b": {"at": {"x": 2}}}, None),
        ({"id": {"0": "a", "1": "b"}, "at.x": {"0": 1, "1": 2}}, None),
        ({"columns": ["id", "at x"], "index": [0, 1], "data": [["a", 1], ["b", 2]]}, None),
        ({"ok": True, "daily": {"id": ["a", "b"], "at_x": [1, 2]}}, None),
        (
            {"more": [{}] * 3, "data": [{"all": [{"id": "a", "at_x": 1}, {"id": "b", "at_x": 2}]}]},
            "data.0.all",
        ),
    ],
)
def test_rows_are_found_in_json_of_any_shape(document, rows):
    table = table_of_json(json.dumps(document), rows, "reply", "")
    assert table.rows == [{"id": "a", "at_x": "1"}, {"id": "b", "at_x": "2"}]


def test_the_longest_of_several_tables_is_read_unless_one_is_named(tmp_path):
    path = tmp_path / "shop #1?.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            'CREATE TABLE "my ""shelves""" (name); INSERT INTO "my ""shelves""" VALUES (\'Top\');'
            "CREATE TABLE boxes (name, big BOOLEAN); INSERT INTO boxes VALUES ('Red', 1), ('Blue', 0);"
        )
    before, found = path.read_bytes(), capture(path)
    assert found.records[0].text.startswith("id: box:1 | name: Red | big: true")
    assert "set `rows`" in found.provenance["rows"]
    assert capture(path, rows='My "Shelves"').records[0].id == "shelf:1"
    with pytest.raises(CtxbenchError, match=r"no table `crates`.*boxes"):
        capture(path, rows="crates")
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_parquet_text_that_is_saved_as_bytes_is_read_and_other_bytes_are_named(tmp_path):
    columns = {"id": [1, 2], "name": ["Écrou".encode(), b"Bolt"], "photo": [b"GIF", b"\xff\xd8"]}
    pq.write_table(pa.table(columns), path := tmp_path / "parts.parquet")
    found = capture(path)
    assert [(each.name, each.fields) for each in found.records] == [("Écrou", {}), ("Bolt", {})]
    assert "bytes and not text: photo" in found.provenance["warning"]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("t.csv", "\n,,\n", "is empty"),
        ("t.csv", 'id,name\n1,"Bolt\n2,Nut\n', "line 2.*Check the quotes"),
        ("t.csv", "a,b,c\nx,y,z,w\np,q,r,s\n", "line 2.*more cells"),
        ("t.csv", "id,name\n1," + "x" * 200_000, "line 2: a cell is longer than the limit"),
        ("t.csv", ",".join(f"c{at}" for at in range(1001)) + "\n1", "limit of 1,000 columns"),
        ("t.json", "[" * 100_000, "deeper than the limit"),
        ("t.json", '{"a":' * 300 + "1" + "}" * 300, "deeper than the limit"),
        ("t.json", '[{"a":' + "[" * 300 + "]" * 300 + "}]", "deeper than the limit"),
        ("t.jsonl", '{"a": 1}\n' + "[" * 300 + "]" * 300, "deeper than the limit"),
        ("t.json", '[{"id": 1, "id": 2}]', "`id` twice"),
        ("t.jsonl", '{"id": 1}\n{"id": ', "line 2.*not valid JSON"),
        ("t.json", '[{"id": 1},]', "a comma stands before"),
        ("t.json", "```json\n[]\n```", "Markdown fence"),
        ("t.json", "// parts\n[]", "a comment"),
        ("t.json", " ", "is empty"),
        ("t.xlsx", "id,name", "cannot be read as a workbook"),
        ("t.parquet", "id,name", "cannot be read as Parquet"),
        ("t.db", "id,name" * 100, "cannot be read as SQLite"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_file_is_refused_with_its_cause(read, file, text, message):
    with pytest.raises(CtxbenchError, match=message):
        read(text, file)


@pytest.mark.parametrize("form", ["title.csv", "german.csv", "document.json", "lines.jsonl"])
def test_a_slip_of_the_hand_gives_records_or_a_message_and_never_a_crash(tmp_path, form):
    path = saved(tmp_path, "people", TABLES["people"](4), form)
    rng, text, refused = Random(0), path.read_text(encoding="utf-8"), 0
    for _ in range(150):
        at = rng.randrange(len(text))
        slip = text[:at] + rng.choice('"[]{},;:#-.0\n\t ') + text[at + rng.choice((0, 1, 5, 80, 999)) :]
        path.write_text(slip, encoding="utf-8")
        try:
            capture(path)
        except CtxbenchError:
            refused += 1
    assert 0 < refused < 150
