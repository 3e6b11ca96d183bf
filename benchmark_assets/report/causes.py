"""Why attempts were not right."""

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.table import Table, figure

_NOTE = (
    "A wrong reply is retrieval's fault if evidence was missing, or if something was offered for a question "
    "with no answer, or if the strategy gave the reply itself. Otherwise it is the model's. "
    "The fault is unknown for a task that gives no evidence, and for a summary or a total that does not "
    "quote it."
)
_CAUSES = {
    "retrieval": "Retrieval's fault",
    "model": "Model's fault",
    "answered": "Fault unknown",
    "truncated": "Reply cut off",
    "does_not_fit": "Did not fit",
    "error": "Error",
    "budget_stop": "Budget stop",
}
_COUNTED = """count(correct) as scored,
    histogram(if(status = 'answered', coalesce(fault, status), status)) filter (not correct) as causes"""


def causes_table(answers: Answers) -> Table:
    found = answers.results.by(_COUNTED)
    seen = {cause for row in found.values() for cause in row["causes"] or ()}
    figures = {}
    for key, row in found.items() if seen else ():
        counts = row["causes"] or {}
        figures[key] = {
            "Scored": figure(row["scored"]),
            "Not right": figure(sum(counts.values())),
            **{title: figure(counts.get(cause, 0)) for cause, title in _CAUSES.items() if cause in seen},
        }
    return answers.table("Attempts that were not right", figures, _NOTE)
