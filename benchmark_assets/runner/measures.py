"""An attempt's columns on where it ran, and how fast."""

from collections.abc import Sequence

from benchmark_assets.results.contract import Placement, Speed
from benchmark_resources.devices.hardware import hardware
from benchmark_resources.devices.limiter import OVER_RAM, Limiter
from benchmark_resources.devices.watch import Span
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.endpoints.timing import Phase, Timing
from benchmark_tasks.data.chat import Stopped

# An attempt is warm when the server had at least this share of its first prompt in the cache.
WARM = 0.5

# Of a cell's two models, the row names the one of which less is known.
_SERVERS = ("remote", "named", "embedded")


def placement(limiter: Limiter, endpoint: Endpoint, selector: Endpoint, ending: Stopped) -> Placement:
    device, window = limiter.device, endpoint.window if endpoint.kind else None
    how = {**limiter.how, **({"context_window": "gateway"} if window else {})}
    exceeded = "ram" if OVER_RAM in ending.reason else "context_window"
    return Placement(
        machine=device.machine,
        hardware=hardware(),
        cores_limit=device.cores,
        ram_limit_mb=device.ram,
        context_window=window,
        enforcement="; ".join(f"{limit}: {way}" for limit, way in how.items()) or "no limits",
        model_server=next((kind for kind in _SERVERS if kind in (endpoint.kind, selector.kind)), None),
        exceeded=exceeded if ending.status == "does_not_fit" else None,
    )


def _together(phases: Sequence[Phase | None]) -> tuple[float, float] | tuple[None, None]:
    """Seconds, and tokens a second. A reply of one token has no phase of writing."""
    if not (known := [phase for phase in phases if phase]):
        return None, None
    seconds = sum(phase.seconds for phase in known)
    return seconds, sum(phase.tokens for phase in known) / seconds


def speed(timings: Sequence[Timing | None], span: Span, load_seconds: float | None, alone: bool) -> Speed:
    """`timings` are the answer calls'. If one was replayed, the rest would pass for the whole."""
    known = [timing for timing in timings if timing]
    whole = len(known) == len(timings)
    calls = known if known and whole else [Timing()]
    prefill, decode = _together([each.prefill for each in calls]), _together([each.decode for each in calls])
    cached = calls[0].cached
    return Speed(
        first_token_seconds=calls[0].first_token,
        prefill_seconds=prefill[0],
        decode_seconds=decode[0],
        prefill_tokens_per_second=prefill[1],
        decode_tokens_per_second=decode[1],
        prompt_cache=None if cached is None else "warm" if cached >= WARM else "cold",
        load_seconds=load_seconds or sum(each.loading for each in calls) or None,
        energy_joules=span.joules if alone and whole else None,
        other_cores=span.other_cores,
        busy=span.busy,
    )
