"""What `lookup` selects from a table that has nothing to do with transit. Expected IDs are model-labelled."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.strategies.protocol import Query, Strategy
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import FOUNDED, RECORDS, TODAY, opened


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Strategy:
    return opened("lookup", tmp_path_factory.mktemp("shop"))


def ids(strategy: Strategy, question: str, asked_at: str | None = TODAY) -> str:
    return " ".join(strategy.select(Query(question, 1200, asked_at)).record_ids)


def places(*names: str) -> list[Record]:
    return [Record(f"place:{at}", "place", name, FOUNDED) for at, name in enumerate(names)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much is the torque wrench?", "part:12"),
        ("Do you have saftey gogles?", "part:13"),
        ("adj wrench price", "part:11"),
        ("heavy duty extension cord sku", "part:23"),
        ("price of hex bolt m8x60", "part:5"),
        ("cordless drill 18 volt price", "part:8"),
        ("how much for a refurbished 18v cordless drill", "part:10"),
        ("screw driver set cost", "part:18"),
        ("measuring tape price", "part:20"),
        ("ball valve 1/2 inch", "part:16"),
        ("Can you check the price of the service kit?", "part:27"),
        ("I need 3 tape measures, what will that cost?", "part:20"),
        ("What Is The Price Of The Tape Measure?", "part:20"),
        ("phone for mueller & soehne", "supplier:2"),
        ("Saint Louis Safety Co phone number", "supplier:5"),
        ("東京精密工業の電話番号は?", "supplier:6"),
        ("What is Maria Garcia's email?", "employee:1"),
        ("email for will may", "employee:5"),
        ("What is P. Raghunathan's title?", "employee:6"),
        ("price for sku hb0860", "part:5"),
        ("Whose address is joan@shop.example?", "employee:4"),
        ("Tell me about part:21", "part:21"),
        ("what is part 21", "part:21"),
    ],
)
def test_finds_a_thing_however_it_is_typed(shop: Strategy, question: str, expected: str) -> None:
    assert ids(shop, question) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the hammer drill dearer than the hammer?", "part:25 part:24"),
        ("Compare the hammer, spirit level and tape measure.", "part:24 part:21 part:20"),
        ("which is cheaper, copper pipe 22mm or 15mm?", "part:15 part:14"),
    ],
)
def test_gives_several_things_in_the_order_asked(shop: Strategy, question: str, expected: str) -> None:
    assert ids(shop, question) == expected


@pytest.mark.parametrize(
    "question",
    [
        "What is the price of Hex Bolt M12 x 40?",
        "Do we stock a 24V cordless drill?",
        "How much is a pipe wrench?",
        "Where is Southwind Fasteners Ltd?",
        "What is Jane Smith's email?",
        "What is HB-0999?",
        "What did Hex Bolt M8 x 40 cost in 2019?",
        "What is the weather like today?",
        "",
    ],
)
def test_offers_no_look_alike(shop: Strategy, question: str) -> None:
    context = shop.select(Query(question, 1200, TODAY))
    assert (context.text, context.record_ids) == ("", ())


@pytest.mark.parametrize(
    ("time", "asked_at", "expected"),
    [
        ("", TODAY, "part:3"),
        ("", None, "part:4"),
        ("", "2024-02-29", "part:1"),
        ("on 2024-03-01", TODAY, "part:2"),
        ("before March 1st, 2024", TODAY, "part:1"),
        ("in June 2024", TODAY, "part:2"),
        ("on 9 Feb", TODAY, "part:2"),
        ("two years ago", TODAY, "part:1"),
        ("last year", TODAY, "part:1 part:2"),
        ("on 02/04/2024", TODAY, "part:1 part:2"),
        ("on 2025-03-01 and on 2023-03-01", TODAY, "part:3 part:1"),
        ("previously", TODAY, "part:2 part:3"),
        ("throughout its history", TODAY, "part:1 part:2 part:3"),
    ],
)
def test_picks_the_version_asked_about(
    shop: Strategy, time: str, asked_at: str | None, expected: str
) -> None:
    assert ids(shop, f"What did the Hex Bolt M8 x 40 cost {time}?", asked_at) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What's the supplier ID of the work light?", "part:19"),
        ("Which team is Joan Smith in?", "employee:4"),
        ("Who supplies the tape measure?", "part:20 supplier:5"),
        ("Which city is the supplier of the spirit level in?", "part:21 supplier:4"),
        ("What floor does John Smith work on?", "employee:3 team:3"),
        ("Who is Mario Garcia's manager?", "employee:2 team:2 employee:4"),
        ("Which employees are in Finance?", "team:3 employee:3 employee:6"),
        ("Which parts does Northwind supply?", "supplier:1 part:5 part:6 part:27"),
    ],
)
def test_follows_references_only_when_needed(shop: Strategy, question: str, expected: str) -> None:
    assert ids(shop, question) == expected


def test_finds_things_by_a_shared_value(shop: Strategy) -> None:
    brass = {record.id for record in RECORDS if record.fields.get("material") == "brass"}
    assert set(ids(shop, "Which parts are made of brass?").split()) == brass
    assert ids(shop, "Is there a brass Trumpet?") == ""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where is mill lane heading north?", "place:0"),
        ("where is bay and high", "place:4"),
        ("where is high & bay", "place:3"),
        ("Where is the N.Y.U.?", "place:5"),
        ("Where is Bank of Narnia?", ""),
        ("Where is Mill Street?", ""),
        ("when does the bus get to hill hall", "place:8"),
    ],
)
def test_tells_near_names_apart(tmp_path: Path, question: str, expected: str) -> None:
    names = (
        "Mill Lane (NB); Mill Lane (SB); Mill Lane North (NB); High & Bay; Bay & High; New York University"
    )
    names += "; Bank of England; Bushy Park; Hill Hall; Hall Hall"
    assert ids(opened("lookup", tmp_path, places(*names.split("; "))), question) == expected


def test_gives_a_few_equal_matches_and_says_how_many_more_there_are(tmp_path: Path) -> None:
    names = [f"Harbour Pier {number}" for number in range(30)] + ["Town Hall East", "Town Hall West"]
    strategy = opened("lookup", tmp_path, places(*names))
    assert set(ids(strategy, "Where is Town Hall?").split()) == {"place:30", "place:31"}
    assert strategy.select(Query("Where is Harbour Pier?", 100)).text.endswith(
        " of 30 matching rows are shown.)"
    )


def test_the_context_is_the_records_lines_within_the_limit(shop: Strategy) -> None:
    by_id = {record.id: record.text for record in RECORDS}
    question, first = "Who supplies the tape measure?", count_tokens(by_id["part:20"] + "\n")
    assert shop.select(Query(question, 1200)).text == f"{by_id['part:20']}\n{by_id['supplier:5']}"
    cut = shop.select(Query(question, first))
    assert "name: Tape Measure" in cut.text and "[…]" in cut.text and count_tokens(cut.text) <= first
    assert shop.select(Query(question, 2)).text == ""


def test_takes_any_text_on_any_records(tmp_path: Path) -> None:
    odd = [
        *places("", "!!!", "the", "a " * 300, "\u2028 ½ İ ß"),
        Record("odd", "", "Odd", "0001-01-01", {"": ""}, {"": ("missing",)}),
    ]
    strategy, rng = opened("lookup", tmp_path, [*RECORDS, *odd]), Random(0)
    awkward = 'the of or who odd changed since before 0001-01-01 2024-02-30 " ( & \ud800 \0 ² a.b. '
    pieces = (5 * awkward + " ".join(record.name for record in RECORDS)).split()
    for _ in range(1000):
        question = " ".join(rng.choices(pieces, k=rng.choice([1, 3, 8, 20])))
        assert count_tokens(strategy.select(Query(question, 60, rng.choice([None, TODAY]))).text) <= 60


def test_threads_may_take_turns(shop: Strategy) -> None:
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(ids, shop, "hammer price").result() == "part:24"


def test_a_damaged_index_says_what_to_do(tmp_path: Path) -> None:
    opened("lookup", tmp_path)
    [index] = tmp_path.glob("*/lookup.sqlite")
    index.unlink()
    index.write_text("not a database")
    with pytest.raises(CtxbenchError, match="Delete its folder"):
        opened("lookup", tmp_path)


def test_an_exact_name_is_not_crowded_out_by_guesses(tmp_path: Path) -> None:
    names = ["Glagolitic Letter Glagoli", *(f"Glagolitic Letter {number}" for number in range(100, 200))]
    assert ids(opened("lookup", tmp_path, places(*names)), "Where is Glagolitic Letter Glagoli?") == "place:0"


@pytest.mark.parametrize(
    "question", ["can I take my car to narnia", "where is the C place", "what about the n"]
)
def test_a_lone_letter_or_short_word_is_no_guess_at_a_name(tmp_path: Path, question: str) -> None:
    town = opened("lookup", tmp_path, places("Carver Student Center", "Camden", "Newark"))
    assert ids(town, question) == ""
