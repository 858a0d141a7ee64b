"""Opening, testing, correcting and featuring boards."""

from django.db import transaction

from benchmark.jobs.secrets import operator_key
from benchmark.models import Board, Finding, Run, Source, Suite
from benchmark.models.conditions import Conditions
from benchmark.runs import recovery
from benchmark.runs.endpoints import ping
from benchmark.runs.launch import require_size
from benchmark.runs.superseded import require_current
from benchmark.scoring.wording import counted
from benchmark.suites import registry
from benchmark.suites.checking import check
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import RetryPolicy
from sandbox.soundness.survey import SurveyScope

_TEST = RetryPolicy(attempts=1, reply_seconds=45)


def try_model(config: ModelConfig, key: str | None = None) -> None:
    """One small request. Raises ProviderError if it fails, and InputError if there is no key."""
    ping(config, operator_key(config) if key is None else key, False, _TEST)


def require_sound(suite: Suite) -> None:
    """Runs the probes that can block, if this version was never checked."""
    if not suite.checked_at:
        check(registry.files_of(suite), suite, SurveyScope(warnings=False))
    if findings := blocking_findings(suite):
        raise InputError(f"no board can open on {suite.name}, which has {findings}")


def blocking_findings(suite: Suite) -> str:
    """What its last check found, in words that follow "has". Empty if nothing blocks."""
    blocking = Finding.objects.filter(task__suite=suite, task__retired_in=None, blocking=True)
    if not (first := blocking.first()):
        return ""
    return (
        f"{counted(blocking.count(), 'blocking finding')}, such as {first}. "
        f"See twentyfold suite check {suite.name}"
    )


def with_stored_access(suite: Suite, conditions: Conditions) -> Conditions:
    """These conditions, with their board's own price and key wherever they give none."""
    if not (board := Board.objects.measured(suite, conditions)):
        return conditions
    stored, roles = board.conditions.supporting, {}
    for role, given in conditions.supporting.items():
        before, kept = stored[role], []
        typed = given.rates and given.rates.declared
        if not typed and before.rates and (before.rates.declared or not given.rates):
            kept.append("rates")
        if not (given.api_key_env or given.stored_key):
            kept += ["api_key_env", "stored_key"]
        roles[role] = given.model_copy(update={name: getattr(before, name) for name in kept})
    return conditions.model_copy(update=roles)


def open_board(suite: Suite, conditions: Conditions) -> Board:
    require_current(suite, conditions)
    require_size(suite, conditions)
    require_sound(suite)
    board = Board.objects.for_conditions(suite, Source.MEASURED, conditions)
    board.is_open = True
    board.save(update_fields=["is_open"])
    correct(board, conditions)
    return board


@transaction.atomic
def correct(board: Board, conditions: Conditions) -> int:
    """Give a board and its submissions new keys and prices. Returns how many of them go on."""
    board.conditions = conditions
    board.settings = conditions.model_dump(mode="json", exclude_none=True)
    board.save(update_fields=["settings"])
    submitted = Run.objects.filter(campaign__board=board, campaign__submission__isnull=False)
    resumed = 0
    for run in map(recovery.lock, submitted.order_by("pk")):
        for role, config in conditions.supporting.items():
            if (before := run.roles.get(role)) and not before.submitted:
                # A spend that is unknown or complete keeps the price that it was counted at.
                repriced = before.rates and config.rates and not run.job.finished_at
                rates = config.rates if repriced else before.rates
                run.recast({role: config.model_copy(update={"rates": rates})})
        if run.pause and run.pause.cause.board_may_mend and run.campaign.submission.live:
            recovery.go_on(run)
            resumed += 1
    return resumed


@transaction.atomic
def feature(board: Board) -> None:
    Board.objects.filter(featured=True).update(featured=False)
    Board.objects.filter(pk=board.pk).update(featured=True)
