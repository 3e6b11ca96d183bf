"""How names and questions are cut into words. Both must be cut alike."""

import re
import unicodedata

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_LETTER = rf"[^\W_{UNSPACED.pattern[1:-1]}]"
# Scripts written without spaces count each character as a word. "2.5", "U.S" and "O'Brien" stay whole.
WORD = re.compile(
    rf"[A-Za-z](?:\.[A-Za-z]\b)+|{_LETTER}+(?:(?:'|(?<=\d)\.(?=\d)){_LETTER}+)*|&|{UNSPACED.pattern}"
)
_ACCENTS = re.compile("[\u0300-\u036f\ud800-\udfff]")
_PLAIN = str.maketrans(
    dict(zip("øØłŁđĐ\u0131’\u2018“”„«»–—", 'oOlLdDi\'\'"""""--', strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)


def plain(text: str) -> str:
    """The text without accents or typographic marks. Letter case is kept."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def fold(word: str) -> str:
    word = word.casefold()
    if "'" in word:
        return word.removesuffix("'s").replace("'", "")
    if word[1:2] == "." and word[0].isalpha():
        return word.replace(".", "")
    return "and" if word == "&" else word


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(plain(text))]


def searchable(word: str) -> str:
    """As one word of SQLite's text search, which would part "2.5"."""
    return word.replace(".", "\u00b7")


def singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us")):
        return {"people": "person", "children": "child", "ids": "id"}.get(word, word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
