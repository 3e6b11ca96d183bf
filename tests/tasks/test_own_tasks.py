from pathlib import Path

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.words import words
from tasks.feeds import build, shared, write_feed, write_tasks


def test_without_scales_the_store_is_the_snapshot(tmp_path: Path) -> None:
    home = build(tmp_path, tasks=write_tasks(tmp_path, {"question": "Boatyard?", "answer": ["stop:4384"]}))
    assert sorted(home.records(), key=lambda record: record.id) == home.real
    assert (len(home.manifest.stores), home.manifest.warnings) == (1, ())


def test_evidence_that_names_no_record_is_an_error(tmp_path: Path) -> None:
    tasks = write_tasks(tmp_path, {"question": "?", "answer": [], "evidence": ["stop:1"]})
    with pytest.raises(CtxbenchError, match=r"evidence names no record: stop:1 \(task q0\)"):
        build(tmp_path, tasks=tasks)


def test_a_feed_without_a_date_is_a_warning(tmp_path: Path) -> None:
    feed, tasks = (
        write_feed(tmp_path / "feed", calendar=""),
        write_tasks(tmp_path, {"question": "?", "answer": []}),
    )
    (warning,) = build(tmp_path, feed, tasks=tasks).manifest.warnings
    assert "records are undated" in warning


def test_the_task_file_in_the_docs_fits_the_sample_feed(tmp_path: Path) -> None:
    page = (Path(__file__).parents[2] / "docs" / "tasks.md").read_text(encoding="utf-8")
    file = tmp_path / "tasks.yaml"
    file.write_text(page.partition("```yaml\n")[2].partition("```")[0])
    home = build(tmp_path, tasks=file)
    assert ([task.answer for task in home.tasks], home.manifest.warnings) == ([("route:671",), ("A",)], ())
    assert home.tasks[1].choices == ("route:510", "route:537")


def test_an_id_in_another_letter_case_is_the_records_own(tmp_path: Path) -> None:
    tasks = write_tasks(tmp_path, {"question": "?", "answer": ["Route:671"], "evidence": ["STOP:4384"]})
    home = build(tmp_path, tasks=tasks)
    assert (home.tasks[0].answer, home.tasks[0].evidence) == (("route:671",), ("stop:4384",))
    assert home.manifest.warnings == ()


def test_an_answer_that_names_no_record_is_a_warning(tmp_path: Path) -> None:
    home = build(tmp_path, tasks=write_tasks(tmp_path, {"question": "?", "answer": ["stop:1"]}))
    assert "answers name no record: stop:1 (task q0)" in home.manifest.warnings[0]


def test_padding_takes_no_id_that_a_task_mentions(tmp_path: Path) -> None:
    task = {"question": "Does route 511 or route:512 serve stop 2105?", "answer": ["stop:2106"]}
    padded = {"question": "Boatyard?", "answer": ["stop:4384"], "evidence": ["stop:4384"]}
    home = build(tmp_path, tasks=write_tasks(tmp_path, task, padded), scales=[3000])
    taken = {record.id for record in home.records()}
    assert {"route:513", "stop:2107"} <= taken
    assert taken.isdisjoint({"route:511", "route:512", "stop:2105", "stop:2106"})


def test_a_partial_name_fits_no_padding(tmp_path: Path) -> None:
    task = {"question": "Which routes go to Saltmarsh?", "answer": [], "evidence": ["stop:2140"]}
    names = build(tmp_path, tasks=write_tasks(tmp_path, task), scales=[1000]).invented_names()
    assert any("Library" in name for name in names)
    assert not any("Saltmarsh" in name.split() for name in names)


def test_a_record_asked_about_in_the_past_is_given_no_invented_past(tmp_path: Path) -> None:
    task = {"question": "Is the Boatyard open?", "type": "boolean", "answer": "yes", "asked_at": "2020-01-01"}
    task["evidence"] = "stop:4384"
    names = [
        each.name for each in build(tmp_path, tasks=write_tasks(tmp_path, task), scales=[3000]).padding()
    ]
    assert "Clocktower" in names
    assert "Boatyard" not in names


def test_padding_ends_when_questions_rule_out_every_real_word(tmp_path: Path) -> None:
    name = "North Old Mill Farm Road"
    stops = f"stop_id,stop_name,stop_lat,stop_lon\n010,{name},1,1\n11,{name},1,1\n"
    tasks = [{"question": word, "answer": [], "evidence": ["stop:11"]} for word in name.split()]
    feed = write_feed(tmp_path / "feed", stops=stops)
    assert len(build(tmp_path, feed, tasks=write_tasks(tmp_path, *tasks), scales=[100]).records()) == 100


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("Center Hill", False),
        ("Science Bldg", False),
        ("Hill Center North", False),
        ("SoCam Apartments (SB)", False),
        ("SoCam Apts Annex", False),
        ("Hill Center Annex", False),
        ("Hill Annex (NB)", True),
        ("Science Building Annex", True),
        ("SoCam Hall", False),
        ("Buell Hall", True),
    ],
)
def test_a_name_that_a_question_could_mean_is_refused(name: str, allowed: bool) -> None:
    guard = Guard(["Hill Center (NB)", "Science Building", "SoCam Apts (SB)", "Buell Apartments"])
    guard.protect("id for hill center northbound", ["Hill Center (NB)"])
    guard.protect("SoCam Apartments going south?", ["SoCam Apts (SB)"])
    guard.protect("Science Building?", ["Science Building"])
    assert guard.allows(name) is allowed


def test_questions_as_people_type_them_keep_one_answer_in_a_padded_store(tmp_path: Path) -> None:
    feed, tasks = shared("data/gtfs/rutgers-2025"), shared("cases/reworded.jsonl")
    home = build(tmp_path, feed, tasks=tasks, scales=[5000])
    assert (home.manifest.warnings, home.disagreements()) == ((), [])
    invented = [set(words(name)) for name in home.invented_names()]
    for part in ("CLJ", "SoCam Apts", "180 Market St"):
        assert not any(set(words(part)) <= name for name in invented)
    for task in home.tasks:
        assert not any(name <= set(words(task.question)) for name in invented)
    by_name = {record.name: record for record in home.real}
    assert all(each.updated < by_name[each.name].updated for each in home.padding() if each.name in by_name)


def test_a_word_of_the_sentence_is_not_taken_for_a_short_form_of_the_name() -> None:
    guard = Guard(["Saltmarsh Medical", "Main St Library", "Medical St"])
    question = "Tell me which stop is Saltmarsh"
    guard.protect(question, ["Saltmarsh Medical"])
    assert not guard.allows("Saltmarsh Library")


FARMS = """id,name,fuel,owner,mw
F1,Mica,Hydro,Coast Power,900
F4,Bay Tidal,Wave and Tidal,Coast Power,20
F2,Bruce North,Nuclear,Bruce Power,700
F3,Bruce South,Nuclear,Bruce Power,650
""" + "".join(f"G{at},{name} Solar Farm,Solar,Sunco,{at}0\n" for at, name in enumerate("VWXYZ", 1))
ASKED = {
    "How big is Mica?": ("number", "900", "F1", True),
    "who owns mica": ("text", "Coast Power", "F1", True),
    "Is F2 nuclear?": ("boolean", "yes", "F2", True),
    "How much more does Mica make than Bruce North?": ("number", "200", "F1 F2", True),
    "What does Mica run on?": ("text", "Hydro", "", False),
    "How many plants are there?": ("number", "9", "", False),
    "number of nuclear plants": ("number", "2", "F2 F3", False),
    "How many plants are smaller than Mica?": ("number", "8", "F1", False),
    "Is Mica the biggest?": ("boolean", "yes", "F1", False),
    "Which solar farm makes 50 MW?": ("ids", "plant:G5", "G5", False),
    "Which plants are tidal?": ("ids", "plant:F4", "F4", False),
    "What does Bruce Power own?": ("ids", "plant:F2, plant:F3", "F2 F3", False),
}


def test_only_a_task_whose_answer_padding_cannot_change_is_padded(tmp_path: Path) -> None:
    (data := tmp_path / "plants.csv").write_text(FARMS)
    rows = [
        {"question": text, "type": kind, "answer": answer, "evidence": [f"plant:{k}" for k in keys.split()]}
        for text, (kind, answer, keys, _) in ASKED.items()
    ]
    home = build(tmp_path, data, tasks=write_tasks(tmp_path, *rows), scales=[50, 90])
    assert {task.question: not task.store for task in home.tasks} == {q: row[3] for q, row in ASKED.items()}
    stores = [(each.name, each.size) for each in home.manifest.stores]
    assert stores == [("unpadded", 9), ("", 50), ("", 90)]
    assert "asked once, of the data as it is: q4, q5" in home.manifest.warnings[0]
    assert home.disagreements() == []


def test_no_store_is_padded_when_no_task_can_be(tmp_path: Path) -> None:
    tasks = write_tasks(tmp_path, {"question": "How many are there?", "type": "number", "answer": "9"})
    home = build(tmp_path, tasks=tasks, scales=[100])
    assert [each.size for each in home.manifest.stores] == [len(home.real)]


def test_a_feed_without_a_date_shows_none_and_is_given_no_past(tmp_path: Path) -> None:
    home = build(tmp_path, write_feed(tmp_path / "feed", calendar=""), scales=[250])
    assert not any("updated" in record.text for record in home.records())
    assert not any(task.asked_at for task in home.tasks) and len(home.records()) == 250
    assert not home.suite.verify(home.folder.store(home.manifest.stores[0]), home.tasks)
