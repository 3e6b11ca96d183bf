"""A JSON source's pages and errors, in the forms that real APIs give them. Every server is on loopback."""

import json
import random
from functools import partial
from itertools import accumulate, pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import TypeAdapter, ValidationError

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live import json_api, paging
from benchmark_tasks.data.live.credentials import Credentials
from benchmark_tasks.data.origin import Data
from web import Send, Site

KEY = "s3cret/key-0123456789"
ROWS = [{"id": str(at + 1), "name": f"Part {at}"} for at in range(7)]


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("PARTS_KEY", KEY)
    with Site() as site:
        yield site


def source(site, path="/v1/parts?size=3", **settings):
    given = {"source": "json", "url": site.url + path, "rows": "data", "timeout": 10, **settings}
    return TypeAdapter(Data).validate_python(given)


def sent(body, **headers):
    return Send(json.dumps(body).encode(), headers={k.replace("_", "-"): v for k, v in headers.items()})


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def serve(site, wrap, parameter="at"):
    """`wrap` takes three rows, and where the next three start: None after the last."""

    def answer(request):
        at = int(query(request).get(parameter, "0").removeprefix("c+/"))
        at = 3 * (at - 1) if parameter == "page" else at
        body = wrap(ROWS[at : at + 3], at + 3 if at + 3 < len(ROWS) else None)
        return body if isinstance(body, Send) else sent(body)

    site.answer = answer


def link(at):
    return at and f"/v1/parts?at={at}"


def token(at):
    return at and f"c+/{at}"


# By name: the reply, the parameter that the server reads, and the settings that it needs.
FOLLOWED = {
    "JSON:API": (lambda rows, at: {"data": rows, "links": {"self": link(1), "next": link(at)}}, "at", {}),
    "HAL": (
        lambda rows, at: {
            "_embedded": {"parts": rows},
            "_links": {"next": {"href": f"?at={at}{{&sort}}", "templated": True}} if at else {},
        },
        "at",
        {"rows": "_embedded.parts"},
    ),
    "Django REST": (lambda rows, at: {"count": 7, "next": link(at) or "", "data": rows}, "at", {}),
    "OData": (lambda rows, at: {"data": rows, "@odata.nextLink": at and f"parts?at={at}"}, "at", {}),
    "OGC": (
        lambda rows, at: {"data": rows, "links": [{"rel": "next", "href": link(at)}] * bool(at)},
        "at",
        {},
    ),
    "HubSpot": (
        lambda rows, at: {"data": rows, "paging": at and {"next": {"after": "x", "link": link(at)}}},
        "at",
        {},
    ),
    "GitHub": (
        lambda rows, at: sent(
            rows, Link='</v1/parts>; rel="first"' + f', <{link(at)}&a=b;c>; rel="next last"' * bool(at)
        ),
        "at",
        {"rows": None},
    ),
    "Sentry": (
        lambda rows, at: sent(rows, Link=f'<{link(at or 9)}>; rel="next"; results="{str(bool(at)).lower()}"'),
        "at",
        {"rows": None},
    ),
    "CKAN": (
        lambda rows, at: {
            "success": True,
            "result": {"records": rows, "total": 7, "_links": {"next": link(at or 9 + 3 * (not rows))}},
        },
        "at",
        {"rows": "result.records"},
    ),
    "Google": (
        lambda rows, at: {"data": rows, "nextPageToken": token(at), "nextSyncToken": "s"},
        "pageToken",
        {},
    ),
    "ArcGIS": (lambda rows, at: {"data": rows, "exceededTransferLimit": bool(at)}, "resultOffset", {}),
}
SET_UP = {
    "Slack": (
        lambda rows, at: {"ok": True, "data": rows, "response_metadata": {"next_cursor": token(at) or ""}},
        "cursor",
        {"cursor_param": "cursor"},
    ),
    "Notion": (
        lambda rows, at: {"data": rows, "has_more": bool(at), "next_cursor": token(at)},
        "start_cursor",
        {"cursor_param": "start_cursor"},
    ),
    "Airtable": (lambda rows, at: {"data": rows, "offset": token(at)}, "offset", {"cursor_param": "offset"}),
    "Stripe": (
        lambda rows, at: {"data": rows, "has_more": bool(at), "url": "/v1/parts"},
        "starting_after",
        {"cursor_param": "starting_after", "next": "data.-1.id"},
    ),
    "Relay": (
        lambda rows, at: {"data": rows, "pageInfo": {"hasNextPage": bool(at), "endCursor": token(at or 7)}},
        "after",
        {"cursor_param": "after"},
    ),
    "a total": (lambda rows, at: {"data": rows, "meta": {"total": 7}}, "skip", {"offset_param": "skip"}),
    "numbers with a point": (
        lambda rows, at: {"data": rows, "next_offset": at and float(at)},
        "from",
        {"cursor_param": "from"},
    ),
    "a total with a point": (lambda rows, at: {"data": rows, "total": 7.0}, "skip", {"offset_param": "skip"}),
    "a flag as a digit": (
        lambda rows, at: {"data": rows, "has_more": int(bool(at)), "last_page": 0},
        "skip",
        {"offset_param": "skip"},
    ),
    "WordPress": (
        lambda rows, at: sent(rows, X_WP_TotalPages="3") if rows else Send(status=400),
        "page",
        {"rows": None, "page_param": "page", "path": "/?page=1"},
    ),
    "World Bank": (
        lambda rows, at: [{"pages": 3, "total": "7"}, rows],
        "page",
        {"rows": "1", "page_param": "page", "path": "/?page=1"},
    ),
}


@pytest.mark.parametrize("name", FOLLOWED | SET_UP)
def test_all_pages_are_read(site, name):
    wrap, parameter, settings = (FOLLOWED | SET_UP)[name]
    serve(site, wrap, parameter)
    assert source(site, **settings).fetch().rows == ROWS
    assert len(site.requests) == 3 + (name == "CKAN")


@pytest.mark.parametrize("name", SET_UP)
def test_a_next_page_that_needs_a_setting_is_an_error_without_it(site, name):
    wrap, parameter, settings = SET_UP[name]
    serve(site, wrap, parameter)
    plain = {key: value for key, value in settings.items() if key in ("rows", "path")}
    with pytest.raises(CtxbenchError, match=r"next page.*_param"):
        source(site, **plain).fetch()
    assert source(site, **plain, next="none").fetch().rows == ROWS[:3]


@pytest.mark.parametrize(
    "settings", [{"next": "links.nxet"}, {"cursor_param": "c"}, {"offset_param": "skip"}]
)
def test_a_mistaken_setting_does_not_pass_for_the_last_page(site, settings):
    serve(site, FOLLOWED["JSON:API"][0])
    with pytest.raises(CtxbenchError, match=r"next page.* was not read"):
        source(site, **settings).fetch()


def test_socrata_gives_no_sign_but_a_full_page(site):
    rows = [{"id": str(at)} for at in range(1001)]
    site.answer = lambda asked: sent(rows[int(query(asked).get("$offset", 0)) :][:1000], X_SODA2_Fields="[]")
    with pytest.raises(CtxbenchError, match=r"offset_param: \$offset"):
        source(site, rows=None).fetch()
    assert source(site, rows=None, offset_param="$offset").fetch().rows == rows


@pytest.mark.parametrize(
    "around",
    [
        {"next": None, "previous": "/?at=0", "count": 7, "has_more": False},
        {"links": {"next": "", "last": "/"}, "offset": 0, "next_update": "2025-03-01"},
        {"next_cursor": 0, "error": None, "errors": [], "status": "OK"},
        {"artists": {"next": "/artists?at=3", "total": 90}, "error": {"code": 0, "message": "fine"}},
        {"total": 7, "cursor": "abc", "errors": 2},
    ],
    ids=str,
)
def test_a_whole_reply_is_not_taken_for_a_part_or_an_error(site, around):
    site.always(sent({"data": ROWS, **around}))
    assert source(site).fetch().rows == ROWS and len(site.requests) == 1


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (Send(status=404), "answered 404"),
        (Send(b'{"data": [{"id"'), "cut off.*line 1 column 16"),
        (sent({"message": "Slow down"}), "an error.*Slow down"),
        (sent({}), "no list of objects"),
        (sent({"data": [{"id": None, "name": None}]}), "every value.* is null"),
        (sent({"data": ROWS[:3], "next": link(6)}), "repeats page 1"),
        (sent({"data": ROWS[3:], "next": "/v1/parts?size=3#top"}), "already read"),
        (sent({"data": ROWS[3:6], "next": None, "count": 7}), "counts 7 rows.* the 6 read"),
        (sent({"data": ROWS[3:6], "next": None, "has_more": True}), "`has_more` says"),
        (sent({"data": ROWS[3:6], "next": "http://[/"}), "no address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_on_a_later_page_fails_the_whole(site, second, message):
    site.answer = lambda asked: second if "at" in query(asked) else sent({"data": ROWS[:3], "next": link(3)})
    with pytest.raises(CtxbenchError, match=f"page 2.*{message}"):
        source(site).fetch()


def test_the_limits_cover_all_pages(site, monkeypatch):
    serve(site, lambda rows, at: {"data": rows, "next": link(at), "padding": " " * 400_000})
    assert source(site, max_pages=3).fetch().provenance["pages"] == "3"
    with pytest.raises(CtxbenchError, match=r"limit of 2\. Raise `max_pages`"):
        source(site, max_pages=2).fetch()
    monkeypatch.setattr(json_api, "MAX_MEGABYTES", 1)
    with pytest.raises(CtxbenchError, match="page 3: the pages so far are larger than the limit of 1 MB"):
        source(site).fetch()


@pytest.mark.parametrize("seed", range(8))
def test_however_rows_are_cut_into_pages_the_table_is_the_same(site, seed):
    """Pages may be empty, with their list left out, and may repeat the row before them."""
    draw = random.Random(seed)
    rows = [{**row, **({"note": "worn"} if draw.random() < 0.3 else {})} for row in ROWS]
    site.always(sent({"data": rows}))
    whole = source(site).fetch()
    cuts = [0, *sorted(draw.choices(range(8), k=4)), 7]
    pages = [rows[start:end] for start, end in pairwise(cuts)]
    pages = [before[-1:] + page if page else [] for before, page in zip([[], *pages], pages, strict=False)]

    def answer(request):
        at = int(query(request).get("pageToken", 0))
        parts = {"data": pages[at], "nextPageToken": at < 4 and str(at + 1)}
        return sent({key: value for key, value in parts.items() if value})

    site.answer = answer
    paged = source(site).fetch()
    assert (paged.rows, paged.columns, paged.title) == (whole.rows, whole.columns, whole.title)


def cut(*sizes):
    """The rows in pages of these sizes."""
    ends = [0, *accumulate(sizes)]
    return [ROWS[start:end] for start, end in pairwise(ends)]


# By name: the reply for a page's rows and the next page's number, and the settings that it needs.
NAMING_THE_NEXT = {
    "link": (lambda rows, at: sent({"data": rows, "next": link(at)}), {}),
    "header": (lambda rows, at: sent(rows, Link=f'<{link(at)}>; rel="next"' * bool(at)), {"rows": None}),
    "cursor": (lambda rows, at: sent({"data": rows, "next_cursor": at}), {"cursor_param": "at"}),
    "place": (lambda rows, at: sent({"data": rows, "cursor": at and str(at)}), {"cursor_param": "at"}),
    "own path": (lambda rows, at: sent({"data": rows, "onward": link(at)}), {"next": "onward"}),
    "null list": (lambda rows, at: sent({"data": rows or None, "next": link(at), "msg": "OK"}), {}),
    "no list": (lambda rows, at: sent({"next": link(at)} | ({"data": rows} if rows else {})), {}),
    "flag": (
        lambda rows, at: sent({"data": rows, "has_more": bool(at)}),
        {"page_param": "at", "path": "/?at=0"},
    ),
    "count of pages": (
        lambda rows, at: sent({"data": rows, "total_pages": 17}),
        {"page_param": "at", "path": "/?at=0"},
    ),
}


@pytest.mark.parametrize("name", NAMING_THE_NEXT)
def test_empty_pages_that_name_a_next_one_are_followed(site, name):
    (wrap, settings), pages = NAMING_THE_NEXT[name], cut(0, 3, *[0] * 12, 3, 1, 0)

    def answer(request):
        at = int(query(request).get("at", 0))
        return wrap(pages[at], at + 1 if pages[at + 1 :] else None)

    site.answer = answer
    assert source(site, **settings).fetch().rows == ROWS


def test_empty_pages_without_end_are_not_taken_for_the_end_unless_the_study_says_so(site, monkeypatch):
    monkeypatch.setattr(paging, "MOST_EMPTY_PAGES", 8)

    def answer(request):
        at = int(query(request).get("at", 0))
        return sent({"data": {0: ROWS[:3], 10: ROWS[3:]}.get(at, []), "next": link(at + 1)})

    site.answer = answer
    with pytest.raises(CtxbenchError, match=r"page 9: 8 pages in a row are empty.*`end_after_empty"):
        source(site).fetch()
    assert source(site, end_after_empty=10).fetch().rows == ROWS


@pytest.mark.parametrize(
    "second",
    [{"data": None, "next": None, "message": "Slow down"}, {"items": ROWS[3:], "next": None}, {"data": None}],
    ids=["a message", "rows elsewhere", "no word of pages"],
)
def test_a_page_that_lacks_its_list_may_be_a_fault(site, second):
    site.answer = lambda asked: sent(second if "at" in query(asked) else {"data": ROWS[:3], "next": link(3)})
    with pytest.raises(CtxbenchError, match="page 2"):
        source(site).fetch()


def numbered(site, pages, beyond=None):
    """Pages from 1, with no total and no link."""
    by_number = {str(at): sent({"data": rows}) for at, rows in enumerate(pages, 1)}
    site.answer = lambda asked: by_number.get(query(asked)["page"], beyond or sent({"data": []}))
    return partial(source, site, "/?page=1", page_param="page")


@pytest.mark.parametrize("sizes", [(3, 3, 1), (3, 0, 4), (0, 0, 7), (2, 0, 0, 0, 0, 2, 0, 3)], ids=str)
def test_a_gap_in_numbered_pages_is_not_the_end(site, sizes):
    table = numbered(site, cut(*sizes))(max_pages=len(sizes) + 1).fetch()
    assert table.rows == ROWS and table.places[-1] == f"page {len(sizes)}, item {sizes[-1]}"
    assert table.provenance["pages"] == str(len(sizes))
    assert query(site.requests[-1])["page"] == str(len(sizes) + paging.EMPTY_AT_THE_END)


@pytest.mark.parametrize("seed", range(8))
def test_offsets_pass_over_rows_that_the_server_hides_after_it_has_cut_the_page(site, seed):
    draw = random.Random(seed)
    start = draw.randint(3, 6)
    slots = [*ROWS[:start], *[None] * draw.randint(3, 12), *ROWS[start:]]

    def answer(request):
        at = int(query(request).get("skip", 0))
        return sent({"data": list(filter(None, slots[at : at + 3]))})

    site.answer = answer
    assert source(site, offset_param="skip").fetch().rows == ROWS


def test_arcgis_may_exceed_its_limit_with_no_row(site):
    slots = [*ROWS[:3], None, None, None, *ROWS[3:]]

    def answer(request):
        at = int(query(request).get("resultOffset", 0))
        return sent({"data": list(filter(None, slots[at : at + 3])), "exceededTransferLimit": at < 9})

    site.answer = answer
    assert source(site).fetch().rows == ROWS


@pytest.mark.parametrize("parameter", ["page", "skip"])
def test_a_page_that_is_empty_only_once_is_read_again(site, parameter):
    serve(site, lambda rows, at: {"data": [] if len(site.requests) == 2 else rows}, parameter)
    settings = {"page_param": "page", "path": "/?page=1"} if parameter == "page" else {"offset_param": "skip"}
    assert source(site, **settings).fetch().rows == ROWS


@pytest.mark.parametrize("beyond", [Send(status=404), Send(status=400), sent({"data": None})], ids=str)
def test_past_an_empty_page_there_may_be_none(site, beyond):
    assert numbered(site, cut(3, 4, 0), beyond)().fetch().rows == ROWS


@pytest.mark.parametrize("beyond", [Send(status=403), sent({"error": "Over quota"})], ids=["403", "quota"])
def test_a_look_that_fails_does_not_show_the_end(site, beyond):
    parts = numbered(site, cut(3, 4, 0), beyond)
    with pytest.raises(CtxbenchError, match=r"page 4: .*`end_after_empty: 1`"):
        parts().fetch()
    assert parts(end_after_empty=1).fetch().rows == ROWS


def test_a_relative_link_starts_from_where_a_redirect_led(site):
    replies = {
        "/v1/parts?size=3": Send(status=302, headers={"Location": "/v2/a.json"}),
        "/v2/a.json": sent({"data": ROWS[:3], "next": "b.json"}),
        "/v2/b.json": sent({"data": ROWS[3:]}),
    }
    site.answer = lambda request: replies[request.path]
    assert source(site).fetch().rows == ROWS


CREDENTIALS = {
    "bearer": lambda site: source(site, api_key_env="PARTS_KEY"),
    "header": lambda site: source(site, api_key_env="PARTS_KEY", api_key_header="X-Key"),
    "parameter": lambda site: source(site, api_key_env="PARTS_KEY", api_key_param="k"),
    "in the address": lambda site: source(site, "/?access_token=s3cret"),
    "login": lambda site: source(site, url=site.url.replace("//", "//me:s3cret@")),
}


@pytest.mark.parametrize("by", ["link", "redirect"])
@pytest.mark.parametrize("name", CREDENTIALS)
def test_credentials_reach_each_page_on_their_own_server_and_no_other(site, name, by):
    def signed(request):
        whole = f"{request.path} {request.headers}"
        return "s3cret" in whole or "bWU6czNjcmV0" in whole

    def answer(request):
        if "at" not in query(request):
            return sent({"data": ROWS[:3], "next": f"{site.url}/?at=3"})
        away = f"{other.url}/?{urlsplit(request.path).query}"  # repeats a key in the query
        if by == "redirect":
            return Send(status=307, headers={"Location": away})
        return sent({"data": ROWS[3:5], "next": away})

    site.answer = answer
    with Site(lambda _: sent({"data": ROWS[3 if by == "redirect" else 5 :]})) as other:
        assert CREDENTIALS[name](site).fetch().rows == ROWS
        assert list(map(signed, site.requests)) == [True, True]
        assert [(signed(each), each.path) for each in other.requests] == [(False, "/?at=3")]
        other.always(Send(status=401))
        with pytest.raises(CtxbenchError, match="on another server, which is sent no key"):
            CREDENTIALS[name](site).fetch()


def test_a_key_in_the_path_of_another_server_is_not_sent(site):
    with Site() as other, pytest.raises(CtxbenchError, match="would send the key") as raised:
        site.always(sent({"data": ROWS, "next": f"{other.url}/{KEY}/2"}))
        source(site, api_key_env="PARTS_KEY").fetch()
    assert not other.requests and KEY not in str(raised.value)


def test_a_link_that_drops_https_gets_it_back():
    own = Credentials("https://api.invalid/parts", KEY, param="k")
    assert own.added_to("http://api.invalid/2").startswith("https://api.invalid/2?k=s3cret")
    others = ("http://api.invalid/", "https://api.invalid:8443/", "https://api.invalid@else.invalid/")
    assert own.are_for("https://API.invalid:443/") and not any(map(own.are_for, others))


@pytest.mark.parametrize(
    "body",
    [
        {"data": {"error": "quota"}},
        {"data": {"error": {"code": 429, "message": "quota"}}},
        {"data": {"code": 503, "message": "quota", "plan": "free"}},
        {"data": {"title": "quota", "status": 429, "detail": "Wait."}},
        {"data": [{"error": "quota"}]},
        {"data": [{"message": "quota", "errorCode": "LIMIT"}]},
        {"data": ROWS, "errors": [{"message": "quota"}]},
        {"data": [], "ok": False, "reason": "quota"},
        {"status": "error", "message": f"quota of {KEY} and hunter2"},
        {"Note": "quota"},
    ],
    ids=str,
)
def test_an_error_with_status_200_is_quoted(site, body):
    site.always(sent(body))
    with pytest.raises(CtxbenchError, match=r"answered with an error.*quota") as raised:
        source(site, "/?token=hunter2", api_key_env="PARTS_KEY").fetch()
    assert KEY not in str(raised.value) and "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": 1, "status": "failed", "error": "disk full"}],
        [{"timestamp": "2025-03-01", "message": "Lift shut"}],
        [{"code": 400 + at, "message": "Refused"} for at in range(9)],
        {"time": "2025-03-01", "temperature": 3, "status": "ok"},
    ],
    ids=str,
)
def test_rows_about_errors_are_data(site, rows):
    site.always(sent({"data": rows}))
    assert len(source(site).fetch().rows) == (len(rows) if isinstance(rows, list) else 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"page_param": "page"}, "as in page=1"), ({"cursor_param": "c", "offset_param": "o"}, "in one way")],
)
def test_settings_that_could_skip_a_page_are_refused(site, settings, message):
    with pytest.raises(ValidationError, match=message):
        source(site, **settings)
