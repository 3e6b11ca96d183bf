"""`ctxbench init`: a study to start from."""

from pathlib import Path

from benchmark_assets.cli.terminal import say
from benchmark_assets.starter.draft import Draft, aligned, comment, indented, quoted, setting, short_name
from benchmark_assets.starter.model import model_draft
from benchmark_assets.starter.repository import repository_draft
from benchmark_assets.starter.suites import suite_draft
from benchmark_partitions.study import Budget
from benchmark_tasks.code_suite.suite import is_code
from benchmark_tasks.conversations_suite.reading import is_conversations
from benchmark_tasks.documents_suite.reading import is_documents
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.files import write_text
from benchmark_tasks.settings import located

STUDY = Path("study.yaml")
SAMPLE = Path("sample:harborview")
WINDOW = 4096


def _study(suite: Draft, model: Draft) -> str:
    lines = [
        *comment("`ctxbench plan` lists what this study measures, and `ctxbench run` measures it."),
        "suites:",
        *indented([f"{quoted(suite.name)}:", *indented(suite.lines)]),
        "models:",
        *indented([f"{quoted(model.name)}:", *indented(model.lines)]),
        "devices:",
        setting(f"  local: {{context_window: {WINDOW}}}", "a prompt longer than this is `does_not_fit`"),
        setting(f"budget: {{usd: {Budget().usd}}}", "the most that all runs of this study may spend"),
    ]
    return "\n".join(map(aligned, lines)) + "\n"


def init(data: Path | None, model: str | None, base_url: str | None, force: bool) -> None:
    if STUDY.exists() and not force:
        raise CtxbenchError(f"{STUDY} exists already. Add --force to write over it, or use another folder.")
    answerer, settings = model_draft(model, base_url)
    path = located(data or SAMPLE, Path())
    name = short_name(path.stem, "data")
    if data and is_code(path):
        suite = repository_draft(name, data)
    elif data and is_conversations(path):
        from benchmark_assets.starter.conversations import conversations_suite

        name = short_name(path.name.partition(".")[0], "chats")
        suite = Draft(name, conversations_suite(data, answerer.name, settings, force))
    elif data and is_documents(path):
        from benchmark_assets.starter.documents import documents_suite

        suite = Draft(name, documents_suite(data, answerer.name, settings, force))
    else:
        suite = suite_draft(name, data or SAMPLE)
    write_text(STUDY, _study(suite, answerer))
    if unsettled := [*suite.open, *answerer.open]:
        raise CtxbenchError("\n".join([*unsettled, f"Wrote {STUDY}. Settle that, then: ctxbench run"]))
    for line in (*suite.said, *answerer.said):
        say(line)
    say(f"\nWrote {STUDY}. Correct it where these guesses are wrong, then: ctxbench run")
