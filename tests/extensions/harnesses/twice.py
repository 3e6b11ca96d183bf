from dataclasses import replace

from benchmark_assets.harnesses.protocol import Harness


class Twice(Harness):
    """Has the model check its first answer."""

    def run(self, turn):
        with turn.timed("choose"):
            context = turn.choose()
        with turn.timed("answer"):
            first = turn.ask(request := turn.prompt(context))
            again = {"role": "user", "content": "Check that, and answer again."}
            return turn.ask(replace(request, messages=(*request.messages, first.message(), again)))
