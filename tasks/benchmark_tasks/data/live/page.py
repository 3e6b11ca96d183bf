"""One reply of a JSON API: its rows, and what it says around them about further pages."""

import re
from typing import Any, NamedTuple

from benchmark_tasks.data.live.error_replies import bare, has_message
from benchmark_tasks.data.live.web import Reply

# A longer list beside the rows is other data.
MOST_LINKS = 20

# Keys are matched as `bare` spells them.
_ABOUT_PAGES = re.compile(r"\w*(links?|meta|metadata|info)|pag\w+|cursors?|(hydra)?view|properties|\d+")
_NEXT = re.compile(
    r"(odata|hydra)?next(page|records|results)?(url|uri|link|href|path|token|cursor|offset|marker|number)?"
    r"|continuation(token)?|continue"
)
_LINK = re.compile(r"url|uri|link|href|path")
_CURSOR = re.compile(r"\w*(token|cursor|offset|marker|after|continue)|page|continuation")
# These may be on the last page too.
_PLACE = re.compile(r"(end|after)?cursor|after|offset|scrollid")
_MORE = re.compile(r"(has)?(more|next)(items|results|records|pages?)?")
_LAST = re.compile(r"(is)?last(page)?")
_CUT = re.compile(r"exceededtransferlimit|(is)?truncated")
_ROWS = re.compile(
    r"(odata|hydra)?(count|total(count|results|items|records|rows|elements|entries|size|hits)?)"
    r"|(num)?found|numbermatched|nb?hits"
)
_PAGES = re.compile(r"(total|num|nb)?pages")

_ADDRESS = re.compile(r"(https?:|\.{0,2})/.*|[^?\s]*\?\S+|\S+\.json", re.I)
_ENDS = (None, False, "", "0", "-1", -1, "#", "null")


class Sign(NamedTuple):
    """A value beside the rows, or a header. `name` is what its key means."""

    path: str
    name: str
    value: Any

    def __str__(self) -> str:
        return f"`{self.path}`"


def is_given(value: Any) -> bool:
    """Whether a link or a cursor leads on. A last page spells its lack of one in many ways."""
    return type(value) in (str, int, float) and (value.strip() if type(value) is str else value) not in _ENDS


def _is_link(sign: Sign) -> bool:
    if not isinstance(sign.value, str) or _CURSOR.fullmatch(sign.name):
        return False
    return bool(_ADDRESS.fullmatch(sign.value.strip()) or _LINK.search(sign.name) or "links." in sign.path)


def _by_relation(links: list[Any]) -> dict[str, Any]:
    """A list such as `[{"rel": "next", "href": ...}]` as an object."""
    return {
        str(each.get("rel") or each.get("relation") or at) if isinstance(each, dict) else str(at): each
        for at, each in enumerate(links)
    }


class Page:
    """`rows` is what stands at the rows' path, and `envelopes` are the objects on the way there.

    `values` has the other values by their dotted paths. The last row is in it as item `-1`.
    """

    def __init__(self, reply: Reply, document: Any, path: str) -> None:
        self.reply, self._path = reply, path
        self.rows: Any = None
        self.has_rows = self._has_other_rows = False
        self.envelopes: list[dict[str, Any]] = []
        self.values: dict[str, Any] = {}
        self._signs: list[Sign] = []
        self._walk(document, "", "", near=True)
        if isinstance(self.rows, list) and self.rows:
            self._walk(self.rows[-1], f"{path}.-1".lstrip("."), "", near=False)
        for header, value in reply.headers.items():
            if header.startswith("x-"):
                self.values[header] = value
                self._signs.append(
                    Sign(header, bare(re.sub(r"^x-(wp-|ms-|pagination-)?", "", header)), value)
                )

    def _holds_rows(self, path: str) -> bool:
        return not path or f"{self._path}.".startswith(f"{path}.")

    def _walk(self, value: Any, path: str, name: str, near: bool) -> None:
        """A value is `near` if it can be about these rows, and not about another list in the reply."""
        if path == self._path:
            self.rows, self.has_rows = value, True
            return
        if not isinstance(value, dict | list):
            value = int(value) if isinstance(value, float) and value.is_integer() else value
            self.values[path] = value
            self._signs += [Sign(path, name, value)] if near else []
            return
        if isinstance(value, list):
            if self._holds_rows(path):
                value = {str(at): each for at, each in enumerate(value)}
            else:
                objects = bool(value) and isinstance(value[0], dict)
                self._has_other_rows |= objects and not _ABOUT_PAGES.fullmatch(name)
                value = _by_relation(value[:MOST_LINKS])
        elif self._holds_rows(path):
            self.envelopes.append({key: each for key, each in value.items() if not self._leads(path, key)})
        onward = near and _NEXT.fullmatch(name)
        counted = near and _ROWS.fullmatch(name)
        near = near and bool(self._holds_rows(path) or _ABOUT_PAGES.fullmatch(name))
        for key, inner in value.items():
            own, below = bare(key), f"{path}.{key}" if path else key
            if onward and (_LINK.fullmatch(own) or _CURSOR.fullmatch(own)):
                self._walk(inner, below, "nextlink" if _LINK.fullmatch(own) else "nextcursor", near=True)
            elif counted and own == "value":
                self._walk(inner, below, name, near=True)
            else:
                self._walk(inner, below, own, near or self._holds_rows(below))

    def _leads(self, path: str, key: str) -> bool:
        return self._holds_rows(f"{path}.{key}" if path else key)

    def _named(self, form: re.Pattern[str]) -> list[Sign]:
        return [sign for sign in self._signs if form.fullmatch(sign.name)]

    def is_blank(self, numbered: bool) -> bool:
        """Whether this is an empty page whose list is null or left out, as Go and Protocol Buffers write it.

        A reply with a message, or with rows elsewhere, may be a fault.
        """
        if self.rows is not None or self._has_other_rows or any(map(has_message, self.envelopes)):
            return False
        about_pages = self.reply.next_link or any(map(self._named, (_NEXT, _PLACE, _MORE, _LAST)))
        return bool(about_pages or (numbered and self.has_rows))

    def link(self) -> Sign | None:
        """The next page's address. A whole one is preferred, since a path may start from the API's root."""
        if is_given(self.reply.next_link):
            return Sign("Link", "next", self.reply.next_link)
        links = [sign for sign in self._named(_NEXT) if is_given(sign.value) and _is_link(sign)]
        return min(links, key=lambda sign: "://" not in sign.value, default=None)

    def cursor(self) -> Sign | None:
        """A token or a number that stands for the next page."""
        return next(
            (sign for sign in self._named(_NEXT) if is_given(sign.value) and not _is_link(sign)), None
        )

    def place(self) -> Sign | None:
        """A token for where this page ends, unless the reply says that none is next."""
        if any(not is_given(sign.value) and sign.value is not True for sign in self._named(_NEXT)):
            return None
        tokens = (
            sign for sign in self._named(_PLACE) if isinstance(sign.value, str) and is_given(sign.value)
        )
        return next((sign for sign in tokens if sign.name != "offset" or not sign.value.isdecimal()), None)

    def _flagged(self, form: re.Pattern[str], value: bool) -> list[Sign]:
        def says(sign: Sign) -> bool:
            # `has_more: 1` is a flag, and `last_page: 1` a number.
            digit = str(sign.value) == str(int(value)) and sign.name.startswith(("has", "is", "more"))
            return digit or str(sign.value).lower() == str(value).lower()

        return list(filter(says, self._named(form)))

    def more(self) -> Sign | None:
        """A flag that says that there are more rows."""
        flags = self._flagged(_MORE, True) + self._flagged(_CUT, True) + self._flagged(_LAST, False)
        return next(iter(flags), None)

    def is_last(self) -> bool:
        return not self.more() and bool(self._flagged(_MORE, False) + self._flagged(_LAST, True))

    def _largest(self, form: re.Pattern[str]) -> Sign | None:
        counts = (sign for sign in self._named(form) if re.fullmatch(r"[0-9]{1,18}", str(sign.value)))
        numbers = [sign._replace(value=int(sign.value)) for sign in counts]
        return max(numbers, key=lambda sign: sign.value, default=None)

    def total_rows(self) -> Sign | None:
        return self._largest(_ROWS) if isinstance(self.rows, list) else None

    def total_pages(self) -> Sign | None:
        return self._largest(_PAGES)
