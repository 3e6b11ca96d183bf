"""Keys go to their own endpoint and nowhere else, and nothing but that endpoint is contacted."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from pydantic import ValidationError

from benchmark_partitions.models import Model
from benchmark_resources.secrets import Redactor, load_keys
from resources.rig import PATHS, Rig, every_provider, question, whole_and_streamed
from scripted import Say, ScriptedServer

KEY = "made-up/0123456789abcdef"
USUAL = ["OPENAI", "ANTHROPIC", "OPENROUTER", "OR", "OLLAMA", "AZURE", "AZURE_OPENAI", "GROQ", "DEEPSEEK"]


@whole_and_streamed
@every_provider
def test_a_key_that_the_endpoint_repeats_is_kept_nowhere(
    rig: Rig,
    provider: str,
    stream: bool,
    monkeypatch: pytest.MonkeyPatch,
    caplog: pytest.LogCaptureFixture,
    capfd: pytest.CaptureFixture[str],
) -> None:
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MINE", KEY)
    says = [Say(f"slow down, {KEY}", status=429), Say(KEY * 2, model=KEY), Say(f"bad {KEY}", status=401)]
    rig.open(*says, provider=provider, stream=stream, api_key_env="MINE")
    shown = [
        rig.ask(question(f"My notes say {KEY}")),
        rig.refusal(),
        rig.said,
        caplog.text,
        capfd.readouterr(),
    ]
    assert KEY in str(rig.server.visits[-1].headers)
    assert "bad [key]" in str(shown)
    assert KEY not in str(shown)
    stored = b"".join(file.read_bytes() for file in rig.folder.rglob("ledger.sqlite*"))
    assert b"[key]" in stored
    assert KEY.encode() not in stored


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"{KEY}…"])
def test_a_key_that_cannot_be_sent_is_not_quoted(rig: Rig, key: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MINE", key)
    rig.open(api_key_env="MINE")
    reason = rig.refusal().reason
    assert reason.startswith("MINE holds characters")
    assert KEY not in reason


@pytest.mark.parametrize("provider", [*PATHS, "azure", "groq", "deepseek", "hosted_vllm", "llamafile"])
def test_a_providers_usual_key_never_goes_to_another_address(
    rig: Rig, provider: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    for name in (*(f"{name}_API_KEY" for name in USUAL), "ANTHROPIC_AUTH_TOKEN", "AZURE_AD_TOKEN"):
        monkeypatch.setenv(name, KEY)
    rig.open(provider=provider)
    rig.ask()
    assert KEY not in str([rig.server.visits, rig.server.requests])


def test_the_usual_key_goes_to_the_providers_own_address(rig: Rig, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OPENAI_BASE_URL", f"{rig.server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "*")
    rig.open(KEY, base_url=None)
    assert rig.ask().text == "[key]"
    assert rig.server.visits[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_server_on_loopback_is_not_reached_through_a_proxy(
    rig: Rig, monkeypatch: pytest.MonkeyPatch
) -> None:
    with ScriptedServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        rig.open()
        rig.ask()
    assert (proxy.visits, rig.server.calls) == ([], 1)


def test_the_environment_wins_over_a_dot_env(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(os, "environ", {"FIRST": "exported"})
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfSECOND='a${b}c'\r\nFIRST=filed\r\n")
    load_keys(tmp_path, tmp_path / "absent")
    assert dict(os.environ) == {"FIRST": "exported", "SECOND": "a${b}c"}


def test_values_that_are_not_keys_are_left_in_replies(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SORT_KEY", "stop_name")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    assert Redactor()("stop_name: none") == "stop_name: none"


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key_env": KEY},
        {"base_url": "http://me:secret@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?key=secret"},
        {"params": {"api_key": KEY}},
        {"params": {"extra_headers": {"X-Api-Key": KEY}}},
        {"params": {"num_retries": 3}},
        {"params": {"extra_body": {"max_tokens": 9999}}},
        {"params": {"n": 2}},
    ],
)
def test_a_study_holds_no_key_and_no_way_round_the_ledger(settings: dict[str, Any]) -> None:
    with pytest.raises(ValidationError):
        Model.model_validate({"litellm": "openai/m", **settings})


# The hook notes each attempt to look up or connect to anything but the scripted server, and refuses it.
WATCHED = """
import json, os, sys, threading
from contextlib import ExitStack
from pathlib import Path

contacts = set()

def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = tuple(args[1] if event == "socket.connect" else args)[:2]
        contacts.add(address)
        if address != ("127.0.0.1", server.server_port):
            raise OSError("refused by the test")

from scripted import Say, ScriptedServer
server = ScriptedServer()
sys.addaudithook(watch)
from benchmark_resources.tracing.langfuse_tracer import open_tracer
from resources.rig import PATHS, Rig

open_tracer(print).close()
with server, ExitStack() as stack:
    rig = Rig(Path(), server, stack)
    for provider in PATHS:
        for stream in (False, True):
            name = f"{provider}/llama-3-8b"
            rig.open(Say(missing_usage=True), provider=provider, litellm=name, stream=stream)
            rig.ask(allowance=500)
    sys.modules["litellm"].utils.executor.shutdown()
print(json.dumps([server.url, list(contacts), "langfuse" in sys.modules, "STRAY" in os.environ]))
"""


def test_nothing_but_the_endpoint_is_contacted(tmp_path: Path) -> None:
    (tmp_path / ".env").write_text("STRAY=1")
    clean = {
        name: value for name, value in os.environ.items() if not name.startswith(("LITELLM", "LANGFUSE"))
    }
    clean["PYTHONPATH"] = str(Path(__file__).parents[1])
    run = subprocess.run(
        [sys.executable, "-c", WATCHED], cwd=tmp_path, env=clean, capture_output=True, text=True
    )
    assert run.stderr == ""
    url, contacts, langfuse_loaded, dot_env_read = json.loads(run.stdout)
    assert contacts == [["127.0.0.1", urlsplit(url).port]]
    assert not langfuse_loaded
    assert not dot_env_read
