"""A campaign's errors, grouped by cause."""

from dataclasses import dataclass

from django.db.models import Count, Min

from benchmark.models import Campaign
from benchmark.models.ruled_fault import RuledFault
from sandbox.agents.base import AgentError
from sandbox.agents.user import UserMistake
from sandbox.errors import CannotContinue, Cause, ProviderError, SandboxError
from sandbox.trial import TrialResult

_OTHER_CAUSES = {
    SandboxError: ("sandbox", "The sandbox or one of its tools broke"),
    AgentError: ("agent_program", "The agent's own program broke"),
    CannotContinue: ("interrupted", "It was interrupted, and could not go on"),
    UserMistake: ("user_mistake", "The simulated user kept making a mistake"),
}
_LABELS = dict(_OTHER_CAUSES.values()) | {
    RuledFault.USER: "Reviewers found the simulated user at fault",
    RuledFault.TASK: "Reviewers found the task faulty",
}
_MODELS = {"agent": "The agent's model", "user": "The simulated user", "judge": "The judge"}


@dataclass(frozen=True)
class ErrorGroup:
    cause: str
    # Whose model failed, if one did.
    role: str | None
    # "entrant" or "ours".
    whose: str
    # In our words alone. The provider's are on the trial's page, for those who may see it.
    label: str
    trials: int
    first_trial_id: int


def error_cause(result: TrialResult) -> str:
    """What `Trial.error_cause` holds."""
    if isinstance(result.error, ProviderError):
        return f"{result.role}:{result.error.cause.value}"
    known = (name for kind, (name, _) in _OTHER_CAUSES.items() if isinstance(result.error, kind))
    return next(known, "")


def error_groups(campaign: Campaign) -> list[ErrorGroup]:
    """The largest first."""
    errors = campaign.trials.filter(outcome="error", task__retired_in=None)
    rows = errors.values_list("error_cause", "our_error").annotate(
        count=Count("*"), first=Min("pk")
    )
    service = (agent := campaign.origin.roles.get("agent")) and agent.protocol
    callees = _MODELS | ({"agent": "The agent's service"} if service else {})
    groups = []
    for stored, ours, count, first in rows.order_by("-count", "first"):
        role, _, cause = stored.rpartition(":")
        if role:
            label = f"{callees[role]}: {Cause(cause).label}"
        else:
            label = _LABELS.get(cause, "Another cause, which the trial names")
        whose = "ours" if ours else "entrant"
        groups.append(ErrorGroup(cause or "other", role or None, whose, label, count, first))
    return groups
