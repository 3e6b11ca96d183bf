"""The CPU time and memory of the gateway and ledger, on paid calls to an instant endpoint.

python tests/benchmarks/gateway_cost.py [CALLS]
"""

import sys
import tempfile
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmark_partitions.models import Model
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from resources.rig import PRICE, SCHEMA, question
from scripted import ScriptedServer

STRETCHES = 5


def measure(gateway: Gateway, calls: int) -> None:
    """Counts the calling thread's time, which leaves out the endpoint's."""
    stretch = calls // STRETCHES
    with closing(gateway.endpoint("m", None)) as endpoint:
        Meter(gateway, endpoint, Owner("first")).call("setup", question())
        for done in range(stretch, calls + 1, stretch):
            started = time.thread_time()
            for number in range(done - stretch, done):
                asked = question(f"{number}: " + "Which stop is next? " * 50, SCHEMA)
                Meter(gateway, endpoint, Owner(str(number))).call("answer", asked)
            each, memory = (time.thread_time() - started) / stretch, psutil.Process().memory_info().rss
            print(f"{done:7,} calls  {each * 1000:.1f} ms of CPU each  {memory / 2**20:.0f} MB")


def main(calls: int = 20_000) -> None:
    with (
        ScriptedServer(keep=False) as server,
        tempfile.TemporaryDirectory() as folder,
        closing(Ledger(Path(folder, "ledger"), Decimal(1000))) as ledger,
    ):
        model = Model.model_validate({"litellm": "openai/m", "base_url": f"{server.url}/v1", "price": PRICE})
        measure(Gateway(ledger, {"m": model}, print), calls)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
