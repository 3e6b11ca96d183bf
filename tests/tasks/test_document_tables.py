"""A table in a document of any format reaches the model as whole rows, under their headings."""

from random import Random

import docx
import pytest

from benchmark_tasks.suites.documents.quotes import Quotes
from tasks.papers import passages, written


def saved(folder, ending, rows):
    path = folder / f"a.{ending}"
    if ending == "md":
        lines = [f"|{'|'.join(row)}|" for row in [rows[0], ["-"] * len(rows[0]), *rows[1:]]]
        return written(path, "\n".join(lines))
    if ending == "html":
        return written(path, "<table>" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows) + "</table>")
    document = docx.Document()
    for row, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(path)
    return path


@pytest.mark.parametrize("ending", ["md", "html", "docx"])
@pytest.mark.parametrize("width", [2, 6, 25])
def test_every_row_is_whole_and_under_its_headings(tmp_path, ending, width):
    rng = Random(width)
    rows = [[f"Yearly total {chr(65 + at)}" for at in range(width)]]
    rows += [
        [f"part {at}", *(rng.choice(["0", "", "3.10", "1,200"]) for _ in range(width - 1))]
        for at in range(30)
    ]
    header, *lines = (" | ".join(row).rstrip() for row in rows)
    records = passages(saved(tmp_path, ending, rows), passage_tokens=60)
    shown = [record.shown.removeprefix("# a\n").split("\n") for record in records]
    assert len(shown) > 1 and all(each[0] == header and each[1:] for each in shown)
    assert [line for each in shown for line in each[1:]] == lines


def test_a_row_too_long_for_any_passage_keeps_its_heading_and_its_name(tmp_path):
    text = " ".join(f"Turn screw {at} once." for at in range(150))
    records = passages(saved(tmp_path, "md", [["Code", "Remedy"], ["E1", text], ["E2", "Wait"]]))
    assert all(record.shown.startswith("Remedy (E1)\n") for record in records if "screw" in record.shown)
    assert records[-1].shown == "Code | Remedy\nE2 | Wait" and Quotes(records).locate(f"E1 | {text}")


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        (
            "a.html",
            "<table><tr><th colspan=3>Flows<tr><th rowspan=2>Head<th colspan=2>Litres<tr><th>least<th>most"
            "<tr><td>0<td>0<td>0</table>",
            "Flows\nHead | Litres least | Litres most\n0 | 0 | 0",
        ),
        ("a.md", "<table><tr><th>A<th>B<tr><td>1<td>2</table>", "A | B\n1 | 2"),
        ("a.md", "- Sizes:\n\n  |A|B|\n  |-|-|\n  |1|x \\| y|\n- Go", "- Sizes:\nA | B\n1 | x \\| y\n- Go"),
        ("a.md", "> Note\n>\n> ||B|\n> |-|-|\n> |1|2|", "Note\n | B\n1 | 2"),
    ],
)
def test_tables_as_people_write_them(tmp_path, name, text, shown):
    assert [record.shown for record in passages(written(tmp_path / name, text))] == [f"# a\n{shown}"]
