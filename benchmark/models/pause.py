"""Why a campaign has stopped."""

from dataclasses import dataclass

from django.db import models


class PauseCause(models.TextChoices):
    REQUESTED = "requested"
    # Its submission was cancelled, declined or withdrawn.
    ENDED = "ended"
    BUDGET = "budget"
    # A reply had no token counts, so the budget cannot be kept.
    UNMETERED = "unmetered"
    STORED_KEY = "stored_key"
    AGENT_REFUSED = "agent_refused"
    AGENT_OUTAGE = "agent_outage"
    REFUSED = "refused"
    OUTAGE = "outage"
    SETUP = "setup"
    STORAGE = "storage"

    @property
    def on_our_side(self) -> bool:
        """Its details may quote a task, a path or the operator's provider."""
        return self in (self.REFUSED, self.OUTAGE, self.SETUP, self.STORAGE)


@dataclass(frozen=True)
class Pause:
    """Code goes by the cause. The reason is for people."""

    cause: PauseCause
    reason: str

    def __str__(self) -> str:
        return self.reason
