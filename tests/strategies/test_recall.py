import json
import sqlite3
from contextlib import closing
from random import Random
from unittest.mock import patch

import pytest

from benchmark_assets.api import open_strategy
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.prose.recall import index
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.task import Task

TALKS = [
    [("user", "My physician is called Okafor."), ("assistant", "Keep the number somewhere safe.")],
    [("user", "Any novel for the train?"), ("assistant", "A good novel for that is The Salt Orchard.")],
    [("user", "I cooked lentil soup."), ("assistant", "Lentils keep well.")],
    [("user", "I cooked mushroom risotto."), ("assistant", "Rice needs patience.")],
    [("user", "Моя сестра живёт в Казани."), ("assistant", "Красивый город.")],
    [("user", "我的猫叫小白。"), ("assistant", "好名字。")],
    [("Ana", "I play the cello."), ("Ben", "I play the drums.")],
]


def turns_of(talks):
    for number, talk in enumerate(talks, 1):
        for at, (name, text) in enumerate(talk, 1):
            day = f"2025-{number:02}-10"
            fields = {"conversation": f"c{number}"}
            yield Record(f"c{number}:{at}", "turn", name, day, fields, shown=f"{day} {name}: {text}")


def opened(talks, folder, name="lookup"):
    turns = list(turns_of(talks))
    sha256 = write_by_content(folder, (turn.to_json() for turn in turns))
    store = Store(folder / f"{sha256}.jsonl", sha256, len(turns))
    return built_in("conversations", name).open(store, folder), store


@pytest.mark.parametrize(
    ("question", "turn"),
    [
        ("Who is my doctor?", "c1:1"),
        ("Which novel did you recommend?", "c2:2"),
        ("What did I cook in March?", "c3:1"),
        ("What did I cook on 10 April 2025?", "c4:1"),
        ("What did I cook three months ago?", "c4:1"),
        ("Где живёт моя сестра?", "c5:1"),
        ("我的猫叫什么", "c6:1"),
        ("What does Ana play?", "c7:1"),
        ("What does ben play?", "c7:2"),
    ],
)
def test_with_room_for_little_it_gives_the_right_turn(tmp_path, question, turn):
    context = opened(TALKS, tmp_path)[0].select(Query(question, 26 if question.isascii() else 32))
    assert turn in context.record_ids
    assert len(context.record_ids) <= 2


@pytest.mark.parametrize("name", ["lookup", "bm25"])
def test_every_turn_claimed_arrives_whole_within_any_limit(tmp_path, name):
    rng, vocabulary = Random(0), ["soup", "cello", "猫", "2025-01-10", "…", "a:", "<|endoftext|>", "?", "the"]
    talks = [
        [
            (rng.choice(["user", "Ana"]), " ".join(rng.choices(vocabulary, k=rng.randint(1, 30))))
            for _ in range(6)
        ]
        for _ in range(8)
    ]
    (strategy, store), claimed = opened(talks, tmp_path, name), 0
    for limit in (1, 9, 30, 100, 400, 5000):
        for question in ("soup and cello", "the", "\ud800", " "):
            context = strategy.select(Query(question, limit))
            assert count_tokens(context.text) <= limit
            if context.record_ids:
                task = Task(
                    id="q", type="text", question="q", answer=("a",), cluster="q", evidence=context.record_ids
                )
                assert Evidence(store, [task]).delivery(task, context).recall_all
                claimed += 1
    assert claimed >= 4


def test_a_baseline_goes_on_past_a_turn_that_does_not_fit(tmp_path):
    talks = [[("assistant", "lentil soup " * 200), ("user", "I like soup.")]]
    context = opened(talks, tmp_path, "bm25")[0].select(Query("lentil soup", 50))
    assert context.text == "2025-01-10\nuser: I like soup."


def test_a_turn_longer_than_the_limit_gives_a_marked_excerpt_and_is_not_counted(tmp_path):
    filler = "Walls need paint. " * 100
    talks = [[("user", f"{filler}The boiler code is 4471. {filler}"), ("assistant", "Noted.")]]
    context = opened(talks, tmp_path)[0].select(Query("What is my boiler code?", 80))
    assert "user: […] The boiler code is 4471." in context.text
    assert "c1:1" not in context.record_ids


@pytest.mark.parametrize("talks", [[], [[("user", "the")]]])
def test_a_store_with_no_terms_opens(tmp_path, talks):
    assert len(opened(talks, tmp_path)[0].select(Query("soup", 50)).record_ids) == len(talks)


def test_a_grown_store_reads_only_its_new_conversation_and_answers_as_a_new_one(tmp_path):
    opened(TALKS[1:], tmp_path / "grown")
    with patch.object(index, "piece", wraps=index.piece) as made:
        grown, _ = opened(TALKS, tmp_path / "grown")
    assert made.call_count == 1
    query = Query("Who is my doctor?", 60)
    assert grown.select(query) == opened(TALKS, tmp_path / "new")[0].select(query)


def test_the_library_indexes_what_is_added_and_erases_what_is_deleted(tmp_path):
    def ask(talks):
        said = (
            {"conversation": at, "role": name, "content": text}
            for at, talk in enumerate(talks)
            for name, text in talk
        )
        (log := tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, said)))
        return open_strategy("lookup", log, context_budget=12, cache=tmp_path / "cache").context(
            "my physician"
        )

    ask(TALKS[1:])
    with patch.object(index, "piece", wraps=index.piece) as made:
        assert ask(TALKS).text == "user: My physician is called Okafor."
        ask(TALKS[2:])
    assert made.call_count == 1
    (pieces,) = tmp_path.rglob("*.pieces")
    with closing(sqlite3.connect(pieces)) as database:
        assert database.execute("SELECT count(*) FROM pieces").fetchone() == (len(TALKS) - 2,)
    assert b"okafor" not in pieces.read_bytes()
