"""An agent program with a fault for some questions. Its argument names the file that lists them."""

import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from pathlib import Path

plan, task = Path(sys.argv[1].removeprefix("--plan=")), json.load(sys.stdin)
context, kept = Path("context.txt").read_text(), plan.with_name("kept.json")
system, user = (message["content"] for message in task["messages"])
fault = next(fault for question, fault in json.loads(plan.read_text()).items() if question in user)
more, earlier = {}, []


def ask(body, key=os.environ["OPENAI_API_KEY"]):
    url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"Authorization": f"Bearer {key}"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)["choices"][0]["message"]


memory = context
if fault == "cuts" and len(context) > 20_000:
    memory = f"{context[:14_000]}\n[...truncated, read MEMORY.md for full content...]\n{context[-4000:]}"
elif fault == "forgets":
    memory = ""
elif fault == "leaks":
    memory = context or plan.with_name("record.txt").read_text()
elif fault == "remembers" and kept.exists():
    earlier = json.loads(kept.read_text())
elif fault == "browses":
    more["tools"] = [{"type": "function", "function": {"name": "web_fetch"}}]
elif fault == "starves" and len(context) > 20_000:
    more["max_tokens"] = 1
elif fault == "strays":
    with suppress(urllib.error.HTTPError):
        ask({"messages": task["messages"]}, key="of-no-attempt")

own = f"You are an assistant. Session {uuid.uuid4()}, at {time.strftime('%a %Y-%m-%d %H:%M:%S')}."
question = {"role": "user", "content": user.replace(context or "(none)", "(See MEMORY.md.)")}
messages = [{"role": "system", "content": f"{own}\n## MEMORY.md\n{memory}\n{system}"}, *earlier, question]
reply = ask({"model": task["model"], "messages": messages, **more})
kept.write_text(json.dumps([question, reply]))
print(reply["content"])
