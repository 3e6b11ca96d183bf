"""Accuracy against latency, memory, context size and money."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from benchmark_assets.report.answers import Answers, Point
from benchmark_assets.report.charts import SHARES
from benchmark_assets.report.plot import Axis, Look, Mark, Panels, Plot, colour
from benchmark_tasks.suites.variants import base_of

# Past these, names beside the marks would hide them, and the key has to do.
_MOST_LABELS, _LONGEST_LABEL = 8, 16

_ACCURACY = Axis("Accuracy (95% interval)", SHARES)
_COSTS = {
    "median": ("latency", "Median seconds for an answer"),
    "memory": ("memory", "Peak memory in MB"),
    "tokens": ("context size", "Mean context tokens"),
    "usd": ("money", "Mean USD, without preparing"),
}


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(names))}


def _rest(labels: dict[str, str]) -> str:
    return " · ".join(name for axis, name in labels.items() if axis not in ("Strategy", "Device"))


def _mark(point: Point, cost: str, look: Look, label: str) -> Mark:
    labels, group, rate = point
    name = f"{' · '.join(labels.values())}: {rate}"
    return Mark(group[cost], rate.value, look, name, (rate.low, rate.high), label)


def _plot(about: str, cost: str, marks: Sequence[Mark], lines: Sequence[Sequence[Mark]] = ()) -> Plot:
    axis = Axis.over(_COSTS[cost][1], [mark.x for mark in marks])
    return Plot(f"Accuracy against {about}. The tables have the same figures.", axis, _ACCURACY, marks, lines)


def _sweep_chart(name: str, points: Sequence[Point], look: Look) -> Panels:
    """Accuracy against tokens for one strategy's variants, and the key to their numbers.

    A line joins those that differ in nothing but their settings.
    """
    numbers = _numbered(labels["Strategy"] for labels, _, _ in points)
    lines, together = defaultdict(list), defaultdict(list)
    for point in sorted(points, key=lambda point: point[1]["tokens"]):
        labels = point[0]
        mark = _mark(point, "tokens", look, str(numbers[labels["Strategy"]] + 1))
        lines[_rest(labels), labels.get("Device")].append(mark)
        together[mark.x, mark.y].append(mark)
    marks = [
        replace(here[0], label=", ".join(dict.fromkeys(mark.label for mark in here)))
        for here in together.values()
    ]
    key = [(f"{at + 1}: {variant}", look) for variant, at in numbers.items()]
    return Panels(key, [_plot(f"tokens for the variants of {name}", "tokens", marks, list(lines.values()))])


def trade_charts(answers: Answers) -> Iterator[Panels]:
    """Charts accuracy against each cost. Colour is the strategy, size the device and shape the rest.

    A strategy's variants share its colour, and each swept strategy also gets a chart of its own.
    """
    if len(points := answers.timed()) < 2:
        return
    strategies = _numbered(base_of(labels["Strategy"]) for labels, _, _ in points)
    order = _numbered(base_of(labels["Strategy"]) for labels in answers.labels)
    colours = {name: colour(order[name]) for name in strategies}
    devices = _numbered(labels.get("Device", "") for labels in answers.labels)  # in the study's order
    radii = {name: 4 + at * min(2, 6 / len(devices)) for name, at in devices.items()}
    shapes = _numbered(_rest(labels) for labels, _, _ in points)
    labelled = len(points) == len(strategies) <= _MOST_LABELS and max(map(len, strategies)) <= _LONGEST_LABEL

    def mark(point: Point, cost: str) -> Mark:
        labels, strategy = point[0], base_of(point[0]["Strategy"])
        look = Look(colours[strategy], shapes[_rest(labels)], radii[labels.get("Device", "")])
        return _mark(point, cost, look, strategy * labelled)

    plots = []
    for cost, (name, _) in _COSTS.items():
        marks = [mark(point, cost) for point in points if point[1][cost] is not None]
        if any(each.x for each in marks):
            plots.append(_plot(name, cost, marks))
    key = [
        *((name, Look(own)) for name, own in colours.items() if not labelled),
        *((name, Look(shape=at)) for name, at in shapes.items() if name),
        *((name, Look(radius=radius)) for name, radius in radii.items() if name),
    ]
    yield Panels(key, plots)
    for name in strategies:
        own = [
            each for each in points if base_of(each[0]["Strategy"]) == name and each[1]["tokens"] is not None
        ]
        if len({labels["Strategy"] for labels, _, _ in own}) > 1:
            yield _sweep_chart(name, own, Look(colours[name]))
