"""`ctxbench context`: what a strategy would hand the model for one question."""

import codecs
import sys
from pathlib import Path

from benchmark_assets.cli.encoding import naming_the_encoding_flag
from benchmark_assets.cli.terminal import printable, say
from benchmark_assets.strategies.library import open_on, source_at
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources.detection import is_question_set
from benchmark_tasks.data.text import codec
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.question_sets.layout import file_in, name_asked_of


def show_context(
    data: Path, question: str, strategy: str, context_budget: int | None, encoding: str | None = None
) -> None:
    with naming_the_encoding_flag("context"):
        _show(data, question, strategy, context_budget, encoding)


def _show(data: Path, question: str, strategy: str, context_budget: int | None, encoding: str | None) -> None:
    source = source_at(path := located(data, Path.cwd()))
    if encoding:
        codec(encoding)
        source = source.model_copy(update={"encoding": codecs.lookup(encoding).name})
    if isinstance(source.data, Path) and is_question_set(source.data):
        name = name_asked_of(source.data, question)
        source, part = (
            source.model_copy(update={"data": file_in(source.data, name)}),
            f"It is asked of {name}.",
        )
    else:
        source, part = source.about(question)
    if part:
        say(part)
    selector = open_on(source, path, strategy, context_budget)
    if selector.warning:
        say(f"Warning: {selector.warning}")
    chosen = selector.context(question)
    print(printable(chosen.text) if sys.stdout.isatty() else chosen.text)
    count, unit = len(chosen.record_ids), "record"
    if chosen.retrieved is not None:
        count, unit = len(chosen.retrieved), "text"
    say(f"{strategy}: {count:,} {unit}{'s' * (count != 1)}, {count_tokens(chosen.text):,} tokens.")
