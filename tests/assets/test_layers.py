"""The library stands alone: what it loads, and how it reads a study file without the study."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.strategies.library import source_at
from benchmark_partitions.study_file import read_study_file

FOOTPRINT = Path(__file__).parents[1] / "benchmarks" / "library_footprint.py"
LIBRARY = ("benchmark_assets.api", "benchmark_assets.strategies", "benchmark_tasks.data")
OTHER_DATA = {
    "live",
    "chats",
    "documents",
    "news",
    "gtfs",
    "versions",
    "workbook",
    "stored",
    "json_rows",
    "several_tables",
}
HEAVY = {"dagster", "litellm", "duckdb", "pandas", "numpy", "pyarrow", "httpx", "yaml", "openpyxl", "bs4"}


def test_a_lookup_on_a_table_loads_only_the_library_and_one_reader():
    found = json.loads(subprocess.run([sys.executable, FOOTPRINT], capture_output=True, check=True).stdout)
    assert found["record_ids"] == ["part:P2"]
    modules = [name for name in found["lines_by_module"] if "." in name]
    assert "benchmark_tasks.data.readers.tables.delimited" in modules
    assert [name for name in modules if not name.startswith(LIBRARY)] == []
    assert [name for name in modules if OTHER_DATA & set(name.split(".")) and ".data." in name] == []
    assert {name.rpartition(".")[2] for name in modules if ".data.sql." in name} <= {"schema", "names"}
    assert HEAVY.isdisjoint(found["packages"])


def test_no_module_imports_itself_through_others():
    """The contract on cycles compares siblings, so it misses one between a package and its own module."""
    roots = ("benchmark_assets", "benchmark_partitions", "benchmark_resources", "benchmark_tasks")
    graph = grimp.build_graph(*roots, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def study(folder, suite):
    (folder / "parts.csv").write_text('id,name,price\nP1,Valve,"1,250"\nP2,Pump,"2,500"\n')
    (folder / "study.yaml").write_text(f"suites:\n  parts:\n    {{{suite}}}\n")
    return folder / "study.yaml"


def test_the_library_reads_a_suites_data_as_the_study_does(tmp_path):
    file = study(tmp_path, "kind: Records, data: parts.csv, table: {decimal: comma}, scales: [250], limit: 3")
    capture = source_at(file, "parts").capture()
    assert capture == read_study_file(file).study().suites["parts"].capture()
    assert capture.records[0].value("price") == "1.25"


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("kind: records, data: parts.csv, tabel: {decimal: comma}", "line 3: unknown key `tabel`"),
        ("kind: records, data: parts.csv, table: {decimal: dot}", "line 3: `suites.parts.table.decimal`"),
        ("kind: records, data: {source: sensors}", "must be a file or a folder"),
        ("kind: code, data: .", "runs only in a study"),
        ("kind: records, data: set.jsonl, split: tuning", "a set of questions, not data"),
    ],
)
def test_a_suite_that_the_library_cannot_open_is_refused(tmp_path, suite, message):
    (tmp_path / "set.jsonl").write_text('{"data": "parts.csv", "question": "How many?", "answers": [2]}\n')
    with pytest.raises(CtxbenchError, match=message):
        open_strategy("lookup", study(tmp_path, suite), cache=tmp_path / "cache")
