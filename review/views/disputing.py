"""Where a signed-in user contests a verdict or a ruling, and follows what comes of it."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from benchmark import access
from benchmark.errors import Refused
from benchmark.trials.presentation import questions_of
from review import disputes, progress, reopening
from review.forms import DisputeForm, act_on_reason
from review.models import Dispute, Item, ReopenRequest
from sandbox.text import printable


@login_required
@require_http_methods(["GET", "POST"])
def dispute(request: HttpRequest, id: int) -> HttpResponse:
    trial = get_object_or_404(access.trials(request.user).select_related("task", "campaign"), pk=id)
    evidence = disputes.contestable(trial)
    rubrics = [printable(each.rubric) for each in questions_of(evidence)]
    # By the number of the rubric. None stands for what decided the verdict.
    ruled = {
        each: disputes.ruled_item(trial, evidence, each) for each in (None, *range(len(rubrics)))
    }
    unruled = [(number, label) for number, label in enumerate(rubrics) if not ruled[number]]
    lines = () if ruled[None] else evidence.differences[:200]
    form = DisputeForm(request.POST if request.method == "POST" else None)
    form.offer("lines", [(number, printable(str(each))) for number, each in enumerate(lines)])
    form.offer("rubric", unruled, required=bool(ruled[None]))
    status, closed = 200, ""
    try:
        disputes.require_verdict(trial)
        if form.is_valid():
            return redirect(disputes.open_dispute(trial, request.user, **form.cleaned_data).item)
    except Refused as refusal:
        if form.is_bound:
            form.add_error(None, str(refusal))
            status = refusal.status
        else:
            closed = str(refusal)
    items = dict.fromkeys(filter(None, ruled.values()))
    own = trial.disputes.filter(author=request.user.pk).select_related("item").order_by("id")
    # Filtered here, or SQLite would walk the index of every item with no ruling.
    earlier = next((each for each in own if not each.item.ruling_id), None)
    context = {
        "trial": trial,
        "form": form if form.is_bound or (not closed and (unruled or not ruled[None])) else None,
        "closed": closed,
        "ruled": [(item, progress.status_of(item, trial)) for item in items],
        "earlier": earlier,
    }
    return render(request, "review/dispute.html", context, status=status)


@login_required
@require_safe
def own_disputes(request: HttpRequest) -> HttpResponse:
    own = Dispute.objects.filter(author=request.user.pk).order_by("-id")
    own = own.select_related("item__ruling__item", "item__task", "trial__task", "trial__campaign")
    page = Paginator(own, 25).get_page(request.GET.get("page"))
    visible = access.trials(request.user).filter(pk__in=[each.trial_id for each in page])
    shown = set(visible.values_list("pk", flat=True))
    trials = {each: each.trial if each.trial_id in shown else None for each in page}
    known = Item.objects.known_to(request.user)
    requests = ReopenRequest.objects.filter(author=request.user.pk, item__in=known)
    context = {
        "page": page,
        "disputes": [(each, on, progress.status_of(each.item, on)) for each, on in trials.items()],
        "requests": requests.order_by("-id")[:25],
    }
    return render(request, "review/disputes.html", context)


@login_required
@require_POST
def add(request: HttpRequest, id: int) -> HttpResponse:
    own = Dispute.objects.filter(author=request.user.pk, trial__in=access.trials(request.user))
    dispute = get_object_or_404(own, pk=id)
    done = "That is added to your dispute."
    return _sent(request, dispute.item, lambda reason: disputes.add_to(dispute, reason), done)


@login_required
@require_POST
def ask_to_reopen(request: HttpRequest, id: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.known_to(request.user), pk=id)
    done = f"Your request to reopen review {item.pk} is waiting for an admin."
    return _sent(request, item, lambda reason: reopening.ask(item, request.user, reason), done)


def _sent(
    request: HttpRequest, item: Item, act: Callable[[str], object], done: str
) -> HttpResponse:
    act_on_reason(request, act, done)
    voted = item.assignments.filter(reviewer=request.user.pk, decided_at__isnull=False).exists()
    return redirect("review-decisions" if voted else item)
