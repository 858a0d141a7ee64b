import dataclasses
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from benchmark.jobs import terminal
from benchmark.models import PauseCause, Run
from benchmark.runs import launch
from benchmark.runs.naming import claim_name, find_campaign
from benchmark.runs.reruns import only_failed_in
from benchmark.scoring.wording import counted
from sandbox.agents.harness import Harness
from sandbox.errors import InputError
from twentyfold.cli import options as shared
from twentyfold.cli.command import note
from twentyfold.cli.config.command import Configured
from twentyfold.cli.progress import run_in_foreground
from twentyfold.cli.reporting import finish_with_reports
from twentyfold.cli.run_options import add_run_options, caution, plan_from
from twentyfold.cli.setting import folder_of, register, setting_from


class Command(Configured):
    help = "Run an agent on every task of a suite, 20 times each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", nargs="?", metavar="SUITE", help="a folder, or starter")
        add_run_options(parser)
        saving = parser.add_argument_group("spending less")
        saving.add_argument(
            "--estimate", action="store_true", help="run a pilot, say what the rest takes, and stop"
        )
        saving.add_argument(
            "--stop-early", action="store_true", help="stop each task at its first failure"
        )
        saving.add_argument(
            "--failed-in", metavar="CAMPAIGN", help="only the tasks that were not dependable in it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        agent, model = shared.agent_from(options)
        if ("suite" in options["from_file"] or options["python"]) and (found := folder_of(options)):
            options["suite"] = register(*found)
        suite, conditions = setting_from(options, model)
        if options["failed_in"]:
            if options["board"]:
                raise InputError("the board fixes the tasks, so leave out --failed-in")
            conditions = only_failed_in(find_campaign(options["failed_in"]), suite, conditions)
        plan = plan_from(options, suite, conditions, agent)
        plan = dataclasses.replace(
            plan, stop_early=options["stop_early"], pilot=options["estimate"]
        )
        harnesses = shared.harnesses_from(options)
        plans = [_with(plan, each, len(harnesses) > 1) for each in harnesses]
        if len({each.default_name for each in plans}) < len(plans):
            raise InputError("two harnesses have the same name and version; change one")
        for each in plans:
            claim_name(each.name, "")
        campaigns = []
        for each in plans or [plan]:
            campaigns.append((run := launch.start(each)).campaign)
            with terminal.holding(run.job):
                _announce(run)
                if len(campaigns) == 1:
                    caution(each, comparing=not options["board"])
                run_in_foreground(run)
            if run.pause and run.pause.cause is not PauseCause.SAMPLED:
                break
        for other in campaigns[1:]:
            page = reverse("compare", query={"a": campaigns[0].slug, "b": other.slug})
            note(f"Compare: {settings.SITE_URL}{page}")
        finish_with_reports(campaigns, options["json"], len(plans) > 1, options["estimate"])


def _with(plan: launch.Plan, harness: Harness, one_of_several: bool) -> launch.Plan:
    name = f"{plan.name} {harness}" if plan.name and one_of_several else plan.name
    return dataclasses.replace(launch.with_harness(plan, harness), name=name)


def _announce(run: Run) -> None:
    campaign, board, isolation = run.campaign, run.campaign.board, run.isolation or "the workers'"
    note(
        f"Running {campaign.slug} on {board.suite}: {counted(board.task_count, 'task')} × "
        f"{board.trials_per_task}, with {isolation} isolation."
    )
