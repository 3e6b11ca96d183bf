"""The English by which a question filters, counts, ranks and compares. No word here is about a subject."""

from itertools import pairwise

from benchmark_assets.strategies.text.english import word_set

AUXILIARIES = word_set("is are was were do does did has have had can could will would")
ASKING = word_set("what whats which who whom whose when where how")
SMALL = (
    AUXILIARIES
    | ASKING
    | word_set(
        """a an the of in on at to for by with from as and or that this these those it its there their they
        them his her he she be been being having me i we our us you your my s no not than all any also
        into"""
    )
)

HIGH = word_set(
    """most highest largest greatest biggest maximum max longest tallest heaviest widest deepest latest
    newest"""
)
LOW = word_set("least lowest smallest fewest minimum min shortest lightest cheapest earliest rarest")
# Which end of a column these mean depends on the column: the best rank is low, and the best score high.
RELATIVE = word_set("best worst top bottom oldest youngest fastest slowest quickest")
MORE = word_set("more greater larger higher bigger longer taller heavier later newer")
LESS = word_set("less fewer smaller lower shorter lighter cheaper earlier")
RELATIVELY = word_set("better worse older younger faster slower")
ABOVE = word_set("over above after exceed exceeds exceeding exceeded")
BELOW = word_set("under below before prior")
NEGATIONS = word_set("not no never without except besides excluding aside other non nor neither")
FIGURES = {
    "average": "avg",
    "avg": "avg",
    "mean": "avg",
    "median": "median",
    "sum": "sum",
    "total": "sum",
    "combined": "sum",
    "altogether": "sum",
    "range": "range",
    "deviation": "deviation",
}
SHARES = {"percentage": 100, "percent": 100, "proportion": 1, "fraction": 1}
ABSENT = word_set("missing empty null blank")
DISTINCT = word_set("different distinct unique")
FREQUENT = word_set("common commonly frequent frequently often popular")

# Words that change what is to be worked out. A reading that leaves one of them out is a guess.
OPERATORS = (
    HIGH
    | LOW
    | RELATIVE
    | MORE
    | LESS
    | RELATIVELY
    | ABOVE
    | BELOW
    | NEGATIONS
    | DISTINCT
    | ABSENT
    | FREQUENT
    | frozenset(FIGURES)
    | word_set(
        """first last next previous following preceding second third between since until same each every per
        both difference consecutive consecutively ratio percentage percent proportion deviation variance
        correlation twice once half times recent recently number count many much only negative positive
        ascending descending alphabetical sorted ordered containing contains substring letter
        starting ending"""
    )
)

# Headings of columns in which a low number is a high place.
RANKS = word_set("rank ranking position pos place placing seed finish standing")
WHEN = word_set("date year season time day month")
SERIALS = word_set("number no id code")
WHERE = ["venue", "location", "site", "city", "place", "town", "address", "country", "state", "region"]
WHO = word_set("name person player winner author artist owner")
PEOPLE_ENDINGS = ("er", "or", "ist", "ant", "ent", "ete", "ee", "man")

_ALIKE = """country nation nationality, number no num, win won winner, loss lost lose loser, draw drawn tie,
    film movie, name title, location venue, position place pos rank, salary pay wage income, price cost,
    gender sex, year season, length long, height tall, weight weigh heavy, age old aged, id identifier"""
SYNONYMS = {word: group.split() for group in _ALIKE.split(",") for word in group.split()}

ORDERS = word_set("list name show give tell find return get display provide identify please me")
# Words that only speak of the data or of the asking.
IDLE = word_set(
    "data dataset database table tbl ref record records list along together well corresponding some"
)
# Words that say no more of a row than that it is there.
PRESENT = word_set(
    """listed shown exist exists recorded included appear appears appeared occur occurs contain contains
    present found chart row rows entry entries value values overall entire whole"""
)
# Headings of a column that says how much, and not of what.
AMOUNTS = word_set("amount total sum cost")
DEGREES = {
    "long": "longest",
    "far": "longest",
    "tall": "tallest",
    "old": "oldest",
    "heavy": "heaviest",
    "big": "biggest",
    "fast": "fastest",
}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}

# The headings that an adjective is about, the likeliest first. `date` is any column of dates or years.
_MEASURES = {
    "oldest older youngest younger": ("age", "born birth", "date"),
    "latest later newest newer earliest earlier": ("date",),
    "longest longer shortest shorter": ("length duration distance", "time", "height"),
    "tallest taller": ("height",),
    "heaviest heavier lightest lighter": ("weight mass",),
    "widest": ("width",),
    "deepest": ("depth",),
    "cheapest cheaper expensive": ("price cost",),
    "fastest faster quickest slowest slower": ("speed", "time"),
    "largest larger biggest bigger smallest smaller": ("size area capacity", "population"),
    "best better top worst worse bottom": (" ".join(RANKS),),
}
MEASURED_BY = {word: nouns for words, nouns in _MEASURES.items() for word in words.split()}


def is_yes_or_no(words: list[str]) -> bool:
    """`Is it A or B?` is not, nor is `Can you list them?`."""
    choice = any(
        word == "or" and after not in MORE | LESS | {"equal", "not"} for word, after in pairwise(words)
    )
    return bool(words) and words[0] in AUXILIARIES and words[1:2] != ["you"] and not choice
