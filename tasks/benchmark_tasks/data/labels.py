"""The spelling of cells and headings that records use.

`eventId` is not split, so that a copy headed `EVENTID` reads alike.
"""

import re
import unicodedata


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text)).split())


def label(heading: str) -> str:
    """A heading as a label. `Unit Price (EUR)` is `unit_price_eur`."""
    return re.sub(r"[\s_.,:;|()\[\]\ufeff-]+", "_", one_line(heading).casefold()).strip("_")
