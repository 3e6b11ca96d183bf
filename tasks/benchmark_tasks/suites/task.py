"""A task: a question, its answer and its evidence."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel

from benchmark_tasks.suites.scenario import Part

TaskType = Literal["ids", "boolean", "choice", "number", "text", "list", "open"]
Origin = Literal["generated", "drafted", "brought"]
Shape = Literal[
    "id", "id_now", "id_on", "id_pair", "refs", "refs_now", "refs_on", "shared", "added", "follow",
    "value", "value_now", "value_on", "keyed", "same", "higher", "through",
    "mentions", "published", "later", "dated",
]  # fmt: skip

UNREADABLE = "The question's file cannot be read"


class Ask(BaseModel, frozen=True):
    """A generated question as data, from which separate code works out the answer again.

    `label` and `onward` are fields or references. `names` has a phrase for `mentions`, an ID for `keyed`.
    """

    shape: Shape
    kind: str
    names: tuple[str, ...]
    label: str = ""
    onward: str = ""
    dates: tuple[str, ...] = ()


class Task(BaseModel, frozen=True):
    """A question, its answer, and the evidence needed to reach it.

    `answer` is a set of IDs for `ids`, and a set of values for `list`: all are needed, in any order. For
    `text` it has the accepted answers, of which one is enough. The other types have one value: `true` or
    `false`, a choice's letter or a plain decimal. An `open` task has an answer, a `rubric` or both, and goes
    to the judge. `sql` is the query that works the answer out from the snapshot.

    `origin` says who wrote the question: our code, a model, or the people whose file it came in.
    `unreadable` says why the file that it asks about could not be read. Such a task fails in every cell.

    `evidence` lists records by ID. Where only a part of them is needed, `quotes` has those parts, and
    recall is measured on them. `store` names the one store that the task is asked of, if there are several.
    `profile` is what the user has said of themselves, and is in the prompt whatever the strategy.
    With `may_decline`, the prompt tells the model that it may say that the data has no answer.
    Tasks that name one `scenario` stand together, in the order in which they are played.
    """

    id: str
    type: TaskType
    question: str
    answer: tuple[str, ...]
    cluster: str
    choices: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    asked_at: str | None = None
    behaviour: str = "own"
    wording: Literal["verbatim", "reworded", "own"] = "own"
    traps: tuple[str, ...] = ()
    ask: Ask | None = None
    derivation: Mapping[str, str] = {}
    quotes: tuple[str, ...] = ()
    store: str = ""
    rubric: str = ""
    profile: str = ""
    may_decline: bool = False
    scenario: str = ""
    part: Part = Part()
    sql: str = ""
    origin: Origin = "generated"
    unreadable: str = ""

    @property
    def answerable(self) -> bool:
        """False if the right reply is that the data does not say."""
        return bool(self.answer or self.rubric)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


# A generated task without its ID, and its casual wording.
Worded = tuple[Task, str]
