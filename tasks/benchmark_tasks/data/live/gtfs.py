"""A zipped GTFS feed at an address."""

import tempfile
from pathlib import Path

from pydantic import Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live.address import AtUrl
from benchmark_tasks.data.origin import Seconds
from benchmark_tasks.data.readers.gtfs import Gtfs
from benchmark_tasks.data.readers.tables.settings import TableSettings

MAX_MEGABYTES = 1024


class LiveGtfs(AtUrl):
    timeout: Seconds = Field(default=600, description="Seconds for all of a refresh's requests and retries.")

    def fetch(self) -> Capture:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "feed.zip"
            file.write_bytes(self.download(MAX_MEGABYTES).body)
            try:
                return Gtfs().read(file, TableSettings())
            except CtxbenchError as error:
                message = str(error).replace(f"{file}/", f"{self}, ").replace(str(file), str(self))
                raise CtxbenchError(message) from None
