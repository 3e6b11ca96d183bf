"""A turn whose model is a list of replies."""

import json
from dataclasses import dataclass, field

from benchmark_assets.harnesses.protocol import Turn
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.chat import Reply, Request, Tool, ToolCall

SCHEMA = {"type": "object", "properties": {"answer": {"type": "number"}}}
ADD = Tool("add_up", "Adds.", {"type": "object", "properties": {"terms": {"type": "array", "items": {}}}})
ANSWER = Reply('{"answer": 3}', prompt_tokens=100, cached_tokens=30, completion_tokens=5)
NOTHING = Context("")


def calling(name, **arguments):
    call = ToolCall(f"call{len(name)}", name, json.dumps(arguments))
    return Reply("", tool_calls=(call,), prompt_tokens=10, completion_tokens=1)


@dataclass
class Played:
    """The last reply is repeated. One that is an exception is raised."""

    workspace: object
    replies: list
    context: Context = NOTHING
    question: str = "How many?"
    requests: list = field(default_factory=list)

    def __post_init__(self):
        history = self.workspace.name
        self.turn = Turn(lambda: self.context, self._prompt, self._ask, self._use, history, self.workspace)

    def _prompt(self, context):
        user = {"role": "user", "content": f"Data: {context.text}\nQuestion: {self.question}"}
        return Request(({"role": "system", "content": "Answer in JSON."}, user), SCHEMA)

    def _ask(self, request):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(request)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _use(self, call):
        return f"{call.name} gave {sum(json.loads(call.arguments)['terms'])}"
