"""One embedded server for several cells, each of which is measured as on a server of its own."""

import sys
from contextlib import closing

import psutil
import pytest

from benchmark_assets.home.experiment import choose
from benchmark_assets.runner.cell import answer_cell
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import cells_of
from benchmark_partitions.models import Model
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.embedded.running import RunningServer
from benchmark_resources.models.embedded.standby import SLACK_MEGABYTES
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from resources.tiny_model import write_model

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="Affinity is Linux's.")]

PLUGINS = """
from benchmark_assets.api import Context, Strategy
class Same(Strategy):
    def select(self, query):
        return Context("the same long context " * 10)
"""


class Looks:
    """Gives two cells with one context their tasks one at a time, as a race does."""

    def __init__(self, work, gateway):
        self._work, self._gateway = work, gateway
        self._cells = {(cell.strategy, cell.device): cell for cell in cells_of(work.study, work.name)}

    def ask(self, strategy, task, device="d"):
        """Returns the attempt's row."""
        work, gateway, cell = self._work, self._gateway, self._cells[strategy, device]
        answer_cell(work, cell, gateway, Tracer(), Progress(print), frozenset([task]))
        return list(gateway.ledger.attempts.history(work.name, cell.key))[-1]


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    write_model(folder := tmp_path_factory.mktemp("tiny"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        return gguf_file(Model(embedded=str(folder)), print)


@pytest.fixture
def servers(monkeypatch):
    started, start = [], RunningServer.__init__

    def noting(self, *arguments):
        start(self, *arguments)
        started.append(self)

    monkeypatch.setattr(RunningServer, "__init__", noting)
    return started


@pytest.fixture
def looks(project, gguf, servers):
    project.write("same.py", PLUGINS)
    project.write("tasks.csv", "id,type,question,answer\na,boolean,Is it?,yes\nb,boolean,Is it not?,no\n")
    project.study(
        {"tasks": "tasks.csv", "scales": [250]},
        models={"m": {"embedded": str(gguf), "context_window": 1024, "max_output": 8}},
        plugins={"one": "same.py:Same", "two": "same.py:Same"},
        strategies=["one", "two"],
        devices={"d": {"cores": 1, "ram": "1GB"}, "other": {"cores": 1, "ram": "2GB"}},
    )
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    study, home = experiment.study, experiment.home
    home.create()
    suite, folder = study.suites["records"], home.suite("records")
    folder.capture(suite)
    folder.promote(suite)
    folder.build(suite, study.seed)
    with (
        closing(Ledger(home.ledger, study.budget.usd)) as ledger,
        closing(Gateway(ledger, study.every_model, print)) as gateway,
    ):
        yield Looks(Workload(experiment, "records", ledger), gateway)
        caches = gateway.standby.caches
    assert not caches.exists()
    assert not any(psutil.pid_exists(each.child.pid) for each in servers)


def test_cells_share_a_server_and_each_has_only_its_own_cache(looks, servers):
    first, second = looks.ask("one", "a"), looks.ask("two", "a")
    assert first["cached_tokens"] == second["cached_tokens"] == 0
    assert first["reply"] == second["reply"] and first["load_seconds"] == second["load_seconds"] > 0
    assert second["peak_rss_mb"] == pytest.approx(first["peak_rss_mb"], abs=SLACK_MEGABYTES)
    assert looks.ask("one", "b")["prompt_cache"] == "warm"
    assert len(servers) == 1

    assert looks.ask("two", "a", device="other")["cached_tokens"] == 0
    assert len(servers) == 2 and not servers[0].child.alive()


def test_a_server_that_another_cell_made_larger_is_replaced(looks, servers, monkeypatch):
    def grown(server):
        return server.loaded_megabytes + 2 * SLACK_MEGABYTES if hasattr(server, "loaded_megabytes") else 100

    monkeypatch.setattr(RunningServer, "megabytes", grown)
    looks.ask("one", "a")
    looks.ask("two", "a")
    assert len(servers) == 2
    assert looks.ask("one", "b")["prompt_cache"] == "warm"  # it has been seen to need as much itself
    assert len(servers) == 2


def test_going_over_on_an_inherited_server_is_tried_again_on_a_new_one(looks, servers, monkeypatch):
    looks.ask("one", "a")
    check = Limiter._check
    monkeypatch.setattr(Limiter, "_check", lambda self, held: check(self, held + 1024 * self.inherited))
    row = looks.ask("two", "a")
    assert (row["exceeded"], row["calls"], len(servers)) == (None, 1, 2)
