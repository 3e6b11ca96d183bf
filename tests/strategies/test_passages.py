import re
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.documents.suite import DocumentsSuite

MANUALS = Path(__file__).with_name("manuals")


def passages_in(data, **settings):
    return DocumentsSuite(kind="documents", data=data, **settings).capture().records


def opened(passages, folder):
    sha256 = write_by_content(folder, (passage.to_json() for passage in passages))
    store = Store(folder / f"{sha256}.jsonl", sha256, len(passages))
    strategy = built_in("documents", "lookup").open(store, folder)
    return lambda question, limit=80: strategy.select(Query(question, limit))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    return opened(passages_in(MANUALS), tmp_path_factory.mktemp("manuals"))


def test_a_clear_question_gets_its_sentence_under_its_heading_and_no_more(ask):
    context = ask("Which battery does the remote control take?", 30)
    assert context.text == "# Wren H2 heater > Controls\nThe remote control takes one CR2032 battery."
    assert context.record_ids == ("wren-heater.md#3",)
    assert count_tokens(ask("Which battery does the remote control take?", 300).text) < 150


@pytest.mark.parametrize(
    ("product", "meaning"), [("Kestrel", "run dry"), ("Osprey", "oil level"), ("Wren", "temperature sensor")]
)
def test_the_title_tells_like_manuals_apart(ask, product, meaning):
    assert meaning in ask(f"What does fault E1 mean on the {product}?", 32).text


@pytest.mark.parametrize("typed", ["impellers", "impeler", "IMPELLER'S", "impéller", "impelelr"])
def test_slips_and_plurals_find_the_word(ask, typed):
    assert "glass-filled nylon" in ask(f"What is the {typed} made of?").text


@pytest.mark.parametrize("passage_tokens", [20, 120])
def test_a_sentence_that_starts_with_it_brings_the_one_before(tmp_path, passage_tokens):
    ask = opened(passages_in(MANUALS, passage_tokens=passage_tokens), tmp_path)
    text = ask("What is replaced after 2000 operating hours?", 50).text
    assert re.search(r"The shaft seal is a wearing part\.\sIt should be replaced every 2,000", text)


def test_a_row_brings_its_header_and_a_step_its_lead(ask):
    row = ask("noise level", 40).text
    assert "Property | Standard model | High-head model\n…\nNoise level | 61 dB | 66 dB" in row
    steps = ask("What comes before the first start?", 90).text
    assert "Before the first start:\n1. Remove the red plug" in steps
    assert "4. Open the outlet valve halfway." in steps


@pytest.mark.parametrize("question", ["", "?", "What is it?", "xylophone quartz", "\ud800 <|endoftext|>"])
def test_a_search_that_finds_nothing_gives_nothing(ask, question):
    context = ask(question)
    assert (context.text, context.record_ids) == ("", ())


def test_an_empty_store_gives_nothing(tmp_path):
    assert opened([], tmp_path)("pump").text == ""


def test_text_without_spaces_is_found(tmp_path):
    (tmp_path / "a.txt").write_text("水泵重十四公斤。保修期为三年。电机功率很大。", encoding="utf-8")
    assert "保修期为三年。" in opened(passages_in(tmp_path / "a.txt"), tmp_path)("保修期多久", 20).text


def test_whatever_is_asked_the_text_is_verbatim_in_order_and_within_the_limit(ask):
    passages, random = {passage.id: passage.shown for passage in passages_in(MANUALS)}, Random(0)
    words = " ".join(passages.values()).split()
    delivered = 0
    for _ in range(150):
        limit = random.choice([1, 15, 40, 120, 300, 5000])
        context = ask(" ".join(random.sample(words, random.randint(1, 9))), limit)
        assert count_tokens(context.text) <= limit
        assert list(context.record_ids) == [key for key in passages if key in context.record_ids]
        source, at = "\n".join(passages[key] for key in context.record_ids), 0
        for part in re.split(r"\s…\s|\n", context.text):
            at = source.index(part, at) + len(part)
        delivered += bool(context.text)
    assert delivered > 90
