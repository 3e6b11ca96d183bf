from benchmark_assets.harnesses.protocol import Harness, Turn
from benchmark_resources.chat import Reply


class Direct(Harness):
    """One call, with nothing around it."""

    def run(self, turn: Turn) -> Reply:
        with turn.timed("choose"):
            context = turn.choose()
        with turn.timed("load"):
            request = turn.prompt(context)
        with turn.timed("answer"):
            return turn.ask(request)
