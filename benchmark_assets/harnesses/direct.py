"""The harness that adds nothing to a model call."""

from dataclasses import replace

from benchmark_assets.harnesses.protocol import Harness, Turn
from benchmark_tasks.data.chat import Reply


class Direct(Harness):
    """One call, with nothing around it. Where the context has tools, one more after each use of them."""

    def run(self, turn: Turn) -> Reply:
        with turn.timed("choose"):
            context = turn.choose()
        with turn.timed("load"):
            request = turn.prompt(context)
        while True:
            with turn.timed("answer"):
                reply = turn.ask(request)
            if not (context.tools and reply.tool_calls) or reply.cut_off:
                return reply
            with turn.timed("tools"):
                request = replace(request, messages=(*request.messages, *turn.run_tools(reply)))
