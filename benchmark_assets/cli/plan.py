"""`ctxbench plan`: what a run would send and cost."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmark_assets.cli.homes import say_study
from benchmark_assets.cli.terminal import say, show
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.scope import Scope
from benchmark_assets.report.table import Table, dollars, figure
from benchmark_assets.results.calls import export_calls
from benchmark_assets.runner.estimate import Estimate, add_calibration, estimate, probe
from benchmark_assets.runner.fresh import fresh_since
from benchmark_assets.runner.rehearsal import ALIKE
from benchmark_assets.runner.upgrade import note_conditions
from benchmark_assets.runner.workload import Run, Workload
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import NANO
from benchmark_resources.models.gateway import Gateway
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.files import replacing


def _workload(experiment: Experiment, name: str, ledger: Ledger, aside: Home, run: Run) -> Workload:
    """Built aside, so that planning another study leaves the home's results as they are."""
    suite, folder = experiment.study.suites[name], aside.suite(name)
    if (frozen := experiment.home.suite(name).path / "allowances.json").exists():
        with replacing(folder.path / frozen.name) as draft:
            draft.write_bytes(frozen.read_bytes())
    for warning in folder.build_aside(experiment.home.suite(name), suite, experiment.study.seed).warnings:
        say(f"Warning: {warning}")
    return Workload(experiment, name, ledger, folder, run)


def _table(estimates: Sequence[Estimate]) -> Table:
    def figures(counted: Sequence[Estimate]) -> dict[str, str]:
        not_sent = sum(each.not_sent for each in counted)
        return {
            "Attempts": figure(sum(each.attempts for each in counted)),
            "Calls": figure(sum(each.calls for each in counted)),
            "Not sent": figure(not_sent) if not_sent else "",
            "Prompt tokens": figure(sum(each.prompt_tokens for each in counted)),
            "Reply tokens": figure(sum(each.reply_tokens for each in counted)),
            "Worst USD": dollars(sum(each.worst for each in counted) / NANO),
        }

    rows = [({"Cell": f"{each.suite}/{each.cell.key}"}, figures([each])) for each in estimates]
    return Table.of("Plan", [*rows, ({"Cell": "Total"}, figures(estimates))])


def _building(estimates: Sequence[Estimate]) -> Table:
    def between(least: str, most: str) -> str:
        return most if least == most else f"{least} to {most}"

    def figures(each: Estimate) -> dict[str, str]:
        brief, whole = each.brief_building, each.building
        return {
            "Stores": figure(each.builds),
            "Calls": between(figure(brief.calls), figure(whole.calls)),
            "Prompt tokens": between(figure(brief.prompt_tokens), figure(whole.prompt_tokens)),
            "USD": between(dollars(brief.cost / NANO), dollars(whole.cost / NANO)) if whole.cost else "",
        }

    built = (each for each in estimates if each.building.calls)
    return Table.of(
        "Of which building",
        (({"Strategy": f"{each.suite}/{each.cell.strategy}"}, figures(each)) for each in built),
    )


def _remarks(estimates: Sequence[Estimate]) -> Iterator[str]:
    if any(each.building.calls for each in estimates):
        yield (
            "Building is done once for a store. Its USD are by our count of tokens, with full-length replies "
            "and no cache discount."
        )
    if any(each.building != each.brief_building for each in estimates):
        yield "A range runs from a writer that needs one call a conversation to one that takes every step."
    if any(each.by_allowance for each in estimates):
        yield (
            "An agent in a repository is counted as if it used its whole token allowance, in the shortest "
            "steps and at four bytes a token."
        )
    if any(each.stood_in for each in estimates):
        yield (
            f"There are many large stores. Those within {1 - ALIKE:.0%} of each other in size were counted "
            "as the largest of them, with a full context budget."
        )


def _against_the_cap(estimates: Sequence[Estimate], ledger: Ledger) -> str:
    worst, left = sum(each.worst for each in estimates), max(0, ledger.calls.cap - ledger.calls.spent())
    verdict = (
        "The worst case fits." if worst <= left else "The run may stop at the cap. `budget.usd` sets it."
    )
    return (
        "Calls are those still to make, and a prompt that does not fit its window is not sent. The worst "
        "case is what would be reserved, at list prices: a token for each byte of a prompt plus 1,024, no "
        "cache discount, full-length replies and no retries. A selector's calls are counted as if it wrote "
        "at full length and filled the context budget.\n"
        f"{dollars(left / NANO)} USD is left under the cap. {verdict}"
    )


def _probed(work: Workload, gateway: Gateway, model: str, estimates: Sequence[Estimate]) -> bool:
    try:
        seconds = probe(work, gateway, model, [each for each in estimates if each.cell.model == model])
    except Stopped as stopped:
        say(f"Error: the probe of {model} failed. {gateway.redact(stopped.reason)}")
        return False
    taken = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:,.0f} min"
    print(f"{model} answered. Going by that one call, its calls would take about {taken}.")
    return True


def plan(experiment: Experiment, scope: Scope, probing: bool, fresh: bool = False) -> bool:
    study = experiment.study
    experiment.load_keys()
    scope.check_prices()
    say_study(experiment)
    with tempfile.TemporaryDirectory() as folder:
        aside = Home(Path(folder))
        if probing:
            experiment.home.create()
        elif not experiment.home.exists():
            experiment = replace(experiment, home=aside)
        with closing(Ledger(experiment.home.ledger, study.budget.usd)) as ledger:
            note_conditions(experiment.home, ledger)
            run = Run(fresh_since=fresh_since(experiment.home) if fresh else "")
            works = [_workload(experiment, name, ledger, aside, run) for name in scope.suites()]
            estimates = [
                estimate(work, cell, ledger, scope.limit, scope.retry_failed, aside.path / "rehearsed")
                for work in works
                for cell in scope.cells(work.name)
            ]
            judged = {work.name: work for work in works if work.has_open_tasks(scope.limit)}
            if first := next((each for each in estimates if each.suite in judged), None):
                add_calibration(judged[first.suite], first, ledger)
            show(_table(estimates))
            if (building := _building(estimates)).rows:
                show(building)
            print("", *_remarks(estimates), _against_the_cap(estimates, ledger), sep="\n")
            for each in (problems := [each for each in estimates if each.problem]):
                say(f"Error in {each.cell.key}: {each.problem}")
            if not probing:
                return not problems
            gateway = Gateway(ledger, study.every_model, say)
            answered = [_probed(works[0], gateway, model, estimates) for model in scope.called_models()]
            export_calls(ledger, experiment.home)
            return all(answered) and not problems
