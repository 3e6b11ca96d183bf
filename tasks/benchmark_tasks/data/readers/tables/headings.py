"""What a column's heading says of its cells. Headings are labels, such as `unit_price`."""

import re


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})(?:_|$)")


_NOT_AN_ID = "".join(f"(?<!{start})" for start in ("val", "pa", "hybr", "qu", "flu", "sol", "hum", "ndro"))
ID_SUFFIX = re.compile(
    r"(?:^|_)(?:id|uuid|guid|key|code|no|nr|num|number|ref|#)$|#$"
    rf"|(?<=[a-z]{{3}})(?:{_NOT_AN_ID}id|number|code)$"
)
ID_WORD = re.compile(r"sku|isbn|ean|upc|gtin|mpn|pn|serial|identifier|reference|slug|pk")
CONTACT = _words(r"zip\w* post(?:al)?(?:code)? (?:tele)?phone\w* mobile tel fax")
CODE = re.compile(
    _words("ids? uuid code sku isbn ean upc serial section chapter").pattern + "|" + CONTACT.pattern
)
VERSION = re.compile(r"(?:^|_)(?:version|ver|revision|rev|release|firmware)$")
FLAG = _words("^is ^has ^can ^in ^on active available remote public free online valid flag [a-z]{3,}ed$")

UPDATED = _words(
    r"(?:last)?(?:updated?|modified|changed|edited|revised)(?:at|on|date)? as_?of valid_?from effective\w*"
)
HAPPENED = _words(
    r"\w*date \w*time timestamp ts dt day when datum fecha (?:created|published|start(?:s|ed)?)(?:at|on)? "
    "added recorded reported observed occurred opened posted issued released hired joined since begins?"
)
NOT_A_START = _words(
    r"\w*birth\w* born dob death died due\w* expir\w* ends? ended end(?:date|time) until to deadline next"
)
PAST = _words(r"\w*birth\w* born dob death died founded built established")
YEAR = re.compile(r"(?:\w+_)?(?:year|yr|jahr|année|año)")
SERIAL_DAY = _words(r"\w*date updated modified")

NAME = re.compile(r"(?:(?:full|display|common|short|long)_?)?name|title|label|headline|subject|nom|nombre")
FIRST_NAME = re.compile(r"(?:first|given|fore)_?names?|first|fname|vorname")
LAST_NAME = re.compile(r"(?:last|family|sur)_?name|last|lname|nachname")

LINK = _words(
    r"(?:parent|manager|supervisor|boss|mentor|successor|predecessor|spouse|prerequisite)s?(?:id)? "
    r"reports_?to replac\w+ supersede\w+ substitutes? alternat\w+ previous prev next follows? follow_?up "
    r"related\w* depends\w* requires blocked_by blocks duplicate_of part_of compatible\w* fits see_also"
)
AMOUNT = _words(
    "count qty quantity total price cost value days hours years months interval age rank score level rating"
)


def is_id(heading: str) -> bool:
    return bool(ID_SUFFIX.search(heading) or ID_WORD.fullmatch(heading))


def is_familiar(heading: str) -> bool:
    """Whether a cell reads like a heading, whatever stands under it."""
    return is_id(heading) or is_time(heading) or any(map(NAME.fullmatch, heading.split("_")))


def is_time(heading: str) -> bool:
    return any(pattern.search(heading) for pattern in (UPDATED, HAPPENED)) and not is_id(heading)
