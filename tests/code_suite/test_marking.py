import json
from random import Random

import pytest

from benchmark_assets.kinds.code.marking import score
from benchmark_assets.kinds.code.savings import verdict
from benchmark_tasks.suites.task import Task


def task(of, *answer):
    kind, question = "text" if of == "place" else "ids", "What of `thing` since `base`?"
    return Task(id="t", type=kind, question=question, answer=answer, cluster="t", derivation={"of": of})


PLACE = task("place", "src/a.py:12")
PATHS = task("paths", "src/a.py", "Makefile")
NAMES = task("names", "load", "Box", "__all_of__")


@pytest.mark.parametrize(
    ("asked", "reply", "expected"),
    [
        *((PLACE, reply, 1) for reply in [
            "src/a.py:12", '{"answer": "src/a.py:12"}', '```json\n{"answer": ["src/a.py:12"]}\n```',
            '"src/a.py":12', "**src/a.py:12**", "`thing` is defined in `src/a.py`, on line 12.",
            "It is at src/a.py:12, not src/b.py:3.", "src/a.py (line 12)", "<think>b.py:1</think>src/a.py:12",
            "src/a.py:12:def thing():", '{"path": "src/a.py", "line": 12}', "`Box.thing` is at src/a.py:12.",
            "src/a.py:12-20", "./src/a.py:12", "/repo/src/a.py:12", "It is at `./src/a.py:12`.",
        ]),
        *((PLACE, reply, 0) for reply in [
            "src/a.py", "src/a.py:120", "src/a.py:1", "a.py:12", "../src/a.py:12", "/src/a.py:12",
            "b/src/a.py:12", "SRC/a.py:12", "src\\a.py:12", "src/a.pyi:12", "src/a.py:12 or src/b.py:12",
            "src/a.py:12, 13", "src/a.py, lines 1-12", "src/a.py:12\nsrc/a.py:13",
            "It is not at src/a.py:12.", '{"answer": ["src/a.py:12", "b.py:12"]}',
        ]),
        (task("place", "my app/[id] (new).ts:3"), "It is in my app/[id] (new).ts:3.", 1),
        (task("place", "my app/a.ts:3"), "It is in ./my app/a.ts:3.", 1),
        (task("place", "café.py:3"), r'"caf\303\251.py":3', 1),
        *((PATHS, reply, 1) for reply in [
            '["Makefile", "src/a.py"]', "src/a.py, Makefile", '"src/a.py"\n"Makefile"', "src/a.py Makefile",
            "Changed since `base`:\n- `src/a.py` (modified)\n- Makefile - added\n\nThat is all.",
            "`src/a.py` and `Makefile` changed, but not `b.py`.", '{"answer": "src/a.py, Makefile"}',
            "M\tsrc/a.py\nA\tMakefile", "{'answer': ['src/a.py', 'Makefile']}",
        ]),
        (PATHS, "src/a.py", 2 / 3),
        (PATHS, "src/a.py\nsrc/a.py", 2 / 3),
        (PATHS, "./src/a.py\nMakefile", 1),
        (PATHS, "a.py\n/repo/Makefile", 1 / 2),
        (PATHS, "src/a.py\nMakefile\nPerhaps src/b.py changed too.", 4 / 5),
        *((task("paths", "café.py", '"a\\tb"'), reply, 1) for reply in [
            '"caf\\303\\251.py"\n"a\\tb"', "caf\\303\\251.py\na\\tb",
            json.dumps({"answer": ["café.py", "a\tb"]}),
            '{"answer": ["caf\\303\\251.py", "a\\tb"]}',
        ]),
        (task("paths", "a, b.py", "c and d.py"), "- a, b.py\n- c and d.py", 1),
        (NAMES, "1. load()\n2. **Box**: a class\n3. __all_of__", 1),
        (NAMES, "The names are load, Box and __all_of__.", 1),
        (NAMES, '{"answer": ["load", "box", "__all_of__", "other"]}', 4 / 7),
        (task("modules", ".", "..core", "os.path"), "., ..core, os.path", 1),
        (task("modules", ".core", "os"), "core, os", 1 / 2),
        (task("names"), '{"answer": []}', 1),
        (task("names"), "I do not know.", 0),
    ],
)  # fmt: skip
def test_replies(asked, reply, expected):
    assert score(asked, reply) == pytest.approx(expected)


def test_any_reply_gets_a_score_and_a_listed_set_gets_its_f1():
    rng, pool = Random(0), ["src/a.py", "Makefile", "b.py", "src/c.ts", "a.py"]
    pieces = [*pool, *"`\"'\\:,\n\0[]{} -*", '"answer":', "not", "line 12", "\ud800", "12"]
    for _ in range(200):
        said = rng.sample(pool, rng.randint(1, 5))
        right = len({"src/a.py", "Makefile"}.intersection(said))
        for reply in (json.dumps({"answer": said}), "\n".join(said), ", ".join(f"`{each}`" for each in said)):
            assert score(PATHS, reply) == pytest.approx(2 * right / (len(said) + 2))
        noise = "".join(rng.choices(pieces, k=12))
        assert 0 <= score(PATHS, noise) <= 1 and score(PLACE, noise) in (0, 1)


def attempts(*each, task_id="t", **more):
    """Each number is an attempt's tokens, and is negative for a wrong one."""
    shared = {"task_id": task_id, "completion_tokens": 0, "calls_unknown": 0, "resumable": False, **more}
    return [
        {"repeat": at, "correct": used > 0, "prompt_tokens": abs(used), "usd_measured": 0, **shared}
        for at, used in enumerate(each)
    ]


@pytest.mark.parametrize(
    ("ours", "control", "said"),
    [
        (attempts(45, 45), attempts(100, 100), "saves 55% of tokens"),
        (attempts(120, 120), attempts(100, 100), "adds 20% to tokens"),
        (attempts(-1, -1), attempts(100, 100), "no correct answer"),
        (attempts(10, -1), attempts(100, 100), "fewer correct answers"),
        (attempts(100, -1), attempts(100, -900), "no clear change in tokens"),
        (attempts(50, -900), attempts(100, -100), "no clear change in tokens"),
        (attempts(10), attempts(-100), "correct where the control never was"),
        (attempts(10), attempts(100, 100), "unfinished"),
        (attempts(10, calls_unknown=1), attempts(100), "usage unknown"),
        (
            attempts(50, usd_measured=3),
            attempts(100, usd_measured=2),
            "saves 50% of tokens, adds 50% to cost",
        ),
        (
            attempts(10) + attempts(-10, task_id="hard"),
            attempts(-90) + attempts(90, task_id="hard"),
            "fewer correct answers on 1 of the tasks",
        ),
    ],
)
def test_a_cheaper_wrong_answer_is_never_a_saving(ours, control, said):
    assert verdict(ours, control) == said
