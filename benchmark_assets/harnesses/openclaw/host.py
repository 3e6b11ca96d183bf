"""Keeps this machine's name, which OpenClaw puts in its prompt, from the model's provider."""

import re
from dataclasses import replace

from benchmark_tasks.data.chat import Request

_HOST = re.compile(r"^(Runtime: (?:\w+=[^|\n]*\| )*host=)[^|\n]*[^|\s]", re.M)


def without_host(request: Request) -> Request:
    messages = (
        {**each, "content": _HOST.sub(r"\1local", each["content"])}
        if each["role"] in ("system", "user") and isinstance(each["content"], str)
        else each
        for each in request.messages
    )
    return replace(request, messages=tuple(messages))
