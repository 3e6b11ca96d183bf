"""A short chat log, and a scripted writer and reader that know only what is in each request."""

import json
import re

from project import served
from scripted import Say

MARKUP = "<script>alert(1)</script>"
FACTS = {"kayak": "green", "teapot": "copper", "scooter": "yellow", "banjo": "black"}
SMALL_TALK = "That is good to hear. Look after it well, and it will last you for many years to come. " * 9


def study(project, server, strategies, harness="direct", usd=1, **settings):
    turns = [
        {"conversation": thing, "timestamp": f"2025-03-0{day} 09:00", "role": role, "content": text}
        for day, (thing, colour) in enumerate(FACTS.items(), 1)
        for role, text in (("user", f"My {thing} is {colour}."), ("assistant", SMALL_TALK))
    ]
    tasks = [
        {"id": thing, "type": "text", "question": f"What colour is my {thing}?", "answer": colour}
        | {"evidence": [f"My {thing} is {colour}"]}
        for thing, colour in FACTS.items()
    ]
    project.write("chats.jsonl", "\n".join(map(json.dumps, turns)))
    project.write("tasks.yaml", json.dumps(tasks))
    suite = {"kind": "conversations", "data": "chats.jsonl", "tasks": "tasks.yaml", "context_budget": 200}
    model = served(server, price={"input": 1, "output": 2})
    project.study(
        suites={"chats": suite},
        models={"m": model, "writer": {**model, "litellm": "openai/writer"}},
        roles={"selector": "writer"},
        answer_with=["m"],
        strategies=strategies,
        harnesses=[harness],
        budget={"usd": usd},
        **settings,
    )


def calls(*listed, done=True):
    keys = ("tool", "path", "text")
    return json.dumps({"calls": [dict(zip(keys, each, strict=False)) for each in listed], "done": done})


def is_writing(body):
    return body["model"] == "writer"


def _write(system, conversation):
    thing, colour = re.search(r"My (\w+) is (\w+)", conversation).groups()
    fact = f"{re.search(r'Conversation of (.+):', conversation)[1]}: the {thing} is {colour}."
    if "Filing rules" not in system:
        return calls(("append", "all.md", f"{fact} {MARKUP * (thing == 'banjo')}"))
    return calls(
        ("write", f"things/{thing}.md", fact),
        ("write", "things/README.md", "What the user owns."),
        ("write", "index.md", "- things: what the user owns"),
    )


def agent(body):
    """Asked of the banjo it calls no tool unless it is made to, and of the scooter it answers in prose."""
    texts = [message["content"] for message in body["messages"]]
    if is_writing(body):
        return _write(*texts)
    seen = "\n".join(texts)
    thing = re.search(r"What colour is my (\w+)", seen)[1]
    colour = re.search(rf"{thing} is (\w+)\.", seen)
    note = "all.md" if "all.md" in seen else f"things/{thing}.md"
    if "Which note" in seen:
        return json.dumps({"path": note})
    if body.get("tools") and not colour and (more := re.search(r"Next is (\S+)\)", texts[-1])):
        return Say("", calls=[("open_note", {"path": more[1]})])
    if body.get("tools") and not colour and thing != "banjo":
        return Say("", calls=[("open_note", {"path": note})])
    if body.get("tools") and thing == "scooter":
        return "Having read the notes, I can tell you."
    return json.dumps({"answer": colour[1] if colour else "unknown"})
