"""Does the cap hold? Eight callers in four processes spend a budget to its end, amid faults and kills.

    python tests/benchmarks/budget_trials.py [--trials 100] [--seed 0]

The judge is the scripted endpoint's own bill. A seed fixes the cap, the models, and the sequence of faults.
How the callers interleave is left to the machine.

The calls go to five kinds of endpoint, whole and streamed. The endpoint bills half of them at close to their
reservation. Its faults include filtered replies, and thinking that it bills but does not show.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from multiprocessing.connection import Connection
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmark_partitions.models import USUAL_OUTPUT, Model
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.moving import move_to_postgres
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_tasks.data.chat import Request, Stopped
from scripted import Json, Say, ScriptedServer, Tokens, reply_limit

PROCESSES, THREADS, KILLS = 4, 2, 3
PRICE = {"input": 1, "cached_input": "0.1", "cache_write": "1.25", "output": 2}
ROUTES = [
    *[("openai", "/v1"), ("anthropic", ""), ("openrouter", "/api/v1"), ("ollama", "")],
    ("openai", "/v1beta/openai"),  # Gemini's, which counts thinking only in the total, and no cache writes
]
FAULTS = {
    "replied": (12, Say(delay=0.02)),
    "thought unseen": (4, Say(delay=0.02)),
    "thought to the limit": (1, Say("", cut_off=True)),
    "filtered": (1, Say(filtered=True)),
    "throttled": (3, Say(status=429, headers={"Retry-After": "0"})),
    "timed out": (1, Say(delay=60)),
    "missing usage": (2, Say(missing_usage=True)),
    "billed 500": (1, Say(status=500, billed=True)),
    "hung up": (1, Say(hang_up=True)),
}

# A fork takes milliseconds, where a new interpreter would spend seconds importing LiteLLM.
_FORK = multiprocessing.get_context("fork")


class Faults:
    """The endpoint's script. Half its calls cost all that they could: a token a byte, at the top rate."""

    def __init__(self, seed: int) -> None:
        self._rng, self._turn = random.Random(seed), threading.Lock()
        self.counts = Counter[str]()

    def __call__(self, body: Json) -> Say:
        most = len(str(body["messages"]).encode()) + 1000, reply_limit(body) or 10**6
        with self._turn:
            (fault,) = self._rng.choices(list(FAULTS), [weight for weight, _ in FAULTS.values()])
            self.counts[f"endpoint: {fault}"] += 1
            dearest = self._rng.random() < 0.5
            prompt, completion = most if dearest else (self._rng.randint(1, limit) for limit in most)
        cache = 0 if "options" in body else prompt  # Ollama reports none
        usage = Tokens(prompt, completion, cached=0 if dearest else cache // 2, written=cache * dearest)
        if fault.startswith("thought"):
            usage = replace(usage, completion=most[1], reasoning=most[1] - 1)
        return replace(FAULTS[fault][1], usage=usage)


def _model(url: str, route: tuple[str, str], stream: bool, max_output: int = 100) -> Model:
    where = {"litellm": f"{route[0]}/m", "base_url": url + route[1]}
    return Model.model_validate(
        {**where, "price": PRICE, "stream": stream, "max_output": max_output, "timeout": 0.3}
    )


def _request(owner: str) -> Request:
    return Request(({"role": "user", "content": "é" * random.Random(owner).randint(1, 2000)},))


def _spend(start: Connection, folder: Path, cap: Decimal, model: Model) -> None:
    """Is told whose attempts to make, so that it can take over from a process that was killed."""
    seat = start.recv()
    with closing(Ledger(folder, cap)) as ledger, ThreadPoolExecutor(THREADS) as threads:
        gateway = Gateway(ledger, {"m": model}, lambda said: None, lambda wait: time.sleep(wait / 1000))
        endpoint = gateway.endpoint("m", None)

        def caller(thread: int) -> None:
            for number in itertools.count():
                owner = f"{seat}-{thread}-{number}"
                try:
                    Meter(gateway, endpoint, Owner(owner)).call("answer", _request(owner))
                except Stopped as stopped:
                    if stopped.resumable:
                        assert "Raise `budget.usd`" in stopped.reason, stopped
                        return

        list(threads.map(caller, range(THREADS)))


def _play(rng: random.Random, server: ScriptedServer, folder: Path, cap: Decimal) -> int:
    """Returns how many processes were killed."""
    # A fork must copy no lock that the last server's threads hold. LiteLLM's own are idle.
    while sum(not thread.name.startswith("litellm") for thread in threading.enumerate()) > 1:
        time.sleep(0.01)
    waiting = []
    for _ in range(PROCESSES + KILLS):
        max_output = rng.choice([USUAL_OUTPUT, rng.randint(50, 3000)])  # the first grows once a model thinks
        model = _model(server.url, rng.choice(ROUTES), rng.random() < 0.5, max_output)
        theirs, start = _FORK.Pipe(duplex=False)
        process = _FORK.Process(target=_spend, args=(theirs, folder, cap, model), daemon=True)
        process.start()
        waiting.append((process, start))
    seats, kills = {}, 0
    with server:
        for seat in range(PROCESSES):
            seats[seat], start = waiting.pop()
            start.send(seat)
        for _ in range(KILLS):
            calls = server.calls + rng.randint(1, 8)
            while server.calls < calls and any(each.is_alive() for each in seats.values()):
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.03))
            seat = rng.randrange(PROCESSES)
            seats[seat].kill()
            seats[seat].join()
            assert seats[seat].exitcode in (0, -9)
            kills += seats[seat].exitcode == -9
            seats[seat], start = waiting.pop()
            start.send(seat)
        for process in seats.values():
            process.join(120)
            assert process.exitcode == 0, "a caller failed or hung"
    return kills


def trial(seed: int, postgres: str | None) -> tuple[Decimal, Counter[str]]:
    """Returns the endpoint's bill as a share of the cap, and what happened."""
    rng, faults = random.Random(seed), Faults(seed)
    cap, server = Decimal(rng.randint(20, 300)) / 1000, ScriptedServer(faults)
    with tempfile.TemporaryDirectory() as folder:
        if postgres:
            move_to_postgres(Path(folder, "ledger"), postgres)
        kills = _play(rng, server, Path(folder, "ledger"), cap)
        with closing(Ledger(Path(folder, "ledger"), cap)) as ledger:
            calls, spent = list(ledger.calls.ended(None, None)), ledger.calls.spent()
    assert server.bill <= Decimal(spent) / 10**9 <= cap, f"seed {seed}: {server.bill=}, {spent=}, {cap=}"
    booked = sum(call["charged"] + (call["withheld"] or 0) for call in calls)
    assert booked == spent, f"seed {seed}: the calls do not add up"
    assert server.calls <= len(calls), f"seed {seed}: a request is not in the ledger"
    states = Counter(f"ledger: {call['state']}" for call in calls)
    return server.bill / cap, faults.counts + states + Counter(kills=kills)


def _warm_up() -> None:
    """Makes LiteLLM do its late imports before the forks."""
    with ScriptedServer() as server, tempfile.TemporaryDirectory() as folder:
        for route, stream in itertools.product(ROUTES, (False, True)):
            with closing(Ledger(Path(folder, "ledger"), Decimal(1))) as ledger:
                model = _model(server.url, route, stream).model_copy(update={"timeout": 60})
                gateway = Gateway(ledger, {"m": model}, print)
                with closing(gateway.endpoint("m", None)) as endpoint:
                    Meter(gateway, endpoint, Owner(f"{route}-{stream}")).call("setup", _request(""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", metavar="URL", help="Keep the ledgers there, and not in SQLite.")
    given = parser.parse_args()
    _warm_up()
    warming = sum(os.times()[:4])
    results = [trial(seed, given.postgres) for seed in range(given.seed, given.seed + given.trials)]
    shares = sorted(share for share, _ in results)
    print(f"The cap held in {len(shares)} trials.")
    print(f"The bill's share of the cap: median {shares[len(shares) // 2]:.1%}, highest {shares[-1]:.1%}.")
    print(f"They took {sum(os.times()[:4]):,.0f} CPU seconds, of which {warming:,.0f} went on starting.")
    for event, count in sorted(sum((counts for _, counts in results), Counter[str]()).items()):
        print(f"{count:7,} {event}")


if __name__ == "__main__":
    main()
