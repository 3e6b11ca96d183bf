"""Attempts as Langfuse traces, calls as generations and grades as scores. No fault here stops a run.

An attempt that is taken up after a stop gets a new trace, which holds only the calls made from then on.
"""

import json
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langfuse import Langfuse, LangfuseSpan, propagate_attributes
from langfuse.api.core import ApiError
from opentelemetry.sdk.trace import TracerProvider

from benchmark_resources.ledger.calls import NANO
from benchmark_resources.secrets import Redactor
from benchmark_resources.tracing.protocol import Trace, Tracer, Values

# Seconds without tracing after a failure, so that a server that is down slows a run only a little.
REST = 60
SCORES_AT_ONCE = 200

_SDK_LOGS = [logging.getLogger(name) for name in ("langfuse", "opentelemetry")]


def _usage(call: Values) -> dict[str, int] | None:
    """A call's tokens for Langfuse. It adds the kinds up, so cache and reasoning stand apart."""
    if call["prompt_tokens"] is None:
        return None
    read, written = call["cached_tokens"] or 0, call["cache_write_tokens"] or 0
    reasoning = call["reasoning_tokens"] or 0
    apart = {
        "input_cached_tokens": read,
        "input_cache_creation": written,
        "output_reasoning_tokens": reasoning,
    }
    return {
        "input": call["prompt_tokens"] - read - written,
        "output": call["completion_tokens"] - reasoning,
        **{kind: count for kind, count in apart.items() if count},
        "total": call["prompt_tokens"] + call["completion_tokens"],
    }


class _Attempt(Trace):
    def __init__(self, client: Langfuse, question: str, about: Values) -> None:
        self._labels: dict[str, Any] = {
            "trace_name": f"{about['suite']}/{about['task_id']}"[:200],
            "session_id": f"{about['suite']}/{about['cell']}"[:200],
            "tags": [f"{axis}:{about[axis]}" for axis in ("model", "strategy", "harness", "device")],
        }
        with propagate_attributes(**self._labels):
            self._span: LangfuseSpan = client.start_observation(
                name="attempt", input=question, metadata=dict(about)
            )
        self.id = self._span.trace_id

    @contextmanager
    def generation(self, call: Values) -> Iterator[Callable[[Values], None]]:
        with propagate_attributes(**self._labels):
            generation = self._span.start_observation(
                as_type="generation", name=call["stage"], input=json.loads(call["request"])["messages"]
            )

        def finish(settled: Values) -> None:
            generation.update(
                model=settled["served_model"] or settled["model"],
                output=settled["reply"],
                usage_details=_usage(settled),
                cost_details={"total": settled["charged"] / NANO},
                metadata={"cost_known": settled["cost_known"]},
                level="ERROR" if settled["error"] else None,
                status_message=settled["error"],
            )

        try:
            yield finish
        finally:
            generation.end()

    def end(self, row: Values) -> None:
        self._span.update(
            output=row["reply"],
            metadata={"status": row["status"]},
            level="ERROR" if row["status"] == "error" else None if row["status"] == "answered" else "WARNING",
            status_message=row["reason"],
        ).end()


class _Listener(logging.Handler):
    """Hears of failures from the SDK's log, the only place where its background sender tells of them."""

    def __init__(self, failed: Callable[[str], None]) -> None:
        super().__init__(logging.ERROR)
        self._failed = failed

    def emit(self, record: logging.LogRecord) -> None:
        self._failed(record.getMessage())


class LangfuseTracer(Tracer):
    def __init__(self, base_url: str, public_key: str, secret_key: str, say: Callable[[str], None]) -> None:
        self._address, self._say = base_url, say
        self._client = Langfuse(
            base_url=base_url, public_key=public_key, secret_key=secret_key, tracer_provider=TracerProvider()
        )
        self._scores: list[Any] = []
        self._resting_until = 0.0
        self._warned = threading.Lock()
        self._listener = _Listener(self._failed)
        for log in _SDK_LOGS:
            log.addHandler(self._listener)
            log.propagate = False

    def _failed(self, cause: str) -> None:
        self._resting_until = time.monotonic() + REST
        if self._warned.acquire(blocking=False):
            cause = Redactor()(" ".join(cause.split()))[:160].rstrip(".")
            self._say(
                Redactor()(f"Langfuse at {self._address} is not taking data ({cause}). ")
                + "The run goes on, and its results are whole. Check the server and the LANGFUSE_* variables."
            )

    @property
    def _resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def attempt(self, question: str, about: Values) -> Trace:
        return Trace() if self._resting else _Attempt(self._client, question, about)

    def score(self, row: Values) -> None:
        """Queues a score. One with the same ID and time replaces the earlier, so grading again adds none."""
        if row["trace_id"] is None:
            return
        comment = row["status"]
        if row.get("judge"):
            comment += f", judged by {row['judge']}" + " (unreliable)" * (not row["judge_reliable"])
        score = {"name": "grade", "value": row["score"], "dataType": "NUMERIC", "comment": comment}
        if row["score"] is None:
            score |= {"name": "unscored", "value": "no verdict", "dataType": "CATEGORICAL"}
        self._scores.append(
            {
                "id": f"{row['trace_id']}-grade",
                "timestamp": row["finished_at"],
                "traceId": row["trace_id"],
                **score,
                "environment": os.environ.get("LANGFUSE_TRACING_ENVIRONMENT") or "default",
            }
        )
        if len(self._scores) >= SCORES_AT_ONCE:
            self._send_scores()

    def _send_scores(self) -> None:
        """Sends the scores once. The SDK's queue would retry against a dead server, and hold up the exit."""
        batch, self._scores = self._scores, []
        if not batch or self._resting:
            return
        try:
            reply = self._client.api.scores.create(request=batch, request_options={"max_retries": 0})
            if rejected := getattr(reply, "rejected", 0):
                self._failed(f"it rejected {rejected} scores")
        except ApiError as error:
            self._failed(f"status {error.status_code}")
        except Exception as error:  # the SDK raises the types of httpx, json and pydantic
            self._failed(str(error))

    def close(self) -> None:
        """Sends what is left. The SDK cannot restart a key's client, so that is shut down only at exit."""
        self._send_scores()
        self._client.flush()
        for log in _SDK_LOGS:
            log.removeHandler(self._listener)
            log.propagate = True
