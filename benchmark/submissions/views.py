import secrets
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from benchmark import access
from benchmark.campaigns import forecast
from benchmark.errors import Refused
from benchmark.models import Campaign, Submission
from benchmark.scoring.tallies import results_of
from benchmark.submissions import entry, forms, keys, transitions, uploads
from benchmark.submissions.connection import try_endpoint
from benchmark.submissions.notices import pause_reason
from benchmark.trials.grid import grid
from sandbox.errors import InputError

KEPT_KEY_SECONDS = 3600
MAX_LIVE_CELLS = 12_000


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def submit(request: HttpRequest) -> HttpResponse:
    uploading = request.GET.get("source") == "file"
    context: dict[str, Any] = {"uploading": uploading, "boards": forms.open_boards().exists()}
    if request.method == "GET" or not request.user.is_authenticated:
        initial = {"ticket": secrets.token_hex(16), "board": request.GET.get("board")}
        context["form"] = (forms.UploadForm if uploading else forms.SubmissionForm)(initial=initial)
        status = 200 if request.method == "GET" else 403
        return render(request, "submissions/submit.html", context, status=status)
    data = _with_kept_key(request)
    form: Any
    testing = "test" in data
    try:
        if uploading:
            form = forms.UploadForm(data, request.FILES, too_large=uploads.was_too_large(request))
            if form.is_valid():
                return _entered(request, form, entry.enter_file)
        else:
            form = forms.SubmissionForm(data)
            if testing:
                context["connected"] = _test(request, form)
            elif form.is_valid():
                return _entered(request, form, entry.enter_model)
    except Refused as refusal:
        form.add_error(refusal.field or None, str(refusal))
    key = data.get("api_key", "").strip()
    context |= {"form": form, "kept_key": key and keys.seal(key, request.user.pk)}
    return render(request, "submissions/submit.html", context)


def _entered(request: HttpRequest, form: Any, enter: Callable[..., Submission]) -> HttpResponse:
    if entry.sent_before(request.user, form):
        messages.info(request, "This form had already been sent. It made this one submission.")
    return redirect(enter(request.user, form))


def _with_kept_key(request: Any) -> Any:
    """A form that comes back with errors carries its key encrypted, so it need not be retyped."""
    data = request.POST.copy()
    if not data.get("api_key") and (kept := data.get("kept_key")):
        try:
            data["api_key"] = keys.unseal(kept, request.user.pk, KEPT_KEY_SECONDS)
        except InputError as problem:
            messages.error(request, str(problem))
    return data


def _test(request: HttpRequest, form: forms.SubmissionForm) -> str:
    """Only the endpoint's fields need be right for this."""
    for name in list(form.errors):
        if name not in forms.EndpointForm.base_fields or name.startswith("price_"):
            del form.errors[name]
    if form.errors or form.agent is None:
        return ""
    return try_endpoint(request.user, form.agent, form.cleaned_data["api_key"])


@login_required
@require_safe
def prices(request: HttpRequest) -> HttpResponse:
    """The price fields, filled in if the model is known. A submitter's own figures are kept."""
    names = [f"price_{bucket}" for bucket in forms.BUCKETS]
    typed = {name: request.GET.get(name, "") for name in names}
    if any(typed.values()) and ",".join(typed.values()) != request.GET.get("listed"):
        return HttpResponse(status=204)
    lookup = forms.PricesForm({n: request.GET.get(n) for n in ("provider", "model", "base_url")})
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
        "steps": transitions.steps_open_to(request.user, submission),
    }
    if campaign := submission.campaign:
        context |= _progress(request, submission, campaign)
    context["live_path"] = reverse("submission-live", "benchmark.submissions.live", args=[id])
    return render(request, "submissions/detail.html", context)


def _progress(request: HttpRequest, submission: Submission, campaign: Campaign) -> dict[str, Any]:
    report = access.report(request.user, campaign)
    running = campaign.status == Campaign.Status.RUNNING
    context = {
        "campaign": campaign,
        "report": report,
        "total": report["trials"] + report["missing_trials"],
        "always": report["pass_hat_k"].get(str(report["trials_per_task"])),
        "agent": campaign.roles.get("agent"),
    }
    if submission.live and campaign.status == Campaign.Status.PAUSED:
        context["waiting"] = pause_reason(request.user, campaign)
        context["spent_up"] = campaign.priced_spend is not None and campaign.budget_obstacle()
    elif running:
        context["waiting"] = forecast.why_it_waits(campaign)
    if submission.status == "running":
        context["seconds_left"] = forecast.seconds_left(campaign, report["missing_trials"])
    elif submission.live and submission.status != "paused" and not running:
        context["forecast"] = forecast.forecast(campaign)
    if access.may_inspect(request.user, campaign.board.suite):
        tasks = results_of(campaign).tasks[: MAX_LIVE_CELLS // report["trials_per_task"]]
        context["grid"] = grid(campaign, ((task.task_id, task.name, task.marks) for task in tasks))
    return context


@sensitive_post_parameters()
@login_required
@require_POST
def step(request: HttpRequest, id: int, name: str) -> HttpResponse:
    submission = get_object_or_404(access.submissions(request.user), pk=id)
    if name not in transitions.STEPS:
        raise Http404
    try:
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
