"""A PDF is read by where its text stands, in whatever order it was drawn."""

import zlib
from random import Random
from textwrap import wrap

import pytest
from fpdf import FPDF

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.reading import read_documents
from tasks.feeds import shared

PARTS = ["filter", "gasket", "belt", "bearing", "nozzle", "impeller", "heater", "drawer", "hinge", "valve"]
DEPOTS = [["Depot", "Town", "Staff"], ["Alder Yard", "Eastwick", "41"], ["Birch Wharf", "Norbury", "17"]]


def put(x, y, text, size=10, font=1, setting=""):
    text = text.replace("(", r"\(").replace(")", r"\)")
    return f"q BT /F{font} {size} Tf {setting} {x} {800 - y} Td ({text}) Tj ET Q\n"


def rule(x0, y0, x1, y1):
    return f"{x0} {800 - y0} m {x1} {800 - y1} l S\n"


def cells(rows, xs, top=100, step=14, bold=0):
    return [
        put(x, top + step * at, text, font=2 if at < bold else 1)
        for at, row in enumerate(rows)
        for x, text in zip(xs, row, strict=True)
        if text
    ]


def pdf(folder, *pages, extra="", packed=zlib.compress):
    """Each page is what it draws. `extra` goes into each page's dictionary."""
    font = "/F{} <</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>".format
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode()]
    for page in pages:
        fonts = f"/Resources <</Font <<{font(1, 'Helvetica')}{font(2, 'Helvetica-Bold')}>> >>"
        head = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
        data = packed("".join(page).encode("cp1252"))
        objects.append(f"<<{head}{fonts}{extra}>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(data), data))
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    end = b"trailer\n<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(body))
    (folder / "a.pdf").write_bytes(body + b"xref\n0 %d\n" % (len(objects) + 1) + table + end)
    return folder / "a.pdf"


def read(path):
    return [block.text for block in read_documents(path)[0][0].blocks]


def table(rows):
    return "\n".join(" | ".join(row).rstrip() for row in rows)


@pytest.mark.parametrize("seed", range(30))
def test_any_table_comes_back_cell_for_cell_in_any_drawing_order(tmp_path, seed):
    rng, ruler = Random(seed), FPDF(unit="pt")
    count = rng.randint(2, 6)
    rows = [["Name", *rng.sample(["Jan", "Net weight", "Town", "Rate (%)", "No.", "2024"], count - 1)]]
    kinds = [rng.random() < 0.6 for _ in range(count - 1)]
    for part in rng.sample(PARTS, rng.randint(2, 8)):
        values = [
            f"{rng.randrange(10 ** rng.randint(1, 6)):,}" if k else rng.choice(["Port Ash", "no", "Tolm"])
            for k in kinds
        ]
        if count > 3 and rng.random() < 0.4:
            values[rng.randrange(count - 1)] = ""
        rows.append([rng.choice(["{}", "Spare {}"]).format(part).capitalize(), *values])
    width, step, bold = rng.choice([78, 90]), rng.choice([12, 16, 24]), rng.random() < 0.5
    aligns = [0, *(rng.choice([0, 0.5, 1]) for _ in range(count - 1))]
    drawn = []
    for j, row in enumerate(rows):
        ruler.set_font("helvetica", "B" if bold and not j else "", 10)
        for i, text in enumerate(row):
            x = 30 + width * i + 5 + (width - 10 - ruler.get_string_width(text)) * aligns[i]
            drawn.append((i, put(round(x, 2), 100 + step * j, text, font=2 if bold and not j else 1)))
    drawn = rng.choice([drawn, sorted(drawn, key=lambda each: each[0]), rng.sample(drawn, len(drawn))])
    ys = [100 + step * j - step / 2 - 3 for j in range(len(rows) + 1)]
    across = [rule(30, y, 30 + width * count, y) for y in ys]
    down = [rule(30 + width * i, ys[0], 30 + width * i, ys[-1]) for i in range(count + 1)]
    booktabs = [*across[:2], across[-1]]
    rules = [[], across, across + down, across + down[1:-1], booktabs, booktabs + down[1:2]][seed % 6]
    assert read(pdf(tmp_path, [text for _, text in drawn] + rules)) == [table(rows)]


def test_digits_that_one_string_spreads_over_columns_stay_apart(tmp_path):
    page = cells([["Depot", "Jan", "Feb", "Mar"], ["Alder", "", "", ""]], [60, 160, 220, 280])
    assert read(pdf(tmp_path, [*page, put(160, 114, "307", setting="54.44 Tc")])) == [
        "Depot | Jan | Feb | Mar\nAlder | 3 | 0 | 7"
    ]


@pytest.mark.parametrize("mark", [put(103.4, 96, "2", 7), put(103.4, 100, "2", 7, setting="4 Ts")])
@pytest.mark.parametrize(("note", "shown"), [(True, "$480 [2]"), (False, "$480^2")])
def test_a_raised_mark_never_joins_a_number(tmp_path, mark, note, shown):
    page = [put(60, 100, "Pay $480"), mark, put(107.3, 100, " a year.")]
    page += [put(60, 696, "2", 6), put(64, 700, " Tax is extra.", 9)] if note else []
    assert read(pdf(tmp_path, page)) == [f"Pay {shown} a year.", "[2] Tax is extra."][: 1 + note]


@pytest.mark.parametrize("by_line", [False, True])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_in_order_between_text_of_the_full_width(tmp_path, by_line, count):
    text = " ".join(
        f"The {part} should be looked at by the owner every {at + 2} days." for at, part in enumerate(PARTS)
    )
    lines = wrap(text, 96 // count)
    height = -(-len(lines) // count)
    placed = [
        (at % height, put(50 + at // height * 510 // count, 130 + at % height * 12, line))
        for at, line in enumerate(lines)
    ]
    wide = "This line runs over the whole width of the page from the left margin to the right one."
    drawn = [each for _, each in (sorted(placed, key=lambda each: each[0]) if by_line else placed)]
    page = [put(50, 100, wide), *drawn, put(50, 150 + height * 12, wide)]
    assert " ".join(read(pdf(tmp_path, page))) == f"{wide} {text} {wide}"


def test_wrapped_cells_of_a_table_with_no_rules_stay_in_their_row(tmp_path):
    lines = [
        ["Fault", "Remedy", "Hours"],
        ["The pump hums but", "Take off the cover and turn the", "2"],
        ["does not turn", "impeller by hand until it runs", ""],
        ["", "freely", ""],
        ["It leaks", "Fit a new seal", "1"],
    ]
    assert read(pdf(tmp_path, cells(lines, [60, 180, 350], step=12, bold=1))) == [
        "Fault | Remedy | Hours\nThe pump hums but does not turn | "
        "Take off the cover and turn the impeller by hand until it runs freely | 2\n"
        "It leaks | Fit a new seal | 1"
    ]


@pytest.mark.parametrize("rules", ["NONE", "HORIZONTAL_LINES", "MINIMAL"])
@pytest.mark.parametrize(("across", "down"), [("LEFT", "TOP"), ("LEFT", "MIDDLE"), ("JUSTIFY", "MIDDLE")])
def test_wrapped_cells_stay_whole_however_they_are_aligned(tmp_path, rules, across, down):
    rows = [
        ["Code", "Meaning", "Remedy", "Cost"],
        [
            "E1",
            "The door is not shut properly or the catch is worn",
            "Push the door until it clicks, then press Start",
            "12",
        ],
        ["E2", "No water", "Open the Tap. Check the Borel hose for kinks and leaks", "0"],
        ["E3", "Motor too hot after a long run with Heavy Loads", "Wait", "5"],
    ]
    made = FPDF()
    made.add_page()
    made.set_font("helvetica", size=10)
    with made.table(rows, borders_layout=rules, text_align=across, v_align=down, width=150):
        pass
    made.output(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf") == [table(rows)]


def test_short_cells_in_lower_case_are_not_taken_for_wrapped_prose(tmp_path):
    rows = [["name", "type", "default"], ["size", "int", "none"], ["", "list", "blue"], ["mode", "text", ""]]
    assert read(pdf(tmp_path, cells(rows, [50, 100, 150]))) == [table(rows)]


def test_one_table_under_another_keeps_its_own_columns(tmp_path):
    boats = [["Boat", "Length", "Beam", "Draught"], ["Plover", "8.4", "2", "1"]]
    page = cells(DEPOTS, [50, 200, 300]) + cells(boats, [50, 130, 250, 400], top=160)
    assert read(pdf(tmp_path, page)) == [table(DEPOTS), table(boats)]


def test_spaced_out_letters_stay_words(tmp_path):
    assert read(pdf(tmp_path, [put(50, 100, "It was a good year.", setting="2 Tc")])) == [
        "It was a good year."
    ]


def test_a_heading_over_several_columns_goes_with_each(tmp_path):
    rows = [
        ["Depot", "In", "Out", "In", "Out"],
        ["Alder", "10", "200", "30", "400"],
        ["Birch", "5", "6", "7", "8"],
    ]
    page = [put(172, 86, "Winter"), put(290, 86, "Summer"), *cells(rows, [60, 150, 210, 270, 330])]
    assert read(pdf(tmp_path, page)) == [
        f"Depot | Winter In | Winter Out | Summer In | Summer Out\n{table(rows[1:])}"
    ]


def test_an_account_with_leaders_and_currency_signs_keeps_its_amounts(tmp_path):
    rows = [
        ["", "", "2023", "", "2024"],
        ["Sales " + "." * 30, "$", "1,200", "$", "1,350"],
        ["Costs " + ". " * 15, "", "(800)", "", "(910)"],
    ]
    assert read(pdf(tmp_path, cells(rows, [60, 220, 250, 300, 330]))) == [
        " | 2023 | 2024\nSales | $ 1,200 | $ 1,350\nCosts | (800) | (910)"
    ]


@pytest.mark.parametrize("count", [1, 2])
def test_a_table_that_goes_on_overleaf_keeps_its_header(tmp_path, count):
    more = [["Cedar Works", "Saltby", "63"], ["Dene Mill", "Wick", "8"]][:count]
    pages = cells(DEPOTS, [60, 200, 320], top=720, bold=1), cells(more, [60, 200, 320])
    assert read(pdf(tmp_path, *pages)) == [table(DEPOTS), table([DEPOTS[0], *more])]


@pytest.mark.parametrize(
    ("turn", "extra"),
    [("0 1 -1 0 800 0 cm\n", ""), ("0 1 -1 0 800 0 cm\n", "/Rotate 90"), ("", "/Rotate 180")],
)
def test_a_turned_table_is_read(tmp_path, turn, extra):
    assert read(pdf(tmp_path, [turn, *cells(DEPOTS, [60, 200, 320], top=400)], extra=extra)) == [
        table(DEPOTS)
    ]


def test_a_watermark_and_overprinting_do_not_get_into_the_words(tmp_path):
    page = [put(60, 100, "It costs 1100 euros."), put(60.3, 100, "It costs 1100 euros.")]
    page.append("BT /F1 10 Tf .7 .7 -.7 .7 80 690 Tm (draft copy) Tj ET")
    assert " ".join(read(pdf(tmp_path, page))) == "It costs 1100 euros. draft copy"


def test_filled_fields_stand_beside_their_labels(tmp_path):
    fields = {
        "Boat:": "/FT/Tx/V(Grey Plover)",
        "Length:": "/Parent<</FT/Tx/V<FEFF0038002E0034>>>",
        "Berth:": "/FT/Ch/V(n)/Opt[[(n)(North quay)][(s)(South quay)]]",
        "Insured:": "/FT/Btn/V/Yes/AS/Yes",
        "For sale:": "/FT/Btn/AS/Off",
    }
    notes = [
        f"<</Subtype/Widget/Rect[200 {696 - 30 * at} 400 {712 - 30 * at}]{each}>>"
        for at, each in enumerate(fields.values())
    ]
    notes.append("<</Subtype/Widget/Rect[420 696 500 712]/FT/Tx/F 2/V(unseen)>>")
    page = cells([[label] for label in fields], [60], step=30)
    assert read(pdf(tmp_path, page, extra=f"/Annots[{''.join(notes)}]")) == [
        "Boat: | Grey Plover\nLength: | 8.4\nBerth: | North quay\nInsured: | [x]\nFor sale: | [ ]"
    ]


@pytest.mark.parametrize(
    ("packed", "said"),
    [
        (lambda data: zlib.compress(data)[:20] + b"\xff" * 40, "is damaged"),
        (lambda data: zlib.compress(data)[:-30], "is damaged"),
        (lambda data: zlib.compress(b" " * 2**25, 1), "larger than the limit of 16 MB"),
    ],
)
def test_a_page_that_cannot_be_unpacked_whole_is_refused(tmp_path, packed, said):
    with pytest.raises(CtxbenchError, match=said):
        read(pdf(tmp_path, cells(DEPOTS, [60, 200, 320]), packed=packed))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cases/files/fees.pdf", "is $480 [2] for boats"),
        ("cases/files/faults.pdf", "Depot | Jan | Feb | Mar\nAlder | 3 | 0 | 7\nBirch | 1 | 2 | 0"),
        ("cases/files/berth.pdf", "Name of the boat: | Grey Plover\nLength in metres: | 8.4"),
        ("cases/files/islands.pdf", "Port Ash | Wool, slate, boats and tourism\nNorth Harn | 1070 | 78"),
        ("cases/files/closures.pdf", "\nBirch Wharf | Norbury | 17\n"),
        ("data/pdfs/gdoc.pdf", "Currency | Rupia | EUR (€) | EUR (€) | EUR (€) | -"),
        ("data/pdfs/multicolumn.pdf", "a nulla. Curabitur tristique arcu eu metus. Vestibulum lectus. Proin"),
        ("data/pdfs/nics.pdf", "\nAlaska | 209 | 3,062 | 3,209 | 191 | 184 | 0 | 9 | 3 | 0 | 100 |"),
        ("data/pdfs/word365.pdf", "En-tête 3\nLigne 1 | Alouette | Farfadet"),
    ],
)
def test_files_that_others_made(name, text):
    assert text in "\n".join(read(shared(name)))


@pytest.mark.parametrize(
    ("drawn", "extra", "text"),
    [
        (rule(75.5, 97, 86.7, 97), "", "Price ~~40~~ 30."),
        ("50 702.7 36.7 0.5 re f\n", "", "~~Price 40~~ 30."),
        ("", "/Annots[<</Subtype/StrikeOut/Rect[75.5 697 86.7 709]>>]", "Price ~~40~~ 30."),
        (rule(75.5, 101, 86.7, 101), "", "Price 40 30."),
        (rule(50, 91, 103, 91), "", "Price 40 30."),
        (rule(20, 97, 400, 97), "", "Price 40 30."),
    ],
    ids=["line", "bar", "annotation", "underline", "rule above", "long rule"],
)
def test_only_a_stroke_through_the_text_strikes_it(tmp_path, drawn, extra, text):
    assert read(pdf(tmp_path, [put(50, 100, "Price 40 30."), drawn], extra=extra)) == [text]
