"""What the model is asked, and how its reply is read.

It is shown one sentence, and gives a question, its answer and some wrong answers. Evidence, the type of task
and the place of the right answer are not left to it, so a very small model will do.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from benchmark_assets.strategies.prompting import object_of
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.replies import spoken

PROMPTS = Path(__file__).with_name("prompts")
WRONG_ANSWERS = 3

# Models add and change articles freely, and one would mark out a choice.
_ARTICLE = re.compile(r"^(?:a|[Aa]n|[Tt]he|A(?= [a-z]{3})) ")
_TEXT = {"type": "string"}
_SCHEMA = object_of(question=_TEXT, answer=_TEXT, wrong={"type": "array", "items": _TEXT})
_ANY_OBJECT = TypeAdapter(dict[str, object])


@dataclass(frozen=True)
class Excerpt:
    """A sentence to ask about. `before` is the one before it in its passage, if any."""

    document: str
    section: str
    before: str
    sentence: str


class Draft(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    question: str
    answer: str
    wrong: tuple[str, ...] = ()


@cache
def _template(name: str) -> Template:
    return Template((PROMPTS / f"{name}.txt").read_text("utf-8").strip())


def filled(name: str, /, **values: str) -> str:
    return _template(name).safe_substitute(values)


@cache
def _opening(name: str) -> tuple[dict[str, str], ...]:
    messages = [{"role": "system", "content": filled(f"{name}_system")}]
    for example in yaml.safe_load((PROMPTS / f"{name}.yaml").read_bytes()):
        reply = json.dumps(example.pop("reply"))
        messages.append({"role": "user", "content": filled(name, **example)})
        messages.append({"role": "assistant", "content": reply})
    return tuple(messages)


def _messages(prompt: str, values: Mapping[str, str]) -> tuple[dict[str, str], ...]:
    return (*_opening(prompt), {"role": "user", "content": filled(prompt, **values)})


def request(excerpt: Excerpt) -> Request:
    return Request(_messages("draft", vars(excerpt)), _SCHEMA)


def text_request(prompt: str, field: str, /, **values: str) -> Request:
    """Asks for one text, which `read_text` reads."""
    return Request(_messages(prompt, values), object_of(**{field: _TEXT}))


def _tidy(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _object_in(reply: str) -> str:
    """A model that takes no schema may think first, or put a fence around its JSON."""
    text = spoken(reply)
    return text[text.find("{") : text.rfind("}") + 1]


def read_text(reply: str, field: str) -> str:
    """Empty if the reply has no such text."""
    try:
        given = _ANY_OBJECT.validate_json(_object_in(reply)).get(field)
    except ValidationError:
        return ""
    return _tidy(given) if isinstance(given, str) else ""


def read(reply: str) -> Draft | None:
    try:
        given = Draft.model_validate_json(_object_in(reply))
    except ValidationError:
        return None
    answer, *wrong = (_ARTICLE.sub("", _tidy(each)).rstrip(".") for each in (given.answer, *given.wrong))
    return Draft(question=_tidy(given.question), answer=answer, wrong=tuple(wrong))
