"""The columns of every result, for every harness and suite. None always means unknown or not applicable."""

from dataclasses import dataclass, field
from typing import Any, get_type_hints

from benchmark_tasks.suites.kinds import parts

# Who gave an attempt's reply, as `answered_by`.
BY_MODEL, BY_STRATEGY = "model", "strategy"


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What a context held. Recall and precision need the task's evidence."""

    records_selected: int | None = None
    tokens_injected: int | None = None
    recall: float | None = None
    recall_all: bool | None = None
    precision: float | None = None
    answer_delivered: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """A strategy's work on a store, whenever that was done. Its memory leaves out the model servers."""

    prepare_seconds: float | None = None
    prepare_cpu_seconds: float | None = None
    prepare_peak_rss_mb: float | None = None
    index_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class Placement:
    """The machine that an attempt really ran on, its device's limits, and how each was enforced."""

    machine: str | None = None
    hardware: str | None = None
    cores_limit: int | None = None
    ram_limit_mb: int | None = None
    context_window: int | None = None
    enforcement: str | None = None
    model_server: str | None = None
    exceeded: str | None = None


@dataclass(frozen=True, kw_only=True)
class Speed:
    """Of the answering model, but for the last three, which are of the whole machine."""

    first_token_seconds: float | None = None
    prefill_seconds: float | None = None
    decode_seconds: float | None = None
    prefill_tokens_per_second: float | None = None
    decode_tokens_per_second: float | None = None
    prompt_cache: str | None = None
    load_seconds: float | None = None
    energy_joules: float | None = None
    other_cores: float | None = None
    busy: bool | None = None


@dataclass(frozen=True, kw_only=True)
class RetrievalRow(Preparation, Delivery):
    retrieval_id: str
    suite: str
    task_id: str
    cluster: str
    behaviour: str
    wording: str
    scale: int
    strategy: str
    records_in_store: int
    records_examined: int | None = None
    evidence_only: bool | None = None
    over_budget: bool | None = None
    seconds: float | None = None
    error: str | None = None
    snapshot_sha256: str
    store_sha256: str


@dataclass(frozen=True, kw_only=True)
class Spending:
    """An attempt's calls, added up."""

    calls: int
    calls_unknown: int
    prompt_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    completion_tokens: int | None
    reasoning_tokens: int | None
    usd: float
    usd_measured: float
    served_model: str | None
    structured: bool | None


@dataclass(frozen=True, kw_only=True)
class AnswerRow(Speed, Placement, Preparation, Spending, Delivery):
    """A column that is added needs a default, as the ledgers of older homes lack it."""

    attempt_id: str
    round: int
    suite: str
    task_id: str
    question: str
    evidence: list[str]
    quotes: list[str] = field(default_factory=list)
    scale: int
    repeat: int
    cell: str
    model: str
    strategy: str
    harness: str
    device: str
    status: str
    reason: str | None
    resumable: bool
    reply: str | None
    answered_by: str | None = None
    route: str | None = None
    strategy_answer: list[str] = field(default_factory=list)
    token_allowance: int | None
    seconds: float | None
    step_seconds: str
    cpu_seconds: float | None = None
    peak_rss_mb: float | None
    preparation_id: str | None = None
    context_sha256: str | None = None
    tools: list[str] = field(default_factory=list)
    history: str | None = None
    harness_account: str | None = None
    scenario: str | None = None
    steps: int | None = None
    tools_called: list[str] = field(default_factory=list)
    trace_id: str | None
    finished_at: str
    snapshot_sha256: str
    store_sha256: str


@dataclass(frozen=True, kw_only=True)
class Judged:
    """Filled where a reply went to the judge. `judge_stop` marks a verdict that the next run asks for."""

    judge: str | None = None
    judge_sha256: str | None = None
    judge_agreement: float | None = None
    judge_reliable: bool | None = None
    judge_stop: str | None = None
    verdict_id: str | None = None
    verdict_reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class AttemptRow(Judged, AnswerRow):
    grade_id: str
    cluster: str
    behaviour: str
    wording: str
    origin: str | None = None
    task_type: str
    expected: list[str]
    rubric: str | None
    chance: float | None
    score: float | None
    correct: bool | None
    valid: bool
    fault: str | None
    over_budget: bool | None = None


@dataclass(frozen=True, kw_only=True)
class CalibrationRow:
    """A judge's verdict on one case whose right verdict is known."""

    judge: str
    judge_sha256: str
    position: int
    kind: str
    question: str
    reply: str
    expected: bool
    verdict: bool | None
    agrees: bool
    reason: str
    verdict_id: str


@dataclass(frozen=True, kw_only=True)
class CallRow:
    call_id: int
    owner: str
    attempt_id: str | None
    round: int
    suite: str | None
    cell: str | None
    model: str
    stage: str
    state: str
    error: str | None
    prompt_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    completion_tokens: int | None
    reasoning_tokens: int | None
    usd: float
    usd_reserved: float
    cost_known: bool
    started_at: str
    seconds: float | None
    served_model: str | None
    served_by: str | None = None
    structured: bool
    counted_tokens: int | None
    raw_usage: str | None
    request: str
    reply: str | None
    tool_calls: str | None
    sent: str | None
    received: str | None
    reused_from: int | None = None  # the call that this one copies; a copy never left, and cost nothing
    usd_saved: float | None = None


@dataclass(frozen=True, kw_only=True)
class PlannedRow:
    """A piece of work that the study now asks for. Only results with such a row are current."""

    id: str
    suite: str
    key: str
    rank: int
    position: int
    scale: int
    wording: str


@dataclass(frozen=True, kw_only=True)
class TaskRow:
    """A task that the study now asks. `data` is its own file or history, where a suite has several."""

    suite: str
    task_id: str
    position: int
    question: str
    task_type: str
    expected: list[str]
    choices: list[str]
    sql: str | None
    evidence: list[str]
    behaviour: str
    origin: str
    wording: str
    cluster: str
    data: str | None


@dataclass(frozen=True, kw_only=True)
class DroppedRow:
    """A cell that a race stopped running, why, and how it and the leader stood. `grade_id` is one of its own.

    One that was weeded out by what it retrieves has `look` 0, and no accuracies or odds.
    """

    suite: str
    cell: str
    look: int
    tasks: int
    accuracy: float | None
    leader: str
    leader_accuracy: float | None
    odds: float | None
    dropped_at: str
    grade_id: str
    reason: str | None = None


@dataclass(frozen=True)
class FaultRow:
    """Why one row is invalid. `source` is an audit's name, or `by hand`."""

    attempt_id: str
    round: int
    finished_at: str
    source: str
    reason: str


@dataclass(frozen=True)
class InvalidationRow(FaultRow):
    number: int
    made_at: str


@dataclass(frozen=True, kw_only=True)
class AuditRow:
    """One audit of one suite. The counts are of attempts, and `reason` is the commonest for the outcome."""

    suite: str
    audit: str
    outcome: str
    reason: str | None
    passed: int
    failed: int
    could_not_tell: int
    audited_sha256: str


@dataclass(frozen=True, kw_only=True)
class ConditionRow:
    """Sums over a cell's attempts. `overruled` is what a program asked for in place of the study's own."""

    suite: str
    cell: str
    attempts: int
    calls: int
    system_tokens: int
    tool_tokens: int
    with_schema: int
    without_instructions: int
    least_limit: int | None
    most_limit: int | None
    overruled: list[str]


# The tables that a home stores, each with its row.
TABLES = {
    "answers": AnswerRow,
    "grades": AttemptRow,
    "earlier_grades": AttemptRow,
    "retrieval": RetrievalRow,
    "earlier_retrieval": RetrievalRow,
    "calls": CallRow,
    "calibration": CalibrationRow,
    "audits": AuditRow,
    "faults": FaultRow,
    "dropped": DroppedRow,
    "conditions": ConditionRow,
    "invalidations": InvalidationRow,
    "planned_answers": PlannedRow,
    "planned_retrieval": PlannedRow,
    "planned_tasks": TaskRow,
}


def columns_of(contract: type) -> dict[str, Any]:
    """A row's columns and their types. An attempt has those of every suite kind too, in a fixed place."""
    follows = {"tools_called": "columns:MEASURED", "fault": "columns:GRADED"}
    columns: dict[str, Any] = {}
    for name, hint in get_type_hints(contract).items():
        columns[name] = hint
        if issubclass(contract, AnswerRow) and name in follows:
            for own in parts(follows[name]).values():
                columns |= own
    return columns
