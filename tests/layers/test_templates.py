import json

import pytest

from benchmark_assets.kinds.layers.arms import WithMemory
from benchmark_assets.kinds.layers.marking import holds, is_done
from benchmark_assets.kinds.layers.suite import LayersSuite, generate
from benchmark_assets.strategies.acting import MOST_RESULT_BYTES, Effect, Workspace
from benchmark_partitions.study import Study
from benchmark_tasks.data.chat import ToolCall

SUITE = LayersSuite(kind="layers")
TASKS = {task.id: task for task in generate(1, 0)}


@pytest.mark.parametrize("seed", range(20))
def test_every_variant_can_be_passed_and_only_by_doing_it(seed):
    tasks = generate(3, seed)
    assert tasks == generate(4, seed)[: len(tasks)] != generate(3, seed + 1)
    assert len({task.id for task in tasks}) == len(tasks)
    assert len({task.cluster for task in tasks}) >= 15
    assert SUITE.verify(None, tasks) == []
    last = {task.scenario: task for task in tasks}
    for task in tasks:
        assert task.part.scored == (task is last[task.scenario]) == bool(task.part.requires)
    for task in last.values():
        effects = [Effect(each.kind, each.target, " ".join(each.holds)) for each in task.part.wanted]
        assert is_done(task, f"It is {''.join(task.answer)}.", effects)
        assert not is_done(task, "\n".join([task.question, *task.part.files.values()]), [])
        assert not any(is_done(task, f"{task.answer[0]} or {rival}", effects) for rival in task.traps)


def test_a_task_that_gives_itself_away_or_lacks_its_source_is_caught():
    told, asked = TASKS["fact-1.1"], TASKS["fact-1.2"]
    assert SUITE.verify(None, [asked])
    assert SUITE.verify(None, [told, asked.model_copy(update={"question": told.question})])


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("3,120.", "3120", True),
        ("**120.0**", "120", True),
        ("120,450", "120", True),
        ('{"item":"ab120"}', "AB120", True),
        ("1,120", "120", False),
        ("120.5", "120", False),
        ("0.120", "120", False),
        ("AB120", "120", False),
        ("AB1201", "AB120", False),
    ],
)
def test_a_value_counts_only_whole(text, value, found):
    assert holds(text, value) == found


def test_the_effect_must_be_the_one_asked_for_and_the_only_one():
    job, file, stale = TASKS["schedule-1.1"], TASKS["write-1.1"], TASKS["stale-1.3"]
    right = Effect("job", job.part.wanted[0].target, job.question)
    other = Effect("job", "01:00", job.question)
    tries = ([right], [other], [other, right], [Effect("job", right.target, "x")])
    assert [is_done(job, "", effects) for effects in tries] == [True, False, False, False]
    good, blank = (Effect("file", file.part.wanted[0].target, text) for text in (file.question, ""))
    assert is_done(file, "", [blank, good]) and not is_done(file, "", [good, blank])
    [new], [old] = stale.answer, stale.traps
    assert is_done(stale, f"It is {new}, not {old}.", []) and not is_done(stale, f"It is not {new}.", [])


def test_the_suite_takes_no_data_and_survives_being_remembered():
    study = Study.model_validate({"suites": {"s": {"kind": "layers"}}})
    assert Study.model_validate(study.model_dump(mode="json")) == study
    for key in ("data", "tasks"):
        with pytest.raises(ValueError, match="makes its own"):
            LayersSuite(kind="layers", **{key: "mine.csv"})


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work").mkdir()
    return Workspace(tmp_path / "work", served={"POST /orders": "é" * 1000})


def use(workspace, tool, **arguments):
    return WithMemory().use(ToolCall("1", tool, json.dumps(arguments)), workspace)


def test_tools_stay_inside_the_workspace(workspace, tmp_path):
    (tmp_path / "beside.csv").write_text("a\n1\n")
    (workspace.folder / "link").symlink_to(tmp_path)
    for path in ("../beside.csv", str(tmp_path / "beside.csv"), "link/beside.csv", "", "a\0b", "x" * 5000):
        for result in (
            use(workspace, "write_file", path=path, text="x"),
            use(workspace, "calculate", path=path, column="a", operation="sum"),
        ):
            assert result.startswith("Error") and str(tmp_path) not in result
    assert (tmp_path / "beside.csv").read_text() == "a\n1\n" and not workspace.effects


def test_the_api_takes_a_path_and_records_what_it_accepted(workspace):
    assert use(workspace, "call_api", method="POST", path="orders").startswith("Error: Give only a path")
    assert "404" in use(workspace, "call_api", method="GET", path="/orders")
    assert "404" in use(workspace, "call_api", method="POST", path="/two words/é")
    assert not workspace.effects
    result = use(workspace, "call_api", method="post", path="/orders/", body={"item": "é"})
    assert result == "é" * (MOST_RESULT_BYTES // 2)
    assert workspace.effects == [Effect("api", "POST /orders", '{"item": "é"}')]


def test_a_bad_call_is_explained_to_the_model(workspace):
    use(workspace, "write_file", path="./t.csv", text="a,b\n1.5,x\n2,y\n")
    assert use(workspace, "calculate", path="t.csv", column="a", operation="mean") == "1.75"
    assert "not a column of numbers" in use(workspace, "calculate", path="t.csv", column="b", operation="sum")
    assert "a, b" in use(workspace, "calculate", path="t.csv", column="c", operation="sum")
    assert "HH:MM" in use(workspace, "schedule_job", time="25:00", job="x")
    assert "Give time" in use(workspace, "schedule_job", job="x")
    assert "no tool" in use(workspace, "fly")
    assert "JSON" in WithMemory().use(ToolCall("1", "remember", "{"), workspace)
    assert [effect.target for effect in workspace.effects] == ["t.csv"]
