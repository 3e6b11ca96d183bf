"""The real llama.cpp on a device, through the binding and through a `llama-server` on the path."""

import os
import shutil
import signal
import sys
import threading
import tomllib

import psutil
import pytest
from packaging.requirements import Requirement

from assets.lab import measure, table
from benchmark_partitions.models import Model
from benchmark_resources.models.embedded.engine import VARIABLE, server_program
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_resources.models.endpoints.caller import Caller
from benchmark_tasks.data.errors import CtxbenchError
from project import CHECKOUT
from resources.tiny_model import write_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Affinity is Linux's.")


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    write_model(folder := tmp_path_factory.mktemp("tiny"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        return gguf_file(Model(embedded=str(folder)), print)


def study(project, file, devices, **settings):
    project.write("tasks.csv", "id,type,question,answer\na,boolean,Is it?,yes\nb,boolean,Is it not?,no\n")
    model = {"embedded": str(file), "context_window": 1024, "max_output": 8, **settings}
    project.study({"tasks": "tasks.csv"}, models={"m": model}, strategies=["none"], devices=devices)


def descendants():
    """Without the shell that removes the cgroup."""
    return {each for each in psutil.Process().children(recursive=True) if each.name() != "sh"}


@pytest.mark.parametrize("engine", ["binding", "llama-server"])
def test_an_embedded_model_is_limited_and_timed(project, gguf, monkeypatch, engine):
    if engine == "llama-server":
        if not shutil.which(engine):
            pytest.skip("llama-server is not on the path.")
        monkeypatch.setitem(sys.modules, "xllamacpp", None)
    before, send, seen = descendants(), Caller.send, {}

    def looking(*arguments):
        outcome = send(*arguments)
        for process in descendants() - before:
            affinities = {len(os.sched_getaffinity(thread.id)) for thread in process.threads()}
            seen[process.pid] = (process.name(), affinities, process.memory_info().rss / 2**20)
        return outcome

    monkeypatch.setattr(Caller, "send", looking)
    study(project, gguf, {"a": {"ram": "48MB"}, "b": {"cores": 1, "ram": "1GB"}})
    summary = measure(project)
    *unfit, cold, warm = project.rows("from attempts order by device, task_id")
    for row in unfit:
        assert (row["status"], row["calls"]) == ("does_not_fit", 0)
        assert row["reason"].startswith("While loading the model: Out of memory")
    names, affinities, sizes = zip(*seen.values(), strict=True)
    assert ("llama-server" in names) == (engine == "llama-server")
    assert all(each == {1} for each in affinities)
    assert warm["peak_rss_mb"] == pytest.approx(sum(sizes), rel=0.1)
    assert (cold["prompt_cache"], warm["prompt_cache"], cold["model_server"]) == ("cold", "warm", "embedded")
    assert cold["prefill_seconds"] < cold["first_token_seconds"] < cold["seconds"]
    assert cold["prefill_tokens_per_second"] * cold["prefill_seconds"] == pytest.approx(cold["prompt_tokens"])
    assert cold["decode_tokens_per_second"] > 0 and cold["load_seconds"] == warm["load_seconds"] > 0
    assert [row["Cache"] for row in table(summary, "Speed, cold and warm")] == ["cold", "warm"]
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if str(gguf) in (each.info["cmdline"] or ())
    ]


def test_a_call_that_goes_over_is_not_retried_and_the_next_has_a_new_server(project, gguf, monkeypatch):
    """The cell process grows while the model is being asked."""
    project.write(
        "grows.py",
        "import signal\nfrom benchmark_assets.api import Context, Strategy\n"
        "class Grows(Strategy):\n"
        "    def select(self, query):\n"
        "        signal.signal(signal.SIGUSR1, lambda *_: setattr(self, 'held', b'x' * 2**28))\n"
        "        return Context('')\n",
    )
    study(project, gguf, {"d": {"cores": 1, "ram": "250MB"}}, params={"cache_prompt": False})
    text = (project.path / "study.yaml").read_text().replace("- none", "- grows")
    project.write("study.yaml", text + "plugins: {grows: grows.py:Grows}\nrepeats: 2\n")
    before, send, once = descendants(), Caller.send, threading.Lock()

    def late(*arguments):
        if once.acquire(blocking=False):
            ours = descendants() - before
            next(each for each in ours if "cell_main" in each.cmdline()[-1]).send_signal(signal.SIGUSR1)
            psutil.wait_procs(ours, 20)
        return send(*arguments)

    monkeypatch.setattr(Caller, "send", late)
    measure(project)
    first, *rest = project.rows("from attempts order by finished_at")
    assert (first["status"], first["exceeded"], first["calls"]) == ("does_not_fit", "ram", 1)
    assert [row["prompt_cache"] for row in rest] == ["cold"] * 3


def test_weights_that_are_larger_than_the_device_are_never_loaded(project):
    with (file := project.path / "big.gguf").open("wb") as opened:
        opened.truncate(20 * 2**20)
    study(project, file, {"d": {"ram": "16MB"}})
    measure(project)
    assert project.column("select distinct reason from attempts where status = 'does_not_fit'") == [
        "Out of memory: the weights alone are 20 MB, and the device's `ram` is 16 MB."
    ]


def test_with_no_binding_and_no_program_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(CtxbenchError, match=r"not on your PATH\. Install llama\.cpp"):
        server_program()
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(CtxbenchError, match="which is not a program"):
        server_program()


def test_only_32_bit_arm_installs_without_the_binding():
    listed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    [marker] = [each.marker for each in map(Requirement, listed) if each.name == "xllamacpp"]
    systems = [("linux", "aarch64"), ("linux", "armv7l"), ("linux", "x86_64"), ("darwin", "arm64")]
    wanted = [marker.evaluate({"sys_platform": system, "platform_machine": cpu}) for system, cpu in systems]
    assert wanted == [True, False, True, True]
