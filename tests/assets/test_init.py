import re
from pathlib import Path

import pytest
import yaml

from benchmark_assets.cli.init.command import init
from benchmark_assets.home.experiment import choose
from benchmark_assets.strategies import STRATEGIES
from benchmark_tasks.data.errors import CtxbenchError
from project import first_record
from scripted import ScriptedServer

THINGS = [
    f"{size} {thing}" for size in ("Small", "Long", "Flat") for thing in ("Bolt", "Valve", "Gear", "Pin")
]
PARTS = "sku;name;price\n" + "".join(f"P{at:02};{name};{at},50\n" for at, name in enumerate(THINGS))


@pytest.fixture
def started(project, monkeypatch):
    monkeypatch.chdir(project.path)

    def started(file=None, text="", model=None, base_url=None, force=False):
        if file:
            project.write(file, text)
        init(file and Path(file), model, base_url, force)
        return choose(None, None).study

    return started


def only(named):
    [value] = named.values()
    return value


def test_init_and_run_reach_a_report_with_no_edits(project):
    project.write("parts.csv", PARTS)
    with ScriptedServer(first_record) as server:
        said = project.ctxbench(
            "init", "parts.csv", "--model", "mine", "--base-url", f"{server.url}/v1"
        ).stderr
        project.ctxbench("run", "--limit", "2", "--only", "strategy=bm25")
    assert "Its ID is in sku" in said and "ctxbench run" in said
    assert {body["model"] for body in server.requests} == {"mine"}
    assert project.column("select status from attempts") == ["answered"] * 2
    assert "bm25" in project.report()


def test_a_study_is_written_over_only_with_force(started):
    Path("study.yaml").write_text("mine")
    with pytest.raises(CtxbenchError, match="--force"):
        started()
    with pytest.raises(CtxbenchError, match="does not exist"):
        init(Path("gone.csv"), None, None, True)
    assert Path("study.yaml").read_text() == "mine"
    assert only(started(force=True).suites).data.name == "harborview"


def test_names_from_the_data_stay_text(started):
    text = PARTS.replace("sku;name", "Part #;{a}*'s \\ name")
    suite = only(started("null: #1 [é]\n.csv", text).suites)
    assert suite.capture().records[1].text.startswith("id: part:P01 | name: Small Valve | price: 1,50")


def test_an_ambiguous_series_gets_a_study_in_which_to_settle_it(started):
    days = [f"{first:02}/{second:02}/2025" for first in range(1, 7) for second in range(1, 7)]
    text = "day,temp\n" + "".join(f"{day},{at * 7 % 31}\n" for at, day in enumerate(days))
    with pytest.raises(CtxbenchError, match=r"(?s)line 3.*dates: month-first.*Wrote study"):
        started("roof.csv", text)
    with pytest.raises(CtxbenchError, match="could be"):
        only(choose(None, None).study.suites).capture()
    study = Path("study.yaml")
    study.write_text(re.sub(r"# (dates: month-first\n)", r"\1", study.read_text()))
    assert only(choose(None, None).study.suites).capture().records[1].id == "2025-01-02"


def test_nothing_proposed_for_a_faulty_table_outlives_its_cure(started):
    rows = "".join(f"P{at},{name},{'P0' * (at > 5)}\n" for at, name in enumerate(THINGS))
    text = "part_no,name,replaced_by\n" + rows
    with pytest.raises(CtxbenchError, match="line 14: the row has more cells"):
        started("stock.csv", text + "P12,Wing,Nut,P0\n")
    Path("stock.csv").write_text(text)
    last = only(choose(None, None).study.suites).capture().records[-1]
    assert (last.id, last.refs) == ("part:P11", {"replaced_by": ("part:P0",)})


def test_a_reading_for_each_year_is_a_series(started):
    text = "Year,Mean\n" + "".join(f"{1970 + at},{300 + at * 1.37:.2f}\n" for at in range(50))
    suite = only(started("level.csv", text).suites)
    assert (suite.kind, suite.table.time) == ("series", "year")


def test_readings_over_time_are_a_series(started):
    text = "day,station,temp\n" + "".join(f"2025-01-{day:02},Roof,{day * 7 % 31}\n" for day in range(1, 32))
    suite = only(started("roof.csv", text).suites)
    assert (suite.kind, suite.table.time) == ("series", "day")


def test_scales_below_the_size_of_the_table_are_left_out(started):
    text = "id,name\n" + "".join(f"{at},{THINGS[at % 12]} {at}\n" for at in range(1000))
    suite = only(started("parts.csv", text).suites)
    assert suite.scales == suite.answer_scales == (5000,)


@pytest.mark.parametrize(
    ("given", "litellm", "embedded"),
    [("ollama/qwen3:4b", "ollama/qwen3:4b", None), ("My Model.gguf", None, "My Model.gguf")],
)
def test_a_model_is_a_litellm_name_or_a_file(started, given, litellm, embedded):
    Path("My Model.gguf").touch()
    model = only(started(model=given).models)
    assert (model.litellm, model.embedded and Path(model.embedded).name) == (litellm, embedded)


@pytest.mark.parametrize(
    ("model", "base_url", "message"),
    [
        ("gone.gguf", None, "no such file"),
        (None, "http://127.0.0.1", "Add --model"),
        ("m", "here", "whole address"),
    ],
)
def test_a_model_that_cannot_work_is_refused(started, model, base_url, message):
    with pytest.raises(CtxbenchError, match=message):
        started(model=model, base_url=base_url)
    assert not Path("study.yaml").exists()


def test_a_study_around_two_columns_of_questions_races_on_the_data_as_it_is(project):
    project.write("parts.csv", PARTS)
    project.write(
        "asked.csv", "Question,Answer\nHow many parts?,12\nWhat costs 3.50?,Small Pin\nAny gears?,yes\n"
    )
    said = project.ctxbench("init", "parts.csv", "--tasks", "asked.csv").stderr
    assert "1 number, 1 text, 1 boolean" in said
    study = yaml.safe_load((project.path / "study.yaml").read_text())
    proposed = set(study["suites"]["parts"]["strategies"])
    assert study["race"] and proposed == {"none", "full", "bm25", "auto"}
    project.ctxbench("run", "--no-models", "--only", "strategy=full")
    sql = """select records_in_store, answer_delivered, origin
        from retrieval join tasks using (task_id) order by position"""
    assert [tuple(row.values()) for row in project.rows(sql)][1:] == [
        (12, True, "brought"),
        (12, None, "brought"),
    ]


def test_documents_with_the_users_questions_need_no_drafting(project, monkeypatch):
    monkeypatch.chdir(project.path)
    project.write("gate.md", "# Gate\n\nThe warden locks the gate at dusk.\n")
    project.write("asked.csv", "Question,Answer\nWho locks the gate?,the warden\n")
    init(Path("gate.md"), None, None, False, tasks=Path("asked.csv"))
    suite = only(choose(None, None).study.suites)
    assert suite.tasks.name == "asked.csv" and not Path("tasks.yaml").exists()


def test_a_file_in_another_encoding_is_refused_with_the_flag_that_reads_it(project, monkeypatch):
    monkeypatch.chdir(project.path)
    Path("parts.csv").write_bytes(PARTS.replace("Bolt", "Écrou").encode("cp1252"))
    with pytest.raises(CtxbenchError, match="--encoding cp1252"):
        init(Path("parts.csv"), None, None, False)
    init(Path("parts.csv"), None, None, False, encoding="cp1252")
    assert only(choose(None, None).study.suites).capture().records[0].name == "Small Écrou"


def test_the_given_model_is_the_selector_and_a_table_gets_the_strategies_that_can_win(started, capsys):
    study = started("parts.csv", PARTS, "mine", "http://127.0.0.1:8080/v1")
    assert study.role("selector") == "mine" and "roles.selector" in capsys.readouterr().err
    proposed = set(only(yaml.safe_load(Path("study.yaml").read_text())["suites"])["strategies"])
    assert proposed == {"none", "bm25", "sql", "auto"}


@pytest.mark.parametrize(
    ("data", "tasks", "proposed"),
    [
        ("trails.csv", "trails-tasks.yaml", {"none", "bm25", "auto"}),
        ("manuals", "manuals-tasks.yaml", {"none", "full", "hybrid", "lookup", "rerank"}),
    ],
)
def test_a_few_rivals_are_proposed_and_every_other_is_named(project, monkeypatch, data, tasks, proposed):
    monkeypatch.chdir(project.path)
    init(Path(f"sample:{data}"), None, None, False, tasks=Path(f"sample:{tasks}"))
    study = choose(None, None).study
    assert set(study.strategies_of(*study.suites)) == proposed
    others = Path("study.yaml").read_text().partition("Others that you can add")[2].partition("models:")[0]
    assert set(STRATEGIES[only(study.suites).kind].paths) - proposed <= set(re.findall(r"[\w-]+", others))
