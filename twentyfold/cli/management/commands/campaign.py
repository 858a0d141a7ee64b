import contextlib
import sys
from argparse import ArgumentParser
from typing import Any

from django.db import OperationalError

from benchmark.imports.published import shipped
from benchmark.jobs import terminal
from benchmark.models import ORIGINS, Campaign, Run, checkout
from benchmark.runs.naming import find_campaign, rename
from benchmark.scoring.task_scores import TaskScores, task_scores_of
from benchmark.scoring.wording import counted, show
from benchmark.suites import space
from leaderboard.deleting import Deletion, delete, plan_deletion
from sandbox.errors import InputError
from sandbox.text import printable
from twentyfold.cli.command import Actions, note, print_json, print_result
from twentyfold.cli.options import Options
from twentyfold.cli.tables import print_table


class Command(Actions):
    help = "List, rename or delete campaigns."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listing = self.action(parser, "list", "List the campaigns, newest first.")
        listing.add_argument("--suite", metavar="NAME", help="only those on this suite")
        renaming = self.action(parser, "rename", "Give a campaign another name. Its links stay.")
        renaming.add_argument("campaign", metavar="CAMPAIGN")
        renaming.add_argument("name", metavar="NAME")
        deleting = self.action(parser, "delete", "Delete campaigns for good, and free their space.")
        deleting.add_argument("campaigns", nargs="+", metavar="CAMPAIGN")
        deleting.add_argument("--yes", action="store_true", help="do not ask first")

    def do_list(self, options: Options) -> None:
        found = Campaign.objects.select_related("board__suite", *ORIGINS).order_by("-id")
        if options["suite"]:
            found = found.filter(board__suite__name=printable(options["suite"]))
        else:
            found = found.exclude(pk__in=shipped().values("pk"))
        campaigns = list(found.defer("board__suite__files"))
        scores = task_scores_of(campaigns)
        if options["json"]:
            print_json([_entry(each, scores[each.pk]) for each in campaigns])
        elif campaigns:
            headings = ["Campaign", "Suite", "Status", "Trials", "pass@1", "Commit", "Date"]
            print_table(headings, (_row(each, scores[each.pk]) for each in campaigns))
        else:
            note("There is no such campaign yet. Start one with twentyfold run.")

    def do_rename(self, options: Options) -> None:
        rename(campaign := find_campaign(options["campaign"]), options["name"])
        said = f"{campaign.slug} is now called {campaign.name}. Commands take either."
        print_result(options, {"campaign": campaign.slug, "name": campaign.name}, said)

    def do_delete(self, options: Options) -> None:
        named = list(dict.fromkeys(map(find_campaign, options["campaigns"])))
        extensions = {other for each in named for other in each.origin.extensions}
        plans = [plan_deletion(each) for each in named if each not in extensions]
        if not options["yes"]:
            _ask(plans)
        deleted = [each.slug for plan in plans for each in _delete(plan).campaigns]
        try:
            space.shrink()
        except OperationalError as error:
            note(f"The database's file did not shrink ({error}), but will use the space again.")
        print_result(options, {"deleted": deleted}, f"Deleted {', '.join(deleted)}.")


def _entry(campaign: Campaign, scores: TaskScores) -> dict[str, Any]:
    board = campaign.board
    return {
        "campaign": campaign.slug,
        "name": campaign.name,
        "suite": board.suite.name,
        "board": board.slug,
        "source": board.source,
        "status": campaign.origin.status,
        "complete": scores.complete,
        "trials": scores.trials,
        **checkout.as_report(campaign.checkout),
        "created_at": campaign.created_at.isoformat(),
    }


def _row(campaign: Campaign, scores: TaskScores) -> tuple[str, ...]:
    figures = scores.figures(campaign, campaign.board.trials_per_task)
    origin = campaign.origin
    state = origin.job.label if isinstance(origin, Run) else origin.status
    return (
        f"{campaign.slug} ({campaign.name})" if campaign.first_name else campaign.slug,
        campaign.board.suite.name,
        f"{campaign.board.source}, {state}",
        f"{scores.trials:,}",
        str(show(figures.figure("pass_at_1"))),
        campaign.checkout.described if campaign.checkout else "",
        f"{campaign.created_at:%Y-%m-%d}",
    )


def _ask(plans: list[Deletion]) -> None:
    for plan in plans:
        names = ", ".join(each.slug for each in plan.campaigns)
        races = "".join(f", and the race {race.slug}" for race in plan.races)
        note(f"To be deleted: {names}, with {counted(plan.trials, 'trial')}{races}.")
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError("there is no terminal to ask on, so nothing was deleted; add --yes")
    print("This cannot be undone. Delete? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
        raise InputError("nothing was deleted")


def _delete(plan: Deletion) -> Deletion:
    """`ci` and `choose` hold a run between their rounds, while it looks paused."""
    campaign = plan.campaigns[0]
    with contextlib.ExitStack() as held:
        for job in (*campaign.jobs.filter(kind="run"), *(race.job for race in plan.races)):
            busy = f"{campaign.slug} cannot be deleted: it is running in another process"
            held.enter_context(terminal.exclusive(f"job-{job.pk}", busy))
        return delete(campaign)
