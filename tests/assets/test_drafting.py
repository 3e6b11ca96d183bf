import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
import yaml
from fpdf import FPDF

from benchmark_assets.cli.drafting import bridging, checks, file, rewording
from benchmark_assets.cli.drafting.drafter import WANTED, sampled
from benchmark_assets.cli.drafting.mix import Kept, mixed
from benchmark_assets.cli.drafting.prompt import Draft, Excerpt, read
from benchmark_assets.cli.init.given import Given
from benchmark_assets.cli.init.prose import prose_draft
from benchmark_assets.cli.init.tasks import TASKS
from benchmark_partitions.models import Model
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.task_file import read_task_file
from project import prompt_of, served
from scripted import Say, ScriptedServer, Tokens

MANUALS = Path(__file__).parents[1] / "strategies" / "manuals"
SEAL = Excerpt(
    "pump.md",
    "Pump > Care",
    "The shaft seal wears.",
    "Test the seal at 2.5 bar and -10 °C every 12,000 hours.",
)


def quizmaster(body):
    """Asks for a sentence's last word. As an answerer, it always says `true`."""
    if not (found := re.search(r"^Sentence: (.*)", prompt_of(body), re.M)):
        return '{"answer": true}'
    *rest, last = re.findall(r"\w+", found[1])
    question = f"Which word follows {' '.join(rest[-5:])}?"
    return json.dumps({"question": question, "answer": last, "wrong": ["quince", "medlar", "damson"]})


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ScriptedServer(quizmaster) as server:
        yield server


def init(server, overwrite=False, data=MANUALS, **settings):
    return prose_draft(
        "documents",
        Given("own", data),
        "scripted",
        Model.model_validate(served(server, **settings)),
        overwrite,
    )


@pytest.mark.parametrize(
    ("question", "answer", "fault"),
    [
        ("At what pressure is the seal tested?", "2.5 BAR", None),
        ("At what pressure is the seal tested?", "5 bar", checks.NOT_QUOTED),
        ("At what temperature is the seal tested?", "10 °C", checks.NOT_QUOTED),
        ("After how many hours is the seal tested?", "12", checks.NOT_QUOTED),
        ("At what pressure is the seal tested?", "", checks.NOT_QUOTED),
        ("What does the pump's seal need?", SEAL.sentence, checks.NOT_SHORT),
        ("Is the seal tested at 2.5 bar?", "2.5 bar", checks.GIVEN_AWAY),
        ("What pressure does the passage give for the seal?", "2.5 bar", checks.NEEDS_PASSAGE),
        ("At what pressure is this part tested?", "2.5 bar", checks.NEEDS_PASSAGE),
        ("When is it tested for leaks?", "every 12,000 hours", checks.NEEDS_PASSAGE),
        ("How long must the Orla kiln cool?", "12,000 hours", checks.OFF_TOPIC),
        ("Name the seal's test pressure.", "2.5 bar", checks.NOT_A_QUESTION),
        ("How often are seals tested?", "12,000 hours", checks.REPEATED),
    ],
)
def test_a_draft_is_dropped_for_its_fault(question, answer, fault):
    earlier = Draft(question="How often is the seal tested?", answer="every 12,000 hours")
    assert checks.fault(Draft(question=question, answer=answer), SEAL, [earlier]) == fault


def test_wrong_answers_that_could_be_right_are_left_out():
    wrong = ("2.5 bars", "about 2.5 bar", "12,000 hours", "", "4 bar", "4 Bar", "6 bar")
    assert checks.plainly_wrong(Draft(question="", answer="2.5 bar", wrong=wrong), SEAL) == ("4 bar", "6 bar")


def test_a_question_in_the_words_of_the_sentence_before_quotes_both():
    assert checks.evidence(Draft(question="When is the seal tested?", answer=""), SEAL) == [SEAL.sentence]
    both = checks.evidence(Draft(question="When is the shaft seal tested?", answer=""), SEAL)
    assert both == [SEAL.before, SEAL.sentence]


def test_replies_are_read_through_thinking_and_fences():
    reply = '<think>{no}</think>```json\n{"question": "How\\nmany?", "answer": 4, "wrong": ["a few."]}\n```'
    assert read(reply) == Draft(question="How many?", answer="4", wrong=("few",))
    assert [read(each) for each in ("", "[]", '{"question": "Why?"}', '{"a": ' * 5000 + "}")] == [None] * 4


def test_the_sample_is_seeded_and_takes_documents_in_turn():
    passages = DocumentsSuite(kind="documents", data=MANUALS).capture().records
    sample = sampled(passages, 0)
    assert sample == sampled(passages, 0) != sampled(passages, 1)
    assert set(Counter(each.document for each in sample[:12]).values()) == {4}
    assert len({each.section for each in sample[:12]}) >= 11


def test_any_mix_is_balanced_and_any_text_survives_the_file(tmp_path):
    texts = ["No", "007", "12:30", "a: b #c", "[1], {2}", "$question", "- 'x\"", "null", "水", "~", "1e3"]
    for seed in range(25):
        random, kept = Random(seed), []
        for at in range(random.randint(1, 24)):
            answer, *wrong = random.sample(texts, random.choice([1, 2, 4, 4]))
            draft = Draft(question=f"{random.choice(texts)} {at}?", answer=answer, wrong=wrong)
            kept.append(Kept(draft, "a #1.md", [f"It is {answer}; or, not."]))
        file.write(tmp_path / "tasks.yaml", mixed(kept, seed), "my\nmodel")
        tasks = read_task_file(tmp_path / "tasks.yaml", quoted=True).tasks
        for task, each in zip(tasks, kept, strict=True):
            assert (task.evidence, task.store) == (tuple(each.evidence), each.document)
            if task.type == "choice":
                assert task.choices["ABCD".index(task.answer[0])].casefold() == each.draft.answer.casefold()
            elif task.type == "boolean":
                assert task.question.endswith(f'"{each.draft.answer}"?') == (task.answer == ("true",))
            else:
                assert (task.question, task.answer) == (each.draft.question, (each.draft.answer,))
        answers = Counter(task.answer[0] for task in tasks if task.type != "text")
        assert answers["true"] == answers["false"]
        assert max(answers[at] for at in "ABCD") - min(answers[at] for at in "ABCD") <= 1


def test_an_interrupted_draft_resumes_and_an_edited_file_is_never_written_over(server, capsys):
    server.script = lambda body: Say("Bad key.", status=401) if server.calls == 6 else quizmaster(body)
    with pytest.raises(CtxbenchError, match="Drafting stopped"):
        init(server)
    assert not TASKS.exists()
    init(server)
    drafts = sum("\nSentence: " in prompt_of(body) for body in server.requests)
    assert f"Kept {WANTED} of {drafts - 1} drafts." in capsys.readouterr().err
    assert (
        len({prompt for prompt in map(prompt_of, server.requests) if "\nSentence: " in prompt}) == drafts - 1
    )
    calls, drafted = server.calls, TASKS.read_text("utf-8")
    init(server, overwrite=True)
    assert re.search(r"Wrote tasks.yaml.*% of a question's words.*HotpotQA", capsys.readouterr().err, re.S)
    assert (server.calls, TASKS.read_text("utf-8")) == (calls, drafted)

    TASKS.write_text(edited := drafted.replace("Which word", "What word", 1), "utf-8")
    init(server, overwrite=True, litellm="openai/other")
    Path("other.txt").write_text("Nothing here is quoted.")
    with pytest.raises(CtxbenchError, match=r"left as it is\. Mend it or, to draft anew, move it away"):
        init(server, overwrite=True, data=Path("other.txt"))
    assert (server.calls, TASKS.read_text("utf-8")) == (calls, edited)


BRIDGE = Kept(
    Draft(question="In which town was Ilse Marrow born?", answer="Karsby"),
    "people.md",
    ["Ilse Marrow was born in the town of Karsby."],
)


@pytest.mark.parametrize(
    ("reply", "taken"),
    [
        ("Which place is Ilse Marrow from?", True),
        ("In which town was Ilse Marrow born, then?", False),
        ("Which place is the engineer from?", False),
        ("Which part of Norway is Ilse Marrow from?", False),
        ("When did Ilse Marrow arrive?", False),
        ("Which place, Karsby, is Ilse Marrow from?", False),
        (4, False),
    ],
)
def test_a_rewording_must_copy_less_and_ask_the_same(reply, taken):
    assert "Karsby" not in str(rewording.request(BRIDGE).messages[-1])
    found = rewording.reworded(BRIDGE, json.dumps({"question": reply}))
    assert (found and found.draft.question) == (reply if taken else None)


def test_a_name_gives_way_to_what_another_passage_says_of_it(tmp_path):
    clue = "The granite harbour of Vessby was rebuilt by Ilse Marrow."
    (tmp_path / "people.md").write_text(BRIDGE.evidence[0])
    (tmp_path / "town.md").write_text(clue)
    across = bridging.bridge(BRIDGE, DocumentsSuite(kind="documents", data=tmp_path).capture().records)

    def described(text):
        return bridging.bridged(BRIDGE, across, json.dumps({"description": text}))

    (row,) = mixed([described("The person who rebuilt the harbour of Vessby")], 0)
    assert row["question"] == "In which town was the person who rebuilt the harbour of Vessby born?"
    assert (row["evidence"], row["origin"], row.get("document")) == (
        [clue, *BRIDGE.evidence],
        "drafted",
        None,
    )
    for poor in ("the harbour of Vessby's Ilse Marrow", "the famous Swedish painter", "the person", ""):
        assert described(poor) is None


def test_too_few_drafts_give_the_reasons_and_suggest_another_model(server, capsys):
    Path("short.txt").write_text(" ".join(f"Valve {at} feeds the north boiler tank." for at in range(8)))
    server.script = lambda body: Say('{"question": "Wh', cut_off=True) if server.calls < 4 else "Sure!"
    with pytest.raises(CtxbenchError, match="Try another model with --model"):
        init(server, data=Path("short.txt"))
    said = capsys.readouterr().err
    assert f"Kept 0 of 8 drafts.\n  5 dropped: {checks.UNREADABLE}\n  3 dropped: {checks.CUT_OFF}" in said
    assert not TASKS.exists()


def test_a_mended_server_is_asked_afresh_and_that_try_resumes_too(server):
    data = Path("short.txt")
    data.write_text(" ".join(f"Valve {at} feeds the north boiler tank{at}." for at in range(8)))
    server.script = lambda body: "{}\x1b[2J"
    for calls in (8, 16):
        with pytest.raises(CtxbenchError, match=re.escape(r"One reply was: '{}\x1b[2J'")):
            init(server, data=data)
        assert server.calls == calls
    server.script = lambda body: Say("Bad key.", status=401) if server.calls == 20 else mended(body)

    def mended(body):
        at = re.search(r"[Vv]alve (\d)", prompt_of(body).rpartition("Sentence: ")[2])[1]
        return json.dumps({"question": f"What does valve {at} feed?", "answer": f"tank{at}"})

    with pytest.raises(CtxbenchError, match="Drafting stopped"):
        init(server, data=data)
    init(server, data=data)
    init(server, data=data, overwrite=True)
    assert (server.calls, len(yaml.safe_load(TASKS.read_bytes()))) == (25 + 8, 8)


def test_drafting_stops_at_the_budget_and_keeps_what_it_has(server, capsys):
    server.script = lambda body: Say(quizmaster(body), usage=Tokens(prompt=500, completion=100))
    init(server, price={"input": 0, "output": 1000})
    assert server.calls == 9  # each costs 0.10 USD and reserves 0.256, under a cap of 1.15
    assert "Drafting cost 0.9 USD" in capsys.readouterr().err
    assert len(yaml.safe_load(TASKS.read_bytes())) >= 6


@pytest.mark.slow
def test_a_folder_of_pdfs_leads_to_drafted_tasks_and_a_report(project):
    (project.path / "manuals").mkdir()
    for manual in MANUALS.iterdir():
        pdf = FPDF()
        pdf.add_page()
        for block in manual.read_text("utf-8").split("\n\n"):
            pdf.set_font("Helvetica", size=16 if block.startswith("#") else 11)
            pdf.multi_cell(0, 6, " ".join(block.lstrip("#").split()), align="L")
            pdf.ln(4)
        pdf.output(project.path / "manuals" / f"{manual.stem}.pdf")
    with ScriptedServer(quizmaster) as server:
        project.ctxbench("init", "manuals/", "--model", "scripted", "--base-url", f"{server.url}/v1")
        drafts = server.calls
        project.ctxbench("run", "--limit", 3, "--only", "strategy=lookup,full")
    text = (project.path / "tasks.yaml").read_text("utf-8")
    assert "Model-labelled: openai/scripted drafted" in text
    assert Counter(task["type"] for task in yaml.safe_load(text)) == {"text": 8, "boolean": 8, "choice": 8}
    assert project.column("SELECT count(*) FROM calls WHERE stage = 'setup'") == [drafts]
    assert project.column("SELECT DISTINCT status FROM attempts") == ["answered"]
    assert project.column("SELECT bool_and(recall_all) FROM retrieval WHERE strategy = 'full'") == [True]
    assert "lookup" in project.report() and "rerank" in (project.path / "study.yaml").read_text()


@pytest.mark.parametrize(
    "thinking", ["[THINK]{no}[/THINK]", "<|channel|>analysis {no}<|channel|>final<|message|>"]
)
def test_any_familys_thinking_is_passed_over(thinking):
    assert read(thinking + '{"question": "How many?", "answer": "4", "wrong": []}').answer == "4"
