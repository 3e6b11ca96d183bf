"""Recognises the errors that JSON APIs send with status 200, beside the rows or in their place."""

import re
from collections.abc import Mapping
from typing import Any

# A longer list of codes and messages is data.
MOST_ERRORS = 3

_ERROR = re.compile(r"(odata)?(err|error|errors|fault|exception)(code|message|messages|msg|description)?")
_MESSAGE = re.compile(r"(status)?(messages?|msg)|details?|reason|note|information")
_CODE = re.compile(r"(status|http)?code")
_DETAIL = re.compile(
    r"status|success|ok|type|title|instance|path|timestamp|(request|trace)id|retry\w*|doc\w*url|source|fields"
)
_FINE = {"", "0", "200", "ok", "none", "null", "false", "success", "no error"}
_FAILED = re.compile(r"error|fail|[45]\d\d")


def bare(key: str) -> str:
    """A key in the one spelling that `has_more`, `hasMore` and `Has-More` share."""
    return re.sub(r"[\W_]", "", key).lower()


def _is_set(error: Any) -> bool:
    if isinstance(error, dict):
        return _is_set(error["code"]) if error.get("code") is not None else any(map(_is_set, error.values()))
    return bool(error) and str(error).strip().lower() not in _FINE


def _reports(key: str, value: Any) -> bool:
    if (name := bare(key)) in ("success", "ok"):
        return value is False or value == "false"
    if name in ("status", "statuscode"):
        return isinstance(value, str | int) and bool(_FAILED.fullmatch(str(value).lower()))
    counted = name == "errors" and type(value) is int
    return bool(_ERROR.fullmatch(name)) and not counted and _is_set(value)


def reports_error(envelope: Mapping[str, Any]) -> bool:
    """Whether the object around the rows says that the request failed, wholly or in part."""
    return any(_reports(key, value) for key, value in envelope.items())


def has_message(envelope: Mapping[str, Any]) -> bool:
    return any(_MESSAGE.fullmatch(bare(key)) and _is_set(value) for key, value in envelope.items())


def _is_error(row: Any, listed: bool) -> bool:
    """A job or a log line can have an error too, among keys of its own."""
    if not isinstance(row, dict):
        return False
    names = list(map(bare, row))
    known = sum(any(form.fullmatch(name) for form in (_ERROR, _MESSAGE, _CODE, _DETAIL)) for name in names)
    worded = any(map(_MESSAGE.fullmatch, names))
    if listed:
        coded = worded and (len(names) == 1 or any(map(_CODE.fullmatch, names)))
        return known == len(names) and (coded or reports_error(row))
    if reports_error(row):
        return 3 * known >= len(names)
    return 2 * known > len(names) and (worded or known == len(names))


def are_errors(rows: Any) -> bool:
    """Whether what stands where the rows belong is an error, or a short list of them."""
    if isinstance(rows, list):
        return 0 < len(rows) <= MOST_ERRORS and all(_is_error(row, listed=True) for row in rows)
    return _is_error(rows, listed=False)
