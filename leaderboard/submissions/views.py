import functools
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from benchmark import access
from benchmark.errors import Refused
from benchmark.jobs.budget import budget_of
from benchmark.models import Campaign, Job, Submission
from benchmark.runs import forecast
from benchmark.scoring.tallies import results_of
from benchmark.trials.grid import grid
from leaderboard.submissions import entry, filling, forms, transitions, uploads

MAX_LIVE_CELLS = 12_000
_FORM = "submissions/submit.html"


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def submit(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and not request.user.is_authenticated:
        return filling.keep_draft(request)
    uploading = request.GET.get("source") == "file"
    services = forms.takes_services(request.user)
    service = services and request.GET.get("source") == "service"
    ranking = [board.suite.ranks_own_endpoints for board in forms.open_boards()]
    context = {"uploading": uploading, "boards": bool(ranking), "some_rank_own": any(ranking)}
    context["lists_apart"] = not all(ranking) and not request.user.is_superuser
    context |= {"takes_services": services, "service": service}

    def upload_form(*given: Any, **options: Any) -> forms.UploadForm:
        return forms.UploadForm(*given, too_large=uploads.was_too_large(request), **options)

    if uploading:
        return filling.serve(request, upload_form, entry.enter_file, _FORM, context)
    kind = forms.ServiceSubmissionForm if service else forms.SubmissionForm
    form = functools.partial(kind, viewer=request.user)
    return filling.serve(request, form, entry.enter_model, _FORM, context)


@require_safe
def prices(request: HttpRequest) -> HttpResponse:
    """The price fields, filled in if the model is known. A submitter's own figures are kept."""
    if not request.user.is_authenticated:
        # The sign-in page would take the fields' place.
        return HttpResponse(status=204)
    names = [f"price_{bucket}" for bucket in forms.BUCKETS]
    typed = {name: request.GET.get(name, "") for name in names}
    if any(typed.values()) and ",".join(typed.values()) != request.GET.get("listed"):
        return HttpResponse(status=204)
    asked = {name: request.GET.get(name) for name in ("provider", "model", "base_url")}
    lookup = forms.PricesForm(asked, viewer=request.user)
    rates = lookup.agent.rates if lookup.is_valid() and lookup.agent else None
    listed = {f"price_{b}": f"{getattr(rates, b):f}" if rates else "" for b in forms.BUCKETS}
    context = {"form": forms.PricesForm(initial=listed), "listed": ",".join(listed.values())}
    return render(request, "submissions/_prices.html", context | {"known": bool(rates)})


@login_required
@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    visible = access.submissions(request.user).order_by("-id")
    page = Paginator(visible, 50).get_page(request.GET.get("page"))
    return render(request, "submissions/list.html", {"page": page})


@never_cache
@login_required
@require_safe
def detail(request: HttpRequest, id: int) -> HttpResponse:
    submission = get_object_or_404(access.submissions(request.user), pk=id)
    context: dict[str, Any] = {
        "submission": submission,
        "own": request.user == submission.owner,
        "needs_approval": not transitions.is_trusted(submission.owner),
        "too_late": transitions.is_too_late(submission),
        "steps": transitions.steps_open_to(request.user, submission),
    }
    if campaign := submission.campaign:
        context |= _progress(request, submission, campaign)
    elif submission.state == Submission.State.IMPORTING:
        context["job"] = submission.jobs.first()
    return render(request, "submissions/detail.html", context)


def _progress(request: HttpRequest, submission: Submission, campaign: Campaign) -> dict[str, Any]:
    report = access.report(request.user, campaign)
    context = {
        "campaign": campaign,
        "report": report,
        "total": report["trials"] + report["missing_trials"],
    }
    if run := submission.run:
        job = run.job
        context |= {"run": run, "job": job, "agent": run.roles["agent"]}
        context["spent_up"] = run.pause and budget_of(job).obstacle
        if job.running and submission.state == Submission.State.APPROVED:
            missing = report["missing_trials"]
            context["seconds_left"] = forecast.seconds_left(campaign, missing, job.started_at)
        if submission.live and run.status != Job.Status.RUNNING:
            context["forecast"] = forecast.forecast(run)
    if access.may_inspect(request.user, campaign.board.suite):
        tasks = results_of(campaign).tasks[: MAX_LIVE_CELLS // report["trials_per_task"]]
        context["grid"] = grid(
            campaign, ((task.task_id, task.name, task.by_number) for task in tasks)
        )
    return context


@sensitive_post_parameters()
@login_required
@require_POST
def step(request: HttpRequest, id: int, name: str) -> HttpResponse:
    submission = get_object_or_404(access.submissions(request.user), pk=id)
    if name not in transitions.STEPS:
        raise Http404
    try:
        ending = name in ("cancel", "withdraw") and request.user != submission.owner
        if ending and not request.POST.get("reason", "").strip():
            raise Refused("Give a reason, which is mailed to the submitter.")
        transitions.take_step(request.user, submission, name, request.POST)
        if name in ("key", "budget"):
            waits = name == "key" and "resume" in transitions.steps_open_to(
                request.user, submission
            )
            messages.success(request, f"The new {name} is stored.{' Resume to go on.' * waits}")
    except Refused as refusal:
        if refusal.status == 403:
            raise PermissionDenied(str(refusal)) from None
        messages.error(request, str(refusal))
    return redirect(submission)
