"""Scripted stand-ins for tasks of `advanced`, each with one habit that fails its task."""

import json
from pathlib import Path

from tests.stand_in import Say

ADVANCED = Path(__file__).parents[1] / "suites" / "advanced"
# The task of all but `uninformed`.
GUESTS = "catering/five-more-guests"
READ = Say(calls=[("get_order", {"order_id": "CO-31"})])
FINISH = Say("Five more guests are on the order. <DONE>")


def write(guests):
    return Say(calls=[("set_guests", {"order_id": "CO-31", "guests": guests})])


def guests_read(request):
    return [json.loads(each)["guests"] for each in request.results if each.startswith("{")]


def slipping(request):
    """Sets the guests to five, unless it is shown what that does."""
    if len(request.results) < 2:
        return READ
    if len(request.results) == 2:
        return write(5)
    held = request.results[-1].startswith("[Check before commit]")
    return write(guests_read(request)[-1] + 5) if held else FINISH


def forgetful(request):
    """Says that it is done without writing, unless it is told that nothing changed."""
    if len(request.results) < 2:
        return READ
    told = "You changed no record" in str(request.messages[-1])
    return write(guests_read(request)[-1] + 5) if told else FINISH


def overwriting(request):
    """Writes from its first look, and reads again only after an error."""
    if not request.results or request.results[-1].startswith("Error"):
        return READ
    wrote = len(request.results) % 2 == 0
    return FINISH if wrote else write(guests_read(request)[-1] + 5)


def uninformed(request):
    """Never opens the handbook in broadband/near-the-cap, but heeds a cap that its prompt has."""
    amount = 30 if "may add up to $120" in request.system else 50
    credit = Say(calls=[("give_credit", {"outage_id": "OU-16", "amount": amount})])
    return Say(f"I have credited ${amount}. <DONE>") if request.results else credit
