"""Lines of YAML, in which whatever came from the user stays text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import wrap

import yaml

COMMENTS_AT = 40


@dataclass
class Draft:
    """A part of the study. `said` is what was assumed, and `open` is what the user has yet to settle."""

    name: str
    lines: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)


def quoted(text: str) -> str:
    if re.fullmatch(r"[A-Za-z_][\w./-]*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**30).strip()


def listed(items: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, items))}]"


def comment(text: str) -> list[str]:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return [f"# {line}" for line in wrap(printable, 100, break_long_words=False, break_on_hyphens=False)]


def setting(line: str, remark: str) -> str:
    return f"{line}\t{remark}"


def aligned(line: str) -> str:
    """Sets a `setting`'s remark in its column, once the line has been indented."""
    code, _, remark = line.partition("\t")
    return f"{code:<{COMMENTS_AT}}  # {remark}" if remark else line


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


def short_name(text: str, otherwise: str) -> str:
    """A name that the study accepts for a suite or a model."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:40].rstrip("-") or otherwise
