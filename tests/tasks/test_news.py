from random import Random

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.news import News, read_feed
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.record import UNDATED
from tasks.feeds import shared
from web import item, rss

ATOM = """<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title>Quay</title><entry>
<id>tag:quay,1</id><title>Tides &lt; 2 m</title><author><name>Zoë Marsh</name></author>
<published>2025-03-02T23:30:00-05:00</published><updated>2025-04-01T00:00:00Z</updated>
<category term="sea"/><summary>Low.</summary>
<content type="html">
&lt;p&gt;Low &lt;b&gt;wa&lt;/b&gt;ter&lt;/p&gt;&lt;p&gt;at 6&amp;nbsp;am&lt;br&gt;daily&lt;/p&gt;
&lt;script&gt;track()&lt;/script&gt;</content>
</entry></feed>
"""


def test_an_entry_becomes_one_line_of_plain_text():
    (record,) = read_feed(ATOM.encode(), "it").records
    assert (record.kind, record.name, record.updated) == ("item", "Tides < 2 m", "2025-03-03")
    assert record.fields == {"author": "Zoë Marsh", "category": "sea", "text": "Low water at 6 am daily"}


@pytest.mark.parametrize(
    "saved",
    [
        ATOM.encode("utf-8-sig"),
        ATOM.replace("\n", "\r\n").encode(),
        f"\n\n{ATOM}<!-- served from cache -->".encode(),
        ATOM.replace("utf-8", "utf-16").encode("utf-16"),
        ATOM.replace("utf-8", "iso-8859-1").encode("latin-1"),
    ],
    ids=["mark", "windows", "padded", "utf-16", "latin"],
)
def test_a_feed_reads_the_same_however_it_was_saved(saved):
    assert read_feed(saved, "it") == read_feed(ATOM.encode(), "it")


def test_a_feed_cut_anywhere_is_refused():
    for whole in (ATOM.strip().encode(), rss(item("a", "Fish & chips"), item("b", "Quay open"))):
        assert read_feed(whole, "it").records
        for length in [*Random(0).sample(range(len(whole)), 60), *range(len(whole) - 20, len(whole))]:
            with pytest.raises(CtxbenchError, match=r"cut off|not an RSS"):
                read_feed(whole[:length], "it")


def test_items_that_lack_something_are_kept_or_reported():
    found = read_feed(
        rss(
            item("a", "Corrected", day="Mon, 03 Mar 2025 09:00:00 GMT"),
            item("a", "First go"),
            item("", "", "No title here."),
            item("c", "Fish & chips", day="some day"),
            item("d", "", ""),
        ),
        "it",
    )
    assert {(record.name, record.updated) for record in found.records} == {
        ("Corrected", "2025-03-03"),
        ("No title here.", "2025-03-02"),
        ("Fish & chips", UNDATED),
    }
    assert "2 of the feed's items" in found.provenance["warning"]
    assert "undated: Fish & chips" in found.provenance["warning"]


def test_a_reply_is_never_taken_for_a_file_to_open(tmp_path):
    (tmp_path / "other.rss").write_bytes(rss(item("a", "Quay shut")))
    with pytest.raises(CtxbenchError, match="not an RSS or Atom feed"):
        read_feed(bytes(tmp_path / "other.rss"), "it")
    with pytest.raises(CtxbenchError, match="no items"):
        read_feed(rss(), "it")


@pytest.mark.parametrize(("name", "count"), [("nasa_2018-09.rss", 10), ("usgs_quakes.atom", 1)])
def test_real_feeds_are_read_whole(name, count):
    found = News().read(shared(f"data/feeds/{name}"), TableSettings())
    assert len(found.records) == count and "warning" not in found.provenance
    assert all(record.fields["text"] and "<" not in record.text for record in found.records)
