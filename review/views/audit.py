import json
from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.guards import admin_required
from benchmark import access
from benchmark.errors import Refused
from benchmark.models import Campaign, Task
from benchmark.trials.presentation import questions_of
from review import log, rulings
from review.agreement import cohen_kappa, exact_interval, krippendorff_alpha
from review.disputes import contestable, open_dispute
from review.forms import DisputeForm, ReasonForm
from review.models import Answer, Dispute, Item, Seat
from sandbox.text import printable

_DEFINITE = (Answer.PASS, Answer.FAIL)


@require_safe
def audit_log(request: HttpRequest) -> HttpResponse:
    page = Paginator(log.entries(request.user), 25).get_page(request.GET.get("page"))
    return render(request, "review/log.html", {"page": page})


@require_safe
def export(request: HttpRequest) -> StreamingHttpResponse:
    entries = log.entries(request.user).reverse()
    lines = (json.dumps(log.document(each)) + "\n" for each in entries.iterator(200))
    headers = {"Content-Disposition": 'attachment; filename="rulings.jsonl"'}
    return StreamingHttpResponse(lines, content_type="application/jsonl", headers=headers)


@require_safe
def item(request: HttpRequest, id: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("task__suite", "ruling"), pk=id)
    trials = access.trials(request.user).filter(appearances__key=item.key)
    if not (count := trials.count()):
        raise Http404
    disputes = item.disputes.filter(trial__in=trials).select_related("author").order_by("id")
    context = {
        "item": item,
        "count": count,
        # While the item is open this page must not undo the desk's blindness.
        "trials": trials.select_related("campaign").order_by("id")[: 0 if item.is_open else 20],
        "disputes": disputes.filter(author=request.user.pk or 0) if item.is_open else disputes,
        "entries": log.entries(request.user).filter(item=item),
    }
    return render(request, "review/item.html", context)


@require_safe
def agreement(request: HttpRequest) -> HttpResponse:
    public = Campaign.objects.filter(public=True, board__suite__private=False)
    items = Item.objects.raised_by(public)
    sample = items.filter(sampled=True, ruling__outcome__in=_DEFINITE, machine_answer__in=_DEFINITE)
    by_judge = defaultdict(list)
    for judge, *pair in sample.values_list("judge", "machine_answer", "ruling__outcome"):
        by_judge[judge].append(tuple(pair))
    # Votes on an open item would show through the totals.
    votes = Seat.objects.filter(item__in=items.exclude(ruling=None), decided_at__isnull=False)
    units = defaultdict(list)
    for *unit, answer in votes.exclude(answer=Answer.UNSURE).values_list("item", "round", "answer"):
        units[tuple(unit)].append(answer)
    context = {
        "judges": [_judge_figures(judge, pairs) for judge, pairs in sorted(by_judge.items())],
        "waiting": items.filter(sampled=True, is_open=True).count(),
        "alpha": krippendorff_alpha(units.values()),
        "shared": sum(len(unit) > 1 for unit in units.values()),
    }
    return render(request, "review/agreement.html", context)


def _judge_figures(judge: str, pairs: list[Any]) -> dict[str, Any]:
    wrong = sum(said != ruled for said, ruled in pairs)
    return {
        "name": judge,
        "size": len(pairs),
        "matrix": Counter(f"{said}_{ruled}" for said, ruled in pairs),
        "kappa": cohen_kappa(pairs),
        "error_rate": wrong / len(pairs),
        "interval": exact_interval(wrong, len(pairs)),
    }


@login_required
@require_http_methods(["GET", "POST"])
def dispute(request: HttpRequest, id: int) -> HttpResponse:
    trial = get_object_or_404(access.trials(request.user).select_related("task", "campaign"), pk=id)
    evidence = contestable(trial)
    form = DisputeForm(request.POST if request.method == "POST" else None)
    form.offer("lines", [printable(str(each)) for each in evidence.differences[:200]])
    form.offer("rubric", [printable(each.rubric) for each in questions_of(evidence)])
    status = 200
    if form.is_valid():
        try:
            return redirect(open_dispute(trial, request.user, **form.cleaned_data).item)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    return render(request, "review/dispute.html", {"trial": trial, "form": form}, status=status)


@login_required
@require_safe
def own_disputes(request: HttpRequest) -> HttpResponse:
    own = Dispute.objects.filter(author=request.user.pk, trial__in=access.trials(request.user))
    own = own.select_related("item__ruling", "trial__task", "trial__campaign").order_by("-id")
    page = Paginator(own, 50).get_page(request.GET.get("page"))
    return render(request, "review/disputes.html", {"page": page})


@admin_required
@require_POST
def reopen(request: HttpRequest, id: int) -> HttpResponse:
    item = get_object_or_404(Item, pk=id)
    return _with_reason(request, rulings.reopen, item, "The item is back in the queue.")


@admin_required
@require_POST
def retire(request: HttpRequest, id: int) -> HttpResponse:
    task = get_object_or_404(Task, pk=id)
    return _with_reason(request, rulings.retire, task, "Its boards have a new revision.")


def _with_reason(request: HttpRequest, act: Any, target: Item | Task, done: str) -> HttpResponse:
    form = ReasonForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused("Give a reason of up to 2,000 characters; it goes in the audit log.")
        act(target, request.user, form.cleaned_data["reason"])
        messages.success(request, done)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(target)
