"""Cuts text into words, and words into stems. The data and the question must be cut alike."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from benchmark_assets.strategies.text.english import NUMBERS, STOP_WORDS

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_LETTER = rf"[^\W_{UNSPACED.pattern[1:-1]}]"
# Scripts written without spaces count each character as a word. "2.5", "U.S" and "O'Brien" stay whole.
WORD = re.compile(
    rf"[A-Za-z](?:\.[A-Za-z]\b)+|{_LETTER}+(?:(?:'|(?<=\d)\.(?=\d)){_LETTER}+)*|&|{UNSPACED.pattern}"
)
RUN = re.compile(r"[^\W_]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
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


def singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us")):
        return {"people": "person", "children": "child", "ids": "id"}.get(word, word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def split_camel_case(heading: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)


def folded(text: str) -> str:
    """Lower case without accents. Unlike `plain`, it keeps letters such as ø, so it can be shown."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def phrase(text: str) -> str:
    """The folded runs of letters and digits, with a space between them."""
    return " ".join(RUN.findall(folded(text)))


def blanked(text: str, left: int, right: int) -> str:
    """Hides a stretch that has been read, and keeps every offset."""
    return text[:left] + "~" * (right - left) + text[right:]


def encodable(text: str) -> str:
    """Replaces lone surrogates, which tokenizers, SQLite and UTF-8 files refuse."""
    return text.encode(errors="replace").decode()


@cache
def _stemmer() -> Callable[[str], str]:
    import Stemmer

    # Without its cache, threads can share it.
    stem_word: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord
    return stem_word


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """The word's Snowball stem."""
    return _stemmer()(word)


def terms(text: str) -> list[str]:
    """The stems by which prose is searched, without stop words, and with numbers in digits."""
    said = words(_THOUSANDS.sub("", text))
    return [str(NUMBERS[word]) if word in NUMBERS else stem(word) for word in said if word not in STOP_WORDS]
