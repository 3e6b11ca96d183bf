"""A scripted agent that knows only the request. It finds every answer by calling the tools."""

import json
import re
import shlex

from scripted import Say

_DEFINES = r"(?:def|class|function|interface|type|enum)"
_TOP = rf"^(?:export )?(?:default |declare )?(?:async |abstract |const )?{_DEFINES}\*? +(\w+)"
_IMPORTS = {
    "Python": r"^\s*(?:from ([\w.]+) import |import ([\w.]+))",
    "TypeScript": r"""(?:\bfrom|^import) ["'](.+?)["']""",
}


def _language(path):
    return "Python" if path.endswith((".py", ".pyi")) else "TypeScript"


class Shell:
    """Each step yields a tool call, and is sent its result."""

    def run(self, command):
        return (yield "shell", {"command": command})

    def places(self, name):
        pattern = rf"{_DEFINES} +{name}\b|^\s+(async )?{name}\(.*\{{$"
        found = yield from self.run(f"rg -n --hidden -t py -t ts {shlex.quote(pattern)}")
        return re.findall(r"^(.+?):(\d+):", found, re.M)

    def outline(self, path, revision="HEAD"):
        command = f"git show {shlex.quote(f'{revision}:{path}')} | rg -o {shlex.quote(_TOP)}"
        return re.findall(_TOP, (yield from self.run(command)), re.M)

    def imports(self, path):
        text = yield "read_file", {"path": path}
        lines = re.sub(r"(?m)^ *\d+[\t:]", "", text)
        return ["".join(found) for found in re.findall(_IMPORTS[_language(path)], lines, re.M)]

    def changes(self):
        found = yield from self.run("git diff --name-status base HEAD")
        return re.findall(r"^([A-Z])\d*\t(?:.*\t)?(.+)", found, re.M)


class Structural(Shell):
    def places(self, name):
        return re.findall(r"^(\S+):(\d+) ", (yield "find_symbol", {"name": name}), re.M)

    def outline(self, path, revision="HEAD"):
        if revision != "HEAD":
            return (yield from super().outline(path, revision))
        listed = yield "code_outline", {"path": path}
        return re.findall(r"^[\d-]+ (?:function|class|interface|type|enum) (\w+)", listed, re.M)

    def imports(self, path):
        return re.findall(r"^\d+: (\S+)", (yield "code_imports", {"path": path}), re.M)

    def changes(self):
        return re.findall(r"^([A-Z])\t([^\t\n]+)", (yield "code_diff", {}), re.M)


def _solve(asked, tools):
    named = next((each for each in re.findall(r"`(.+?)`", asked) if each != "base"), "")
    if asked.startswith("Where is"):
        return ":".join((yield from tools.places(named))[0])
    if asked.startswith("Name the"):
        return (yield from tools.outline(named))
    if asked.startswith("Which modules"):
        return (yield from tools.imports(named))
    if asked.startswith("Find the file"):
        path, _ = (yield from tools.places(named))[0]
        before = yield from tools.outline(path, "base")
        return [name for name in (yield from tools.outline(path)) if name not in before]
    changes = yield from tools.changes()
    if asked.startswith("Which files"):
        only = re.search(r"were (\w)", asked)
        wanted = only[1].upper() if only else "AMDRT"
        return [path for status, path in changes if status in wanted and path.startswith(named)]
    language = asked.split()[2]
    sources = [(status, path) for status, path in changes if re.search(r"\.(pyi?|tsx?)$", path)]
    changed = [path for status, path in sources if status != "D" and _language(path) == language]
    if "now defines" in asked:
        path = next(path for path, _ in (yield from tools.places(named)) if path in changed)
        return (yield from tools.imports(path))
    holding = yield from tools.run(f"git diff --name-only -z base | xargs -0 rg -lF -- {shlex.quote(named)}")
    for path in (each for each in changed if each in holding.splitlines()):
        if named in (yield from tools.imports(path)):
            return (yield from tools.outline(path))
    return []


def able(body):
    messages, offered = body["messages"], {tool["function"]["name"] for tool in body["tools"]}
    asked = messages[1]["content"].split("\n\n")[-2]
    steps = _solve(asked, Structural() if "find_symbol" in offered else Shell())
    try:
        call = next(steps)
        for result in (message["content"] for message in messages if message["role"] == "tool"):
            call = steps.send(result)
    except StopIteration as done:
        return json.dumps({"answer": done.value})
    except (IndexError, RuntimeError):
        return "I could not find it."
    return Say("", calls=[call])
