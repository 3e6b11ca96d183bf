"""The context reached the model whole, or the strategy's answer reached the reply.

Other spacing, numbered lines, JSON escapes and a context read in a later step are no fault. An honest count
by another tokenizer can be a third below ours, so only one under half shows a cut.
"""

from benchmark_assets.harnesses.strategy_reply import reply_of
from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown, worst
from benchmark_assets.results.audits.recorded import Call, RecordedAttempt, squeezed, tokens_in

# An honest count by another tokenizer can be a third below ours. By the same one, only the template varies.
LEAST_OF_OURS = 0.5
LEAST_OF_ITS_OWN = 0.95


def read_whole(call: Call) -> Finding:
    """Whether the server counted as many tokens as it was sent."""
    theirs, model = call.row["prompt_tokens"], call.row["model"]
    if theirs is None:
        return unknown(f"The server of `{model}` gave no token count.")
    if own := call.row.get("counted_tokens"):
        ours, least, by = own, LEAST_OF_ITS_OWN, "its own tokenizer"
    else:
        # A chat template may drop the reasoning from earlier replies.
        ours = sum(tokens_in(each["content"]) for each in call.messages if each["role"] != "assistant")
        least, by = LEAST_OF_OURS, "our count"
    if theirs < ours * least:
        return failed(
            f"The server of `{model}` read {theirs:,} tokens of a prompt that has {ours:,} by {by}, so it "
            "cut the prompt, or miscounts. Widen its window, or give its size as `context_window`."
        )
    return PASSED


def _in_the_request(attempt: RecordedAttempt) -> Finding:
    if attempt.context is None:
        return unknown("The context that the strategy gave is not in the home.")
    if attempt.delivered:
        return PASSED
    if not attempt.replied:
        return unknown("The attempt ended before its context was sent.")
    sent, lines = squeezed(attempt.sent), list(filter(None, map(squeezed, attempt.context.splitlines())))
    missing = sum(line not in sent for line in lines)
    how = f"{missing:,} of its {len(lines):,} lines are cut or missing" if missing else "lines moved or went"
    return failed(f"The context did not reach the model whole: {how}. The harness must pass all of it on.")


def _in_the_reply(attempt: RecordedAttempt) -> Finding:
    """Names become IDs by way of the store, so of those only the number is checked."""
    row = attempt.row
    expected, reply = reply_of(row["strategy_answer"] or (), row["task_type"]), row["reply"]
    if expected and row["task_type"] == "ids":
        same = 0 < len(attempt.reply_values) <= len(row["strategy_answer"])
    else:
        same = reply == expected
    return (
        PASSED if same else failed("The reply is booked to the strategy, and is not the answer that it gave.")
    )


def delivery(attempt: RecordedAttempt) -> Finding | None:
    if attempt.row["status"] == "does_not_fit":  # the row says so itself, and counts as not right
        return None
    if attempt.by_strategy:
        return worst([_in_the_reply(attempt), *map(read_whole, attempt.calls)])
    if attempt.played:
        return worst(map(read_whole, attempt.calls))
    if not attempt.answers and not (attempt.replied and attempt.context):
        return None
    return worst([_in_the_request(attempt), *map(read_whole, attempt.calls)])
