import ast
import random
from contextlib import closing

import pytest

from benchmark_assets.kinds.code.tools.index import Index, build_index
from benchmark_assets.kinds.code.tools.structural import Structural
from benchmark_assets.kinds.code.tools.syntax import parse
from code_suite.repos import repository, run_git
from code_tools.rig import SHOP, attempt, needs_sandbox, opened

VIEW = """import React, { useState as use } from "react";
import type { Cart } from './cart';
import "./style.css";
export * from "./parts";
const late = () => import("./late");
export interface Props { size: number }
export type Id = string;
export const enum Tone { Dark }
@sealed
export abstract class View<T> extends Base {
  private count = 0;
  render(): Node { const local = 1; function helper() {} return <b>{local}</b>; }
}
export default async function* pages(from: number) {}
namespace Inner { export function deep() {} }
describe("it", () => { function hidden() {} });
"""


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("structural")
    odd = {'we"ird é.py': "def odd(): pass\n", "broken.py": "def fine(): pass\ndef (:\n"}
    first = {"view.tsx": VIEW, "shop.py": SHOP, "dead.py": "class Dead:\n    def walk(self): pass\n"}
    moved = {"shop.py": None, "lib/shop.py": SHOP + "def came(): pass\n", "dead.py": None}
    root = repository(folder / "repo", first, moved | odd)
    run_git(root, "tag", "base", "HEAD~1")
    build_index(root, folder / "index")
    with closing(Index(folder / "index")) as index:
        yield Structural(root, index)


def test_typescript_is_outlined_without_what_is_local(tools):
    assert tools.code_outline("./view.tsx").splitlines() == [
        "5-5 variable late: late = () =>",
        "6-6 interface Props",
        "  6-6 field size: size: number",
        "7-7 type Id",
        "8-8 enum Tone: const enum Tone",
        "10-13 class View: abstract class View<T> extends Base",
        "  11-11 field count: private count",
        "  12-12 method render: render(): Node",
        "14-14 function pages: async function* pages(from: number)",
        "15-15 namespace Inner",
        "  15-15 function deep: function deep()",
    ]
    assert tools.find_symbol("helper") == "view.tsx:12 function View.render.helper: function helper()"


def test_imports_are_given_as_written(tools):
    assert tools.code_imports("view.tsx").splitlines() == [
        "1: react (React, { useState as use })",
        "2: ./cart ({ Cart })",
        "3: ./style.css",
        "4: ./parts (*)",
        "5: ./late (by a call)",
    ]
    assert tools.code_imports("lib/shop.py") == "1: os.path\n1: json\n2: .stock (count as tally, Item)"


def test_changes_follow_renames_and_quote_paths_as_git_does(tools):
    assert tools.code_diff("").splitlines() == [
        *("A\tbroken.py", "  +fine", "D\tdead.py", "  -Dead", "R\tlib/shop.py\t(was shop.py)", "  +came"),
        *('A\t"we\\"ird \\303\\251.py"', "  +odd"),
    ]
    assert "rename from shop.py" in tools.code_diff("lib/shop.py")
    quoted = tools.index.find_symbol("odd")[0].path
    assert "+def odd" in tools.code_diff(quoted) and "function odd" in tools.code_outline(quoted)
    assert tools.code_diff("--stat") == "No change under --stat."


def test_a_file_that_does_not_parse_says_so(tools):
    assert tools.code_outline("broken.py").endswith("def fine()\n[Part of the file could not be parsed.]")


def _block(chance, depth):
    for _ in range(chance.randint(1, 3)):
        name = f"n{chance.randrange(10**9)}"
        heads = [
            f"def {name}():",
            f"@a.b(\n1)\nasync def {name}(\n  x=lambda: 1,\n):",
            f"class {name}(A):",
            "if x:",
        ]
        if depth and chance.random() < 0.7:
            yield from chance.choice(heads).split("\n")
            yield from (f"    {line}" for line in _block(chance, depth - 1))
        else:
            yield chance.choice([f"import {name}.b as c", f"from ..{name} import *", f"'def {name}(): 1'"])


def test_python_agrees_with_its_own_parser_on_generated_files():
    for seed in range(100):
        chance = random.Random(seed)
        source = chance.choice(["\n", "\r\n"]).join(_block(chance, 3)).encode()
        nodes, parsed = list(ast.walk(ast.parse(source))), parse("a.py", source)
        defined = {(node.name, node.lineno) for node in nodes if hasattr(node, "decorator_list")}
        modules = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
        modules |= {f"..{node.module}" for node in nodes if isinstance(node, ast.ImportFrom)}
        assert {(each.name, each.line) for each, _ in parsed.symbols} == defined
        assert {each.module for each in parsed.imports} == modules


def test_any_bytes_can_be_parsed():
    chance = random.Random(0)
    for path, text in [("a.py", SHOP), ("a.ts", VIEW), ("a.tsx", VIEW)] * 30:
        source = bytearray(text.encode())
        for _ in range(10):
            source[chance.randrange(len(source))] = chance.randrange(256)
        assert all(0 < each.line <= each.end_line for each, _ in parse(path, bytes(source)).symbols)


@needs_sandbox
def test_our_server_answers_over_mcp_and_is_started_again_if_it_fails(site):
    with closing(opened(site, "guided")) as guided:
        guided._client._transport.give_up("ended")
        with attempt(guided) as use:
            assert (
                use("find_symbol", name="Shop.total") == "shop.py:9 method Shop.total: def total(self) -> int"
            )
            assert use("find_symbol", name="hop.total").startswith("No definition")
            assert use("code_diff") == "D\tnote.md\nM\tshop.py\n  +came, -gone, ~Shop, ~Shop.opens"
            assert use("code_outline", path="to_key") == "Error: to_key is a link or a submodule."
            assert use("code_imports", path="none.py").startswith("Error: There is no file none.py.")
            assert use("find_symbol", name=["a"]) == "Error: Give name, as text."
            assert use("code_diff", path="a\0") == "Error: That path cannot be looked up."
            assert use("find_symbol", name="\ud800").startswith("No definition")
            assert use("load_skill", name="review-changes").startswith("# Review changes")
            assert use("load_skill", name="../guidance").startswith("Error: The skills are explore-code, ")
