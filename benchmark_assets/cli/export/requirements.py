"""Sorts the third-party packages of an export into those that it requires and its extras."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib import metadata

from benchmark_assets.cli.export.modules import RUNTIME, Modules

_DISTRIBUTIONS = {
    "Stemmer": "pystemmer",
    "bs4": "beautifulsoup4",
    "docx": "python-docx",
    "markdown_it": "markdown-it-py",
    "pdfminer": "pdfminer-six",
    "pydantic_core": "pydantic",
    "python_calamine": "python-calamine",
    "yaml": "pyyaml",
}
_READERS = "benchmark_tasks.data.readers."
# Each outweighs all the rest of a `lookup`, and is needed only to read newer data.
_HEAVY = {"pyarrow", "pdfplumber", "pdfminer"}


@dataclass(frozen=True)
class Requirements:
    """`formats` read other formats than the data's own. `exact` has the versions that made the index."""

    required: list[str]
    formats: list[str]
    mcp: list[str]
    exact: list[str]


@cache
def _own() -> dict[str, str]:
    """ctxbench's own requirements, by distribution."""
    plain = (each for each in metadata.requires("ctxbench") or () if ";" not in each)
    return {re.split(r"[^\w.-]", each)[0]: each for each in plain}


_installed = cache(metadata.packages_distributions)


def _distributions(module: str) -> list[str]:
    """Empty for a module that no installed distribution provides."""
    name = _DISTRIBUTIONS.get(module, module)
    return [name] if name in _own() else _installed().get(module, [])


def is_published(module: str) -> bool:
    """Whether it was installed from a package index, so that pip can find it again."""
    names = _distributions(module)
    return bool(names) and not any(metadata.distribution(name).read_text("direct_url.json") for name in names)


def _requirement(name: str) -> str:
    """Stops short of the next major release: an export is installed long after it was tried."""
    version = metadata.version(name).partition("+")[0]
    wanted, major = _own().get(name, f"{name}>={version}"), version.partition(".")[0]
    return wanted if "<" in wanted or not major.isdecimal() else f"{wanted},<{int(major) + 1}"


def _listed(modules: Collection[str]) -> list[str]:
    return sorted({_requirement(name) for module in modules for name in _distributions(module)})


def requirements_of(modules: Modules, loaded: Collection[str]) -> Requirements:
    """`loaded` has the packages that were imported while the data was read and the index built."""
    users = modules.third_party
    serving = {name for name in users if users[name] == {f"{RUNTIME}.server"}}
    reading = {name for name in users if all(each.startswith(_READERS) for each in users[name])}
    formats = {name for name in reading if name not in loaded or name in _HEAVY}
    required = users.keys() - serving - formats
    exact = {f"{name}=={metadata.version(name)}" for each in users for name in _distributions(each)}
    return Requirements(_listed(required), _listed(formats), _listed(serving), sorted(exact))
