from typing import Any

from django import template

from accounts.roles import Viewer
from benchmark import access
from benchmark.imports.verifying.summary import CANNOT_SHOW, detail_of, summary_of
from benchmark.models import Campaign, Trial, TrialCheck, Verification
from sandbox.episode.replay import Mismatch

register = template.Library()
MAX_EXAMPLES = 5


@register.simple_tag
def verification_of(campaign: Campaign, viewer: Viewer) -> dict[str, Any] | None:
    if not campaign.origin.verification or not (summary := summary_of(campaign)):
        return None
    shown = _may_quote(viewer, campaign, summary.verification)
    examples = [
        (check.trial, detail_of(check))
        for check in (summary.examples(MAX_EXAMPLES) if shown else ())
        # A sandbox's failure may quote a path on the worker.
        if check.mismatch != Mismatch.SANDBOX or viewer.is_superuser
    ]
    absent = summary.absent[:MAX_EXAMPLES] if shown else []
    return {"summary": summary, "examples": examples, "absent": absent, "limits": CANNOT_SHOW}


@register.simple_tag
def disagreement_of(trial: Trial, viewer: Viewer) -> str:
    """How the newest replay differs from what the trial's file says, if it does."""
    if not trial.campaign.origin.verification or not (summary := summary_of(trial.campaign)):
        return ""
    differing = summary.verification.checks.filter(trial=trial, result=TrialCheck.Result.DISAGREE)
    shown = _may_quote(viewer, trial.campaign, summary.verification)
    return detail_of(check) if shown and (check := differing.first()) else ""


def _may_quote(viewer: Viewer, campaign: Campaign, verification: Verification) -> bool:
    """A check quotes the suite's tools, so both its privacy and the import's hold for it."""
    return all(access.may_inspect(viewer, s) for s in (campaign.board.suite, verification.suite))
