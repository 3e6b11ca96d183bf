import asyncio
import gzip
import json
import random

import pytest

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.retrievers.hits import Hit, hits_in
from benchmark_assets.strategies.retrievers.strategy import as_strategy, within
from benchmark_tasks.data.service import Service
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import write_store
from strategies.stores import PASSAGES
from web import Send, Site

KEY = "s3cret/of-the-service"
TEXTS = [record.text for record in PASSAGES]


@pytest.fixture
def ask(tmp_path):
    store = write_store(tmp_path, PASSAGES)

    def asking(found, question="storm", limit=300, **settings):
        kind = as_strategy(None, found) if isinstance(found, str) else as_strategy(found, "mine.py:mine")
        kind(**settings).prepare(store, tmp_path)
        strategy = kind(**settings)
        strategy.open(store, tmp_path)
        return strategy.select(Query(question, limit))

    return asking


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("SEARCH_PASS", KEY)
    with Site() as server:
        yield server


def at(site, **settings):
    return Service(url=f"{site.url}/search", headers={"X-Key": "Bearer ${SEARCH_PASS}"}, **settings).target


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ("a text", None),
        (["a text"], None),
        ([("d-1", "a text")], "d-1"),
        ([["a text", "d-1"]], "d-1"),
        ([(7, "a text", 0.5)], "7"),
        ([("a text", 0.5)], None),
        ([{"id": 0, "content": "a text", "score": 1}], "0"),
        ([({"page_content": "a text", "metadata": {"id": "d"}}, 0.5)], "d"),
        ({"results": [{"text": "a text"}], "error": None}, None),
        ({"texts": ["a text"], "ids": ["d"]}, "d"),
        ({"ids": [["d"]], "documents": [["a text"]]}, "d"),
        ({"hits": {"total": 1, "hits": [{"_id": "d", "_source": {"text": "a text"}}]}}, "d"),
        ({"result": {"points": [{"id": 4, "payload": {"text": "a text"}}]}}, "4"),
    ],
)
def test_texts_and_ids_are_read_from_the_usual_shapes(given, key):
    assert list(hits_in(given)) == [Hit("a text", key)]


@pytest.mark.parametrize(
    "given", [None, 3, b"text", [None], [3, 4], [{"score": 1}], {"errors": ["down"]}, {}]
)
def test_what_holds_no_texts_is_refused(given):
    with pytest.raises(CtxbenchError, match="The retriever"):
        list(hits_in(given))


def test_texts_are_cut_to_the_budget_in_their_order():
    rng = random.Random(0)
    parts = ["tower", "41", ".", "\n", "  ", "灯台", "?!", "—", " lens", "/"]
    for _ in range(300):
        texts = ["".join(rng.choices(parts, k=rng.randint(0, 30))) for _ in range(6)]
        context = within(map(Hit, texts), limit := rng.randint(1, 120))
        assert count_tokens(context.text) <= limit
        given = [text.strip() for text in texts if text.strip()]
        assert list(context.retrieved[:-1]) == given[: max(len(context.retrieved) - 1, 0)]
    assert within([Hit("Word. " * 10**6, "big"), Hit("next", "b")], 20).record_ids == ("big",)


async def awaits(question):
    await asyncio.sleep(0)
    return [text for text in TEXTS if question in text]


async def streams(query, k=1):
    for text in await awaits(query):
        yield text


class Index:
    def __init__(self, texts):
        self.texts = texts

    def __call__(self, question):
        return (text for text in self.texts if question in text)


@pytest.mark.parametrize(
    "found",
    [
        awaits,
        streams,
        Index,
        Index(TEXTS),
        lambda: awaits,
        lambda texts: Index(texts),
        lambda texts, q: Index(texts)(q),
        lambda q, *, ids, texts, token_limit: [each for each in zip(ids, texts, strict=True) if q in each[1]],
    ],
)
def test_a_function_an_object_and_a_factory_give_the_same(ask, found):
    assert ask(found).text == TEXTS[2]


def test_an_async_function_can_be_asked_from_a_running_loop(ask):
    async def program():
        return ask(awaits)

    assert asyncio.run(program()).text == TEXTS[2]


def test_a_factory_runs_once_and_takes_settings(ask):
    made = []

    def factory(texts, k=1):
        made.append(k)
        return lambda question: texts[:k]

    assert ask(factory, k=2).retrieved == tuple(TEXTS[:2]) and made == [2]
    with pytest.raises(CtxbenchError, match="no parameter `top`"):
        ask(factory, top=2)
    with pytest.raises(CtxbenchError, match="A factory takes `texts`"):
        ask(lambda docs: Index(docs))


def test_a_setting_reaches_a_langchain_store_and_leaves_the_users_object_alone(ask):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    store = InMemoryVectorStore.from_texts(TEXTS, DeterministicFakeEmbedding(size=4), ids=list("abcd"))
    for found in (store, retriever := store.as_retriever()):
        assert ask(found, TEXTS[1], k=1).record_ids == ("b",)
    assert len(ask(retriever).retrieved) == 4
    with pytest.raises(CtxbenchError, match="no setting `top_k`"):
        ask(store, top_k=1)


def test_an_endless_generator_ends(ask):
    assert count_tokens(ask(lambda question: iter(lambda: "more", None), limit=9).text) <= 9
    with pytest.raises(CtxbenchError, match="10,000"):
        ask(lambda question: iter(str, None))


def test_a_service_is_asked_as_its_settings_say(ask, site):
    found = {"found": [{"key": 1, "doc": {"words": f"one {KEY}"}}, {"key": 2, "doc": {"words": "two"}}]}
    site.always(Send(gzip.compress(json.dumps(found).encode()), headers={"Content-Encoding": "gzip"}))
    places = {"texts": "found[].doc.words", "ids": "found.key"}
    context = ask(at(site, field="match.text", body={"size": 1}, **places), size=2)
    assert (context.text, context.record_ids) == ("one [key]\n\ntwo", ("1", "2"))
    assert json.loads(site.requests[0].body) == {"size": 2, "match": {"text": "storm"}}
    assert site.requests[0].headers["X-Key"] == f"Bearer {KEY}"
    ask(at(site, body={"k": "3", "on": ["true", "007", '"2024"']}, **places))
    assert json.loads(site.requests.pop().body) == {"k": 3, "on": [True, "007", "2024"], "query": "storm"}
    ask(at(site, method="get", field="q", **places), "a&b")
    assert site.requests[1].path == "/search?q=a%26b"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Send(f"{'x' * 190} {KEY}".encode(), 401), "answered 401 Unauthorized"),
        (Send(status=307, headers={"Location": "/elsewhere"}), "to /elsewhere. Redirects are not followed"),
        (Send(b"<html>"), "not JSON: <html>"),
        (Send(b"[" * 100_000), "nested too deeply"),
        (Send(b'{"error": "index is closed"}'), "index is closed"),
        (Send(b'{"found": []}'), "the keys found"),
        (Send(b"[", length=100), "broke off"),
        (Send(length=False, then="flood"), "over 16 MB"),
        (Send(gzip.compress(bytes(17 * 2**20), 1), headers={"Content-Encoding": "gzip"}), "16 MB"),
        (Send(length=False, then="drip"), "within 0.2 s"),
    ],
)
def test_a_failure_names_its_cause_and_no_key(ask, site, reply, cause):
    site.always(reply)
    with pytest.raises(CtxbenchError, match=cause) as caught:
        ask(at(site, timeout=0.2 if reply.then == "drip" else 60))
    assert KEY[:6] not in str(caught.value) and len(site.requests) <= 1


def test_a_missing_variable_is_named(ask, site, monkeypatch):
    monkeypatch.delenv("SEARCH_PASS")
    with pytest.raises(CtxbenchError, match="need SEARCH_PASS"):
        ask(at(site))


def test_the_library_opens_a_function_and_an_address(tmp_path, site):
    (data := tmp_path / "varn.md").write_text("\n\n".join(TEXTS))
    (tmp_path / "search.py").write_text("def find(question, texts):\n    return texts\n")
    site.always(json.dumps(TEXTS).encode())
    for target in (f"{tmp_path}/search.py:find", site.url):
        context = open_strategy(target, data, context_budget=25, cache=tmp_path / "cache").context("Who?")
        assert "Ada Kroll" in context.text and count_tokens(context.text) <= 25
    for address in (site.url.replace("//", "//me:hunter2@"), f"{site.url}/?api_key=hunter2"):
        with pytest.raises(CtxbenchError, match="Send it in `headers`") as caught:
            open_strategy(address, data, cache=tmp_path / "cache")
        assert "hunter2" not in str(caught.value)
