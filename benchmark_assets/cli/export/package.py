"""Writes the package: its code, the files that it would download, its index and its metadata."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from typing import Any

from benchmark_assets.cli.export import destination, leaks, vendoring
from benchmark_assets.cli.export.choice import Choice
from benchmark_assets.cli.export.modules import DENSE, OURS, RERANK_WEIGHTS, RUNTIME, Modules
from benchmark_assets.cli.export.requirements import Requirements, is_published, requirements_of
from benchmark_assets.cli.export.runtime.manifest import MANIFEST, Manifest
from benchmark_assets.cli.export.runtime.stand_ins import EMBEDDER, RERANKER, TOKENS
from benchmark_assets.cli.terminal import say, short
from benchmark_assets.strategies.loading import StrategyCode
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.files import digest, file_digest, write_text
from benchmark_tasks.data.sources import SOURCES
from benchmark_tasks.data.tokens import token_table

_TEMPLATES = Path(__file__).with_name("templates")
# ctxbench's own packages are hidden from it, so whatever the copy lacks shows now.
_PREPARE = """
import importlib, sys
sys.modules.update(dict.fromkeys({ours!r}))
sys.path.insert(0, sys.argv[1])
importlib.import_module(sys.argv[2]).prepare(*sys.argv[3:])
"""


def _modules(code: StrategyCode, kind: str) -> tuple[Modules, str]:
    """The modules to copy, and the strategy's place. A published retriever is required, and not copied."""
    where, _, name = code.target.rpartition(":")
    top, file = where.partition(".")[0], None
    if where.endswith(".py"):
        file = Path(where)
        modules, where = Modules(file.parent), re.sub(r"\W", "_", file.stem)
    elif code.folder or top in OURS:
        modules = Modules(Path(code.folder) if code.folder else None)
    else:
        is_retriever = code.load().__module__.partition(".")[0] in OURS
        if is_retriever and is_published(top):
            (modules := Modules()).third_party[top] = {where}
        else:
            found = sys.modules[top]
            modules = Modules(Path(next(iter(getattr(found, "__path__", [found.__file__])))).parent, top)
    modules.add(where, file)
    for entry in (f"{RUNTIME}.command", f"{RUNTIME}.preparing", SOURCES.path(kind).partition(":")[0]):
        modules.add(entry)
    modules.names.add(f"{where}.{name}")
    modules.drop_unreached()
    return modules, f"{where}:{name}"


def _ship_downloads(modules: Modules, files: Path) -> None:
    wanted = {Path(TOKENS, token_table().name): token_table()}
    if modules.names & {f"{DENSE}.{name}" for name in ("Dense", "Embedder", "fetch")}:
        from benchmark_assets.strategies.baselines.dense import WEIGHTS, fetch

        wanted |= {Path(EMBEDDER, name): fetch(name) for name in (WEIGHTS, "tokenizer.json")}
    if RERANK_WEIGHTS in modules.found:
        from benchmark_assets.strategies.prose.rerank.weights import model_folder

        wanted |= {Path(RERANKER, file.name): file for file in model_folder().iterdir()}
    for place, file in wanted.items():
        (files / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, files / place)


def _prepare(package: Path, data: Path, outcome: Path) -> dict[str, Any]:
    module = f"{package.name}.{vendoring.VENDOR}.{RUNTIME}.preparing"
    command = [sys.executable, "-B", "-P", "-c", _PREPARE.format(ours=list(OURS))]
    done = subprocess.run(
        [*command, package.parent, module, data, outcome],
        cwd=outcome.parent,  # a plug-in that leans on the working directory fails now, not on the device
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if not outcome.exists():
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise CtxbenchError(
            f"The strategy failed to open as an export ({cause}). A plug-in must name its modules in "
            "import statements, and find its files by name from `__file__`, with none named like a key."
        )
    found: dict[str, Any] = json.loads(outcome.read_bytes())
    if "error" in found:
        raise CtxbenchError(found["error"])
    return found


def _write_metadata(draft: Path, manifest: Manifest, needs: Requirements) -> None:
    settings = {**manifest.settings, "context_budget": manifest.context_budget}
    values = {
        "name": manifest.name,
        "strategy": manifest.strategy,
        "settings": ", ".join(f"`{name}: {value}`" for name, value in settings.items()),
        "records": f"{manifest.store['size']:,}",
        "kind": manifest.source["kind"],
        "build": "h" + digest(asdict(manifest))[:12],
        "vendor": f"{manifest.name}.{vendoring.VENDOR}",
        "runtime": f"{manifest.name}.{vendoring.VENDOR}.{RUNTIME}",
        **{group: json.dumps(listed) for group, listed in asdict(needs).items()},
    }
    package = draft / "src" / manifest.name
    for template in _TEMPLATES.glob("*.txt"):
        place = (package if template.stem.endswith(".py") else draft) / template.stem
        write_text(place, Template(template.read_text("utf-8")).substitute(values))
    write_text(draft / "constraints.txt", "".join(f"{each}\n" for each in needs.exact))
    if terms := distribution("ctxbench").read_text("licenses/LICENSE"):
        write_text(package / vendoring.VENDOR / "LICENSE", terms)


def _build(choice: Choice, name: str, data: Path, draft: Path) -> list[str]:
    """Returns what the user should be told."""
    package = draft / "src" / name
    files = package / destination.FILES
    leaks.check_settings(choice.code.settings)
    modules, target = _modules(choice.code, choice.source.kind)
    brought, withheld = vendoring.copy(modules, package)
    manifest = Manifest(
        name,
        choice.name,
        f"{name}.{vendoring.VENDOR}.{target}" if target.partition(":")[0] in modules.found else target,
        dict(choice.code.settings),
        choice.context_budget,
        digest([file_digest(file) for file in sorted(package.rglob("*")) if file.is_file()]),
        choice.source.model_dump(mode="json", exclude={"data", "tasks"}, exclude_defaults=True),
        choice.answering,
    )
    write_text(files / MANIFEST, json.dumps(asdict(manifest)))
    theirs = [*brought, *(module.file for module in modules.found.values() if not module.is_ours)]
    leaks.check_texts(
        {str(file): file.read_bytes() for file in theirs}
        | {"the settings or prompts": (files / MANIFEST).read_bytes()}
    )
    _ship_downloads(modules, files)
    found = _prepare(package, data, draft.parent / "outcome.json")
    manifest = replace(manifest, store=found["store"])
    write_text(files / MANIFEST, json.dumps(asdict(manifest), indent=2))
    _write_metadata(draft, manifest, requirements_of(modules, found["loaded"]))
    unknown = [each for each in modules.third_party if each in found["loaded"] and not is_published(each)]
    notes = [
        unknown and f"Warning: no package index gave you {some(unknown)}, so install that beside the export.",
        found["warning"] and f"Warning: {found['warning']}",
        brought and f"These files came with the plug-in: {some((file.name for file in brought), 20)}.",
        withheld
        and f"Warning: these may hold keys, and are left out: {some(file.name for file in withheld)}.",
        not found["ready"] and f"`{choice.name}` prepares with your model, so it does so when first opened.",
        "model" in choice.code.needs
        and f"`{choice.name}` asks a model, so give it yours to get what a study measures: "
        "`open(base_url=..., model=...)`, or --base-url and --model.",
    ]
    return [note for note in notes if isinstance(note, str) and note]


def export(choice: Choice, folder: Path) -> None:
    folder, data = folder.expanduser().resolve(), Path(str(choice.source.data))
    name = destination.package_name(folder)
    destination.check(folder, data)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        for note in _build(choice, name, data, draft):
            say(note)
        size = sum(file.stat().st_size for file in draft.rglob("*") if file.is_file())
        destination.put(draft, folder)
    say(f"Exported `{choice.name}` with a copy of the data to {short(folder)} ({size / 1e6:,.1f} MB).")
    print(f"pip install {shlex.quote(str(folder))}")
    print(f"python -c \"import {name}; print({name}.open().context('Your question').text)\"")
