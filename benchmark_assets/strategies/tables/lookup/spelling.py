"""Which words of the data a typed word may stand for, and at what cost. An exact match costs nothing."""

from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq, Prefix

from benchmark_assets.strategies.tables.lookup.index import Index
from benchmark_assets.strategies.text.english import ALIKE, FRAME, NEARLY
from benchmark_assets.strategies.text.words import singular

LISTED, PLURAL, NEAR, TYPO, SHORTENED, DOUBTFUL = 0.1, 0.15, 0.2, 0.25, 0.3, 0.45
_MOST_GUESSES = 24
_LONGEST_WORD = 40
_VOWELS = frozenset("aeiou")
_SPELT_OUT = [word for word in ALIKE if len(word) > 4]

Readings = dict[str, float]


def _shortening(short: str, full: str) -> float | None:
    """The cost of reading `short` as `full`: its start ("univ"), then only consonants ("dept", "bldg")."""
    if len(short) < 2 or len(short) >= len(full):
        return None
    rest = short[Prefix.similarity(short, full) :]
    if not rest:
        return TYPO if len(short) > 2 else DOUBTFUL
    if _VOWELS.isdisjoint(rest):
        return SHORTENED if len(short) > 2 else DOUBTFUL
    return None


def _longer(word: str, index: Index) -> Readings:
    shelf = index.shelf(word[0])
    holding = process.extract(word, shelf, scorer=LCSseq.similarity, score_cutoff=len(word), limit=None)
    return {full: cost for full, _, _ in holding if (cost := _shortening(word, full))}


def _shorter(word: str, index: Index) -> Readings:
    sharing = process.extract(
        word, index.shelf(word[0]), scorer=LCSseq.similarity, score_cutoff=3, limit=None
    )
    return {
        short: cost + 0.1
        for short, shared, _ in sharing
        if shared == len(short) <= min(5, len(word) - 2)
        and short not in FRAME
        and (cost := _shortening(short, word))
    }


def _mistyped(word: str, index: Index) -> Readings:
    if len(word) < 3:
        return {}
    found = {}
    # A slip spoils the first letter or the last two, but seldom both.
    for shelf in (index.shelf(word[0]), index.shelf("-" + word[-2:])):
        most = 2 if len(word) > 6 else 1
        for meant, edits, _ in process.extract(
            word, shelf, scorer=OSA.distance, score_cutoff=most, limit=None
        ):
            if len(meant) > 2 and (edits == 1 or word[0] == meant[0]):
                found[meant] = TYPO if edits == 1 and max(len(word), len(meant)) > 3 else DOUBTFUL
    for meant, _, _ in process.extract(word, _SPELT_OUT, scorer=OSA.distance, score_cutoff=1, limit=None):
        found |= {other: SHORTENED for other in ALIKE[meant] if other not in found and index.count(other)}
    return found


def certain(word: str, index: Index) -> Readings:
    """The word itself, its plural or singular, and its customary other spellings."""
    options = dict.fromkeys(NEARLY.get(word, ()), DOUBTFUL if len(word) == 2 else NEAR)
    if len(word) > 2 and word.isalpha():
        forms = (singular(word), word.removesuffix("s"), word + "s", word + "es")
        options |= dict.fromkeys((*forms, word[:-1] + "ies") if word[-1] == "y" else forms, PLURAL)
    options |= dict.fromkeys(ALIKE.get(word, ()), LISTED)
    options[word] = 0.0
    return {option: cost for option, cost in options.items() if index.count(option)}


def readings(word: str, index: Index) -> Readings:
    """All that a word may stand for. One that the data uses is no slip: "Hill" must not find "Hall"."""
    found = certain(word, index)
    if not word.isalpha() or len(word) > _LONGEST_WORD:
        return found
    if word in ALIKE and len(word) < 4:
        guesses = dict.fromkeys(_longer(word, index), DOUBTFUL) if word not in found else {}
    elif word in found:
        clipped = len(word) <= 3 or _VOWELS.isdisjoint(word)
        guesses = {full: DOUBTFUL for full in _longer(word, index) if clipped or full.startswith(word)}
        if len(word) > 4:
            guesses |= {short: DOUBTFUL for short in _shorter(word, index) if _VOWELS.isdisjoint(short[1:])}
    else:
        root = word.removesuffix("ing").removesuffix("ed")
        guesses = {
            form: TYPO for form in (root, root + "e") if 3 < len(root) < len(word) and index.count(form)
        }
        for guessed in (_shorter(word, index), _longer(word, index), _mistyped(word, index)):
            guesses |= {other: min(cost, guesses.get(other, cost)) for other, cost in guessed.items()}
    if len(guesses) > _MOST_GUESSES:
        likeliest = sorted(guesses, key=lambda other: (guesses[other], -index.count(other), other))
        guesses = {other: guesses[other] for other in likeliest[:_MOST_GUESSES]}
    return guesses | found
