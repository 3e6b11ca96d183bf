"""A real Postgres and a real Redis of our own, on free loopback ports and behind passwords."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

# With characters that an address must escape.
PASSWORDS = {"PGPASSWORD": "pg/s3cret:@ %41", "REDIS_PASSWORD": "redis/s3cret:@#%41"}


def until(happened, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := happened()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _program(name):
    """Debian keeps Postgres off the PATH."""
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is not installed")


@contextmanager
def _running(command, folder, ready, **options):
    log = Path(folder, "log")
    with log.open("w") as file:
        server = subprocess.Popen(command, cwd=folder, stdout=file, stderr=file, **options)
    try:
        until(lambda: ready in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        yield
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


@contextmanager
def postgres():
    initdb, port = Path(_program("initdb")), free_port()
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # Postgres will not run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORDS["PGPASSWORD"])
        if user:
            shutil.chown(folder, **user)
        making = ["-D", "data", "-U", "bench", "-A", "scram-sha-256", "--pwfile", "password", "--no-sync"]
        making += ["--locale", "C", "-E", "UTF8"]
        subprocess.run([initdb, *making], cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)
        command = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with _running(command, folder, "ready to accept connections", **user):
            yield f"postgresql://bench@127.0.0.1:{port}/postgres"


@contextmanager
def redis():
    port, password = free_port(), PASSWORDS["REDIS_PASSWORD"]
    command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        _running([*command, "--requirepass", password], folder, "Ready to accept connections"),
    ):
        yield f"redis://127.0.0.1:{port}/0"
