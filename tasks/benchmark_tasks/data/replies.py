"""What a model's reply says, apart from its thinking and its JSON."""

import json
import re
from collections.abc import Iterator

# How the families of models mark their thinking. Some servers drop the tokens and leave the channels' names.
_TAG = r"(?:\w{1,9}:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad)"
_THINKING_STARTS = re.compile(
    rf"<{_TAG}>|\[{_TAG}\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|?>(?:analysis|thought)"
    r"|\A\s*(?:(?:assistant)?(?-i:analysis(?=[A-Z]))|Thinking\.\.\.\n|Here is my thought process:)",
    re.I,
)
_THINKING_ENDS = re.compile(
    rf"</{_TAG}>|\[/{_TAG}\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>|assistantfinal"
    r"|<\|channel\|>final(?: ?<\|constrain\|> ?\w+)?(?:<\|message\|>)?|\.\.\.done thinking\."
    r"|Here is my response:|\[BEGIN FINAL RESPONSE\]",
    re.I,
)
_RESPONSE = re.compile(
    r"<\|(?:(?:start|end)_response|(?:begin|end)_of_(?:solution|box))\|>|</?response>|\[END FINAL RESPONSE\]",
    re.I,
)
ANSWER_KEY = re.compile(r'"answer"\s*:\s*', re.I)


def spoken(reply: str) -> str:
    """The reply without its thinking, whether or not that is opened or closed."""
    said, at = "", 0
    for end in _THINKING_ENDS.finditer(reply):
        start = _THINKING_STARTS.search(reply, at, end.start())
        said, at = said + reply[at : start.start()] if start else "", end.end()
    start = _THINKING_STARTS.search(reply, at)
    said += reply[at : start.start() if start else None]
    said = _RESPONSE.sub("", said.removeprefix("<|start|>assistant"))
    return said.replace("’", "'").replace("\r", "")


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    else:
        yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def structured(reply: str) -> list[str] | None:
    """The value of the last `"answer"` in a JSON reply, as text."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    for start in reversed([match.end() for match in ANSWER_KEY.finditer(reply)][-3:]):
        try:
            value, _ = decoder.raw_decode(reply, start)
            return [] if value is None else list(_leaves(value))
        except (ValueError, RecursionError):
            continue
    return None
