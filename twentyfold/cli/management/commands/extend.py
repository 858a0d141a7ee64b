import dataclasses
from argparse import ArgumentParser
from typing import Any

from benchmark.jobs import terminal
from benchmark.models.conditions import MAX_TRIALS
from benchmark.runs import launch
from benchmark.runs.naming import find_run
from benchmark.runs.stored_harness import amend
from twentyfold.cli.budget import add_no_budget_option, names_budget
from twentyfold.cli.class_options import add_class_options, class_options
from twentyfold.cli.command import Command as Base
from twentyfold.cli.command import add_json_option, bounded, note
from twentyfold.cli.key_options import add_key_options, name_keys
from twentyfold.cli.options import add_pace_options
from twentyfold.cli.progress import run_in_foreground
from twentyfold.cli.reporting import finish_with_report


class Command(Base):
    help = "Add trials for the gate. The campaign's row on its board stays as it is."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        parser.add_argument(
            "--trials",
            type=bounded(int, 1, MAX_TRIALS),
            metavar="N",
            help="more per task (default n)",
        )
        add_pace_options(parser)
        add_no_budget_option(parser)
        add_key_options(parser)
        add_class_options(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find_run(options["campaign"])
        name_keys(first := run.extends or run, options)
        amend(first, *class_options(options))
        plan = launch.extension_of(run, options["trials"], options["concurrency"])
        if names_budget(options):
            plan = dataclasses.replace(plan, budget=options["budget"], payer=None)
        extension = launch.start(plan)
        note(f"The new trials are the unpublished campaign {extension.campaign.slug}.")
        with terminal.holding(extension.job):
            run_in_foreground(extension)
        note(f"twentyfold gate {first.campaign.slug} counts them.")
        finish_with_report(extension.campaign, options["json"])
