import pytest

from benchmark_assets.cli.context import show_context
from benchmark_tasks.data.errors import CtxbenchError


def test_context_names_and_takes_an_encoding(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (data := tmp_path / "drinks.csv").write_text("name,price\nCafé,3\nThé,2\n", encoding="cp1252")
    with pytest.raises(CtxbenchError, match="For `context`, that is --encoding"):
        show_context(data, "Price?", "full", None)
    show_context(data, "Price?", "full", None, "cp1252")
    assert "Café" in capsys.readouterr().out
