"""`ctxbench init`: a study to start from."""

from dataclasses import replace
from pathlib import Path

from benchmark_assets.cli.encoding import naming_the_encoding_flag
from benchmark_assets.cli.init.candidates import WINDOW
from benchmark_assets.cli.init.draft import Draft, aligned, comment, indented, quoted, setting, short_name
from benchmark_assets.cli.init.given import Given
from benchmark_assets.cli.init.model import model_draft
from benchmark_assets.cli.init.suites import proposed_draft, question_set_draft, suite_draft
from benchmark_assets.cli.terminal import say
from benchmark_partitions.models import DEFAULT_MODEL, Model
from benchmark_partitions.study import Budget
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.sources.detection import is_question_set, kind_of
from benchmark_tasks.data.text import codec
from benchmark_tasks.suites.kinds import claimant
from benchmark_tasks.suites.task_rows import rows_of

STUDY = Path("study.yaml")
SAMPLE = Path("sample:harborview")


def _study(suite: Draft, model: Draft, own_harness: bool) -> str:
    direct = setting("harnesses: [direct]", "a plain call, as an export makes; or langgraph, openclaw")
    lines = [
        *comment("`ctxbench plan` lists what this study measures, and `ctxbench run` measures it."),
        "suites:",
        *indented([f"{quoted(suite.name)}:", *indented(suite.lines)]),
        "models:",
        *indented([f"{quoted(model.name)}:", *indented(model.lines)]),
        setting(f"roles: {{selector: {quoted(model.name)}}}", "the model that strategies such as `sql` call"),
        *([] if own_harness else [direct]),
        "devices:",
        setting(f"  local: {{context_window: {WINDOW}}}", "a prompt longer than this is `does_not_fit`"),
        setting("race: true", "stop running the strategies that clearly lose"),
        setting(f"budget: {{usd: {Budget().usd}}}", "the most that all runs of this study may spend"),
    ]
    return "\n".join(map(aligned, lines)) + "\n"


def _suite(given: Given, answerer: str, model: Model, force: bool) -> Draft:
    path = located(given.data, Path())
    if claimed := claimant(path):
        return proposed_draft(claimed, given)
    if is_question_set(path):
        return question_set_draft(replace(given, name=short_name(path.parent.name, "questions")))
    if (kind := kind_of(path)) == "records":
        return suite_draft(given)
    from benchmark_assets.cli.init.prose import prose_draft

    if kind == "conversations":
        given = replace(given, name=short_name(path.name.partition(".")[0], "chats"))
    return prose_draft(kind, given, answerer, model, force)


def init(
    data: Path | None,
    model: str | None,
    base_url: str | None,
    force: bool,
    tasks: Path | None = None,
    encoding: str | None = None,
) -> None:
    if STUDY.exists() and not force:
        raise CtxbenchError(f"{STUDY} exists already. Add --force to write over it, or use another folder.")
    if tasks and not data:
        raise CtxbenchError("Name the data that the questions are about: ctxbench init DATA --tasks FILE.")
    if tasks:
        rows_of(located(tasks, Path()))  # no study is written around a file that is not there
    codec(encoding)
    answerer, settings = model_draft(model, base_url)
    name = short_name(located(data or SAMPLE, Path()).stem, "data")
    given = Given(name, data or SAMPLE, tasks, encoding, settings.embedded == DEFAULT_MODEL)
    with naming_the_encoding_flag("init"):
        suite = _suite(given, answerer.name, settings, force)
    write_text(STUDY, _study(suite, answerer, bool(claimant(located(given.data, Path())))))
    if unsettled := [*suite.open, *answerer.open]:
        raise CtxbenchError("\n".join([*unsettled, f"Wrote {STUDY}. Settle that, then: ctxbench run"]))
    for line in (*suite.said, *answerer.said):
        say(line)
    say("Strategies that call a model call this one too, as `roles.selector`.")
    say(f"\nWrote {STUDY}. Correct it where these guesses are wrong, then: ctxbench run")
