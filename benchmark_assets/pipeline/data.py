"""From a source to the stores: candidate, snapshot, store, and the checks between them."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.stages import group_of, hashes_of, key_of, plainly
from benchmark_assets.results.advice.freshness import noting_build, noting_source
from benchmark_assets.runner.planned import plan_all
from benchmark_assets.runner.upgrade import note_conditions
from benchmark_assets.runner.workload import Workload
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data import drift
from benchmark_tasks.data.errors import some
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sql.schema import SCHEMA
from benchmark_tasks.suites.folder import check_names


class Capturing(dg.Config):
    accept: bool = Field(False, description="Lets the candidate that is held back pass, and fetches nothing.")


def accept_job(name: str) -> Any:
    candidate = key_of(name, "candidate")
    return dg.define_asset_job(
        f"accept_{group_of(name)}",
        dg.AssetSelection.assets(candidate, key_of(name, "snapshot")),
        config=dg.RunConfig(ops={candidate.to_python_identifier(): Capturing(accept=True)}),
        description="Makes a snapshot of the candidate that is held back. For a change that was meant.",
    )


def _provenance(snapshot: Snapshot) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(
        data_version=dg.DataVersion(snapshot.sha256),
        metadata={
            **{name: value for name, value in snapshot.provenance.items() if name != SCHEMA},
            "source": snapshot.source,
            "captured_at": snapshot.captured_at,
            "sha256": snapshot.sha256,
            "dagster/row_count": snapshot.size,
            "counts": dict(snapshot.counts),
        },
    )


def data_assets(experiment: Experiment, name: str) -> list[dg.AssetsDefinition]:
    suite, folder, group = experiment.study.suites[name], experiment.home.suite(name), group_of(name)

    @dg.asset(key=key_of(name, "candidate"), group_name=group)
    def candidate(config: Capturing) -> dg.MaterializeResult[Any]:
        """What the source holds now, one row per record. Nothing reads it until its checks pass."""
        with plainly():
            experiment.home.create()
            if config.accept:
                return _provenance(folder.accept(suite))
            with noting_source(experiment, name):
                return _provenance(folder.capture(suite))

    @dg.multi_asset_check(
        name=f"{group}_candidate_checks",
        specs=[dg.AssetCheckSpec(check, asset=candidate.key, blocking=True) for check in check_names(suite)],
        can_subset=True,
    )
    def candidate_checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        with plainly():
            problems = folder.problems(suite, folder.required_candidate(suite))
        failed = [check for check, problem in problems.items() if problem]
        if failed and set(failed) <= set(drift.CHECKS):
            cure = (
                f"If that was meant, run `ctxbench refresh --accept --only suite={name}`, "
                f"or launch the job `accept_{group}` in the UI."
            )
            problems = {**problems, failed[-1]: f"{problems[failed[-1]]} {cure}"}
        for check, problem in problems.items():
            if dg.AssetCheckKey(candidate.key, check) in context.selected_asset_check_keys:
                yield dg.AssetCheckResult(check_name=check, passed=not problem, description=problem)

    @dg.asset(key=key_of(name, "snapshot"), group_name=group, deps=[candidate])
    def snapshot() -> dg.MaterializeResult[Any]:
        """The last candidate that passed, one row per real record."""
        with plainly():
            return _provenance(folder.promote(suite))

    @dg.asset(key=key_of(name, "store"), group_name=group, deps=[snapshot])
    def store(ledger: dg.ResourceParam[Ledger]) -> dg.MaterializeResult[Any]:
        """The snapshot padded to each scale, one row per record, and the tasks that serve every scale."""
        with plainly(), noting_build(experiment, name):
            note_conditions(experiment.home, ledger)
            manifest = folder.build(suite, experiment.study.seed)
            work = Workload(experiment, name, ledger)
            plan_all(work)
            experiment.remember()
        hashes = [[entry.name, entry.scale, entry.sha256] for entry in manifest.stores]
        return dg.MaterializeResult(
            data_version=dg.DataVersion(digest([hashes, manifest.tasks_sha256])),
            metadata={
                "seed": manifest.seed,
                "scales": ", ".join(dict.fromkeys(str(entry.scale) for entry in manifest.stores)),
                **hashes_of(manifest),
                "tasks": len(work.tasks),
                "warnings": list(manifest.warnings),
            },
        )

    @dg.asset_check(asset=store, blocking=True)
    def answers_hold() -> dg.AssetCheckResult:
        """Works out every answer again from every store, with code apart from the generator's."""
        with plainly():
            manifest = folder.manifest()
            tasks = folder.tasks(manifest)
            wrong = [
                f"{problem} (at {entry.scale:,} records)"
                for entry in manifest.stores
                for problem in suite.verify(
                    folder.store(entry), [task for task in tasks if task.store == entry.name]
                )
            ]
        description = f"The stores do not bear out these tasks: {some(wrong)}" if wrong else None
        return dg.AssetCheckResult(passed=not wrong, description=description)

    return [candidate, candidate_checks, snapshot, store, answers_hold]
