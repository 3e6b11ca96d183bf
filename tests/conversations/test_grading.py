import json

import pytest

from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.baselines.simple import Recent
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.data.readers.chats.reading import read_conversations
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.conversations.datasets import with_answer
from benchmark_tasks.suites.task import Task
from chat_files import save

TASK = Task(id="q", type="text", question="What was it?", answer=(), cluster="q")


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            "25",
            ["25", "25 postcards", "twenty-five"],
            ["250", "25 or 26", "not 25", "unknown", "17, then 25"],
        ),
        ("$1,200", ["1200 dollars", "$1200.00"], ["$120", "1200 million"]),
        ("six", ["6", "Six times."], ["sixteen"]),
        ("twice a week", ["2 times a week"], ["once a week"]),
        ("9 months", ["nine months"], ["9 weeks", "6 months"]),
        (
            "7 May 2023",
            ["2023-05-07", "May 7th, 2023", "on the 7th of May 2023"],
            ["2023-07-05", "2023-05-08", "May 2023", "7 May 2022"],
        ),
        ("February, 2023", ["Feb 2023", "2023-02", "2023-02-11"], ["2023-03-11"]),
        ("7 days. 8 days (including the last day) is also acceptable.", ["7 days", "eight days"], ["9 days"]),
        ("No", ["no", "No, it is Al's.", False], ["Yes", "unknown", "no information"]),
        ("'Game of Thrones'", ["game of thrones"], ["The Crown", "The Crown or Game of Thrones"]),
        (
            None,
            ["unknown", "You did not mention it.", "I don't know"],
            ["bees", "0", "Unknown, but probably bees"],
        ),
    ],
)
def test_a_short_answer_is_graded_by_rule(answer, right, wrong):
    task = with_answer(TASK, answer) if answer else TASK
    verdicts = {
        str(said): is_correct(task, json.dumps({"answer": said}), prose=True) for said in right + wrong
    }
    assert task.type == "text" and verdicts == {str(said): said in right for said in right + wrong}


@pytest.mark.parametrize(
    "answer", ["The week before May", "Likely no", "Yes, she is", "a few years", "a coffee shop in the city"]
)
def test_an_answer_that_can_be_put_in_other_words_goes_to_the_judge(answer):
    assert with_answer(TASK, answer).type == "open"


@pytest.fixture
def store(tmp_path):
    said = [
        ("a", 1, "Al", "I paid $3"),
        ("a", 1, "Bo", "Cheap."),
        ("b", 2, "Al", "Hello."),
        ("a", 3, "Al", "Back."),
    ]
    lines = [
        {"chat": chat, "date": f"2025-03-0{day}", "speaker": who, "text": text}
        for chat, day, who, text in said
    ]
    turns = read_conversations(save(tmp_path / "log.jsonl", lines)).records
    (path := tmp_path / "store.jsonl").write_text("\n".join(turn.to_json() for turn in turns))
    return Store(path, "", len(turns))


@pytest.mark.parametrize(
    ("text", "delivered"),
    [
        ("2025-03-01 Al: I paid $3", True),
        ("2025-03-01\nBo: Cheap.\n…\n\nAl: I paid $3", True),
        ("## 2025-03-01 (Sat) 09:30\nAl: I paid $3\n2025-03-02\nAl: Hello.", True),
        ("Al: I paid $3", False),
        ("2025-03-01 I paid $3", False),
        ("2025-03-01 Al: I paid", False),
        ("2025-03-01 Al: I paid $35", False),
        ("2025-03-01\nBo: I paid $3", False),
        ("2025-03-01\nAl: I paid $3 […]", False),
        ("2025-03-01\n2025-03-02\nAl: I paid $3", False),
        ("2025-03-01\n2025-03-02 Al: Hello.\nAl: I paid $3", False),
        ("2025-03-01\nSome weeks later\nAl: I paid $3", False),
        ("2025-03-01 Bo: Cheap.\nAl: I paid $3", False),
        ("Al: I paid $3\n2025-03-01", False),
    ],
)
def test_a_turn_is_delivered_only_whole_with_its_speaker_and_date(store, text, delivered):
    task = TASK.model_copy(update={"evidence": ("c1:1",)})
    found = Evidence(store, [task]).delivery(task, Context(text))
    assert (found.recall_all, found.tokens_injected) == (delivered, count_tokens(text))


def test_a_plug_in_may_wrap_the_turns_that_it_names_but_a_name_alone_is_not_enough(store):
    task = TASK.model_copy(update={"evidence": ("c1:1",)})
    texts = ("<turn>2025-03-01 Al: I paid $3</turn>", "<turn>Al: I paid $3</turn>")
    assert [Evidence(store, [task]).delivery(task, Context(t, ("c1:1",))).recall_all for t in texts] == [
        True,
        False,
    ]


def test_recent_keeps_the_latest_turns_that_fit_in_the_order_of_the_store(store, tmp_path):
    (recent := Recent()).open(store, tmp_path)
    contexts = {limit: recent.select(Query("Anything?", limit)) for limit in range(1, 60)}
    assert all(count_tokens(context.text) <= limit for limit, context in contexts.items())
    assert list(dict.fromkeys(context.record_ids for context in contexts.values())) == [
        (),
        ("c1:3",),
        ("c1:3", "c2:1"),
        ("c1:2", "c1:3", "c2:1"),
        ("c1:1", "c1:2", "c1:3", "c2:1"),
    ]
