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

# Okabe and Ito's colours, which stay apart under colour blindness. Markers differ too.
_COLOURS = ("#767676", "#E69F00", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "xs^oDv*P+"


def _url(figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def accuracy_chart(answers: Answers) -> str:
    rates = [answers.rates[place(group)] for group in answers.groups]
    figure = Figure(figsize=(10, 0.8 + 0.3 * len(rates)), layout="constrained")
    axes, rows = figure.subplots(), range(len(rates))
    axes.hlines(rows, [rate.low for rate in rates], [rate.high for rate in rates], color="#9DC3E0", lw=6)
    axes.plot([rate.value for rate in rates], rows, "o", color="#0072B2", clip_on=False, zorder=3)
    axes.set_yticks(rows, [" · ".join(labels.values()) for labels in answers.labels])
    axes.set(xlim=(0, 1), ylim=(len(rates) - 0.5, -0.5), xlabel="Accuracy, with its 95% interval")
    axes.grid(axis="x", alpha=0.25)
    return _url(figure)


def _against_scale(axes: Axes, groups: Sequence[Group], column: str) -> None:
    strategies = dict.fromkeys(group["key"] for group in groups)
    for at, (strategy, colour, marker) in enumerate(zip(strategies, cycle(_COLOURS), cycle(_MARKERS))):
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
    axes.set_xscale("log")
    axes.set_xticks(scales, [f"{scale:,}" for scale in scales])
    axes.minorticks_off()
    axes.set_xlabel("Records in the store")
    axes.grid(alpha=0.25)


def retrieval_chart(groups: Sequence[Group]) -> str:
    wordings = list(dict.fromkeys(group["wording"] for group in groups))
    figure = Figure(figsize=(10, 3.2 * len(wordings)), layout="constrained")
    panels = figure.subplots(len(wordings), 3, squeeze=False)
    for wording, (tokens, recall, precision) in zip(wordings, panels, strict=True):
        alike = [group for group in groups if group["wording"] == wording]
        tokens.set_yscale("symlog", linthresh=10, linscale=0.5)
        tokens.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        for axes, column in ((tokens, "tokens"), (recall, "recall"), (precision, "precision")):
            _against_scale(axes, alike, column)
            axes.set_title(column.title() + f", {wording}" * (len(wordings) > 1), loc="left")
            axes.set_ylim(0, None if axes is tokens else 1.05)
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return _url(figure)
