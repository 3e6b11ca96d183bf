"""What a run would send and cost, worked out from the real prompts without sending any."""

import uuid
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from benchmark_assets.runner.cell import pending
from benchmark_assets.runner.cell_process import CellProcess
from benchmark_assets.runner.messages import Job
from benchmark_assets.runner.retrieval import choose
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.chat import Request, Stopped
from benchmark_resources.endpoints.endpoint import estimated_tokens, stated_window
from benchmark_resources.endpoints.prices import most_prompt_tokens, tariff_of
from benchmark_resources.gateway import Gateway, Meter, Owner, room_for_reply
from benchmark_resources.ledger import Ledger


@dataclass
class Estimate:
    """`worst` is every call's reservation, in nano-dollars. `sample` is a prompt to probe with."""

    suite: str
    cell: Cell
    attempts: int = 0
    calls: int = 0
    not_sent: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    worst: int = 0
    sample: Request | None = None
    problem: str | None = None


def estimate(work: Workload, cell: Cell, ledger: Ledger, limit: int | None, retry_failed: bool) -> Estimate:
    model = work.study.models[cell.model]
    tariff, window = (
        tariff_of(cell.model, model),
        stated_window(model, work.study.devices[cell.device].context_window),
    )
    found = Estimate(work.name, cell, attempts=sum(1 for _ in work.attempts(cell, limit)))

    def size(attempt: Attempt, process: CellProcess) -> tuple[int, int, int] | None:
        done = choose(process, Job(attempt.query))
        if done.context is None:
            found.problem = done.result.reason if isinstance(done.result, Stopped) else None
            return None
        request = attempt.prompt.request(done.context.text)
        try:
            reply = room_for_reply(
                tokens := estimated_tokens(request), model.max_output, window, attempt.allowance
            )
        except Stopped:
            return None
        found.sample = found.sample or request
        return tokens, reply, tariff.ceiling(most_prompt_tokens(request), reply)

    lacking = pending(
        work.attempts(cell, limit), ledger.attempts.standings(work.name, cell.key), retry_failed
    )
    for store, attempts in groupby((attempt for attempt, _ in lacking), lambda each: each.store):
        sizes: dict[str, tuple[int, int, int] | None] = {}
        with closing(
            CellProcess(work.setup(cell.strategy, store), 1, work.study.strategy_timeout)
        ) as process:
            for attempt in attempts:
                if attempt.task.id not in sizes:
                    sizes[attempt.task.id] = size(attempt, process)
                tokens, reply, worst = sizes[attempt.task.id] or (0, 0, 0)
                found.calls += bool(tokens)
                found.not_sent += not tokens
                found.prompt_tokens += tokens
                found.reply_tokens += reply
                found.worst += worst
    return found


def probe(work: Workload, gateway: Gateway, model: str, estimates: Iterable[Estimate]) -> float:
    """Makes one metered call, and returns the seconds that the model's calls would take. Raises `Stopped`.

    The prompt is a real one, of the size nearest the mean, so that the time scales to all the calls.
    """
    sampled = [(each, each.sample) for each in estimates if each.sample]
    calls = sum(each.calls for each, _ in sampled)
    request, window = Request(({"role": "user", "content": "Reply with one word."},)), None
    if sampled:
        mean = sum(each.prompt_tokens for each, _ in sampled) / calls
        nearest, request = min(sampled, key=lambda pair: abs(estimated_tokens(pair[1]) - mean))
        window = work.study.devices[nearest.cell.device].context_window
    with closing(gateway.endpoint(model, window)) as endpoint:
        meter = Meter(gateway, endpoint, Owner(f"probe-{uuid.uuid4().hex}"))
        meter.call("setup", request)
    by_size = sum(each.prompt_tokens for each, _ in sampled) / estimated_tokens(request)
    # A local model's time goes on reading the prompt. A hosted one's goes on the call, whatever its size.
    return (
        meter.model_seconds
        * ((calls + by_size) / 2 if endpoint.model.embedded else calls)
        / endpoint.model.concurrency
    )
