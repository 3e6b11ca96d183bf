"""`ctxbench fetch`, on invented files in the authors' formats, served on loopback."""

import gzip
import hashlib
import io
import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from benchmark_assets.cli.main import app
from benchmark_assets.home.experiment import choose
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.public_sets import PUBLIC_SETS, set_path, sets_folder
from benchmark_tasks.data.settings import located
from benchmark_tasks.fetching import cache, tables, transfer
from benchmark_tasks.fetching.releases import RELEASES
from benchmark_tasks.suites.folder import SuiteFolder
from chat_files import locomo
from web import Send, Site

FEED = located(Path("sample:harborview"), Path())
WTQ_ZIP = "WikiTableQuestions-1.0.2-compact.zip"
WTQ = {
    "data/training.tsv": "id\tutterance\tcontext\ttargetValue\n"
    'nt-0\twho sang "low tide"?\tcsv/204-csv/7.csv\tAl\\pBo|C\\\\n\\nD\n',
    "data/pristine-unseen-tables.tsv": "",
    "csv/204-csv/7.csv": '"Song","By"\n"\\"Low Tide\\"","Al|Bo"\n"Up, up","C\\\\n\nD"\n',
}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def zipped(top, files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"{top}/{name}", content)
    return packed.getvalue()


def wikisql(table_id="1-5-1"):
    def asked(sel, conds, agg=0, table=table_id):
        return {"table_id": table, "question": "Which?", "sql": {"sel": sel, "conds": conds, "agg": agg}}

    rows = [["Gull", 1200.0], ["Tern", "8"], ["Skua", 9.5]]
    table = {"id": table_id, "header": ["Boat", "Tons"], "types": ["text", "real"], "rows": rows}
    questions = [
        asked(0, [], agg=3),
        asked(1, [[0, 0, "gULL"]]),
        asked(0, [[1, 1, 8], [1, 2, "1,201"]]),
        asked(0, [[1, 0, "8.0"]]),
        asked(1, [[0, 0, "Auk"]]),
        asked(0, [], table="2-6-1"),
    ]
    tables = lines(table, table | {"id": "2-6-1", "rows": [["Gull, II", 1]]})
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        for name, text in {"test.jsonl": lines(*questions), "test.tables.jsonl": tables}.items():
            member = tarfile.TarInfo(f"data/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def spider():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table boat (name text, tons real)")
        database.executemany("insert into boat values (?, ?)", [(f"B{at}", at % 2) for at in range(30)])
        database.commit()
        content = database.serialize()
    queries = [
        "select name from boat",
        'select name, tons from boat where name in ("B1", "B3")',
        "select name from boat where tons > 5",
        "delete from boat",
        "select avg(tons) from boat",
    ]
    dev = json.dumps([{"db_id": "port", "question": "Which?", "query": sql} for sql in queries])
    return zipped("spider_data", {"dev.json": dev, "database/port/port.sqlite": content})


def published():
    """Each set's files, by their names at its address."""
    context = [["Quay", ["The quay is old.", " Al built it."]], ["Al", ["Al was born in 1901."]]]
    hotpot = [
        {"_id": key, "question": "When?", "answer": "1901", "context": context, "supporting_facts": facts}
        for key, facts in (("5a", [["Quay", 1], ["Al", 0]]), ("5b", [["Quay", 1], ["Al", 9]]))
    ]
    columns = [
        {key: item[key] for key in ("question", "answer")}
        | {
            "id": item["_id"],
            "context": dict(zip(("title", "sentences"), zip(*context, strict=True), strict=True)),
            "supporting_facts": dict(
                zip(("title", "sent_id"), zip(*item["supporting_facts"], strict=True), strict=True)
            ),
        }
        for item in hotpot
    ]
    nq = [
        {"question": "who built it", "answers": ["Al", "Al Roe"], "ctxs": [{"title": "Quay", "text": text}]}
        for text in ("Al Roe\nbuilt it.", "Al began it.")
    ]
    answers = {
        "boolean": "True",
        "list[category]": "['a, b', 'c']",
        "list[number]": "[07, 2]",
        "number": None,
    }
    qa = pd.DataFrame({"question": "Which?", "type": list(answers), "answer": list(answers.values())})
    boats = pd.DataFrame({"Boat": ["Gull", "Tern"], "Tons": [12, 8]})
    parts = {"qa": qa.to_parquet(), "all": boats.to_parquet()}
    return {
        "data.tar.bz2": wikisql(),
        WTQ_ZIP: zipped("WikiTableQuestions", WTQ),
        "spider_data.zip": spider(),
        **{f"{table}/{part}.parquet": parts[part] for table in tables.DATABENCH_TABLES for part in parts},
        "hotpot_dev_distractor_v1.json": json.dumps(hotpot).encode(),
        "validation-00000-of-00001.parquet": pd.DataFrame(columns).to_parquet(),
        "nq-open-oracle.jsonl.gz": gzip.compress(lines(*nq).encode()),
        "locomo10.json": json.dumps([locomo("conv-26")]).encode(),
        "noaa_new_brunswick.csv": b"date,TMAX\n2023-01-01,41.0\n",
        **dict.fromkeys(RELEASES["buses"][0].files, b"service_id\n"),
        **{file.name: file.read_bytes() for file in FEED.glob("*.txt")},
    }


@pytest.fixture(scope="module")
def files():
    return published()


@pytest.fixture(autouse=True)
def site(files, monkeypatch, tmp_path):
    """Every release points here, with the hash of the invented file wherever the real one has a hash."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    with Site(lambda request: site.files.get(request.path[1:], Send(status=404))) as site:

        def publish(changed):
            site.files |= changed
            for name, releases in RELEASES.items():
                monkeypatch.setitem(RELEASES, name, tuple(map(moved, releases)))

        def moved(release):
            hashes = {
                name: known and hashlib.sha256(site.files[name]).hexdigest()
                for name, known in release.files.items()
            }
            return replace(release, address=site.url + "/{}", files=hashes)

        site.files, site.publish = {}, publish
        publish(files)
        yield site


def fetch(*words, code=0):
    result = CliRunner().invoke(app, ["fetch", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def questions(name, *fields):
    rows = map(json.loads, set_path(name).read_text().splitlines())
    return [tuple(row[field] for field in fields) for row in rows]


def cached():
    return sorted(path.name for path in sets_folder().iterdir() if path.suffix != ".lock")


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def test_every_set_is_fetched_once_and_the_output_says_what_was_verified(site):
    said = dict(each.split(":", 1) for each in fetch().split("public:")[1:])
    assert list(said) == list(PUBLIC_SETS) == list(RELEASES)
    assert {name for name in said if "Not verified" in said[name]} == {"databench", "nq"}
    assert all(PUBLIC_SETS[name].authors in said[name] and set_path(name).exists() for name in said)
    site.requests.clear()
    assert fetch().count("Already") == len(said) and not site.requests
    assert "Verified" in fetch("Public:WTQ", "--force") and len(site.requests) == 1


def test_wikisql_has_computed_answers_and_no_aggregates():
    fetch("wikisql")
    table = "tables/1-5-1.csv"
    expected = [("1", table, ["1200"]), ("2", table, ["Gull", "Skua"]), ("3", table, ["Tern"])]
    assert questions("wikisql", "id", "data", "answers") == expected
    assert (set_path("wikisql").parent / table).read_text() == "Boat,Tons\nGull,1200\nTern,8\nSkua,9.5\n"


def test_the_escapes_of_wikitablequestions_are_undone():
    fetch("wtq")
    expected = ("nt-0", "tables/204-7.csv", 'who sang "low tide"?', ["Al|Bo", "C\\n\nD"])
    assert questions("wtq", "id", "data", "question", "answers") == [expected]
    table = (set_path("wtq").parent / expected[1]).read_text()
    assert table == 'Song,By\n"""Low Tide""",Al|Bo\n"Up, up","C\\n\nD"\n'


def test_spider_keeps_the_queries_that_only_read_and_give_a_few_values():
    fetch("spider")
    expected = [("1", "port.sqlite", ["B1", "1", "B3"]), ("4", "port.sqlite", ["0.5"])]
    assert questions("spider", "id", "data", "answers") == expected


def test_databench_has_its_lists_split_and_its_places_in_the_test_set():
    fetch("databench")
    assert questions("databench", "id", "data", "answers", "kind")[3:6] == [
        ("137", "070_OpenFoodFacts.csv", ["True"], "boolean"),
        ("138", "070_OpenFoodFacts.csv", ["a, b", "c"], "list[category]"),
        ("139", "070_OpenFoodFacts.csv", ["07", "2"], "list[number]"),
    ]
    assert (set_path("databench").parent / "074_Lift.csv").read_text() == "Boat,Tons\nGull,12\nTern,8\n"


@pytest.mark.parametrize("down", [False, True])
def test_hotpotqa_is_the_same_from_either_address(site, down):
    if down:
        del site.files["hotpot_dev_distractor_v1.json"]
    fetch("hotpotqa")
    assert len(site.requests) == 1 + down
    assert questions("hotpotqa", "id", "evidence") == [
        ("5a", ["Al built it.", "Al was born in 1901."]),
        ("5b", []),
    ]
    corpus = "# Al\n\nAl was born in 1901.\n\n# Quay\n\nThe quay is old. Al built it.\n"
    assert set_path("hotpotqa").with_name("corpus.md").read_text() == corpus


def test_passages_with_one_title_are_pooled_under_it():
    fetch("nq")
    assert questions("nq", "id", "any") == [("0", True), ("1", True)]
    assert set_path("nq").with_name("corpus.md").read_text() == "# Quay\n\nAl Roe built it.\n\nAl began it.\n"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Send(status=404), "answered 404"),
        (Send(b"<html>Sign in</html>"), "its SHA-256 is"),
        (Send(b"PK", length=900), "could not be downloaded"),
        (Send(length=False, then="flood"), "larger than the limit"),
    ],
)
def test_a_failed_download_keeps_what_was_there_and_stops_no_other_set(site, monkeypatch, reply, cause):
    fetch("wtq")
    before = set_path("wtq").read_bytes()
    monkeypatch.setattr(transfer, "MAX_MEGABYTES", 1)
    site.files[WTQ_ZIP] = reply
    said = fetch("wtq", "nq", "--force", code=1)
    assert cause in said and "ctxbench fetch wtq --from" in said
    assert cached() == ["nq", "wtq"] and set_path("wtq").read_bytes() == before


def test_a_page_in_the_place_of_a_file_with_no_hash_is_refused(site):
    site.files |= dict.fromkeys(("nq-open-oracle.jsonl.gz", "074_Lift/all.parquet"), b"<html>Sign in</html>")
    assert fetch("nq", "databench", code=1).count("not as its authors publish") == 2 and not cached()


def test_an_interrupted_fetch_leaves_nothing_and_a_killed_one_is_cleared(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(cache, "read_questions", interrupt)
        fetch("wtq", code=130)
    assert not cached()
    save(sets_folder(), {".wtq.draft/set/tables/204-7.csv": "half"})
    fetch("wtq")
    assert cached() == ["wtq"] and "Song" in (set_path("wtq").parent / "tables/204-7.csv").read_text()


def test_an_archive_writes_nothing_outside_its_folder_and_has_a_limit(site, tmp_path, monkeypatch):
    stray = dict.fromkeys(
        ("../../../stray.csv", f"{tmp_path}/stray.csv", "csv/1-csv/../../../../stray.csv"), "x"
    )
    site.publish({WTQ_ZIP: zipped("W", WTQ | stray), "data.tar.bz2": wikisql("../../../stray")})
    assert "no name for a table" in fetch("wtq", "wikisql", code=1)
    assert cached() == ["wtq"] and not list(tmp_path.rglob("stray*"))
    monkeypatch.setattr(transfer, "MAX_UNPACKED_MEGABYTES", 1)
    site.publish({WTQ_ZIP: zipped("W", WTQ | {f"csv/1-csv/{at}.csv": "x" * 600_000 for at in range(2)})})
    assert "unpacks to more than" in fetch("wtq", "--force", code=1)


def test_the_authors_files_are_taken_from_a_folder_as_from_their_addresses(site, files, tmp_path):
    def contents():
        return {path: path.read_bytes() for name in PUBLIC_SETS for path in found(set_path(name))}

    def found(path):
        folder = path.parent if path.suffix == ".jsonl" else path
        return filter(Path.is_file, [folder, *folder.rglob("*")])

    fetch()
    downloaded = contents()
    site.requests.clear()
    feed = RELEASES["buses"][0].files
    save(tmp_path / "got", {f"feed/{name}" if name in feed else name: each for name, each in files.items()})
    assert fetch("--from", tmp_path / "got").count("Verified") == 7
    assert contents() == downloaded and not site.requests
    assert "Not verified" in fetch("wtq", "--from", save(tmp_path / "clone", WTQ))
    assert contents() == downloaded


def test_a_damaged_file_in_a_folder_is_refused(files, tmp_path):
    folder = save(tmp_path / "got", {name: files[name][:-9] for name in (WTQ_ZIP, "locomo10.json")})
    assert fetch("--from", folder, code=1).count("is damaged or is another version") == 2 and not cached()


@pytest.fixture
def laid_out(files, tmp_path):
    asked = [{"data": f"{at}.csv", "question": "Which boat?", "answers": ["Gull"]} for at in range(4)]
    return save(
        tmp_path / "my data",
        {f"people/wtq/{at}.csv": "Boat,Tons\nGull,12\nTern,8\n" for at in range(4)}
        | {
            "people/wtq/questions.jsonl": lines(*asked),
            "chats/locomo_dev.json": files["locomo10.json"] + b"\n",
        },
    )


def test_what_is_laid_out_is_linked_and_never_touched(site, laid_out):
    before = {path: path.read_bytes() for path in laid_out.rglob("*.*")}
    said = fetch("--from", laid_out)
    assert said.count("Not verified") == 2 and "ctxbench fetch wikisql spider" in said and not site.requests
    assert set_path("wtq").resolve() == laid_out / "people/wtq/questions.jsonl"
    assert set_path("locomo").resolve() == laid_out / "chats/locomo_dev.json"
    assert "4 questions" in fetch("wtq", "--from", laid_out / "people/wtq")
    fetch("wtq", "locomo", "--force")
    assert "own cache" in fetch("wtq", "--from", sets_folder(), code=1)
    assert questions("wtq", "id") == [("nt-0",)]
    assert {path: path.read_bytes() for path in laid_out.rglob("*.*")} == before


def test_a_folder_with_no_one_whole_copy_is_refused(laid_out):
    assert "Not in" in fetch("nq", "--from", laid_out, code=1)
    (laid_out / "people/wtq/2.csv").unlink()
    save(laid_out, {"locomo_test.json": "[]"})
    said = fetch("--from", laid_out, code=1)
    assert "not beside it: 2.csv" in said and "more than once" in said and not cached()
    with pytest.raises(CtxbenchError, match="not a folder"):
        fetch("--from", laid_out / "locomo_test.json")
    with pytest.raises(CtxbenchError, match="The sets are wikisql, wtq"):
        fetch("wqt")


def test_the_reference_study_loads_with_no_set_and_asks_what_is_fetched(laid_out, tmp_path):
    def built(suite, name):
        folder = SuiteFolder(tmp_path / name)
        folder.capture(suite)
        folder.promote(suite)
        return folder.build(suite, 0)

    study = choose("reference", tmp_path / "home").study
    stored = study.model_dump(mode="json")["suites"]
    assert {name: each["data"] for name, each in stored.items()} == {
        name: f"public:{name}" for name in stored
    }
    with pytest.raises(CtxbenchError, match="`ctxbench fetch wtq`"):
        located(Path("public:wtq"), tmp_path)
    fetch("--from", laid_out)
    for name in ("wtq", "locomo"):
        linked = built(suite := study.suites[name], name)
        direct = built(suite.model_copy(update={"data": suite.data.resolve()}), f"direct-{name}")
        assert linked.stores and (linked.tasks_sha256, linked.stores) == (direct.tasks_sha256, direct.stores)
