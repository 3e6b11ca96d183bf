"""Exports run in a process that cannot import ctxbench, Dagster or LiteLLM."""

import asyncio
import json
import re
import subprocess
import sys
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.cli.export.choice import choose, request_settings
from benchmark_assets.cli.export.leaks import check_settings
from benchmark_assets.cli.export.modules import REPLACED, Modules, is_replaced
from benchmark_assets.cli.export.package import export
from benchmark_assets.cli.export.runtime.address import ask_at
from benchmark_partitions.models import Model
from project import served
from scripted import Say, ScriptedServer

TABLE = "id,name,colour,price\nP1,Small Valve,red,1.50\nP2,Large Pump,blue,80.00\nP3,Brass Elbow,red,4.25\n"
QUESTIONS = ["price of the larg pump?", "What is the total price of red parts?", "Which is nicest?"]
HIDDEN = [
    "benchmark_assets",
    "benchmark_tasks",
    "benchmark_partitions",
    "dagster",
    "litellm",
    "huggingface_hub",
]
PLUG_IN = """\
from pathlib import Path

import benchmark_assets.api
import wording.marks
from wording import shout

NEVER_READ = "api_key.txt"


class Loud(benchmark_assets.api.Strategy):
    def __init__(self, times: int = 1):
        self.times = times

    def select(self, query):
        greeting = Path(__file__).with_name("greeting.txt").read_text()
        return benchmark_assets.api.Context(shout(greeting) + wording.marks.MARK * self.times)
"""


def alone(code, *folders):
    """The arguments with which Python runs the code, with these exports on its path."""
    paths = [str(folder / "src") for folder in folders]
    start = f"import json, sys; sys.modules.update(dict.fromkeys({HIDDEN})); sys.path[:0] = {paths}"
    return ["-B", "-c", f"{start}\n{code}"]


def run(code, *folders):
    done = subprocess.run([sys.executable, *alone(code, *folders)], cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def exported(folder, data, strategy, *settings):
    export(choose(None, None, strategy, data, settings), folder)
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (file := tmp_path_factory.mktemp("data") / "parts.csv").write_text(TABLE)
    return file


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, table):
    return exported(tmp_path_factory.mktemp("out") / "bundle", table, "lookup")


def test_a_worked_out_list_says_which_type_gives_it(table, tmp_path):
    error, values = run(
        "import listed; opened, asked = listed.open(), 'List the different names.'\n"
        "try: opened.answer(asked)\n"
        "except listed.CtxbenchError as error:\n"
        "    print(json.dumps([str(error), opened.answer(asked, type='list').values]))",
        exported(tmp_path / "listed", table, "auto"),
    )
    assert 'type="list"' in error and "Large Pump" in values


def test_two_exports_in_one_process_give_the_librarys_contexts(bundle, table, tmp_path):
    sql = '{"sql": "SELECT name FROM parts WHERE price > 50"}'
    other = exported(tmp_path / "my-parts", table, "auto")
    found = run(
        "import bundle, my_parts, dataclasses\n"
        f"both = bundle.open(), my_parts.open(ask=lambda request: {sql!r})\n"
        f"contexts = [dataclasses.asdict(each.context(asked)) for each in both for asked in {QUESTIONS}]\n"
        f"own = my_parts.open().answer({QUESTIONS[1]!r}, type='number')\n"
        "print(json.dumps([contexts, own.by, own.text]))",
        bundle,
        other,
    )
    both = [open_strategy(name, table, cache=tmp_path, ask=lambda _: sql) for name in ("lookup", "auto")]
    wanted = [asdict(each.context(question)) for each in both for question in QUESTIONS]
    assert found == [json.loads(json.dumps(wanted)), "strategy", "5.75"]


def test_it_declares_only_what_it_uses_and_holds_no_path_of_this_machine(bundle, table):
    required = " ".join(tomllib.loads((bundle / "pyproject.toml").read_text())["project"]["dependencies"])
    assert re.search(r"rapidfuzz>=[\d.]+,<\d", required)
    assert not [
        name for name in ("numpy", "pyarrow", "httpx", "mcp", "litellm", "sqlglot") if name in required
    ]
    for place in (table.parent, bundle.parent, Path(__file__).parents[2], sys.prefix):
        assert not [file for file, held in contents(bundle).items() if str(place).encode() in held]


def test_newer_data_is_indexed_in_the_cache_and_the_package_is_only_read(bundle, tmp_path):
    before, newer = contents(bundle), tmp_path / "parts.csv"
    found = run(
        "import bundle, pathlib\n"
        "texts = []\n"
        "for price in ('91.00', '92.00'):\n"
        f"    pathlib.Path({str(newer)!r}).write_text({TABLE!r}.replace('80.00', price))\n"
        f"    opened = bundle.open(data={str(newer)!r}, cache={str(tmp_path / 'cache')!r})\n"
        "    texts.append(opened.context('large pump').text)\n"
        "print(json.dumps([*texts, bundle.open().context('large pump').text]))",
        bundle,
    )
    assert [text.rpartition("price: ")[2] for text in found] == ["91.00", "92.00", "80.00"]
    assert contents(bundle) == before


def test_a_real_mcp_client_gets_a_context(bundle, table, tmp_path):
    code = "import runpy; sys.argv[1:] = ['mcp']; runpy.run_module('bundle', run_name='__main__')"

    async def call():
        async with Client(StdioServerParameters(command=sys.executable, args=alone(code, bundle))) as client:
            asked = [{"question": QUESTIONS[0]}, {"question": "pump", "asked_at": "soon"}]
            return await client.list_tools(), [await client.call_tool("context", each) for each in asked]

    listed, (good, bad) = asyncio.run(call())
    assert [tool.name for tool in listed.tools] == ["context"]
    assert good.content[0].text == open_strategy("lookup", table, cache=tmp_path).context(QUESTIONS[0]).text
    assert bad.is_error and "asked_at" in bad.content[0].text


def test_the_pick_is_exported_with_its_settings_and_sends_the_request_that_was_measured(project):
    project.write("parts.csv", TABLE)
    project.write("tasks.csv", "Question,Answer\nWhat colour is the Large Pump?,blue\n")
    project.write("prompts/question.txt", "Ours: $context\nAsked: $question")
    with ScriptedServer(lambda body: '<think>red?</think>{"answer": "blue"}') as model:
        project.study(
            {"data": "parts.csv", "tasks": "tasks.csv"},
            strategies=[{"keyword": {"context_budget": [25]}}],
            models={"small": served(model, max_output=77)},
            prompts="prompts",
        )
        project.ctxbench("run")
        measured = model.requests[-1]
        project.ctxbench("export", "picked")
        found = run(
            f"import picked; opened = picked.open(base_url='{model.url}/v1/', model='scripted')\n"
            "answer = opened.answer('What colour is the Large Pump?')\n"
            "print(json.dumps([answer.by, answer.text]))",
            project.path / "picked",
        )
    assert found == ["model", "blue"]
    assert model.requests[-1] is not measured and model.requests[-1]["max_tokens"] == 77
    for part in ("messages", "response_format", "temperature", "model"):
        assert model.requests[-1][part] == measured[part]
    manifest = json.loads((project.path / "picked/src/picked/_files/export.json").read_text())
    assert manifest["context_budget"] == 25


def test_a_plug_in_brings_its_modules_files_and_settings_but_no_key(table, tmp_path, monkeypatch):
    (tmp_path / "wording").mkdir()
    for name, text in {
        "my-plug.py": PLUG_IN,
        "greeting.txt": "hello",
        "api_key.txt": "not for export",
        "wording/__init__.py": "from .case import shout",
        "wording/case.py": "shout = str.upper",
        "wording/marks.py": "MARK = '!'  # sk-written-in-code",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    folder = exported(tmp_path / "loud", table, "my-plug.py:Loud", "times=3")
    assert run("import loud; print(json.dumps(loud.open().context('?').text))", folder) == "HELLO!!!"
    assert not list(folder.rglob("api_key.txt"))
    monkeypatch.setenv("SERVICE_API_KEY", "sk-written-in-code")
    with pytest.raises(CtxbenchError, match=r"is written in .*marks\.py"):
        exported(tmp_path / "loud", table, "my-plug.py:Loud")


def test_only_an_earlier_exports_own_files_are_written_over(table, tmp_path):
    (mine := tmp_path / "handwritten").mkdir()
    (mine / "README.md").write_text("Mine")
    with pytest.raises(CtxbenchError, match="not an earlier export"):
        exported(mine, table, "none")
    assert contents(mine) == {mine / "README.md": b"Mine"}
    folder = exported(tmp_path / "before", table, "none").rename(tmp_path / "after")
    (folder / "notes.txt").write_text("Mine")
    with pytest.raises(CtxbenchError, match="not data that ctxbench reads"):
        exported(folder, Path(__file__), "none")
    assert [each.name for each in (folder / "src").iterdir()] == ["before"]
    exported(folder, table, "none")
    assert [each.name for each in (folder / "src").iterdir()] == ["after"]
    assert (folder / "notes.txt").exists()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["after", "handwritten"]


@pytest.mark.parametrize(
    ("folder", "strategy", "message"),
    [
        ("fine", "oracle", "only in a study"),
        ("fine", "lokup", "Did you mean `lookup`"),
        ("fine", "http://127.0.0.1:1/search", "is a service"),
        ("2024", "lookup", "cannot import `2024`"),
        ("json", "lookup", "already the name"),
        ("tiktoken", "lookup", "already the name"),
    ],
)
def test_refusals_write_nothing(table, tmp_path, folder, strategy, message):
    with pytest.raises(CtxbenchError, match=message):
        exported(tmp_path / folder, table, strategy)
    assert not list(tmp_path.iterdir())


def test_settings_hold_neither_a_key_nor_a_path_of_this_machine(tmp_path):
    check_settings({"sort_key": "last_updated_at", "separator": "/", "top_k": 3})
    with pytest.raises(CtxbenchError, match="`api_key` looks like a key"):
        check_settings({"client": {"api_key": "sk-0123456789abcdef"}})
    with pytest.raises(CtxbenchError, match="`words` is a path of this machine"):
        check_settings({"words": [str(tmp_path)]})


def test_a_servers_refusal_is_told_without_the_key():
    with (
        ScriptedServer(lambda body: Say("sk-0123456789 is not valid", status=401)) as model,
        pytest.raises(CtxbenchError, match=r"status 401: .*\[key\] is not valid"),
    ):
        ask_at(f"{model.url}/v1", "scripted", "sk-0123456789", 30)({"messages": [{"content": "?"}]})


@pytest.mark.parametrize("name", REPLACED)
def test_each_function_that_downloads_is_still_there_to_replace(name):
    (modules := Modules()).add(name)
    module = modules.found[name]
    assert {node.name for node in module.tree.body if is_replaced(module, node)} == set(REPLACED[name])
    assert "huggingface_hub" not in modules.third_party


def test_a_reply_that_is_cut_off_is_no_answer(bundle):
    with ScriptedServer(lambda body: Say("It is bl", cut_off=True)) as model:
        errors = run(
            f"""import bundle; errors = []
for how in ({{"base_url": "{model.url}/v1"}}, {{"ask": lambda body: '{{"answer": "bl'}}):
    try: bundle.open(**how).answer("What colour is the Large Pump?")
    except bundle.CtxbenchError as error: errors.append(str(error))
print(json.dumps(errors))""",
            bundle,
        )
    assert ["cut off" in error for error in errors] == [True, True]


def test_a_local_model_is_asked_through_no_proxy(monkeypatch):
    with ScriptedServer(lambda body: "Here.") as model, ScriptedServer(lambda body: "Proxied.") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask_at(f"{model.url}/v1", "scripted", None, 30)({"messages": [{"content": "?"}]}) == "Here."
    assert not proxy.calls


def test_a_model_keeps_its_sampling_and_its_room_to_think():
    model = Model(litellm="openai/m", thinking="low", params={"top_p": 0.5, "num_thread": 1})
    found = request_settings(model, 300)
    assert (found["max_tokens"], found["sampling"]) == (256 + 2048, {"top_p": 0.5})
