"""The model that answered is the one asked for."""

from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown, worst
from benchmark_assets.results.audits.model_names import same_model
from benchmark_assets.results.audits.recorded import Call, RecordedAttempt
from benchmark_partitions.models import Model


def answered_as_asked(call: Call, model: Model | None) -> Finding:
    route = (model and model.litellm) or ""
    asked, served = call.sent.get("model") or route, call.row["served_model"]
    if not (asked and served):
        return unknown(f"The server of `{call.row['model']}` did not say which model answered.")
    same = same_model(asked, served)
    if same:
        return PASSED
    if same is None or route.startswith("azure"):  # a deployment's name is its owner's choice
        return unknown(f"`{asked}` may be the server's own label for `{served}`.")
    return failed(
        f"`{asked}` was asked for, and `{served}` answered. If they are one model, ask for it by that name."
    )


def identity(attempt: RecordedAttempt, selector: Model | None) -> Finding | None:
    """Checks which model answered each call. A harness's own account can only count against it."""
    if attempt.account.get("fallback"):
        return failed("The harness says that it fell back to another model.")
    if (named := attempt.account.get("model")) and named != attempt.row["model"]:
        return failed(f"The harness says that `{named}` answered, and not `{attempt.row['model']}`.")
    return worst(
        answered_as_asked(call, attempt.model if call.row["stage"] == "answer" else selector)
        for call in attempt.calls
    )
