import json
from pathlib import Path

import pytest

from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_partitions.study_file import read_study_file
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.sources.detection import is_question_set, kind_of
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.question_sets.layout import is_held_out, read_questions
from benchmark_tasks.suites.task import UNREADABLE, Task
from project import prompt_of, served
from scripted import ScriptedServer

PEOPLE = Path(__file__).parents[3] / "shared/data/people"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_set(folder, tables=6):
    (folder / "tables").mkdir(parents=True)
    rows = []
    for at in range(tables):
        (folder / f"tables/t{at}.csv").write_text(f"Boat,Berth\nTern,1{at}1\nSkua,1{at}2\nAuk,1{at}3\n")
        rows += [
            {
                "id": f"{at}a",
                "data": f"tables/t{at}.csv",
                "question": "Where is Skua?",
                "answers": [f"1{at}2"],
            },
            {"id": f"{at}b", "data": f"tables/t{at}.csv", "question": "Is Auk here?", "answers": ["True"]},
        ]
    (folder / "questions.jsonl").write_text(lines(*rows))
    return folder / "questions.jsonl"


def built(folder, seed=0, **settings):
    suite = {"kind": "records", "data": "questions.jsonl", **settings}
    (folder / "study.yaml").write_text(json.dumps({"suites": {"set": suite}}))
    suite, home = read_study_file(folder / "study.yaml").study().suites["set"], SuiteFolder(folder / "home")
    home.capture(suite)
    home.promote(suite)
    manifest = home.build(suite, seed)
    return manifest, home.tasks(manifest)


def test_a_limit_draws_a_seeded_sample_and_builds_only_its_stores(tmp_path):
    write_set(tmp_path, 20)
    (manifest, tasks), (_, more), (_, other) = (
        built(tmp_path, seed, limit=limit) for seed, limit in ((0, 5), (0, 9), (1, 5))
    )
    assert tasks == more[:5] != other
    assert {store.name for store in manifest.stores} == {task.store for task in tasks}
    assert {store.size for store in manifest.stores} == {3}
    assert all(task.cluster == task.store and task.origin == "brought" for task in tasks)


def test_the_held_out_part_is_by_file_and_never_moves(tmp_path):
    assert [is_held_out(key) for key in ("car_1.sqlite", "concert_singer.sqlite")] == [True, False]
    few, many = write_set(tmp_path / "few", 8), write_set(tmp_path / "many", 30)
    held, tuning = ({task.store for task in read_questions(many, part)} for part in ("held-out", "tuning"))
    assert held and tuning and not held & tuning and len(held | tuning) == 30
    assert {task.store for task in read_questions(few, "held-out")} <= held


def test_questions_on_a_single_file_are_split_and_clustered_one_by_one(tmp_path):
    (tmp_path / "notes.md").write_text("# Gate\n\nThe gate shuts at dusk. Ask Ada Voss for the key.\n")
    asked = {"data": "notes.md", "question": "Who has the key?", "answers": ["Ada Voss", "Voss"], "any": True}
    rows = ({"id": at, **asked, "evidence": ["Ask Ada Voss for the key."]} for at in range(12))
    (tmp_path / "questions.jsonl").write_text(lines(*rows))
    assert kind_of(tmp_path / "questions.jsonl") == "documents"
    _, tasks = built(tmp_path, kind="documents", split="held-out")
    assert 0 < len(tasks) == len({task.cluster for task in tasks}) < 12
    assert {(task.type, task.answer, task.quotes) for task in tasks} == {
        ("text", ("Ada Voss", "Voss"), ("Ask Ada Voss for the key.",))
    }


@pytest.mark.parametrize("data", ["2024-01-05", "sales figures", "3.5", ""])
def test_a_table_with_a_question_column_stays_a_table(tmp_path, data):
    (file := tmp_path / "faq.jsonl").write_text(
        lines(*({"id": at, "data": data, "question": f"Why {at}?", "answers": ["So"]} for at in range(3)))
    )
    assert not is_question_set(file) and kind_of(file) == "records"


@pytest.mark.parametrize(
    ("settings", "row", "message"),
    [
        ({"scales": [250]}, None, "Remove `scales`"),
        ({"kind": "series"}, None, "a question set is of the kind records or documents"),
        ({"kind": "documents"}, None, "None of its files can be read as `kind: documents`"),
        ({}, {"id": "0a", "data": "x.csv", "question": "?", "answers": ["x"]}, "line 13: the id '0a'"),
        ({}, {"data": "x.csv", "question": "?", "answers": []}, "line 13: the question has no `answers`"),
        ({}, {"data": "x.csv", "question": "?", "answers": [["x"]]}, "must be a list of texts"),
    ],
)
def test_a_bad_set_is_refused_with_its_cause(tmp_path, settings, row, message):
    with write_set(tmp_path).open("a") as file:
        file.write(lines(row) if row else "")
    with pytest.raises(CtxbenchError, match=message):
        built(tmp_path, **settings)


def test_a_set_reads_no_file_outside_its_folder(tmp_path):
    (tmp_path / "secret.csv").write_text("name,key\nme,1234\n")
    with write_set(tmp_path / "set").open("a") as file:
        for data in ("../secret.csv", str(tmp_path / "secret.csv")):
            file.write(lines({"data": data, "question": "Key?", "answers": ["1234"]}))
    _, tasks = built(tmp_path / "set")
    assert sum("outside the folder" in task.unreadable for task in tasks) == 2


def test_a_set_runs_whole_and_an_unreadable_file_counts_against_its_questions(project):
    write_set(project.path)
    (project.path / "tables/t5.csv").unlink()

    def berth(body):
        [row] = [line for line in prompt_of(body).splitlines() if "Skua" in line and "?" not in line]
        return json.dumps({"answer": int(row.lower().partition("berth: ")[2][:3])})

    with ScriptedServer(lambda body: berth(body) if "Where" in prompt_of(body) else "yes") as server:
        suite = {"data": "questions.jsonl"}
        project.study(suite, strategies=["full"], models={"m": served(server, concurrency=2)})
        said = project.ctxbench("run")
    assert "2 of 12 questions count as wrong" in said.stderr
    rows = project.rows("select * from attempts join (select task_id, data from tasks) using (task_id)")
    lost = [row for row in rows if row["data"] == "tables/t5.csv"]
    assert [(row["status"], row["reason"].startswith(UNREADABLE)) for row in lost] == [("error", True)] * 2
    assert (len(rows), sum(row["correct"] for row in rows), len(server.requests)) == (12, 10, 10)
    delivered = project.column("select answer_delivered from retrieval order by task_id")
    assert delivered == [True, None] * 5 + [False, None]
    assert set(project.column("select origin from tasks")) == {"brought"}


@pytest.mark.parametrize(
    ("kind", "answer", "context", "delivered"),
    [
        ("number", ["5428"], "capacity: 5,428.0 | x", True),
        ("number", ["54"], "capacity: 5428 | lat: 54.2 | low: -54", False),
        ("number", ["-3.5"], "low: −3.50", True),
        ("number", ["2000"], "name: Tern | updated: 2000-01-01", False),
        ("text", ["Sao Paulo"], "city: SÃO  PAULO.", True),
        ("text", ["Ada"], "country: Canada", False),
        ("text", ["Bo", "Ada Voss"], "by Ada Voss", True),
        ("text", ["5–3"], "score: 5-3", True),
        ("text", ["?"], "result: ?", True),
        ("list", ["Tern", "Auk"], "Tern and Skua", False),
        ("list", ["Tern", "Auk"], "Auk, Tern", True),
        ("ids", ["stop:7"], "id: stop:70", False),
        ("boolean", ["true"], "open: true", None),
        ("choice", ["A"], "A", None),
        ("ids", [], "", None),
    ],
)
def test_an_answer_is_delivered_when_its_values_are_in_the_context(kind, answer, context, delivered):
    task = Task(id="t", type=kind, question="?", answer=answer, cluster="t")
    assert answer_delivered(task, context) is delivered


@pytest.mark.skipif(not PEOPLE.exists(), reason="needs the public question sets in ../shared/data/people")
@pytest.mark.parametrize(
    ("name", "kind", "held_out"),
    [
        *(("wtq", "records", 7109), ("wikisql", "records", 1822), ("spider", "records", 387)),
        *(("databench", "records", 142), ("hotpotqa", "documents", 116), ("nq", "documents", 621)),
    ],
)
def test_the_public_sets_are_read_as_sets(name, kind, held_out):
    file = PEOPLE / name / "questions.jsonl"
    assert (kind_of(file), len(read_questions(file, "held-out"))) == (kind, held_out)


def test_only_the_rows_of_drawn_files_are_counted(tmp_path):
    write_set(tmp_path)
    manifest, _ = built(tmp_path, limit=1)
    suite = read_study_file(tmp_path / "study.yaml").study().suites["set"]
    assert suite.real_records(manifest.snapshot, [store.size for store in manifest.stores]) == 3
