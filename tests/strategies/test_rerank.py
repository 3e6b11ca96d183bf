import json
from pathlib import Path

import pytest

from benchmark_assets.api import open_strategy
from benchmark_assets.runner.turns import turn_arrived
from benchmark_assets.strategies.fetching import fetch_ahead
from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.prose.rerank import weights
from benchmark_assets.strategies.prose.rerank.encoder import cross_encoder
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens

MANUALS = Path(__file__).with_name("manuals")
TOWN = """\
# Vessby harbour
The harbour shelters forty boats. After the flood it was rebuilt by Ilse Marrow. Its wall is granite.

# Ilse Marrow
Ilse Marrow was a civil engineer, born in Karsby. She kept bees.

# Tomas Brandt
Tomas Brandt was a painter, born in Halden. He kept goats.

# 3.1 Mooring
Visiting yachts may moor at the east quay, for the charge given in section 7.2.

# 7.1 Fuel
Diesel is 19 crowns a litre.

# 7.2 Dues
Each night is 240 crowns.
"""
FILLER = "Walls need two coats of paint. " * 40
CHAT = [
    ("2024-03-04", "Ana", "which dentist did u end up going to"),
    ("2024-03-04", "Ben", "okafor"),
    ("2024-03-04", "Ben", "on mill road"),
    ("2024-03-12", "Ben", "the choir rehearsal is in the crypt"),
    ("2024-03-12", "Ana", "ok cool"),
    ("2024-03-20", "Ana", "i ran a half marathon last friday"),
    ("2024-03-20", "Ben", "wow"),
    ("2024-04-02", "Ben", f"{FILLER}The boiler code is 4471. {FILLER}"),
    ("2024-04-20", "Ben", "heads up they moved choir rehearsal to the library"),
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rerank")
    (folder / "town.md").write_text(TOWN)
    turns = ({"conversation": day, "timestamp": day, "speaker": who, "text": text} for day, who, text in CHAT)
    (folder / "chat.jsonl").write_text("\n".join(map(json.dumps, turns)))

    def asking(data, question, budget=300):
        return open_strategy("rerank", folder / data, context_budget=budget, cache=folder).context(question)

    return asking


def test_the_converted_model_gives_the_scores_that_its_authors_publish():
    texts = (
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    )
    scores = [cross_encoder().read("How many people live in Berlin?", text).score for text in texts]
    assert scores == pytest.approx([8.6, -4.3], abs=0.4)


def test_it_stops_when_it_has_enough(ask):
    text = ask(MANUALS, "Which battery does the remote control take?", 1200).text
    assert "# Wren H2 heater > Controls" in text and "takes one CR2032 battery." in text
    assert count_tokens(text) < 200


def test_a_name_is_followed_to_its_section(ask):
    text = ask("town.md", "Where did the person who rebuilt the harbour of Vessby come from?").text
    assert "rebuilt by Ilse Marrow" in text and "born in Karsby" in text and "Halden" not in text


def test_copies_of_a_document_do_not_crowd_out_the_second_step(ask, tmp_path):
    for copy in range(20):
        (tmp_path / f"town{copy}.md").write_text(TOWN)
    (tmp_path / "plots.md").write_text("".join(f"# Plot {at}\nIt yields {at} sacks.\n" for at in range(1000)))
    assert (
        "born in Karsby"
        in ask(tmp_path, "Where did the person who rebuilt the harbour of Vessby come from?").text
    )


def test_the_title_tells_like_manuals_apart(ask):
    assert "oil level" in ask(MANUALS, "What does fault E1 mean on the Osprey?", 40).text


def test_a_reference_is_followed_by_its_number(ask):
    text = ask("town.md", "What do visiting yachts pay to moor?").text
    assert "240 crowns" in text and "Diesel" not in text


def test_a_short_turn_comes_with_its_neighbours(ask):
    text = ask("chat.jsonl", "Who is Ben's dentist?", 45).text
    assert "Ana: which dentist did u end up going to\nBen: okafor\nBen: on mill road" in text


def test_a_changed_fact_comes_with_its_change(ask):
    text = ask("chat.jsonl", "Is the choir rehearsal in the crypt?", 50).text
    assert "in the crypt" in text and "to the library" in text


def test_a_turn_is_found_by_the_date_that_it_tells_of(ask):
    text = ask("chat.jsonl", "What did Ana do on 15 March 2024?", 40).text
    assert "Ana: i ran a half marathon last friday [last friday = 2024-03-15]" in text


def test_a_long_turn_is_cut_to_its_answer(ask):
    assert "Ben: […] The boiler code is 4471." in ask("chat.jsonl", "What is the boiler code?").text


@pytest.mark.parametrize("data", ["town.md", "chat.jsonl"])
@pytest.mark.parametrize("question", ["", "the", "\ud800 [SEP] 猫 boiler", "harbour boiler " * 3000], ids=len)
def test_any_question_keeps_to_any_budget(ask, data, question):
    for budget in (1, 25):
        assert count_tokens(ask(data, question, budget).text) <= budget


def test_offline_it_says_what_to_do(tmp_path, monkeypatch):
    def unreachable(*_):
        raise OSError("no route")

    monkeypatch.setattr(weights, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    fetch_ahead(built_in("documents", "rerank"))
    with pytest.raises(CtxbenchError, match=r"\(no route\)\. Connect to huggingface\.co once"):
        weights.model_folder()


SAID = "I have 3 keys. The code is 4471. It opens 3 doors."


@pytest.mark.parametrize(
    ("text", "answer", "arrived"),
    [
        (f"2024-03-02\nBen: {SAID} [yesterday = 2024-03-01]", "anything", True),
        ("2024-03-02\nBen: […] The code is 4471. […]", "4471", True),
        ("2024-03-02\nBen: I have 3 keys. […] It opens 3 doors.", "3", True),
        ("2024-03-02\nBen: I have 3 keys. […]", "4471", False),
        ("2024-03-02\nBen: I have 3 keys. […]", "3", False),
        ("2024-03-02\nBen: […] 4471. […]", "4471", False),
        ("2024-03-02\nBen: […] The code is 4471. […]", "447", False),
        ("2024-03-02\nBen: […] The code is 4471. […]", "a number of four digits", False),
        ("2024-03-02\nAna: […] The code is 4471. […]", "4471", False),
        ("2024-03-09\nBen: […] The code is 4471. […]", "4471", False),
    ],
)
def test_a_cut_turn_counts_only_with_the_part_that_holds_the_answer(text, answer, arrived):
    turn = Record("c1:1", "turn", "Ben", "2024-03-02", shown=f"2024-03-02 Ben: {SAID}")
    assert turn_arrived(turn, text, True, [answer]) is arrived
