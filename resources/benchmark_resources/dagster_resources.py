"""The outside world as Dagster resources. The command line passes its own instances of the same things."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import dagster as dg

from benchmark_partitions.study import Study
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.langfuse_tracer import open_tracer
from benchmark_resources.tracing.protocol import Tracer


def outside_world(study: Study, ledger_folder: Path) -> Mapping[str, dg.ResourceDefinition]:
    @dg.resource(description="Writes progress to the run's log.")
    def progress(context: dg.InitResourceContext) -> Progress:
        assert context.log
        return Progress(context.log.info)

    @dg.resource(description="The home's record of calls, money and attempts.")
    def ledger() -> Iterator[Ledger]:
        with closing(Ledger(ledger_folder, study.budget.usd)) as opened:
            yield opened

    @dg.resource(
        description="Makes and records every model call.", required_resource_keys={"ledger", "progress"}
    )
    def gateway(context: dg.InitResourceContext) -> Gateway:
        return Gateway(context.resources.ledger, study.every_model, context.resources.progress.say)

    @dg.resource(
        description="Off until the LANGFUSE_* variables are set.", required_resource_keys={"progress"}
    )
    def langfuse(context: dg.InitResourceContext) -> Iterator[Tracer]:
        with closing(open_tracer(context.resources.progress.say)) as tracer:
            yield tracer

    return {"progress": progress, "ledger": ledger, "gateway": gateway, "langfuse": langfuse}
