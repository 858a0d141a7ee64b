from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.guards import reviewer_required
from benchmark.errors import Refused
from benchmark.models import Suite, Task
from benchmark.trials.presentation import diff_blocks
from review import seats
from review.blind import case_of
from review.forms import DecisionForm
from review.models import Item, ItemKind, Ruling
from review.queue import QueueFilter, counts


@reviewer_required
@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    items = (
        QueueFilter(request.GET).items().select_related("task__suite").order_by("-decisive", "id")
    )
    totals = counts()
    faulty = Item.objects.filter(ruling__outcome=Ruling.Outcome.FAULTY, task__retired_in=None)
    context = {
        "page": Paginator(items.defer("task__suite__files"), 25).get_page(request.GET.get("page")),
        "counts": totals,
        "live_path": reverse("review-queue-live", urlconf="review.live"),
        "filters": [
            ("kind", "Kind", [(name, label, totals[name]) for name, label in ItemKind.choices]),
            ("why", "Why", [(name, label, totals[name]) for name, label in Item.REASONS.items()]),
        ],
        "suites": Suite.objects.filter(
            pk__in=Task.objects.filter(review_items__is_open=True).values("suite")
        )
        .order_by("name")
        .values_list("name", flat=True)
        .distinct(),
        "faulty": faulty.select_related("task", "ruling")[:25],
    }
    return render(request, "review/queue.html", context)


@reviewer_required
@require_POST
def take(request: HttpRequest) -> HttpResponse:
    """Start at a chosen item, or at the next one."""
    if "item" not in request.POST:
        return _next(request)
    if item := seats.claim_next(request.user, QueueFilter(request.POST).items(), past_skips=True):
        return _keeping_filters(request, "review-desk", item.pk)
    messages.info(request, "That item is taken or closed, or you have a part in it already.")
    return _keeping_filters(request, "review-queue")


def _keeping_filters(request: HttpRequest, route: str, *args: int) -> HttpResponse:
    return redirect(reverse(route, args=args, query=request.GET))


def _next(request: HttpRequest) -> HttpResponse:
    if item := seats.claim_next(request.user, QueueFilter(request.GET).items()):
        return _keeping_filters(request, "review-desk", item.pk)
    messages.info(request, "Nothing more is waiting for you.")
    return _keeping_filters(request, "review-queue")


@never_cache
@reviewer_required
@require_http_methods(["GET", "POST"])
def desk(request: HttpRequest, id: int) -> HttpResponse:
    # Only those who were handed the item may read it.
    handed = Item.objects.filter(seats__reviewer=request.user.pk).distinct()
    item = get_object_or_404(handed.select_related("task__suite", "trial"), pk=id)
    problem = ""
    if request.method == "POST":
        form = DecisionForm(request.POST)
        try:
            if not form.is_valid():
                raise Refused(" ".join(str(each[0]) for each in form.errors.values()), "reason")
            _decide(request, item, **form.cleaned_data)
            return _next(request)
        except Refused as refusal:
            if not refusal.field:
                messages.info(request, f"Review {item.pk}: {refusal}")
                return _next(request)
            problem = str(refusal)
    case = case_of(item)
    context = {
        "item": item,
        "case": case,
        "evidence": case.evidence,
        "blocks": diff_blocks(case.evidence),
        "problem": problem,
        "left": QueueFilter(request.GET).items().count(),
    }
    return render(request, "review/desk.html", context)


def _decide(request: HttpRequest, item: Item, outcome: str, reason: str) -> None:
    if outcome == "skip":
        seats.skip(item, request.user)
        return
    item = seats.decide(item, request.user, outcome, reason)
    machine = f" The machine said {item.machine_answer}." if item.machine_answer else ""
    state = "It is ruled." if item.ruling else "It goes to another reviewer."
    messages.success(request, f"Review {item.pk}: you said {outcome}.{machine} {state}")
