"""What a run would send and cost, worked out from the real prompts without sending any."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmark_assets.harnesses.openclaw import ADDED_BYTES
from benchmark_assets.judge.calibration import calibration_requests
from benchmark_assets.judge.prompt import worst_request
from benchmark_assets.results.validity import with_invalid_as_failed
from benchmark_assets.runner.cell_process import CellProcess
from benchmark_assets.runner.loops import worst_loop
from benchmark_assets.runner.rehearsal import Rehearsal, filler
from benchmark_assets.runner.retrieval import choose
from benchmark_assets.runner.scenarios import Chain, chains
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


class _Sizer:
    """Adds one model's calls to an estimate. `added_bytes` is the most that a harness adds to each."""

    def __init__(self, work: Workload, name: str, found: Estimate, added_bytes: int = 0) -> None:
        self.model, self._found, self._added = work.study.every_model[name], found, added_bytes
        self._tariff = tariff_of(name, self.model)
        self._window = stated_window(self.model, work.study.devices[found.cell.device].context_window)
        self.times = 1

    def add(self, request: Request, allowance: int | None = None) -> None:
        """Raises `Stopped` for a call that would not be sent."""
        tokens = estimated_tokens(request)
        self._count(request, tokens, room_for_reply(tokens, self.model.max_output, self._window, allowance))

    def add_at_most(self, request: Request) -> None:
        """The real call may be shorter, so it counts even if this one would not fit."""
        tokens = estimated_tokens(request)
        self._count(request, min(tokens, self._window or tokens), self.model.max_output)

    def _count(self, request: Request, tokens: int, reply: int) -> None:
        found = self._found
        found.calls += self.times
        found.prompt_tokens += self.times * tokens
        found.reply_tokens += self.times * reply
        found.worst += self.times * self._tariff.ceiling(most_prompt_tokens(request) + self._added, reply)


def estimate(
    work: Workload, cell: Cell, ledger: Ledger, limit: int | None, retry_failed: bool, scratch: Path
) -> Estimate:
    """Rehearsed preparations go in `scratch`, so that cells which would share one count it once."""
    found = Estimate(work.name, cell, attempts=sum(1 for _ in work.attempts(cell, limit)))
    answering = _Sizer(work, cell.model, found, ADDED_BYTES if cell.harness == "openclaw" else 0)
    assisted = work.calls_selector(cell.strategy)
    selector = _Sizer(work, work.study.role("selector"), found) if assisted else answering
    rehearsal = Rehearsal(selector.add, selector.model.max_output)
    preparer = Rehearsal(copy(selector).add, selector.model.max_output)  # once, whatever the repeats

    judge = _Sizer(work, work.study.role("judge"), found) if work.has_open_tasks(limit) else answering

    def size(attempt: Attempt, process: CellProcess, earlier: list[Mapping[str, Any]]) -> None:
        done = choose(process, attempt.job(0), rehearsal)
        if done.context is None and isinstance(done.result, Stopped):
            found.problem = done.result.reason if done.result.status == "error" else None
            raise done.result
        assert done.context
        request = attempt.prompt.request(filler(attempt.query.token_limit) if assisted else done.context.text)
        request, context = replace(request, tools=done.context.tools), done.context
        if attempt.desk or context.tools or context.granted:
            requests, said = worst_loop(request, context, earlier, answering.model.max_output)
            earlier += said
            for each in requests:
                answering.add_at_most(each)
        else:
            answering.add(request, attempt.allowance)
        found.sample = found.sample or request
        if attempt.task.type == "open":
            with suppress(Stopped):
                judge.add(worst_request(attempt.task, answering.model.max_output))

    standings = with_invalid_as_failed(work.home, work.name, ledger.attempts.standings(work.name, cell.key))
    lacking = chains(work.attempts(cell, limit), standings, retry_failed)
    for store, together in groupby(lacking, lambda each: each.lacking[0][0].store):
        repeats: dict[str, list[Chain]] = defaultdict(list)
        for chain in together:
            repeats[chain.lacking[0][0].task.id].append(chain)
        setup = replace(work.setup(cell.strategy, store, cell), harness=None)
        if assisted and not setup.index.exists():
            setup = replace(setup, indexes=scratch)
        with closing(CellProcess(setup, 1, work.study.strategy_timeout, preparer)) as process:
            for alike in repeats.values():
                chain = alike[0]
                earlier: list[Mapping[str, Any]] = []
                for at, attempt in enumerate([*chain.finished, *(each for each, _ in chain.lacking)]):
                    # What is finished costs nothing, but lengthens what follows it.
                    times = len(alike) if at >= len(chain.finished) else 0
                    answering.times = selector.times = judge.times = times
                    try:
                        size(attempt, process, earlier)
                    except Stopped:
                        found.not_sent += times
    return found


def add_calibration(work: Workload, found: Estimate, ledger: Ledger) -> None:
    """A judge is calibrated once, by the first cell that needs it."""
    judge = _Sizer(work, work.study.role("judge"), found)
    for request in calibration_requests(work.study, ledger):
        with suppress(Stopped):
            judge.add(request)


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
