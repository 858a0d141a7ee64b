import functools
import json
from collections import Counter, defaultdict
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.guards import admin_required
from benchmark import access
from benchmark.models import Task
from benchmark.models.batches import in_batches
from benchmark.scoring.statistics import exact_interval
from review import blind, log, progress, reopening, rulings, votes
from review.agreement import cohen_kappa, krippendorff_alpha
from review.forms import act_on_reason
from review.models import DEFINITE, Answer, Assignment, Item


@require_safe
def audit_log(request: HttpRequest) -> HttpResponse:
    entries = log.entries(request.user)
    page = Paginator(entries, 25).get_page(request.GET.get("page"))
    return render(request, "review/log.html", {"page": page, **log.totals(entries)})


@require_safe
def export(request: HttpRequest) -> StreamingHttpResponse:
    entries = log.entries(request.user).reverse()
    lines = (
        json.dumps(log.document(each)) + "\n"
        for batch in in_batches(entries, 200)
        for each in batch
    )
    headers = {"Content-Disposition": 'attachment; filename="rulings.jsonl"'}
    return StreamingHttpResponse(lines, content_type="application/jsonl", headers=headers)


@require_safe
def item(request: HttpRequest, id: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("task__suite", "ruling"), pk=id)
    trials = access.trials(request.user).filter(appearances__key=item.key)
    # A disputed trial may have been graded again since, and no longer raise the question.
    disputes = item.disputes.filter(trial__in=access.trials(request.user))
    if not (count := trials.count()) and not disputes.exists():
        raise Http404
    disputes = disputes.select_related("author", "trial")
    disputes = disputes.prefetch_related("additions").order_by("id")
    own = disputes.filter(author=request.user.pk or 0)
    requests = item.reopen_requests.select_related("author").order_by("id")
    if not request.user.is_superuser:
        requests = requests.filter(author=request.user.pk or 0)
    context = {
        "item": item,
        "count": count,
        "status": progress.status_of(item, mine.trial if (mine := own.first()) else None),
        "question": blind.question_of(item) if item.is_open else item.question,
        "requests": requests,
        "has_waiting_request": any(each.answered_at is None for each in requests),
        # While the item is open this page must not undo the desk's blindness.
        "trials": trials.select_related("campaign").order_by("id")[: 0 if item.is_open else 20],
        "disputes": own if item.is_open else disputes,
        "entries": log.entries(request.user).filter(item=item),
    }
    return render(request, "review/item.html", context)


@require_safe
def agreement(request: HttpRequest) -> HttpResponse:
    public = access.inspectable(AnonymousUser())
    items = Item.objects.raised_by(public)
    # Votes on an open item would show through the totals.
    ruled = items.exclude(ruling=None)
    first = _blind_answers(ruled)
    sample = ruled.filter(sampled=True, ruling__outcome__in=DEFINITE, machine_answer__in=DEFINITE)
    by_judge = defaultdict(list)
    for id, judge, said in sample.values_list("pk", "judge", "machine_answer"):
        if (answer := votes.leading(first[id])[0]) in DEFINITE:
            by_judge[judge].append((said, answer))
    units = [[each for each in unit if each != Answer.UNSURE] for unit in first.values()]
    checked = [said == answer for pairs in by_judge.values() for said, answer in pairs]
    context = {
        "checked": len(checked),
        "disagreed": checked.count(False),
        "judges": [_judge_figures(judge, pairs) for judge, pairs in sorted(by_judge.items())],
        "waiting": items.filter(sampled=True, is_open=True).count(),
        "alpha": krippendorff_alpha(units),
        "shared": sum(len(unit) > 1 for unit in units),
    }
    return render(request, "review/agreement.html", context)


def _blind_answers(items: QuerySet[Item]) -> dict[int, list[str]]:
    """Each reviewer's first. By a later round, they or the log have shown the machine's."""
    first = Assignment.objects.filter(item__in=items, round=1).exclude(blind_answer="")
    found = defaultdict(list)
    for id, answer in first.values_list("item", "blind_answer"):
        found[id].append(answer)
    return found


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


def _admins_step(model: Any, act: Any, done: str) -> Any:
    @admin_required
    @require_POST
    def view(request: HttpRequest, id: int) -> HttpResponse:
        target = get_object_or_404(model, pk=id)
        act_on_reason(request, functools.partial(act, target, request.user), done)
        return redirect(target)

    return view


reopen = _admins_step(Item, reopening.reopen, "The item is back in the queue.")
decline = _admins_step(Item, reopening.decline, "Those who asked have been told.")
retire = _admins_step(Task, rulings.retire, "Its boards have a new revision.")
