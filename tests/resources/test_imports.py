import gc
import sys
from importlib import import_module

import pytest

from benchmark_resources.imports import export_on_use, without_collection


@pytest.fixture
def client(tmp_path, monkeypatch):
    """Makes a package of two modules with the given `__init__`, and imports it."""

    def make(source):
        (folder := tmp_path / "client").mkdir()
        for name, text in {"__init__": source, "one": "One = one = 1", "two": "Two = 2"}.items():
            (folder / f"{name}.py").write_text(text)
        export_on_use("client")
        return import_module("client")

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])
    yield make
    for name in ("client", "client.one", "client.two"):
        sys.modules.pop(name, None)


def test_a_name_is_imported_when_it_is_used(client):
    package = client(
        "from __future__ import annotations\nfrom .one import One as First\nfrom .two import Two"
    )
    assert package.First == 1 and "client.two" not in sys.modules
    assert package.two.Two == 2 and package.__all__ == ["First", "Two"]
    assert not hasattr(package, "One")


@pytest.mark.parametrize("line", ["one = 1", "from .one import *", "from .one import one"])
def test_a_package_that_does_more_than_export_is_imported_as_usual(client, line):
    assert client(f"{line}\nfrom .two import Two").one == 1
    assert "client.two" in sys.modules


def test_collection_is_back_on_after_a_failed_import():
    with pytest.raises(ImportError), without_collection():
        assert not gc.isenabled()
        import_module("benchmark_resources.absent")
    assert gc.isenabled()
    gc.unfreeze()
