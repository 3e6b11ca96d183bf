"""Any JSON API: an address, and the path to the rows in its reply."""

import json
from dataclasses import replace

from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.live.address import AtUrl
from benchmark_tasks.tables.json_rows import table_of_json
from benchmark_tasks.tables.table import Table

MAX_MEGABYTES = 100


class JsonApi(AtUrl):
    rows: str | None = None

    def __str__(self) -> str:
        return super().__str__() + (f", rows {self.rows}" if self.rows else "")

    def fetch(self) -> Table:
        reply = self.download(MAX_MEGABYTES)
        try:
            text = self.without_key(reply.body).decode("utf-8-sig")
            json.loads(text)  # one whole value, since lines of JSON could be cut between two and not show it
        except (ValueError, RecursionError):
            raise CtxbenchError(f"{self}: the reply is cut off, or is not JSON. Check the address.") from None
        title = (self.rows or "").rpartition(".")[2]
        table = table_of_json(text, self.rows, str(self), title if title.isidentifier() else "record")
        if not table.rows:
            raise CtxbenchError(f"{self}: the reply holds no rows. Check `rows`, or try again later.")
        if not reply.has_next_page:
            return table
        warning = f"{self}: the reply has more pages, which are not read. Ask for a larger page in `url`."
        return replace(table, provenance={**table.provenance, "warning": warning})
