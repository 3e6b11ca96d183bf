"""Lists what one library `lookup` on a CSV table loads, in a fresh process.

Usage: python tests/benchmarks/library_footprint.py
"""

import json
import sys
import tempfile
from pathlib import Path

before = set(sys.modules)
with tempfile.TemporaryDirectory() as folder:
    from benchmark_assets.api import open_strategy

    table = Path(folder, "parts.csv")
    table.write_text("id,name,price\nP1,Small Valve,1.50\nP2,Large Pump,80.00\n")
    context = open_strategy("lookup", table, cache=Path(folder, "cache")).context("price of the large pump?")

loaded = {name: module for name, module in sys.modules.items() if name not in before}
own = {
    name: Path(module.__file__).read_bytes().count(b"\n")
    for name, module in sorted(loaded.items())
    if name.startswith("benchmark_")
}
packages = {name.partition(".")[0] for name in loaded.keys() - own} - sys.stdlib_module_names
found = {
    "record_ids": context.record_ids,
    "lines_by_module": own,
    "packages": sorted(name for name in packages if not name.startswith("_")),
    "modules": len(own),
    "lines": sum(own.values()),
}
print(json.dumps(found, indent=2))
