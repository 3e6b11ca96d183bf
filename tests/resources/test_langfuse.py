"""The real SDK, against a receiver on loopback."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pytest

from benchmark_resources.tracing.langfuse_tracer import open_tracer
from benchmark_resources.tracing.protocol import Tracer
from langfuse_receiver import LangfuseReceiver
from resources.rig import Rig, dead_address, question
from scripted import Say, Tokens

CELL = {"model": "m", "strategy": "lookup", "harness": "direct", "device": "local"}
ABOUT = {"attempt_id": "a1", "suite": "buses", "task_id": "t1", "cell": "__".join(CELL.values()), **CELL}


@pytest.fixture
def receiver(monkeypatch: pytest.MonkeyPatch) -> Iterator[LangfuseReceiver]:
    for name in [name for name in os.environ if name.startswith("LANGFUSE_")]:
        monkeypatch.delenv(name)
    with LangfuseReceiver() as listening:
        for name, value in listening.environment.items():
            monkeypatch.setenv(name, value)
        yield listening


def attempt(rig: Rig, tracer: Tracer) -> dict[str, Any]:
    """Makes the calls to the tracer that the runner does."""
    trace = tracer.attempt("Is it raining?", ABOUT)
    reply = rig.ask(question(), trace=trace)
    row = {"status": "answered", "reason": None, "reply": reply.text, "trace_id": trace.id}
    trace.end(row)
    return {**row, "score": 1.0, "finished_at": "2026-01-02T03:04:05.678+00:00"}


def test_an_attempt_is_a_trace_with_its_calls_and_its_grade(rig: Rig, receiver: LangfuseReceiver) -> None:
    usage = Tokens(prompt=1000, cached=900, completion=977, reasoning=768)
    rig.open(Say("busy", status=429), Say("yes", usage, model="m-2026"), max_output=1000)
    with closing(open_tracer(rig.said.append)) as tracer:
        row = attempt(rig, tracer)
        tracer.score(row)
    refused, answered, root = receiver.spans
    assert {span.trace_id for span in receiver.spans} == {row["trace_id"]}
    assert [span.parent_id for span in receiver.spans] == [root.id, root.id, ""]
    assert (root.attributes["input"], root.attributes["output"]) == ("Is it raining?", "yes")
    assert root.attributes["langfuse.trace.name"] == "buses/t1"
    assert "strategy:lookup" in answered.attributes["langfuse.trace.tags"]
    assert (refused.attributes["level"], "usage_details" in refused.attributes) == ("ERROR", False)
    generation = answered.attributes
    assert (answered.name, generation["type"], generation["model.name"]) == ("answer", "generation", "m-2026")
    assert json.loads(generation["input"]) == rig.server.requests[1]["messages"]
    assert json.loads(generation["cost_details"]) == {"total": 0.002144}
    assert json.loads(generation["usage_details"]) == {
        "input": 100,
        "input_cached_tokens": 900,
        "output": 209,
        "output_reasoning_tokens": 768,
        "total": 1977,
    }
    (score,) = receiver.scores.values()
    assert (score["traceId"], score["name"], score["value"]) == (row["trace_id"], "grade", 1)
    assert not [message for message in rig.said if "Langfuse" in message]


def test_a_later_run_replaces_scores_and_still_traces(rig: Rig, receiver: LangfuseReceiver) -> None:
    rig.open()
    with closing(open_tracer(rig.said.append)) as tracer:
        tracer.score(first := attempt(rig, tracer))
    with closing(open_tracer(rig.said.append)) as tracer:
        tracer.score({**first, "score": 0.0})
        tracer.score({**first, "trace_id": None})
        tracer.score(second := attempt(rig, tracer))
    values = [(score["traceId"], score["value"]) for score in receiver.scores.values()]
    assert values == [(first["trace_id"], 0), (second["trace_id"], 1)]
    assert len(receiver.spans) == 4


def test_no_key_reaches_a_trace(
    rig: Rig, receiver: LangfuseReceiver, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("MINE", key := "made-up-0123456789")
    rig.open(Say(f"not now, {key}", status=429), f"{key} {receiver.secret_key}", api_key_env="MINE")
    with closing(open_tracer(rig.said.append)) as tracer:
        attempt(rig, tracer)
    assert "[key] [key]" in str(receiver.spans)
    assert key not in str(receiver.spans)


@pytest.mark.parametrize("fault", ["down", "wrong key"])
def test_a_fault_is_told_once_and_the_run_goes_on(
    rig: Rig,
    receiver: LangfuseReceiver,
    fault: str,
    monkeypatch: pytest.MonkeyPatch,
    capfd: pytest.CaptureFixture[str],
) -> None:
    rig.open()
    monkeypatch.setenv("LANGFUSE_TIMEOUT", "1")
    with dead_address() as address:
        monkeypatch.setenv(
            *(("LANGFUSE_BASE_URL", address) if fault == "down" else ("LANGFUSE_SECRET_KEY", "x"))
        )
        with closing(open_tracer(rig.said.append)) as tracer:
            attempt(rig, tracer)
        assert len(rig.said) == 1
        with closing(open_tracer(rig.said.append)) as tracer:
            row = attempt(rig, tracer)
            for _ in range(1000):
                tracer.score(row)
            assert attempt(rig, tracer)["trace_id"] is None
    assert ["is not taking data" in message for message in rig.said] == [True, True]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("missing", ["LANGFUSE_BASE_URL", "LANGFUSE_SECRET_KEY"])
@pytest.mark.usefixtures("receiver")
def test_half_a_configuration_is_off_and_says_why(missing: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv(missing)
    said: list[str] = []
    assert type(open_tracer(said.append)) is Tracer
    assert said == [f"Langfuse is off. To turn it on, also set {missing}."]
