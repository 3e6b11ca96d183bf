"""The suite that `init` proposes for documents, and the tasks that it drafts for them."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from benchmark_assets.cli.terminal import LiveProgress, say
from benchmark_assets.drafting import file
from benchmark_assets.drafting.drafter import FEWEST, WANTED, Drafted, Tries, draft, sampled
from benchmark_assets.drafting.mix import mixed
from benchmark_assets.home import HOMES, Home
from benchmark_assets.results.calls import export_calls
from benchmark_assets.starter.draft import comment, listed, quoted, setting
from benchmark_partitions.models import Model
from benchmark_partitions.study import Budget
from benchmark_resources.endpoints.prices import tariff_of
from benchmark_resources.gateway import Gateway
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import usd
from benchmark_resources.secrets import load_keys
from benchmark_tasks.documents_suite.chunking import by_document
from benchmark_tasks.documents_suite.datasets import read_dataset
from benchmark_tasks.documents_suite.quotes import Quotes
from benchmark_tasks.documents_suite.reading import is_dataset
from benchmark_tasks.documents_suite.suite import DocumentsSuite
from benchmark_tasks.documents_suite.tasks import from_file
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.record import Record
from benchmark_tasks.task_file import TaskFile, read_task_file

TASKS = Path("tasks.yaml")
_HOME = HOMES / "study"
_SEED = 0
_CONTEXT_BUDGET = 300
_LIMIT = 60


def _drafted(passages: Sequence[Record], data: Path, name: str, model: Model) -> Drafted:
    if len(sample := sampled(passages, _SEED)) < FEWEST:
        raise CtxbenchError(
            f"{data} has too few whole sentences to draft {FEWEST} tasks from. "
            f"Add documents, or write {TASKS} yourself and run this again."
        )
    try:
        tariff_of(name, model)
    except CtxbenchError:
        raise CtxbenchError(
            f"The price of {model.litellm} is not known, so drafting with it cannot be held to a budget. "
            "Draft with another --model, or with none. Then put this one in study.yaml, with its `price`."
        ) from None
    load_keys(Path.cwd())
    home = Home.at(_HOME)
    home.create()
    tries = Tries(_HOME / "drafting", model, sample)
    say(f"Drafting up to {WANTED} tasks with {name}. If this is interrupted, the same command resumes it.")
    with closing(Ledger(home.ledger, Budget().usd)) as ledger:
        gateway, before = Gateway(ledger, {name: model}, say), ledger.calls.spent()
        with closing(gateway.endpoint(name, None)) as endpoint:
            drafted = draft(sample, Quotes(passages), gateway, endpoint, LiveProgress(), tries.failed)
        if len(drafted.kept) < FEWEST and not drafted.stopped:
            tries.give_up()
        export_calls(ledger, home)
        if cost := ledger.calls.spent() - before:
            say(f"Drafting cost {usd(cost)}, which counts against the study's budget.")
    return drafted


def write_tasks(passages: Sequence[Record], data: Path, name: str, model: Model) -> None:
    drafted = _drafted(passages, data, name, model)
    if drafted.stopped and drafted.stopped.status != "budget_stop":
        raise CtxbenchError(
            f"Drafting stopped. {drafted.stopped.reason} Finished drafts are not paid for again."
        )
    say(str(drafted))
    if drafted.stopped:
        say(
            f"Warning: the next call could have passed the budget of {Budget().usd} USD, so drafting stopped."
        )
    if len(drafted.kept) < FEWEST:
        other = "a cheaper" if drafted.stopped else "another"
        again = (
            "" if drafted.stopped else " If you mend this model or its server, the same command asks afresh."
        )
        raise CtxbenchError(
            f"{drafted.example()}Too few drafts were kept: a study needs at least {FEWEST}. "
            f"Try {other} model with --model, or write {TASKS} yourself and run this again.{again}"
        )
    rows = mixed(drafted.kept, _SEED)
    file.write(TASKS, rows, model.litellm or Path(model.embedded or name).name)
    types = ", ".join(f"{count} {kind}" for kind, count in Counter(str(row["type"]) for row in rows).items())
    say(f"Wrote {TASKS} ({types}). It is model-labelled: read it, and mend or delete what is wrong.")


def keep_tasks(check: Callable[[TaskFile], object]) -> None:
    untouched = file.is_untouched(TASKS)
    cure = "add --force" if untouched else "move it away"
    try:
        check(read_task_file(TASKS, quoted=True))
    except CtxbenchError as error:
        raise CtxbenchError(
            f"{error}\n{TASKS} was here already, and is left as it is. Mend it or, to draft anew, {cure}."
        ) from None
    say(f"The tasks are those in {TASKS}, which is left as it is. To draft anew, {cure}.")


def documents_suite(data: Path, name: str, model: Model, overwrite: bool) -> list[str]:
    """The suite's lines. Tasks are drafted with the model, unless the data or the folder has some already."""
    suite = DocumentsSuite(kind="documents", data=data)
    capture = suite.capture()
    say(f"{data}: {len(capture.records):,} passages from {capture.provenance['documents']} document(s).")
    if warning := capture.provenance.get("warning"):
        say(f"Warning: {warning}")
    lines = ["kind: documents", f"data: {quoted(data.as_posix())}"]
    if is_dataset(suite.data) and read_dataset(suite.data).tasks:
        lines.append(setting(f"limit: {_LIMIT}", "of the file's own questions; remove it to ask them all"))
    else:
        if not TASKS.exists() or (overwrite and file.is_untouched(TASKS)):
            write_tasks(capture.records, data, name, model)
        else:
            keep_tasks(lambda tasks: from_file(tasks, by_document(capture.records), TASKS, apart=False))
        lines.append(setting(f"tasks: {TASKS}", "yours to edit"))
    return [
        *lines,
        setting(f"context_budget: {_CONTEXT_BUDGET}", "the most tokens that a search may hand the model"),
        *comment(
            "Add `dense` or `hybrid` to search by meaning, or `selected` or `compressed` to use a model."
        ),
        f"strategies: {listed(suite.default_strategies)}",
    ]
