"""Answers for Python, from `ast`."""

import ast
import warnings

from benchmark_assets.kinds.code.parsed import Parsed, Symbol

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _tree(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for a bad escape in a string
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_python(source: bytes) -> Parsed | None:
    if (tree := _tree(source)) is None:
        return None
    owners: dict[ast.AST, str] = dict.fromkeys(tree.body, "")
    for top in tree.body:
        owners |= dict.fromkeys(top.body, top.name) if isinstance(top, ast.ClassDef) else {}
    symbols, imports, bound, vague = [], [], set(), False
    waiting: list[tuple[ast.AST, bool]] = [(node, False) for node in reversed(tree.body)]
    while waiting:
        node, inside = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            owner = owners.get(node)
            kind = "class" if isinstance(node, ast.ClassDef) else "method" if owner else "function"
            symbols.append(Symbol(node.name, kind, node.lineno, owner))
            vague |= owner is None and not inside  # under an `if` or a `try`
        elif isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports.append("." * node.level + (node.module or ""))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            bound |= {target.id for target in targets if isinstance(target, ast.Name)}
            vague |= isinstance(node.value, ast.Lambda) and not inside
        within = inside or isinstance(node, _DEFINITIONS)
        children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
        waiting += [(child, within) for child in reversed(children)]
    outline = tuple(dict.fromkeys(each.name for each in symbols if each.owner == ""))
    return Parsed(tuple(symbols), frozenset(bound), None if vague else outline, tuple(dict.fromkeys(imports)))
