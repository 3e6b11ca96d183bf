"""Every call has an owner, and the harness's usage agrees with the gateway's."""

from itertools import accumulate

from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown
from benchmark_assets.results.audits.recorded import RecordedAttempt
from benchmark_assets.results.views import Connection
from benchmark_tasks.data.errors import some
from benchmark_tasks.suites.suite import NA

# An attempt that was killed has calls and no row yet, so its ID is known by its form.
_STRAYS = r"""
    select owner, count(*) from calls where coalesce(suite, $1) = $1 and not case
        when stage in ('select', 'answer') and cell is not null then
            regexp_full_match(owner, '[0-9a-f]{32}-\d+') or owner in (select attempt_id from stored.answers)
        when stage = 'prepare' then owner like 'prepare-%'
        when stage = 'judge' then owner like 'verdict-%'
        else regexp_matches(owner, '^(verdict|probe|draft)-')
    end group by owner order by owner"""


def ownerless(connection: Connection, suite: str) -> Finding | None:
    if not (strays := connection.execute(_STRAYS, [suite]).fetchall()):
        return None
    return failed(
        f"No attempt, preparation, verdict, probe or draft owns {sum(count for _, count in strays):,} of the "
        f"calls. They are booked to {some(f'`{owner}`' for owner, _ in strays)}."
    )


def _agrees(attempt: RecordedAttempt, name: str) -> Finding:
    counts = [call.row[name] for call in reversed(attempt.answers)]
    if (claimed := attempt.account.get(name)) is None:
        return PASSED
    if None in counts:
        return unknown("The server gave no token count to set against the harness's.")
    # A resumed attempt also owns the calls from before it stopped. Each start begins with a short request.
    sizes = [len(call.messages) for call in reversed(attempt.answers)]
    totals = [total for total, size in zip(accumulate(counts), sizes, strict=True) if size <= sizes[-1]]
    if claimed in (totals or [0]):
        return PASSED
    what = name.replace("_", " ")
    return failed(f"The harness counts {claimed:,} {what}, and the gateway {sum(counts):,}.")


def _adds_up(attempt: RecordedAttempt, total: int | None, replied: int) -> bool:
    """A try that gave no usable reply may have been billed too."""
    retried = (attempt.row.get("calls") or 0) > len(attempt.calls)
    return total is not None and (total >= replied if retried else total == replied)


def accounting(attempt: RecordedAttempt) -> Finding | None:
    if refused := attempt.account.get("refused_calls"):
        return failed(f"The harness made calls that belong to no attempt: {refused:,} had no valid key.")
    if not attempt.replied or (attempt.row.get("model") == NA and not attempt.calls):
        return PASSED if attempt.calls else None
    if not (attempt.answers or attempt.by_strategy):
        return failed("The reply came from no call through the gateway. Use OPENAI_BASE_URL for every call.")
    for name in ("prompt_tokens", "completion_tokens"):
        counts = [call.row[name] for call in attempt.calls]
        if None not in counts and not _adds_up(attempt, attempt.row[name], sum(counts)):
            return failed(f"The attempt's `{name}` is not the sum of its recorded calls'.")
        if (finding := _agrees(attempt, name)) != PASSED:
            return finding
    return PASSED
