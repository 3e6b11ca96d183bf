"""An MCP server with no SDK behind it, which misbehaves on request. Its first argument says how it starts."""

import json
import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

TOOLS = ["act", "files.read", "write", "variable", "count"]
CALLS = count(1)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def act(how):
    if how == "crash":
        sys.exit("out of cheese")
    if how == "hang":
        subprocess.Popen(["sleep", sys.argv[-1]])
        time.sleep(600)
    while how == "one endless line":
        sys.stdout.write("x" * 100_000)
    while how == "endless rubbish":
        sys.stdout.write("rubbish\n" * 1000)
    while how == "endless log":
        sys.stderr.write("x" * 100_000)
    while how == "endless notes":
        send(method="notifications/message", params={"level": "info", "data": "x" * 100_000})
    return "the " * 1_000_000 if how == "long" else how


def call(name, given):
    if name == "act":
        return act(**given)
    if name == "files.read":
        return Path(given["path"]).read_text()
    if name == "write":
        return str(Path(os.path.expandvars(given["path"])).write_text("changed"))
    return os.environ.get(given["name"], "unset") if name == "variable" else str(next(CALLS))


def answer(method, params):
    if method == "initialize":
        act(sys.argv[1])
        about = {"name": "fake", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        names, at = [*TOOLS, "shell"] if sys.argv[1] == "clash" else TOOLS, int(params.get("cursor", 0))
        more = {"nextCursor": str(at + 3)} if names[at + 3 :] else {}
        return {
            "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names[at : at + 3]],
            **more,
        }
    if params["arguments"].get("how") == "nonsense":
        return {"content": 7}
    try:
        return {"content": [{"type": "text", "text": call(params["name"], params["arguments"])}]}
    except OSError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


print("A banner, as careless servers print.", flush=True)
for request in (each for each in map(json.loads, sys.stdin) if "id" in each):
    try:
        send(id=request["id"], result=answer(request["method"], request.get("params") or {}))
    except TypeError:
        send(id=request["id"], error={"code": -32602, "message": "Wrong arguments."})
