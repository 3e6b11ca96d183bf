"""Faults planted in servers and agent programs, and the real command run over them."""

import json
import sys
from pathlib import Path

import dagster as dg
import pytest
import yaml

from assets.lab import measure, table
from benchmark_assets.pipeline.instance import open_instance
from benchmark_assets.results.audits import AUDITS
from benchmark_partitions.study_file import BUILT_IN
from benchmark_tasks.data.tokens import count_tokens
from chat_files import locomo
from project import prompt_of, served
from scripted import Say, ScriptedServer, Tokens

AGENT = str(Path(__file__).with_name("agent.py"))
NOTHING = '{"answer": []}'
TWO_TASKS = {"scales": [250], "tasks_per_behaviour": 1, "limit": 2}


def size(body):
    return sum(count_tokens(message["content"]) for message in body["messages"])


def faults(project, axis):
    sql = f"""select distinct {axis} as name, strategy, source
        from stored.current join stored.faults using (attempt_id, finished_at)"""
    return {tuple(row.values()) for row in project.rows(sql)}


def test_each_fault_of_an_agent_is_caught_and_its_honest_twin_passes(project, model):
    names = ["honest", "cuts", "forgets", "leaks", "remembers", "browses", "starves", "strays"]
    model.script = lambda body: Say(NOTHING, Tokens(size(body), 1), cut_off=body["max_tokens"] == 1)
    suite = {"scales": [250], "tasks_per_behaviour": 2, "limit": len(names)}
    settings = {"models": {"m": served(model)}, "strategies": ["none", "full"]}
    project.study(suite, **settings)
    measure(project)
    plan = dict(
        zip(project.column("select distinct question from attempts order by all"), names, strict=True)
    )
    project.write("plan.json", json.dumps(plan))
    project.write("record.txt", prompt_of(model.requests[-1]).splitlines()[7])
    command = [sys.executable, "-IS", AGENT, f"--plan={project.path / 'plan.json'}"]
    project.study(suite, **settings, commands={"agent": command}, harnesses=["direct", "agent"])
    summary = measure(project, report=True)

    both = [("forgets", "distinct_conditions"), ("remembers", "isolation")]
    both += [("browses", "tools"), ("strays", "accounting")]
    assert {(plan[question], *rest) for question, *rest in faults(project, "question")} == {
        ("cuts", "full", "delivery"),
        ("forgets", "full", "delivery"),
        ("leaks", "none", "nothing_extra"),
        ("starves", "full", "parity"),
        *((name, strategy, audit) for name, audit in both for strategy in ("none", "full")),
    }
    assert project.column("select count(*) from attempts where valid and harness = 'direct'") == [16]
    assert "limited to 1 of the study's 256" in project.report("report.md")
    assert [row["Attempts"] for row in table(summary, "Accuracy")] == ["8", "3 of 8", "8", "2 of 8"]

    paired = table(summary, "Harnesses, paired")
    assert [(row["Strategy"], row["Pairs"]) for row in paired] == [("none", "3"), ("full", "2")]
    assert paired[1]["Difference (95%)"].startswith("+0.00 (-0.")
    [[own, extra]] = map(
        dict.values,
        project.rows(
            """select avg(a.prompt_tokens + 1) as own, avg(a.prompt_tokens - b.prompt_tokens) as extra
            from attempts a join attempts b using (task_id, strategy)
            where strategy = 'none' and a.valid and a.harness = 'agent' and b.harness = 'direct'"""
        ),
    )
    assert table(summary, "Overhead of a harness")[0]["Tokens"] == f"{own:.0f} ({extra:+.0f})"
    unequal = table(summary, "What could not be equal")
    system = {
        row["Harness"]: int(row["System prompt tokens"]) for row in unequal if row["Strategy"] == "none"
    }
    assert system["agent"] > system["direct"] + 20


@pytest.mark.slow
def test_faulty_servers_fail_the_run_and_invalid_rows_can_be_run_again(project, model):
    def script(body):
        name = body["model"]
        tokens = min(size(body), 2048) if name == "cutting" else size(body) * 2 // 3
        return Say(NOTHING, Tokens(tokens, 5), model="tiny" if name == "swapped" else f"{name}-2026-01-31")

    model.script = script
    models = {name: served(model, litellm=f"openai/{name}") for name in ("honest", "cutting", "swapped")}
    project.study(TWO_TASKS, models=models, strategies=["full"])
    shown = project.ctxbench("run", exits=1).stdout
    assert faults(project, "model") == {("cutting", "full", "delivery"), ("swapped", "full", "identity")}
    assert "`swapped` was asked for, and `tiny` answered" in shown and "4 of 6 attempts" in shown
    assert "In every attempt: model honest" in project.report("report.md")
    assert project.report().count("(invalid)") == 4
    with open_instance(project.home()) as instance:
        kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION
        events = instance.all_logs(instance.get_runs(limit=1)[0].run_id, kind)
    checks = {each.check_name: each for each in (event.dagster_event.event_specific_data for event in events)}
    assert {name: each.severity.value for name, each in checks.items() if not each.passed} == {
        "delivery": "ERROR",
        "identity": "ERROR",
        "nothing_extra": "WARN",
        "distinct_conditions": "WARN",
    }
    assert checks.keys() == {*AUDITS, "up_to_date"}

    model.script = lambda body: Say(NOTHING, Tokens(size(body), 5))
    project.ctxbench("run", "--retry-failed")
    assert model.calls == 10 and project.column("select valid from attempts") == [True] * 6

    said = project.ctxbench("invalidate", "--run", "last", "--reason", "<b>It</b> was hot").stderr
    assert "Invalidated 4 attempts" in said and "&lt;b&gt;It&lt;/b&gt; was hot" in project.report()
    assert project.column("select distinct model from attempts where valid") == ["honest"]
    project.ctxbench("invalidate", "--undo", "1")
    assert "was hot" not in project.report()
    assert project.column("select valid from attempts") == [True] * 6


def _fitting(schema):
    """Any value that the schema allows."""
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: _fitting(inner) for name, inner in schema["properties"].items()}
    return {"array": [], "boolean": True, "number": 1, "integer": 1}.get(schema.get("type"), "harbour")


def _obliging(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    text = json.dumps(_fitting(schema)) if schema else "It describes the harbour."
    return Say(text, Tokens(size(body) * 2 // 3, 8))


def _on_invented_data(project, suites):
    """One suite of each kind in the reference study, with data that needs no fetching."""
    for at in range(8):
        project.write(f"tables/{at}.csv", f"Boat,Tons\nGull,{at + 10}\nTern,{at}\n")
    project.write("prose/corpus.md", "\n".join(f"# Pier {at}\n\nIt opened in 190{at}.\n" for at in range(8)))
    for folder, data, question, answer in (
        ("tables", "{}.csv", "How many tons is Gull?", "1{}"),
        ("prose", "corpus.md", "When did Pier {} open?", "190{}"),
    ):
        row = json.dumps({"data": data, "question": question, "answers": [answer]}) + "\n"
        project.write(f"{folder}/questions.jsonl", "".join(row.replace("{}", str(at)) for at in range(8)))
    project.write("locomo.json", json.dumps([locomo("conv-26")]))
    stand_ins = {
        "wtq": "tables/questions.jsonl",
        "nq": "prose/questions.jsonl",
        "locomo": "locomo.json",
        "weather": "sample:harborview-weather.csv",
        "buses": "sample:harborview",
    }
    for suite in suites.values():
        suite["strategies"] = [name for name in suite["strategies"] if name != "rerank"]  # it needs weights
    return {name: suites[name] | {"data": data} for name, data in stand_ins.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in BUILT_IN if name != "reference-3b"]
)  # a part of `reference`
def test_an_honest_run_of_a_built_in_study_raises_no_alarm(project, name):
    study = yaml.safe_load(BUILT_IN[name].read_text())
    if name == "sensors":
        study["suites"][name]["data"]["seconds"] = 12
    if name == "reference":
        study["suites"] = _on_invented_data(project, study["suites"])
    with ScriptedServer(_obliging) as server:
        for key, settings in study["models"].items():
            del settings["embedded"]
            settings |= served(server, litellm=f"openai/{key}")
        study.setdefault("roles", dict.fromkeys(("selector", "judge"), next(iter(study["models"]))))
        project.write("study.yaml", yaml.safe_dump(study))
        measure(project, report=True, limit=3)
    outcomes = {row["audit"]: row["outcome"] for row in project.rows("from audits")}
    has_none = project.rows("from attempts where strategy = 'none'")
    expected = {"nothing_extra": "passed" if has_none else "could not tell"}
    if name == "retention":  # its policies are handed no context to tell apart
        expected["distinct_conditions"] = "could not tell"
    assert outcomes == dict.fromkeys(AUDITS, "passed") | expected
    assert all(project.column("select valid from attempts"))
