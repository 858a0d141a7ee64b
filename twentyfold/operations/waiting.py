"""What waits for an admin, and the state of the workers and their queues."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.guards import admin_required
from benchmark.campaigns import forecast
from benchmark.models import Campaign, PauseCause, Submission, Trial, WorkerHeartbeat
from benchmark.submissions.notices import full_reason
from review import waiting as reviews


def approvals() -> QuerySet[Submission]:
    submitted = Submission.objects.filter(state=Submission.State.SUBMITTED)
    return submitted.select_related("owner", "campaign__board__suite").order_by("id")


def stuck() -> QuerySet[Campaign]:
    """Those that only an admin can move. A lab's own key and budget are the lab's to mend."""
    ours = Q(pause_cause__in=[cause for cause in PauseCause if cause.on_our_side])
    own = Q(owner__is_superuser=True) & ~Q(pause_cause=PauseCause.REQUESTED)
    live = Q(submission__state__in=("pilot", "submitted", "approved"))
    found = Q(status=Campaign.Status.PAUSED) & live & (ours | own)
    if settings.PRODUCTION:
        found |= Q(status=Campaign.Status.RUNNING) & ~Q(board__suite__digest__in=_held())
    return (
        Campaign.objects.filter(found).select_related("board__suite", "submission").order_by("id")
    )


def count() -> int:
    return approvals().count() + stuck().count() + reviews.count()


def queues() -> Any:
    """The unfinished campaigns, each with its trials counted by status."""
    counts = {name: Count("trials", filter=Q(trials__status=name)) for name in Trial.Status.values}
    unfinished = Campaign.objects.filter(status__in=("running", "paused"))
    going = unfinished.exclude(submission__state__in=("cancelled", "declined"))
    related = going.select_related("board__suite", "submission")
    return related.annotate(**counts).order_by("-status", "id")


def _held() -> set[str]:
    return {digest for each in WorkerHeartbeat.objects.alive() for digest in each.digests}


@admin_required
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    alive = list(WorkerHeartbeat.objects.alive())
    context = {
        "approvals": approvals(),
        "stuck": [(each, full_reason(each) or forecast.holdup(each)) for each in stuck()],
        "faulty": reviews.faulty_tasks(),
        "requests": reviews.reopen_requests(),
        "undecidable": reviews.stuck_items(),
        "production": settings.PRODUCTION,
        "workers": [(each, each in alive) for each in WorkerHeartbeat.objects.order_by("-seen_at")],
        "held": _held(),
        "queues": queues(),
    }
    return render(request, "operations/overview.html", context)
