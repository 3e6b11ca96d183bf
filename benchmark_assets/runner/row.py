"""Makes an attempt's row: how it ended, what it cost, where it ran and how fast."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from benchmark_assets.harnesses.protocol import ReportedUsage
from benchmark_assets.results.contract import BY_MODEL, BY_STRATEGY, AnswerRow, Placement, Speed, Spending
from benchmark_assets.results.parquet import Row
from benchmark_assets.runner.asking import Metered
from benchmark_assets.runner.messages import Done, Job
from benchmark_assets.runner.station import Station
from benchmark_assets.runner.workload import Attempt
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.devices.hardware import hardware
from benchmark_resources.devices.limiter import OVER_RAM, Limiter
from benchmark_resources.devices.watch import Span
from benchmark_resources.ledger.calls import NANO
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.endpoints.timing import Phase, Timing
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.files import write_text
from benchmark_tasks.suites.suite import Played

# An attempt is warm when the server had at least this share of its first prompt in the cache.
WARM = 0.5

# Of a cell's two models, the row names the one of which less is known.
_SERVERS = ("remote", "named", "embedded")


def placement(limiter: Limiter, endpoint: Endpoint, selector: Endpoint, ending: Stopped) -> Placement:
    device, window = limiter.device, endpoint.window if endpoint.kind else None
    how = {**limiter.how, **({"context_window": "gateway"} if window else {})}
    exceeded = "ram" if OVER_RAM in ending.reason else "context_window"
    return Placement(
        machine=device.machine,
        hardware=hardware(),
        cores_limit=device.cores,
        ram_limit_mb=device.ram,
        context_window=window,
        enforcement="; ".join(f"{limit}: {way}" for limit, way in how.items()) or "no limits",
        model_server=next((kind for kind in _SERVERS if kind in (endpoint.kind, selector.kind)), None),
        exceeded=exceeded if ending.status == "does_not_fit" else None,
    )


def _together(phases: Sequence[Phase | None]) -> tuple[float, float] | tuple[None, None]:
    """Seconds, and tokens a second. A reply of one token has no phase of writing."""
    if not (known := [phase for phase in phases if phase]):
        return None, None
    seconds = sum(phase.seconds for phase in known)
    return seconds, sum(phase.tokens for phase in known) / seconds


def speed(timings: Sequence[Timing | None], span: Span, load_seconds: float | None, alone: bool) -> Speed:
    """`timings` are the answer calls'. If one was replayed, the rest would pass for the whole."""
    known = [timing for timing in timings if timing]
    whole = len(known) == len(timings)
    calls = known if known and whole else [Timing()]
    prefill, decode = _together([each.prefill for each in calls]), _together([each.decode for each in calls])
    cached = calls[0].cached
    return Speed(
        first_token_seconds=calls[0].first_token,
        prefill_seconds=prefill[0],
        decode_seconds=decode[0],
        prefill_tokens_per_second=prefill[1],
        decode_tokens_per_second=decode[1],
        prompt_cache=None if cached is None else "warm" if cached >= WARM else "cold",
        load_seconds=load_seconds or sum(each.loading for each in calls) or None,
        energy_joules=span.joules if alone and whole else None,
        other_cores=span.other_cores,
        busy=span.busy,
    )


def spending(calls: Sequence[Mapping[Any, Any]]) -> Spending:
    """Adds up the billed tokens, unknown if any reply's are, and what every try cost when it was made."""
    replies = [call for call in calls if call["state"] == "replied"]
    billed = [call for call in calls if call["state"] == "replied" or call.get("prompt_tokens") is not None]

    def tokens(name: str) -> int | None:
        counts = [call[name] for call in billed]
        return sum(counts) if counts and None not in counts else None

    def cost(call: Mapping[Any, Any]) -> int:
        return int(
            call["reserved"] if call["charged"] is None else call["charged"] + (call.get("saved") or 0)
        )

    return Spending(
        calls=len(calls),
        calls_unknown=sum(not call["cost_known"] for call in calls),
        prompt_tokens=tokens("prompt_tokens"),
        cached_tokens=tokens("cached_tokens"),
        cache_write_tokens=tokens("cache_write_tokens"),
        completion_tokens=tokens("completion_tokens"),
        reasoning_tokens=tokens("reasoning_tokens"),
        usd=sum(map(cost, calls)) / NANO,
        usd_measured=sum(cost(call) for call in calls if call["cost_known"]) / NANO,
        served_model=replies[-1]["served_model"] if replies else None,
        structured=replies[-1]["structured"] if replies else None,
    )


def _ending(result: Reply | Stopped) -> Stopped:
    if isinstance(result, Stopped):
        return result
    if result.cut_off:
        return Stopped(
            "truncated", "The reply reached its limit: `max_output`, or what the token allowance left."
        )
    return Stopped("answered", "")


def tools_in(context: Context) -> list[str]:
    return [*(tool.name for tool in context.tools), *context.granted]


def keep_context(station: Station, text: str) -> str:
    """Stores what the strategy gave, for the audits to look for in the requests, and returns its hash."""
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    if not (file := station.work.home.context(sha256)).exists():
        write_text(file, station.gateway.redact(text))
    return sha256


def row_of(station: Station, attempt: Attempt, job: Job, calls: Metered, done: Done, span: Span) -> Row:
    work, process, task, meter = station.work, station.process, attempt.task, calls.meter
    assert done.result
    ending, replied = _ending(done.result), isinstance(done.result, Reply)
    overhead = {"choose": calls.overhead["select"], "answer": calls.overhead["answer"]}
    steps = {name: seconds - overhead.get(name, 0) for name, seconds in (done.steps or {}).items()}
    seconds, cpu_seconds = calls.times(done) if replied else (None, None)
    context, alone = done.context, process.lanes == 1  # lanes share one process
    never_chose = done.context is None and ending.resumable
    reply = done.result.text if isinstance(done.result, Reply) else None
    by_strategy = replied and done.by_strategy
    delivery = station.evidence.delivery(task, context, reply if by_strategy else None)
    spent = spending(meter.calls)
    if by_strategy and not meter.calls:  # no call is no tokens, which is not an unknown number of them
        spent = replace(spent, prompt_tokens=0, completion_tokens=0)
    general = AnswerRow(
        **station.about(attempt, meter.owner.round),
        **vars(spent),
        **({} if never_chose else vars(delivery)),
        **vars(process.preparation),
        **vars(placement(station.limiter, station.endpoint, station.selector, ending)),
        **vars(speed(calls.timings, span, station.endpoint.load_seconds, alone) if replied else Speed()),
        question=task.question,
        evidence=list(task.evidence),
        quotes=list(task.quotes),
        status=ending.status,
        reason=station.gateway.redact(ending.reason) or None,
        resumable=ending.resumable,
        reply=reply,
        answered_by=BY_STRATEGY if by_strategy else BY_MODEL if calls.replies and replied else None,
        route=context.route if context else None,
        strategy_answer=list(context.answer or ()) if context else [],
        token_allowance=attempt.allowance,
        seconds=seconds,
        step_seconds=json.dumps(steps),
        peak_rss_mb=span.megabytes if replied else None,
        cpu_seconds=cpu_seconds if alone else None,
        preparation_id=process.setup.preparation_id,
        context_sha256=keep_context(station, context.text) if context else None,
        tools=tools_in(context) if context else [],
        history=job.history,
        scenario=task.scenario or None,
        steps=len(calls.replies) if task.scenario else None,
        harness_account=json.dumps(vars(done.account or ReportedUsage())),
        trace_id=meter.trace.id,
        finished_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        snapshot_sha256=work.manifest.snapshot.sha256,
        store_sha256=attempt.store.sha256,
    )
    effects = None if done.effects is None else [*map(vars, done.effects)]
    played = Played(meter.calls, calls.replies, calls.answered, effects)
    return {**vars(general), **work.suite.measure(task, played)}
