"""Reading documents and cutting them into passages."""

import json
from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents import reading
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.readers.documents.reading import is_documents, read_documents
from benchmark_tasks.data.sentences import sentence_spans
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.documents.quotes import Quotes
from tasks.feeds import HARBORVIEW
from tasks.papers import passages, write_pdf, written

PROSE = "The pump moves brine from the lower tank to the upper one, and it stops by itself when that is full."
MARKDOWN = """# Pump

It moves brine
uphill.

## Care

### Daily

- Rinse the
  filter.
- Dry it.

## Limits

| Head | Bar |
|---|---|
| Wren | 11 |

```sh
# not a heading
  flush --all
```
"""
HTML = """<!doctype html><html><head><title>Site</title><style>p { color: red }</style></head>
<body><h1>Pump</h1>
<p>It moves <b>brine</b>
uphill.<script>alert("<p>hidden</p>")</script>
<h2>Care</h2><h3>Daily</h3><!-- unseen -->
<ul><li>Rinse the filter.<li><p>Dry it.</ul>
<h2>Limits</h2>
<table><tr><th>Head<th>Bar<tr><td>Wren<td>11</table>
<pre>```sh
# not a heading
  flush --all
```</pre>"""


def shown(path, **settings):
    return [record.shown for record in passages(path, **settings)]


@pytest.mark.parametrize(
    ("name", "text", "lines"), [("pump.md", MARKDOWN, "3 10 16"), ("pump.HTML", HTML, "3 6 8")]
)
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("## ", "##\xa0")]
)
def test_passages_follow_the_structure_and_keep_their_place(tmp_path, name, text, lines, saved):
    records = passages(written(tmp_path / name, saved(text)))
    assert [record.shown for record in records] == [
        "# Pump\nIt moves brine uphill.",
        "# Care > Daily\n- Rinse the filter.\n- Dry it.",
        "# Limits\nHead | Bar\nWren | 11\n```sh\n# not a heading\n  flush --all\n```",
    ]
    assert [record.fields["line"] for record in records] == lines.split()
    assert (records[1].id, records[1].name) == (f"{name}#2", "Pump > Care > Daily")


def test_plain_text_is_unwrapped_and_its_headings_are_found(tmp_path):
    text = (
        "1 Care\n\nThe filter of the pump needs regular mainte-\nnance, which is done by the staff of\n"
        "Orlune in a well-\nlit room. A well-lit room is a must.\n\n1.1 Steps\n\nDo these in order:\n"
        "1. Open the lid\n2. Rinse the filter\n3. Close it.\n\nVoltage: 12 V\n\nThat is all.\n"
    )
    assert shown(written(tmp_path / "notes.txt", text)) == [
        "# 1 Care\nThe filter of the pump needs regular maintenance, which is done by the staff of Orlune "
        "in a well-lit room. A well-lit room is a must.",
        "# 1.1 Steps\nDo these in order:\n1. Open the lid\n2. Rinse the filter\n3. Close it.\nVoltage: 12 V\n"
        "That is all.",
    ]


def test_a_long_table_repeats_its_header_and_a_quote_can_still_cross_the_cut(tmp_path):
    rows = [f"| part {at} | {at * 7} mm |" for at in range(40)]
    records = passages(written(tmp_path / "parts.md", "\n".join(["| Part | Size |", "|-|-|", *rows])))
    assert len(records) > 2 and all("Part | Size\npart" in record.shown for record in records)
    assert Quotes(records).locate("\n".join(rows)).evidence == tuple(record.id for record in records)


def test_cells_that_span_rows_and_powers_keep_their_meaning(tmp_path):
    page = "<table><tr><td rowspan=2>Wren<td>cold<td>10<sup>3</sup><tr><td>warm<td>9</table>"
    page += "<ol start=4><li>Go</ol>"
    assert shown(written(tmp_path / "a.html", page)) == ["# a\nWren | cold | 10^3\nWren | warm | 9\n4. Go"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Type <script> or <|endoftext|> here."),
        ("a.md", "Type <script> or <|endoftext|> here."),
        ("a.html", "<p>Type &lt;script&gt; or <|endoftext|> here."),
    ],
)
def test_markup_in_the_text_stays_text(tmp_path, name, text):
    assert shown(written(tmp_path / name, text)) == ["# a\nType <script> or <|endoftext|> here."]


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. J. Smith came at 3.5 bar, e.g. on Monday. ", "He left."],
        ['She asked "Why?" ', "Nobody knew.[3] ", "It was 5 °C. ", "Then it froze."],
        ["1. Open it. ", "See Fig. 2 for more."],
        ["水泵停了。", "请检查。"],
    ],
)
def test_sentences(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentence_spans(text)] == parts


@pytest.mark.parametrize("seed", range(12))
def test_no_word_is_lost_no_passage_is_too_long_and_any_run_of_words_is_found(tmp_path, seed):
    rng = Random(seed)
    most = rng.choice([20, 60, 120])
    vocabulary = [
        "pump",
        "Café",
        "ﬁlter",
        "12.5",
        "it’s",
        "valve,",
        "水泵",
        "<|endoftext|>",
        "seal. The",
        "🙂",
    ]
    paragraphs = [
        " ".join(
            ["The", *(f"w{at} {rng.choice(vocabulary)}" for at in range(rng.choice([2, 30, 200]))), "end."]
        )
        for _ in range(8)
    ]
    records = passages(
        written(tmp_path / f"a.{rng.choice(['md', 'txt'])}", "\n\n".join(paragraphs)), passage_tokens=most
    )
    words = " ".join(paragraphs).split()
    assert " ".join(map(body, records)).split() == words
    assert max(count_tokens(body(record)) for record in records) <= most * 1.1
    by_id, quotes = {record.id: record for record in records}, Quotes(records)
    for start in rng.sample(range(len(words) - 40), 10):
        run = words[start : start + rng.randint(4, 40)]
        found = quotes.locate("\n ".join(run).upper().replace("’", "'"))
        assert " ".join(" ".join(found.quotes).split()).strip("<|>") == " ".join(run).strip("<|>")
        assert all(part in by_id[key].shown for key, part in zip(found.evidence, found.quotes, strict=True))


def test_text_with_no_breaks_at_all_is_cut_too(tmp_path):
    records = passages(written(tmp_path / "a.txt", "x" * 50_000))
    assert "".join(map(body, records)) == "x" * 50_000 and max(len(each.shown) for each in records) < 1500


def test_a_pdf_keeps_its_headings_and_pages_and_loses_its_wrapping_and_margins(tmp_path):
    pages = [
        ["# Pump", "## Use", PROSE, "It is made for hatcheries, and it needs regular mainte-\nnance. It is"],
        ["quiet at night. It is grey.", "## Care", PROSE],
        ["Torque: 12 Nm"],
    ]
    records = passages(write_pdf(tmp_path / "pump.pdf", *pages, footer="- {} -"))
    assert [(record.fields["page"], record.shown) for record in records] == [
        (
            "1",
            f"# Pump > Use\n{PROSE}\n"
            "It is made for hatcheries, and it needs regular maintenance. It is quiet at night.",
        ),
        ("2", "# Use\nIt is grey."),
        ("2", f"# Care\n{PROSE}"),
        ("3", "# Care\nTorque: 12 Nm"),
    ]


def test_a_running_footer_is_kept_once_and_lines_that_only_look_like_one_stay(tmp_path):
    pages = [[f"Pump {at}", PROSE] for at in (1, 2, 3, 4)]
    text = "\n".join(shown(write_pdf(tmp_path / "a.pdf", *pages, footer="Orlune manual, page {} of 4")))
    assert text.count("Orlune manual") == 1 and text.count(PROSE) == 4
    assert all(f"Pump {at}" in text for at in (1, 2, 3, 4))


@pytest.mark.parametrize(
    ("pages", "password", "said"),
    [
        ([["SCAN"]], None, "is scanned: page 1 of 1"),
        ([[PROSE], ["SCAN"], [], [PROSE]], None, "is scanned: page 2 of 4"),
        ([[PROSE], ["SCAN", "Scanned with an app"]], None, "is scanned: page 2 of 2"),
        ([[], []], None, "holds no text"),
        ([[PROSE]], "secret", "is encrypted"),
    ],
)
def test_a_pdf_that_cannot_be_read_whole_is_refused_by_name(tmp_path, pages, password, said):
    written(tmp_path / "good.md", PROSE)
    write_pdf(tmp_path / "bad.pdf", *pages, password=password)
    with pytest.raises(CtxbenchError, match=f"bad.pdf {said}"):
        passages(tmp_path)


def test_a_pdf_that_opens_with_no_password_is_read(tmp_path):
    assert shown(write_pdf(tmp_path / "a.pdf", [PROSE], password="")) == [f"# a\n{PROSE}"]


def test_the_odd_full_page_drawing_is_named_and_the_rest_is_read(tmp_path):
    [document], [warning] = read_documents(write_pdf(tmp_path / "a.pdf", *[[PROSE]] * 4, ["SCAN"]))
    assert len(document.blocks) == 4
    assert "a.pdf (page 5)" in warning


def test_a_pictured_cover_a_blank_page_and_a_scan_with_a_text_layer_are_read(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", ["SCAN", "# Pump"], [], ["SCAN", f"{PROSE} {PROSE}"])
    assert shown(path) == [f"# Pump\n{PROSE} {PROSE}"]


def test_a_damaged_pdf_is_refused_or_read_but_never_crashes(tmp_path):
    whole, rng = write_pdf(tmp_path / "a.pdf", [PROSE]).read_bytes(), Random(0)
    for cut in rng.sample(range(len(whole)), 25):
        (tmp_path / "a.pdf").write_bytes(whole[:cut] + whole[cut + rng.choice([3, 5000]) :])
        try:
            assert "brine" in shown(tmp_path / "a.pdf")[0]
        except CtxbenchError as error:
            assert "a.pdf" in str(error)


def test_a_folder_is_read_in_order_and_what_is_left_out_is_named(tmp_path):
    for name in ("b.md", "a/c.txt", ".git/d.txt", "e.doc", "questions.yaml"):
        written(tmp_path / name, PROSE)
    written(tmp_path / "blank.txt", " \n")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    documents, warnings = read_documents(tmp_path, besides=tmp_path / "questions.yaml")
    assert [document.name for document in documents] == ["b.md", "a/c.txt"]
    assert [warning.partition(": ")[2] for warning in warnings] == ["e.doc.", "blank.txt."]


def test_titles_are_shown_throughout_only_where_documents_share_a_store(tmp_path):
    written(tmp_path / "a.md", MARKDOWN)
    written(tmp_path / "b.md", PROSE)
    assert shown(tmp_path)[1].startswith("# Pump > Care > Daily\n")
    assert shown(tmp_path, stores="each")[1].startswith("# Care > Daily\n")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.txt", "Café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "Pump".encode("utf-16-le"), "not UTF-8"),
        ("a.md", b"", "holds no text"),
        ("a.odt", b"PK", "is not a document"),
        ("a.pdf", b"<html>Not found</html>", "is not a PDF"),
        ("a.html", b"<p>One\n<p>Type <script> here.<p>Two", "line 2: <script> is never closed"),
        ("a.json", b'{"data": [{"paragraphs": [{"context": []}]}]}', "data.0.paragraphs.0.context"),
        (
            "a.jsonl",
            b'{"input": "A", "instructions": ["Q"], "outputs": []}',
            "line 1: a question has no answer",
        ),
    ],
)
def test_bad_input_is_refused_with_its_name_and_cause(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CtxbenchError, match=f"{name}.*{said}"):
        passages(tmp_path / name)


def test_limits(tmp_path, monkeypatch):
    with written(tmp_path / "a.txt", "").open("wb") as file:
        file.truncate(reading.MAX_TEXT_MEGABYTES * 2**20 + 1)
    with pytest.raises(CtxbenchError, match="larger than the limit of 32 MB"):
        passages(tmp_path)
    monkeypatch.setattr(reading, "MAX_FILES", 1)
    written(tmp_path / "b.txt", PROSE)
    with pytest.raises(CtxbenchError, match="limit of 1 files"):
        passages(tmp_path)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.txt": "One, two.\nThree, four.\n"}, True),
        ({"a.txt": "id\tname\n1\tPier\n"}, False),
        ({"a.txt": 'id,name\n1,"Pier, East"\n2,\n'}, False),
        ({"a.json": json.dumps({"data": [{"paragraphs": [{"context": "A"}]}]})}, True),
        ({"a.json": json.dumps({"data": [{"id": 1, "paragraphs": 3}]})}, False),
        ({"a.jsonl": '{"id": 1}'}, False),
        ({"in/a.pdf": "", "questions.csv": ""}, True),
        ({"README.md": "", "a.csv": ""}, False),
    ],
)
def test_documents_are_told_from_tables(tmp_path, files, expected):
    paths = [written(tmp_path / name, text) for name, text in files.items()]
    assert is_documents(tmp_path if len(paths) > 1 else paths[0]) is expected
    assert not is_documents(HARBORVIEW) and not is_documents(tmp_path / "missing.md")


@pytest.mark.parametrize(
    ("name", "head", "saved", "encoding"),
    [
        ("a.html", '<meta charset="windows-1252">', "cp1252", "utf-8"),
        (
            "a.html",
            '<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">',
            "cp1252",
            "utf-8",
        ),
        ("a.html", "<meta charset=utf-8>", "utf-8", "cp1252"),
        ("a.html", "<meta charset=windows-1252>", "utf-8-sig", "utf-8"),
        ("a.html", "", "utf-16", "utf-8"),
        ("a.html", "", "cp1252", "cp1252"),
        ("a.md", "", "cp1252", "cp1252"),
        ("a.txt", "", "utf-16", "utf-16"),
    ],
)
def test_text_is_read_by_its_declared_charset_or_else_the_setting(tmp_path, name, head, saved, encoding):
    (tmp_path / name).write_bytes(f"{head}Café it’s good.".encode(saved))
    [document], _ = read_documents(tmp_path / name, encoding=encoding)
    assert [block.text for block in document.blocks] == ["Café it’s good."]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.html", b"<meta charset=utf-8>Caf\xe9", "declares the charset utf-8, and is not in it"),
        ("a.html", b"<meta charset=zip>Go", "unknown charset 'zip'"),
        ("a.html", b"Caf\xe9", "`encoding`"),
        ("a.html", b"<div>" * 100_000, "nested deeper than the limit of 5,000"),
        ("a.json", b'{"paragraphs": 1, "context": ' + b"[" * 100_000, "nested deeper"),
        ("a.jsonl", b'{"instructions": 1, "outputs": ' + b"[" * 100_000, "line 1 is nested deeper"),
    ],
    ids=range(6),
)
def test_a_wrong_charset_and_deep_nesting_are_named(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CtxbenchError, match=f"{name}.*{said}"):
        read_documents(tmp_path / name)
