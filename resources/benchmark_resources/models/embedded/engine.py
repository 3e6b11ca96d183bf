"""What serves an embedded model: the binding where it is installed, else a `llama-server` program.

To check that every dependency has a wheel for 64-bit Arm:

    uv pip compile pyproject.toml -c constraints.txt --all-extras --only-binary :all:
        --python-platform aarch64-manylinux_2_35 --python-version 3.11.9
"""

import os
import shutil
from importlib.util import find_spec

from benchmark_tasks.data.errors import CtxbenchError

VARIABLE = "CTXBENCH_LLAMA_SERVER"

# How many times a thread of GNU OpenMP looks for work before it sleeps. At the default, 300,000, it holds its
# core while the thread that it waits for has none. At 0 it sleeps between every two steps of a token.
SPINS = 1000


def shorten_spinning() -> None:
    """Sets how long OpenMP's threads spin, unless the user has. Call it before llama.cpp loads."""
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", str(SPINS))


def server_program() -> str | None:
    """The `llama-server` program that serves embedded models, or None for the binding."""
    named = os.environ.get(VARIABLE, "").strip()
    if not named and find_spec("xllamacpp"):
        return None
    if program := shutil.which(os.path.expanduser(named) or "llama-server"):  # noqa: PTH111
        return program
    if named:
        raise CtxbenchError(f"{VARIABLE} names {named}, which is not a program. Correct it, or unset it.")
    raise CtxbenchError(
        "Embedded models need `llama-server` on this system, and it is not on your PATH. "
        f"Install llama.cpp, or set {VARIABLE} to the program's path."
    )
