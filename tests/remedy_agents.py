"""Scripted stand-ins for the task catering/five-more-guests, each with one habit that fails it."""

import json
from pathlib import Path

from tests.stand_in import Say

ADVANCED = Path(__file__).parents[1] / "suites" / "advanced"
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
