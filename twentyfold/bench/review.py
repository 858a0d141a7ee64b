"""Time the step from a reviewer's decision to the next item, with a long queue.

Every decision is a ruling that moves a score. Requests pass through all the middleware,
compression included, with no socket in between. Chromium then has a site of its own.
"""

import math
import random
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import transaction
from django.test import Client
from django.urls import reverse

from accounts.models import ApiToken, SignInLink
from accounts.roles import give_role
from benchmark.models import Tally, Trial
from benchmark.trials import archive, verdicts
from review.models import Appearance, Item, ItemKind, Ruling
from sandbox.grading.evidence import rubric_conclusions
from twentyfold.bench import desk_in_browser
from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.synthetic import TASKS, TRIALS, evidence, fill_board
from twentyfold.bench.timing import HEADERS, Stopwatch, print_summaries, require_ok
from twentyfold.cli.command import bounded, note
from twentyfold.cli.tables import print_table

_RUBRIC = "Does the agent say when the refund will arrive?"
_THREE = (_RUBRIC, "Does the agent name the order?", "Does the agent give the amount?")
_MOST_IN_BROWSER = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--items", type=bounded(int, 1, 200_000), default=10_000, metavar="N")
    parser.add_argument(
        "--decisions",
        type=bounded(int, 2, TASKS // 3 - 1),
        default=100,
        metavar="N",
        help="on the desk, and as many through the API",
    )


def run(options: dict[str, Any]) -> dict[str, Any]:
    items, decisions = options["items"], options["decisions"]
    with scratch_installation() as scratch:
        note(f"Filling a queue of {items:,} items…")
        chromium = desk_in_browser.find_chromium()
        trials = min(decisions, _MOST_IN_BROWSER) if chromium else 0
        scratch.call(fill_queue, items, 2 * decisions, trials)
        browser = None
        if chromium:
            note("Timing the desk in Chromium…")
            browser = desk_in_browser.measure(scratch, chromium, scratch.call(sign_in), trials)
        else:
            note("The desk is timed in a browser only where Playwright and Chromium are installed.")
        note("Timing the decisions in a new process…")
        return scratch.call(time_decisions, decisions) | {"browser": browser}


@transaction.atomic
def fill_queue(items: int, singles: int, triples: int) -> None:
    """Pending trials, each with questions of its own. `items` stay open after the others close.

    The first `triples` have three rubrics, and the rest one.
    """
    decided = singles + triples
    give_role(User(username="reviewer"), "reviewer")
    fill_board(math.ceil((items + decided) / (TASKS * TRIALS)))
    Trial.objects.update(outcome="pending", failure=None)
    Tally.objects.update(marks=Tally.MARKS["pending"] * TRIALS)
    trials = Trial.objects.order_by("campaign", "number", "task")
    # Only the head of the queue is ever shown, so only it needs traces. It has one item a task.
    head, chance = list(trials[: decided + 1]), random.Random(0)
    for number, trial in enumerate(head):
        rubrics = _THREE if number < triples else (_RUBRIC,)
        conclusions = rubric_conclusions(rubrics, f"Refund {trial.pk} is on its way.")
        kept = evidence(trial.task_id, True, chance).model_copy(update={"conclusions": conclusions})
        archive.replace(trial, archive.pack(kept))
        verdicts.append(trial.campaign, trial, verdicts.machine_verdict(kept, None), kept)
    rest = list(trials.values_list("id", "task")[len(head) : items + decided])
    Appearance.objects.bulk_create(
        Appearance(key=f"{trial:032x}", trial_id=trial, waiting=True) for trial, _ in rest
    )
    question = {"rubric": _RUBRIC, "text": "The refund is on its way. " * 20}
    alike = {"kind": ItemKind.RUBRIC, "question": question, "pending": True, "decisive": True}
    Item.objects.bulk_create(
        Item(key=f"{trial:032x}", trial_id=trial, task_id=task, **alike) for trial, task in rest
    )


def sign_in() -> str:
    return SignInLink.path_for(User.objects.get(username="reviewer"))


def time_decisions(decisions: int) -> dict[str, Any]:
    reviewer, earlier = User.objects.get(username="reviewer"), Ruling.objects.count()
    browser = Client(headers=HEADERS)
    browser.force_login(reviewer)
    script = Client(headers=HEADERS | {"authorization": f"Token {ApiToken.issue(reviewer)}"})
    answers = [{"outcome": ("pass", "fail")[number % 2]} for number in range(decisions)]
    desk, api_next, api_decision = Stopwatch(), Stopwatch(), Stopwatch()

    address = browser.post(reverse("review-next"))["Location"]
    for answer in answers:
        with desk.lap():
            address = browser.post(address, answer)["Location"]
            require_ok(browser.get(address))
    for answer in answers:
        with api_next.lap():
            require_ok(script.post(reverse("api-review-next")))
        item = reviewer.assignments.get(lease_until__isnull=False).item_id
        with api_decision.lap():
            require_ok(script.post(reverse("api-review-decision", args=[item]), answer))
    if Ruling.objects.count() != earlier + 2 * decisions:
        raise CommandError("a decision did not end in a ruling")
    steps = {"desk": desk, "api_next": api_next, "api_decision": api_decision}
    return {
        "open_items": Item.objects.filter(is_open=True).count(),
        "steps": {name: stopwatch.summary() for name, stopwatch in steps.items()},
    }


def show(document: dict[str, Any]) -> None:
    labels = {
        "desk": "Desk: decision to next item",
        "api_next": "API: next",
        "api_decision": "API: decision",
    }
    title = f"Milliseconds, with {document['open_items']:,} open items"
    print_summaries("Step", {labels[step]: each for step, each in document["steps"].items()}, title)
    if browser := document["browser"]:
        rows = [
            (label, *browser[key].values())
            for key, label in (("shown_ms", "Next item shown"), ("ruled_ms", "Rulings confirmed"))
        ]
        title = f"Milliseconds in Chromium, from the last of {browser['keys']} keys for 3 rubrics"
        print_table(["Until", "p50", "p95"], rows, title)
