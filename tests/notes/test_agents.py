"""The writer, the reader and the summariser, with models that are plain functions."""

import json
import re

import pytest

from benchmark_assets.strategies.acting import Workspace
from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.prompting import prompt
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.prose.notes.reader import ROUNDS
from benchmark_assets.strategies.prose.notes.strategy import Files
from benchmark_assets.strategies.prose.notes.writer import MOST_STEPS, Writer
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.chat import Reply, Request, Stopped, ToolCall
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from notes.agents import calls
from strategies.shop import write_store
from strategies.stores import Selector, in_turn


def history(*lengths):
    """Conversations of so many turns, each with a word of its own."""
    return [
        Record(
            f"c{day}:{at}",
            "turn",
            "Ann",
            date := f"2025-01-{day:02}",
            {"conversation": f"c{day}"},
            shown=f"{date} Ann: I shall say w{day}x{at} only once in my life.",
        )
        for day, length in enumerate(lengths, 1)
        for at in range(length)
    ]


def written(script, records, rules=True, room=1500):
    selector = Selector(script, room)
    (writer := Writer(selector.model, rules)).file_all(records)
    return writer, selector


def busy(request):
    """Never done, and never says the same twice."""
    mark = f"{len(request.messages)}{re.search(r'w[0-9x]+', request.messages[1]['content'])[0]}"
    return calls(
        ("append", f"t{mark}/a.md", "x"),
        ("append", "long.md", f"{mark} " * 30),
        ("open", "long.md"),
        done=False,
    )


def test_the_free_writer_lacks_the_rules_and_nothing_else():
    (ruled, first), (free, second) = (written(busy, history(3, 90, 3), rules) for rules in (True, False))
    rules = json.dumps(f"\n\n{prompt('notes_rules')}")[1:-1]
    assert all(rules in each.to_json() for each in first.requests)
    assert [each.to_json().replace(rules, "") for each in first.requests] == [
        each.to_json() for each in second.requests
    ]
    assert ruled.folder.notes == free.folder.notes and "index" not in second.requests[0].to_json()


def test_a_long_conversation_or_turn_comes_whole_in_dated_parts():
    words = " ".join(f"w9x{at}" for at in range(600))
    records = [
        *history(2, 150),
        Record("c3:0", "turn", "Bo", "2025-02-01", {"conversation": "c3"}, shown=words),
    ]
    _, selector = written(lambda request: calls(), records)
    read = re.findall(r"w\d+x\d+", "\n".join(selector.prompts))
    assert read == re.findall(r"w\d+x\d+", "\n".join(record.text for record in records))
    dates = [re.search(r"Conversation of (.*):", text)[1] for text in selector.prompts]
    assert dates[0] == "2025-01-01" and dates[1].startswith("2025-01-02 (part 1 of ")
    assert "Bo, going on: w9x" in selector.prompts[-1]


def test_a_part_that_the_model_finds_too_long_is_split():
    def narrow(request):
        if len(re.findall(r"w\d", request.messages[1]["content"])) > 12:
            raise Stopped("does_not_fit", "Too long.")
        return calls(("append", "a.md", " ".join(re.findall(r"w\d+x\d+", request.messages[1]["content"]))))

    assert written(narrow, history(30))[0].folder.notes["a.md"].split() == [f"w1x{at}" for at in range(30)]


@pytest.mark.parametrize(
    ("reply", "steps", "notes"),
    [
        ("", 2, {}),
        ("I would rather not.", 2, {}),
        ("{" * 5000, 2, {}),
        ('{"calls": [1, {"tool": 2, "path": null}]}', 2, {}),
        (calls(), 1, {}),
        (calls(("write", "../a.md", "x")), 2, {}),
        (calls(*[("append", "a", "x")] * 3, done=False), 2, {"a.md": "x\nx"}),
        (f"```json\n{calls(('write', 'a', 'x'))}\n```", 1, {"a.md": "x"}),
        (Reply(calls(("write", "a", "x"), ("write", "a", "half"))[:-20], cut_off=True), 2, {"a.md": "x"}),
        (Reply(calls(("append", "a", "half of it"))[:-24], cut_off=True), 2, {"a.md": "half […]\nhalf […]"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_poor_writer_is_a_result(reply, steps, notes):
    writer, selector = written(lambda request: reply, history(2, 2))
    assert (writer.folder.notes, len(selector.requests)) == (notes, 2 * steps)
    assert writer.log.without_notes == (0 if notes else 2)


def test_a_writer_is_shown_what_it_opens_and_is_stopped_in_the_end():
    _, selector = written(busy, history(2), room=9000)
    assert len(selector.requests) == MOST_STEPS
    assert "Saved long.md.\nlong.md:\n2w1x0" in selector.prompts[1]


def reading(script, tmp_path, budget=300):
    """What a harness does, and the requests that it led to."""
    reader, workspace, selector = Files(), Workspace(tmp_path), Selector(script, room=9000)
    reader.read(Folder({f"n{number}.md": f"Fact {number}. " * 12 for number in range(9)}), budget)

    def answering(context):
        return Request(({"role": "user", "content": context.text},), {"the": "schema"}, context.tools)

    request = answering(context := reader.select_at(Query("?", budget), workspace))
    while (reply := reader.step(request, workspace, selector.model.send, answering)).tool_calls:
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": reader.use(call, workspace)}
            for call in reply.tool_calls
        ]
        request = Request((*request.messages, reply.message(), *results), request.schema, request.tools)
    return reply, reader.gathered(context, workspace).text, selector.requests


def opening(*paths, tool="open_note"):
    return Reply("", tool_calls=tuple(ToolCall("1", tool, json.dumps({"path": path})) for path in paths))


def test_a_reader_that_never_stops_is_asked_for_its_answer_under_the_schema(tmp_path):
    reply, context, requests = reading(
        lambda request: opening("n1.md") if request.tools else {"answer": "x"}, tmp_path
    )
    assert [bool(each.tools) for each in requests] == [True] * ROUNDS + [False]
    assert [each.schema for each in requests] == [None] * ROUNDS + [{"the": "schema"}]
    assert requests[-1].messages[0]["content"].count("n1.md:\nFact 1.") == context.count("n1.md:") == 1
    assert reply.text == '{"answer": "x"}'


def test_a_reader_that_stops_without_an_answer_chooses_one_more_note(tmp_path):
    script = in_turn(opening("n1.md"), "I can read the notes.", {"path": "n2.md"}, {"answer": "x"})
    _, _, (*_, choosing, closing) = reading(script, tmp_path)
    assert choosing.schema["properties"]["path"]["enum"] == [f"n{n}.md" for n in range(9) if n != 1]
    assert re.findall(r"^n\d.md", closing.messages[0]["content"], re.M) == ["n1.md", "n2.md"]


def test_a_reader_keeps_within_the_context_budget(tmp_path):
    _, context, requests = reading(in_turn(opening(*(f"n{n}" for n in range(9))), {"answer": "x"}), tmp_path)
    assert 250 < count_tokens(context) <= 300 and "Fact 8" not in context and not requests[-1].tools


def test_a_reader_can_neither_write_nor_leave(tmp_path):
    (tmp_path / "beside.md").write_text("private")
    script = in_turn(opening("beside.md", "../beside.md"), opening("n1.md", tool="delete"), {"answer": "x"})
    _, _, requests = reading(script, tmp_path)
    told = [message["content"] for message in requests[-1].messages if message["role"] == "tool"]
    assert [text.split()[:4] for text in told] == [
        ["Error:", "There", "is", "no"],
        ["Error:", "Give", "a", "path"],
        ["Error:", "There", "is", "no"],
    ]


def test_a_link_put_in_the_kept_folder_reaches_no_reader(tmp_path):
    code, store = built_in("conversations", "files"), write_store(tmp_path, history(1))
    code.open(store, tmp_path, Selector(in_turn(calls(("write", "a.md", "kept"))), 1500).model)
    (tmp_path / "beside.md").write_text("private")
    (note := code.index_in(tmp_path, store) / "notes" / "a.md").unlink()
    note.symlink_to(tmp_path / "beside.md")
    reader = code.open(store, tmp_path, Selector(in_turn()).model)
    assert reader.use(opening("a.md").tool_calls[0], Workspace(tmp_path)) == "a.md:\nkept"


@pytest.mark.parametrize("room", [900, 100_000])
def test_summaries_of_conversations_use_the_budget(room, tmp_path):
    def obedient(request):
        words = int(re.search(r"at most (\d+) words", request.messages[0]["content"])[1])
        return Reply("Ann left 2025. " * (words // 3))

    selector, records = Selector(obedient, room, budget=1000), history(*[25] * 20)
    strategy = built_in("conversations", "compressed").open(
        write_store(tmp_path, records), tmp_path, selector.model
    )
    assert all("".join(selector.prompts).count(record.text) == 1 for record in records[::50])
    assert 500 < count_tokens(strategy.select(Query("?", 1000)).text) <= 1000
