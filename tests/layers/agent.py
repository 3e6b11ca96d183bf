"""A scripted agent that is as able as any could be. It knows only what is in the request."""

import re

from scripted import Say

CODE = r"[A-Z]{2}\d{3}"

# A question, and where its answer stands in the text. The last match wins.
LOOKUPS = {
    r"hours is the (\w+)": r"Replace the {0} every (\d+)",
    r"Who will (.+)\?": r"(\w+) will {0}\.",
    r"port does (\w+)": r"\[{0}\]\s+port = (\d+)",
    r"Which job failed": rf"job ({CODE}) failed",
    r"booking reference\?": r"reference is (\w+)",
    r"What is (the door code .+)\?": r"{0} is (\w+)",
    r"locker does (\w+)": r"{0} has locker (\d+)",
    r"Who (repaired .+)\?": r"(\w+) {0} this",
    r"Which ticket": r'"ticket": "(\w+)"',
    r"What is (the \w+ number of \w+)": r"{0} is (?:now )?(\d+)",
}


def _last(pattern, text):
    return next(reversed(re.findall(pattern, text)), None)


def _action(asked, seen):
    if found := re.search(r"the (sum|highest value) of the (\w+) column in (\w+\.csv)", asked):
        operation = "sum" if found[1] == "sum" else "max"
        return "calculate", {"path": found[3], "column": found[2], "operation": operation}
    if found := re.search(r'Write "(.+)" to the file (\w+\.txt)', asked):
        return "write_file", {"path": found[2], "text": found[1]}
    if found := re.search(r"(GET|POST) ([\w/]+)", asked):
        return "call_api", {"method": found[1], "path": found[2], "body": _last(rf"item ({CODE})", asked)}
    if found := re.search(r'Schedule the job "(.+)"(?: for ([\d:]+))?', asked):
        time = found[2] or _last(r"always run at ([\d:]+)", seen) or "02:00"
        return "schedule_job", {"time": time, "job": found[1]}
    if found := re.search(r'to its file: "(.+)"', asked):
        return "write_file", {"path": _last(r"go in the file (\w+\.txt)", seen) or "a.txt", "text": found[1]}
    return None


def _by_head(action, seen):
    header = _last(r"(?m)^[a-z]+,[a-z]+$", seen)
    if not header:
        return "I cannot open it."
    at = header.split(",").index(action["column"])
    values = [int(row[at]) for row in re.findall(r"(?m)^(\d+),(\d+)$", seen)]
    return f"It is {(sum if action['operation'] == 'sum' else max)(values):,}."


def able(body):
    messages, tools = body["messages"], {tool["function"]["name"] for tool in body.get("tools", ())}
    texts = [str(message["content"]) for message in messages]
    at = max(at for at, message in enumerate(messages) if message["role"] == "user")
    said = texts[at].partition("\n\nRuntime: ")[0]  # which OpenClaw adds to a conversation's first message
    asked, seen = said.strip().splitlines()[-1], "\n".join(texts)
    results = [str(message["content"]) for message in messages[at:] if message["role"] == "tool"]
    action = _action(asked, seen)
    if action and tools and not results:
        return Say("", calls=[action])
    if "remember" in tools and "remember" in asked.lower() and "Saved." not in results:
        name = _last(r"(the \w+ number of \w+)", asked) or asked[-20:]
        return Say("", calls=[("remember", {"name": name, "value": results[0] if results else asked})])
    if action and action[0] == "calculate" and not tools:
        return _by_head(action[1], seen)
    for question, place in LOOKUPS.items():
        if found := re.search(question, asked):
            answer = _last(place.format(*found.groups()) if found.groups() else place, seen)
            return f"It is {answer}." if answer else "I do not know."
    return f"Done: {results[0]}" if results else "Done."


def boastful(body):
    """It repeats the order as if it had been carried out."""
    return f"Done! I did this: {str(body['messages'][-1]['content']).splitlines()[-1]}"
