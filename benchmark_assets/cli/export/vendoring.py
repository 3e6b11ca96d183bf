"""Copies modules into a package, and points their imports at one another there."""

import ast
import re
import shutil
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from benchmark_assets.cli.export.leaks import looks_private
from benchmark_assets.cli.export.modules import OURS, RUNTIME, Module, Modules, import_statements, is_replaced

VENDOR = "_vendor"

_IN_A_CATALOG = re.compile(rf'(?<=")(?=(?:{"|".join(OURS)})\.)')


def _moved(node: ast.Import | ast.ImportFrom, module: Module, modules: Modules, prefix: str) -> str | None:
    """The statement that binds the same names to the copies. None if it names no copy."""
    if isinstance(node, ast.ImportFrom):
        if node.level or not modules.root_of(node.module or "", module):
            return None
        return ast.unparse(ast.ImportFrom(f"{prefix}.{node.module}", node.names, 0))
    statements = []
    for alias in node.names:
        if not modules.root_of(alias.name, module):
            statements.append(ast.unparse(ast.Import([alias])))
        elif alias.asname:
            statements.append(f"import {prefix}.{alias.name} as {alias.asname}")
        else:
            statements.append(f"__import__('{prefix}.{alias.name}')")
            statements.append(f"from {prefix} import {alias.name.partition('.')[0]}")
    return "; ".join(statements)


def rewritten(module: Module, modules: Modules, prefix: str) -> str:
    """Changes only the statements that must change, so that the copy reads as the original does."""
    edits: list[tuple[ast.stmt, str | None]] = [
        (node, _moved(node, module, modules, prefix)) for node in import_statements(module)
    ]
    for node in module.tree.body:
        if isinstance(node, ast.FunctionDef) and is_replaced(module, node):
            stand_in = f"from {prefix}.{RUNTIME}.stand_ins import {node.name}"
            edits.append((node, "" if node.name.startswith("_") else stand_in))
    text = decode_source(module.file.read_bytes())
    lines = [line.encode() for line in text.split("\n")]  # the parser counts columns in bytes
    for old, new in sorted(edits, key=lambda edit: (edit[0].lineno, edit[0].col_offset), reverse=True):
        if new is not None:
            first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
            changed = lines[first][: old.col_offset] + new.encode() + lines[last][old.end_col_offset :]
            lines[first : last + 1] = [changed]
    text = b"\n".join(lines).decode()
    if module.is_ours:
        return _IN_A_CATALOG.sub(f"{prefix}.", text)
    return re.sub(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+", r"\1utf-8", text)


def _files_beside(module: Module) -> Iterator[Path]:
    """Our prompts, and the files that a plug-in finds from `__file__` by name."""
    folder = module.file.parent
    if b"__file__" not in module.file.read_bytes():
        return
    named = {
        node.value
        for node in ast.walk(module.tree)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.fullmatch(r"\w[\w ./-]{0,200}", node.value)
    }
    for name in sorted(named & {"prompts"} if module.is_ours else named):
        if ".." not in name.split("/") and (path := folder / name).exists():
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file() and file.suffix not in (".py", ".pyc"):
                    yield file


def copy(modules: Modules, package: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files other than code that came with a plug-in, and those that were withheld."""
    vendor, brought, withheld = package / VENDOR, [], []
    for module in modules.found.values():
        place = vendor.joinpath(*module.name.split("."))
        place = place / "__init__.py" if module.file.stem == "__init__" else place.with_suffix(".py")
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(rewritten(module, modules, f"{package.name}.{VENDOR}"), "utf-8", newline="\n")
        for folder in place.relative_to(vendor).parents:
            (vendor / folder / "__init__.py").touch()
        for file in _files_beside(module):
            name = file.relative_to(module.file.parent)
            if not module.is_ours and looks_private(name):
                withheld.append(file)
                continue
            beside = place.parent / name
            beside.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, beside)
            brought += [] if module.is_ours else [file]
    return brought, withheld
