"""What holds for every method, then `selected`, `compressed` and `extract`."""

import random
import re

import pytest

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.fitting import clip, pieces, sentences
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import RECORDS, opened
from strategies.stores import HUGE, NEWS, PASSAGES, SORTS, WEATHER, Selector, in_turn
from strategies.test_baselines import open_or_skip

QUESTION = "Tower log, Torque Wrench, lighthouse: what was the highest tmax?"


def greedy(request):
    if request.schema is None:
        return "A long summary. " * 40
    if picks := request.schema["properties"].get("chunks"):
        return {"chunks": list(range(1, picks["maxItems"] + 1))}
    return {"tool": "search", "input": f"tower wrench tmax {len(request.messages)}"}


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("name", ["rules", "extract", "compressed", "selected", "agentic", "sql", "auto"])
def test_every_context_keeps_its_limit_and_repeats(name, sort, tmp_path):
    records = SORTS[sort]
    if name == "extract":
        strategy = open_or_skip(name, tmp_path, records)
    else:
        strategy = Selector(greedy).opened(name, tmp_path, records)
    for limit in (0, 7, 45, 300):
        context = strategy.select(Query(QUESTION, limit))
        assert count_tokens(context.text) <= limit
        assert set(context.record_ids) <= {record.id for record in records}
    assert context == strategy.select(Query(QUESTION, 300))
    assert bool(context.text) == bool(records)
    assert name == "compressed" or strategy.select(Query(" ", 300)).text == ""
    assert count_tokens(strategy.select(Query("tower \ud800 <|endoftext|> $x " * 500, 300)).text) <= 300


def test_splitting_loses_nothing_and_a_cut_is_marked():
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices(["Dr. ", "word ", "End. ", "\n", "東京。", "x" * 30, "3.5", "🙂"], k=40))
        limit = rng.randint(8, 40)
        parts = list(pieces(text, limit))
        assert "".join(parts) == "".join(sentences(text)) == text
        assert max(map(count_tokens, [*parts, clip(text, limit)])) <= limit
        assert clip(text, limit).endswith("[…]")


@pytest.mark.parametrize("name", ["keyword", "bm25"])
def test_a_baseline_serves_short_and_long_passages(name, tmp_path):
    short = [Record(f"p#{n}", "passage", "p", "", shown="Ferry") for n in range(80)]
    assert len(opened(name, tmp_path, short).select(Query("ferry", 150)).record_ids) == 50
    start = opened(name, tmp_path, HUGE).select(Query("tower", 50))
    assert start.text.endswith("[…]") and start.record_ids == ()


def test_bm25_finds_a_reading_by_its_spelled_day(tmp_path):
    assert "2023-07-04" in opened("bm25", tmp_path, WEATHER).select(Query("July 4, 2023", 100)).record_ids


def picking(word):
    def script(request):
        listed = re.findall(r"^\[(\d+)\] (.*)", request.messages[0]["content"], re.M)
        return {"chunks": [int(number) for number, text in listed if word in text]}

    return script


def test_selected_shows_every_chunk_once_in_passes_that_all_questions_share(tmp_path):
    selector = Selector(picking("Wrench"))
    strategy = selector.opened("selected", tmp_path, RECORDS)
    assert strategy.select(Query("Wrenches?", 300)).record_ids == ("part:11", "part:12")
    passes = len(selector.prompts)
    assert passes > 1 and all("".join(selector.prompts).count(record.text) == 1 for record in RECORDS)
    strategy.select(Query("Which of the wrenches costs more than the other?", 300))
    starts = [text.partition("Question:")[0] for text in selector.prompts]
    assert starts[:passes] == starts[passes:]


def test_selected_has_a_final_round_when_its_picks_pass_the_limit(tmp_path):
    selector = Selector(in_turn({"chunks": [4, 2, 1]}, 'Here:\n```json\n{"chunks": [3]}\n```'))
    context = selector.opened("selected", tmp_path, PASSAGES).select(Query("Tickets?", 40))
    assert context.text == PASSAGES[3].text
    assert PASSAGES[2].text not in selector.prompts[1]


def test_an_empty_pick_is_an_empty_context(tmp_path):
    strategy = Selector(picking("zebra")).opened("selected", tmp_path, PASSAGES)
    assert strategy.select(Query("Zebras?", 300)).text == ""


@pytest.mark.parametrize(
    "reply",
    ["", "the first", "{}", '{"chunks": [0]}', '{"chunks": [5]}', '{"chunks": [true]}', '{"chunks": [1'],
)
def test_a_malformed_pick_is_an_error(reply, tmp_path):
    with pytest.raises(Stopped) as raised:
        Selector(in_turn(reply)).opened("selected", tmp_path, PASSAGES).select(Query("Tickets?", 300))
    assert raised.value.status == "error"


def test_compressed_reads_everything_in_levels_and_is_reused(tmp_path):
    selector = Selector(lambda request: "It was mild. " * 15)
    context = selector.opened("compressed", tmp_path, WEATHER).select(Query("Rain?", 300))
    read = "".join(selector.prompts)
    assert all(read.count(record.text) == 1 for record in WEATHER) and "It was mild." in read
    assert context.derived and "cut" not in context.text and count_tokens(context.text) <= 300
    assert Selector(in_turn()).opened("compressed", tmp_path, WEATHER).select(Query("Snow?", 300)) == context


def test_a_summary_that_stays_too_long_is_asked_for_again_and_then_says_that_it_is_cut(tmp_path):
    selector = Selector(lambda request: "It was mild. " * 40, budget=100)
    context = selector.opened("compressed", tmp_path, PASSAGES).select(Query("Rain?", 100))
    assert [re.search(r"(\d+) words", text)[1] for text in selector.prompts] == ["50", "25", "12"]
    assert context.text.endswith("mild.\n(The summary is cut here, to fit.)")


def test_a_summary_that_is_cut_off_is_dropped_and_asked_for_in_halves(tmp_path):
    selector = Selector(in_turn(Reply("Again and again and", cut_off=True), "Early days.", "Late days."))
    context = selector.opened("compressed", tmp_path, WEATHER[:4]).select(Query("Rain?", 300))
    assert context.text == "Early days.\nLate days."
    shown = [[record.text in text for record in WEATHER[:4]] for text in selector.prompts]
    assert shown == [[True] * 4, [True, True, False, False], [False, False, True, True]]


def test_a_half_that_is_cut_off_is_halved_again(tmp_path):
    again = Reply("Again and again and", cut_off=True)
    selector = Selector(in_turn(again, "Early days.", again, "Third.", "Fourth."))
    context = selector.opened("compressed", tmp_path, WEATHER[:4]).select(Query("Rain?", 300))
    assert context.text == "Early days.\nThird.\nFourth."


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(" ", "empty"), (Reply("It was", cut_off=True), "cut off"), ("word " * 700, "no shorter")],
)
def test_a_failed_summary_is_an_error(reply, cause, tmp_path):
    with pytest.raises(Stopped, match=cause):
        Selector(lambda request: reply).opened("compressed", tmp_path, WEATHER[:90])


def test_extract_keeps_to_the_sentences_or_records_that_matter(tmp_path):
    question = Query("How far does the beam reach?", 1200)
    passage = open_or_skip("extract", tmp_path, PASSAGES).select(question)
    assert passage.text == "[varn#1] Varn: … The beam reaches 22 nautical miles."
    news = open_or_skip("extract", tmp_path, NEWS).select(question)
    assert news.text.startswith("id: item:1 | name: Open day | text: … The beam reaches 22 nautical miles. |")
    shop = open_or_skip("extract", tmp_path)
    assert shop.select(Query("protective eyewear", 1200)).record_ids == ("part:13",)
    assert shop.select(Query("Who won the tennis final?", 1200)).text == ""


def test_extract_embeds_only_candidates_in_a_large_store(tmp_path):
    filler = [Record(f"bin:{n}", "bin", f"Bin {n}", "2023-01-01") for n in range(5000)]
    strategy = open_or_skip("extract", tmp_path, [*filler, *RECORDS])
    assert strategy.select(Query("torque wrench", 1200)).record_ids == ("part:12",)
    assert not list(tmp_path.glob("*/vectors.npy"))
