"""What the judge is shown: a task and a reply, and nothing of the cell that gave it.

Each field is one JSON string on its own line, with chat-template markers escaped, so that a reply cannot end
its field or forge another.
"""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from string import Template

from benchmark_tasks.data.chat import Request
from benchmark_tasks.grading.replies import answering
from benchmark_tasks.suites.task import Task

PROMPTS = Path(__file__).with_name("prompts")
SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "correct": {"type": "boolean"}},
    "required": ["reason", "correct"],
    "additionalProperties": False,
}

_NO_ANSWER = "The data does not answer this question."
# A server reads `<|im_end|>` or `[/INST]` as the end of a turn, and JSON leaves three line breaks unescaped.
_STEERING = re.compile(r"<(?=[^\s\d=])|\[(?=/?[A-Z_]{3,}\])|[\x85\u2028\u2029]")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.S | re.I)


@cache
def _prompt(name: str) -> str:
    return (PROMPTS / f"{name}.txt").read_text("utf-8").strip()


def unfenced(text: str) -> str:
    found = _FENCED.fullmatch(text.strip())
    return (found[1] if found else text).strip()


def answer_in(reply: str) -> str:
    """Without its thinking, what it runs on into, or its JSON wrapper, which tell models apart."""
    for text in (reply, answering(reply)):
        with suppress(ValueError, RecursionError):
            match json.loads(unfenced(text)):
                case {"answer": str(answer), **rest} if not rest:
                    return answer.strip()
    return answering(reply).strip()


def _quoted(text: str) -> str:
    """One line that nothing inside can end."""
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def request_for(task: Task, answer: str) -> Request:
    """The fixed part comes first, so that a server's prefix cache serves it."""
    given = {
        "question": task.question,
        "about the user": task.profile,
        "reference": ", ".join(task.answer) or ("" if task.rubric else _NO_ANSWER),
        "rubric": task.rubric,
    }
    fields = {name: text for name, text in given.items() if text} | {"reply": answer}
    lines = "\n".join(f"{name}: {_quoted(text)}" for name, text in fields.items())
    case = Template(_prompt("case")).substitute(fields=lines)
    return Request(
        ({"role": "system", "content": _prompt("system")}, {"role": "user", "content": case}), SCHEMA
    )


def worst_request(task: Task, max_output: int) -> Request:
    """For a plan: the request if the answering model writes `max_output` long tokens."""
    return request_for(task, " statement" * max_output)
