"""llama.cpp's server, as a child process on loopback."""

from benchmark_resources.models.embedded.engine import shorten_spinning
from benchmark_resources.sandbox.child import Parent


def main() -> None:
    shorten_spinning()
    import xllamacpp

    parent = Parent()
    params = xllamacpp.CommonParams()
    params.model.path = parent.settings["file"]
    params.model_alias = {parent.settings["name"]}
    params.n_ctx = parent.settings["window"]
    params.api_keys = [parent.settings["key"]]
    params.hostnames = ["127.0.0.1"]
    params.n_parallel = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = parent.settings["threads"]
    # Mapped weights could be paged out, and count twice once they are repacked for the processor.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if parent.settings["cpu_only"]:
        params.n_gpu_layers = 0
    params.cache_ram_mib = 0  # or the states of past prompts pile up, to 8 GB
    params.slot_save_path = parent.settings.get("caches") or ""
    params.ctx_shift = False
    params.ui = False
    params.verbosity = 1
    server = xllamacpp.Server(params)
    parent.announce(server.listening_address)
    parent.wait()


if __name__ == "__main__":
    main()
