"""Cuts a text into sentences."""

import re
from itertools import pairwise

_END = re.compile(
    r"""[.!?…]["'”’)\]]{0,3}(?:\[[^\[\]]{1,20}\]){0,5}\s+(?=\S)|[。\uff01\uff1f][」』”]?\s*(?=\S)"""
)
_ABBREVIATION = re.compile(
    r"(?<![\w°/'’-])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Rev|Gen|Col|Lt|Capt|Sen|Gov|Jr|Sr"
    r"|vs?|cf|ca?|al|pp?|[Nn]o|[Vv]ol|[Ff]igs?|[Ee]q|[Ss]ec|approx|[Mm]ax|[Mm]in)\Z"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. The spans cover the text, with the spaces after each."""
    starts = [0]
    for end in _END.finditer(text):
        at = end.start()
        numbering = at - starts[-1] <= 3 and text[starts[-1] : at].isdigit()
        shortened = text[at] == "." and (numbering or _ABBREVIATION.search(text, max(at - 12, 0), at))
        if not (shortened or text[end.end()].islower()):
            starts.append(end.end())
    return list(pairwise([*starts, len(text)]))
