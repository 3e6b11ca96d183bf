"""A `llama-server` program in the binding's place. This process is its lifeline, so it cannot be orphaned."""

import http.client
import os
import subprocess
import sys
from contextlib import closing, suppress

from benchmark_resources.models.embedded.engine import shorten_spinning
from benchmark_resources.sandbox.child import Parent, free_port

# As variables, since releases have renamed the options, and ignore a variable that they do not know.
_OPTIONS = {
    "MMAP": "0",
    "LOAD_MODE": "none",
    "CACHE_RAM": "0",
    "CONTEXT_SHIFT": "0",
    "UI": "0",
    "WEBUI": "0",
}


def _is_ready(port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def main() -> None:
    shorten_spinning()
    parent, port = Parent(), free_port()
    given = parent.settings
    arguments = {
        "--model": given["file"],
        "--alias": given["name"],
        "--ctx-size": given["window"],
        "--threads": given["threads"],
        "--threads-batch": given["threads"],
        "--parallel": 1,
        "--host": "127.0.0.1",
        "--port": port,
        **({"--n-gpu-layers": 0} if given["cpu_only"] else {}),
        **({"--slot-save-path": given["caches"]} if given["caches"] else {}),
    }
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    environment |= {f"LLAMA_ARG_{name}": value for name, value in _OPTIONS.items()}
    server = subprocess.Popen(
        [given["program"], "--jinja", *(str(word) for pair in arguments.items() for word in pair)],
        env=environment | {"LLAMA_API_KEY": given["key"]},
    )
    while not _is_ready(port):
        with suppress(subprocess.TimeoutExpired):
            sys.exit(server.wait(0.02))
    parent.announce(f"http://127.0.0.1:{port}")
    sys.exit(server.wait())


if __name__ == "__main__":
    main()
