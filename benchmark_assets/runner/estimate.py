"""What a run would send and cost, worked out from the real prompts without sending any.

The selector is counted as if it took every step, wrote at full length and filled the context budget, and
the judge as if no two replies were alike. Every attempt has an answer call, though its strategy may give
the reply. Answers that are known to be reusable are left out.
"""

import hashlib
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmark_assets.harnesses.openclaw import ADDED_BYTES
from benchmark_assets.runner.cell_process import CellProcess
from benchmark_assets.runner.judge.calibration import calibration_requests
from benchmark_assets.runner.judge.prompt import worst_request
from benchmark_assets.runner.loops import Allowed, allowed_loop, worst_loop
from benchmark_assets.runner.messages import Done, Job, Setup
from benchmark_assets.runner.rehearsal import Rehearsal, Rehearsed, of_a_size
from benchmark_assets.runner.reuse import Archive
from benchmark_assets.runner.scenarios import Due, Remainder, due_in
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_assets.strategies.acting import Bounds
from benchmark_assets.strategies.assisted import filler
from benchmark_assets.strategies.loading import select
from benchmark_assets.strategies.protocol import Strategy
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.endpoints.endpoint import estimated_tokens, stated_window
from benchmark_resources.models.endpoints.prices import most_prompt_tokens, tariff_of
from benchmark_resources.models.endpoints.thinking import expected_to_think, longest_reply, thinking_room
from benchmark_resources.models.gateway import Gateway, Meter, Owner, room_for_reply
from benchmark_tasks.data.chat import Request, Stopped
from benchmark_tasks.suites.folder import StoreEntry
from benchmark_tasks.suites.suite import NA
from benchmark_tasks.suites.variants import base_of


@dataclass
class Building:
    """Calls that prepare. `cost` is in nano-dollars, by our count of tokens and with full-length replies."""

    calls: int = 0
    prompt_tokens: int = 0
    cost: int = 0


@dataclass
class Estimate:
    """`worst` is every call's reservation, in nano-dollars. `sample` is a prompt to probe with.

    `building` covers `builds` stores, and `brief_building` is the part of it that answers no earlier reply.
    `stood_in` counts the stores that were taken to be like another.
    """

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
    builds: int = 0
    building: Building = field(default_factory=Building)
    brief_building: Building = field(default_factory=Building)
    stood_in: int = 0
    by_allowance: bool = False


class _Sizer:
    """Adds one model's calls to an estimate. `added_bytes` is the most that a harness adds to each."""

    def __init__(
        self, work: Workload, name: str, found: Estimate, added_bytes: int = 0, on_device: bool = True
    ) -> None:
        self.model, self._found, self._added = work.study.every_model[name], found, added_bytes
        self._tariff = tariff_of(name, self.model)
        limit = work.study.devices[found.cell.device].context_window if on_device else None
        self._window = stated_window(self.model, limit)
        self._room = thinking_room(self.model) if expected_to_think(self.model) else 0
        self.times = 1

    def _longest(self, prompt_tokens: int) -> int:
        return longest_reply(self.model, self._room, self._window, prompt_tokens)

    def add(self, request: Request, allowance: int | None = None) -> int:
        """Returns the prompt's tokens, or raises `Stopped` for a call that would not be sent."""
        tokens = estimated_tokens(request)
        self._count(request, tokens, room_for_reply(tokens, self._longest(tokens), self._window, allowance))
        return tokens

    def add_building(self, request: Request) -> None:
        tokens, found = self.add(request), self._found
        follows = any(message["role"] == "assistant" for message in request.messages)
        for building in [found.building] if follows else [found.building, found.brief_building]:
            building.calls += self.times
            building.prompt_tokens += self.times * tokens
            building.cost += self.times * self._tariff.ceiling(tokens, self._longest(tokens))

    def add_at_most(self, request: Request) -> None:
        """The real call may be shorter, so it counts even if this one would not fit."""
        tokens = estimated_tokens(request)
        self._count(request, min(tokens, self._window or tokens), self._longest(0))

    def add_allowed(self, first: Request, allowance: int, bounds: Bounds) -> None:
        """A loop that only its allowance ends. Raises `Stopped` if it could not begin."""
        tokens = estimated_tokens(first)
        room_for_reply(tokens, self.model.max_output, self._window, allowance)
        self._add(allowed_loop(tokens, allowance, self._longest(0), bounds))

    def _count(self, request: Request, tokens: int, reply: int) -> None:
        self._add(Allowed(1, tokens, reply, most_prompt_tokens(request) + self._added))

    def _add(self, most: Allowed) -> None:
        found = self._found
        found.calls += self.times * most.calls
        found.prompt_tokens += self.times * most.prompt_tokens
        found.reply_tokens += self.times * most.reply_tokens
        found.worst += self.times * self._tariff.ceiling(most.reserved_tokens, most.reply_tokens)


def _is_light(work: Workload, strategy: str) -> bool:
    """Ours, with nothing to prepare. It takes less time to run than a process takes to start."""
    code = work.strategy(strategy)
    ours = base_of(strategy) not in work.study.plugins and code.needs <= {"evidence"}
    return ours and code.load().prepare is Strategy.prepare


def _unbuilt(setups: Sequence[Setup], scratch: Path) -> int:
    """How many preparations are neither in the home nor counted for an earlier cell."""
    marks = {scratch / f"{each.index.name}.counted" for each in setups if not each.is_prepared}
    new = [mark for mark in marks if not mark.exists()]
    scratch.mkdir(exist_ok=True)
    for mark in new:
        mark.touch()
    return len(new)


class _Chooser:
    """A cell's strategy. One process serves every store, as starting one takes longer than most need."""

    def __init__(self, work: Workload, found: Estimate, selector: _Sizer, scratch: Path) -> None:
        self._work, self._found, self._selector, self._scratch = work, found, selector, scratch
        self._process: CellProcess | None = None

    def open(self, stores: Sequence[StoreEntry]) -> Callable[[Job], Done]:
        """Opens it on the first of the stores. What preparing it asks for is counted for each of them."""
        work, cell, selector, scratch = self._work, self._found.cell, self._selector, self._scratch
        setups = [replace(work.setup(cell.strategy, store, cell), harness=None) for store in stores]
        setup, most = setups[0], selector.model.max_output
        if _is_light(work, cell.strategy):
            (strategy := setup.strategy.load()(**setup.strategy.settings)).open(setup.store, scratch)
            return lambda job: Done(None, select(strategy, job.query))
        sizer = copy(selector)
        # Only a run prepares in the home, since it measures that, within the device's limits.
        if not (setup.selector or setup.is_prepared):
            setup = replace(setup, indexes=scratch)
        if setup.selector:
            sizer.times = _unbuilt(setups, scratch)
            self._found.builds += sizer.times
            if sizer.times or not setup.is_prepared:
                setup = replace(setup, indexes=scratch, selector=Rehearsed(**vars(setup.selector)))
            if sizer.times:
                shutil.rmtree(setup.strategy.index_in(scratch, setup.store), ignore_errors=True)
        preparer = Rehearsal(sizer.add_building, most)
        if self._process:
            self._process.move_to(setup, preparer)
        else:
            self._process = CellProcess(setup, 1, work.study.strategy_timeout, preparer)
        return partial(self._process.run, asker=Rehearsal(selector.add, most))

    def close(self) -> None:
        if self._process:
            self._process.close()


def estimate(
    work: Workload, cell: Cell, ledger: Ledger, limit: int | None, retry_failed: bool, scratch: Path
) -> Estimate:
    """Rehearsed preparations go in `scratch`, so that cells which would share one count it once."""
    found = Estimate(work.name, cell, attempts=sum(1 for _ in work.attempts(cell, limit)))
    if cell.model == NA:
        return found
    answering = _Sizer(work, cell.model, found, ADDED_BYTES if cell.harness == "openclaw" else 0)
    assisted = work.calls_selector(cell.strategy)
    selector = _Sizer(work, work.study.role("selector"), found) if assisted else answering
    judged = work.has_open_tasks(limit)
    judge = _Sizer(work, work.study.role("judge"), found, on_device=False) if judged else answering

    def reused(due: Due, done: Done) -> bool:
        """Whether the run will surely find this attempt's answer stored."""
        attempt, context = due.attempt, done.context
        if not context or context.tools or context.granted or cell.harness == NA:
            return False
        earlier = archive.earlier(attempt, due.anew)
        if work.harness(cell).starts_programs:
            return bool(earlier.selected(hashlib.sha256(context.text.encode()).hexdigest(), []))
        request = attempt.prompt.request(context.text).to_json()
        return any(call["state"] == "replied" and call["request"] == request for call in earlier.calls)

    def size(attempt: Attempt, done: Done, filled: bool, earlier: list[Mapping[str, Any]]) -> None:
        if done.context is None and isinstance(done.result, Stopped):
            if done.result.status == "error":
                found.problem = done.result.reason
            raise done.result
        assert done.context
        if cell.harness == NA:  # a policy has made all its calls by now
            found.sample = found.sample or attempt.prompt.request(done.context.text)
            return
        request = attempt.prompt.request(filler(attempt.query.token_limit) if filled else done.context.text)
        request, context = replace(request, tools=done.context.tools), done.context
        bounds = work.strategy(cell.strategy).bounds
        if bounds.by_allowance and attempt.allowance:
            answering.add_allowed(request, attempt.allowance, bounds)
            found.by_allowance = True
        elif attempt.workspace or context.tools or context.granted:
            requests, said = worst_loop(request, context, earlier, answering.model.max_output, bounds)
            earlier += said
            for each in requests:
                answering.add_at_most(each)
        else:
            answering.add(request, attempt.allowance)
        found.sample = found.sample or request
        if attempt.task.type == "open":
            with suppress(Stopped):
                judge.add(worst_request(attempt.task, answering.model.max_output))

    archive = Archive(work, cell, ledger, retry_failed)
    repeats: dict[StoreEntry, dict[str, list[Remainder]]] = defaultdict(lambda: defaultdict(list))
    for left in due_in(work, cell, ledger, limit, retry_failed):
        first = left.due[0].attempt
        if first.task.unreadable:
            found.not_sent += 1
        else:
            repeats[first.store][first.task.id].append(left)
    # A plug-in need not keep to the context budget, so no other store's context can stand for its own.
    exact = cell.base in work.study.plugins or _is_light(work, cell.strategy)
    with closing(_Chooser(work, found, selector, scratch)) as chooser:
        for stores in [[store] for store in repeats] if exact else of_a_size(repeats, work.folder):
            found.stood_in += len(stores) - 1
            chosen = chooser.open(stores)
            for alike in (alike for store in stores for alike in repeats[store].values()):
                left = alike[0]
                earlier: list[Mapping[str, Any]] = []
                for at, attempt in enumerate([*left.finished, *(each.attempt for each in left.due)]):
                    # What is finished costs nothing, but lengthens what follows it.
                    times = len(alike) if at >= len(left.finished) else 0
                    answering.times = selector.times = judge.times = times
                    try:
                        done, filled = chosen(attempt.job(0)), assisted or len(stores) > 1
                        if not (filled or attempt.workspace):
                            times -= sum(reused(each.due[0], done) for each in alike)
                            answering.times = judge.times = times
                        size(attempt, done, filled, earlier)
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
