"""The report's charts, as SVG data URLs."""

import base64
import io
from collections.abc import Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import Group, place
from benchmark_assets.report.table import figure as written

# Okabe and Ito's colours, which stay apart under colour blindness. Markers differ too.
COLOURS = ("#767676", "#E69F00", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "xs^oDv*P+"


def as_url(figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def accuracy_chart(answers: Answers) -> str:
    scores = [answers.scores[place(group)] for group in answers.groups]
    figure = Figure(figsize=(10, 0.8 + 0.3 * len(scores)), layout="constrained")
    axes = figure.subplots()
    for row, score in enumerate(scores):
        band, dot = ("#D0D0D0", "#767676") if score.unreliable else ("#9DC3E0", "#0072B2")
        if score.rate:
            axes.hlines(row, score.rate.low, score.rate.high, color=band, lw=6)
            axes.plot(score.rate.value, row, "o", color=dot, clip_on=False, zorder=3)
        remarks = [
            f"judge {score.judge}" * bool(score.judge),
            f"{score.unscored:,} unscored" * bool(score.unscored),
        ]
        axes.text(1.02, row, ", ".join(filter(None, remarks)), va="center", color="#565E68")
    axes.set_yticks(range(len(scores)), [" · ".join(labels.values()) for labels in answers.labels])
    axes.set(xlim=(0, 1), ylim=(len(scores) - 0.5, -0.5), xlabel="Accuracy, with its 95% interval")
    axes.grid(axis="x", alpha=0.25)
    return as_url(figure)


def _against_scale(axes: Axes, groups: Sequence[Group], column: str) -> None:
    strategies = dict.fromkeys(group["key"] for group in groups)
    for at, (strategy, colour, marker) in enumerate(zip(strategies, cycle(COLOURS), cycle(_MARKERS))):
        points = [group for group in groups if group["key"] == strategy and group[column] is not None]
        axes.plot(
            [group["scale"] for group in points],
            [group[column] for group in points],
            label=strategy,
            color=colour,
            marker=marker,
            fillstyle="none",
            markersize=5 + 2 * (at % 4),  # equal results stay visible, one around the other
            clip_on=False,
            in_layout=False,
        )
    scales = sorted({group["scale"] for group in groups})
    if column == "tokens":
        axes.set_yscale("symlog", linthresh=10, linscale=0.5)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xscale("log")
    axes.set_xticks(scales, [f"{scale:,}" for scale in scales])
    axes.minorticks_off()
    axes.set_ylim(0, None if column == "tokens" else 1.05)
    axes.grid(alpha=0.25)


def _at_one_scale(axes: Axes, groups: Sequence[Group], column: str) -> None:
    values = [group[column] for group in groups]
    bars = axes.barh([group["key"] for group in groups], [value or 0 for value in values], color="#9DC3E0")
    axes.bar_label(bars, [written(value, 0 if column == "tokens" else 2) for value in values], padding=3)
    axes.set_xlim(0, 1.25 * max(1, *(value or 0 for value in values)))
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)


def retrieval_chart(groups: Sequence[Group], unit: str) -> str:
    wordings = list(dict.fromkeys(group["wording"] for group in groups))
    scaled = len({group["scale"] for group in groups}) > 1
    height = max(0.6 + 0.27 * len({group["key"] for group in groups}), 3.2 if scaled else 0)
    figure = Figure(figsize=(10, height * len(wordings)), layout="constrained")
    panels = figure.subplots(len(wordings), 3, squeeze=False)
    for wording, row in zip(wordings, panels, strict=True):
        alike = [group for group in groups if group["wording"] == wording]
        for axes, column in zip(row, ("tokens", "recall", "precision"), strict=True):
            axes.set_title(column.title() + f", {wording}" * (len(wordings) > 1), loc="left")
            if scaled:
                _against_scale(axes, alike, column)
                axes.set_xlabel(f"{unit.capitalize()} in the store")
            else:
                _at_one_scale(axes, alike, column)
    if scaled:
        figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return as_url(figure)
