"""`ctxbench fetch`: gets public sets, and says whose each is and what was verified."""

from collections.abc import Sequence
from pathlib import Path

import typer

from benchmark_assets.cli.terminal import printable, say
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.public_sets import PREFIX, PUBLIC_SETS, set_name, set_path
from benchmark_tasks.fetching.cache import DEPTH, Fetched, from_address, from_folder


def _show(name: str, fetched: Fetched) -> None:
    about = PUBLIC_SETS[name]
    count = "" if fetched.questions is None else f"{fetched.questions:,} questions. "
    credit = f"{about.title} ({about.authors}). Licence: {about.licence}. {about.home_page}"
    typer.echo(printable(f"{PREFIX}{name}: {credit}\n  {count}{fetched.how}"))


def fetch(given: Sequence[str], folder: Path | None, force: bool) -> bool:
    """Whether every set that was asked for is there. One that fails stops no other."""
    names = list(dict.fromkeys(map(set_name, given))) or list(PUBLIC_SETS)
    if folder and not (folder := folder.expanduser().resolve()).is_dir():
        raise CtxbenchError(f"--from {folder}: this is not a folder. Give the one that holds the files.")
    failed, absent = False, []
    for name in names:
        try:
            if folder:
                fetched = from_folder(name, folder)
            elif set_path(name).exists() and not force:
                fetched = Fetched(f"Already at {set_path(name).resolve()}. --force downloads it anew.", None)
            else:
                fetched = from_address(name, say)
        except (CtxbenchError, OSError) as error:
            say(f"Error: {name}: {error}")
            failed = True
            continue
        if fetched:
            _show(name, fetched)
        else:
            absent.append(name)
    if absent:
        say(
            f"Not in {folder}, or within {DEPTH} folders below it: {', '.join(absent)}. "
            f"To download, run `ctxbench fetch {' '.join(absent)}`."
        )
    return not (failed or (absent and (given or absent == names)))
