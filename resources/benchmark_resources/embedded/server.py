"""llama.cpp's server, as a child process on loopback."""

import os

import psutil
import xllamacpp

from benchmark_resources.child import Parent


def _threads() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, max(2, psutil.cpu_count(logical=False) or allowed))


def main() -> None:
    parent = Parent()
    params = xllamacpp.CommonParams()
    params.model.path = parent.settings["file"]
    params.model_alias = {parent.settings["name"]}
    params.n_ctx = parent.settings["window"]
    params.api_keys = [parent.settings["key"]]
    params.hostnames = ["127.0.0.1"]
    params.n_parallel = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.cache_ram_mib = 0  # or the states of past prompts pile up, to 8 GB
    params.ctx_shift = False
    params.ui = False
    params.verbosity = 1
    server = xllamacpp.Server(params)
    parent.announce(server.listening_address)
    parent.wait()


if __name__ == "__main__":
    main()
