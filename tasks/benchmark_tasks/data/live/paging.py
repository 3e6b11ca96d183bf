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

# In a row. So many numbered pages that are empty and name no next one are taken for the end.
EMPTY_AT_THE_END = 5
# A filtered scan sends many empty pages before a full one, and some services link to empty ones without end.
MOST_EMPTY_PAGES = 100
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
    end_after_empty: Annotated[int, Field(ge=1, le=100_000)] | None = Field(
        default=None, description="So many empty pages in a row are the end, even if they name a next one."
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
    """Follows one fetch. `url` is the page to ask for, and None after the last.

    `looking` says that it is asked for only to tell a gap from the end. `pages` counts those that stand, and
    falls when some are to be read again.
    """

    def __init__(self, source: Paged) -> None:
        self._source, self.pages, self._rows, self._empty = source, 0, 0, 0
        self.url: str | None = source.url
        self._asked, self._contents = {source.url}, dict[str, int]()
        self._total: Sign | None = None
        self._counter = source.offset_param or source.page_param
        # How far the counter has moved, how far an empty page moves it, and up to where gaps were read twice.
        self._passed, self._stride, self._reread = 0, 1, 0
        self.looking = False

    def turn(self, page: Page, size: int, where: str) -> None:
        """Takes the reply to `url`, which has `size` rows."""
        if self._counter and size and self._empty and self._passed > self._reread:
            self._reread_gap(self._counter)
            return
        self._last, self.looking = (page, where), False
        self.pages, self._rows = self.pages + 1, self._rows + size
        self._empty = 0 if size else self._empty + 1
        step = 1 if self._source.page_param else size or self._stride
        self._passed, self._stride = self._passed + step, max(self._stride, step)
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
        elif not size and self._is_empty_end(page, where):
            self.url = None
        elif not size and not self._promises_more(page):
            self.looking = True
        elif self.pages >= self._source.max_pages:
            raise CtxbenchError(
                f"{where}: there is a next page, past the limit of {self.pages:,}. "
                "Raise `max_pages`, or ask for larger pages in `url`."
            )
        elif not self._counter:
            self._asked.add(self.url)
        if self.url is None:
            self.end()

    def end(self) -> None:
        """Takes the latest page for the last."""
        self.url = None
        self._refuse_short(*self._last)

    def _reread_gap(self, counter: str) -> None:
        """Goes back to the first empty page. If it was empty by a passing fault, its rows would be lost."""
        self._reread, self._passed = self._passed, self._passed - self._empty * self._stride
        self.pages, self._empty, self.looking = self.pages - self._empty, 0, False
        self.url = self._counting(counter)

    def _promises_more(self, page: Page) -> bool:
        """Whether the next page is the service's own word, and not only the next number."""
        counted = (pages := page.total_pages()) and pages.value > self.pages
        return bool(not self._counter or counted or page.more() or page.link() or page.cursor())

    def _is_empty_end(self, page: Page, where: str) -> bool:
        if self._counted_out(page, 0) and not page.more():
            return True
        if self._source.end_after_empty:
            return self._empty >= self._source.end_after_empty
        if not self._promises_more(page):
            return self._empty >= EMPTY_AT_THE_END
        if self._empty >= MOST_EMPTY_PAGES:
            raise CtxbenchError(
                f"{where}: {self._empty} pages in a row are empty, and there is still a next page. If the "
                f"service always names one, set `end_after_empty: {EMPTY_AT_THE_END}`. If rows may follow, "
                f"set it above {MOST_EMPTY_PAGES}."
            )
        return False

    def _counted_out(self, page: Page, size: int) -> bool:
        """Whether all that the reply counts has been read. A count of `size` may be of this page alone."""
        if pages := page.total_pages():
            return self.pages >= int(pages.value)
        return bool((total := page.total_rows()) and size < total.value <= self._rows)

    def _onward(self, page: Page, size: int) -> str | None:
        source = self._source
        if page.is_last():
            return None
        if self._counter:
            ended = self._counted_out(page, size) and not page.more()
            return None if ended else self._counting(self._counter)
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
        if (more := page.more()) and more.name == "exceededtransferlimit":  # ArcGIS
            return self._counting("resultOffset")
        return None

    def _counting(self, parameter: str) -> str:
        first = self._source.first(parameter) or 0
        return with_parameter(self._source.url, parameter, first + self._passed)

    def _refuse_rest(self, page: Page, size: int, where: str) -> None:
        """Raises if the page points to one that cannot be asked for."""
        source, first = self._source, self.pages == 1
        if page.is_last():
            return
        whole = (total := page.total_rows()) and total.value <= self._rows
        pointer = None if self._counter else page.link() or page.cursor()
        if first and not (pointer or self._counter or whole):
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
