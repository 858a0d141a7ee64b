"""E-mail to a submission's owner."""

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import F

from accounts.roles import Viewer
from benchmark.models import Campaign, PauseCause, Submission


def notify(submission: Submission, event: str, detail: str = "") -> None:
    """Sent on commit. A mail server that is down is logged, and undoes nothing."""
    subject = f"[Twentyfold] {submission.name} {event}"
    link = f"{settings.SITE_URL}{submission.get_absolute_url()}"
    body = "\n\n".join(filter(None, [f"Your submission {submission.name} {event}.", detail, link]))
    if address := submission.owner.email:
        transaction.on_commit(lambda: send_mail(subject, body, None, [address]), robust=True)


def pause_reason(viewer: Viewer, campaign: Campaign) -> str:
    reason, cause = campaign.pause_reason, campaign.pause_cause
    if cause and PauseCause(cause).on_our_side and not viewer.is_superuser:
        reason = "The fault is on our side, and the operator can see what it is. Resume it later."
    if campaign.budget_usd is not None and campaign.priced_spend is None:
        reason += " If you resume it, it goes on without a budget."
    return reason


def report_stops() -> None:
    """Tell owners of pauses and finishes, once each, whichever process caused them."""
    stopped = Submission.objects.filter(
        state__in=("pilot", "submitted", "approved"),
        campaign__status__in=(Campaign.Status.PAUSED, Campaign.Status.FINISHED),
        upload__isnull=True,
    ).exclude(notified=F("campaign__status"))
    for each in stopped.select_related("owner", "campaign__board__suite"):
        assert each.campaign is not None
        status = each.campaign.status
        if Submission.objects.filter(pk=each.pk, notified=each.notified).update(notified=status):
            if status == Campaign.Status.FINISHED:
                notify(each, "has finished", "It stays private until you publish it.")
            else:
                notify(each, "is paused", pause_reason(each.owner, each.campaign))
