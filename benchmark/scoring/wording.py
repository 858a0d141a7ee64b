"""How figures are written, on the terminal and on pages alike."""

from benchmark.models import Board

UNKNOWN = "unknown"
NONE = "–"


def percent(rate: float | None) -> str:
    if rate is None:
        return NONE
    # Rounding must not turn "nearly always" into "always", or "rarely" into "never".
    if 0.999 < rate < 1:
        return ">99.9%"
    return "<0.1%" if 0 < rate < 0.001 else f"{rate:.1%}"


def points(change: float | None) -> str:
    """A difference of two rates."""
    return f"{change * 100:+.1f}".replace("-", "−") if change else "0.0"


def dollar_change(change: float | None) -> str:
    change = round(change or 0, 9)
    return ("+" if change > 0 else "−" if change else "") + dollars(abs(change))


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    if amount >= 1 or amount == 0:
        return f"${amount:,.2f}"
    return (
        f"${amount:.3f}" if amount >= 0.01 else f"${amount:.5f}" if amount >= 1e-5 else "<$0.00001"
    )


def unit_cost(amount: float | None, total: float | None) -> str:
    """A cost per success or per task, which is missing either for want of a price or of a pass."""
    return NONE if amount is None and total is not None else dollars(amount)


def restart_warning(restarts: int) -> str:
    attempts = "1 attempt was" if restarts == 1 else f"{restarts:,} attempts were"
    return (
        f"{attempts} thrown away and started afresh. "
        "A second chance can make a score look better than it is."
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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
