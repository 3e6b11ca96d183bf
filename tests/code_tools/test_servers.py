import uuid

import pytest

from benchmark_assets.kinds.code.tools import transport
from benchmark_assets.kinds.code.tools.results import MARKER
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError
from code_suite.repos import run_git
from code_tools.rig import FAKE, attempt, code_of, needs_sandbox, opened, still_running

pytestmark = needs_sandbox


def served(site, *words, bare=False, **settings):
    server = {"command": [*FAKE, *(words or ["well"])], **settings}
    return opened(site, "fake", mcp_servers={"fake": server}, run_without_sandbox=bare)


def names(strategy):
    return [action.tool.name for action in strategy.actions]


def test_every_page_of_tools_is_offered_unless_a_filter_names_some(site):
    assert names(served(site)) == ["shell", "read_file", "act", "files_read", "write", "variable", "count"]
    with attempt(filtered := served(site, "clash", tools="count")) as use:
        assert names(filtered) == ["shell", "read_file", "count"]
        assert use("act", how="crash") == "Error: There is no tool `act`."


@pytest.mark.parametrize(
    ("start", "settings", "said"),
    [
        ("well", {"tools": ["cuont"]}, "has no tool `cuont`. Did you mean `count`?"),
        ("clash", {}, "has a tool `shell`, whose name is taken"),
        ("crash", {}, "ended as it started. Its log ends: out of cheese"),
        ("well", {"keys": "NO_SUCH_KEY"}, "needs NO_SUCH_KEY. Set it in the environment or in .env."),
        ("well", {"reads": "nowhere"}, "nowhere, which does not exist"),
        ("well", {"reads": "~"}, "which holds your home"),
    ],
)
def test_a_server_that_cannot_be_an_arm_says_why(site, start, settings, said):
    with pytest.raises(CtxbenchError) as refusal:
        served(site, start, **settings)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("crash", "ended in a call of `act`. Its log ends: out of cheese"),
        ("one endless line", "wrote more than 16 MB"),
        ("endless rubbish", "lines in a call of `act`. It wrote what is not MCP: rubbish"),
        ("endless notes", "wrote more than 16 MB"),
        ("endless log", "logged more than 16 MB"),
        ("nonsense", "gave an answer that we cannot read as MCP"),
    ],
)
def test_a_failing_server_ends_its_own_attempt_only(site, how, said):
    strategy = served(site)
    with attempt(strategy) as other:
        with pytest.raises(Stopped) as stopped, attempt(strategy) as use:
            use("act", how=how)
        assert other("act", how="well") == "well"
    assert stopped.value.status == "error" and said in stopped.value.reason


@pytest.mark.parametrize("bare", [False, True])
def test_a_hanging_server_is_ended_with_its_children(site, bare):
    mark = f"600.{uuid.uuid4().int}"
    stopped = pytest.raises(Stopped, match=r"no answer in 0\.5 s")
    with stopped, attempt(strategy := served(site, "well", mark, bare=bare)) as use:
        [(client, _)] = strategy._attending.values()
        client._seconds = 0.5  # not from the start, which a busy machine could miss
        use("act", how="hang")
    assert not still_running(mark)


def test_long_results_are_capped_and_refusals_go_to_the_model(site, monkeypatch):
    monkeypatch.setattr(transport, "MOST_BYTES", 7_000_000)  # one long result, but not two
    with attempt(served(site)) as use:
        assert [use("act", how="long") for _ in "12"] == [("the " * 12_500)[: -len(MARKER)] + MARKER] * 2
        assert use("act", wrong=1) == "Error: Wrong arguments."
        assert use("act", how="x" * 300_000).endswith(MARKER)


def test_a_server_gets_only_the_keys_that_are_named(site, monkeypatch):
    monkeypatch.setenv("NAMED", "named-key-1234")
    monkeypatch.setenv("OTHER_API_KEY", "other-key-1234")
    with attempt(served(site, keys="NAMED", env={"LEVEL": 3})) as use:
        given = [use("variable", name=name) for name in ("NAMED", "OTHER_API_KEY", "LEVEL")]
    assert given == ["[key]", "unset", "3"]


def test_a_folder_that_a_server_reads_shows_no_key_or_answer_and_stays_as_it_is(site):
    with attempt(served(site, reads=str(site.folder))) as use:
        assert use("files_read", path=str(site.checkout / "old.txt")) == "one\ntwo\nthree\n"
        assert use("files_read", path=str(site.key)).startswith("Error:")
        assert use("files_read", path=str(site.answers)).startswith("Error:")
        for path in ("old.txt", site.checkout / "old.txt"):
            assert "Read-only file system" in use("write", path=str(path))
    assert run_git(site.checkout, "status", "--short") == ""


@pytest.mark.parametrize("settings", [{"writable": True}, {"bare": True}])
def test_nothing_that_a_server_does_reaches_the_shell_or_a_later_attempt(site, settings):
    strategy = served(site, **settings)
    for _ in range(2):
        with attempt(strategy) as use:
            assert use("count") == "1"
            assert use("files_read", path="/repo/old.txt") == "one\ntwo\nthree\n"
            assert (
                use("files_read", path="/repo/new")
                == "Error: [Errno 2] No such file or directory: '/repo/new'"
            )
            assert [use("write", path=path) for path in ("old.txt", "new", "$HOME/kept")] == ["7"] * 3
            assert use("shell", command="git status --short; ls ~") == "[No output.]"


def test_all_that_shapes_a_server_is_in_its_identity(tmp_path):
    def identity(**changed):
        server = {"command": ["venv/bin/server"], "guidance": "guide.md", **changed}
        return code_of(tmp_path, "mine", mcp_servers={"mine": server}).sha256

    for name in ("venv/bin/server", "venv/pyvenv.cfg", "guide.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("one")
    seen = [identity(), identity(tools=["a"]), identity(env={"A": "1"}), identity(network=True)]
    seen.append(identity(command=["venv/bin/server", "--fast"]))
    assert identity(timeout=5) == seen[0]
    for name in ("guide.md", "venv/bin/server", "venv/lib/python3.11/site-packages/server-2.dist-info"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("two")
        seen.append(identity())
    for text in ("one", "two"):
        (tmp_path / "symbols.db").write_text(text)
        seen.append(identity(reads=["symbols.db"]))
    assert len(set(seen)) == 10


def test_a_command_that_names_the_users_checkout_is_given_the_copy(site):
    code = code_of(site.folder, "mine", mcp_servers={"mine": {"command": ["cat", "checkout/"]}})
    assert code.arguments[1].command[1:] == ("/repo",)
