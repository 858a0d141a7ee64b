"""Time the public pages, with a board of synthetic campaigns beside the published ones.

Requests pass through all the middleware, compression included, with no socket in between.
"""

import importlib
import random
from argparse import ArgumentParser
from typing import Any

from django.test import Client
from django.urls import reverse

from benchmark.imports.published import ensure_published
from benchmark.models import Campaign, Task, Trial
from leaderboard.aliases import known_models
from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.synthetic import (
    CAMPAIGNS_WITH_TRIALS,
    DOMAINS,
    TASKS,
    TRACED_TASKS,
    TRIALS,
    fill_board,
)
from twentyfold.bench.timing import HEADERS, Stopwatch, print_summaries, require_ok
from twentyfold.cli.command import bounded, note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--campaigns", type=bounded(int, 1, 1000), default=100, metavar="N")
    parser.add_argument(
        "--requests", type=bounded(int, 2, 10_000), default=100, metavar="N", help="for each page"
    )


def run(options: dict[str, Any]) -> dict[str, Any]:
    campaigns = options["campaigns"]
    with scratch_installation() as scratch:
        note(f"Filling {campaigns:,} campaigns of {TASKS} tasks × {TRIALS} trials…")
        scratch.call(fill_site, campaigns)
        note("Timing the pages in a new process…")
        pages = scratch.call(time_pages, options["requests"])
    return {"campaigns": campaigns, "tasks": TASKS, "trials_per_task": TRIALS, "pages": pages}


def fill_site(campaigns: int) -> None:
    fill_board(campaigns, stated=[each.name for each in known_models().values()])
    ensure_published()


def time_pages(requests: int) -> dict[str, Any]:
    chance = random.Random(0)
    campaigns = list(Campaign.objects.filter(reported=None).order_by("id")[:CAMPAIGNS_WITH_TRIALS])
    traced = Trial.objects.filter(
        campaign__in=campaigns, task__in=Task.objects.all()[:TRACED_TASKS]
    )
    boards = [
        reverse("board", args=[campaigns[0].board.slug], query={"k": k, "domain": domain})
        for k in range(1, TRIALS + 1)
        for domain in ("", *DOMAINS)
    ]
    addresses = {
        "leaderboard": boards,
        "front": [reverse("front")],
        "model": [each.get_absolute_url() for each in known_models().values()],
        "campaign": [campaign.get_absolute_url() for campaign in campaigns],
        "trial": [trial.get_absolute_url() for trial in traced.only("id")],
    }
    client = Client(headers=HEADERS)
    # Loads the code, so that a first request shows what an empty cache costs.
    client.get(reverse("health"))
    importlib.import_module("scipy.special")
    pages = {}
    for page, choices in addresses.items():
        chance.shuffle(choices)
        stopwatch = Stopwatch()
        for number in range(requests):
            with stopwatch.lap():
                require_ok(client.get(choices[number % len(choices)]))
        pages[page] = stopwatch.summary()
    return pages


def show(document: dict[str, Any]) -> None:
    title = "Milliseconds, with {campaigns:,} campaigns of {tasks} × {trials_per_task}"
    print_summaries("Page", document["pages"], title.format(**document))
