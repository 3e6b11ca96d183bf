"""Makes a stored project for `test_stored_homes.py`, on a scripted model and the bundled samples.

    PYTHONPATH=tests python tests/compatibility/make_home.py NAME

Add one when what a home stores has changed. Never replace or remove one that a release has written. A new
column or stored key needs a default, and no new format. If an older version would misread a home, raise
`FORMAT` in benchmark_assets/home/folder.py, and have the marker rewritten when the home is next written to.
"""

import json
import re
import socket
import sqlite3
import sys
import tarfile
import tempfile
import zlib
from contextlib import chdir, closing, suppress
from pathlib import Path

import pyarrow.parquet as pq
from typer.testing import CliRunner

from benchmark_assets.cli.main import app
from benchmark_assets.results.views import VIEWS
from benchmark_tasks.data.tokens import count_tokens
from compatibility.stored import HOMES, contents
from project import CHECKOUT, Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

SUITES = {
    "records": {
        "kind": "records",
        "data": "sample:harborview",
        "scales": [100],
        "tasks_per_behaviour": 1,
        "strategies": ["none", "lookup"],
    },
    "weather": {"kind": "series", "data": "sample:harborview-weather.csv", "last": 30, "limit": 2},
    "manuals": {
        "kind": "documents",
        "data": "sample:manuals",
        "tasks": "sample:manuals-tasks.yaml",
        "limit": 2,
    },
    "chats": {
        "kind": "conversations",
        "data": "sample:chats.jsonl",
        "tasks": "sample:chats-tasks.yaml",
        "context_budget": 200,
        "limit": 2,
    },
    "retention": {"kind": "retention", "episodes": 1, "limit": 1, "strategies": ["keep-latest"]},
}
ANSWERS = {"boolean": True, "number": 1, "string": "A"}


def reply(body):
    kind = body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["type"]
    answer = ANSWERS.get(kind, re.findall(r"^id: (\S+)", prompt_of(body), re.M)[:1])
    # The server's own count is so low for readings that the audits would take the prompt for cut.
    used = Tokens(prompt=sum(count_tokens(each["content"]) + 4 for each in body["messages"]), completion=8)
    return Say(json.dumps({"answer": answer}), used)


def measure(project):
    def ctxbench(*arguments):
        with chdir(project.path):
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    with ScriptedServer(reply) as server:
        models = {"m": served(server, price={"input": 1, "output": 2})}
        project.study(suites=SUITES, models=models, strategies=["bm25"])
        ctxbench("run")
    ctxbench("invalidate", "--only", "suite=weather", "--reason", "The sensor was indoors.")
    picks = {each["suite"]: each["pick"] for each in json.loads(ctxbench("advise", "--json"))}
    return {"usd": float(server.bill), "picks": picks, "views": contents(project.home(), VIEWS)}


def unpacked(value):
    """Dagster compresses some of what it stores."""
    with suppress(zlib.error, TypeError):
        return zlib.decompress(value)
    return value


def scrub(file, names):
    """Returns all that the file then holds, uncompressed."""

    def neutral(value):
        if isinstance(value, bytes) and (plain := unpacked(value)) != value:
            return zlib.compress(neutral(plain.decode()).encode())
        for own, plain in names.items() if isinstance(value, str) else ():
            value = re.sub(own, plain, value)
        return value

    if file.suffix == ".parquet":
        return str(pq.read_table(file).to_pylist())
    if file.suffix in (".json", ".jsonl", ".yaml", ".html", ".md", ".csv"):
        file.write_bytes(neutral(file.read_bytes().decode()).encode())
    if file.suffix not in (".db", ".sqlite"):
        return ""
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.create_function("neutral", 1, neutral)
        held = []
        # A virtual table has no pages: what it holds is in ordinary ones.
        tables = "select name from sqlite_master where type = 'table' and rootpage"
        for [table] in database.execute(tables).fetchall():
            for _, column, *_ in database.execute(f'pragma table_info("{table}")').fetchall():
                where = f'"{column}" != neutral("{column}")'
                database.execute(f'update "{table}" set "{column}" = neutral("{column}") where {where}')
            held += [unpacked(value) for row in database.execute(f'select * from "{table}"') for value in row]
        database.execute("vacuum")
    return str(held)


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def pack(project, target):
    places = {project.path: "/project", sys.prefix: "/venv", CHECKOUT: "/checkout"}
    places |= {sys.base_prefix: "/python", Path.home(): "/user", tempfile.gettempdir(): "/scratch"}
    paths = {rf"{re.escape(str(own))}\b": plain for own, plain in places.items()}
    names = paths | {rf"\b{re.escape(socket.gethostname())}\b": "host"}
    for file in sorted(project.path.rglob("*")):
        if file.suffix == ".lock":
            file.unlink()
        elif file.is_file():
            held, raw = scrub(file, names), file.read_bytes().decode(errors="replace")
            found = [own for own in names if re.search(own, held)]
            if found := found + [own for own in paths if re.search(own, raw)]:
                sys.exit(f"{file} still holds {found}.")
    with tarfile.open(target, "x:xz") as archive:
        for entry in sorted(project.path.iterdir()):
            archive.add(entry, entry.name, filter=anonymous)


def main(name):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve())
        project.write("expected.json", json.dumps(measure(project)))
        pack(project, HOMES / f"{name}.tar.xz")


if __name__ == "__main__":
    main(*sys.argv[1:])
