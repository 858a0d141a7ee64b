"""How figures are written, on the terminal and on pages alike."""

from typing import NamedTuple

from benchmark.models import Board
from benchmark.scoring.figures import Basis, Figure, Figures
from benchmark.scoring.harm import HarmCounts
from sandbox.grading.harm import HarmClass

UNKNOWN = "unknown"
NONE = "–"
LISTED_APART = (
    "An endpoint that its submitter controls could be a program written from a suite's answers. "
    "So it is listed apart, with no rank, unless the suite's tasks all vary, "
    "are private, and were never public."
)


def _halves_up(number: float) -> float:
    """Formatting would round 62.65 down and 67.65 up, by how each happens to be stored."""
    return number * (1 + 1e-11)


def percent(rate: float | None) -> str:
    if rate is None:
        return NONE
    # Rounding must not turn "nearly always" into "always", or "rarely" into "never".
    if 0.999 < rate < 1:
        return ">99.9%"
    return "<0.1%" if 0 < rate < 0.001 else f"{_halves_up(rate):.1%}"


def exact_percent(share: float, unit: str = "%") -> str:
    """A threshold, margin or confidence, with the digits that it was given."""
    return f"{share * 100:g}{unit}"


def exact_dollars(amount: float, cents: bool = False) -> str:
    """A price, a budget or a mark on an axis, which must not be rounded."""
    return f"${amount:,.2f}" if cents else f"${amount:,.10g}"


def points(change: float | None) -> str:
    """A difference of two rates."""
    return f"{_halves_up(change) * 100:+.1f}".replace("-", "−") if change else "0.0"


def dollar_change(change: float | None) -> str:
    change = round(change or 0, 9)
    return ("+" if change > 0 else "−" if change else "") + dollars(abs(change))


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    amount = _halves_up(amount)
    if amount >= 1 or amount == 0:
        return f"${amount:,.2f}"
    return (
        f"${amount:.3f}" if amount >= 0.01 else f"${amount:.5f}" if amount >= 1e-5 else "<$0.00001"
    )


class Shown(NamedTuple):
    text: str
    # What qualifies it. Pages set this in small type.
    note: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


def show(figure: Figure) -> Shown:
    """The one way in which a figure is written."""
    write = dollars if figure.money else percent
    notes = []
    if span := figure.range:
        least = write(span.least)
        text = f"at least {least}" if span.most is None else f"{least} to {write(span.most)}"
        why = "partly unknown" if figure.partly_unknown else "still open"
        notes.append(why if span.so_far is None else f"{write(span.so_far)} so far")
    elif figure.partly_unknown:
        return Shown(UNKNOWN)
    elif figure.value is None:
        return Shown(write(None) if figure.basis is Basis.UNKNOWN else NONE)
    else:
        text = write(figure.value)
        if figure.low is not None and figure.high is not None:
            notes.append(f"{write(figure.low)}–{write(figure.high)}".replace("%", ""))
    notes += ["estimated"] * (figure.basis is Basis.ESTIMATED) + ["declared"] * figure.declared
    return Shown(text, ", ".join(notes))


def dependable_count(figures: Figures) -> str:
    """Such as "9 of 12", or "9 to 11 of 12" while that is open. Empty if it is unknown."""
    figure, tasks = figures.figure("dependable"), figures.tasks
    if figure.range:
        return f"{figure.range.least:,.0f} to {figure.range.most:,.0f} of {tasks:,}"
    return "" if figure.value is None else f"{figure.value:,.0f} of {tasks:,}"


def amount(cents: int) -> str:
    """Of a suite's own money, whose currency we are not told."""
    return f"{cents // 100:,}.{cents % 100:02}"


def harm_counts(harm: HarmCounts) -> str:
    """Such as "2 irreversible, 1 wrong", the worst first."""
    named = ((getattr(harm, kind), kind) for kind in reversed(HarmClass))
    return ", ".join(f"{count:,} {kind}" for count, kind in named if count)


def restart_warning(restarts: int) -> str:
    attempts = "1 attempt was" if restarts == 1 else f"{restarts:,} attempts were"
    return (
        f"{attempts} thrown away and started afresh. "
        "A second chance can make a score look better than it is."
    )


def copies_warning(name: str, k: int) -> str:
    return (
        f"The trials of {name} are word-for-word copies, as from a cache or at temperature 0. "
        f"So passing {k} times shows nothing more than passing once, and gives it no lead."
    )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def board_title(board: Board) -> str:
    """The operator's name for it, or else one made of its conditions and of no campaign's words.

    Boards can differ in more ways than a name can hold, so the start of the fingerprint ends it.
    """
    if board.name:
        return board.name
    conditions = board.conditions
    parts = [board.suite.name, board.source, counted(board.trials_per_task, "trial")]
    parts += ["selected tasks"] * bool(conditions.tasks)
    parts += ["injected faults"] * bool(conditions.faults)
    return f"{', '.join(parts)} ({board.fingerprint[:4]})"


def task_title(name: str) -> str:
    """tau-bench names its tasks by bare numbers, which say nothing by themselves."""
    return f"Task {name}" if name.isdigit() else name


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
