"""Five types of question, each with one answer that the language's parser or git gives.

A question that could be read two ways is not asked, such as the outline of a file that defines functions
under an `if`. Links, binary files and LFS pointers appear only in questions about changes.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from string import Template
from typing import TypeVar

import yaml

from benchmark_assets.kinds.code.parsed import Parsed, Symbol
from benchmark_assets.kinds.code.repository import Change, Repository, language_of
from benchmark_tasks.suites.ordering import in_turns
from benchmark_tasks.suites.task import Task

TYPES = ("definition", "outline", "imports", "changes", "workflow")

# A longer answer would measure the model's limit on output.
MOST_ITEMS = 25
# Where most code is vendored twice, few names are unique. The search for them has to end.
MOST_FILES_TRIED = 40
MOST_NAMES_TRIED = 3

_STATUSES = {"A": "added", "M": "modified", "D": "deleted"}

Item = TypeVar("Item")


def _folders(path: str) -> list[str]:
    return ["", *(f"{folder}/" for folder in PurePosixPath(path.strip('"')).parents[:-1])]


def _listable(items: Sequence[str], least: int = 2) -> bool:
    return least <= len(items) <= MOST_ITEMS and all(map(str.isprintable, items))


class Generator:
    """A task's `derivation` says what its answer is made of, and names what the question gives."""

    def __init__(self, repository: Repository, seed: int, wanted: int) -> None:
        self._repository, self._seed, self._wanted = repository, seed, wanted
        self._words = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_bytes())

    def _shuffled(self, items: Iterable[Item], salt: str) -> list[Item]:
        """An item's place does not depend on the others, so a new commit changes few of the tasks."""
        return sorted(items, key=lambda item: hashlib.sha256(f"{self._seed}/{salt}/{item}".encode()).digest())

    def _files(self, paths: Iterable[str], salt: str) -> Iterator[tuple[str, Parsed]]:
        plain = (path for path in paths if not path.startswith('"') and "`" not in path)
        for path in self._shuffled(plain, salt)[: MOST_FILES_TRIED * self._wanted]:
            if parsed := self._repository.parsed(path):
                yield path, parsed

    def _task(self, form: str, answer: Sequence[str], of: str, **given: str) -> Task:
        language = language_of(given.get("path", "")) or ""
        words = {"language": language, **self._words.get(language, {}), **given}
        return Task(
            id="",
            type="text" if of == "place" else "ids",
            question=Template(self._words[form]).substitute(words),
            answer=tuple(answer),
            cluster=given.get("path", "changes"),
            derivation={"form": form, "of": of, **given},
        )

    def _unique(self, path: str, symbols: Iterable[Symbol], among: Iterable[str]) -> Symbol | None:
        lines = self._repository.source(path).split(b"\n")
        placed = (
            each for each in symbols if each.owner is not None and each.name.encode() in lines[each.line - 1]
        )
        tried = self._shuffled(placed, path)[:MOST_NAMES_TRIED]
        return next((each for each in tried if self._repository.defines_alone(path, each, among)), None)

    def _definitions(self, paths: Sequence[str]) -> Iterator[Task]:
        for path, parsed in self._files(paths, "definition"):
            if found := self._unique(path, parsed.symbols, paths):
                place = f"{path}:{found.line}"
                yield self._task("definition", [place], "place", path=path, name=found.name, kind=found.kind)

    def _outlines(self, paths: Sequence[str]) -> Iterator[Task]:
        for path, parsed in self._files(paths, "outline"):
            if parsed.outline and _listable(parsed.outline):
                yield self._task("outline", parsed.outline, "names", path=path)

    def _imports(self, paths: Sequence[str]) -> Iterator[Task]:
        for path, parsed in self._files(paths, "imports"):
            if parsed.imports and _listable(parsed.imports):
                yield self._task("imports", parsed.imports, "modules", path=path)

    def _changes(self) -> Iterator[Task]:
        """The whole repository first. No folder is asked about if a rename crosses its edge."""
        within, crossed = defaultdict[str, list[Change]](list), set[str]()
        for change in self._repository.changes:
            crossed |= set(_folders(change.path)) ^ set(_folders(change.old))
            for folder in _folders(change.path):
                within[folder].append(change)
        sizes = Counter(folder for path in self._repository.paths for folder in _folders(path))
        asked = set()
        plain = (each for each in within.keys() - crossed if not {"\\", "`"}.intersection(each))
        for folder in sorted(self._shuffled(plain, "changes"), key=bool):
            where = Template(self._words["under"]).substitute(folder=folder) if folder else ""
            for status in ("", *self._shuffled(_STATUSES, folder)):
                found = [each for each in within[folder] if status in ("", each.status)]
                paths = tuple(each.path for each in found)
                is_everything = 0 < sizes[folder] == sum(each.status != "D" for each in found)
                if _listable(paths, 1) and paths not in asked and not is_everything:
                    asked.add(paths)
                    form = _STATUSES.get(status, "changes")
                    yield self._task(form, paths, "paths", folder=folder, where=where, status=status)

    def _chains(self, path: str, parsed: Parsed, changed: dict[str, str]) -> Iterator[Task]:
        repository, top = self._repository, [each for each in parsed.symbols if each.owner == ""]
        before = repository.parsed_at_base(path) if changed[path] == "M" else None
        if parsed.outline and before and before.outline:
            gained = [name for name in parsed.outline if name not in before.outline]
            kept = (each for each in top if each.name not in gained)
            everywhere = repository.sources[language_of(path) or ""]
            if _listable(gained, 1) and (found := self._unique(path, kept, everywhere)):
                yield self._task("gained", gained, "names", path=path, name=found.name, kind=found.kind)
        for module in self._shuffled(filter(str.isprintable, parsed.imports or ()), path)[:MOST_NAMES_TRIED]:
            # `a` is no clue if another file imports `a.b`.
            others = repository.mentioning(module, (each for each in changed if each != path))
            alone = all(
                each and each.imports is not None and not any(module in name for name in each.imports)
                for each in others
            )
            if alone and parsed.outline and _listable(parsed.outline) and module not in parsed.outline:
                yield self._task("importer", parsed.outline, "names", path=path, module=module)
                break
        if parsed.imports and _listable(parsed.imports) and (found := self._unique(path, top, changed)):
            yield self._task(
                "definer", parsed.imports, "modules", path=path, name=found.name, kind=found.kind
            )

    def _workflows(self, paths: Sequence[str]) -> Iterator[Task]:
        known = set(paths)
        changed = {each.path: each.status for each in self._repository.changes if each.path in known}
        files = self._files(changed, "workflow")
        chains = (found for path, parsed in files if (found := list(self._chains(path, parsed, changed))))
        return in_turns(islice(chains, self._wanted))

    def tasks(self) -> list[Task]:
        """The types take turns, so that a `limit` meets all five. So do the languages within a type."""
        languages = [list(paths) for paths in self._repository.sources.values()]
        makers = (self._definitions, self._outlines, self._imports, None, self._workflows)
        groups = []
        for at, (name, make) in enumerate(zip(TYPES, makers, strict=True)):
            first = at % len(languages)
            made = in_turns(map(make, languages[first:] + languages[:first])) if make else self._changes()
            numbered = enumerate(islice(made, self._wanted), start=1)
            groups.append(
                [task.model_copy(update={"id": f"{name}-{n}", "behaviour": name}) for n, task in numbered]
            )
        return list(in_turns(groups))
