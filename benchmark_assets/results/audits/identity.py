"""The model that answered is the one asked for."""

import re
from functools import lru_cache

from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown, worst
from benchmark_assets.results.audits.recorded import Call, Recorded
from benchmark_partitions.models import Model

_FILE = re.compile(r"\.(gguf|bin|safetensors|llamafile)$|^(/|\.+/|[a-z]:\\)")
_VENDOR = re.compile(r"^([a-z]+\.)+(?=[a-z])")
_ROUTING = re.compile(r"([:@-]latest|:(free|nitro|floor|online|exacto)|-v\d:\d|\.gguf)$")
_DATE = re.compile(r"[-@](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|\d{4}|\d{6}|0\d\d)(?=(-preview)?$)")
_SIZE = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?[bm]\b")


def _parts(name: str) -> tuple[list[str], str]:
    """The words of a name without its provider or folder, and its date."""
    name = _VENDOR.sub("", _ROUTING.sub("", re.split(r"[/\\]", name.rstrip("/"))[-1]))
    date = _DATE.search(name)
    words = re.findall(r"[a-z]+|\d+", _DATE.sub("", name).removesuffix("-0"))
    return words, date[1].replace("-", "") if date else ""


@lru_cache(256)
def same_model(asked: str, served: str) -> bool | None:
    """None for a file of weights that bears another name: its server answers to any."""
    asked, served = asked.casefold(), served.casefold()
    (ours, our_date), (theirs, their_date) = _parts(asked), _parts(served)
    if ours == theirs:
        return not (our_date and their_date) or our_date.endswith(their_date) or their_date.endswith(our_date)
    if ":" not in asked.removesuffix(":latest") and ours == _parts(served.partition(":")[0])[0]:
        return True  # no tag was asked for
    if not _FILE.search(served):
        return False
    our_sizes, their_sizes = (set(_SIZE.findall(name.replace("_", "-"))) for name in (asked, served))
    if our_sizes and their_sizes and not our_sizes & their_sizes:
        return False
    return set(ours) <= set(theirs) or None


def answered_as_asked(call: Call, model: Model | None) -> Finding:
    route = (model and model.litellm) or ""
    asked, served = call.sent.get("model") or route, call.row["served_model"]
    if not (asked and served):
        return unknown(f"The server of `{call.row['model']}` did not say which model answered.")
    same = same_model(asked, served)
    if same:
        return PASSED
    if same is None or route.startswith("azure"):  # a deployment's name is its owner's choice
        return unknown(f"`{asked}` is the server's own label for `{served}`.")
    return failed(
        f"`{asked}` was asked for, and `{served}` answered. If they are one model, ask for it by that name."
    )


def identity(attempt: Recorded, selector: Model | None) -> Finding | None:
    """A harness's word can only count against it."""
    if attempt.account.get("fallback"):
        return failed("The harness says that it fell back to another model.")
    if (named := attempt.account.get("model")) and named != attempt.row["model"]:
        return failed(f"The harness says that `{named}` answered, and not `{attempt.row['model']}`.")
    return worst(
        answered_as_asked(call, attempt.model if call.row["stage"] == "answer" else selector)
        for call in attempt.calls
    )
