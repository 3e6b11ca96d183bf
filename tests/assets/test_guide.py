"""The guide and the check of the advice, on homes whose grades are written down, so that no model runs."""

import json
import re
import runpy

import pytest

from benchmark_assets.cli.guide import print_guide
from benchmark_assets.home.experiment import choose
from benchmark_assets.results.contract import AttemptRow, AuditRow, PlannedRow, TaskRow
from benchmark_assets.results.parquet import write_rows
from benchmark_partitions.cells import cells_of
from benchmark_tasks.data.errors import CtxbenchError
from project import CHECKOUT, Project

# What a question costs, so `bm25` is the cheapest that has a context.
SECONDS = {"none": 0.1, "bm25": 1.0, "lookup": 2.0, "sql": 3.0, "auto": 4.0, "rerank": 5.0, "rules": 6.0}
TABLE = "name,colour,height\n" + "".join(f"plant {n},shade {n},{1000 + n}\n" for n in range(30))
# 25 answers stand in the table, 25 do not, and 10 are counts.
ANSWERS = [*(f"Shade {n}" for n in range(20)), *(str(1000 + n) for n in range(5))]
ANSWERS += [*(str(5000 + n) for n in range(25)), *map(str, range(10))]


def write_grades(experiment, suite, right, **columns):
    """`right` takes a cell and a task's position, and gives None for an attempt that has not run."""
    home = experiment.home
    tasks = home.suite(suite).tasks(home.suite(suite).manifest())[: experiment.study.suites[suite].limit]
    listed = ({"suite": suite, "task_id": task.id, "position": at} for at, task in enumerate(tasks))
    write_rows(home.partition("planned_tasks", suite, "all"), TaskRow, listed)
    for cell in cells_of(experiment.study, suite):
        planned, grades, seconds = [], [], SECONDS[cell.strategy]
        for at, task in enumerate(tasks):
            key = f"{suite}/{cell.key}/{task.id}"
            planned.append({"id": key, "suite": suite, "key": cell.key})
            if (correct := right(cell, at)) is not None:
                grades.append(
                    {
                        **vars(cell),
                        **task.model_dump(include={"question", "cluster", "behaviour", "origin"}),
                        **{"grade_id": key, "attempt_id": key, "suite": suite, "cell": cell.key},
                        **{"task_id": task.id, "scale": 1, "repeat": 0, "finished_at": "2026-01-02T03:04"},
                        **{"status": "answered", "reply": "", "resumable": False, "valid": True},
                        **{"correct": correct, "usd": 0, "seconds": seconds, "cpu_seconds": seconds / 2},
                        **{"prompt_tokens": 90, "completion_tokens": 10, "peak_rss_mb": 600, **columns},
                    }
                )
        write_rows(home.partition("planned_answers", suite, cell.key), PlannedRow, planned)
        write_rows(home.partition("grades", suite, cell.key), AttemptRow, grades)


def home_with(folder, right, model="small", device="phone", suites=None, **columns):
    """By default, one suite of 60 questions on a table."""
    project = Project(folder)
    project.write("plants.csv", TABLE)
    project.write("tasks.csv", "Question,Answer\n" + "".join(f"Q{n}?,{a}\n" for n, a in enumerate(ANSWERS)))
    lines = ({"data": "plants.csv", "question": f"Q{n}?", "answers": [a]} for n, a in enumerate(ANSWERS))
    project.write("wtq/questions.jsonl", "\n".join(map(json.dumps, lines)))
    project.write("wtq/plants.csv", TABLE)
    own = {"kind": "records", "data": "plants.csv", "tasks": "tasks.csv"}
    project.study(
        suites={
            name: more if "kind" in more else own | more for name, more in (suites or {"plants": {}}).items()
        },
        models={model: {"embedded": f"maker/{model}"}},
        devices={device: {"ram": "1GB"}},
        strategies=["none", "bm25", "sql"],
    )
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    experiment.home.create()
    experiment.remember()
    for name, suite in experiment.study.suites.items():
        (data := experiment.home.suite(name)).capture(suite)
        data.promote(suite)
        data.build(suite, experiment.study.seed)
        write_grades(experiment, name, right, **columns)
    return experiment.home


def sql_wins(cell, at):
    """`sql` is always right, and `bm25` where the answer stands in the table."""
    return cell.strategy == "sql" or (cell.strategy == "bm25" and at < 25)


def only(strategy):
    return lambda cell, at: cell.strategy == strategy


@pytest.fixture
def guide(capsys):
    def page(*homes, chart=None):
        print_guide(homes, chart)
        return capsys.readouterr().out

    return page


def rows_under(heading, page):
    """With its header, and without intervals."""
    section = re.sub(r" \(\d\.\d+–\d\.\d+\)", "", page.partition(f"## {heading}")[2].partition("\n## ")[0])
    return [[cell.strip() for cell in row.split("|")] for row in re.findall(r"^\| (.*)\|$", section, re.M)]


def test_questions_are_sorted_by_where_their_answers_are_and_small_groups_left_out(tmp_path, guide):
    page = guide(home_with(tmp_path / "a", sql_wins, busy=True))
    assert rows_under("What to use", page) == [
        ["Data", "Questions", "On phone with small"],
        ["plants (table)", "all, people's", "sql: 1.00, n=60, sure"],
        ["plants", "in the data", "bm25: 1.00, n=25, provisional"],
        ["plants", "worked out", "sql: 1.00, n=25, sure"],
    ]
    assert ["", "bm25", "0.42, 100tok, 0.50s†, 600MB"] in rows_under("Every strategy", page)
    assert "busy during 180 attempts" in page and "none has run for plants" in page
    assert "- plants: plants.csv" in page and str(tmp_path) not in page and "ranking" not in page


def test_the_best_is_named_beside_a_cheaper_pick_and_so_is_a_cheaper_one_that_is_no_pick(tmp_path, guide):
    def first(counts):
        home = home_with(tmp_path / str(counts["sql"]), lambda cell, at: at < counts[cell.strategy])
        return rows_under("What to use", guide(home))[1][2]

    assert first({"none": 0, "bm25": 40, "sql": 42}) == "bm25: 0.67, n=60, provisional; best: sql"
    assert first({"none": 0, "bm25": 4, "sql": 6}).endswith("; cheaper: bm25")


def test_models_are_compared_only_on_questions_that_both_answered(tmp_path, guide):
    small = home_with(tmp_path / "a", lambda cell, at: cell.strategy == ("bm25" if at < 24 else "sql"))
    large = home_with(tmp_path / "b", only("sql"), "large", "laptop", {"plants": {"limit": 24}})
    page = guide(large, small, small, chart=tmp_path / "both.svg")
    assert rows_under("What to use", page)[0][2:] == ["On laptop with large", "On phone with small"]
    [_, row] = rows_under("Does large change the ranking?", page)
    assert row[:5] == [
        *("plants (table)", "24", "bm25 1.00, none 0.00, sql 0.00", "sql 1.00, none 0.00, bm25 0.00"),
        "sql passes bm25 (shown)",
    ]
    assert (tmp_path / "both.svg").stat().st_size and "†" not in page


def test_small_samples_are_pooled_by_kind_of_data_and_prove_nothing(tmp_path, guide):
    few = {"one": {"limit": 3}, "two": {"limit": 2}}
    small = home_with(tmp_path / "a", sql_wins, suites={"one": {}, "two": {}})
    same = home_with(tmp_path / "b", only("sql"), "large", "laptop", few)
    other = home_with(tmp_path / "c", lambda cell, at: cell.strategy == "none" and at < 1, "odd", "pc", few)
    page = guide(small, same, other)
    [_, unchanged], [_, changed] = (rows_under(f"Does {name} change", page) for name in ("large", "odd"))
    assert unchanged[:2] + unchanged[4:5] == ["one, two (table)", "5", "no pair"]
    assert changed[4] == "none passes bm25 (unproven); none passes sql (unproven)"
    assert float(changed[5].removeprefix("±")) > 0.3


def test_one_name_for_different_things_is_told_apart(tmp_path, guide):
    first, again = home_with(tmp_path / "a", only("sql")), home_with(tmp_path / "b", only("bm25"))
    buses = {"plants": {"kind": "records", "data": "sample:harborview", "scales": [250], "limit": 6}}
    header, table, *_, feed = rows_under(
        "What to use", guide(first, again, home_with(tmp_path / "c", only("sql"), "small", "pc", buses))
    )
    assert header[2:] == ["On phone #1 with small", "On phone #2 with small", "On pc with small"]
    assert [entry.partition(":")[0] for entry in table] == [
        "plants #1 (table)",
        "all, people's",
        "sql",
        "bm25",
        "–",
    ]
    assert feed[:4] == ["plants #3 (feed)", "all, generated", "–", "–"]


def test_a_study_that_was_run_in_parts_is_whole(tmp_path, guide):
    def part(name):
        home = home_with(tmp_path / name, sql_wins, suites={"one": {}, "two": {}})
        for file in home.results.glob("grades/*/*.parquet"):
            if file.parent.name != name:
                file.unlink()
        return home

    first, second = part("one"), part("two")
    assert "with no pick: two" in guide(first)
    page = guide(first, second)
    assert "no pick" not in page and "one (table)" in page and "two (table)" in page


def test_a_public_set_is_credited_and_what_went_wrong_is_stated(tmp_path, guide):
    suites = {"wtq": {"kind": "records", "data": "wtq/questions.jsonl"}, "spider": {}}
    home = home_with(
        tmp_path / "a", lambda cell, at: None if cell.strategy == "none" else True, suites=suites
    )
    audits = {"delivery": "passed", "parity": "failed"}
    verdicts = ({"suite": "wtq", "audit": name, "outcome": outcome} for name, outcome in audits.items())
    write_rows(home.partition("audits", "wtq", "all"), AuditRow, verdicts)
    page = guide(home)
    assert (
        re.search(r"- wtq: \[WikiTableQuestions\]\(https.*Pasupat", page) and "- spider: plants.csv" in page
    )
    assert "1 of 2 passed; none has run for spider; `parity` failed for wtq" in page
    assert "Not finished" in page and ["wtq", "none", "not measured"] in rows_under("Every strategy", page)
    with pytest.raises(CtxbenchError, match="Cannot write"):
        guide(home, chart=tmp_path / "no folder" / "chart.svg")


def test_advice_is_taken_from_the_first_forty_and_measured_on_the_rest(tmp_path, capsys):
    def right(cell, at):
        return cell.strategy == ("bm25" if at < 45 else "sql")

    home = home_with(tmp_path / "a", right, suites={"plants": {}, "short": {"limit": 40}})
    main = runpy.run_path(str(CHECKOUT / "tests/benchmarks/advice_holds.py"))["main"]
    with pytest.raises(SystemExit, match=r"left out: short, absent\."):
        main(home.path, ["plants", "short", "absent"], draws=2)
    said = capsys.readouterr().out
    assert re.search(
        r"\| plants \| `bm25` \| sure \| 20 \| 0.25 \| `sql` \| 0.75 \| 50.0 .*\| 2 of 2 \|", said
    )
    assert "The first 40: 0 of 1 picks were within 5 points. Of 1 `sure` picks, 1 were further off." in said
