"""The words in which people ask for figures."""

import re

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
# Times that come round again. Nothing filters by them, and the context says so.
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
