"""A chart, as the page hands it to the browser. Every string in it is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic_core import to_json

from benchmark.scoring.figures import Basis, Figure


@dataclass(frozen=True)
class Axis:
    title: str
    unit: Literal["share", "dollars", "count", "labels"]
    # Of the positions 0, 1, 2 and so on.
    labels: Sequence[str] = ()
    # Where the lowest mark would otherwise be taken for none at all.
    from_zero: bool = False


@dataclass(frozen=True)
class Mark:
    name: str
    url: str
    # The lines that follow its name under the pointer.
    says: Sequence[str]
    x: float
    y: float
    basis: Basis
    # A range stands at its top, and these are where it starts. One with no top has neither.
    x_from: float | None
    y_from: float | None


@dataclass(frozen=True)
class Series:
    name: str
    marks: Sequence[Mark]


class Row(NamedTuple):
    name: str
    url: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Chart:
    # A key of `KINDS` in `static/charts/kinds.js`.
    kind: Literal["dots", "lines", "spread"]
    x: Axis
    y: Axis
    series: Sequence[Series]
    # A line to read the marks against, such as a frontier.
    guide: Sequence[tuple[float, float]] = ()
    # Positions on the x axis, on either side of which figures measure different things.
    breaks: Sequence[float] = ()
    # Its table, unless the page has one already.
    headings: Sequence[str] = ()
    rows: Sequence[Row] = ()
    # How many agents it could have shown, where that is more than it has room for.
    out_of: int | None = None

    @property
    def as_json(self) -> str:
        drawn = ("kind", "x", "y", "series", "guide", "breaks")
        return to_json({key: getattr(self, key) for key in drawn}).decode()


def marks(name: str, url: str, says: Sequence[str], x: Figure | int, y: Figure | int) -> list[Mark]:
    """One, or none if a figure is unknown. A whole number is a position on its axis."""
    x, y = (each if isinstance(each, Figure) else Figure(Basis.EXACT, each) for each in (x, y))
    (x_at, x_from), (y_at, y_from) = _place(x), _place(y)
    if x_at is None or y_at is None:
        return []
    basis = y.basis if x.basis is Basis.EXACT or y.range else x.basis
    return [Mark(name, url, says, x_at, y_at, basis, x_from, y_from)]


def _place(figure: Figure) -> tuple[float | None, float | None]:
    if span := figure.range:
        return (span.least, None) if span.most is None else (span.most, span.least)
    return figure.value, None
