"""The report's charts, as SVG data URLs."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, product

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmark_assets.report.groups import Group
from benchmark_assets.report.table import figure as written

# Okabe and Ito's colours, which stay apart under colour blindness. Markers differ too.
COLOURS = ("#767676", "#E69F00", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "xs^oDv*P+"
WIDTH = 4.2  # inches

Image = tuple[str, str]  # what it shows, and its URL


def as_svg(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": ""}):  # so that the same results give the same file
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def as_url(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(as_svg(figure)).decode()}"


def panel() -> tuple[Figure, Axes]:
    """A new chart that fits a phone. Its margins are fixed, which takes half the time of fitting them."""
    figure = Figure(figsize=(WIDTH, 3))
    return figure, figure.add_axes((0.17, 0.17, 0.78, 0.72))


def width_for(names: Iterable[str], beside: float) -> float:
    """Inches for the longest name with so many beside it. A variant's name may be long."""
    return max(WIDTH, beside + 0.085 * max(map(len, names), default=0))


def legend(keys: Sequence[Artist]) -> Image:
    figure = Figure(figsize=(width_for((str(key.get_label()) for key in keys), 0.6), 0.2 + 0.26 * len(keys)))
    figure.legend(handles=keys, loc="center left", frameon=False, labelspacing=0.8)
    return "The key to these charts.", as_url(figure)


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


def retrieval_charts(groups: Sequence[Group], unit: str) -> Iterator[Image]:
    wordings = list(dict.fromkeys(group["wording"] for group in groups))
    scaled = len({group["scale"] for group in groups}) > 1
    for wording, column in product(wordings, ("tokens", "recall", "precision")):
        alike = [group for group in groups if group["wording"] == wording]
        if all(group[column] is None for group in alike):
            continue
        if scaled:
            figure, axes = panel()
            _against_scale(axes, alike, column)
            axes.set_xlabel(f"{unit.capitalize()} in the store")
        else:
            width = width_for((group["key"] for group in alike), 1.8)
            figure = Figure(figsize=(width, 0.5 + 0.27 * len(alike)), layout="tight")
            _at_one_scale(axes := figure.subplots(), alike, column)
        axes.set_title(title := column.title() + f", {wording}" * (len(wordings) > 1), loc="left")
        yield f"{title} of each strategy. The table below has the same figures.", as_url(figure)
    if scaled:
        yield legend(axes.get_legend_handles_labels()[0])
