"""The model that `--model` and `--base-url` mean."""

import re
from pathlib import Path

from pydantic import ValidationError

from benchmark_assets.cli.init.draft import Draft, comment, quoted, setting, short_name
from benchmark_partitions.models import DEFAULT_MODEL, Model
from benchmark_resources.models.endpoints.library import listed, litellm
from benchmark_resources.models.endpoints.prices import tariff_of
from benchmark_resources.models.endpoints.target import target_of
from benchmark_tasks.data.errors import CtxbenchError


def _has_provider(name: str) -> bool:
    provider, slash, _ = name.partition("/")
    # The usual ones spare the seconds that LiteLLM takes to load.
    return bool(slash) and (
        provider in ("openai", "anthropic", "ollama") or provider in litellm().provider_list
    )


def _settings(given: str, base_url: str | None) -> dict[str, str]:
    if base_url:
        return {"litellm": given if _has_provider(given) else f"openai/{given}", "base_url": base_url}
    path = Path(given)
    if path.exists():
        return {"embedded": given}
    if path.suffix.lower() == ".gguf":
        raise CtxbenchError(f"--model {given}: there is no such file. Check the path.")
    if _has_provider(given):
        return {"litellm": given}
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", given):
        return {"embedded": given}
    if provider := listed(given).get("litellm_provider"):
        return {"litellm": f"{provider}/{given}"}
    raise CtxbenchError(
        f"--model {given}: give a LiteLLM name such as ollama/{given}, a GGUF file or a Hugging Face "
        "repository. For your own server, add --base-url."
    )


def model_draft(given: str | None, base_url: str | None) -> tuple[Draft, Model]:
    if base_url and not given:
        raise CtxbenchError("--base-url needs the name that the server knows the model by. Add --model.")
    settings = _settings(given, base_url) if given else {"embedded": DEFAULT_MODEL}
    try:
        model = Model.model_validate(settings)
    except ValidationError as invalid:
        problem = invalid.errors()[0]["msg"].removeprefix("Value error, ")
        raise CtxbenchError(f"--base-url: {problem}.") from None
    name = short_name(Path(given).name.removesuffix(".gguf"), "model") if given else "granite"
    draft = Draft("model" if name == "na" else name)
    draft.lines = [f"{key}: {quoted(value)}" for key, value in settings.items()]
    if model.embedded:
        fetched = "" if Path(model.embedded).exists() else " The first run downloads it from Hugging Face."
        draft.said.append(f"The model is {settings['embedded']}, run on this machine.{fetched}")
        return draft, model
    draft.said.append(f"The model is {model.litellm}" + (f" at {model.base_url}." if base_url else "."))
    if base_url:
        draft.lines.append(setting("# api_key_env: MY_KEY", "the variable, or line of .env, with its key"))
    else:
        draft.lines += comment("The key is read from the provider's usual variable, or from .env.")
    if target_of(model).on_loopback and not (model.litellm or "").endswith("cloud"):
        draft.lines.append(setting("price: free", "if it passes calls on to a paid service, give that price"))
        draft.said.append("Its server is on this machine, so its calls are taken to be free.")
        return draft, Model.model_validate({**settings, "price": "free"})
    try:
        tariff_of(draft.name, model)
    except CtxbenchError as error:
        draft.lines += ["# price: free", "# price: {input: 0.30, output: 1.20}"]
        draft.open.append(str(error))
    return draft, model
