"""The words in which people ask for figures."""

import re

from benchmark_assets.strategies.tables.wording import LESS, MORE
from benchmark_assets.strategies.text.english import word_set
from benchmark_tasks.data.dates import MONTHS

_HIGH = "highest largest biggest greatest hottest warmest wettest windiest heaviest longest fastest busiest"
_HIGH += " fullest strongest priciest dearest tallest peak peaked max maximum most"
_LOW = "lowest smallest coldest coolest driest lightest shortest slowest quietest weakest cheapest fewest"
_LOW += " min minimum least"
FIGURES = {
    name: re.compile(rf"\b(?:{words})\b")
    for name, words in {
        "highest": f"(?!most recent)(?:{_HIGH.replace(' ', '|')})|how (?:high|hot)|record high|range|spread",
        "lowest": f"{_LOW.replace(' ', '|')}|how (?:low|cold)|record low|range|spread",
        "mean": "mean|average[ds]?|avg|typical(?:ly)?",
        "median": "median",
        "total": "total(?:led|ed|s)?(?! number)|sum|altogether|in all|combined|cumulative|adds? up",
        "count": "how many|number of|count|how often",
        "missing": r"missing|gaps?|outages?|absent|lack\w*|skipped|unrecorded|no (?:\w+ )?(?:data|readings?"
        r"|values?|records?|measurements?)|not (?:recorded|reported|logged|measured)"
        r"|without (?:an? |any )?(?:\w+ )?(?:data|readings?|values?)",
        "change": "changed?|rise|rose|risen|drop(?:ped)?|increased?|decreased?|grow|grew|trend",
    }.items()
}
LATEST = re.compile(r"\b(?:latest|newest|most recent(?:ly)?|last|current(?:ly)?|now)\b")
EARLIEST = re.compile(r"\b(?:earliest|oldest|first)\b")
HISTORY = re.compile(
    r"\b(?:chang\w+|history|versions?|previous\w*|before|used to|original\w*|former\w*|ever)\b"
)
# In "the lowest daily maximum", the first is the figure and the second names the field.
FIGURE_OF_FIELD = re.compile(
    rf"\b({(_HIGH + ' ' + _LOW).replace(' ', '|')}|mean|average|median) (?:\w+ )?"
    r"(max|maximum|min|minimum|highs?|lows?|mean|average|total)\b"
)
# Times that come round again. Nothing filters by them.
RECURRING = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)day(?:s|(?!,? (?:the )?~))|weekends?|mornings?"
    r"|afternoons?|evenings?|noon|midday|midnight|\d\d?(?::\d\d)* ?[ap]\.?m|\d\d?(?::\d\d)+)\b"
)
EXCEPT = r"except|excluding|exclude|ignoring|without|other than|(?:apart|aside) from|leaving out|not"
# One of these that no filter took up would turn the question round.
REVERSING = re.compile(rf"\b(?:{EXCEPT}|never|unless)\b")
# Months that are also other words, and so count as dates only after a word such as "in".
STRAY_MONTH = re.compile(r"\b(?:march|jan)\b")
# A sentence on the form of the answer asks nothing of the data.
INSTRUCTION = re.compile(r"(?<=[.?!] )(?:please )?(?:answer|reply|respond|round|give|write|use)\b.*")
NEGATED = re.compile(rf"(\b(?:non|{EXCEPT})|n't)[ -]((?:\w+ ){{0,2}})$")
GROUPED = re.compile(
    rf"\b(?:each|every|per|by|which|what|{(_HIGH + ' ' + _LOW).replace(' ', '|')}) (?:calendar )?(?=(\w+))"
    r"|\b(hour|month|year)ly\b"
)

COMPARISONS = {
    ">=": "at least|no (?:less|fewer|lower) than|at or above|>=|≥|reach(?:ed|es)?",
    "<=": "at most|no (?:more|higher) than|at or below|up to|<=|≤",
    ">": "over|above|exceed(?:s|ed|ing)?|>|(?:more|greater|higher|larger|bigger|longer|heavier|hotter|warmer"
    "|older|faster)(?: \\w+){0,2} than",
    "<": "under|below|<|(?:less|fewer|lower|smaller|shorter|lighter|colder|cooler|younger|slower|cheaper)"
    "(?: \\w+){0,2} than",
    "=": "exactly|equals?(?: to)?|==?",
}
OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!="}
OR_BEYOND = {">=": "more|above|higher|over|greater|warmer", "<=": "less|fewer|below|lower|under|colder"}

_TEMPERATURE = "temp temperature degrees warm warmer cold colder hot hotter cool cooler"
_TOP, _BOTTOM = "max maximum high highest", "min minimum low lowest"
_PRICE = "price cost cheap cheaper cheapest expensive priciest dearest dollars euros $ € £"
# What people call the words that columns are commonly named with.
CALLED = {
    word: called.split()
    for words, called in {
        "temp temperature": f"{_TEMPERATURE} hottest warmest coldest coolest",
        "tavg": f"{_TEMPERATURE} average mean",
        "tmax": f"{_TEMPERATURE} {_TOP} hottest warmest daytime",
        "tmin": f"{_TEMPERATURE} {_BOTTOM} coldest coolest night overnight",
        "max maximum high": _TOP,
        "min minimum low": _BOTTOM,
        "prcp precip precipitation rain rainfall": "precipitation rain rainfall rainy wet wetter wettest dry "
        "drier driest",
        "snow snwd": "snow snowfall snowy snowiest",
        "wspd wind": "wind windy windier windiest",
        "wpgt": "gust",
        "rhum rh hum humidity": "humidity humid",
        "pres": "pressure",
        "tsun": "sun sunshine sunny sunniest",
        "cpu": "processor",
        "mem memory ram": "memory ram",
        "pct percent": "percent percentage",
        "net": "network",
        "recv rx": "received",
        "tx": "sent",
        "price cost": _PRICE,
        "qty quantity stock": "quantity stock",
        "salary pay wage": "salary pay paid earn wage",
        "weight mass": "weigh weight heavy heavier heaviest lighter lightest",
        "age": "old older oldest younger youngest",
    }.items()
    for word in words.split()
}
# Words about the data as such, which are no keywords.
ABOUT_DATA = """row rows item items entry entries reading readings news article articles story stories
    headline headlines published posted reported daily level amount
    hour hours minute minutes higher lower usage"""
# Words that go with any measurement, and narrow nothing.
OF_MEASURING = """degree degrees celsius fahrenheit inch inches mm cm millimetres millimeters mph km kmh hpa
    percent percentage ppm kb mb gb bytes megabytes seconds fall fell fallen measured logged observed reached
    measurement measurements sample samples values period overall whole entire series weather sensor sensors
    inclusive greater larger smaller bigger"""

# What each word or phrase does in a question about a table.
ROLES = {
    phrase.strip(): role
    for role, phrases in {
        "count": "how many, count, how many times, number of times, how often",
        "number of": "number of, amount of",
        "how much": "how much",
        "distinct": "different, distinct, unique",
        "total": "total, sum, combined, altogether, in all, add up, overall",
        "mean": "mean, average, avg",
        "median": "median",
        "highest": "highest, largest, biggest, greatest, most, maximum, max, longest, tallest, heaviest, "
        "oldest, priciest, dearest, most expensive, latest, newest, most recent",
        "lowest": "lowest, smallest, least, fewest, minimum, min, shortest, lightest, youngest, cheapest, "
        "least expensive, earliest",
        "top": "top",
        "range": "range",
        "common": "common, frequent, often, frequently, commonly",
        "first": "first",
        "last": "last",
        "after": "after, next, following",
        "before": "before, previous, prior, preceding",
        "beyond": "over, above, under, below, exceeding, exceeds, exceed, since, >, <, >=, <=, ≥, ≤",
        "at least": "at least, no less than, no fewer than, greater than or equal to",
        "at most": "at most, no more than, less than or equal to",
        "or more": "or more, or higher, or greater, or above, or over, or later",
        "or less": "or less, or fewer, or lower, or below, or under, or earlier",
        "more": ", ".join(MORE),
        "less": ", ".join(LESS),
        "than": "than",
        "between": "between",
        "same": "same",
        "difference": "difference",
        "not": "not, no, non, other than, except, excluding, besides",
        "or": "or",
        "each": "each, per, every",
        "all": "all",
        "only": "only",
        "beside": "next to",
        "other": "other",
        "name": "name, names, title, titles",
        "who": "who",
        "when": "when",
        "rows": "row, rows, entry, entries, record, records, item, items",
    }.items()
    for phrase in phrases.split(",")
}
SIGN_OF = {"at least": ">=", "or more": ">=", "at most": "<=", "or less": "<=", "after": ">", "before": "<"}
# Words that only hold a question together: articles, auxiliaries, light prepositions, and asking itself.
IDLE = word_set(
    """a an the of and for at in on to by with from as that which what whose where while if is are was were
    be been being has have had having do does did there it its their his her they he she them those
    these this our we i you me us please can could would tell give show list find return get want know
    any listed shown table chart dataset data value values called named equal equals exactly also among
    immediately directly"""
)
ASKS_WHETHER = word_set("is are was were do does did has have")
QUALIFIES = word_set("with that which whose where in from")
LEADS_IN = word_set("in at by on from to for")
PARTICIPLE = re.compile(r"(?!un|dis|non)[a-z]{2,}ed|held|built|made|born|written")
MONTH_WORDS = frozenset(word for month in MONTHS for word in (month, month[:3]))
OF_LISTING = word_set("listed list table chart row")
OF_AMOUNT = word_set("most least fewest more less fewer")
OF_AGE = word_set("oldest youngest older younger")
IN_TIME = frozenset(("latest", "newest", "most recent", "earliest", "later", "earlier"))
# A closing sentence on the form of the answer.
ANSWER_FORM = re.compile(r"(?<=[.?!] )(?:please )?(?:answer|reply|respond) (?:with|in|as)\b[^.?]*\.?$")
ROUNDING = re.compile(
    r",? ?(?:\b(?:rounded|round|to) )*\b(\d|one|two|three|four) (?:decimal places?|decimals?)\b\.?"
)
_RANK = re.compile(r"rank|place|pos(?:ition)?(?:\b|_)|seed|finish|standing|peak")
_SOMEONE = re.compile(r"(?:name|er|or|ist|ant|ent|ee|ete|man|person|team)s?$")


def is_rank(label: str, word: str = "highest") -> bool:
    """Whether the word could mean either end of the column: the highest rank is often the lowest number."""
    return bool(_RANK.search(label)) and word.startswith(("high", "low", "top", "most", "least"))


def is_someone(label: str) -> bool:
    return bool(_SOMEONE.search(label))
