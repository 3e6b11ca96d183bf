import random

import pytest

from benchmark_assets.kinds.code.tools.results import MARKER, capped
from code_tools.rig import attempt, needs_sandbox, opened

pytestmark = needs_sandbox


@pytest.fixture(scope="module")
def use(site):
    with attempt(opened(site, "shell")) as use:
        yield use


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("rg -n 'def came'", "shop.py:16:def came():"),
        ("rg --files | head -3", "image.bin\nlong.txt\nold.txt"),
        ("sed -n 2,3p old.txt | awk '{print toupper($0)}' | sort", "THREE\nTWO"),
        ("diff <(git show base:old.txt) old.txt && find . -name '*.py' | xargs wc -l", "17 ./shop.py"),
        ("git log --format=%s; git diff --name-status base", "Commit 1\nCommit 0\nD\tnote.md\nM\tshop.py"),
        ("git blame -L 6,6 --porcelain shop.py | grep summary", "summary Commit 1"),
        ("echo wrong >&2; exit 3", "wrong\n[Exit code 3.]"),
        ("cat", "[No output.]"),
        (r"printf 'a\0\377'", "a\ufffd\ufffd"),
        ("a\0b", "Error: An argument holds a character that it may not."),
    ],
)
def test_the_shell_is_a_developers(use, command, result):
    assert use("shell", command=command) == result


def test_endless_output_and_long_files_are_capped_with_the_marker(use):
    for result in (use("shell", command="yes 😀"), use("read_file", path="long.txt")):
        assert len(result) == 50_000 and result.endswith(MARKER)


def test_the_cap_cuts_only_what_passes_it():
    chance = random.Random(0)
    for size in (0, 49_999, 50_000, 50_001, 200_000):
        text = "".join(chance.choices("a\né😀", k=size))
        assert capped(text) == (text if size <= 50_000 else text[: 50_000 - len(MARKER)] + MARKER)


@pytest.mark.parametrize(
    ("given", "result"),
    [
        ({"path": "old.txt"}, "1\tone\n2\ttwo\n3\tthree"),
        ({"path": "/repo/old.txt", "start_line": "2", "end_line": 2}, "2\ttwo"),
        ({"path": "./to_shop", "start_line": 5, "end_line": 5}, "5\tclass Shop:"),
        ({"path": "windows.txt"}, "1\ta\n2\tb\x0cc"),
        ({"path": "long.txt", "start_line": 40_000}, "40000\té"),
        ({"path": "old.txt", "start_line": 9}, "[The file has 3 lines.]"),
        ({"path": "old.txt", "start_line": 3, "end_line": 1}, "Error: end_line is before start_line."),
        ({"path": "image.bin"}, "Error: It is a binary file."),
        ({"path": "none.py"}, "Error: No such file or directory."),
        ({"path": "."}, "Error: Is a directory."),
        ({}, "Error: Give path."),
    ],
)
def test_read_file_numbers_lines_as_git_does(use, given, result):
    assert use("read_file", **given) == result


def test_read_file_does_not_leave_the_repository(use, site):
    for path in ("to_key", "to_home/answers.yaml", str(site.key), "../../../answers.yaml"):
        assert use("read_file", path=path).startswith("Error: That path leads out of the repository.")
