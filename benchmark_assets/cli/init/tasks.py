"""The task file for data that has no questions of its own: drafted by the model, or kept as it is."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from benchmark_assets.cli.drafting import file
from benchmark_assets.cli.drafting.drafter import FEWEST, WANTED, Drafted, Drafter, Tries, sampled
from benchmark_assets.cli.drafting.mix import mixed
from benchmark_assets.cli.terminal import LiveProgress, say
from benchmark_assets.home.folder import HOMES, Home
from benchmark_assets.results.calls import export_calls
from benchmark_partitions.models import Model
from benchmark_partitions.study import Budget
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import usd
from benchmark_resources.models.endpoints.prices import tariff_of
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.secrets import load_keys
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.task_file import TaskFile, read_task_file

TASKS = Path("tasks.yaml")
_HOME = HOMES / "study"
_SEED = 0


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
            drafted = Drafter(passages, gateway, endpoint, tries.failed).draft(sample, LiveProgress())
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
    say(drafted.wording())


def keep_tasks(check: Callable[[TaskFile], object]) -> None:
    """Says that the file is kept. `check` raises if it does not suit the data."""
    untouched = file.is_untouched(TASKS)
    cure = "add --force" if untouched else "move it away"
    try:
        check(read_task_file(TASKS, quoted=True))
    except CtxbenchError as error:
        raise CtxbenchError(
            f"{error}\n{TASKS} was here already, and is left as it is. Mend it or, to draft anew, {cure}."
        ) from None
    say(f"The tasks are those in {TASKS}, which is left as it is. To draft anew, {cure}.")
