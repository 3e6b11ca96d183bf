"""What a column's heading says of its cells. Headings are labels, such as `unit_price`."""

import re


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})(?:_|$)")


ID_SUFFIX = re.compile(
    r"(?:^|_)(?:id|uuid|guid|key|code|no|nr|num|number|ref|#)$|(?<=[a-z]{3}[^aeiou])id$|#$"
)
ID_WORD = re.compile(r"sku|isbn|ean|upc|gtin|mpn|pn|serial|identifier|reference|slug|pk")
CODE = _words("ids? uuid code sku isbn ean upc zip postcode postal phone tel fax serial section chapter")
VERSION = _words("version ver revision rev release firmware")
FLAG = re.compile(
    r"^(?:is|has|can|in|on)_|(?:^|_)(?:active|enabled|available|remote|public|free|online|valid|flag|[a-z]{3,}ed)$"
)

UPDATED = _words(
    r"(?:last)?(?:updated?|modified|changed|edited|revised)(?:at|on|date)? as_?of valid_?from effective\w*"
)
HAPPENED = _words(
    r"\w*date \w*time timestamp ts dt day when datum fecha (?:created|published|start(?:s|ed)?)(?:at|on)? added "
    "recorded reported observed occurred opened posted issued released hired joined since begins?"
)
NOT_A_START = _words(
    r"\w*birth\w* born dob death died due expir\w* ends? ended end(?:date|time) until to deadline next"
)
SERIAL_DAY = _words(r"date updated modified")

NAME = re.compile(r"(?:(?:full|display|common|short|long)_?)?name|title|label|headline|subject|nom|nombre")
FIRST_NAME = re.compile(r"(?:first|given|fore)_?names?|first|fname|vorname")
LAST_NAME = re.compile(r"(?:last|family|sur)_?name|last|lname|nachname")

LINK = _words(
    r"(?:parent|manager|supervisor|boss|mentor|successor|predecessor|spouse|prerequisite)s?(?:id)? "
    r"reports_?to replac\w+ supersede\w+ substitutes? alternat\w+ previous prev next follow\w* related\w* "
    r"depends\w* requires blocked_by blocks duplicate_of part_of compatible\w* fits see_also child(?:ren)?"
)
AMOUNT = _words("count qty quantity total price cost days hours years age rank score level")


def is_id(heading: str) -> bool:
    return bool(ID_SUFFIX.search(heading) or ID_WORD.fullmatch(heading))


def is_time(heading: str) -> bool:
    return any(pattern.search(heading) for pattern in (UPDATED, HAPPENED)) and not is_id(heading)
