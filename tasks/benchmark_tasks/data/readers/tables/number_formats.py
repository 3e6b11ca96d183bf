"""A spreadsheet's number as its format shows it."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# Quoted text, an escaped character, a currency such as [$€-407], a colour or condition, and padding.
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([#0?][#0?,.]*|.)', re.DOTALL)
_DIGITS = re.compile(r"([#0?][#0?,]*(?<!,))(?:\.([#0?]{0,30}))?")
_WIDE = Context(prec=400)


@lru_cache(maxsize=256)
def _parts(section: str) -> tuple[str, str, str, str, bool] | None:
    """The text before the digits, their two masks, the text after, and whether it is per cent."""
    before, after, digits, per_cent = "", "", None, False
    for quoted, escaped, currency, plain in _PIECE.findall(section):
        if plain[:1] in ("#", "0", "?"):
            if digits or not (digits := _DIGITS.fullmatch(plain)):
                return None  # a fraction, an exponent, thousands or a telephone number
        elif plain.isascii() and (plain.isalpha() or plain in ("@", ".", "/")):
            return None
        elif digits:
            after += quoted + escaped + currency + plain
        else:
            before += quoted + escaped + currency + plain
        per_cent |= plain == "%"
    return (before, digits[1], digits[2] or "", after, per_cent) if digits else None


def formatted(number: float, number_format: str) -> tuple[str, str] | None:
    """A number's value for sums and the text that is shown. None where the format adds nothing known.

    A percentage counts in per cent, as it does when typed, and leading zeros make a code.
    """
    sections = number_format.split(";")
    own_sign = (
        number < 0 and len(sections) > 1 and bool(re.search(r"[-(]", re.sub(r"\[.*?\]", "", sections[1])))
    )
    if re.search(r"\[[<>=]", number_format) or not (parts := _parts(sections[own_sign])):
        return None
    before, whole, fraction, after, per_cent = parts
    value = Decimal(f"{number:.15g}").scaleb(2 * per_cent)
    rounded = abs(value).quantize(Decimal(1).scaleb(-len(fraction)), ROUND_HALF_UP, _WIDE)
    units, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    padded = units.zfill(whole.count("0"))
    decimals = decimals.rstrip("0").ljust(0 if per_cent else fraction.count("0"), "0")
    sign = "-" * (number < 0 and not own_sign)
    shown = " ".join(f"{sign}{before}{padded}{'.' * bool(decimals)}{decimals}{after}".split())
    is_code = whole.count("0") > 1 and not fraction and rounded == value
    return shown if is_code else f"{value.normalize(_WIDE):f}{'%' * per_cent}", shown
