"""Any JSON API: an address, the path to the rows in its reply, and the way to its other pages."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from pydantic import Field

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.live.credentials import parameters
from benchmark_tasks.data.live.error_replies import are_errors, reports_error
from benchmark_tasks.data.live.page import Page
from benchmark_tasks.data.live.paging import Paged, Pager
from benchmark_tasks.data.live.web import NoSuchPage, Reply, Web, refuse_above
from benchmark_tasks.data.nesting import shallow_json
from benchmark_tasks.data.readers.tables.json_rows import table_of_json
from benchmark_tasks.data.readers.tables.table import Table, refuse_oversize

MAX_MEGABYTES = 100

_LOOKED = "The page before it is empty. If an empty page is always the last, set `end_after_empty: 1`."


def _joined(pages: Sequence[Table], where: str) -> Table:
    """One table. A row that was pushed from one page onto the next, ID and all, is taken once."""
    headings = {column: heading for page in pages for column, heading in page.headings.items()}
    refuse_oversize(sum(len(page.rows) for page in pages), len(headings), where)
    empty, rows, places, before = dict.fromkeys(headings, ""), [], [], dict[str, object]()
    for number, page in enumerate(pages, 1):
        own = [{**empty, **row} for row in page.rows]
        for row, place in zip(own, page.places, strict=True):
            if before.get(row.get("id", "")) != row:
                rows.append(row)
                places.append(f"page {number}, {place}" if len(pages) > 1 else place)
        before = {row["id"]: row for row in own if row.get("id")} or before
    texts = {text for page in pages for text in page.texts}
    return replace(
        pages[0], columns=tuple(headings), rows=rows, places=places, texts=texts, headings=headings
    )


class JsonApi(Paged):
    rows: str | None = Field(
        default=None, description="The dotted path to the rows, unless the reply is itself the list."
    )

    def __str__(self) -> str:
        return super().__str__() + (f", rows {self.rows}" if self.rows else "") + ", one page" * self.one_page

    def _title(self) -> str:
        """What a row is, where `rows` does not say."""
        last = PurePosixPath(urlsplit(self.url).path).stem
        return "" if self.rows else last if last.isalpha() and len(last) < 20 else "record"

    def _page(self, reply: Reply, where: str) -> Page:
        try:
            document = shallow_json(reply.body, f"{where}: the reply")
        except ValueError as error:
            raise CtxbenchError(
                f"{where}: the reply is cut off, or is not JSON ({error}). Check the address."
            ) from None
        page = Page(reply, document, self.rows or "")
        errors = [each for each in page.envelopes if reports_error(each)]
        if are_errors(found := document if page.rows is None else page.rows):
            errors.append(found)
        if errors:
            said = self.credentials().quoted(json.dumps(errors[0], ensure_ascii=False))
            raise CtxbenchError(f"{where}: the service answered with an error, {said}. Try again later.")
        if document and isinstance(document, dict) and not self.rows:  # a guess could pick the wrong list
            raise CtxbenchError(
                f"{where}: the reply has the keys {some(document, 10)}. Set `rows` to the rows' path."
            )
        return page

    def _table(self, page: Page, where: str) -> Table:
        by_token = page.values.get("nextPageToken") or "pageToken" in dict(parameters(page.reply.url))
        # Google's last page may be `{}`.
        if (by_token and not page.has_rows) or page.is_blank(bool(self.offset_param or self.page_param)):
            return Table(where, "", (), [], [])
        text = self.credentials().blanked(page.reply.body).decode("utf-8-sig")
        table = table_of_json(text, self.rows, where, self._title())
        if isinstance(page.rows, dict) and len(table.rows) == 1:
            return table.warned(
                f"{where}: `{self.rows}` is one object and not a list. It is read as one row."
            )
        return table

    def _tables(self) -> list[Table]:
        web, pager, received = Web(self.timeout, MAX_MEGABYTES, self.credentials()), Pager(self), 0
        tables: list[Table] = []
        while pager.url:
            where = f"{self}, page {pager.pages + 1}" if pager.pages else str(self)
            try:
                page = self._page(web.request(pager.url, where), where)
                table = self._table(page, where)
            except CtxbenchError as error:
                if not pager.looking:
                    raise
                if not isinstance(error, NoSuchPage):
                    raise CtxbenchError(f"{error} {_LOOKED}") from None
                pager.end()
                break
            received += len(page.reply.body)
            refuse_above(received, MAX_MEGABYTES, where, "the pages so far are")
            if page.rows and not table.rows:
                raise CtxbenchError(f"{where}: every value in the reply's rows is null. Try again later.")
            pager.turn(page, len(page.rows if isinstance(page.rows, list) else table.rows), where)
            tables.append(table)
            del tables[pager.pages :]
        while tables and not tables[-1].rows:
            tables.pop()
        return tables

    def fetch(self) -> Table:
        pages = self._tables()
        if not (titled := next((page for page in pages if page.rows), None)):
            raise CtxbenchError(f"{self}: the reply holds no rows. Check `rows`, or try again later.")
        table = replace(_joined(pages, str(self)), title=titled.title)
        return (
            replace(table, provenance={**table.provenance, "pages": str(len(pages))}) if pages[1:] else table
        )
