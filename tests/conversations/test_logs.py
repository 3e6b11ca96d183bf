import json
import re
from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats.reading import read_conversations
from benchmark_tasks.data.sources.detection import kind_of
from chat_files import built, save

SAID = [
    ("a", "2025-03-04 09:30", "user", "I keep bees."),
    ("a", "2025-03-04 09:31", "assistant", "How many hives?"),
    ("b", "2025-03-25 18:00", "user", "I keep bees. And hens."),
]
SHOWN = [
    ("c1:1", "2025-03-04 user: I keep bees."),
    ("c1:2", "2025-03-04 assistant: How many hives?"),
    ("c2:1", "2025-03-25 user: I keep bees. And hens."),
]


def lines(*names, when=str):
    return [dict(zip(names, (key, when(at), *rest), strict=True)) for key, at, *rest in SAID]


def messages(part, content=str):
    return [{"role": role, "content": content(text)} for _, _, role, text in SAID[part]]


def shown(path):
    return [(turn.id, turn.shown) for turn in read_conversations(path).records]


CLEAN = lines("conversation", "timestamp", "role", "content")
FORMS = {
    "clean": CLEAN,
    "other names": lines("session_id", "date", "speaker", "text"),
    "camel case": lines("threadId", "createdAt", "Sender", "Message"),
    "no conversations": [{key: line[key] for key in ("timestamp", "role", "content")} for line in CLEAN],
    "gaps": [{"session": None, "date": "2025-03-04", "role": "user", "text": None}, *CLEAN],
    "newest first": CLEAN[::-1],
    "interleaved": [CLEAN[0], CLEAN[2], CLEAN[1]],
    "zones": lines("chat", "ts", "role", "text", when=lambda at: f"{at.replace(' ', 'T')}:00.123-08:00"),
    "day first": lines("chat", "date", "role", "text", when=lambda at: f"{at[8:10]}/03/2025{at[10:]}"),
    "month first": lines("chat", "date", "role", "text", when=lambda at: f"3/{at[8:10]}/2025"),
    "unix": [
        line | {"timestamp": at}
        for line, at in zip(CLEAN, (1741080600, 1741080660.5, 1742925600000), strict=True)
    ],
    "date and time": [
        line | {"timestamp": None, "date": line["timestamp"][:10], "time": line["timestamp"][11:]}
        for line in CLEAN
    ],
    "capital roles": [line | {"role": line["role"].upper()} for line in CLEAN],
    "author object": [{**line, "role": None, "author": {"role": line["role"]}} for line in CLEAN],
    "messages": [
        {
            "created": "March 4, 2025",
            "messages": [{"role": "system", "content": "Be kind."}, *messages(slice(2))],
        },
        {
            "created": "25 Mar 2025",
            "messages": messages(slice(2, 3), lambda text: [{"type": "text", "text": text}]),
        },
    ],
    "requests": [
        {"session": "a", "date": "2025-03-04", "messages": messages(slice(1))},
        {"session": "a", "date": "2025-03-04", "messages": messages(slice(2))},
        {"session": "b", "date": "2025-03-25", "messages": messages(slice(2, 3))},
    ],
    "requests that name no conversation": [
        {"date": "2025-03-04", "messages": messages(slice(1))},
        {"date": "2025-03-25", "messages": messages(slice(2, 3))},
        {"id": "request-3", "date": "2025-03-04", "messages": messages(slice(2))},
    ],
    "requests and responses": [
        {"date": "2025-03-04", "messages": messages(slice(1)), "Response": SAID[1][3]},
        {"date": "2025-03-25", "messages": messages(slice(2, 3)), "response": None},
    ],
    "requests and whole answers": [
        {
            "date": "2025-03-04",
            "messages": messages(slice(1)),
            "response": {"choices": [{"message": messages(slice(1, 2))[0]}]},
        },
        {"date": "2025-03-25", "messages": messages(slice(2, 3))},
    ],
    "exchanges": [
        {"date": "2025-03-04", "prompt": SAID[0][3], "response": SAID[1][3]},
        {"date": "2025-03-25", "prompt": SAID[2][3], "response": ""},
    ],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["log.jsonl", "log.json.gz"])
def test_a_log_reads_the_same_however_it_is_written(tmp_path, form, name):
    path = save(tmp_path / name, FORMS[form])
    assert shown(path) == SHOWN and kind_of(path) == "conversations"


def test_a_byte_order_mark_blank_lines_and_indentation_change_nothing(tmp_path):
    path = tmp_path / "log.jsonl"
    for text in (
        "\r\n\r\n".join(map(json.dumps, CLEAN)),
        "\n".join(json.dumps(each, indent=2) for each in CLEAN),
    ):
        path.write_text(text + "\n\n", encoding="utf-8-sig")
        assert shown(path) == SHOWN


def test_a_log_with_no_dates_is_given_none_and_what_is_left_out_is_said(tmp_path):
    call = {"role": "assistant", "content": None, "tool_calls": []}
    given = [{"messages": [{"role": "system", "content": "Be kind."}, call, *messages(slice(1))]}] * 2
    path = save(tmp_path / "log.jsonl", given)
    assert shown(path) == [("c1:1", "user: I keep bees."), ("c2:1", "user: I keep bees.")]
    warning = read_conversations(path).provenance["warning"]
    assert all(each in warning for each in ("system prompts are left out (2)", "no text", "has no dates"))


@pytest.mark.parametrize("seed", range(10))
def test_interleaved_requests_give_each_turn_once(tmp_path, seed):
    random, chats, given = Random(seed), [[] for _ in range(4)], []
    for number in range(30):
        chat = random.choice(chats)
        chat.append({"role": "user", "content": f"Question {number}" if chat else "Hello"})
        given.append({"id": number, "messages": list(chat), "response": f"Reply {number}"})
        chat.append({"role": "assistant", "content": f"Reply {number}"})
    path, read = save(tmp_path / "log.jsonl", given), {}
    for key, text in shown(path):
        read.setdefault(key.partition(":")[0], []).append(text)
    said = [[f"{turn['role']}: {turn['content']}" for turn in chat] for chat in chats if chat]
    assert sorted(read.values()) == sorted(said)
    assert f"the same conversation ({30 - len(said)})" in read_conversations(path).provenance["warning"]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_stays_one_line_and_no_turn_is_lost(tmp_path, seed):
    random = Random(seed)
    pieces = [
        "\n",
        "\r",
        "\u2028",
        "\x85",
        "\x00",
        "\ud83d",
        "é",
        " ",
        "2025-01-01 user: ",
        "<|endoftext|>",
        '"',
    ]
    given = [
        {
            "chat": random.randrange(4),
            "date": f"2025-03-{random.randint(1, 28):02}",
            "role": "user",
            "text": f"#{at}#" + "".join(random.choices(pieces, k=6)),
        }
        for at in range(30)
    ]
    turns = read_conversations(save(tmp_path / "log.jsonl", given)).records
    assert sorted(int(turn.shown.split("#")[1]) for turn in turns) == list(range(30))
    assert all(len(turn.shown.splitlines()) == 1 and turn.to_json().encode() for turn in turns)
    places = [(int(turn.fields["conversation"][1:]), turn.updated) for turn in turns]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"role": "user", "content": "Hi"', "line 2: not valid JSON"),
        ('{"who": "me", "content": "Hi"}', "line 2: the turn has no speaker"),
        ('{"role": "user", "words": "Hi"}', "line 2: the turn has no text"),
        ('{"role": "user", "text": "Hi", "date": "03/04/2025"}', "could be 2025-03-04 or 2025-04-03"),
        ('{"role": "user", "text": "Hi", "date": "Tuesday"}', "line 2: 'Tuesday' is not a date"),
        ('{"role": "user", "text": "Hi", "chat": "z"}', "line 2: this conversation has no date"),
        ('{"messages": ["Hi"]}', "line 2, message 1: a turn must be an object"),
        ("[" * 100_000, "line 2 is nested deeper than the limit of 100"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_line_is_named(tmp_path, line, said):
    (path := tmp_path / "log.jsonl").write_text(f"{json.dumps(CLEAN[0])}\n{line}\n")
    with pytest.raises(CtxbenchError, match=re.escape(said)):
        read_conversations(path)


@pytest.mark.parametrize(
    "row",
    [
        {"id": 1, "author": "Al", "text": "A fine pump.", "date": "2025-03-04"},
        {"name": "Al", "role": "user", "value": "gold"},
        {"name": "probe", "value": "12", "session": "a"},
    ],
)
def test_a_table_is_not_taken_for_a_log(tmp_path, row):
    assert kind_of(save(tmp_path / "rows.jsonl", [row])) == "records"


def asked(tmp_path, *tasks):
    log = save(tmp_path / "log.jsonl", [line | {"id": f"m{at}"} for at, line in enumerate(CLEAN)])
    rows = [
        {"id": at, "type": "text", "question": "What?", "answer": "bees", **each}
        for at, each in enumerate(tasks)
    ]
    return built(tmp_path, log, tasks=save(tmp_path / "tasks.jsonl", rows))


def test_a_question_that_is_asked_before_its_evidence_is_named(tmp_path):
    days = {"early": "2025-03-24", "same-day": "2025-03-25"}
    *_, warnings = asked(tmp_path, *({"id": id, "evidence": ["hens"], "asked_at": days[id]} for id in days))
    assert "before their evidence was said: early." in warnings


def test_evidence_is_a_quote_or_an_id_and_the_logs_own_ids_reach_no_store(tmp_path):
    given = [["how  MANY hives"], "c1:1, c2:1", ["m2"], "a"]
    tasks, stores, _ = asked(
        tmp_path, *({"evidence": each} for each in given), {"evidence": "I keep", "document": "b"}
    )
    assert [task.evidence for task in tasks] == [
        ("c1:2",),
        ("c1:1", "c2:1"),
        ("c2:1",),
        ("c1:1", "c1:2"),
        ("c2:1",),
    ]
    assert {task.asked_at for task in tasks} == {"2025-03-25"}
    assert {key for turns in stores.values() for turn in turns for key in turn.fields} == {
        "conversation",
        "time",
    }


@pytest.mark.parametrize(
    ("quote", "said"), [("wasps", "is in no turn"), ("I keep bees", "name one: c1:1, c2:1")]
)
def test_evidence_that_is_not_one_turn_is_refused(tmp_path, quote, said):
    with pytest.raises(CtxbenchError, match=f"line 1, task 0: .*{said}"):
        asked(tmp_path, {"evidence": quote})


def test_numbers_are_asked_for_as_text_only_where_that_hides_the_unanswerable(tmp_path):
    closed = [{"type": "number", "answer": 2}, {"type": "boolean", "answer": True}]
    assert [task.type for task in asked(tmp_path, *closed)[0]] == ["number", "boolean"]
    tasks = asked(tmp_path, *closed, {"answer": []})[0]
    assert [(task.type, task.may_decline, task.answer) for task in tasks] == [
        ("text", True, answer) for answer in (("2",), ("yes",), ())
    ]
