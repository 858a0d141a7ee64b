"""What waits for an admin, and the state of the workers and their queues."""

from collections import Counter
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.guards import admin_required
from accounts.models import Mail
from accounts.roles import Viewer
from benchmark.jobs import control
from benchmark.live import Sight, sight_of
from benchmark.models import Claim, Job, PauseCause, Submission, Trial, WorkerHeartbeat
from benchmark.models.suite import ANY_WORKER
from review import waiting as reviews


def approvals() -> QuerySet[Submission]:
    submitted = Submission.objects.filter(state=Submission.State.SUBMITTED)
    return submitted.select_related(
        "owner", "campaign__board__suite", "campaign__imported"
    ).order_by("id")


def _open_jobs() -> QuerySet[Job]:
    """Those that run, or are paused and can go on. A race speaks for its paused runs."""
    begun_anew = Q(kind__in=("search", "import"))
    paused = Q(status=Job.Status.PAUSED, parent=None) & ~begun_anew
    jobs = Job.objects.filter(Q(status=Job.Status.RUNNING) | paused)
    related = jobs.select_related("campaign__submission", "suite", "race")
    return related.exclude(campaign__submission__state__in=("cancelled", "declined"))


def stuck() -> QuerySet[Job]:
    """Those that only an admin can move. A lab's own key and budget are the lab's to mend."""
    ours = Q(pause_cause__in=[cause for cause in PauseCause if cause.on_our_side])
    asked_for = Q(pause_cause__in=(PauseCause.REQUESTED, PauseCause.SAMPLED))
    own = (Q(owner=None) | Q(owner__is_superuser=True)) & ~asked_for
    now, grace = timezone.now(), timedelta(seconds=settings.LEASE_SECONDS)
    untended = Q(lease_until__lt=now) | Q(lease_until=None, started_at__lt=now - grace)
    if settings.PRODUCTION:
        held = Q(suite__digest__in=WorkerHeartbeat.objects.held())
        untended |= Q(attended=False) & ~ANY_WORKER & ~held
    paused = Q(status=Job.Status.PAUSED) & (ours | own)
    found = paused | Q(status=Job.Status.RUNNING, parent=None) & untended
    return _open_jobs().filter(found).order_by("id")


def held_mail() -> QuerySet[Mail]:
    return Mail.objects.filter(failures__gt=0).order_by("id")


def count() -> int:
    return approvals().count() + stuck().count() + reviews.count() + held_mail().exists()


class PartCounts(NamedTuple):
    """Only a run knows how many of its parts wait, and how many are done."""

    sent: int
    running: int
    waiting: int | None = None
    done: int | None = None


def queues() -> list[tuple[Job, PartCounts]]:
    jobs = _open_jobs()
    claims = Counter(Claim.objects.values_list("job", "taken"))
    of_runs = Trial.objects.filter(campaign__run__job__in=jobs).values_list("campaign__run__job")
    sums = of_runs.annotate(queued=Count("id", filter=Q(outcome="")), all=Count("id"))
    trials = {job: (queued, everything) for job, queued, everything in sums}
    found = []
    for job in jobs.order_by("-status", "id"):
        counts = PartCounts(claims[job.pk, False], claims[job.pk, True])
        if job.pk in trials:
            queued, everything = trials[job.pk]
            held = counts.sent + counts.running
            counts = counts._replace(waiting=queued - held, done=everything - queued)
        found.append((job, counts))
    return found


def look(viewer: Viewer, id: Any) -> Sight | None:
    if not viewer.is_superuser:
        return None
    workers = WorkerHeartbeat.objects.alive().order_by("name").values_list("name", "in_flight")
    return sight_of(_open_jobs(), count(), list(workers))


@admin_required
@require_POST
@transaction.atomic
def resume(request: HttpRequest, id: int) -> HttpResponse:
    """For the site's own work. A run is resumed where its budget and its key are checked."""
    found = get_object_or_404(_open_jobs().exclude(kind="run"), pk=id, attended=False)
    if (job := control.lock(found.pk)).pause:
        control.resume(job)
    return redirect("operations")


@admin_required
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    alive = list(WorkerHeartbeat.objects.alive())
    context = {
        "approvals": approvals(),
        "stuck": stuck(),
        "held_mail": held_mail(),
        "faulty": reviews.faulty_tasks(),
        "requests": reviews.reopen_requests(),
        "undecidable": reviews.stuck_items(),
        "production": settings.PRODUCTION,
        "workers": [(each, each in alive) for each in WorkerHeartbeat.objects.order_by("-seen_at")],
        "queues": queues(),
    }
    return render(request, "operations/overview.html", context)
