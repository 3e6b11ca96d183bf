"""Small files in the layouts of LongMemEval and LoCoMo, with their traps."""

import gzip
import json

from benchmark_tasks.suites.conversations.suite import ConversationsSuite
from benchmark_tasks.suites.folder import SuiteFolder


def session(*texts, marked=()):
    return [
        {"role": ("user", "assistant")[at % 2], "content": text}
        | ({"has_answer": at in marked} if marked else {})
        for at, text in enumerate(texts)
    ]


def longmemeval(key="q1", kind="single-session-user", answer=25, pet="ferret"):
    """Its history is out of order, repeats an ID, and has two conversations in one minute."""
    history = [
        (
            "answer_7f_1",
            "2023/05/20 (Sat) 14:05",
            session(f"My {pet} is 25\nmonths old.", "Nice.", marked=[0]),
        ),
        ("shared_1", "2023/03/01 (Wed) 09:00", session("How do I boil an egg?", "For six minutes.", "")),
        ("shared_1", "2023/05/20 (Sat) 14:05", session("A kettle, please.", "Buy a steel one.")),
    ]
    ids, dates, sessions = map(list, zip(*history, strict=True))
    return {
        "question_id": key,
        "question_type": kind,
        "question": f"How many months old is my {pet}?",
        "question_date": "2023/06/01 (Thu) 10:00",
        "answer": answer,
        "answer_session_ids": ["answer_7f_1"],
        "haystack_dates": dates,
        "haystack_session_ids": ids,
        "haystack_sessions": sessions,
    }


def locomo(key="conv-1", friend="Bo"):
    def line(place, speaker, text, **more):
        return {"speaker": speaker, "dia_id": place, "text": text, **more}

    def asked(category, question, evidence, **answers):
        return {"question": question, "category": category, "evidence": evidence, **answers}

    return {
        "sample_id": key,
        "qa": [
            asked(2, f"When did {friend} paint?", ["D10:1"], answer=2022),
            asked(1, "What does Al keep?", ["D2:01; D:10:2", "D9:9", "D"], answer="bees, hens"),
            asked(5, f"What does {friend} keep?", ["D2:1"], adversarial_answer="bees"),
            asked(5, f"Are the hens {friend}'s?", ["D10:2"], adversarial_answer="Yes", answer="No"),
            asked(3, "Would Al like a farm?", [], answer="Likely yes, since Al keeps animals"),
        ],
        "conversation": {
            "speaker_a": "Al",
            "speaker_b": friend,
            "session_10_date_time": "12:10 am on 9 June, 2023",
            "session_10": [line("D10:1", friend, "I painted last year."), line("D10:2", "Al", "I got hens.")],
            "session_2_date_time": "1:56 pm on 8 May, 2023",
            "session_2": [
                line("D2:1", "Al", "I keep bees.", blip_caption="a photo of a hive", query="secret")
            ],
            "session_11_date_time": "9:00 am on 1 July, 2023",
        },
        "observation": {"session_2_observation": "secret"},
    }


def save(path, values):
    lines = ".jsonl" in path.suffixes
    data = ("\n".join(map(json.dumps, values)) if lines else json.dumps(values)).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def built(tmp_path, data, **settings):
    """The tasks, each store's records by its name and scale, and the warnings."""
    suite, folder = (
        ConversationsSuite(kind="conversations", data=data, **settings),
        SuiteFolder(tmp_path / "built"),
    )
    folder.capture(suite)
    folder.promote(suite)
    manifest = folder.build(suite, 0)
    stores = {(each.name, each.scale): list(folder.store(each).records()) for each in manifest.stores}
    return folder.tasks(manifest), stores, " ".join(manifest.warnings)
