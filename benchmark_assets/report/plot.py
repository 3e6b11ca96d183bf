"""The geometry of a chart, which `charts.html` draws as SVG. Matplotlib would double a report's time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

# Okabe and Ito's colours, which stay apart under colour blindness. Shapes differ too.
COLOURS = ("#767676", "#E69F00", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#000000")
_SHAPES = (
    "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0Z",  # circle
    "M-.9-.9H.9V.9H-.9Z",  # square
    "M0-1.1L1.1.9H-1.1Z",  # triangle, up
    "M0-1.2L1.2 0 0 1.2-1.2 0Z",  # diamond
    "M0 1.1L1.1-.9H-1.1Z",  # triangle, down
    "M-1-1L1 1M1-1L-1 1",  # cross
    "M-1.1 0L.9-1.1V1.1Z",  # triangle, left
    "M1.1 0L-.9-1.1V1.1Z",  # triangle, right
    "M0-1.2V1.2M-1.2 0H1.2",  # plus
)
WIDTH, HEIGHT = 270, 170  # of the area inside the axes, in pixels
_LETTER, _LINE, _GAP = 6.5, 12, 8  # a label's letter and line, and its distance from its mark
_MOST_TICKS = 6


@dataclass(frozen=True)
class Look:
    colour: str = "#565E68"
    shape: int = 0
    radius: float = 4

    @property
    def path(self) -> str:
        return _SHAPES[self.shape % len(_SHAPES)]


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


@dataclass(frozen=True)
class Axis:
    """An axis from its first tick to its last. On a `log` one, whatever is below the first lies on it."""

    title: str
    ticks: Sequence[float]
    log: bool = False

    @classmethod
    def over(cls, title: str, values: Collection[float]) -> "Axis":
        """An axis with round ticks that holds the values, on a log scale if they are far apart."""
        least, most = min(values), max(values) or 1
        if 0 < 10 * least < most:
            first, last = floor(log10(least)), ceil(log10(most))
            step = ceil((last - first) / (_MOST_TICKS - 2))
            return cls(title, [10.0**power for power in range(first, last + step, step)], log=True)
        unit = 10.0 ** floor(log10(most / 4))
        gap = next(unit * times for times in (1, 2, 5, 10, 20) if 4 * unit * times >= most)
        return cls(title, [gap * at for at in range(ceil(round(most / gap, 9)) + 1)])

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        ends = self.ticks[0], self.ticks[-1], max(value, self.ticks[0])
        low, high, at = map(log10, ends) if self.log else ends
        return (at - low) / (high - low)

    @property
    def labelled(self) -> list[tuple[float, str]]:
        """The ticks that have room for a label, and their labels."""
        found: list[tuple[float, str]] = []
        for tick in self.ticks:
            if not found or self.share(tick) - self.share(found[-1][0]) >= 1 / (_MOST_TICKS + 2):
                found.append((tick, f"{tick:,.10f}".rstrip("0").rstrip(".")))
        return found


@dataclass(frozen=True)
class Mark:
    """A point. `name` shows when it is pointed at, and `label` stands beside it."""

    x: float
    y: float
    look: Look
    name: str
    interval: tuple[float, float] | None = None
    label: str = ""


@dataclass(frozen=True)
class Plot:
    """`about` is for a reader who cannot see it. Each of `lines` joins some of the marks."""

    about: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    lines: Sequence[Sequence[Mark]] = ()

    def across(self, value: float) -> float:
        return round(WIDTH * self.x.share(value), 1)

    def down(self, value: float) -> float:
        return round(HEIGHT * (1 - self.y.share(value)), 1)

    def _clear(self, left: float, width: float, placed: Sequence[tuple[Mark, float, float]]) -> list[float]:
        """The heights at which a label would cover no other label and no mark."""
        taken = [at for other, edge, at in placed if -width < left - edge < _LETTER * len(other.label)]
        taken += [self.down(mark.y) for mark in self.marks if -4 < self.across(mark.x) - left < width + 4]
        return [at for at in range(0, HEIGHT - 4, 2) if all(abs(at - each) >= _LINE for each in taken)]

    @property
    def labels(self) -> list[tuple[Mark, float, float]]:
        """The labelled marks, each with its label's left edge and middle, moved clear of the rest."""
        placed: list[tuple[Mark, float, float]] = []
        for mark in sorted((mark for mark in self.marks if mark.label), key=lambda mark: -mark.y):
            width, x, y = _LETTER * len(mark.label), self.across(mark.x), self.down(mark.y)
            sides = [left for left in (x + _GAP, x - _GAP - width) if 0 <= left <= WIDTH + _GAP - width]
            free = ((left, at) for left in sides for at in self._clear(left, width, placed))
            placed.append((mark, *min(free, key=lambda place: abs(place[1] - y), default=(x + _GAP, y))))
        return placed


@dataclass(frozen=True)
class Bars:
    """Each bar is a name, a share of the full length, and a figure."""

    title: str
    bars: Sequence[tuple[str, float, str]]


@dataclass(frozen=True)
class Panels:
    """Charts that stand side by side, under one key."""

    key: Sequence[tuple[str, Look]]
    plots: Sequence[Plot] = ()
    bars: Sequence[Bars] = ()
