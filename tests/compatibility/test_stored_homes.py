"""What an earlier version stored opens whole, somewhere else."""

import json
import re
import shutil

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from benchmark_assets.cli.main import app
from benchmark_assets.harnesses import prompting
from benchmark_assets.home.experiment import choose, recall
from benchmark_assets.home.folder import FORMAT, Home
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_tasks.data.errors import CtxbenchError
from compatibility.stored import ARCHIVES, HOMES, contents, lacking, unpack
from tasks.feeds import TABLES, write_feed

each_stored_home = pytest.mark.parametrize("archive", ARCHIVES, ids=lambda file: file.name)

ONLY_WHILE_CURRENT = {"grade_id", "right_without_context"}
NEEDED = {
    "query": ["from attempts"],
    "fleet init": ["--postgres", "unread", "--redis", "unread"],
    "fleet worker": ["local"],
    "export": ["bundle"],
}


def with_a_home(command, words=()):
    if any(given.name == "home" for given in command.params):
        yield " ".join(words)
    for name, inner in getattr(command, "commands", {}).items():
        yield from with_a_home(inner, (*words, name))


@pytest.mark.parametrize("command", list(with_a_home(get_command(app))))
@pytest.mark.parametrize(
    ("marker", "message"),
    [(json.dumps({"format": FORMAT + 1}), "newer ctxbench. Upgrade"), ("{", "is damaged")],
    ids=["newer", "damaged"],
)
def test_a_home_that_is_not_understood_is_refused_and_left_alone(
    tmp_path, monkeypatch, command, marker, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ctxbench.json").write_text(marker)
    arguments = [*command.split(), *NEEDED.get(command, ()), "--home", str(tmp_path)]
    with pytest.raises(CtxbenchError, match=message):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert [file.name for file in tmp_path.iterdir()] == ["ctxbench.json"]


def test_a_newer_home_is_refused_when_the_environment_names_it(tmp_path, monkeypatch):
    (tmp_path / "ctxbench.json").write_text(json.dumps({"format": FORMAT + 1}))
    monkeypatch.setenv("CTXBENCH_HOME", str(tmp_path))
    with pytest.raises(CtxbenchError, match="newer ctxbench"):
        Home.last()


def test_the_present_format_has_a_stored_home():
    assert f"format-{FORMAT}.tar.xz" in [file.name for file in ARCHIVES]


@each_stored_home
@pytest.mark.slow
def test_a_stored_home_opens_whole_and_a_run_on_top_loses_nothing(project, model, archive):
    expected = unpack(archive, project.path)
    then, home = expected["views"], project.home()
    now = contents(home, then)
    assert {view: len(rows) for view, rows in now.items()} == {view: len(rows) for view, rows in then.items()}
    assert not [view for view in then if lacking(then[view], now[view])]
    spent = project.ctxbench("query", "select sum(usd) from calls", "--csv").stdout.split()[1]
    assert float(spent) == pytest.approx(expected["usd"])
    advice = json.loads(project.ctxbench("advise", "--json").stdout)
    assert {each["suite"]: each["pick"] for each in advice} == expected["picks"]
    assert str(project.path / "study.yaml") in next(filter(None, (each["python"] for each in advice)))

    # At another address it is another model, whose replies are not the stored ones.
    study = (project.path / "study.yaml").read_text()
    study = study.replace(recall(home).study.models["m"].base_url, f"{model.url}/v1")
    project.write("study.yaml", study.replace("kind: records", "kind: records\n    context_budget: 900"))
    shutil.rmtree(home.report)
    said = project.ctxbench("run", "--only", "suite=records", "--only", "strategy=lookup").stderr
    assert "changed: 12. The `history` view keeps them" in said and model.calls == 6

    now = contents(home, then)
    graded = [{name: row[name] for name in row.keys() - ONLY_WHILE_CURRENT} for row in then["attempts"]]
    assert not lacking(graded, now["history"])
    assert not lacking(then["retrieval"], now["retrieval_history"])
    assert not lacking(then["calls"], now["calls"])
    assert not lacking([row for row in then["attempts"] if row["suite"] != "records"], now["attempts"])
    assert sum(row["usd"] for row in now["calls"]) == pytest.approx(expected["usd"] + float(model.bill))
    report = project.report("report.md")
    assert f"made {len(then['calls']) + 6} model calls" in report
    assert all(suite in report for suite in expected["picks"])


def test_stored_replies_leave_no_call_to_make(project):
    unpack(HOMES / "format-1-2026-12.tar.xz", project.path)
    plan = project.ctxbench("plan", "--only", "suite=records", "--only", "strategy=none").stdout
    assert re.search(r"^Total +6 +0 ", plan, re.M)


@pytest.mark.slow
def test_an_upgrade_pays_only_for_requests_that_have_changed(project, model):
    # Only this home's replies are not yet keyed by the model's address, so a new server can stand in.
    then, home = unpack(HOMES / "format-1.tar.xz", project.path)["views"], project.home()
    address = recall(home).study.models["m"].base_url
    for file in (project.path / "study.yaml", home.study):
        file.write_text(file.read_text().replace(address, f"{model.url}/v1"))
    # The built-in prompt has been reworded since, and only that would change these requests.
    texts = json.loads(home.suite("records").prompts.read_bytes())
    project.write("prompts/system.txt", texts["system"])
    project.write("study.yaml", (project.path / "study.yaml").read_text() + "prompts: prompts\n")
    project.ctxbench("run", "--only", "suite=records", "--only", "strategy=none")

    def measured(rows):
        mine = (row for row in rows if (row["suite"], row["strategy"]) == ("records", "none"))
        return {row["question"]: [row[name] for name in ("attempt_id", "seconds", "usd")] for row in mine}

    now = contents(home, then)
    before, after = measured(then["attempts"]), measured(now["attempts"])
    same = before.keys() & after.keys()  # a later generator may draw other questions
    assert same and all(before[question] == after[question] for question in same)
    assert model.calls == len(after) - len(same)
    assert all(len(now[view]) == len(then[view]) + model.calls for view in ("calls", "history"))


@each_stored_home
def test_stored_attempts_are_audited_against_the_prompts_of_their_day(project, monkeypatch, archive):
    then, home = unpack(archive, project.path)["views"], project.home()
    reworded = shutil.copytree(prompting.BUILT_IN, project.path / "reworded")
    (reworded / "system.txt").write_text("Another release's wording. $format")
    monkeypatch.setattr(prompting, "BUILT_IN", reworded)
    home.partition("audits", "records", "all").unlink()
    audit_suite(recall(home), "records")
    assert not lacking(then["attempts"], contents(home, ["attempts"])["attempts"])


def test_a_project_that_is_moved_keeps_its_snapshots(tmp_path):
    def suite_in(folder):
        experiment = choose(str(folder / "study.yaml"), folder / "home")
        return experiment.study.suites["buses"], experiment.home.suite("buses")

    (before := tmp_path / "before").mkdir()
    (before / "study.yaml").write_text("suites: {buses: {kind: records, data: feed, history: true}}")
    suite, folder = suite_in(before)
    for name in ("Pier 4", "Pier 5"):
        write_feed(before / "feed", stops=TABLES["stops.txt"].replace("Pier 4", name))
        folder.capture(suite)
        folder.promote(suite)
    history = folder.history(suite)
    suite, folder = suite_in(before.rename(tmp_path / "after"))
    assert len(history) == 2 and folder.history(suite) == history
    assert not folder.history(suite.model_copy(update={"data": tmp_path / "after/another"}))
