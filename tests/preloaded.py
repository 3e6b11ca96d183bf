"""Runs the command in a process forked from one that has all its imports, which saves seconds a run."""

import gc
import io
import os
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from benchmark_assets.cli.main import app, main
from benchmark_resources.models.endpoints.library import litellm
from project import Project


def _warm_up():
    """Much is imported only on first use."""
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
