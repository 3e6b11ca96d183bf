"""Accuracy against latency and against memory."""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from benchmark_assets.report.charts import COLOURS, as_url
from benchmark_assets.report.devices import Devices
from benchmark_assets.report.groups import place

_SHAPES = "os^Dv<>ph*"
_AXES = {"median": "Median seconds for an answer", "memory": "Peak memory in MB"}


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(names))}


def _rest(labels: dict[str, str]) -> str:
    return " · ".join(name for axis, name in labels.items() if axis not in ("Strategy", "Device"))


def device_chart(devices: Devices) -> str:
    """Colour is the strategy, size the device and shape the rest. Equal results show as nested marks."""
    points = devices.timed
    strategies = _numbered(labels["Strategy"] for labels, _ in points)
    sizes = _numbered(labels.get("Device", "") for labels in devices.answers.labels)  # in the study's order
    shapes = _numbered(_rest(labels) for labels, _ in points)

    def look(
        strategy: int | None = None, shape: int = 0, size: int = 0, fill: str = "none"
    ) -> dict[str, Any]:
        return {
            "color": "#565E68" if strategy is None else COLOURS[(strategy + 1) % len(COLOURS)],
            "marker": _SHAPES[shape % len(_SHAPES)],
            "markersize": 6 + size * min(4, 14 / len(sizes)),
            "markeredgewidth": 1.4,
            "fillstyle": fill,
            "linestyle": "none",
        }

    keys = [
        *(Line2D([], [], label=name, **look(at, fill="full")) for name, at in strategies.items()),
        *(Line2D([], [], label=name, **look(shape=at)) for name, at in shapes.items() if name),
        *(Line2D([], [], label=name, **look(size=at)) for name, at in sizes.items() if name),
    ]
    figure = Figure(figsize=(10, max(4, 0.3 * len(keys))), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (column, title) in zip(panels, _AXES.items(), strict=True):
        for labels, group in points:
            rate = devices.answers.scores[place(group)].rate
            assert rate
            at = strategies[labels["Strategy"]], shapes[_rest(labels)], sizes[labels.get("Device", "")]
            axes.vlines(group[column], rate.low, rate.high, color=look(*at)["color"], alpha=0.25)
            axes.plot(group[column], rate.value, clip_on=False, in_layout=False, **look(*at))
        axes.set(xlabel=title, ylim=(0, 1))
        axes.grid(alpha=0.25)
    times = [group["median"] for _, group in points]
    if 0 < 10 * min(times) < max(times):
        panels[0].set_xscale("log")
        panels[0].xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panels[0].xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        panels[0].xaxis.set_minor_formatter(NullFormatter())
    else:
        panels[0].set_xlim(0, 1.1 * max(*times, 0.001))
    panels[1].set_xlim(0, 1.1 * max(group["memory"] for _, group in points))
    panels[0].set_ylabel("Accuracy, with its 95% interval")
    figure.legend(handles=keys, loc="outside right upper", frameon=False, labelspacing=0.9)
    return as_url(figure)
