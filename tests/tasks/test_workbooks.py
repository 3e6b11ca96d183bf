import struct
import zipfile
from random import Random

import openpyxl
import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.number_formats import formatted
from benchmark_tasks.suites.records.suite import RecordsSuite


@pytest.fixture
def path(tmp_path):
    return tmp_path / "things.xlsx"


def save(path, rows, formats=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for column, number_format in dict(formats).items():
        for cell in book.active[column]:
            cell.number_format = number_format
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content))
    return path


def capture(path):
    return RecordsSuite(kind="records", data=path).capture()


@pytest.mark.parametrize(
    ("number", "number_format", "expected"),
    [
        (0.065, "0.00%", ("6.5%", "6.5%")),
        (1 / 3, "0%", ("33.3333333333333%", "33%")),
        (3.1, "0.00", ("3.1", "3.10")),
        (2.5, "0", ("2.5", "3")),
        (2135, "00000", ("02135", "02135")),
        (-1234.5, '"$"#,##0.00', ("-1234.5", "-$1,234.50")),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", ("-1234.5", "(1,234.50)")),
        (-2, "0;[Red]0", ("-2", "-2")),
        (1200, "#,##0.00\\ [$€-407]", ("1200", "1,200.00 €")),
        (7, '0.0" kg"', ("7", "7.0 kg")),
        (0.5, "# ?/?", None),
        (12000, "0.00E+00", None),
        (12000, '#,##0,"k"', None),
        (7, "@", None),
    ],
)
def test_a_number_is_shown_in_its_format(number, number_format, expected):
    assert formatted(number, number_format) == expected


def test_a_percentage_is_shown_as_one_and_a_rounded_cell_keeps_its_value(path):
    rows = [[None, "Name", "Rate", "Fee"], [None, "Starter loan", 0.065, 1234.567]]
    [loan] = capture(save(path, rows, {"C": "0.00%", "D": "#,##0"})).records
    assert (loan.fields, loan.typed) == ({"fee": "1,235", "rate": "6.5%"}, {"fee": "1234.567", "rate": "6.5"})


def test_a_number_saved_as_text_may_have_two_readings_and_a_real_one_has_not(path):
    [part] = capture(save(path, [["name", "price", "stock", "kg"], ["Bolt", "12,5", "1.250", 1.234]])).records
    assert (part.ambiguous, part.value("kg")) == ({"stock": "1.25 or 1250"}, "1.234")


def test_two_header_rows_are_one_header(path):
    rows = [
        ["Name", "Maker", "Flow", None, "Weight"],
        [None, None, "Min", "Max", None],
        ["Tern", "Orlune", 2, 40, 11],
        ["Skua", None, 5, 75, 18],
        ["Petrel", "Vell", 1, 22, 7],
    ]
    pumps = capture(save(path, rows, merged=["A1:A2", "B1:B2", "C1:D1", "E1:E2", "B3:B4"])).records
    assert [pump.name for pump in pumps] == ["Tern", "Skua", "Petrel"]
    assert pumps[1].fields == {"flow_max": "75", "flow_min": "5", "maker": "Orlune", "weight": "18"}


@pytest.mark.parametrize(
    ("stored", "shown", "warned"),
    [
        (b"><f>B2*2</f><v></v>", "=B2*2", True),
        (b"><f>B2*2</f><v>0</v>", "=B2*2", True),
        (b"><f>B2*2</f><v>8</v>", "8", False),
        (b' t="str"><f>B2*2</f><v></v>', None, False),
        (b' t="e"><f>B2*2</f><v>#DIV/0!</v>', "#DIV/0!", False),
    ],
)
def test_a_formula_with_no_stored_value_is_named_with_the_cure(path, stored, shown, warned):
    save(path, [["name", "qty", "total"], ["Bolt", 4, "=B2*2"]])
    rewrite(path, lambda xml: xml.replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>"))
    found = capture(rewrite(path, lambda xml: xml.replace(b"><f>B2*2</f><v></v>", stored)))
    warning = found.provenance.get("warning", "")
    assert found.records[0].fields.get("total") == shown
    assert ("formulas in total have no stored values" in warning and "save it" in warning) == warned


def test_a_damaged_workbook_gives_records_or_a_message(path):
    rng, refused = Random(0), 0
    whole = save(path, [["name", "rate"], ["Bolt", 0.5], ["Nut", "=B2"]], {"B": "0%"}).read_bytes()

    def damaged(xml):
        at = rng.randrange(len(xml))
        return xml[:at] + xml[at + rng.choice((1, 9, 999)) :] if rng.random() < 0.3 else xml

    for _ in range(40):
        path.write_bytes(whole)
        try:
            capture(rewrite(path, damaged))
        except CtxbenchError:
            refused += 1
    assert 0 < refused < 40


def ods_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}>{f'<text:p>{text}</text:p>' if text else ''}</table:table-cell>"


def ods_number(text, value, kind="float", more=""):
    return ods_cell(text, f'office:value-type="{kind}" office:value="{value}" {more}')


def save_ods(folder, *rows):
    """The sheet `Parts` follows an empty one, and starts at B3."""
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    calc = 'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    empty = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = "".join(f"<table:table-row><table:table-cell/>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path := folder / "parts.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)} {calc}><office:body><office:spreadsheet>"
            f'<table:table table:name="Empty">{empty}</table:table>'
            f'<table:table table:name="Parts">{empty}{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize(
    ("cell", "shown", "value"),
    [
        (ods_number("6,5 %", 0.065, "percentage"), "6,5 %", "6.5"),
        (ods_number("$1,234.50", 1234.5, "currency"), "$1,234.50", "1234.5"),
        (ods_number("02135", 2135), "02135", "02135"),
        (ods_number("0.33", 0.3333), "0.3333", "0.3333"),
        (ods_number("4.01E+12", 4006381333931), "4006381333931", "4006381333931"),
        (ods_number("#DIV/0!", 0, more='calcext:value-type="error"'), "#DIV/0!", "#DIV/0!"),
        (ods_cell("", 'table:formula="of:=[.A1]*2"'), "=[.A1]*2", "=[.A1]*2"),
    ],
)
def test_an_ods_cell_is_shown_as_its_author_saw_it(tmp_path, cell, shown, value):
    found = capture(save_ods(tmp_path, [ods_cell("name"), ods_cell("rate")], [ods_cell("Bolt"), cell]))
    [record] = found.records
    assert (record.fields["rate"], record.value("rate")) == (shown, value)
    assert ("no stored values" in found.provenance.get("warning", "")) == shown.startswith("=")


def test_an_ods_cell_that_is_merged_or_repeated_holds_for_each_place(tmp_path):
    merged = ods_cell("Pellam", 'office:value-type="string" table:number-rows-spanned="2"')
    twice = ods_number("5%", 0.05, "percentage", 'table:number-columns-repeated="2"')
    path = save_ods(
        tmp_path,
        map(ods_cell, ["name", "supplier", "duty", "tax"]),
        [ods_cell("Bolt"), merged, twice],
        [ods_cell("Nut"), "<table:covered-table-cell/>", twice],
    )
    expected = {"supplier": "Pellam", "duty": "5%", "tax": "5%"}
    assert [record.fields for record in capture(path).records] == [expected, expected]


def test_a_binary_workbook_says_that_its_formats_are_not_read(tmp_path):
    def part(kind, body=b""):
        return bytes([kind & 127 | 128, kind >> 7] if kind > 127 else [kind]) + bytes([len(body)]) + body

    def text(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    def row(number, *cells):
        parts = (part(kind, struct.pack("<II", at, 0) + body) for at, (kind, body) in enumerate(cells))
        return part(0, struct.pack("<I", number) + bytes(13)) + b"".join(parts)

    rows = row(0, (6, text("name")), (6, text("rate"))) + row(
        1, (6, text("Bolt")), (5, struct.pack("<d", 0.065))
    )
    sheet = part(148, struct.pack("<4I", 0, 1, 0, 1)) + part(145) + rows + part(146)
    with zipfile.ZipFile(path := tmp_path / "parts.xlsb", "w") as archive:
        archive.writestr(
            "xl/workbook.bin", part(156, bytes(8) + text("r1") + text("Parts")) + part(144) + part(132)
        )
        archive.writestr("xl/worksheets/sheet1.bin", sheet)
        for name, target in [
            ("_rels/.rels", "xl/workbook.bin"),
            ("xl/_rels/workbook.bin.rels", "worksheets/sheet1.bin"),
        ]:
            kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
            kind += "worksheet" if "sheet1" in target else "officeDocument"
            link = f'<Relationship Id="r1" Type="{kind}" Target="{target}"/>'
            archive.writestr(name, f"<Relationships>{link}</Relationships>")
    found = capture(path)
    assert found.records[0].fields == {"rate": "0.065"}
    assert "number formats and formulas cannot be read" in found.provenance["warning"]
