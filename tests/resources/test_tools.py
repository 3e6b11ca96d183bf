import json

from benchmark_resources.models.gateway import Owner
from benchmark_tasks.data.chat import Request, Tool
from resources.rig import question, whole_and_streamed
from scripted import Say, reply_limit

ADD = Tool("add", "Adds two numbers.", {"type": "object", "properties": {"a": {"type": "number"}}})


@whole_and_streamed
def test_tool_calls_come_back_whole_and_are_replayed(rig, stream):
    rig.open(Say("", calls=[("add", {"a": 1}), ("add", {"a": 22})]), "23", stream=stream)
    first = Request(question().messages, tools=(ADD,))
    meter = rig.meter(Owner("one"))
    reply = meter.call("answer", first)
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == [
        ("add", {"a": 1}),
        ("add", {"a": 22}),
    ]
    results = [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in reply.tool_calls]
    assert (
        meter.call("answer", Request((*first.messages, reply.message(), *results), tools=(ADD,))).text == "23"
    )
    sent = rig.server.requests[1]
    assert sent["tools"][0]["function"]["name"] == "add"
    assert [message["role"] for message in sent["messages"]] == ["user", "assistant", "tool", "tool"]

    assert rig.meter(Owner("one")).call("answer", first) == reply
    assert rig.server.calls == 2


def test_an_outside_program_may_lower_the_reply_limit_and_not_raise_it(rig):
    rig.open(max_output=100)
    for wanted in (1, 5000):
        rig.ask(Request(question().messages, asked={"max_tokens": wanted}))
    assert list(map(reply_limit, rig.server.requests)) == [1, 100]
