"""Counts the attempts that release 1 started afresh, and gives its pauses their causes."""

from typing import Any

from django.db import migrations
from django.db.models import Count

# Release 1 kept only a sentence.
_OPENINGS = {
    "It was stopped": "requested",
    "It was paused": "requested",
    "It was ": "ended",
    "The budget": "budget",
    "A reply came": "unmetered",
    "The stored key": "stored_key",
    "The disk": "storage",
    "A result could": "storage",
}


def _cause(campaign: Any) -> str:
    reason = campaign.pause_reason
    for opening, cause in _OPENINGS.items():
        if reason.startswith(opening):
            return cause
    whose = "agent_" if f"{campaign.cast.get('agent', {}).get('spec')} " in reason else ""
    if reason.startswith("5 trials in a row"):
        return f"{whose}outage"
    return f"{whose}refused" if whose or " was refused" in reason else "setup"


def upgrade(apps: Any, schema_editor: Any) -> None:
    campaigns, trials, attempts = (
        apps.get_model("benchmark", name).objects for name in ("Campaign", "Trial", "Attempt")
    )
    # These have no journal to go on from, so running them again is a restart.
    for trial in trials.filter(status="running"):
        reason = "Its worker died or lost touch."
        attempts.create(trial=trial, number=trial.claims, discarded_because=reason)
    trials.filter(status="running").update(status="waiting", lease_until=None)
    discarded = attempts.exclude(discarded_because="").values_list("trial__campaign")
    for campaign, count in discarded.annotate(Count("id")):
        campaigns.filter(pk=campaign).update(restarts=count)
    for campaign in campaigns.exclude(pause_reason=""):
        campaigns.filter(pk=campaign.pk).update(pause_cause=_cause(campaign))


class Migration(migrations.Migration):
    dependencies = [("benchmark", "0009_journal")]

    operations = [migrations.RunPython(upgrade, migrations.RunPython.noop)]
