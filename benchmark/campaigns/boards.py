"""Opening a board for submissions, from the command line or the admin."""

from benchmark.campaigns.launch import require_size
from benchmark.models import Board, Finding, Source, Suite
from benchmark.models.conditions import Conditions
from benchmark.suites import registry
from benchmark.suites.checking import check
from sandbox.errors import InputError


def require_sound(suite: Suite) -> None:
    """Runs the probes that can block, if this version was never checked."""
    if not suite.checked_at:
        check(registry.files_of(suite), suite, warnings=False)
    blocking = Finding.objects.filter(task__suite=suite, task__retired_in=None, blocking=True)
    if first := blocking.first():
        raise InputError(
            f"no board can open on {suite.name}, which has {blocking.count()} blocking findings, "
            f"such as {first}. See twentyfold suite check {suite.name}"
        )


def open_board(suite: Suite, conditions: Conditions) -> Board:
    require_size(suite, conditions)
    require_sound(suite)
    board = Board.objects.for_conditions(suite, Source.MEASURED, conditions)
    # The same conditions may come with a new price, or another variable for the key.
    board.settings = conditions.model_dump(mode="json", exclude_none=True)
    board.is_open = True
    board.save()
    return board
