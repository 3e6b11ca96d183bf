"""Download, conversion and the real llama.cpp server, on a model too small to know anything."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from gguf import GGMLQuantizationType as Type
from gguf.quants import dequantize, quantize

from benchmark_partitions.models import Model
from benchmark_resources.models.embedded.quantization import matrix_type, quantized
from benchmark_resources.models.embedded.weights import fingerprint, gguf_file
from benchmark_tasks.data.chat import Request, Tool
from resources.rig import Rig, dead_address, question
from resources.tiny_model import hub, write_model

CHOICE = {"type": "string", "enum": ["A", "B"]}


def converted(folder: Path, model_type: str) -> Path:
    write_model(folder, model_type)
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("HOME", "XDG_CACHE_HOME"):
            patch.setenv(variable, str(folder))
        return gguf_file(Model(embedded=str(folder)), print)


@pytest.fixture(scope="module")
def gguf(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return converted(tmp_path_factory.mktemp("tiny"), "llama")


def test_smollm3_has_a_thinking_switch_tool_calls_and_no_date(rig: Rig) -> None:
    file = str(converted(rig.folder, "smollm3"))

    def prompt(request: Request) -> str:
        """The server's own rendering, under the switch that the last call was sent with."""
        switch = json.loads(rig.calls[-1]["sent"])["chat_template_kwargs"]
        assert rig.endpoint._llama
        body = {"messages": request.messages, "tools": request.functions(), "chat_template_kwargs": switch}
        return str(rig.endpoint._llama._ask("/apply-template", tool_choice="required", **body)["prompt"])

    look = Tool("look", "Looks.", {"type": "object", "properties": {"at": CHOICE}, "required": ["at"]})
    asked = replace(question(), tools=(look,))
    # Random weights call a tool only when they are made to. Token 0 ends the reply.
    forced = {
        "tool_choice": "required",
        "parallel_tool_calls": False,
        "logit_bias": [["<tool_call>\n", 100], [0, 200]],
    }
    rig.open(embedded=file, context_window=2048, params=forced)
    reply = rig.ask(asked)
    assert [(call.name, json.loads(call.arguments).keys()) for call in reply.tool_calls] == [("look", {"at"})]
    result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "grey"}
    said = prompt(replace(asked, messages=(*asked.messages, reply.message(), result)))
    assert '<tool_call>\n{"name": "look", "arguments": {"at": "' in said
    assert said.endswith("grey<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n")
    assert "Today" not in said

    rig.open(embedded=file, context_window=1024, thinking="on", max_output=1)
    rig.ask()
    assert "Mode: /think" in prompt(asked)
    assert prompt(asked).endswith("<|im_start|>assistant\n<think>\n")


def test_q4_k_m_rounds_less_than_q4_0() -> None:
    rows = np.random.default_rng(0).normal(size=(8, 512)).astype(np.float32)
    names = ["token_embd.weight", "blk.0.ffn_down.weight", "blk.4.ffn_down.weight", "blk.0.ffn_up.weight"]
    kinds = [matrix_type("Q4_K_M", name, 512, 36) for name in names]
    assert kinds == [Type.Q6_K, Type.Q6_K, Type.Q4_K, Type.Q4_K]
    six, four = (np.std(dequantize(quantized(rows, kind), kind) - rows) for kind in (Type.Q6_K, Type.Q4_K))
    assert six < four < np.std(dequantize(quantize(rows, Type.Q4_0), Type.Q4_0) - rows)


def test_a_gguf_file_is_served_counted_exactly_and_restarted(rig: Rig, gguf: Path) -> None:
    rig.open(embedded=str(gguf), context_window=256, max_output=56)
    asked = question("a" * 199, CHOICE)
    assert json.loads(rig.ask(asked).text) in CHOICE["enum"]
    assert (rig.calls[0]["prompt_tokens"], rig.calls[0]["charged"]) == (200, 0)
    assert rig.calls[0]["counted_tokens"] == 200
    assert "201 tokens and 56 for the reply" in rig.refusal(question("a" * 200)).reason
    assert len(rig.calls) == 1

    assert rig.endpoint.server
    first = psutil.Process(rig.endpoint.server.child.pid)
    assert {each.laddr[0] for each in first.net_connections()} == {"127.0.0.1"}
    first.kill()
    rig.endpoint.server.child.last_words()
    assert json.loads(rig.ask(asked).text) in CHOICE["enum"]
    second = psutil.Process(rig.endpoint.server.child.pid)
    rig.endpoint.close()
    assert not second.is_running()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "does not exist"), (b"GGUF and then nothing", "whole GGUF")]
)
def test_a_file_that_is_no_model_stops_it(rig: Rig, content: bytes | None, cause: str) -> None:
    file = rig.folder / "model.gguf"
    if content:
        file.write_bytes(content)
    rig.open(embedded=str(file))
    stopped = rig.refusal()
    assert cause in stopped.reason
    assert stopped.resumable


def test_a_family_that_would_convert_to_nonsense_is_refused(
    rig: Rig, monkeypatch: pytest.MonkeyPatch
) -> None:
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(rig.folder))
    (rig.folder / "config.json").write_text('{"model_type": "llama", "vocab_size": 128256}')
    rig.open(embedded=str(rig.folder))
    assert "give a GGUF file or repository" in rig.refusal().reason


def test_weights_on_disk_are_known_by_their_content(tmp_path: Path) -> None:
    for name, content in {"a.gguf": "one", "b.gguf": "one", "c.gguf": "two"}.items():
        (tmp_path / name).write_text(content)
    a, b, c = (fingerprint(Model(embedded=str(tmp_path / f"{name}.gguf"))) for name in "abc")
    assert a == b != c


# The hub's client reads its address once, at import.
FETCH = """
import sys
from benchmark_partitions.models import Model
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_tasks.data.errors import CtxbenchError
for wanted in sys.argv[1:]:
    name, _, file = wanted.partition(":")
    try:
        print(gguf_file(Model(embedded=name, file=file or None), lambda said: None).read_text())
    except CtxbenchError as error:
        print(error)
"""


def fetch(address: str, home: Path, *wanted: str) -> list[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": address, "HOME": str(home), "XDG_CACHE_HOME": str(home), "no_proxy": "*"}
    command = [sys.executable, "-c", FETCH, *wanted]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout.splitlines()


def test_one_file_of_a_repository_is_downloaded_once(tmp_path: Path) -> None:
    files = {"m-Q4_K_M.gguf": b"four", "m-Q8_0.gguf": b"eight", "m-F16.gguf": b"full", "README.md": b"Hi"}
    with hub("me/m-GGUF", files) as (address, downloaded):
        usual, named, unclear, absent = fetch(
            address, tmp_path, "me/m-GGUF", "me/m-GGUF:q4", "me/m-GGUF:Q5", "me/x"
        )
    assert (usual, named, downloaded) == ("eight", "four", ["m-Q8_0.gguf", "m-Q4_K_M.gguf"])
    assert unclear == "me/m-GGUF holds m-Q4_K_M.gguf, m-Q8_0.gguf, m-F16.gguf. Name one with `file`."
    with dead_address() as address:
        cached, unreachable = fetch(address, tmp_path, "me/m-GGUF", "me/x")
    assert cached == "eight"
    for message in (absent, unreachable):
        assert message.startswith("Cannot download me/x (")
        assert "give `embedded` a GGUF file" in message
        assert len(message) < 300
