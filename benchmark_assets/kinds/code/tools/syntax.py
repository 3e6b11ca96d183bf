"""What tree-sitter finds in one file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

MOST_SIGNATURE = 200
MOST_NESTING = 50

_GRAMMARS = {
    "python": tree_sitter_python.language,
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
}
_SUFFIXES = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".tsx", ".js", ".jsx", ".mjs", ".cjs"), "tsx"),
}
_PARTS = ("name", "module", "called")
_WITH_LOCALS = ("function", "method", "unnamed")


@dataclass(frozen=True)
class Symbol:
    """`line` is that of its name. `parent` is the dotted name of what holds it, and empty at the top."""

    path: str
    name: str
    parent: str
    kind: str
    line: int
    end_line: int
    signature: str

    @property
    def full_name(self) -> str:
        return f"{self.parent}.{self.name}" if self.parent else self.name


@dataclass(frozen=True)
class Import:
    """`dynamic` marks a call of `require()` or `import()`."""

    line: int
    module: str
    names: str
    dynamic: bool


@dataclass
class Parsed:
    """Each symbol comes with whether it is local to a function. `texts` hashes the others, by full name."""

    damaged: bool
    symbols: list[tuple[Symbol, bool]] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    texts: dict[str, bytes] = field(default_factory=dict)


def grammar_of(path: str) -> str | None:
    return _SUFFIXES.get(PurePosixPath(path).suffix.lower().removesuffix('"'))


@cache
def _reader(grammar: str) -> tuple[Language, Query]:
    language = Language(_GRAMMARS[grammar]())
    file = Path(__file__).with_name("queries") / f"{grammar.replace('tsx', 'typescript')}.scm"
    return language, Query(language, file.read_text())


def _squeezed(text: bytes | None) -> str:
    return " ".join((text or b"").decode(errors="replace").split())


def _signature(source: bytes, node: Node) -> str:
    """What stands before its body or value."""
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    body = (value or node).child_by_field_name("body") or value
    end = min(body.start_byte if body else node.end_byte, node.start_byte + 4 * MOST_SIGNATURE)
    comment = next((each.start_byte for each in node.children if each.type == "comment"), end)
    return _squeezed(source[node.start_byte : min(end, comment)]).rstrip(" :=;")[:MOST_SIGNATURE]


def _imported_names(node: Node) -> Iterator[str]:
    if node.type in ("import_from_statement", "future_import_statement"):
        yield from (_squeezed(each.text) for each in node.children_by_field_name("name"))
    for child in node.children:
        if child.type in ("wildcard_import", "import_clause", "export_clause", "namespace_export", "*"):
            yield _squeezed(child.text)


def parse(path: str, source: bytes) -> Parsed:
    """One pass over the matches in order, with a stack of the definitions that are still open."""
    grammar = grammar_of(path)
    assert grammar
    language, query = _reader(grammar)
    tree = Parser(language).parse(source)
    matches = [
        (nodes[0], kind, (captures.get("name") or captures.get("module") or nodes)[0])
        for _, captures in QueryCursor(query).matches(tree.root_node)
        for kind, nodes in captures.items()
        if kind not in _PARTS
    ]
    matches.sort(key=lambda match: (match[0].start_byte, -match[0].end_byte, match[2].start_byte))
    parsed = Parsed(tree.root_node.has_error)
    around: list[tuple[int, str, str, bool]] = []  # end, full name, kind, whether what it holds is local
    for node, kind, name in matches:
        line, text = name.start_point[0] + 1, "" if kind == "unnamed" else _squeezed(name.text)
        if kind in ("import", "dynamic"):
            module = text[1:-1] if name.type == "string" else text.replace(" ", "").replace("\\", "")
            parsed.imports.append(Import(line, module, ", ".join(_imported_names(node)), kind == "dynamic"))
            continue
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        _, parent, holder, local = around[-1] if around else (0, "", "", False)
        if len(around) > MOST_NESTING or (kind == "variable" and local and holder != "class"):
            continue
        if kind == "unnamed":
            around.append((node.end_byte, parent, kind, True))
            continue
        if holder == "class":
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        symbol = Symbol(path, text, parent, kind, line, node.end_point[0] + 1, _signature(source, node))
        if node.type != "assignment" or symbol.full_name not in parsed.texts:
            parsed.symbols.append((symbol, local))
        if not local:
            written = parsed.texts.get(symbol.full_name, b"") + source[node.start_byte : node.end_byte]
            parsed.texts[symbol.full_name] = hashlib.sha256(written).digest()
        if node.type != "assignment":  # in `a = b = 1`, `a` does not hold `b`
            around.append((node.end_byte, symbol.full_name, kind, local or kind in _WITH_LOCALS))
    return parsed
