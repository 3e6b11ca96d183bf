"""Why a call gave no reply, what to do next, and whether it may have been billed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx

from benchmark_resources.models.endpoints.http_client import Exchange

LONGEST_WAIT = 900

# passing: worth another try. unreachable, rejected: fatal unless the model has answered before.
# filtered: this prompt only. no_schema: send it again without one. no_room: again, with room to think.
Kind = Literal["passing", "unreachable", "fatal", "rejected", "filtered", "too_long", "no_schema", "no_room"]

_TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt is too long|input length exceeds|too many tokens", re.I
)
_FILTERED = re.compile(r"content.(policy|filter|management)|moderation|flagged", re.I)
_SCHEMA = re.compile(
    r"response.format|schema|grammar|structured.output|output.(format|config)|tool.choice", re.I
)
_NO_CREDIT = re.compile(r"insufficient.quota|credit.balance|spend.limit|API usage limits", re.I)
_FOR_PROGRAMMERS = re.compile(r"Traceback|To drop (unsupported|these)|Pass in the LLM provider")
_NO_TEMPERATURE = "Set `temperature: default` for this model."
_CURES = {
    401: "Check the key in the variable that `api_key_env` names, or in the provider's usual one.",
    402: "Add credit to the account.",
    403: "Check that the key may use this model.",
    404: "Check the model's name and `base_url`. An OpenAI-style address usually ends in /v1.",
}


@dataclass(frozen=True)
class Failure:
    kind: Kind
    message: str
    maybe_billed: bool = False
    retry_after: float | None = None

    @property
    def blames_temperature(self) -> bool:
        return self.kind in ("rejected", "no_schema") and _NO_TEMPERATURE in self.message


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,12}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError, TypeError):
        when = parsedate_to_datetime(value)
        return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None


def _detail(exchange: Exchange, error: Exception | None) -> str:
    said = exchange.error
    said = said.get("message", said) if isinstance(said, dict) else said
    text = _FOR_PROGRAMMERS.split(str(said or exchange.received or error or ""))[0]
    return re.sub(r"^(litellm\.\w+: )+", "", " ".join(text.split())).rstrip(".")


def _cure(detail: str) -> str:
    if "temperature" in detail.casefold():
        return _NO_TEMPERATURE
    if re.search(r"reasoning.effort|thinking", detail, re.I):
        return "Give this model another `thinking`, or none, and leave `max_output` at its default."
    if "Provider NOT provided" in detail:
        return "Write `litellm` as provider/model, such as openai/my-model."
    return "Check the model's settings in the study."


def _of_status(status: int, detail: str, exchange: Exchange, had_schema: bool) -> Failure:
    said = f"{exchange.received or ''} {detail}"
    message = f"The endpoint said {status}: {detail}." if exchange.status else f"{detail}."
    wait = _retry_after(exchange.headers)
    if _NO_CREDIT.search(said):
        return Failure("fatal", f"{message} {_CURES[402]}")
    if status in (408, 409, 429) or status >= 500:
        if wait and wait > LONGEST_WAIT:
            return Failure("fatal", f"{message} It asks for a wait of {wait:,.0f} s. Run again after that.")
        # These turn a request away. After any other status, the model may have worked.
        return Failure("passing", message, status not in (409, 429, 503, 529), wait)
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(said)):
        return Failure("too_long", message)
    if status in (400, 403, 422) and _FILTERED.search(said):
        return Failure("filtered", message)
    if status in (400, 422):
        kind: Kind = "no_schema" if had_schema and _SCHEMA.search(said) else "rejected"
        return Failure(kind, f"{message} {_cure(detail)}")
    if status == 404 and re.fullmatch(r"model '.*' not found", detail):
        return Failure("fatal", f"{message} Check its name against `ollama list`, or pull it.")
    return Failure("fatal", f"{message} {_CURES.get(status, _CURES[404])}")


def failure_of(exchange: Exchange, error: Exception | None, address: str, had_schema: bool) -> Failure:
    broke = exchange.broke
    if isinstance(broke, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return Failure(
            "unreachable", f"Cannot reach {address} ({broke}). Start the server, or check `base_url`."
        )
    if isinstance(broke, httpx.LocalProtocolError):  # its text would quote the header
        return Failure("fatal", "The key or a header holds characters that cannot be sent. Correct it.")
    if isinstance(broke, httpx.TimeoutException):
        return Failure("passing", "No whole reply came in time. If the model is slow, raise `timeout`.", True)
    if broke:
        return Failure("passing", f"The connection broke ({broke}).", True)
    detail = _detail(exchange, error)
    if exchange.status is None:
        # LiteLLM refused the settings, or used a provider's own client. It calls its own faults 500.
        status = getattr(error, "status_code", 500)
        if status == 500 and type(error).__name__ != "InternalServerError":
            return Failure("fatal", f"{detail}. {_cure(detail)}")
        return _of_status(status, detail, exchange, had_schema)
    if exchange.status >= 300:
        return _of_status(exchange.status, detail, exchange, had_schema)
    code = exchange.error.get("code") if isinstance(exchange.error, dict) else None
    if isinstance(code, int) and 400 <= code < 600:  # the status was sent before the fault arose
        return replace(_of_status(code, detail, exchange, had_schema), maybe_billed=True)
    if (exchange.received or "").lstrip().startswith("<"):
        return Failure("rejected", f"{address} sent a web page, not a reply. Check `base_url`.", True)
    return Failure("passing", f"The reply was broken or cut short: {detail or 'it was empty'}.", True)
