"""Delivery is judged fairly from texts that another program cut and laid out."""

import json
import random
import textwrap

import pytest

from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.retrievers.hits import Hit
from benchmark_assets.strategies.retrievers.strategy import within
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.task import Task
from strategies.shop import write_store
from strategies.stores import PASSAGES, reading

PLANT = Record("plant:A7", "plant", "Río Sur", "2024-03-01", {"mw": "33", "staff": "250", "fuel": "Hydro"})
TURN = Record("c:1", "turn", "Ben", "2024-03-04", shown="2024-03-04 Ben: okafor")
DAY = reading("2023-01-05", rain=0.5, high=41)
QUOTE = "Tom Reel rowed eleven sailors to safety."


@pytest.fixture
def judge(tmp_path):
    store = write_store(tmp_path, [*PASSAGES, PLANT, TURN, DAY])

    def judging(texts, record, answer="x", question="What of Río Sur on 2023-01-05?", quotes=(), kind="text"):
        fixed = {"id": "t", "cluster": "t", "type": kind, "question": question}
        task = Task(**fixed, answer=(answer,), evidence=(record.id,), quotes=quotes)
        return Evidence(store, [task]).delivery(task, within((Hit(text, record.id) for text in texts), 2000))

    return judging


def test_a_quotation_is_found_however_it_is_chunked_and_never_when_a_part_is_missing(judge):
    rng, whole = random.Random(0), " ".join(record.text for record in PASSAGES)
    for _ in range(60):
        size = rng.randint(15, 120)
        starts = range(0, len(whole), size - rng.choice([0, 5]))
        chunks = [f"Varn\n{textwrap.fill(whole[at : at + size], 30)}" for at in starts]
        rng.shuffle(chunks)
        assert judge(chunks, PASSAGES[2], quotes=(QUOTE,)).recall == 1
        assert judge([each.replace("v", "") for each in chunks], PASSAGES[2], quotes=(QUOTE,)).recall == 0


@pytest.mark.parametrize(
    ("text", "recall"),
    [
        ("TOM REEL rowed ele-\nven sailors  to safety", 1),
        ("<b>Tom Reel</b> rowed&nbsp;eleven [sailors](https://example.org/s) to safety.", 1),
        ("Tom Reel rowed home. Ada led eleven sailors to safety.", 0),
    ],
)
def test_spacing_and_markup_do_not_count_and_words_do(judge, text, recall):
    assert judge([text], PASSAGES[2], quotes=(QUOTE,)).recall == recall


def test_precision_counts_texts_and_takes_no_id_at_its_word(judge):
    found = judge(
        ["Tom Reel rowed", "The ferry leaves.", "eleven sailors to safety.", "No."], PASSAGES[2], "eleven"
    )
    assert (found.records_selected, found.recall, found.precision) == (4, 1, 0.5)
    assert judge(["The ferry leaves."], PASSAGES[2], "eleven").precision == 0
    assert (judge([], PLANT).records_selected, judge([], PLANT).precision) == (0, None)


@pytest.mark.parametrize(
    ("text", "recall"),
    [
        (PLANT.text, 1),
        ("name,mw,staff\nNorte,9,12\nRío Sur,33,250", 1),
        ("Plant: Río Sur\nMW: 33.0\nFuel: Hydro", 1),
        (json.dumps([{"title": "Río Sur", "mw": 33}], indent=2), 1),
        ("<tr><td>Río Sur</td><td>33</td></tr>", 1),
        ("Río Sur makes 33 MW.", 1),
        ('Río Sur,"in\nuse",33', 1),
        ("Plant: Río Sur\nOutput in\nMW: 33\n(rated)", 1),
        ("Source: plants.csv\nRío Sur,30\nNorte,33", 0),
        ("# Río Sur\nstaff: 250\n# Norte\nmw: 33", 0),
        ("Río Sur,330,250", 0),
        ("Río Sur,30,250\nNorte,33,12", 0),
        ("Río Sur: 30\nNorte: 33", 0),
        ("name: Río Sur\nmw: 30\nname: Norte\nmw: 33", 0),
        (json.dumps([{"title": "Río Sur", "mw": 30}, {"title": "Norte", "mw": 33}]), 0),
    ],
)
def test_a_row_arrives_with_its_name_and_the_answer_together(judge, text, recall):
    assert judge([text], PLANT, "33").recall == recall


def test_a_row_that_does_not_hold_the_answer_needs_every_cell(judge):
    assert judge(["Río Sur;33;250;Hydro"], PLANT, "true", kind="boolean").recall == 1
    assert judge(["Río Sur;33"], PLANT, "true", kind="boolean").recall == 0


def test_a_reading_is_known_by_its_day_in_any_spelling(judge):
    assert [judge([f"{day},0.50,41"], DAY, "41").recall for day in ("1/5/2023", "1/6/2023")] == [1, 0]


def test_a_short_turn_needs_its_speaker(judge):
    texts = ('{"role": "Ben", "content": "okafor"}', "okafor", "Ana: was it okafor?\nBen: no")
    assert [judge([text], TURN, "okafor").recall for text in texts] == [1, 1, 0]


def test_an_answer_is_found_in_a_row_of_csv_and_in_escaped_json(judge):
    assert judge(["Río Sur,33,250"], PLANT, "33").answer_delivered
    assert judge([json.dumps({"name": "Río Sur"})], PLANT, "Río Sur").answer_delivered
    assert not judge(["Río Sur has 33,250 panels."], PLANT, "33").answer_delivered
