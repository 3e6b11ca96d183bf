"""What to call one row. The headings come first, since a copy of a file keeps them and not its name."""

import re
from collections.abc import Sequence

from benchmark_tasks.data.readers.tables import headings

DEFAULT = "item"

_IRREGULAR = {
    **dict.fromkeys(("people", "staff", "personnel", "person"), "person"),
    **{word: word for word in ("series", "species")},
    **{word + "s": word for word in ("movie", "cookie", "cache", "house", "warehouse", "menu", "sku")},
    "children": "child",
    "shelves": "shelf",
    "analyses": "analysis",
}
# Words that describe the file, and not what is in it.
_OF_THE_FILE = re.compile(
    r"(row|col|column|cell|line|header|heading|title|record|result|value|entrie|date|number|decimal|id|comma"
    r"|semicolon|tab|pipe|quote|space|blank|window|thousand|zero|end|ending|export|sheet|table|mark|new|panda"
    r"|note|total|dot|feature|propertie|attribute|field|unique|row_?id|first|last|full|display|file|user_?name)s?"
)


def singular(word: str) -> str | None:
    """A plural's singular. None for a word that is not a plural."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return None
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if re.search(r"(ss|x|ch|sh|[^ao]us|ato)es$", word) else word[:-1]


def of_title(title: str) -> str | None:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    plain = (word for word in words if word.isascii() and len(word) < 30 and not _OF_THE_FILE.fullmatch(word))
    return next(filter(None, map(singular, plain)), None)


def kind_of(title: str, ids: Sequence[str]) -> str:
    """What one row is called. `part` for a table whose ID is `part_no`, or else for parts.csv."""
    if len(ids) == 1 and headings.ID_SUFFIX.search(ids[0]):
        stem = headings.ID_SUFFIX.sub("", ids[0]).rpartition("_")[2]
        if re.fullmatch(r"[a-z]{3,30}", stem) and not (_OF_THE_FILE.fullmatch(stem) or headings.is_id(stem)):
            return stem
    return of_title(title) or DEFAULT
