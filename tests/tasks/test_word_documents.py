"""Word documents: their headings, lists, tables and notes, and what is said of the rest."""

import zipfile
from random import Random

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.reading import is_documents, read_documents
from tasks.papers import passages

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"'
)


def run(text, setting=""):
    return f'<w:r><w:rPr>{setting}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def of_xml(folder, body, **parts):
    document = docx.Document()
    document.element.body.extend(list(parse_xml(f"<w:body {SPACES}>{body}</w:body>")))
    for kind, xml in parts.items():
        blob = f"<w:{kind} {SPACES}>{xml}</w:{kind}>".encode()
        for key in [key for key, link in document.part.rels.items() if link.reltype.endswith(kind)]:
            del document.part.rels[key]
        part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", blob, document.part.package)
        document.part.relate_to(
            part, f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        )
    document.save(folder / "a.docx")
    return folder / "a.docx"


def read(path):
    [document], warnings = read_documents(path)
    return [block.text for block in document.blocks], " ".join(warnings)


def test_headings_lists_merged_cells_and_margins(tmp_path):
    document = docx.Document()
    document.add_heading("Pump", 0)
    document.add_heading("Care", 1)
    for text, style in [("Open it.", "List Number"), ("Rinse it.", "List Number"), ("Gently", "List Bullet")]:
        document.add_paragraph(text, style)
    document.add_heading("Flow", 2)
    rows = [["Head", "Litres", ""], ["", "least", "most"], ["Wren", "2", "9"], ["", "3", "3"]]
    table = document.add_table(4, 3)
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    for j, row in enumerate(rows):
        for i, text in enumerate(row):
            table.cell(j, i).paragraphs[0].add_run(text)
    table.cell(3, 2).add_table(1, 2).cell(0, 0).text = "when cold"
    document.sections[0].footer.paragraphs[0].text = "Issue 4"
    document.save(tmp_path / "a.docx")
    assert is_documents(tmp_path / "a.docx")
    assert [record.shown for record in passages(tmp_path / "a.docx")] == [
        "# Pump > Care\n1. Open it.\n2. Rinse it.\n- Gently",
        "# Care > Flow\nHead | Litres least | Litres most\nWren | 2 | 9\nWren | 3 | 3\nWren:\nwhen cold |",
        "# Header and footer\nIssue 4",
    ]


BOX = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("inner", "texts", "said"),
    [
        (
            f"<w:del><w:r><w:delText>40</w:delText></w:r></w:del><w:ins>{run('30')}</w:ins>",
            ["Pay 30"],
            "tracked deletions",
        ),
        (f"<w:moveFrom>{run('40')}</w:moveFrom><w:moveTo>{run('30')}</w:moveTo>", ["Pay 30"], ""),
        (run("40", "<w:vanish/>") + run("30", '<w:vanish w:val="0"/>'), ["Pay 30"], "hidden text"),
        (run("4", "<w:strike/>") + run("0", "<w:strike/>") + run("30"), ["Pay ~~40~~30"], ""),
        (run("10") + run("1", RAISED) + run("2", RAISED), ["Pay 10^12"], ""),
        (
            f"<w:sdt><w:sdtContent><w:hyperlink>{run('here')}</w:hyperlink></w:sdtContent></w:sdt>",
            ["Pay here"],
            "",
        ),
        (f"<w:r><w:instrText>REF a</w:instrText></w:r>{run('30')}", ["Pay 30"], ""),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
            "</mc:AlternateContent></w:r>",
            ["Pay", "In a box."],
            "",
        ),
        (f"<m:f><m:num>{run('1')}</m:num><m:den>{run('2')}</m:den></m:f>", ["Pay (1)/(2)"], ""),
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>5</w:t></w:r>', ["Pay ≤5"], ""),
        ("<w:r><w:drawing><c:chart/></w:drawing></w:r>", ["Pay"], "a.docx (charts)"),
        (run("$480") + '<w:r><w:footnoteReference w:id="7"/></w:r>', ["Pay $480 [1]", "[1] No tax."], ""),
        ('<w:r><w:commentReference w:id="0"/></w:r>', ["Pay", "Comment by Ada: Too much?"], ""),
    ],
)
def test_nothing_in_a_paragraph_vanishes_in_silence(tmp_path, inner, texts, said):
    notes = f'<w:footnote w:id="7"><w:p>{run("No tax.")}</w:p></w:footnote>'
    comments = f'<w:comment w:id="0" w:author="Ada"><w:p>{run("Too much?")}</w:p></w:comment>'
    found, warning = read(
        of_xml(tmp_path, f"<w:p>{run('Pay ')}{inner}</w:p>", footnotes=notes, comments=comments)
    )
    assert found == texts and said in warning and bool(said) == bool(warning)


def test_clauses_are_numbered_as_word_numbers_them(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate(
            [("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("upperRoman", "%3.")]
        )
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{more}</w:num>'
        for key, more in [(1, ""), (2, again)]
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for key, depth in [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    texts, _ = read(of_xml(tmp_path, body, numbering=numbering))
    assert [text.split()[0] for text in texts] == ["1.", "1(a)", "1(b)", "I.", "2.", "2(a)", "7.", "8."]


def test_bold_lines_head_a_document_that_has_no_styles(tmp_path):
    lines = [("Care", "<w:b/>"), ("Rinse it.", ""), ("Use", "<w:b/>"), ("Never run it dry!", "<w:b/>")]
    path = of_xml(tmp_path, "".join(f"<w:p>{run(*line)}</w:p>" for line in lines))
    assert [record.shown for record in passages(path)] == [
        "# a > Care\nRinse it.",
        "# Use\nNever run it dry!",
    ]


@pytest.mark.parametrize(
    ("piece", "times", "said"),
    [
        (b" " * 2**20, 65, "larger than the limit of 64 MB"),
        (b"<a>", 10_000, "nested deeper"),
        (b"<", 1, "is damaged"),
    ],
    ids=["bomb", "deep", "broken"],
)
def test_a_file_past_the_limits_is_refused(tmp_path, piece, times, said):
    with (
        zipfile.ZipFile(of_xml(tmp_path, "")) as good,
        zipfile.ZipFile(tmp_path / "b.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, piece * times if name == "word/document.xml" else good.read(name))
    with pytest.raises(CtxbenchError, match=f"b.docx.*{said}"):
        read(tmp_path / "b.docx")


def test_a_locked_or_damaged_file_is_refused_by_name(tmp_path):
    path, rng = of_xml(tmp_path, f"<w:p>{run('Go.')}</w:p>"), Random(0)
    whole = path.read_bytes()
    for cut in rng.sample(range(len(whole)), 10):
        path.write_bytes(whole[:cut])
        with pytest.raises(CtxbenchError, match=r"a\.docx is damaged"):
            read(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(500))
    with pytest.raises(CtxbenchError, match=r"a\.docx is encrypted"):
        read(path)
