"""Scenarios that show what each layer around a model adds: the text, tools and memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from benchmark_assets.kinds.layers import acting, reading, remembering
from benchmark_assets.kinds.layers.drawing import Draw, Turn
from benchmark_assets.kinds.layers.marking import holds, is_done, marks, measures
from benchmark_tasks.data import snapshot as checks
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.origin import Data
from benchmark_tasks.data.record import UNDATED, Record, Store
from benchmark_tasks.data.snapshot import Check, Snapshot
from benchmark_tasks.suites.ordering import in_turns
from benchmark_tasks.suites.scenario import Ability, Part
from benchmark_tasks.suites.suite import Built, Played, Scaled, Suite
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.variants import base_of

Template = Callable[[Draw], list[Turn]]

CATEGORIES: Mapping[str, Sequence[Template]] = {
    "reading": reading.TEMPLATES,
    "tools": acting.TEMPLATES,
    "memory": remembering.TEMPLATES,
}
ARMS: Mapping[str, frozenset[Ability]] = {
    "raw-path": frozenset(),
    "raw-text": frozenset({"text"}),
    "runtime-wiped": frozenset({"text", "tools"}),
    "runtime-history": frozenset({"text", "tools", "memory"}),
    "runtime-memory": frozenset({"text", "tools", "memory"}),
}
STORE = "templates"


def _templates() -> Iterator[tuple[str, Template]]:
    """The categories take turns, so that a `limit` meets all three."""
    return in_turns([(category, each) for each in listed] for category, listed in CATEGORIES.items())


def _scenario(category: str, template: Template, variant: int, seed: int) -> Iterator[Task]:
    name = f"{template.__name__}-{variant}"
    for number, turn in enumerate(template(Draw(f"{seed}/{name}")), start=1):
        yield Task(
            id=f"{name}.{number}",
            type="text",
            question=turn.say,
            answer=(turn.answer,) if turn.answer else (),
            traps=tuple(turn.rivals),
            quotes=tuple(turn.needed),
            cluster=template.__name__,
            behaviour=category,
            store=STORE,
            scenario=name,
            part=Part(**vars(turn), scored=bool(turn.answer or turn.wanted)),
        )


def generate(variants: int, seed: int) -> list[Task]:
    """More variants add scenarios at the end, and change none."""
    return [
        task
        for variant in range(1, variants + 1)
        for category, template in _templates()
        for task in _scenario(category, template, variant, seed)
    ]


class LayersSuite(Suite):
    default_strategies = tuple(ARMS)
    takes = ("plugins",)
    structured = False
    record_unit = "templates"

    data: Data = Field(default=Path(STORE), description="Leave it out, as the scenarios are generated.")
    variants: Annotated[int, Field(gt=0, le=1000)] = Field(
        default=2, description="Seeded scenarios from each template."
    )

    @field_validator("data", "tasks", mode="plain")
    @classmethod
    def _generated(cls, given: Any, info: ValidationInfo) -> Path | None:
        """The defaults come back in the study that a home remembers."""
        if given not in (None, STORE):
            raise ValueError("a `layers` suite makes its own data and tasks. Remove this key")
        return Path(STORE) if info.field_name == "data" else None

    def capture(self) -> Capture:
        """Only the templates' names. Each task brings its own files, so the store gives nothing away."""
        names = [(category, template.__name__) for category, template in _templates()]
        return Capture([Record(name, category, name, UNDATED) for category, name in names], {})

    def checks(self) -> Mapping[str, Check]:
        return {"unique_ids": checks.unique_ids}

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        return Built(generate(self.variants, seed), [Scaled(len(records), records, (), STORE)], [])

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        """What a task needs must come by the means that it is marked as requiring, and by no easier one."""
        wrong, told = [], dict[str, str]()
        for task in tasks:
            part, earlier = task.part, told.get(task.scenario, "")
            served = "\n".join(part.served.values())
            given = {"text": "\n".join(part.files.values()), "memory": earlier, "tools": served}
            source = next((given[each] for each in given if each in part.requires), "")
            if not all(quote in source and not holds(task.question, quote) for quote in task.quotes):
                wrong.append(f"{task.id}: what it needs is missing, or is in its own question")
            told[task.scenario] = "\n".join([earlier, task.question, served])
        return wrong

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return is_done(task, reply, ())

    def measure(self, task: Task, played: Played) -> Mapping[str, Any]:
        return measures(task, played)

    def mark(self, task: Task, row: Mapping[str, Any], snapshot: Snapshot) -> Mapping[str, Any]:
        return marks(task, row, ARMS.get(base_of(row["strategy"]), frozenset()))  # a plug-in has no ability

    def harnesses_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        """A raw model is one with no harness around it, so it is measured once."""
        if strategy not in ARMS:
            return listed
        return [name for name in listed if name != "direct"] if "tools" in ARMS[strategy] else ["direct"]
