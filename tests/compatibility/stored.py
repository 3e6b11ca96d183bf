"""The stored projects in `homes/`, each with what its views held on the day that it was made."""

import json
import tarfile
from pathlib import Path

from benchmark_assets.results.views import results_of, rows

HOMES = Path(__file__).with_name("homes")
ARCHIVES = sorted(HOMES.glob("*.tar.xz"))


def unpack(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_bytes())


def contents(home, views):
    with results_of(home) as connection:
        return {view: rows(connection, f"from {view}") for view in views}


def lacking(then, now):
    """The rows of then that are not among those of now. Columns that were added since do not count."""

    def written(row):
        return json.dumps({name: row.get(name, "(no such column)") for name in then[0]})

    return set(map(written, then)) - set(map(written, now)) if then else set()
