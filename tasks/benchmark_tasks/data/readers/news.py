"""An RSS or Atom feed. Each item becomes a record, with its body as plain text."""

import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import Path
from textwrap import shorten
from typing import Any

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.news_dates import days_of
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.data.text import explained, refuse_above

MAX_MEGABYTES = 20
LONGEST_MADE_TITLE = 80

_BLOCK_EDGE = re.compile(
    r"(?=</?(p|br|hr|div|li|dt|dd|td|th|h[1-6]|pre|blockquote|figcaption|section|article)[\s/>])", re.I
)
_CLOSING = re.compile(rb"</(\w+:)?(rss|feed|rdf)\s*>\s*(<!--|\Z)", re.I)


def _plain(detail: Mapping[str, str] | None) -> str:
    from bs4 import BeautifulSoup

    text = detail["value"] if detail else ""
    if detail and "html" in detail["type"] and re.search("[<&]", text):
        text = BeautifulSoup(f"<div>{_BLOCK_EDGE.sub(' ', text)}</div>", "html.parser").get_text()
    return " ".join(text.split())


def _item(entry: Any, day: str) -> Record | None:
    bodies = [_plain(body) for body in (*entry.get("content", ()), entry.get("summary_detail"))]
    text = max(bodies, key=len)
    title = _plain(entry.get("title_detail"))
    name = title or shorten(text, LONGEST_MADE_TITLE, placeholder="") or text[:LONGEST_MADE_TITLE]
    if not name:
        return None
    guid = entry.get("id") or f"{entry.get('link', '')} {name} {day}"
    fields = {
        "author": entry.get("author_detail", {}).get("name", ""),
        "category": ", ".join(sorted({tag["term"] for tag in entry.get("tags", ()) if tag["term"]})),
        "text": text,
    }
    return Record(
        id=f"item:{hashlib.sha256(guid.encode()).hexdigest()[:10]}",
        kind="item",
        name=name,
        updated=day,
        fields={key: " ".join(value.split()) for key, value in fields.items() if value},
    )


def read_feed(body: bytes, where: object, content_type: str = "", dates: str | None = None) -> Capture:
    import feedparser

    # As a stream, since feedparser takes bytes for the name of a file to open.
    headers = {"content-type": content_type} if "xml" in content_type else None
    try:
        feed = feedparser.parse(io.BytesIO(body), response_headers=headers)
    except (ValueError, OverflowError, AssertionError, RecursionError):
        raise CtxbenchError(f"{where} is not well-formed XML. Get the feed again.") from None
    if not feed.get("version"):
        raise CtxbenchError(f"{where} is not an RSS or Atom feed. Give the feed itself, not a web page.")
    # Feeds with a stray `&` are common and read well. So do cut-off ones, which must not pass.
    if feed.bozo and not _CLOSING.search(body.replace(b"\0", b"")):
        raise CtxbenchError(f"{where} is cut off: the feed's closing tag is missing. Get it again.")
    days = days_of(feed.entries, where, dates)
    items = sorted(
        filter(None, map(_item, feed.entries, days)), key=lambda item: (item.updated, item.to_json())
    )
    records = list({item.id: item for item in items}.values())
    if not records:
        raise CtxbenchError(f"{where} is a feed with no items. Get it again later, or use another.")
    provenance = {
        "format": "Atom" if feed.version.startswith("atom") else "RSS",
        "publisher": _plain(feed.feed.get("title_detail")) or "not given",
    }
    warnings = []
    if left_out := len(feed.entries) - len(records):
        warnings.append(f"{left_out:,} of the feed's items are empty or repeat an ID, and are left out.")
    if undated := [record.name for record in records if record.updated == UNDATED]:
        warnings.append(f"These items have no date that can be read, so are undated: {some(undated, 3)}.")
    return Capture(records, provenance).warned(warnings)


class News:
    expects = "a news feed (.rss, .atom or .xml)"

    def accepts(self, path: Path) -> bool:
        return path.is_file() and path.suffix.lower() in (".rss", ".atom", ".xml")

    def read(self, path: Path, settings: TableSettings) -> Capture:
        with explained(path):
            refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
            return read_feed(path.read_bytes(), path, dates=settings.dates)
