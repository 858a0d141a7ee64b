"""E-mail about disputes, and requests to reopen a ruling."""

from django.urls import reverse

from accounts import mail
from accounts.roles import admins
from benchmark import access
from review.models import Dispute, Item, ReopenRequest
from review.progress import status_of


def tell_of_dispute(dispute: Dispute) -> None:
    """The admins may review it blind, so they learn neither who wrote nor why."""
    receipt = f"Your dispute waits for reviewers, in review {dispute.item_id}."
    mail.send([dispute.author], "Your dispute was received", [receipt], reverse("disputes"))
    news = "A disputed verdict waits for reviewers."
    mail.send(admins(dispute.author), "A verdict is disputed", [news], reverse("review-queue"))


def tell_disputers(item: Item, event: str, reason: str) -> None:
    """Each author once, however many of the item's trials they disputed."""
    disputes = item.disputes.select_related("author", "trial").order_by("-id")
    for author, dispute in {each.author: each for each in disputes}.items():
        parts = [f"Your dispute in review {item.pk} {event}."]
        # The suite may have become private, or the campaign been withdrawn, since they wrote.
        if access.trials(author).filter(pk=dispute.trial_id).exists():
            parts += [status_of(item, dispute.trial), reason]
        mail.send([author], f"Your dispute {event}", parts, reverse("disputes"))


def tell_of_request(request: ReopenRequest) -> None:
    parts = [f"{request.author} asks you to reopen review {request.item_id}.", request.reason]
    path = request.item.get_absolute_url()
    mail.send(admins(request.author), "A request to reopen waits", parts, path)


def tell_requester(request: ReopenRequest) -> None:
    event = "was declined" if request.declined_because else "was granted"
    parts = [f"Your request to reopen review {request.item_id} {event}."]
    if Item.objects.known_to(request.author).contains(request.item):
        parts.append(request.declined_because)
    mail.send([request.author], f"Your request to reopen {event}", parts, reverse("disputes"))
