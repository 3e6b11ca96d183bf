"""`ctxbench context`: what a strategy would hand the model for one question."""

import sys
from pathlib import Path

from benchmark_assets.cli.terminal import printable, say
from benchmark_assets.strategies.library import open_on, suite_at
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.tokens import count_tokens


def show_context(data: Path, question: str, strategy: str, context_budget: int | None) -> None:
    suite, part = suite_at(source := located(data, Path.cwd())).about(question)
    if part:
        say(part)
    selector = open_on(suite, source, strategy, context_budget)
    if selector.warning:
        say(f"Warning: {selector.warning}")
    chosen = selector.context(question)
    print(printable(chosen.text) if sys.stdout.isatty() else chosen.text)
    count = len(chosen.record_ids)
    say(f"{strategy}: {count:,} record{'s' * (count != 1)}, {count_tokens(chosen.text):,} tokens.")
