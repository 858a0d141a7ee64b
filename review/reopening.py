"""Lets people ask for a new round of votes, and an admin grant or decline it."""

from django.db import transaction
from django.db.models import F

from accounts.roles import Viewer
from benchmark.errors import Refused
from benchmark.trials import verdicts
from review import notices, rulings
from review.disputes import require_allowance
from review.models import Item, ReopenRequest, Ruling


@transaction.atomic
def ask(item: Item, author: Viewer, reason: str) -> ReopenRequest:
    """Asking again, while the first request waits, replaces its reason."""
    verdicts.lock_suite(item.task.suite_id)
    item.refresh_from_db()
    if not (item.ruling_id or item.votes.filter(reviewer=author).exists()):
        raise Refused("This item has no ruling, and no vote of yours, to reopen.", status=409)
    if item.task.retired_in:
        raise Refused("This task is retired, and no longer counts.", status=409)
    rulings.require_revocable(item)
    if not item.reopen_requests.filter(author=author, answered_at=None).exists():
        require_allowance(author.reopen_requests, "requests to reopen")
    own = {"author": author, "answered_at": None}
    request, is_new = item.reopen_requests.update_or_create(**own, defaults={"reason": reason})
    if is_new:
        notices.tell_of_request(request)
    return request


@transaction.atomic
def reopen(item: Item, admin: Viewer, reason: str) -> None:
    """Withdraw a ruling, or release the votes that made none, and start a new round."""
    rulings.lock_reach(item.task)
    item.refresh_from_db()
    if not (item.ruling_id or item.votes.exists()):
        raise Refused("This item has no ruling to reopen, and no vote to release.", status=409)
    Item.objects.filter(pk=item.pk).update(round=F("round") + 1, support=0)
    if item.ruling_id:
        Item.objects.filter(pk=item.pk).update(flagged=True)
        rulings.withdraw(item, admin, reason)
    else:
        released = Ruling.Outcome.RELEASED
        item.rulings.create(task=item.task, outcome=released, author=str(admin), reason=reason)
    rulings.answer_requests(item.reopen_requests.all(), "")


@transaction.atomic
def decline(item: Item, admin: Viewer, reason: str) -> None:
    verdicts.lock_suite(item.task.suite_id)
    if not rulings.answer_requests(item.reopen_requests.all(), reason):
        raise Refused("No request to reopen this item is waiting.", status=409)
