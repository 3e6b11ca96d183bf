"""Compared cells had the same inputs, sampling, limits, selector and judge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown, worst
from benchmark_assets.results.audits.recorded import Call, RecordedAttempt, holds
from benchmark_partitions.models import Model

_SAMPLING = ("temperature", "top_p", "top_k", "min_p", "seed", "repeat_penalty", "reasoning_effort")


def _sampling(call: Call) -> tuple[object, ...]:
    """Numbers compare by value: a study sends 0, and the same one read back from its home 0.0."""
    settings = map(call.settings.get, _SAMPLING)
    return tuple(each if isinstance(each, int | float) else repr(each) for each in settings)


def _limit(attempt: RecordedAttempt, call: Call, model: Model) -> Finding:
    """Checks a call's reply limit. An agent may keep a step of its own short, if that cuts nothing off."""
    asked = call.asked.get("max_tokens")
    limit = call.limit or asked or model.max_output
    by_allowance = attempt.row["token_allowance"] is not None and limit != asked
    matters = call is attempt.answers[-1] or (call.row["completion_tokens"] or limit) >= limit
    if limit < model.max_output and matters and not by_allowance:
        return failed(
            f"The reply was limited to {limit:,} of the study's {model.max_output:,} tokens. The harness "
            "must ask for all of them. OpenClaw asks for one when it takes a prompt for too long."
        )
    return PASSED


def _as_the_study_says(attempt: RecordedAttempt) -> Iterator[Finding]:
    asked = attempt.replied and not (attempt.played or attempt.by_strategy)
    if asked and not holds(attempt.sent, attempt.row["question"]):
        if "[key]" in attempt.sent:
            yield unknown("A key was taken out of the request, so the question cannot be matched.")
        else:
            yield failed("The task's question is not in the request. The harness must pass it on as it is.")
    if not (model := attempt.model):
        yield unknown("The study no longer has this model's settings.")
        return
    for call in attempt.answers:
        yield _limit(attempt, call, model)
        sent = call.settings.get("temperature", model.temperature)
        if model.temperature is not None and sent != model.temperature:
            yield failed(f"The temperature was {sent}, and the study's is {model.temperature}.")


class Parity:
    """Compares attempts' conditions. `fixed` strategies ask no model, so owe every harness one context."""

    def __init__(self, fixed: Collection[str]) -> None:
        self._fixed = fixed
        self._values: dict[tuple[str, int], dict[object, list[int]]] = defaultdict(dict)

    def _note(self, key: int, what: str, among: object, value: object) -> None:
        self._values[what, hash(among)].setdefault(value, []).append(key)

    def see(self, key: int, attempt: RecordedAttempt) -> Finding | None:
        row = attempt.row
        if not (attempt.answers or attempt.by_strategy):
            return None
        task = (row["task_id"], row["scale"])
        inputs = hash((row["question"], row["store_sha256"], row["token_allowance"]))
        self._note(key, "question, data or token allowance", task, inputs)
        # A scenario's contexts follow the model's acts.
        if row["strategy"] in self._fixed and not (row["scenario"] or attempt.cut_short):
            among = (task, row["repeat"], row["model"], row["strategy"], row["device"])
            self._note(key, "context", among, hash(row["context_sha256"]))
        if row["judge_sha256"]:
            self._note(key, "judge", None, row["judge_sha256"])
        for call in attempt.calls:
            if call.row["stage"] == "select":
                self._note(key, "selector", None, call.row["model"])
            if call.sent:
                self._note(key, "sampling", call.row["model"], _sampling(call))
        return worst([PASSED if attempt.by_strategy else None, *_as_the_study_says(attempt)])

    def findings(self) -> Iterator[tuple[int, Finding]]:
        """Fails the attempts that differ from the majority. In a tie, all fail."""
        for (what, _), values in self._values.items():
            if len(values) > 1:
                (usual, most), (_, next_most) = Counter({v: len(k) for v, k in values.items()}).most_common(2)
                finding = failed(f"Its {what} differs from that of the attempts that it is compared with.")
                for value, keys in values.items():
                    if value != usual or most == next_most:
                        yield from ((key, finding) for key in keys)
