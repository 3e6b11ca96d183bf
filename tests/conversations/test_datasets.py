import re
import tracemalloc
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.harnesses.prompting import Prompts
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats import items
from benchmark_tasks.data.sources.detection import kind_of
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.conversations.suite import ConversationsSuite
from benchmark_tasks.suites.folder import SuiteFolder
from chat_files import built, locomo, longmemeval, save, session


@pytest.mark.parametrize("name", ["a.json", "a.json.gz", "a.jsonl", "a.jsonl.gz", "longmemeval_s"])
def test_longmemeval_is_put_in_order_and_its_labels_stay_out_of_the_store(tmp_path, name):
    path = save(tmp_path / name, [longmemeval()])
    [task], stores, _ = built(tmp_path, path)
    [turns] = stores.values()
    assert kind_of(path) == "conversations"
    assert [(turn.id, turn.shown) for turn in turns] == [
        ("c1:1", "2023-03-01 user: How do I boil an egg?"),
        ("c1:2", "2023-03-01 assistant: For six minutes."),
        ("c2:1", "2023-05-20 user: A kettle, please."),
        ("c2:2", "2023-05-20 assistant: Buy a steel one."),
        ("c3:1", "2023-05-20 user: My ferret is 25 months old."),
        ("c3:2", "2023-05-20 assistant: Nice."),
    ]
    assert turns[4].fields == {"conversation": "c3", "time": "14:05"}
    assert (task.answer, task.evidence, task.asked_at) == (("25",), ("c3:1",), "2023-06-01")
    assert not any("answer" in file.read_text() for file in (tmp_path / "built" / "data").iterdir())


@pytest.mark.parametrize("seed", range(5))
def test_a_store_is_the_same_whatever_the_labels_and_the_files_order(tmp_path, seed):
    other, random = longmemeval("q1_abs"), Random(seed)
    order = random.sample(range(3), 3)
    for key in ("haystack_dates", "haystack_sessions"):
        other[key] = [other[key][at] for at in order]
    for turn in (turn for each in other["haystack_sessions"] for turn in each):
        turn["has_answer"] = random.random() < 0.5
    tasks, stores, _ = built(tmp_path, save(tmp_path / "a.json", [longmemeval(), other]))
    assert len(stores) == 1 and len({(task.store, task.cluster) for task in tasks}) == 1


def test_the_prompt_does_not_say_which_questions_have_an_answer_or_go_to_the_judge(tmp_path):
    given = [
        longmemeval(),
        longmemeval("q1_abs", answer="You did not mention it."),
        longmemeval("long", answer="It was born a little over two years ago."),
        longmemeval("liked", "single-session-preference", "The user would prefer ferret toys."),
    ]
    tasks = {task.id: task for task in built(tmp_path, save(tmp_path / "a.json", given))[0]}
    assert {key: task.type for key, task in tasks.items()} == {
        "q1": "text", "q1_abs": "text", "long": "open", "liked": "open"
    }  # fmt: skip
    unanswerable = tasks["q1_abs"]
    assert (unanswerable.answer, unanswerable.evidence, unanswerable.behaviour) == ((), (), "unanswerable")
    assert tasks["liked"].rubric and not tasks["liked"].answer
    [prompt] = {Prompts(kind="conversations").of(task).request("").to_json() for task in tasks.values()}
    assert "2023-06-01" in prompt and "unknown" in prompt


def test_locomo_mends_its_evidence_and_never_takes_the_tempting_answer(tmp_path):
    tasks, stores, warnings = built(tmp_path, save(tmp_path / "a.json", [locomo()]))
    [turns] = stores.values()
    assert [(turn.shown, turn.fields["time"]) for turn in turns] == [
        ("2023-05-08 Al: I keep bees. [shares a photo of a hive]", "13:56"),
        ("2023-06-09 Bo: I painted last year.", "00:10"),
        ("2023-06-09 Al: I got hens.", "00:10"),
    ]
    assert {task.id: (task.behaviour, task.type, task.answer, task.evidence) for task in tasks} == {
        "conv-1-q1": ("temporal", "text", ("2022",), ("c2:1",)),
        "conv-1-q2": ("multi-hop", "text", ("bees, hens",), ("c1:1", "c2:2")),
        "conv-1-q3": ("unanswerable", "text", (), ()),
        "conv-1-q4": ("false-premise", "text", ("No",), ("c2:2",)),
        "conv-1-q5": ("open-domain", "open", ("Likely yes, since Al keeps animals",), ()),
    }
    assert {task.asked_at for task in tasks} == {"2023-06-09"}
    assert "left out: conv-1-q2." in warnings and "1 of 5 tasks name no evidence" in warnings


def test_a_limit_samples_every_type_builds_only_its_stores_and_can_be_raised(tmp_path):
    kinds = ["common"] * 30 + ["usual"] * 10 + ["rare"]
    path = save(
        tmp_path / "a.json", [longmemeval(f"q{at}", kind, pet=f"pet {at}") for at, kind in enumerate(kinds)]
    )
    few, few_stores, _ = built(tmp_path, path, limit=3)
    more, stores, _ = built(tmp_path, path, limit=13)
    assert {task.behaviour for task in few} == set(kinds) and len(few_stores) == 3
    assert Counter(task.behaviour for task in more) == {"common": 9, "usual": 3, "rare": 1}
    assert more[:3] == few and few_stores.keys() < stores.keys()


def test_one_history_can_be_named_and_asked_your_own_questions(tmp_path):
    path = save(tmp_path / "a.json", [locomo(), locomo("conv-2", "Cy")])
    own = save(
        tmp_path / "t.jsonl",
        [{"id": "a", "type": "text", "question": "Who?", "answer": "Cy", "evidence": "painted"}],
    )
    [task], stores, _ = built(tmp_path, path, history="conv-2", tasks=own)
    assert task.evidence == ("c2:1",) and [turns[1].name for turns in stores.values()] == ["Cy"]
    with pytest.raises(CtxbenchError, match="several histories"):
        built(tmp_path, path, tasks=own)
    with pytest.raises(CtxbenchError, match="one of conv-1, conv-2"):
        built(tmp_path, path, history="conv-3")


def test_questions_are_not_asked_of_a_pinned_history_that_has_since_changed(tmp_path):
    built(tmp_path, path := save(tmp_path / "a.json", [longmemeval()]))
    pin = SuiteFolder(tmp_path / "built").manifest().snapshot.sha256
    with pytest.raises(CtxbenchError, match="history of q1 is not in the snapshot"):
        built(tmp_path, save(path, [longmemeval(pet="newt")]), snapshot=pin)


def test_memory_does_not_grow_with_the_number_of_histories(tmp_path):
    def peak(count):
        given = [longmemeval(f"q{at}") for at in range(count)]
        for at, each in enumerate(given):
            each["haystack_sessions"][1] = session(*[f"{at} " + "misunderstanding " * 600] * 4)
        suite = ConversationsSuite(kind="conversations", data=save(tmp_path / "a.json", given))
        folder = SuiteFolder(tmp_path / str(count))
        tracemalloc.start()
        folder.capture(suite), folder.promote(suite), folder.build(suite, 0)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    count_tokens("loads the encoding")
    assert peak(60) - peak(30) < 30 * 40_000 / 4


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ([longmemeval(), longmemeval()], "'q1' is used twice"),
        ([longmemeval(), {"question_id": "x"}], "item 2: question_type: Field required"),
        ([longmemeval() | {"haystack_dates": []}], "needs one date"),
        ([longmemeval() | {"question_date": "soon"}], "'soon' is not a date"),
        ([longmemeval(answer="")], "`answer` is empty"),
        ([locomo() | {"qa": [{"question": "?", "category": 9}]}], "`category` from 1 to 5"),
        ([locomo() | {"qa": []}], "comes with no questions"),
        ([], "holds no turns"),
    ],
)
def test_a_faulty_dataset_is_refused_by_its_place(tmp_path, given, said):
    with pytest.raises(CtxbenchError, match=re.escape(said)):
        built(tmp_path, save(tmp_path / "a.json", given))


@pytest.mark.parametrize(("name", "said"), [("a.json", "item 2: not valid JSON"), ("a.json.gz", "cut short")])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, said):
    path = save(tmp_path / name, [longmemeval(), longmemeval("q2")])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(CtxbenchError, match=said):
        built(tmp_path, path)


@pytest.mark.parametrize("name", ["a.json.gz", "a.jsonl.gz"])
def test_an_item_above_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(items, "MAX_ITEM_MEGABYTES", 1)
    with pytest.raises(CtxbenchError, match="larger than the limit of 1 MB"):
        built(tmp_path, save(tmp_path / name, [longmemeval(), longmemeval("q2", pet="x" * 2**20)]))


def test_the_sample_has_every_type_at_two_lengths_of_which_one_holds_the_other(tmp_path):
    tasks, stores, warnings = built(
        tmp_path, Path("sample:chats.jsonl"), tasks="sample:chats-tasks.yaml", scales=[1200, 3500]
    )
    for (_, scale), turns in stores.items():
        assert 0.9 * scale < count_tokens("\n".join(turn.text for turn in turns)) <= scale
        assert {key for task in tasks for key in task.evidence} <= {turn.id for turn in turns}
    assert all(turn in stores["", 3500] for turn in stores["", 1200]) and not warnings
    assert {"temporal", "knowledge-update", "multi-conversation", "unanswerable"} < {
        t.behaviour for t in tasks
    }
    assert Counter(task.type for task in tasks) == {"text": 24, "open": 1}


def test_a_length_that_cannot_be_met_is_said(tmp_path):
    _, stores, warnings = built(tmp_path, save(tmp_path / "a.json", [longmemeval()]), scales=[5, 5000])
    assert [len(turns) for turns in stores.values()] == [2, 6]
    assert "scale of 5 tokens" in warnings and "scale of 5,000 tokens" in warnings


def test_open_tasks_are_left_out_before_the_limit_and_the_others_stay_as_they_are(tmp_path):
    path = save(tmp_path / "a.json", [locomo(), locomo("conv-2", "Cy")])
    every = built(tmp_path / "all", path)[0]
    assert "open" in {task.type for task in every[:7]}
    kept = built(tmp_path / "some", path, open_tasks=False, limit=7)[0]
    assert len(kept) == 7 and list(kept) == [task for task in every if task.type != "open"][:7]


def test_leaving_out_every_task_is_refused(tmp_path):
    path = save(tmp_path / "a.json", [longmemeval("long", answer="It was born a little over two years ago.")])
    with pytest.raises(CtxbenchError, match="Remove `open_tasks: false`"):
        built(tmp_path, path, open_tasks=False)
