"""What every asset of a suite shares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from benchmark_assets.pipeline.instance import BATCH, FRESH_SINCE
from benchmark_assets.runner.workload import Run
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest
from benchmark_tasks.suites.folder import Manifest, StoreEntry

# In the metadata of a failure that has still written its rows, so that the steps after it go on.
ROWS_KEPT = "rows_kept"


def key_of(suite: str, stage: str) -> dg.AssetKey:
    return dg.AssetKey([suite, stage])


def group_of(suite: str) -> str:
    return suite.replace("-", "_")


def run_of(run: dg.DagsterRun) -> Run:
    """The command that launched a Dagster run. One from the UI stands alone, whatever tags it inherits."""
    tags = {} if run.parent_run_id else run.tags
    return Run(tags.get(BATCH, run.run_id), tags.get(FRESH_SINCE, ""))


def hashes_of(manifest: Manifest, stores: Iterable[StoreEntry] | None = None) -> dict[str, str]:
    """The metadata that says what an asset was made from: by default, all the stores."""
    by_scale = defaultdict(list)
    for store in manifest.stores if stores is None else stores:
        by_scale[store.scale].append(store.sha256)
    return {
        "snapshot_sha256": manifest.snapshot.sha256,
        **{
            f"store_sha256_at_{scale}": each[0] if len(each) == 1 else digest(each)
            for scale, each in by_scale.items()
        },
        "tasks_sha256": manifest.tasks_sha256,
    }


@contextmanager
def plainly() -> Iterator[None]:
    """A fault that the user can mend reaches Dagster as its message alone."""
    try:
        yield
    except CtxbenchError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
