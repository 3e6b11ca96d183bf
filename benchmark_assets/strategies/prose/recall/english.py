"""The cues that are read in English. In another language none fires, and the other signs decide."""

import re

from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_tasks.data.dates import MONTHS

_TALK = "conversation|chat|discuss|talk|spoke"

# In a turn.
DEED = re.compile(
    r"\b(?:I|[Ww]e)(?:['\u2019]ve| have)? (?:\w+ )?"
    r"(?:\w+ed|got|went|had|was|took|made|been|bought|did|saw|found|met)\b"
)
TIME = re.compile(
    r"\b(?:yesterday|tonight|tomorrow|ago|recently|lately|just|since|[a-z]{2,6}day"
    r"|(?:last|next|this|past) (?:night|week\w*|month|year|summer|winter|spring|fall|autumn)"
    rf"|{'|'.join(month for month in MONTHS if month != 'may')})\b",
    re.I,
)
AMOUNT = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|once|twice)\b", re.I)
CHANGE = re.compile(
    r"\b(?:actually|instead|after all|no longer|any ?more|rescheduled|postponed|cancel+ed|changed?|moved"
    r"|switched|pushed|updated?|correction|(?:make|scratch) that|never ?mind|nvm|i meant|turns out|now|new"
    r"|quit)\b",
    re.I,
)
# People often type a question with no mark.
ASKS = re.compile(
    r"(?:(?:so|and|but|btw|hey|ok|also),? )*(?:wh(?:at|o|en|ere|ich|y)|how"
    r"|(?:do|did|are|were|have|can|could|will|would) (?:you|u|we)|is (?:it|there)|any(?:one|body))"
    r"(?:['\u2019]?s)?\b[^.!]*$",
    re.I,
)

# In a question.
LATELY = re.compile(
    rf"\b(?:the|this) (?:last|past) (?:(\d{{1,3}}|few|{'|'.join(NUMBERS)}) )?"
    r"(day|week|month|year)s?\b(?! of)",
    re.I,
)
WANTS_TIME = re.compile(r"^when|how long|\b(?:days|weeks|months|ago|first|date)\b", re.I)
WANTS_AMOUNT = re.compile(r"how (?:many|much|long|old|often)|\btotal\b", re.I)
OF_ONESELF = re.compile(r"\b(?:I|[Mm]y|me)\b")
# "Can you suggest" asks for something new, and "did you suggest" for something said.
OF_THE_ASSISTANT = re.compile(
    r"\b(?<!can )(?<!could )(?<!do )(?<!would )(?<!will )(?<!if )(?<!told )(?<!tell )(?<!to )(?<!with )you\b"
    rf"|\byour\b|\b(?:we|our|previous|earlier) (?:\w+ )?(?:{_TALK})"
    r"|\bour (?:previous|earlier)\b|\bthe assistant\b",
    re.I,
)
MONTH = re.compile(rf"(?<=\w )(?:{'|'.join(month.title() for month in MONTHS)})\b")
