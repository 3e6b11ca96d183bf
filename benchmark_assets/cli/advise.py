"""`ctxbench advise`: a pick for each suite, in words or as JSON."""

import json
from typing import Any

from benchmark_assets.cli.homes import measured
from benchmark_assets.cli.terminal import printable, show
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.home.folder import Home
from benchmark_assets.report.advice import AdviceText
from benchmark_assets.report.snippet import snippet
from benchmark_assets.results.advice.advice import Advice, Criteria, advise
from benchmark_assets.results.advice.choice import Rival
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.views import results_of


def _accuracy(outcomes: Outcomes, cell: str | None) -> dict[str, Any]:
    found = outcomes.accuracy(cell) if cell else None
    return {
        "tasks": outcomes.tasks(cell) if cell else None,
        "accuracy": found and found.value,
        "accuracy_interval": found and [found.low, found.high],
    }


def _figures(advice: Advice, cell: str | None) -> dict[str, Any]:
    cost = advice.costs[cell] if cell else None
    return {
        **_accuracy(advice.choice.outcomes if advice.choice else advice.outcomes, cell),
        "usd": cost and cost.usd,
        "seconds": cost and cost.seconds,
        "latency": cost and cost.latency,
        "peak_rss_mb": cost and cost.ram,
    }


def _rival(advice: Advice, rival: Rival) -> dict[str, Any]:
    return {
        "cell": rival.cell,
        **_figures(advice, rival.cell),
        "difference": rival.difference.value,
        "difference_interval": [rival.difference.low, rival.difference.high],
        "verdict": rival.verdict,
        "tasks_to_settle": rival.tasks_to_rule_out,
    }


def _as_json(experiment: Experiment, advice: Advice) -> dict[str, Any]:
    choice, words = advice.choice, AdviceText(advice)
    return {
        "suite": advice.suite,
        "stale": list(advice.stale),
        "pick": choice and choice.pick,
        "strategy": advice.picked and advice.picked.target,
        "settings": advice.picked and dict(advice.picked.settings),
        "context_budget": advice.picked and advice.picked.context_budget,
        "confidence": words.confidence,
        "doubts": advice.doubts(choice) if choice else [],
        "reason": " ".join(filter(None, [words.stale, *words.sentences])),
        "brought_tasks": choice and choice.outcomes.brought_tasks(choice.pick),
        **_figures(advice, choice.pick if choice else None),
        "runner_up": choice and choice.runner_up,
        "limited_by": advice.limited_by,
        "tasks_to_be_sure": choice and choice.tasks_to_be_sure,
        "binding": list(advice.binding),
        "python": choice and snippet(experiment, advice.suite, choice.pick),
        "rivals": [_rival(advice, rival) for rival in (choice.rivals if choice else ())],
        "left_out": dict(advice.left_out),
        "over_budget": list(advice.over_budget),
        "behaviours": [
            {
                "behaviour": name,
                "pick": own.pick,
                "confidence": advice.confidence_of(own),
                **_accuracy(own.outcomes, own.pick),
            }
            for name, own in advice.behaviours.items()
        ],
    }


def _tell(experiment: Experiment, advice: Advice) -> None:
    choice, words = advice.choice, AdviceText(advice)
    if words.stale:
        print(printable(f"\n{advice.suite}: {words.stale}"))
    print(printable(f"\n{advice.suite}: {words.line}"))
    if choice:
        print(f"Cell {choice.pick}")
    if words.settings:
        print(printable(f"Settings: {words.settings}"))
    print(printable("\n".join(["", *words.sentences])))
    if not choice:
        return
    for table in (words.rivals(), words.behaviours()):
        if table.rows:
            show(table)
    if words.left_out:
        print(printable(f"\nLeft out: {words.left_out}."))
    lines = snippet(experiment, advice.suite, choice.pick)
    print(
        printable(f"\nUse it from Python as follows, or make a package with `ctxbench export`.\n\n{lines}")
        if lines
        else "\nThis pick runs only in a study, so it has no lines of Python."
    )


def give_advice(home: Home, criteria: Criteria, as_json: bool) -> None:
    experiment = measured(home)
    with results_of(home) as connection:
        advice = [advise(experiment, connection, suite, criteria) for suite in experiment.study.suites]
    if as_json:
        print(json.dumps([_as_json(experiment, each) for each in advice], indent=2))
        return
    for each in advice:
        _tell(experiment, each)
