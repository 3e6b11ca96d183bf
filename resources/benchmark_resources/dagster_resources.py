"""The outside world as Dagster resources, for the command line and the UI alike.

Their settings start from the study's, and a run may change those that have no bearing on a reply. None holds
a secret: a key is given by the name of its variable.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import ValidationError

from benchmark_partitions.models import Model
from benchmark_partitions.study import Study
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.langfuse_tracer import PUBLIC_KEY, SECRET_KEY, open_tracer
from benchmark_resources.tracing.protocol import Tracer

_MEANINGS = {
    "cap_usd": "The most that the home may have spent, in all. It can be lowered here, but not raised.",
    "api_key_env": "The name of the variable that holds its key.",
    "timeout": "The seconds that a call may take.",
    "concurrency": "The calls that may be in flight at once.",
    "enabled": "Whether to send traces, if there is an address and both keys.",
    "base_url": "Langfuse's address. Empty for LANGFUSE_BASE_URL.",
    "public_key_env": "The name of the variable that holds the public key.",
    "secret_key_env": "The name of the variable that holds the secret key.",
}


def settings_of(study: Study) -> dict[str, dict[str, Any]]:
    """What each resource's config is, unless a run says otherwise."""
    endpoints = {
        name: {"timeout": float(model.timeout)}
        | (
            {}
            if model.embedded
            else {"concurrency": model.concurrency, "api_key_env": model.api_key_env or ""}
        )
        for name, model in study.models.items()
    }
    keys = {"public_key_env": PUBLIC_KEY, "secret_key_env": SECRET_KEY}
    return {
        "endpoints": endpoints,
        "ledger": {"cap_usd": float(study.budget.usd)},
        "langfuse": {"enabled": True, "base_url": "", **keys},
    }


def _schema(defaults: Mapping[str, Any]) -> dict[str, dg.Field]:
    return {
        name: dg.Field(_schema(value))
        if isinstance(value, dict)
        else dg.Field(type(value), default_value=value, description=_MEANINGS[name])
        for name, value in defaults.items()
    }


def _configured(name: str, model: Model, given: Mapping[str, Any]) -> Model:
    given = {key: None if value == "" else value for key, value in given.items()}
    try:
        Model.model_validate({"litellm": name, **given})
    except ValidationError as error:  # its own text would repeat the value, which may be a key
        fault = error.errors()[0]
        raise dg.Failure(f"The endpoint `{name}`, `{fault['loc'][0]}`: {fault['msg']}.") from None
    return model.model_copy(update=given)


def _endpoints(study: Study) -> dg.ResourceDefinition:
    listed = (
        f"`{name}` is `{model.embedded}`, embedded."
        if model.embedded
        else f"`{name}` is `{model.litellm}`, at {model.base_url or 'its provider'}."
        for name, model in study.models.items()
    )

    @dg.resource(
        config_schema=_schema(settings_of(study)["endpoints"]),
        description=" ".join(
            [*listed, "A model and its address are part of a result, so the study sets them."]
        ),
    )
    def endpoints(context: dg.InitResourceContext) -> Mapping[str, Model]:
        given = context.resource_config
        named = {name: _configured(name, model, given[name]) for name, model in study.models.items()}
        return {**study.every_model, **named}

    return endpoints


def outside_world(study: Study, ledger_folder: Path) -> Mapping[str, dg.ResourceDefinition]:
    defaults = settings_of(study)

    @dg.resource(description="Writes progress to the run's log.")
    def progress(context: dg.InitResourceContext) -> Progress:
        assert context.log
        return Progress(context.log.info)

    @dg.resource(
        config_schema=_schema(defaults["ledger"]),
        description=f"The home's record of calls, money and attempts, in `{ledger_folder}`.",
    )
    def ledger(context: dg.InitResourceContext) -> Iterator[Ledger]:
        cap, most = context.resource_config["cap_usd"], study.budget.usd
        if not 0 <= cap <= float(most):
            raise dg.Failure(f"Give a `cap_usd` from 0 to {most}, or raise `budget.usd` in the study.")
        with closing(Ledger(ledger_folder, most if cap == float(most) else Decimal(str(cap)))) as opened:
            yield opened

    @dg.resource(
        description="Makes and records every call to the endpoints.",
        required_resource_keys={"endpoints", "ledger", "progress"},
    )
    def gateway(context: dg.InitResourceContext) -> Iterator[Gateway]:
        given = context.resources
        with closing(Gateway(given.ledger, given.endpoints, given.progress.say)) as opened:
            yield opened

    @dg.resource(
        config_schema=_schema(defaults["langfuse"]),
        description="Sends each attempt as a trace. It is off until it has an address and both keys.",
        required_resource_keys={"progress"},
    )
    def langfuse(context: dg.InitResourceContext) -> Iterator[Tracer]:
        given, say = dict(context.resource_config), context.resources.progress.say
        enabled = given.pop("enabled")
        with closing(open_tracer(say, **given) if enabled else Tracer()) as tracer:
            yield tracer

    own = {"progress": progress, "ledger": ledger, "gateway": gateway, "langfuse": langfuse}
    return {"endpoints": _endpoints(study), **own}
