"""A home is its owner's alone, and git does not see it. The user's own things stay as they were."""

import subprocess
from pathlib import Path

import pytest

from benchmark_assets.home.folder import Home
from benchmark_tasks.data.files import write_text


@pytest.fixture(autouse=True)
def repository(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)


def seen_by_git() -> list[str]:
    return subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], text=True).split()


def mode(path: Path) -> int:
    return path.stat().st_mode & 0o777


def used(path: str) -> Home:
    (home := Home.at(Path(path))).create()
    for file in (home.study, home.context("a"), home.report / "index.html"):
        write_text(file, "{}")
    home.mark_as_last()
    return home


@pytest.mark.parametrize("path", [".ctxbench/study", "runs/first"])
def test_a_new_home_is_private_and_so_is_an_old_one_that_is_written_to(path: str) -> None:
    home = used(path)
    assert (mode(home.path), seen_by_git()) == (0o700, [])
    home.path.chmod(0o755)
    (home.path / ".gitignore").unlink()
    assert mode(Home.at(home.path).path) == 0o755
    home.create()
    assert (mode(home.path), seen_by_git()) == (0o700, [])


@pytest.mark.parametrize("own", ["notes.md", "results/mine.csv"])
def test_a_folder_of_the_users_own_things_is_neither_closed_nor_hidden(own: str) -> None:
    write_text(file := Path("work", own), "mine")
    before = mode(Path("work")), mode(file.parent)
    home = used("work")
    assert (mode(home.path), mode(file.parent)) == before and seen_by_git() == [str(file)]
    assert mode(home.ledger) == mode(home.report) == mode(home.context("a").parent) == 0o700


def test_the_users_own_gitignore_is_kept() -> None:
    write_text(Path(".gitignore"), "*.log\n")
    used(".")
    assert Path(".gitignore").read_text() == "*.log\n"
    assert not any("/" in name for name in seen_by_git())


@pytest.mark.parametrize(("given", "left"), [(0o775, 0o770), (0o777, 0o777)])
def test_a_fleets_home_stays_open_to_its_workers(given: int, left: int) -> None:
    home = used("home")
    write_text(home.fleet, "{}")
    home.path.chmod(given)
    home.create()
    assert mode(home.path) == left
