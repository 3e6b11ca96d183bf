"""Finds the way from each page of a JSON API to the next, and refuses to stop short of the last."""

import re
from typing import Annotated, Self
from urllib.parse import urldefrag, urljoin

from pydantic import Field, model_validator

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.live.address import AtUrl
from benchmark_tasks.data.live.credentials import parameters, with_parameter
from benchmark_tasks.data.live.page import Page, Sign, is_given
from benchmark_tasks.data.readers.tables.settings import NONE

# Some services send an empty page before a full one, and some link to empty ones without end.
MOST_EMPTY_PAGES = 10
SOCRATA_PAGE = 1000

_OR_ONE = f"To read this page alone, set `next: {NONE}`"

Parameter = Annotated[str, Field(pattern=r"^[\w.$\[\]-]+$")]


class Paged(AtUrl):
    """`next` is the dotted path to a link, or to the cursor that goes in `cursor_param`."""

    next: Annotated[str, Field(min_length=1)] | None = Field(
        default=None,
        description="The dotted path to the next link or cursor, if it is unusual. `none` reads one page.",
    )
    cursor_param: Parameter | None = Field(
        default=None,
        description="The query parameter that takes a cursor, as with Slack, Notion and Airtable.",
    )
    offset_param: Parameter | None = Field(
        default=None, description="The query parameter that takes an offset, such as Socrata's $offset."
    )
    page_param: Parameter | None = Field(
        default=None, description="The query parameter that takes a page number. Put the first in `url`."
    )
    max_pages: Annotated[int, Field(ge=1, le=100_000)] = Field(
        default=1000, description="The most pages that a refresh may read."
    )

    @model_validator(mode="after")
    def _one_way_on(self) -> Self:
        ways = [self.cursor_param or self.next, self.offset_param, self.page_param]
        if sum(map(bool, ways)) > 1 or (self.one_page and self.cursor_param):
            raise ValueError("pages follow in one way. Keep a link or cursor, `offset_param` or `page_param`")
        # A wrong guess between 0 and 1 would skip a page.
        if self.page_param and self.first(self.page_param) is None:
            raise ValueError(f"put the first page's number in `url`, as in {self.page_param}=1")
        return self

    @property
    def one_page(self) -> bool:
        return (self.next or "").casefold() == NONE

    def first(self, parameter: str) -> int | None:
        """The number that `url` gives a parameter."""
        given = dict(parameters(self.url)).get(parameter, "")
        return int(given) if given.isdecimal() else None


class Pager:
    """Follows one fetch. `url` is the page to ask for, and None after the last."""

    def __init__(self, source: Paged) -> None:
        self._source, self.pages, self._rows, self._empty = source, 0, 0, 0
        self.url: str | None = source.url
        self._asked, self._contents = {source.url}, dict[str, int]()
        self._total: Sign | None = None

    def turn(self, page: Page, size: int, where: str) -> None:
        """Takes the reply to `url`, which has `size` rows."""
        self.pages, self._rows = self.pages + 1, self._rows + size
        self._empty = 0 if size else self._empty + 1
        if self._source.one_page:
            self.url = None
            return
        if size and (same := self._contents.setdefault(digest(page.rows), self.pages)) != self.pages:
            raise CtxbenchError(
                f"{where}: this repeats page {same}, so the next page was not read. "
                "Check `url` and the settings for pages."
            )
        if (total := page.total_rows()) and not (self._total and self._total.value < total.value):
            self._total = total  # the lowest, since rows come and go while pages are read
        try:
            self.url = self._onward(page, size)
        except ValueError:
            raise CtxbenchError(f"{where}: the link to the next page is no address. Check `next`.") from None
        if self.url is None:
            self._refuse_rest(page, size, where)
        elif self.url in self._asked:
            if page.more() or (size and not self._counted_out(page, size)):
                raise CtxbenchError(f"{where}: the next page is one that was already read. {_OR_ONE}.")
            self.url = None
        elif not size and not page.more() and (self._empty >= MOST_EMPTY_PAGES or self._counted_out(page, 0)):
            self.url = None
        elif self.pages >= self._source.max_pages:
            raise CtxbenchError(
                f"{where}: there is a next page, past the limit of {self.pages:,}. "
                "Raise `max_pages`, or ask for larger pages in `url`."
            )
        else:
            self._asked.add(self.url)
        if self.url is None:
            self._refuse_short(page, where)

    def _counted_out(self, page: Page, size: int) -> bool:
        """Whether all that the reply counts has been read. A count of `size` may be of this page alone."""
        if pages := page.total_pages():
            return self.pages >= int(pages.value)
        return bool((total := page.total_rows()) and size < total.value <= self._rows)

    def _onward(self, page: Page, size: int) -> str | None:
        source = self._source
        if page.is_last():
            return None
        if counter := source.offset_param or source.page_param:
            if not size or (self._counted_out(page, size) and not page.more()):
                return None
            return self._counting(counter, self._rows if source.offset_param else self.pages)
        if source.next:
            given = page.values.get(source.next)
        else:
            sign = (page.cursor() or page.place()) if source.cursor_param else page.link()
            given = sign and sign.value
        if is_given(given):
            if source.cursor_param:
                return with_parameter(source.url, source.cursor_param, given)
            # A HAL link may end in a template of optional parameters.
            return urldefrag(urljoin(page.reply.url, re.sub(r"\{[?&][\w,]*\}$", "", str(given).strip()))).url
        if source.next or source.cursor_param:
            return None
        if is_given(token := page.values.get("nextPageToken")):  # Google's APIs
            return with_parameter(source.url, "pageToken", token)
        if size and (more := page.more()) and more.name == "exceededtransferlimit":  # ArcGIS
            return self._counting("resultOffset", self._rows)
        return None

    def _counting(self, parameter: str, passed: int) -> str:
        return with_parameter(self._source.url, parameter, (self._source.first(parameter) or 0) + passed)

    def _refuse_rest(self, page: Page, size: int, where: str) -> None:
        """Raises if the page points to one that cannot be asked for."""
        source, first = self._source, self.pages == 1
        if page.is_last():
            return
        counting = source.offset_param or source.page_param
        whole = (total := page.total_rows()) and total.value <= self._rows
        pointer = None if counting else page.link() or page.cursor()
        if first and not (pointer or counting or whole):
            pointer = page.place()
        # Once the user's own path has led on, it alone says where the pages end.
        if pointer and (first or not source.next):
            cure = "Set `cursor_param` to the query parameter that takes it"
            if source.next or source.cursor_param:
                cure = "Correct `next` and `cursor_param`"
            raise CtxbenchError(
                f"{where}: {pointer} points to a next page, which was not read. {cure}. {_OR_ONE}."
            )
        if more := page.more():
            raise CtxbenchError(
                f"{where}: {more} says that there is a next page, which was not read. Set `offset_param`, "
                f"`page_param`, or `cursor_param` and `next`. {_OR_ONE}."
            )
        limited = dict(parameters(source.url)).keys() & {"$limit", "$query"}
        if first and size == SOCRATA_PAGE and "x-soda2-fields" in page.reply.headers and not limited:
            raise CtxbenchError(
                f"{where}: Socrata stops at {SOCRATA_PAGE:,} rows, and the next page was not read. "
                "Set `offset_param: $offset`, and put `$order=:id` in `url`."
            )

    def _refuse_short(self, page: Page, where: str) -> None:
        """Raises if the service counts more than was read. `next` overrules a count, which may be rough."""
        if self.pages > 1 and self._source.next:
            return
        for total, read, noun in (
            (self._total, self._rows, "rows"),
            (page.total_pages(), self.pages, "pages"),
        ):
            if total and total.value > read:
                cure = f"Set `offset_param` or `page_param`. {_OR_ONE}"
                raise CtxbenchError(
                    f"{where}: {total} counts {total.value:,} {noun}, but no next page follows the {read:,} "
                    f"read. {cure if self.pages == 1 else 'Try again later, or ask for less in `url`'}."
                )
