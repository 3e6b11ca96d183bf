"""The work that a suite now asks for. A piece whose key has no result is due, but may cost nothing."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.programs import program_digest
from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.harnesses.prompting import Prompts
from benchmark_assets.harnesses.protocol import Harness
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.runner.allowances import allowances
from benchmark_assets.runner.identity import judge_digest, model_identity, models_of
from benchmark_assets.runner.messages import Job, SelectorLimits, Setup
from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Query
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.endpoints.endpoint import LOCAL_WINDOW, stated_window
from benchmark_tasks.data.files import digest
from benchmark_tasks.suites.folder import StoreEntry, SuiteFolder
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.variants import base_of

ID_LENGTH = 32

# A model's own count of a prompt can be half as much again as ours, as when it takes digits one by one.
SAFE_SHARE = 0.65

# The first so many tasks, those with these IDs, or all.
Part = int | frozenset[str] | None


@dataclass(frozen=True)
class Run:
    """One command. With `fresh_since`, a time, all that was measured before then is measured again."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    fresh_since: str = ""


@dataclass(frozen=True)
class Measurement:
    id: str
    task: Task
    store: StoreEntry
    query: Query


@dataclass(frozen=True)
class Attempt:
    """`inputs` hashes its store and what it asks; `id` covers the cell and the code too.

    `workspace` and `history` name what it shares with the rest of its scenario, and are empty if nothing.
    """

    id: str
    grade_id: str
    inputs: str
    task: Task
    store: StoreEntry
    repeat: int
    query: Query
    prompt: Prompt
    allowance: int | None
    files: Mapping[str, str]
    workspace: str = ""
    history: str = ""
    answer_type: str = ""

    def job(self, round: int, follows: bool = False) -> Job:
        history = self.history or f"{self.id}-{round}"
        served = self.task.part.served
        return Job(self.query, self.prompt, history, self.files, served, follows, self.answer_type)


def _first(tasks: Sequence[Task], limit: Part) -> Sequence[Task]:
    """A limit that falls inside a scenario takes the rest of it."""
    if isinstance(limit, frozenset):
        return [task for task in tasks if task.id in limit]
    end = limit or len(tasks)
    while end < len(tasks) and tasks[end].scenario and tasks[end].scenario == tasks[end - 1].scenario:
        end += 1
    return tasks[:end]


class Workload:
    def __init__(
        self,
        experiment: Experiment,
        suite: str,
        ledger: Ledger,
        folder: SuiteFolder | None = None,
        run: Run | None = None,
    ) -> None:
        self.experiment, self.name, self._ledger = experiment, suite, ledger
        self.study, self.home = experiment.study, experiment.home
        self.suite, self.run = self.study.suites[suite], run or Run()
        self.folder = folder or self.home.suite(suite)
        self.manifest = self.folder.manifest()
        self.tasks = _first(self.folder.tasks(self.manifest), self.suite.limit)
        self._strategies: dict[str, StrategyCode] = {}
        self._by_store: dict[Part, Mapping[str, list[Task]]] = {}

    def strategy(self, name: str) -> StrategyCode:
        if name not in self._strategies:
            # We cannot see what a plug-in reads, so it prepares again in each run.
            run = self.run.id if base_of(name) in self.study.plugins else self.run.fresh_since
            self._strategies[name] = replace(self.experiment.strategy(self.name, name), run=run)
        return self._strategies[name]

    def harness(self, cell: Cell) -> type[Harness]:
        kind = self.study.harness_kind(cell.harness)
        return Harness if kind == "langgraph" else HARNESSES.load(kind)  # LangGraph is slow to import

    def calls_selector(self, strategy: str) -> bool:
        return "model" in self.strategy(strategy).needs

    def _code_in(self, cell: Cell) -> tuple[StrategyCode, SelectorLimits | None]:
        """What the selector wrote or chose is its own, so it is part of the strategy's hash."""
        code = self.strategy(cell.strategy)
        if not self.calls_selector(cell.strategy):
            return code, None
        model = self.study.every_model[self.study.role("selector")]
        window = stated_window(model, self.study.devices[cell.device].context_window) or LOCAL_WINDOW
        room = max(1, int((window - model.max_output) * SAFE_SHARE))
        limits = SelectorLimits(
            room, model.max_output, self.experiment.context_budget(self.name, cell.strategy)
        )
        # An embedded model's calls are work on the device, so another's are not replayed.
        workshop = self.study.devices[cell.device].workshop if model.embedded else ""

        def hashed(sha256: str, budget: int) -> str:
            told = vars(replace(limits, budget=budget))
            return digest([sha256, model_identity(model), told, *filter(None, [workshop])])

        fitted = getattr(code.load(), "prepares_to_budget", False)
        budget = limits.budget if fitted else self.suite.context_budget
        prepared = hashed(code.prepared_sha256 or code.sha256, budget)
        return replace(code, sha256=hashed(code.sha256, limits.budget), prepared_sha256=prepared), limits

    def setup(self, strategy: str, store: StoreEntry, cell: Cell | None = None) -> Setup:
        code, limits = self._code_in(cell) if cell else (self.strategy(strategy), None)
        harness = self.study.harness_kind(cell.harness) if cell else None
        indexes = self.home.indexes / (self.study.devices[cell.device].workshop if cell else "")
        return Setup(code, self.folder.store(store), indexes, harness, limits)

    def _query(self, task: Task, strategy: str) -> Query:
        told = "evidence" in self.strategy(strategy).needs
        evidence = task.evidence if told else ()
        return Query(
            task.question, self.experiment.context_budget(self.name, strategy), task.asked_at, evidence
        )

    def measurements(self, strategy: str, limit: int | None = None) -> Iterator[Measurement]:
        code = self.strategy(strategy)
        shared = [self.name, strategy, code.sha256, code.version]
        for store in self.manifest.stores:
            for task in self.tasks_of(store, limit):
                query = self._query(task, strategy)
                key = digest([shared, store.scale, store.sha256, vars(query), task.model_dump_json()])
                yield Measurement(key[:ID_LENGTH], task, store, query)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.study.prompts, self.suite.kind)

    @cached_property
    def _allowances(self) -> Mapping[str, int]:
        setting, default = self.study.token_allowance, self.suite.default_allowance
        return allowances(setting, self.name, self.tasks, self.folder, self._ledger, default)

    @cached_property
    def _judge(self) -> str:
        return judge_digest(self.study)

    def has_open_tasks(self, limit: int | None) -> bool:
        return any(task.type == "open" for task in _first(self.tasks, limit))

    def tasks_of(self, store: StoreEntry, limit: Part = None) -> list[Task]:
        if limit not in self._by_store:
            by_store = defaultdict(list)
            for task in _first(self.tasks, limit):
                by_store[task.store].append(task)
            self._by_store[limit] = by_store
        return self._by_store[limit].get(store.name, [])

    @property
    def answered_stores(self) -> list[StoreEntry]:
        return [store for store in self.manifest.stores if store.name or self.suite.answers_at(store.scale)]

    def cell_digest(self, cell: Cell) -> str:
        code, program = self._code_in(cell)[0], program_digest(self.study.commands.get(cell.harness, ()))
        parts = [
            self.name,
            cell.key,
            models_of(self.study, cell)["answer"],
            code.sha256,
            code.version,
            program,
        ]
        return digest([*parts, self.study.use_strategy_answers])

    def _once(self, cell: Cell, shared: str, store: StoreEntry, limit: Part) -> Iterator[Attempt]:
        """Without their repeat. An attempt that starts afresh still gets its scenario's files so far."""
        code, last = self.strategy(cell.strategy), None
        for task in self.tasks_of(store, limit):
            query, prompt, files = self._query(task, cell.strategy), self.prompts.of(task), task.part.files
            allowance = self._allowances.get(task.id)
            before = last if last and task.scenario and last.task.scenario == task.scenario else None
            asked: list[object] = [task.id, vars(query), prompt.request("").to_json(), allowance]
            asked += [before and before.inputs, files, task.part.served] if task.scenario else []
            inputs = digest([store.scale, store.sha256, asked])
            key = digest([shared, inputs])[:ID_LENGTH]
            grade = digest([key, self._judge if task.type == "open" else "", task.model_dump_json()])[
                :ID_LENGTH
            ]
            workspace = (
                (before.workspace if before else key) if task.scenario and code.lifetime == "scenario" else ""
            )
            files = {**before.files, **files} if before and not workspace else files
            history = workspace if code.keeps_history else ""
            usable = self.study.use_strategy_answers and not (task.scenario or task.choices)
            last = Attempt(
                key, grade, inputs, task, store, 0, query, prompt, allowance, files, workspace, history
            )
            yield replace(last, answer_type=task.type) if usable else last

    def attempts(self, cell: Cell, limit: Part = None) -> Iterator[Attempt]:
        """A task's answer is no part of an attempt's identity, so correcting one only grades again."""
        shared = self.cell_digest(cell)
        for store in self.answered_stores:
            firsts = list(self._once(cell, shared, store, limit))
            for repeat in range(self.study.repeats):
                for each in firsts:
                    yield replace(
                        each,
                        id=f"{each.id}-{repeat}",
                        grade_id=f"{each.grade_id}-{repeat}",
                        repeat=repeat,
                        workspace=each.workspace and f"{each.workspace}-{repeat}",
                        history=each.history and f"{each.history}-{repeat}",
                    )
