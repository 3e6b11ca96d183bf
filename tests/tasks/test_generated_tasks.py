from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.records.generate import BEHAVIOURS
from benchmark_tasks.suites.records.verify import disagreements
from benchmark_tasks.suites.records.words import mentioned, words
from benchmark_tasks.suites.task import Task
from tasks.feeds import Home, build, shared, write_feed


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Home:
    return build(tmp_path_factory.mktemp("home"), scales=[250])


def assert_sound(home: Home) -> None:
    assert home.disagreements() == []
    by_id, labels = {record.id: record for record in home.records(0)}, home.labels(0)
    for task in home.tasks:
        assert task.ask
        assert bool(task.answer) == bool(task.evidence) == (task.behaviour != "absence")
        assert bool(task.traps) == (task.behaviour not in ("single_record", "several_records"))
        assert not set(task.traps) & set(task.evidence)
        assert {labels[key]["synthetic"] for key in task.evidence} <= {task.behaviour == "change_over_time"}
        rivals = task.traps + (task.evidence if task.ask.shape == "shared" else ())
        assert not task.answer or all(by_id[key].refs.get(task.ask.label) != task.answer for key in rivals)
        assert home.suite.grade(task, ", ".join(task.answer) or "none", home.manifest.snapshot)
        assert not any(
            home.suite.grade(task, key, home.manifest.snapshot)
            for key in task.traps[:1]
            if key not in task.answer
        )


def test_there_are_four_tasks_for_each_behaviour_and_they_take_turns(home: Home) -> None:
    assert [task.behaviour for task in home.tasks] == list(BEHAVIOURS) * 4
    assert len({task.id for task in home.tasks}) == len({task.question for task in home.tasks}) == 24
    assert all(str(task.asked_at) > home.real[0].updated for task in home.tasks)


@pytest.mark.parametrize("seed", range(8))
def test_every_store_bears_out_every_answer(tmp_path: Path, seed: int) -> None:
    assert_sound(build(tmp_path, seed=seed, scales=[250, 600], tasks_per_behaviour=4 + 5 * (seed % 4)))


def test_tasks_stay_sound_when_they_must_share_a_few_records(tmp_path: Path) -> None:
    feed = write_feed(tmp_path / "feed")
    for seed in range(15):
        home = build(tmp_path / "home", feed, seed, scales=[120], reworded=True)
        assert_sound(home)
        warned = any("supports fewer tasks" in warning for warning in home.manifest.warnings)
        assert warned == (len(home.tasks) < 48)


@pytest.mark.parametrize("pattern", ["rutgers-2025", "spec-sample.zip", "ucsc/*.zip"])
def test_real_feeds_give_a_full_and_sound_set_of_tasks(tmp_path: Path, pattern: str) -> None:
    feeds = sorted(shared("data/gtfs").glob(pattern))
    assert feeds
    for seed, feed in enumerate(feeds):
        home = build(tmp_path, feed, seed, scales=[250, 500], reworded=True)
        assert Counter(task.behaviour for task in home.tasks) == dict.fromkeys(BEHAVIOURS, 8)
        assert_sound(home)


def test_a_suite_can_ask_for_120_different_questions(tmp_path: Path) -> None:
    home = build(tmp_path, scales=[250], tasks_per_behaviour=20)
    assert len({task.question for task in home.tasks}) == 120
    assert_sound(home)


def test_a_reworded_task_differs_in_wording_alone_and_fits_no_padding(home: Home, tmp_path: Path) -> None:
    both = build(tmp_path, scales=[250], reworded=True)
    assert (both.tasks[::2], both.manifest.stores) == (home.tasks, home.manifest.stores)
    invented = both.invented_names()
    for verbatim, reworded in zip(both.tasks[::2], both.tasks[1::2], strict=True):
        assert {key for key, value in reworded if getattr(verbatim, key) != value} == {
            "id",
            "question",
            "wording",
        }
        assert not [name for name in invented if mentioned(name, reworded.question) == set(words(name))]


def test_data_without_a_name_of_its_own_asks_for_a_task_file(tmp_path: Path) -> None:
    stops = "stop_id,stop_name,stop_lat,stop_lon\n010,Hill,1,1\n11,hill,1,1\n"
    feed = write_feed(tmp_path / "feed", stops=stops, routes="route_id,route_long_name\n01,Loop\n2,Loop\n")
    with pytest.raises(CtxbenchError, match="Give a task file"):
        build(tmp_path / "home", feed)


def caught(folder: Path, records: list[Record], task: Task) -> bool:
    sha256 = write_by_content(folder, (record.to_json() for record in records))
    return bool(disagreements(Store(folder / f"{sha256}.jsonl", sha256, len(records)), [task]))


def test_the_verifier_catches_a_wrong_answer_or_wrong_evidence_in_any_task(home: Home) -> None:
    store, stray = home.folder.store(home.manifest.stores[0]), home.padding()[0].id
    for task in home.tasks:
        for field in ("answer", "evidence"):
            right = getattr(task, field)
            for wrong in {(*right, stray), right[1:]} - {right}:
                (found,) = disagreements(store, [task.model_copy(update={field: wrong})])
                assert found.startswith(task.id)


def test_the_verifier_catches_a_store_that_changes_an_answer(home: Home, tmp_path: Path) -> None:
    records = home.records()
    for task in home.tasks:
        assert task.ask
        day = task.ask.dates[0] if task.ask.dates else str(task.asked_at)
        assert not caught(tmp_path, records, task)
        assert caught(
            tmp_path, [*records, replace(records[0], id="x", name=task.ask.names[0], updated=day)], task
        )
        needed = (*task.evidence, *task.traps)[-1]
        assert caught(tmp_path, [record for record in records if record.id != needed], task)
