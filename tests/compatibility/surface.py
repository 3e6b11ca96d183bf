"""The public surface as the code has it, one line for each thing that is offered.

PYTHONPATH=tests python tests/compatibility/surface.py    # brings surface.txt up to date

A line may go only if the changelog quotes it, whole and in backticks, in an entry that says `Upgrade:`
and what to do.
"""

import inspect
import json
import re
import sys
import tempfile
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Literal, get_args, get_origin
from unittest.mock import patch

from pydantic import BaseModel
from typer.main import get_command
from typer.testing import CliRunner

from benchmark_assets import api
from benchmark_assets.cli import main
from benchmark_assets.harnesses import HARNESSES, programs, prompting, proxy
from benchmark_assets.harnesses.command import Command
from benchmark_assets.harnesses.protocol import HarnessConfig
from benchmark_assets.home.experiment import strategies_for
from benchmark_assets.home.folder import Home
from benchmark_assets.kinds.retention import server, session
from benchmark_assets.results.advice.advice import Advice
from benchmark_assets.results.views import VIEWS, results_of
from benchmark_partitions.devices import PRESETS
from benchmark_partitions.study import Study
from benchmark_partitions.study_file import BUILT_IN
from benchmark_tasks.data.chat import Stage, Status
from benchmark_tasks.data.origin import LIVE_SOURCES
from benchmark_tasks.suites import task_file
from benchmark_tasks.suites.kinds import SUITE_KINDS
from benchmark_tasks.suites.suite import Suite
from benchmark_tasks.suites.task import TaskType
from compatibility.stored import ARCHIVES, unpack
from harnesses.turns import ANSWER, Played
from project import CHECKOUT

LIST = Path(__file__).with_name("surface.txt")

# These have plain names because our own modules use them. They are not offered.
PRIVATE = {
    *("Context.tools", "Context.granted", "Query.evidence", "Strategy.needs"),
    *("Record.shown", "Record.to_json", "Record.from_json", "Store.path", "Store.sha256"),
    *("CTXBENCH_WORKER", "CTXBENCH_DOOR", "CTXBENCH_DOOR_TOKEN", "CTXBENCH_TOOLS", "CTXBENCH_TOOL_NAMES"),
}
AGENT = """import json, os, sys
task = json.load(sys.stdin)
print(json.dumps({"task key": list(task), "variable": list(os.environ), "file": os.listdir()}))
"""


def commands(command, name):
    for inner, each in getattr(command, "commands", {}).items():
        yield f"{name} {inner}"
        arguments = [given for given in each.params if given.param_type_name == "argument"]
        for given in each.params:
            about = "required" if given.required else "optional"
            if given in arguments:
                yield f"{name} {inner}: argument {arguments.index(given) + 1}, {given.name}, {about}"
                continue
            value = "" if given.is_flag else " VALUE" + "..." * given.multiple
            about = about if given.is_flag or given.default is None else f"default {given.default}"
            yield from (f"{name} {inner} {flag}{value}, {about}" for flag in given.opts)
        yield from commands(each, f"{name} {inner}")


def command_line(folder):
    yield from commands(get_command(main.app), "ctxbench")
    for name in ("FAILED_IN_PART", "BAD_INPUT", "INTERRUPTED"):
        yield f"exit code {getattr(main, name)}: {name.lower().replace('_', ' ')}"


def signature(function):
    given = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature([each for each in given if each.name != "self"]))


def library(folder):
    for name in api.__all__:
        if not inspect.isclass(found := getattr(api, name)):
            yield f"api.{name}{signature(found)}"
            continue
        yield f"api.{name}"
        declared = {each.name: each for each in fields(found)} if is_dataclass(found) else {}
        for member in dict.fromkeys([*declared, *vars(found)]):
            if not member.startswith("_") and f"{name}.{member}" not in PRIVATE:
                value = getattr(found, member, None)
                yield f"api.{name}.{member}{signature(value) if callable(value) else ''}"
    for at, each in enumerate(fields(api.Context), 1):
        if f"Context.{each.name}" not in PRIVATE:
            about = "required" if each.default is MISSING else f"default {each.default}"
            yield f"api.Context(): argument {at}, {each.name}, {about}"


def leaves(hint):
    if get_origin(hint) is Literal or not get_args(hint):
        return [hint]
    return [leaf for inner in get_args(hint) for leaf in leaves(inner)]


def keys(model, place, but=()):
    for name, field in model.model_fields.items():
        if name in but:
            continue
        yield f"{place}{name}" + ", required" * field.is_required()
        inside = f"{place}{name}." + "NAME." * (get_origin(field.annotation) is dict)
        for leaf in leaves(field.annotation):
            if get_origin(leaf) is Literal:
                yield from (f"{place}{name}: {value}" for value in get_args(leaf))
            elif inspect.isclass(leaf) and issubclass(leaf, BaseModel) and name != "data":
                yield from keys(leaf, inside)


def study_file(folder):
    yield from keys(Study, "study ")
    for kind in SUITE_KINDS.paths:
        yield f"study suites.NAME.kind: {kind}"
        yield from keys(SUITE_KINDS.load(kind), f"study suite of {kind}: ", but=Suite.model_fields)
        yield from (f"strategy for {kind}: {name}" for name in strategies_for(kind).paths)
    for source in LIVE_SOURCES.paths:
        yield from keys(LIVE_SOURCES.load(source), f"study data from {source}: ")
    yield from (f"harness {name}" for name in HARNESSES.paths if name != "command")
    yield from (f"device preset {name}" for name in PRESETS)
    yield from (f"built-in study {name}" for name in BUILT_IN)
    yield from (f"prompt file {file.name}" for file in sorted(prompting.BUILT_IN.glob("*.txt")))


def tasks(folder):
    yield from (f"task {name}" + ", required" * (name == "question") for name in task_file.FIELDS)
    yield from (f"task type: {name}" for name in get_args(TaskType))


def views(folder):
    with results_of(Home(folder)) as connection:
        for view in VIEWS:
            columns = connection.execute(f"describe {view}").fetchall()
            yield from (f"column {view}.{name} {kind}" for name, kind, *_ in columns)
    yield from (f"status {name}" for name in get_args(Status))
    yield from (f"stage {name}" for name in get_args(Stage))


def json_keys(value, place):
    for each in value if isinstance(value, list) else ():
        yield from json_keys(each, f"{place}[]")
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield f"{place}.{key}"
        if key != "left_out":  # whose keys are cells
            yield from json_keys(inner, f"{place}.{key}")


def advice(folder):
    unpack(ARCHIVES[0], folder / "project")
    arguments = ["advise", "--json", "--home", str(folder / "project/.ctxbench/study")]
    # In this home no behaviour has a pick of its own, and an empty list shows no keys.
    with patch.object(Advice, "behaviours", property(lambda advice: advice.by_behaviour)):
        printed = CliRunner().invoke(main.app, arguments, catch_exceptions=False).stdout
    yield from json_keys(json.loads(printed), "advise --json ")


def command_harness(folder):
    harness = Command(HarnessConfig("m", 256, 0, folder, (sys.executable, "-S", "-c", AGENT)))
    seen = json.loads(harness.run(Played(folder / "workspace", [ANSWER]).turn).text)
    # Which of the user's own are set depends on the machine, and macOS adds one.
    seen["variable"] = {name for name in (*seen["variable"], *programs._HARMLESS) if name[0] != "_"}
    yield from (f"command harness {what} {name}" for what, names in seen.items() for name in sorted(names))
    yield from (f"command harness POST {route}" for route in proxy._ROUTES)


def openenv(folder):
    for route in server.routes(lambda: session.Session(None, {}), ""):
        yield f"openenv {min(getattr(route, 'methods', ['WebSocket']))} {route.path}"
    yield from keys(session.Message, "openenv message ")
    yield from keys(session.Reset, "openenv reset ")
    for name, schema in session.schemas().items():
        yield from (f"openenv {name} {key}" for key in schema["properties"])


def variables(folder):
    packages = ("benchmark_assets", "tasks", "partitions", "resources")
    code = "".join(file.read_text() for name in packages for file in (CHECKOUT / name).rglob("*.py"))
    names = set(re.findall(r"\b(?:CTXBENCH_|LANGFUSE_|REDIS_PASS|PGPASS)[A-Z_]+", code))
    yield from (f"variable {name}" for name in sorted(names - PRIVATE))


PARTS = {
    "Command line": command_line,
    "Python, in benchmark_assets.api": library,
    "Study file, and the names that it may use": study_file,
    "Task file": tasks,
    "SQL views": views,
    "Advice": advice,
    "The command harness": command_harness,
    "OpenEnv": openenv,
    "Environment": variables,
}


def live(folder):
    return {title: list(dict.fromkeys(part(folder))) for title, part in PARTS.items()}


def listed():
    lines = LIST.read_text().splitlines() if LIST.exists() else ()
    return {line for line in lines if line and not line.startswith("#")}


def excused(changelog):
    """The lines quoted in the changelog's entries that say `Upgrade:` and then what to do."""
    entries = (" ".join(entry.split()) for entry in re.split(r"\n(?=[-*#] |#|\n)", changelog))
    return {
        line for entry in entries if re.search(r"Upgrade:\W*\w", entry) for line in entry.split("`")[1::2]
    }


def differences(promised, parts):
    offered = {line for lines in parts.values() for line in lines}
    # A function may gain last arguments that have defaults.
    shorter = {re.sub(r", \w+=[^,]*\)$", ")", line) for line in offered if line.startswith("api.")}
    # An option may become repeatable.
    shorter |= {line.replace(" VALUE..., ", " VALUE, ") for line in offered}
    lost = {line for line in promised - offered - shorter if line.removesuffix(", required") not in offered}
    return sorted(lost), sorted(offered - promised)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        parts = live(Path(scratch))
    removed, added = differences(listed(), parts)
    changelog = CHECKOUT / "docs/changelog.md"
    if removed := sorted(set(removed) - excused(changelog.read_text() if changelog.exists() else "")):
        sys.exit(
            "\n".join(["These are promised, and gone. Put them back, or give the upgrade step:", *removed])
        )
    LIST.write_text("\n".join("\n".join([f"# {title}", *lines, ""]) for title, lines in parts.items()))
    print(*added, sep="\n")
