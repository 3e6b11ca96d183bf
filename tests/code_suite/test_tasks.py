import pytest
import yaml

from benchmark_assets.cli.init.command import init
from benchmark_assets.home.experiment import choose
from benchmark_assets.kinds.code import typescript
from benchmark_assets.kinds.code.agreement import disagreements
from benchmark_assets.kinds.code.generate import TYPES
from benchmark_assets.kinds.code.marking import score
from benchmark_assets.kinds.code.proposal import recognises
from benchmark_assets.kinds.code.suite import CodeSuite
from benchmark_tasks.data.errors import CtxbenchError
from code_suite.repos import built, needs_typescript, repository, run_git

PYTHON = '''\
"""def in_a_string(): import nothing"""
import os.path as p, json
from ..core import thing
from . import sibling


@decorated
async def fetch():
    import late

    def inner(): ...


class Twice:
    def fetch(self): ...
'''
TYPESCRIPT = """\
import type { A } from "./a";
import "side-effect";
export * from "../b";
// function inComment() {}
const arrow = () => import("dynamic");
@sealed
export class Box {}
export interface Shape {}
type Id = string;
export function twice(a: string): void;
export function twice(a: unknown) { return <b>{a}</b>; }
enum Colour { Red }
namespace Inner { export function hidden() {} }
"""


def answers(tasks, form):
    return [task.answer for task in tasks if task.derivation["form"] == form]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return built("sample:code", tmp_path_factory.mktemp("sample"))


def test_the_sample_is_the_same_everywhere_and_its_types_take_turns(sample, tmp_path):
    store, tasks, _ = sample
    assert store.sha256.startswith("fb1cb5cee79b")
    assert [task.behaviour for task in tasks] == [*TYPES] * 4
    assert built("sample:code", tmp_path, tasks_per_behaviour=1)[1] == tasks[:5]
    assert built("sample:code", tmp_path, seed=1)[1] != tasks


def test_no_task_is_passed_by_shrugging_echoing_or_listing_everything(sample):
    store, tasks, _ = sample
    files = [record.name for record in store.records() if record.kind == "file"]
    everything = "\n".join([*files, *(item for task in tasks for item in task.answer)])
    for task in tasks:
        assert score(task, "\n".join(task.answer)) == 1
        for lazy in ("I don't know.", "", '{"answer": []}', "none", task.question):
            assert score(task, lazy) == 0
        assert score(task, everything) < 0.5


def test_python_answers_come_from_its_parser(tmp_path):
    vague = "def alone(): ...\ndef too(): ...\nif True:\n    def maybe(): ...\n"
    repo = repository(tmp_path / "repo", {"m.py": PYTHON, "vague.py": vague, "other.py": "alone = too = 1"})
    _, tasks, warnings = built(repo, tmp_path / "home")
    assert answers(tasks, "outline") == [("fetch", "Twice")]
    assert answers(tasks, "imports") == [("os.path", "json", "..core", ".", "late")]
    assert answers(tasks, "definition") == [("m.py:14",)]  # every other name has a rival
    assert "changes (0), workflow (0)" in warnings


@needs_typescript
def test_typescript_answers_come_from_its_compiler(tmp_path):
    files = {"m.tsx": TYPESCRIPT, "rivals.ts": "let Shape, Id, Colour;", "bad.ts": "class {{"}
    files["one.ts"] = "\ufeff// é\r\n@sealed\r\nclass Only {}\r\n"
    _, tasks, warnings = built(repository(tmp_path / "repo", files), tmp_path / "home")
    assert answers(tasks, "outline") == [("Box", "Shape", "Id", "twice", "Colour")]
    assert answers(tasks, "imports") == [("./a", "side-effect", "../b")]
    assert ("one.ts:3",) in answers(tasks, "definition")
    assert set(answers(tasks, "definition")) <= {("one.ts:3",), ("m.tsx:7",)}
    assert "could not be parsed: bad.ts." in warnings


def test_without_the_compiler_the_user_is_told_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(typescript, "folder", lambda: tmp_path / "nothing")
    _, tasks, warnings = built("sample:code", tmp_path / "home")
    assert "ctxbench install typescript" in warnings
    assert {task.behaviour for task in tasks} == set(TYPES)
    with pytest.raises(CtxbenchError, match="ctxbench install typescript"):
        built(repository(tmp_path / "repo", {"a.ts": "class A {}"}), tmp_path / "home")


def test_changes_and_workflows_follow_git(tmp_path):
    moved, kept = "".join(f"line {n}\n" for n in range(20)), "import os\nimport re\n\ndef kept(): ...\n"
    before = {"a/m.py": kept, "a/old.txt": moved, "a/same": "1", "b/same": "2", "gone": "3"}
    after = {"a/m.py": f"{kept}class New: ...\n", "a/old.txt": None, "b/new.txt": moved, "gone": None}
    repo = repository(tmp_path / "repo", before, after)
    store, tasks, _ = built(repo, tmp_path / "home")
    assert answers(tasks, "changes") == [("a/m.py", "b/new.txt", "gone")]  # the rename crosses both folders
    assert (answers(tasks, "deleted"), answers(tasks, "modified")) == ([("gone",)], [("a/m.py",)])
    assert answers(tasks, "gained") == [("New",)]
    assert (answers(tasks, "importer"), answers(tasks, "definer")) == ([("kept", "New")], [("os", "re")])
    wrong = [task.model_copy(update={"answer": ("a/same:9",)}) for task in tasks]
    assert len(CodeSuite(kind="code", data=repo).verify(store, wrong)) == len(tasks)


def test_a_tool_that_disagrees_is_reported_and_its_task_is_kept(tmp_path):
    # Python normalises the ligature in a name, and tree-sitter keeps it.
    repo = repository(tmp_path / "repo", {"m.py": "import a, b\ndef \ufb01nd(): ...\ndef plain(): ...\n"})
    store, tasks, _ = built(repo, tmp_path / "home")
    assert answers(tasks, "outline") == [("find", "plain")]
    assert disagreements(store, tasks) == [["outline-1", "code_outline", "find", "\ufb01nd"]]


def test_own_tasks_take_turns_and_their_paths_are_graded_as_paths(tmp_path):
    repo, file = repository(tmp_path / "repo", {"src/a.py": "", "src/b.py": ""}), tmp_path / "tasks.yaml"
    file.write_text("""
- {id: one, type: text, question: Where?, answer: src/a.py, behaviour: find, evidence: [src/a.py]}
- {id: both, type: ids, question: Which?, answer: [src/a.py, src/b.py], behaviour: find}
- {id: count, type: number, question: How many?, answer: 2}""")
    _, (one, count, both), warnings = built(repo, tmp_path / "home", tasks=file)
    assert [score(one, said) for said in ("It is in src/a.py.", "./src/a.py", "a.py")] == [1, 1, 0]
    assert (score(count, "There are 2."), score(both, "src/b.py")) == (1, pytest.approx(2 / 3))
    assert "`evidence` is not used" in warnings
    file.write_text(r"- {id: one, type: text, question: Where?, answer: src\a.py}")
    with pytest.raises(CtxbenchError, match=r"line 1: .* from the root: src/a\.py"):
        built(repo, tmp_path / "home", tasks=file)


def test_init_pins_a_base_and_leaves_a_repository_of_documents_alone(tmp_path, monkeypatch):
    repo = repository(tmp_path / "My Repo", {"README.md": "# Hello"})
    assert not recognises(repo)
    repository(repo, {"m.py": PYTHON})
    monkeypatch.chdir(tmp_path)
    init(repo, None, None, force=False)
    written = yaml.safe_load((tmp_path / "study.yaml").read_text())["suites"]["my-repo"]
    assert written["base"] == run_git(repo, "rev-parse", "HEAD~1")[:12]
    assert choose("study.yaml", tmp_path / "home").study.strategies_of("my-repo")[0] == "shell"
    assert choose(None, tmp_path / "home", data=repo).study.suites["code"].data == repo
