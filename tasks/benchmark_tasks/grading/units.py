"""Currencies and units of measure, each with its spellings, and the sizes of those that convert exactly."""

from decimal import Decimal
from fractions import Fraction

# A comma parts the units of one dimension, and the first spelling names the unit.
_DIMENSIONS = {
    "money": "$ us$ usd dollar, € eur euro, £ gbp, ¥ jpy yen, ₹ inr rs rupee, ₩ krw, ₽ rub ruble rouble, "
    "¢ cent, cad c$ ca$, aud a$ au$, nzd nz$, hkd hk$, sgd s$, brl r$, mxn mx$, cny rmb yuan, chf, sek, "
    "nok, dkk, pln zł, czk, zar, peso, franc",
    "mass": "mg milligram, g gram, kg kilogram kilo, tonne, ton, oz ounce, lb",
    "length": "mm millimetre millimeter, cm centimetre centimeter, m metre meter, km kilometre kilometer, "
    "inch inches, ft foot feet, yd yard, mi mile",
    "volume": "ml millilitre milliliter, l litre liter, gal gallon",
    "time": "ms millisecond, s sec second, min minute, h hr hour, day, wk week, month, yr year, decade",
    "temperature": "°c celsius, °f fahrenheit, kelvin",
    "angle": "° degree",
    "share": "% percent pct, ‰",
    "speed": "mph, kph, knot",
    "power": "w watt, kw kilowatt, mw, gw, hp horsepower",
    "energy": "wh, kwh, mwh, kj, kcal",
    "frequency": "hz hertz, khz, mhz, ghz, rpm",
    "data": "byte, kb kilobyte, mb megabyte, gb gigabyte, tb terabyte",
}
_SPELLINGS = [(of, unit.split()) for of, units in _DIMENSIONS.items() for unit in units.split(", ")]
DIMENSION = {names[0]: of for of, names in _SPELLINGS}
_UNITS = {name: names[0] for _, names in _SPELLINGS for name in names}
CURRENCY_CODES = [
    name for name, unit in _UNITS.items() if DIMENSION[unit] == "money" and len(name) == 3 and name.isalpha()
]
# Each line is one scale. A month is no fixed number of days, and a ton, a gallon or a megabyte has two sizes.
_SCALES = (
    "mg 0.001, g 1, kg 1e3, tonne 1e6, oz 28.349523125, lb 453.59237",
    "mm 0.001, cm 0.01, m 1, km 1e3, inch 0.0254, ft 0.3048, yd 0.9144, mi 1609.344",
    "ml 1, l 1e3",
    "ms 0.001, s 1, min 60, h 3600, day 86400, wk 604800",
    "month 1, yr 12, decade 120",
    "hz 1, khz 1e3, mhz 1e6, ghz 1e9",
    "w 1, kw 1e3, gw 1e9",
    "wh 1, kwh 1e3",
)
_SIZES = [{unit: Fraction(size) for unit, size in map(str.split, scale.split(", "))} for scale in _SCALES]


def converted(amount: Decimal, unit: str, into: str) -> Decimal | None:
    """The amount in another unit of its scale, unless it would have to be rounded."""
    for sizes in _SIZES:
        if unit in sizes and into in sizes:
            exact = Fraction(amount) * sizes[unit] / sizes[into]
            written = Decimal(exact.numerator) / exact.denominator
            return written if Fraction(written) == exact else None
    return None


def unit_named(word: str) -> tuple[str, str] | None:
    """The unit, and what this spelling adds to it: `mW` is not `MW`, though `mw` may be either."""
    folded = word.casefold()
    singular = folded.removesuffix("s") if len(folded) > 2 and folded not in _UNITS else folded
    unit = _UNITS.get(singular)
    if singular == "pound" or unit in ("£", "lb"):
        return "pound", unit or ""
    if unit is None:
        return None
    cased = unit in ("mw", "mwh", "kb", "mb", "gb", "tb") and folded == unit and not word.islower()
    return unit, (word[0] if "w" in unit else word[-1]) if cased else ""
