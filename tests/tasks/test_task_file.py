import csv
import io
import json
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

import openpyxl
import pytest
import yaml

from benchmark_tasks.data.dates import parse_date
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.values import parse_number
from benchmark_tasks.suites.task_file import TaskFile, read_task_file

FILES = {
    "yaml": """
- id: 007
  type: ids
  question: Which routes serve Café Hill?   # a comment
  answer: [route:1, route:2]
  evidence: [stop:5]
  asked_at: 2025-03-04
- {id: b, type: choice, question: Which part failed?, choices: [pump, valve], answer: B}
- {id: c, type: boolean, question: Open?, answer: No, cluster: null, choices: ~}
- {id: d, type: number, question: How far?, answer: 1250.50}
- {id: e, type: text, question: When?, answer: 12:30}
- {id: f, type: ids, question: Oz?, answer: []}
""",
    "jsonl": """
{"id": "007", "type": "ids", "question": "Which routes serve Café\\u00a0Hill?", \
"answer": ["route:1", "route:2"], "evidence": "stop:5", "asked_at": "2025-03-04T09:00:00Z"}
{"id": "b", "type": "choice", "question": "Which part failed?", \
"choices": ["pump", "valve"], "answer": "valve"}
{"id": "c", "type": "boolean", "question": "Open?", "answer": false, "cluster": NaN, "choices": null}
{"id": "d", "type": "number", "question": "How far?", "answer": 1250.50}
{"id": "e", "type": "text", "question": "When?", "answer": "12:30"}
{"id": "f", "type": "ids", "question": "Oz?", "answer": []}
""",
    "csv": """My tasks

ID;Type;Question;Answer;Choices;Evidence;Asked at
007;ids;Which routes serve Café Hill?;route:1, route:2;;['stop:5'];4 Mar 2025
b;Choice;Which part failed?;b;pump|valve;;
;;;;;;
c;boolean;Open?;FALSE;;;
d;number;How far?;1.250,50;;;
e;text;When?;12:30
f;ids;Oz?;;;;
""",
}
ROW = "- {id: a, type: text, question: Why?, answer: x}\n"
HEADER = "id,type,question,answer,evidence\n"


def read(folder: Path, suffix: str, text: str | bytes) -> TaskFile:
    path = folder / f"tasks.{suffix}"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_task_file(path)


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("suffix", FILES)
def test_every_format_gives_the_same_tasks(tmp_path: Path, suffix: str, windows: bool) -> None:
    file = read(
        tmp_path, suffix, "\ufeff" + FILES[suffix].replace("\n", "\r\n") if windows else FILES[suffix]
    )
    assert [(task.id, task.cluster, task.answer) for task in file.tasks] == [
        ("007", "007", ("route:1", "route:2")),
        ("b", "b", ("B",)),
        ("c", "c", ("false",)),
        ("d", "d", ("1250.50",)),
        ("e", "e", ("12:30",)),
        ("f", "f", ()),
    ]
    first = file.tasks[0]
    assert (first.question, first.evidence) == ("Which routes serve Café Hill?", ("stop:5",))
    assert (first.asked_at, file.tasks[1].choices, file.warnings) == ("2025-03-04", ("pump", "valve"), ())


def test_any_text_comes_back_as_it_was_written(tmp_path: Path) -> None:
    rng = Random(0)
    pieces = ["No", "0123", "12:30", "1e3", "null", "é", "車", *" ,;|\"'#:-[]{}\n\\&*?"]
    texts = [text for _ in range(400) if (text := "".join(rng.choices(pieces, k=rng.randint(1, 5))).strip())]
    rows = [
        {"id": str(at), "type": "text", "question": text, "answer": text} for at, text in enumerate(texts)
    ]
    table = io.StringIO()
    csv.writer(table).writerows([list(rows[0]), *(row.values() for row in rows)])
    written = {
        "yaml": yaml.safe_dump(rows),
        "jsonl": "\n".join(map(json.dumps, rows)),
        "csv": table.getvalue(),
    }
    for suffix, text in written.items():
        tasks = read(tmp_path, suffix, text).tasks
        assert [task.question for task in tasks] == [task.answer[0] for task in tasks] == texts


def test_a_point_between_commas_is_a_decimal_point(tmp_path: Path) -> None:
    assert read(tmp_path, "csv", HEADER + "a,number,Far; or near?,1.250,\n").tasks[0].answer == ("1.250",)


def test_extra_columns_are_named_in_a_warning(tmp_path: Path) -> None:
    file = read(tmp_path, "csv", "id,type,question,answer,Checked?,question_id\na,text,Why?,x,,4\n")
    assert "not used: checked?, question_id" in file.warnings[0]


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("docx", "", "must end in one of"),
        ("yaml", "# nothing yet", "holds no tasks"),
        ("yaml", "tasks: []", "must be a list"),
        ("yaml", "- Why?", "line 1: a task needs the fields"),
        ("yaml", ROW * 2, "line 2: the id 'a' is used twice"),
        ("yaml", f"{ROW}---\n{ROW}", "line 3: a second document"),
        ("yaml", "- id: a\n\ttype: text", "line 2: not valid YAML"),
        ("yaml", ROW.replace("}", ", answer: y}"), "`answer` is given twice"),
        ("yaml", ROW.replace("}", ", evidense: y}"), "Rename it to `evidence`"),
        ("yaml", ROW.replace(", answer: x", ""), "no `answer`"),
        ("yaml", ROW.replace("text", "essay"), "'essay' is not one of ids"),
        ("yaml", ROW.replace("text", "boolean"), "'x' is not true or false"),
        ("yaml", ROW.replace("text", "number"), "'x' is not a number"),
        ("yaml", ROW.replace("text", "choice"), "needs 2 to 26"),
        ("yaml", ROW.replace("text", "choice, choices: [p, q]"), "letter from A to B"),
        ("yaml", ROW.replace("}", ", choices: [p, q]}"), "only a task of type `choice`"),
        ("yaml", ROW.replace("x}", "[1, 2]}").replace("text", "number"), "a number is one value"),
        ("yaml", ROW.replace("x}", "{x: y}}"), "`answer` must be one value"),
        ("yaml", ROW.replace("answer: x", "sql: select 1"), "`sql` runs only on a table"),
        ("yaml", ROW.replace("x}", "1,250}"), "a comma cuts off '250'"),
        ("yaml", ROW.replace("x}", "route:1, route:2}"), "a comma cuts off 'route:2'"),
        ("yaml", ROW.replace("Why?", "Why, then?"), "a comma cuts off 'then"),
        ("yaml", "- id: a\n  question: ID for lot #16?\n", "line 2: `#` cuts the question off"),
        ("yaml", ROW.replace("}", ", asked_at: 3/4/2025}"), "could be 2025-03-04 or 2025-04-03"),
        ("yaml", "[" * 50, "nested deeper"),
        (
            "yaml",
            "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
            "more than the limit",
        ),
        ("yaml", ROW.replace("x}", "é}").encode("cp1252"), "not UTF-8"),
        ("jsonl", "\n{'id': 1}", "line 2: not valid JSON"),
        ("jsonl", '{"id": 1, "id": 2}', "given twice"),
        ("jsonl", '{"id": 1, "type": "text", "question": "?", "answer": NaN}', "no `answer`"),
        ("jsonl", '{"id": 1, "type": "text", "question": "\\u0000", "answer": 1}', "control character"),
        ("jsonl", '{"id": 1, "type": "text", "question": "\\ud83d", "answer": 1}', "half of a character"),
        ("csv", "id,type,answer\n", "no column question"),
        ("csv", "Question\nWhy?\n", "line 2: the task has no `answer`"),
        ("csv", HEADER + 'a,number,Far?,"1,250",\n', "could be 1.250 or 1250"),
        ("csv", "id;type;question;answer\na;number;Far?;1.250\n", "line 2: .* Write 1.2500 or 1250"),
        ("yaml", "- Type: Text\n  Answer: Lot #16\n", "line 2: `#` cuts the Answer off"),
        ("csv", HEADER + "a,ids,Why?,,stop:1\n", "line 2: the task has no `answer`"),
        ("csv", HEADER + "a,ids,Which?,route:1,route:2,\nb,text,Why?,x,\n", "line 2: .* put quotes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_file_is_refused_with_its_cause(
    tmp_path: Path, suffix: str, text: str | bytes, message: str
) -> None:
    with pytest.raises(CtxbenchError, match=message):
        read(tmp_path, suffix, text)


def test_a_missing_file_is_refused(tmp_path: Path) -> None:
    with pytest.raises(CtxbenchError, match=r"Cannot read .*gone\.csv"):
        read_task_file(tmp_path / "gone.csv")


@pytest.mark.parametrize("suffix", FILES)
def test_a_slip_of_the_hand_gives_tasks_or_a_message_and_never_a_crash(tmp_path: Path, suffix: str) -> None:
    rng, text, refused = Random(0), FILES[suffix], 0
    for _ in range(400):
        at = rng.randrange(len(text))
        try:
            read(
                tmp_path,
                suffix,
                text[:at] + rng.choice("\"'[]{},;:#&*!|>-?\n\t\0 ") + text[at + rng.randrange(9) :],
            )
        except CtxbenchError as error:
            assert f"tasks.{suffix}" in str(error)
            refused += 1
    assert 0 < refused < 400


def test_dates_and_numbers_keep_their_value_in_every_unambiguous_spelling() -> None:
    rng = Random(0)
    for _ in range(200):
        day = date(1990, 1, 1) + timedelta(rng.randrange(20_000))
        forms = ["%Y%m%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", *(["%d.%m.%Y", "%m/%d/%Y"] * (day.day > 12))]
        assert {parse_date(day.strftime(form)) for form in forms} == {day}
        number = Decimal(rng.randrange(-(10**9), 10**9)).scaleb(-2)
        spelt = [f"{number}", f"{number:,}", f"{number:,}".translate(str.maketrans(",.", ".,"))]
        assert set(map(parse_number, spelt)) == {number}


def test_quoted_evidence_and_accepted_answers_are_never_cut_at_a_comma(tmp_path: Path) -> None:
    path = tmp_path / "tasks.csv"
    path.write_text(
        "id,type,question,answer,evidence,rubric,document\n"
        'a,text,Who?,"[""Ann, Bo"", ""Bo""]","[12] showed it, twice; no more",,notes.md\n'
        "b,open,Why?,,,Names the seal,\n"
        "c,text,When?,[],,,\n"
    )
    file = read_task_file(path, quoted=True)
    assert [(task.answer, task.evidence, task.rubric, task.store, task.cluster) for task in file.tasks] == [
        (("Ann, Bo", "Bo"), ("[12] showed it, twice; no more",), "", "notes.md", ""),
        ((), (), "Names the seal", "", ""),
        ((), (), "", "", ""),
    ]
    assert file.lines == {"a": 2, "b": 3, "c": 4}


def test_a_quote_that_a_comment_mark_cuts_short_is_refused(tmp_path: Path) -> None:
    text = "- id: a\n  type: text\n  question: Which?\n  answer: x\n  evidence:\n    - Open valve #4 first\n"
    with pytest.raises(CtxbenchError, match="line 6: `#` cuts the evidence off"):
        read(tmp_path, "yaml", text)


def test_one_date_settles_the_order_of_the_others(tmp_path: Path) -> None:
    text = "id,type,question,answer,asked_at\na,text,Why?,x,03/04/2025\nb,text,Why?,x,25/04/2025\n"
    assert [task.asked_at for task in read(tmp_path, "csv", text).tasks] == ["2025-04-03", "2025-04-25"]


TWO_COLUMNS = [
    ("5428", "number", ("5428",)),
    ("1,250,000", "number", ("1250000",)),
    ("1,250", "text", ("1,250",)),
    ("007", "text", ("007",)),
    ("Yes", "boolean", ("true",)),
    ("N", "text", ("N",)),
    ("Bangkok, Thailand", "text", ("Bangkok, Thailand",)),
    ("9:30", "text", ("9:30",)),
    ("https://example.org/a", "text", ("https://example.org/a",)),
    ("[12] showed it", "text", ("[12] showed it",)),
    ("Tern|Auk", "list", ("Tern", "Auk")),
    ("['Tern, Arctic', \"Auk's\"]", "list", ("Tern, Arctic", "Auk's")),
    ("[Tern]", "list", ("Tern",)),
    ("3, 5, 8", "list", ("3", "5", "8")),
    ("plant:A1", "ids", ("plant:A1",)),
    ("plant:A1, plant:B2", "ids", ("plant:A1", "plant:B2")),
    ("[]", "ids", ()),
]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "xlsx"])
def test_a_question_and_an_answer_are_enough(tmp_path: Path, suffix: str) -> None:
    rows = [["Question", "Answer"], *([f"What is {at}?", each[0]] for at, each in enumerate(TWO_COLUMNS))]
    path, objects = tmp_path / f"tasks.{suffix}", [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif suffix == "csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        path.write_text(json.dumps(objects) if suffix == "json" else "\n".join(map(json.dumps, objects)))
    file = read_task_file(path)
    assert [(task.type, task.answer) for task in file.tasks] == [each[1:] for each in TWO_COLUMNS]
    assert file.untyped == {task.id for task in file.tasks} and len(file.untyped) == len(TWO_COLUMNS)


def test_a_type_overrides_what_would_be_inferred(tmp_path: Path) -> None:
    text = 'question,answer,type\nCode?,42,text\nWho?,"Ann, Bo",list\nSize?,42,\n'
    found = [(task.type, task.answer) for task in read(tmp_path, "csv", text).tasks]
    assert found == [("text", ("42",)), ("list", ("Ann", "Bo")), ("number", ("42",))]


def test_a_decimal_comma_between_semicolons_is_a_number(tmp_path: Path) -> None:
    assert read(tmp_path, "csv", "Question;Answer\nHow far?;9,5\n").tasks[0].answer == ("9.5",)


def test_a_made_id_follows_its_question_and_twins_share_a_cluster(tmp_path: Path) -> None:
    [alone] = read(tmp_path, "csv", "Question,Answer\nWhy?,x\n").tasks
    _, first, second = read(tmp_path, "csv", "Question,Answer\nHow?,y\nWhy?,x\nWhy?,x\n").tasks
    assert alone.id == first.id != second.id and first.cluster == second.cluster


def test_tasks_are_brought_unless_their_file_says_that_a_model_wrote_them(tmp_path: Path) -> None:
    texts = (ROW, "# Model-labelled.\n" + ROW, ROW.replace("}", ", origin: Drafted}"))
    assert [read(tmp_path, "yaml", text).tasks[0].origin for text in texts] == ["brought", *["drafted"] * 2]


def test_a_list_as_pandas_writes_it_is_accepted_answers_on_documents(tmp_path: Path) -> None:
    (path := tmp_path / "tasks.csv").write_text(
        "id,type,question,answer\nq1,text,Who locks the gate?,\"['the warden', 'the keeper']\"\n"
    )
    assert read_task_file(path, quoted=True).tasks[0].answer == ("the warden", "the keeper")
