"""Every reply written here is invented and model-labelled."""

import json
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.runner.judge.verdict import read_verdict
from benchmark_tasks.data.chat import Reply
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.task import Task, TaskType
from benchmark_tasks.suites.task_file import read_task_file
from tasks.feeds import shared

KINDS = ("route", "stop")
PARTS = ("pump", "valve", "seal", "fan")


def task(kind: TaskType, *answer: str, question: str = "?", choices: tuple[str, ...] = ()) -> Task:
    return Task(id="t", type=kind, question=question, answer=answer, choices=choices, cluster="t")


# Each task, then its right replies and its wrong ones, with ` | ` between replies.
REPLIES = [
    (
        task("ids", "route:7", question="Which routes serve stop:3 on Pier 4?"),
        "route:7 | ROUTE:7. | **route:7** | 7 | Route 7 | route: 7 | The ID is 7."
        " | ['route:7'] | Route: route:7"
        " | Pier 4 is served by route 7 [2]. | stop:3 is served by route:7. | It is route:7, not route:8."
        " | route:7 (not route:8) | route:8 no longer stops there, but route:7 does. | route:7 - Harbor Loop"
        " | Pier 4 (stop:55) is on route:7. | I see route:8 and route:7.\n\nFinal answer: route:7"
        " | route:8. Wait, no, route:7. | <answer>route:7</answer> | {'answer': ['route:7']}"
        ' | {"answer": "route:7"} | {"answer": [7]} | {"why": "route:8 is old", "answer": ["route:7"]}'
        " | Answer: route:7\nExplanation: route:8 closed. | route:7, because route:8 closed in May."
        " | I'm not sure, but it looks like route:7. | route:8?</think>route:7 | Only route:7 serves it.",
        "route:7a | route:7.5 | route:17 | stop:7 | 70 | route:7 or route:8 | route:7, stop:12 | not route:7"
        " | route:7 does not serve it. | I couldn't find route:7 in the records. | Routes 7 and 8"
        " | It isn't route:7. | <think>route:7 | route:7 came up.\nAnswer: none | See [7]. | Harbor Loop"
        ' | {"answer": []} | {"answer": ["route:7", "x"]} | {"seen": "route:7", "answer": ["route:8"]}'
        " | Answer: route:7. Also route:8. | route:7. Actually, route:8.",
    ),
    (
        task("ids", "route:7", "route:12"),
        "route:12, route:7, route:7 | 1. route:7\n2. route:12 | Answer:\n\n- route:7\n\n- route:12 | [7, 12]"
        " | There are 2 routes: 7 and 12. | route:7 and route:12 do; route:9 does not."
        " | Not only route:7 but also route:12 | route:7 (Harbor Loop), route:12 (Night Owl 2)",
        "route:7 | route:7, route:12, route:1 | route:7 but not route:12 | Neither route:7 nor route:12.",
    ),
    (
        task("ids", "stop:MAIN ST", "stop:a_b"),
        "stop:MAIN ST, stop:a_b | MAIN ST and a_b | They are stop:MAIN ST and stop:a\\_b.",
        "stop:MAIN, stop:a_b | stop:MAIN ST, stop:a_b_c",
    ),
    (
        task("ids", question="Which routes serve stop:99?"),
        "None | none. | [] | N/A | Answer: [] | There is no such stop."
        " | No routes serve stop:99. | No routes."
        " | The records do not say. | I don’t know. | I don't know what the answer is. | Not found"
        " | That stop isn't in the provided context. | I don't have enough information. | It doesn't exist."
        " | There's no stop by that name. | I was unable to locate it. | No bus route is listed for it."
        " | The data does not say | I don't see that stop. | The answer cannot be determined. | Unknown"
        " | Sorry, I can't answer that from these records. | I have no information on it."
        ' | {"answer": []} | {"answer": null} | {"answer": ["none"]}',
        "  | ... | Sure! | route:7 | The Harbor Loop. | 12 | <think>none | I can't find it, but try route:7."
        ' | {"answer": ["7"]} | {"answer": ["route:7"]} | {"answer": [',
    ),
    (
        task("boolean", "true"),
        "Yes | yes. | TRUE | **Yes** | Yes it does | Yes, there is no fault."
        " | That is correct. | That's right."
        " | It is not false. | Answer: true | No. Wait, yes. | The log shows it, so yes. | I would say yes."
        ' | {"answer": true} | {"answer": "yes"} | Yes. The claim that it closed is false.',
        "No | It isn't true. | Not necessarily true. | Yes and no. | True or false"
        " | Yes/No | Maybe | Yesterday"
        " | I cannot determine whether that is true. | Untrue. | Yes\nNo | Yes. Actually, no. | ",
    ),
    (
        task("boolean", "false"),
        "No | No it doesn't | No, that is true only on Sundays. | The statement is false. | I'd say no."
        ' | That is not correct. | {"answer": false} | No, the log does not mention it. | The answer is no.',
        "Yes | No idea. | No information is given. | I don't know. | Not sure"
        " | Nobody knows | That is not false.",
    ),
    (
        task("choice", "B", choices=PARTS),
        "B | b | (b) | B. | B) valve | b) valve | Option B | option b"
        " | **B. valve** | valve | A valve failed."
        " | I think B. | It's B, not A. | Not A, but B. | A is wrong. B is right. | The valve, not the pump."
        " | B. The pump and the seal were fine. | The answer is (B). A and C were checked. | \\boxed{B}"
        " | B is the correct answer. | The pump didn't fail; the valve did. | B because A was new."
        ' | {"answer": "B"} | {"answer": "valve"} | Answer:\nB | A. Wait, no, B. | B\n\nA pump rarely fails.'
        " | A looks fine and C is new, so B. | The correct option is B: valve | The valve failed at 80 °C.",
        "A | E | A or B | B or C | Not B | It is not the valve. | valve or seal | B) pump | Both | valves? no"
        " | A\nB\nC\nD | B. valve\nC. seal | Answer: B. Or maybe C. | I don't know. | B is incorrect."
        ' | {"answer": ["B", "C"]} | B seemed likely.\nAnswer: unknown | Answer: B\nAnswer: C | ',
    ),
    (
        task("choice", "A", choices=("It did not start", "Vitamin C", "Both A and B")),
        "A | It did not start. | A) It did not start | A is right | A seems best",
        "Vitamin C | Both A and B | A good question.",
    ),
    (
        task("choice", "D", question="Which part did not fail?", choices=PARTS),
        "The fan did not fail. | D, not A",
        "The seal did not fail.",
    ),
    (
        task("number", "1250.5", question="How far did 2 buses go in 2024?"),
        "1250.5 | 1,250.5 | 1 250.5 | $1,250.50 | 1250.5mm | 1.2505e3"
        " | About 1250.5 km [3]. | 1000 + 250.5 = 1250.5"
        " | In 2024 the 2 buses went 1250.5 km. | On 2024-05-01 at 12:30, route:7 reached 1250.5. | [1250.5]"
        ' | {"answer": 1250.50} | 1250.5, not 1300'
        " | One went 1000 and one 250.5, so 1250.5. | $\\boxed{1250.5}$"
        " | Answer: 1250.5. That is 777 miles. | 1250.5 km\n\nThe first went 1000 km of that.",
        "1250 | 12505 | -1250.5 | 1250.55 | 1250.5 or 1300 | 1200-1250.5"
        " | It is not 1250.5. | more than 1250.5"
        " | 1250.5 million | 1250.5\n1300 | unknown | ",
    ),
    (task("number", "-3"), "-3 | −3 °C | minus 3 | It fell to -3.0. | -$3 | - -3", "3 | 2-3 | -30 | three"),
    (task("number", "21"), "twenty-one | Twenty one stops. | 21% | 21.", "twenty | one | 2.1 | 21,000"),
    (
        task("text", "Hill Center", question="Where does the bus stop?"),
        "Hill Center | hill center. | **Hill Center** | The Hill Center"
        " | It stops at Hill Center. | Hill-Center"
        ' | {"answer": "Hill Center"} | Answer: Hill Center | Hill Center, not the Yard.'
        " | Hill Center. The timetable lists it as the last stop of the day, after the library.",
        "Hill | Hill Center Annex | North Hill Center | Hill Center 2"
        " | Not Hill Center | Hill Center or the Yard"
        " | It isn't Hill Center. | Yard, Hill Center, Quads | Hill Centers | Hill Center\nYard\nQuads | ",
    ),
    (task("number", "12"), "12 km | twelve", "12k | over 12 | under 12 | 12 hundred | twelve thousand"),
    (task("number", "2105"), "two thousand one hundred and five | twenty-one hundred five", "two thousand"),
    (task("number", "0.5"), ".5 | 0,5 | 0,50 km", "5 | 0, 5 | 0,5,6"),
    (task("number", "-2"), "minus two", "two"),
    (
        task("boolean", "true"),
        "Yep | Yeah, it does. | It does. | Y",
        "That can't be true. | It is never true.",
    ),
    (task("boolean", "false"), "Nope. | It does not. | N | That cannot be true.", "It does not say. | N/A"),
    (task("choice", "C", choices=PARTS), "[C] | Answer - C | answer: c", "Anything but C | All but the seal"),
    (
        task("ids"),
        "No. | Oz is not a stop. | There isn't one. | It is missing from the data.",
        "Let me think",
    ),
    (task("ids", "route:7", "route:12"), "route:7/route:12 | route:7 & route:12", "route:7/route:120"),
    (task("text", "Pier 4"), "It ends at Pier 4 [1].", "Anything but Pier 4"),
    (task("text", "Gate A"), "gate a | It leaves from Gate A.", "Gate B | Gate"),
    (task("text", "0123"), "The code is 0123. | `0123`", "123 | 01234 | 0123.5 | -0123"),
    (task("text", "12:30"), "At 12:30. | 12:30 PM", "12:30:15 | 12 | 2:30"),
    (task("text", "Café No. 5"), "Café No. 5 | cafe no 5 | It is Café No. 5.", "Café No. 6"),
    (task("text", "not started"), "Not started. | It is not started", "started"),
    (task("text", "C++"), "c++ | It is written in C++.", "C | C#"),
]


@pytest.mark.parametrize("prose", [False, True])
@pytest.mark.parametrize("name", ["replies.jsonl", "more-replies.jsonl"])
def test_the_sample_replies_get_their_labels(tmp_path: Path, name: str, prose: bool) -> None:
    lines = shared(f"cases/{name}").read_text(encoding="utf-8").splitlines()
    cases = [{**json.loads(line), "question": "?"} for line in lines]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, cases)))
    tasks = read_task_file(tmp_path / "tasks.jsonl").tasks
    verdicts = {
        asked.id: read_verdict(Reply(case["verdict"]), case["reply"]).correct
        if asked.type == "open"
        else is_correct(asked, case["reply"], KINDS, prose=prose)
        for asked, case in zip(tasks, cases, strict=True)
    }
    assert verdicts == {case["id"]: case["correct"] for case in cases}


@pytest.mark.parametrize(("asked", "right", "wrong"), REPLIES, ids=[str(row[0].answer) for row in REPLIES])
def test_a_reply_is_right_only_when_it_commits_to_the_answer(asked: Task, right: str, wrong: str) -> None:
    refused = [reply for reply in right.split(" | ") if not is_correct(asked, reply, KINDS)]
    accepted = [reply for reply in wrong.split(" | ") if is_correct(asked, reply, KINDS)]
    assert (refused, accepted) == ([], [])


@pytest.mark.parametrize(
    "piece", [" ", "\n", "[", "1,", "9", "<think>", '"answer":[', "x because ", "a-", "no "]
)
def test_a_model_that_repeats_itself_is_still_graded_on_its_last_answer(piece: str) -> None:
    noise = piece * (20_000 // len(piece))
    for asked in (task("ids", "route:7"), task("number", "7"), task("choice", "B", choices=PARTS)):
        assert not is_correct(asked, noise, KINDS)
        assert is_correct(asked, f"{noise}</think>\nAnswer: {asked.answer[0]}", KINDS)


def test_thinking_never_changes_a_verdict() -> None:
    rng = Random(0)
    replies = [reply for _, *both in REPLIES for each in both for reply in each.split(" | ")]
    replies = [reply for reply in replies if "think>" not in reply]
    for _ in range(500):
        asked, reply = rng.choice(REPLIES)[0], " ".join(rng.sample(replies, rng.randint(1, 2)))
        thought = f"<think>{rng.choice(replies)}</think>{reply}"
        assert is_correct(asked, thought, KINDS) == is_correct(asked, reply, KINDS), thought


@pytest.mark.parametrize(
    "form",
    [
        "<thinking>{wrong}</thinking>{right}",
        "[THINK]{wrong}[/THINK]{right}",
        "{wrong}[/THINK]{right}",
        "◁think▷{wrong}◁/think▷{right}",
        "<seed:think>{wrong}</seed:think>{right}",
        "<|channel>thought\n{wrong}<channel|>{right}",
        "<|channel|>analysis<|message|>{wrong}<|end|><|start|>assistant<|channel|>final<|message|>{right}<|return|>",
        "analysisSo {wrong}assistantfinal{right}",
        "<|START_THINKING|>{wrong}<|END_THINKING|><|START_RESPONSE|>{right}<|END_RESPONSE|>",
        "<|begin_of_thought|>{wrong}<|end_of_thought|><|begin_of_solution|>{right}<|end_of_solution|>",
        "Thinking...\n{wrong}\n...done thinking.\n\n{right}",
        "{right}<think>{wrong}",
        "{right}\n\nQuestion: And the night bus?\n{wrong}",
        "{right}\n\n**Question 2:** And the night bus?\n{wrong}",
        "{right}\nQ: And the night bus?\n{wrong}",
        "{right}\n\n### Question\nAnd the night bus?\n{wrong}",
        "{right}\n\nAnd the night bus, how many?\nAnswer: {wrong}",
        "{right} Question: And the night bus? {wrong}",
        "{right}\nUser: Thanks. And the night bus?\nAssistant: {wrong}",
        "{right}<|im_end|>\n<|im_start|>user\nAnd?<|im_end|>\n{wrong}",
        '{right}\n{{"question": "And the night bus?", "answer": 9}}',
        "Question: How many stops are there?\n{right}",
        "Let me see.\nQuestion: How many stops are there?\n{right}\nQuestion: And at night?\n{wrong}",
    ],
)
def test_neither_thinking_nor_running_on_is_the_answer(form: str) -> None:
    for wrapper in ("Answer: {}", '{{"answer": {}}}', "{}"):
        reply = form.format(right=wrapper.format(14), wrong=wrapper.format(9))
        asked = [task("number", each, question="How many stops are there?") for each in ("14", "9")]
        assert [is_correct(each, reply) for each in asked] == [True, False], reply


@pytest.mark.parametrize("opening", ["[THINK]", "analysisSo ", "<|channel|>analysis<|message|>", "◁think▷"])
def test_thinking_that_never_ends_gives_no_answer(opening: str) -> None:
    assert not is_correct(task("number", "14"), f"{opening}the answer is 14")
