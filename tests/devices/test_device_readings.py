"""Energy, load, memory and timings, each from what the system or the server would say."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from benchmark_assets.runner.row import speed
from benchmark_resources.devices import cores, processes
from benchmark_resources.devices.energy import VARIABLE, Energy
from benchmark_resources.devices.load import Load
from benchmark_resources.devices.processes import Memory, family
from benchmark_resources.devices.watch import Span, Watchdog
from benchmark_resources.models.endpoints.http_client import Exchange
from benchmark_resources.models.endpoints.timing import Phase, Timing, timing_of
from benchmark_resources.models.endpoints.usage import Usage, normalised, raw_usage

ZONES = {
    "intel-rapl:0": "package-0",
    "intel-rapl:0:0": "core",
    "intel-rapl:0:1": "dram",
    "intel-rapl:1": "psys",
    "intel-rapl-mmio:0": "package-0",
}
linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps this.")


@pytest.fixture
def counters(tmp_path, monkeypatch):
    """Sets each zone's counter, in joules. They wrap at 100."""

    def show(*joules):
        for (zone, name), value in zip(ZONES.items(), joules, strict=True):
            (folder := tmp_path / zone).mkdir(exist_ok=True)
            for file, text in {
                "name": name,
                "max_energy_range_uj": 10**8,
                "energy_uj": value * 10**6,
            }.items():
                (folder / "draft").write_text(f"{text}\n")
                (folder / "draft").replace(folder / file)

    monkeypatch.setenv(VARIABLE, str(tmp_path))
    return show


def test_energy_counts_packages_and_memory_once_and_through_every_wrap(counters):
    counters(90, 1, 10, 1, 90)
    energy = Energy()
    assert energy.joules() == 0
    counters(5, 50, 12, 50, 5)
    assert energy.joules() == 15 + 2
    counters(4, 60, 1, 60, 4)
    assert energy.joules() == 17 + 99 + 89


def test_energy_is_unknown_without_a_whole_counter_that_moves(counters, tmp_path):
    assert Energy().joules() is None
    counters(1, 1, 1, 1, 1)
    with closing(Watchdog(tuple)) as watch:
        with watch.span() as moved:
            counters(4, 2, 2, 9, 4)
        with watch.span() as still:
            pass
        with watch.span() as broken:
            counters(8, 2, 2, 9, 8)
            (tmp_path / "intel-rapl:0:1" / "energy_uj").unlink()
    assert (moved.joules, still.joules, broken.joules) == (4, None, None)


def test_the_machine_is_busy_only_with_work_that_is_not_ours(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    start = Load(at=0, machine=0, pinned=0, ours=0)
    assert Load(2, 32, 0, 32).since(start) == (0, False)
    assert Load(2, 4, 2, 2).since(start) == (1, False)
    assert Load(2, 6, 2, 2).since(start) == (2, True)
    assert Load(2, 2, 2, 1).since(start) == (0.5, True)  # little, but on the cell's own core
    assert Load(0.1, 1.6, 0, 0).since(start) == (None, None)


@contextmanager
def program(code):
    """It has run its code, and runs each further line that it is given."""
    loop = "import sys\nfor line in sys.stdin: exec(line); print(flush=True)"
    with subprocess.Popen([sys.executable, "-S", "-c", loop], stdin=-1, stdout=-1, text=True) as process:

        def run(line):
            print(line, file=process.stdin, flush=True)
            process.stdout.readline()

        run(code)
        yield process.pid, run


@linux
def test_a_spike_between_two_readings_is_seen_once():
    with program("pass") as (pid, run):
        memory = Memory()
        before = memory.megabytes(family([pid]))
        run("len(b'x' * 2**26)")
        assert memory.megabytes(family([pid])) == pytest.approx(before + 64, abs=3)
        assert memory.megabytes(family([pid])) == pytest.approx(before, abs=3)


@pytest.mark.parametrize("has_proc", {processes._HAS_PROC, False})
def test_what_a_fork_shares_is_counted_once(monkeypatch, has_proc):
    monkeypatch.setattr(processes, "_HAS_PROC", has_proc)
    with program("import os; held = b'x' * 2**26; r, w = os.pipe()") as (pid, run):
        run("os.fork() or (os.close(w), os.read(r, 1), os._exit(0))")
        memory, members = Memory(), family([pid])
        assert list(members.values()) == [None, pid]
        assert all(64 < memory.megabytes(members) < 90 for _ in range(2))


@pytest.mark.skipif(len(cores.allowed()) < 2, reason="It needs two cores.")
def test_two_cells_on_one_machine_get_different_cores(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    with cores.claimed(1) as one, cores.claimed(1) as other, cores.claimed(len(cores.allowed())) as every:
        assert one != other and sorted(every) == cores.allowed()
    with cores.claimed(1) as again:
        assert again == one


def exchange(*pieces):
    """Each piece is its time of arrival and its JSON."""
    made = Exchange(1, {})
    for seconds, event in pieces:
        made.body += f"{json.dumps(event)}\n".encode()
        made.arrivals.append((seconds, len(made.body)))
    made.received = made.body.decode()
    return made


def test_llama_cpp_is_timed_by_its_own_clock():
    said = {"cache_n": 300, "prompt_n": 100, "prompt_ms": 500, "predicted_n": 21, "predicted_ms": 2000}
    llama = timing_of(exchange((2.75, {"timings": said})), Usage(400, 21), False)
    assert llama == Timing(0.75, Phase(100, 0.5), Phase(20, 2), 0.75)


@pytest.mark.parametrize(
    ("cached", "prefill", "share"), [(0, Phase(80, 1), 0), (60, Phase(20, 1), 0.75), (None, None, None)]
)
def test_ollama_is_timed_by_its_own_clock_on_what_it_had_not_cached(cached, prefill, share):
    said = {"load_duration": 3e9, "prompt_eval_count": 80, "prompt_eval_duration": 1e9}
    said |= {"prompt_eval_cached_count": cached, "eval_count": 8, "eval_duration": 2e9}
    usage = normalised(raw_usage([said]))
    assert usage == Usage(80, 8, cached)
    assert timing_of(exchange((6.5, said)), usage, False) == Timing(1.5, prefill, Phase(8, 2), share, 3)


def test_a_stream_is_timed_as_it_arrives_and_a_whole_reply_is_not():
    pieces = [(at, {"delta": {"content": text}}) for at, text in ((1, ""), (2, "a"), (4, "b"), (9, None))]
    assert timing_of(exchange(*pieces), Usage(10, 5, 0), True) == Timing(2, None, Phase(4, 2), 0)
    assert timing_of(exchange(*pieces), Usage(10, 5, reasoning_tokens=3), True) == Timing(2)
    assert timing_of(exchange(pieces[1]), Usage(10, 5), False) == Timing()


@pytest.mark.parametrize("said", ["fast", [1], {"prompt_n": -1, "prompt_ms": 0, "predicted_ms": "1"}])
def test_timings_that_cannot_be_true_are_unknown(said):
    assert timing_of(exchange((1, {"timings": said})), None, False) == Timing()


def test_an_attempts_rates_are_over_all_its_calls_unless_one_was_replayed():
    calls = [Timing(1, Phase(100, 1), Phase(10, 1), 0.1), Timing(9, Phase(50, 2), None, 0.9)]
    found = speed(calls, Span(joules=5), 2, alone=True)
    assert (found.first_token_seconds, found.prefill_tokens_per_second, found.prompt_cache) == (1, 50, "cold")
    assert (found.decode_tokens_per_second, found.energy_joules, found.load_seconds) == (10, 5, 2)
    assert speed(calls, Span(joules=5), 2, alone=False).energy_joules is None
    replayed = speed([None, calls[1]], Span(joules=5), 2, alone=True)
    assert (replayed.prefill_tokens_per_second, replayed.energy_joules) == (None, None)
