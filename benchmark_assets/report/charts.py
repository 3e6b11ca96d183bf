"""Each strategy's tokens, recall and precision, against the size of the store if there are several."""

from collections.abc import Mapping, Sequence
from itertools import product

from benchmark_assets.report.groups import Group
from benchmark_assets.report.plot import Axis, Bars, Look, Mark, Panels, Plot, colour
from benchmark_assets.report.table import figure

SHARES = (0, 0.25, 0.5, 0.75, 1)

_DIGITS = {"tokens": 0, "recall": 2, "precision": 2}


def _against_scale(
    title: str, groups: Sequence[Group], column: str, scales: Axis, looks: Mapping[str, Look]
) -> Plot:
    lines: dict[str, list[Mark]] = {}
    for group in (group for group in groups if group[column] is not None):
        key, value = group["key"], group[column]
        name = f"{key}: {figure(value, _DIGITS[column])}"
        lines.setdefault(key, []).append(Mark(group["scale"], value, looks[key], name))
    marks = [mark for line in lines.values() for mark in line]
    y = Axis.over(title, [max(1, mark.y) for mark in marks]) if column == "tokens" else Axis(title, SHARES)
    about = f"{title} of each strategy. The table below has the same figures."
    return Plot(about, scales, y, marks, list(lines.values()))


def _at_one_scale(title: str, groups: Sequence[Group], column: str) -> Bars:
    most = max(1, *(group[column] or 0 for group in groups))
    values = ((group["key"], group[column]) for group in groups)
    return Bars(title, [(key, (value or 0) / most, figure(value, _DIGITS[column])) for key, value in values])


def retrieval_charts(groups: Sequence[Group], unit: str) -> Panels:
    wordings = list(dict.fromkeys(group["wording"] for group in groups))
    charted = [
        (column.title() + f", {wording}" * (len(wordings) > 1), alike, column)
        for wording, column in product(wordings, _DIGITS)
        if (alike := [group for group in groups if group["wording"] == wording])
        if any(group[column] is not None for group in alike)
    ]
    if len(scales := sorted({group["scale"] for group in groups})) < 2:
        return Panels((), bars=[_at_one_scale(*each) for each in charted])
    axis = Axis(f"{unit.capitalize()} in the store", scales, log=scales[0] > 0)
    strategies = dict.fromkeys(group["key"] for group in groups)
    # Sizes differ so that equal results stay visible, one around the other.
    looks = {name: Look(colour(at), at, 3 + at % 4) for at, name in enumerate(strategies)}
    return Panels(list(looks.items()), [_against_scale(*each, axis, looks) for each in charted])
