"""Accuracy against latency, memory, context size and money."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from benchmark_assets.report.answers import Answers, Point
from benchmark_assets.report.charts import COLOURS, Image, as_url, legend, panel
from benchmark_tasks.suites.variants import base_of

_SHAPES = "os^Dv<>ph*"
_AXES = {
    "median": ("latency", "Median seconds for an answer"),
    "memory": ("memory", "Peak memory in MB"),
    "tokens": ("context size", "Mean context tokens"),
    "usd": ("money", "Mean USD, without preparing"),
}


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(names))}


def _rest(labels: dict[str, str]) -> str:
    return " · ".join(name for axis, name in labels.items() if axis not in ("Strategy", "Device"))


def _against(axes: Axes, cost: str, values: Sequence[float]) -> None:
    """Sets up the axes for accuracy against a cost, on a log scale if its values are far apart."""
    axes.set(xlabel=_AXES[cost][1], ylabel="Accuracy (95% interval)", ylim=(0, 1))
    axes.grid(alpha=0.25)
    if 0 < 10 * min(values) < max(values):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if max(values) < 1000 * min(values) else (1,)))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, 1.1 * max(values))
        axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))


def _sweep_chart(name: str, points: Sequence[Point], colour: str) -> Iterator[Image]:
    """Accuracy against tokens for one strategy's variants, and the key to their numbers.

    A line joins those that differ in nothing but their settings.
    """
    numbers = _numbered(labels["Strategy"] for labels, _, _ in points)
    lines, marks = defaultdict(list), defaultdict(list)
    figure, axes = panel()
    for labels, group, rate in points:
        axes.vlines(group["tokens"], rate.low, rate.high, color=colour, alpha=0.25)
        lines[_rest(labels), labels.get("Device")].append(point := (group["tokens"], rate.value))
        marks[point].append(str(numbers[labels["Strategy"]] + 1))
    for line in lines.values():
        axes.plot(*zip(*sorted(line), strict=True), color=colour, marker="o", linewidth=1, clip_on=False)
    for point, here in marks.items():
        axes.annotate(", ".join(dict.fromkeys(here)), point, xytext=(4, 5), textcoords="offset points")
    axes.set_title(name, loc="left")
    _against(axes, "tokens", [max(1, tokens) for tokens, _ in marks])
    yield (
        f"Accuracy against tokens for the variants of {name}. The tables have the same figures.",
        as_url(figure),
    )
    settings = (
        f"{at + 1}: {', '.join(variant.split('+')[1:]) or 'defaults'}" for variant, at in numbers.items()
    )
    yield legend([Line2D([], [], label=label, color=colour, marker="o") for label in settings])


def trade_charts(answers: Answers) -> Iterator[Image]:
    """Charts accuracy against each cost. Colour is the strategy, size the device and shape the rest.

    A strategy's variants share its colour, and each swept strategy also gets a chart of its own.
    """
    if len(points := answers.timed()) < 2:
        return
    strategies = _numbered(base_of(labels["Strategy"]) for labels, _, _ in points)
    sizes = _numbered(labels.get("Device", "") for labels in answers.labels)  # in the study's order
    shapes = _numbered(_rest(labels) for labels, _, _ in points)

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

    for column, (name, _) in _AXES.items():
        known = [(labels, group, rate) for labels, group, rate in points if group[column] is not None]
        if not any(values := [group[column] for _, group, _ in known]):
            continue
        figure, axes = panel()
        for labels, group, rate in known:
            strategy = strategies[base_of(labels["Strategy"])]
            at = strategy, shapes[_rest(labels)], sizes[labels.get("Device", "")]
            axes.vlines(group[column], rate.low, rate.high, color=look(*at)["color"], alpha=0.25)
            axes.plot(group[column], rate.value, clip_on=False, **look(*at))
        _against(axes, column, values)
        yield f"Accuracy against {name}. The tables have the same figures.", as_url(figure)
    yield legend(
        [
            *(Line2D([], [], label=name, **look(at, fill="full")) for name, at in strategies.items()),
            *(Line2D([], [], label=name, **look(shape=at)) for name, at in shapes.items() if name),
            *(Line2D([], [], label=name, **look(size=at)) for name, at in sizes.items() if name),
        ]
    )
    for name, number in strategies.items():
        own = [
            each for each in points if base_of(each[0]["Strategy"]) == name and each[1]["tokens"] is not None
        ]
        if len({labels["Strategy"] for labels, _, _ in own}) > 1:
            yield from _sweep_chart(name, own, look(number)["color"])
