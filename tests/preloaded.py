"""Runs the command in a process forked from one that has already imported it, which saves seconds a run."""

import os
import sys

import benchmark_assets.cli.plan
import benchmark_assets.cli.run  # noqa: F401
from benchmark_assets.cli.main import main
from benchmark_resources.endpoints.library import litellm
from benchmark_tasks.tokens import count_tokens

litellm()
count_tokens("Loads the encoding.")


def command(arguments, folder, unset, more, stdout, stderr):
    os.setsid()
    os.chdir(folder)
    for name in unset:
        os.environ.pop(name, None)
    os.environ.update(more)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_TRUNC | os.O_CREAT), descriptor)
    sys.argv = ["ctxbench", *arguments]
    main()
