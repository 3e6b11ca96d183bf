"""Any JSON API: an address, and the path to the rows in its reply."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.live.address import AtUrl
from benchmark_tasks.data.nesting import shallow_json
from benchmark_tasks.data.readers.tables.json_rows import table_of_json
from benchmark_tasks.data.readers.tables.table import Table

MAX_MEGABYTES = 100

_MORE = ("next", "next_page", "nextPageToken", "has_more")


class JsonApi(AtUrl):
    rows: str | None = None

    def __str__(self) -> str:
        return super().__str__() + (f", rows {self.rows}" if self.rows else "")

    def _title(self) -> str:
        """What a row is, where `rows` does not say."""
        last = PurePosixPath(urlsplit(self.url).path).stem
        return "" if self.rows else last if last.isalpha() and len(last) < 20 else "record"

    def fetch(self) -> Table:
        reply = self.download(MAX_MEGABYTES)
        try:
            top = shallow_json(body := self.without_key(reply.body), f"{self}: the reply")
        except ValueError:
            raise CtxbenchError(f"{self}: the reply is cut off, or is not JSON. Check the address.") from None
        keys = top if isinstance(top, dict) else {}
        if keys and not self.rows:  # a guess could one day pick a list of errors
            raise CtxbenchError(
                f"{self}: the reply has the keys {some(keys, 10)}. Set `rows` to the rows' path."
            )
        table = table_of_json(body.decode("utf-8-sig"), self.rows, str(self), self._title())
        if not table.rows:
            raise CtxbenchError(f"{self}: the reply holds no rows. Check `rows`, or try again later.")
        if not (reply.has_next_page or any(map(keys.get, _MORE))):
            return table
        warning = f"{self}: the reply has more pages, which are not read. Ask for a larger page in `url`."
        return replace(table, provenance={**table.provenance, "warning": warning})
