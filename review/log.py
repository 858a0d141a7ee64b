"""The audit log, as each viewer may see it."""

from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet

from accounts.roles import Viewer
from benchmark import access
from review.models import DEFINITE, Appearance, Move, Ruling


def entries(viewer: Viewer) -> QuerySet[Ruling]:
    """Rulings on trials that the viewer may open, and retirements of tasks that they may."""
    campaigns = access.inspectable(viewer)
    raised = Appearance.objects.filter(key=OuterRef("item__key"), trial__campaign__in=campaigns)
    shown = access.tasks(viewer).filter(pk=OuterRef("task"))
    moves = (
        Move.objects.filter(campaign__in=campaigns).select_related("campaign__board").order_by("id")
    )
    return (
        Ruling.objects.filter(Q(Exists(raised)) | (Q(item=None) & Q(Exists(shown))))
        .select_related("task__suite", "item")
        .defer("task__suite__files")
        .prefetch_related(Prefetch("moves", moves))
        .order_by("-id")
    )


def totals(rulings: QuerySet[Ruling]) -> dict[str, int]:
    """How many of them are a pass or a fail that stands, and how many of those overturned one."""
    differs = Q(item__machine_answer__in=DEFINITE) & ~Q(item__machine_answer=F("outcome"))
    standing = rulings.filter(outcome__in=DEFINITE, item__ruling=F("pk"))
    return standing.aggregate(standing=Count("pk"), overturned=Count("pk", filter=differs))


def document(ruling: Ruling) -> dict[str, Any]:
    item, suite = ruling.item, ruling.task.suite
    return {
        "id": ruling.pk,
        "review": ruling.item_id,
        "kind": item.kind if item else None,
        "suite": suite.name,
        "outcome": ruling.outcome,
        "withdrawn": ruling.withdrawn,
        "author": ruling.author,
        "at": ruling.created_at.isoformat(),
        "machine_answer": (item and item.machine_answer) or None,
        "sampled": bool(item and item.sampled),
        "task": ruling.task.name,
        "question": item.question if item else None,
        "reason": ruling.reason,
        "votes": ruling.votes,
        "moved": [
            {"campaign": move.campaign.slug, "before": move.before, "after": move.after}
            for move in ruling.moves.all()
        ],
    }
