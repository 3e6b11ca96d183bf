"""Runs the command in a process forked from one that has all its imports, which saves seconds a run."""

import gc
import io
import os
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from alembic.script import ScriptDirectory
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage

from benchmark_assets.cli.main import app, main
from benchmark_resources.models.endpoints.library import litellm
from project import Project


def _once_for_each_url(create):
    engines = {}
    return lambda url, **settings: engines.get(url) or engines.setdefault(url, create(url, **settings))


def _warm_up():
    """Much is imported only on first use."""
    # Dagster reads its ninety migration scripts again for every database that it opens.
    ScriptDirectory.from_config = staticmethod(cache(ScriptDirectory.from_config))
    # It also makes a new engine, which compiles its statements again, for every event that it stores.
    for storage in (sqlite_event_log, sqlite_run_storage):
        storage.create_engine = _once_for_each_url(storage.create_engine)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Project(Path(folder)).study()
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            app(["run", "--no-models"], standalone_mode=False)
    litellm()
    gc.freeze()


def command(arguments, folder, variables, stdout, stderr):
    os.setsid()
    os.chdir(folder)
    os.environ.update(variables)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_TRUNC | os.O_CREAT), descriptor)
    sys.argv = ["ctxbench", *arguments]
    main()


_warm_up()
