"""Columns, tables, headings and hidden text, as a reader of the page takes them."""

import re
from pathlib import Path
from random import Random

import pytest
from fpdf import FPDF

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.documents.reading import read_documents
from benchmark_tasks.data.readers.tables.settings import TableSettings
from tasks.papers import Made, passages, write_pdf, written

WIDE = "The machine must stand on a level floor, well away from any wall, and its door must be free to open."
PARTS = [
    "filter",
    "gasket",
    "belt",
    "bearing",
    "nozzle",
    "impeller",
    "thermostat",
    "drawer",
    "hinge",
    "valve",
]


class Manual(FPDF):
    def __init__(self, font="helvetica"):
        super().__init__()
        self.face = font
        self.add_page()

    def put(self, text, size=10, style="", above=0):
        self.ln(above or 0.01)
        self.set_font(self.face, style, size)
        self.multi_cell(0, size / 2, text, new_x="LMARGIN", align="L")
        self.set_font(self.face, "", 10)
        return self

    def grid(self, rows, **settings):
        with self.table(rows, **settings):
            return self

    def read(self, folder):
        self.output(folder / "a.pdf")
        return read_documents(folder / "a.pdf")[0][0].blocks


@pytest.mark.parametrize("seed", range(12))
def test_a_paragraph_in_columns_stays_whole(tmp_path, seed):
    rng = Random(seed)
    forms = [
        "The {} of the Borel D2 should be inspected by the owner every {} days.",
        "Set the {} dial near {}.",
    ]
    text = " ".join(forms[at % 5 == 4].format(part, 7 * at + seed) for at, part in enumerate(PARTS))
    pdf = Manual(rng.choice(["helvetica", "times"])).put(f"{WIDE} " * 6).put("Care", 14, "B")
    with pdf.text_columns(ncols=rng.choice([2, 3]), balance=True, text_align=rng.choice("LJ")) as columns:
        columns.write(text)
    assert [block.text for block in pdf.read(tmp_path) if block.section] == [text]


@pytest.mark.parametrize("seed", range(12))
def test_every_value_of_a_table_stays_in_its_column(tmp_path, seed):
    rng = Random(seed)
    rows = [["Model", "Weight (kg)", "Power", "Noise"], ["Max", "50", "2200", "58"]]
    for name in ("Mini", "Standard", "Eco", "Duo"):
        values = [str(rng.randrange(10 ** rng.randint(1, 4))) for _ in range(3)]
        for at in rng.sample(range(3), rng.randint(0, 2)):
            values[at] = ""
        rows.insert(rng.randint(1, len(rows)), [name, *values])
    pdf = Manual(rng.choice(["helvetica", "times", "courier"])).put("Sizes", 14, "B").put(WIDE)
    pdf.grid(rows, text_align=rng.choice(["LEFT", "CENTER", "RIGHT"]), width=rng.choice([130, 190]))
    _, table, *after = pdf.put("Spares:").put(WIDE).read(tmp_path)
    assert [[cell.strip() for cell in row.split("|")] for row in table.text.split("\n")] == rows
    assert (table.kind, [block.text for block in after]) == ("table", ["Spares:", WIDE])


def test_wrapped_cells_are_joined_and_a_header_repeated_overleaf_is_kept(tmp_path):
    rows = [
        ["Code", "Meaning", "Remedy"],
        ["E1", WIDE, "Push the door until it clicks, then press Start again"],
    ]
    rows += [[f"E{at}", "", "Open the tap"] for at in range(2, 130)]
    blocks = Manual().put("").grid(rows).read(tmp_path)
    assert len(blocks) > 2 and all(block.text.startswith("Code | Meaning | Remedy\n") for block in blocks)
    assert [row for block in blocks for row in block.text.split("\n")[1:]] == list(map(" | ".join, rows[1:]))


def test_a_list_with_hanging_marks_is_no_table(tmp_path):
    pdf = Manual().put(WIDE)
    for at, step in enumerate(["Open the lid", "Rinse it"], 1):
        pdf.text(10, 40 + 5 * at, f"{at}.")
        pdf.text(25, 40 + 5 * at, step)
    assert [block.text for block in pdf.read(tmp_path)[1:]] == ["1. Open the lid", "2. Rinse it"]


@pytest.mark.parametrize(
    "warning", ["Do not use bleach", "Keep away from children", "CAUTION: hot", WIDE * 2]
)
def test_bold_headers_and_warnings_open_no_section_but_a_bold_heading_does(tmp_path, warning):
    pdf = Manual().put("Fuses", 14, "B").put(f"{WIDE} " * 3).grid([["Fuse", "Amps"], ["F1", "5"]])
    pdf.put(WIDE).put(warning, style="B").put(WIDE).put("Care", 14, "B").put(WIDE)
    blocks = pdf.put("Filter", style="B", above=4).put(WIDE).read(tmp_path)
    assert [block.section for block in blocks[-3:]] == [("Fuses",), ("Care",), ("Care", "Filter")]
    assert {block.section for block in blocks[:-2]} == {("Fuses",)}
    assert warning in " ".join(block.text for block in blocks)


@pytest.mark.parametrize(
    ("broken", "elsewhere", "word"),
    [
        ("self-\nsealing", "", "self-sealing"),
        ("self-\nish", "", "selfish"),
        ("oil-\nfree", "", "oil-free"),
        ("frost-\nsafe", "It is frost-hardy.", "frost-safe"),
        ("drain-\nhose", "The hose goes to a drain.", "drain-hose"),
        ("non-\nstop", "It runs nonstop.", "nonstop"),
        ("mainte-\nnance", "", "maintenance"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_where_it_belongs(tmp_path, broken, elsewhere, word):
    [record] = passages(write_pdf(tmp_path / "a.pdf", [f"Use a {broken} part. {elsewhere}"]))
    assert f"Use a {word} part." in record.shown


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>Price <del>40</del><ins>30</ins> euros", "Price 30 euros"),
        ("<p>Price <s>40</s>30", "Price ~~40~~30"),
        (
            "<p>Price <span style='text-decoration: line-through'>40 <b>euros</b></span> 30",
            "Price ~~40 euros~~ 30",
        ),
        (
            "<style>.c1{color:red}a,i.c2{text-decoration:line-through}</style><i class='c1 c2'>4</i>3",
            "~~4~~3",
        ),
        ("<style>@media print{.a{color:red}.b{text-decoration:line-through}}</style><p class=b>40", "40"),
        ("<ul><li class=line-through>Old<li>New</ul>", "- ~~Old~~\n- New"),
        ("<table><tr class=line-through><td>1<td>2<tr><td>3<td>4</table>", "~~1~~ | ~~2~~\n3 | 4"),
        ("<nav><a>Home</a><a>Shop</a></nav><p>Go", "Go"),
        ("<p><a>Home</a><a>Shop</a>s and <b>pump</b><i>s</i>", "Home Shops and pumps"),
        ("<p hidden>Old <b>text<p>New", "New"),
        ("<div hidden><div>Old</div><p>Older</div>New", "New"),
        ("<div><p hidden>Old</div>New <img hidden><input hidden>text", "New text"),
        ("<ol><li hidden>Old<ul><li>Older</ul><li>New</ol>", "1. New"),
        ("<table><tr style='color: red; DISPLAY: none'><td>1<td>2<tr><td>3<td>4</table>", "3 | 4"),
        ("<body hidden><div role=tabpanel hidden>Tab</div><p hidden=until-found>Fold", "Tab\nFold"),
    ],
)
def test_a_web_page_gives_what_its_reader_is_told(tmp_path, page, text):
    assert [record.shown for record in passages(written(tmp_path / "a.html", page))] == [f"# a\n{text}"]


def test_a_menu_that_would_swallow_the_page_is_refused(tmp_path):
    with pytest.raises(CtxbenchError, match="line 2: <nav> is never closed"):
        passages(written(tmp_path / "a.html", "<body><p>One\n<nav><a>Home</a><p>Two</body>"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "---\ntitle: Safety\n---\n# Safety\n## Steps\nGo."),
        ("a.md", '+++\ntitle = "Safety"\n+++\n## Steps\nGo.'),
        ("a.html", "<title>Safety</title><header>Safety</header><h1>Safety</h1><h2>Steps</h2>Go."),
    ],
)
def test_a_title_stands_once(tmp_path, name, text):
    assert [record.shown for record in passages(written(tmp_path / name, text))] == ["# Safety > Steps\nGo."]


@pytest.mark.parametrize(
    ("title", "heading"), [("title: Safety\n", "# Safety\n"), ("title: Safety\n", ""), ("", "# Safety\n")]
)
def test_front_matter_is_text_under_the_title(tmp_path, title, heading):
    text = f"---\nauthor: Ines Mora\n{title}tags:\n- pumps\n---\n{heading}## Steps\nGo."
    assert [record.shown for record in passages(written(tmp_path / "a.md", text))] == [
        "# Safety\nauthor: Ines Mora\ntags:\n- pumps",
        "# Steps\nGo.",
    ]


def test_prose_between_rules_is_not_front_matter(tmp_path):
    [record] = passages(written(tmp_path / "a.md", "---\nNote: hot\n\nLet it cool.\n\n---\nGo."))
    assert record.shown == "# a\nNote: hot\nLet it cool.\nGo."


@pytest.mark.parametrize("header", ["Safety", "Orlune manual"])
def test_a_running_header_does_not_hide_the_title(tmp_path, header):
    pages = [[header, "# Safety", "## Steps", WIDE], [header, WIDE], [header, WIDE]]
    records = passages(write_pdf(tmp_path / "safety.pdf", *pages))
    assert {record.name for record in records if WIDE in record.shown} == {"Safety > Steps"}


@pytest.mark.parametrize("read", [passages, lambda path: obtain(path, TableSettings())])
def test_an_empty_folder_is_called_empty(tmp_path, read):
    written(tmp_path / "inner" / ".DS_Store", "")
    with pytest.raises(CtxbenchError, match="is empty"):
        read(tmp_path)


def test_the_manuals_csv_example_gives_several_answers_and_quotations(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "documents.md").read_text("utf-8")
    tasks = written(tmp_path / "tasks.csv", re.search(r"```csv\n(.*?)```", manual, re.S)[1])
    _, kit, idle = Made(tmp_path, "sample:manuals", tasks).tasks
    assert (kit.answer, idle.answer) == (("Tern kit", "Tern"), ("Flush it, and slacken the bolts.",))
    assert idle.quotes == ("flush it with fresh water", "slacken the four head bolts")
