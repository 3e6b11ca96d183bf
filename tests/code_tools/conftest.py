from types import SimpleNamespace

import pytest

from code_suite.repos import repository, store_of
from code_tools.rig import COMMITS


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A study's folder, with a key, a home that holds answers, and a checkout with links to both."""
    folder = tmp_path_factory.mktemp("study")
    key, answers = folder / ".env", folder / "home" / "answers.yaml"
    links = {"to_key": key, "to_home": answers.parent, "to_shop": type(key)("shop.py")}
    odd = {
        "image.bin": b"\x89\0\1",
        "windows.txt": b"\xef\xbb\xbfa\r\nb\x0cc\r\n",
        "long.txt": "é\n" * 40_000,
    }
    checkout = repository(folder / "checkout", COMMITS[0] | links | odd, COMMITS[1])
    store = store_of(checkout, folder / "home")
    key.write_text("PLANTED_KEY=planted-key-1234\n")
    answers.write_text("answer: planted-answer\n")
    return SimpleNamespace(folder=folder, checkout=checkout, store=store, key=key, answers=answers)
