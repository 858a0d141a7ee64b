from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.guards import reviewer_required
from benchmark.errors import Refused
from benchmark.suites import dossier
from review import assignments, ordering, progress, votes, waiting
from review.blind import case_of, withheld_objections
from review.forms import DecisionForm
from review.models import Answer, Assignment, Item, ItemKind, ReopenRequest
from review.queue import QueueFilter, counts
from review.stock_reasons import spelled_out

_CHOICES = [(Answer.PASS, "Yes", "p"), (Answer.FAIL, "No", "f"), (Answer.UNSURE, "Unsure", "u")]


@reviewer_required
@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    ordering.renew()
    items = QueueFilter(request.GET).items().select_related("task__suite")
    totals = counts()
    names = Item.objects.filter(is_open=True).values_list("task__suite__name", flat=True)
    faulty, admin = waiting.faulty_tasks(), request.user.is_superuser
    context = {
        "page": Paginator(items.defer("task__suite__files"), 25).get_page(request.GET.get("page")),
        "counts": totals,
        "filters": [
            ("kind", "Kind", [(name, label, totals[name]) for name, label in ItemKind.choices]),
            ("why", "Why", [(name, label, totals[name]) for name, label in Item.REASONS.items()]),
        ],
        "suites": names.order_by("task__suite__name").distinct(),
        "faulty": faulty,
        "held_up": sum(each.pending_trials for each in faulty),
        "requests": waiting.reopen_requests()[:25] if admin else [],
        "stuck": waiting.stuck_items() if admin else [],
        **_last_vote(request),
    }
    return render(request, "review/queue.html", context)


@reviewer_required
@require_POST
def take(request: HttpRequest) -> HttpResponse:
    """Start at a chosen item, or at the next one."""
    if "item" not in request.POST:
        return _next(request)
    chosen = QueueFilter(request.POST).items()
    if item := assignments.claim_next(request.user, chosen, past_skips=True):
        return _keeping_filters(request, "review-desk", item.pk)
    messages.info(request, "That item is taken or closed, or you have a part in it already.")
    return _keeping_filters(request, "review-queue")


def _keeping_filters(request: HttpRequest, route: str, *args: int) -> HttpResponse:
    query = {name: value for name, value in request.GET.items() if name not in dossier.PARAMETERS}
    return redirect(reverse(route, args=args, query=query))


def _last_vote(request: HttpRequest) -> dict[str, Any]:
    """The reviewer's latest decision, while it can be undone."""
    vote = votes.decisions_of(request.user).first()
    if vote is None or not vote.can_undo:
        return {}
    given = votes.given_with(vote)
    return {
        "last_votes": given,
        "last_objections": [said for each in given for said in withheld_objections(each.item)],
        "moved_on": votes.has_moved_on(vote),
    }


def _next(request: HttpRequest) -> HttpResponse:
    if item := assignments.claim_next(request.user, QueueFilter(request.GET).items()):
        return _keeping_filters(request, "review-desk", item.pk)
    messages.info(request, "Nothing more is waiting for you.")
    return _keeping_filters(request, "review-queue")


def _handed(request: HttpRequest, id: int) -> Item:
    """Only those who were handed the item may read it."""
    handed = Item.objects.filter(assignments__reviewer=request.user.pk).distinct()
    related = handed.select_related("task__suite", "trial__campaign__board")
    return get_object_or_404(related.defer("task__suite__files"), pk=id)


@never_cache
@reviewer_required
@require_http_methods(["GET", "POST"])
def desk(request: HttpRequest, id: int) -> HttpResponse:
    sheet, problem = assignments.sheet_of(_handed(request, id), request.user), ""
    if request.method == "POST":
        try:
            _decide(request, sheet)
            return _next(request)
        except Refused as refusal:
            if not refusal.field:
                messages.info(request, f"Review {id}: {refusal}")
                return _next(request)
            problem = str(refusal)
    context = _desk_context(request, sheet) | {"problem": problem}
    if not (problem or context["answered"]):
        context |= _last_vote(request)
    return render(request, "review/desk.html", context)


def _answered(request: HttpRequest, sheet: list[Item]) -> list[Assignment]:
    own = Assignment.objects.filter(reviewer=request.user.pk, round=F("item__round"))
    return list(own.filter(item__in=sheet).exclude(answer="").order_by("item"))


def _decide(request: HttpRequest, sheet: list[Item]) -> None:
    if not (form := DecisionForm(request.POST)).is_valid():
        raise Refused(" ".join(str(each[0]) for each in form.errors.values()), "reason")
    given, item = form.cleaned_data, sheet[0]
    reason = spelled_out(item.kind, given["stock"], given["reason"])
    if given["outcome"] == "skip":
        assignments.skip(sheet, request.user)
    elif given["outcome"] == "user":
        votes.blame_user(item, request.user, given["step"], reason)
    elif given["outcome"] != "each":
        votes.decide({item: given["outcome"]}, request.user, reason)
    else:
        earlier = {vote.item_id: vote.answer for vote in _answered(request, sheet)}
        said = {e: earlier.get(e.pk) or request.POST.get(f"outcome-{e.pk}", "") for e in sheet}
        if not all(each in (Answer.PASS, Answer.FAIL, Answer.UNSURE) for each in said.values()):
            raise Refused("Answer every rubric, if only with unsure.", "outcome")
        votes.decide(said, request.user, reason)


def _desk_context(request: HttpRequest, sheet: list[Item]) -> dict[str, Any]:
    answered = _answered(request, sheet)
    case = case_of(sheet, request.GET, voted=len(answered) == len(sheet))
    locked = {vote.item_id: vote.answer for vote in answered}
    return {
        "item": sheet[0],
        "address": reverse("review-desk", args=[sheet[0].pk]),
        "case": case,
        "evidence": case.evidence,
        "blocks": case.blocks,
        "dossier": case.dossier,
        "several": len(sheet) > 1,
        "rubrics": [
            (r, locked.get(r.id) or request.POST.get(f"outcome-{r.id}"), r.id in locked)
            for r in case.rubrics
        ],
        "choices": _CHOICES,
        "answered": answered,
        "left": QueueFilter(request.GET).items().count(),
    }


@never_cache
@reviewer_required
@require_POST
def ahead(request: HttpRequest, id: int) -> HttpResponse:
    """The desk that is likely to follow this one. It holds no more than that desk will."""
    among = QueueFilter(request.GET).items()
    if not (item := assignments.claim_ahead(request.user, among, _handed(request, id))):
        return HttpResponse(status=204)
    context = _desk_context(request, assignments.sheet_of(item, request.user))
    return render(request, "review/_desk.html", context)


@reviewer_required
@require_POST
def undo(request: HttpRequest, id: int) -> HttpResponse:
    item = _handed(request, id)
    try:
        votes.undo(item, request.user)
    except Refused as refusal:
        messages.error(request, f"Review {item.pk}: {refusal}")
        return redirect("review-decisions")
    messages.success(request, f"Your answer to review {item.pk} is undone.")
    if assignments.claim_next(request.user, Item.objects.filter(pk=item.pk), past_skips=True):
        return _keeping_filters(request, "review-desk", item.pk)
    return _keeping_filters(request, "review-queue")


@reviewer_required
@require_safe
def decisions(request: HttpRequest) -> HttpResponse:
    page = Paginator(votes.decisions_of(request.user), 25).get_page(request.GET.get("page"))
    own = ReopenRequest.objects.filter(author=request.user.pk, item__in=[v.item_id for v in page])
    asked = {each.item_id: each for each in own.order_by("id")}
    rows = [
        (v, progress.status_of(v.item), withheld_objections(v.item), asked.get(v.item_id))
        for v in page
    ]
    return render(request, "review/decisions.html", {"page": page, "rows": rows})
