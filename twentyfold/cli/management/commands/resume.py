from argparse import ArgumentParser
from typing import Any

from benchmark.jobs import terminal
from benchmark.runs import launch
from benchmark.runs.naming import find_run
from benchmark.runs.stored_harness import amend
from twentyfold.cli.budget import add_no_budget_option, apply_budget
from twentyfold.cli.class_options import add_class_options, class_options
from twentyfold.cli.command import Command as Base
from twentyfold.cli.command import add_json_option
from twentyfold.cli.key_options import add_key_options, name_keys
from twentyfold.cli.options import add_pace_options
from twentyfold.cli.progress import run_in_foreground
from twentyfold.cli.reporting import finish_with_report


class Command(Base):
    help = "Go on with a campaign that was stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        add_pace_options(parser)
        add_no_budget_option(parser)
        parser.add_argument(
            "--retry-errors", action="store_true", help="also run trials again that ended in error"
        )
        parser.add_argument(
            "--full", action="store_true", help="also run the trials that --stop-early left out"
        )
        add_key_options(parser)
        add_class_options(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find_run(options["campaign"])
        with terminal.holding(run.job):
            run.job.concurrency = options["concurrency"] or run.job.concurrency
            apply_budget(run.job, options)
            name_keys(run, options)
            amend(run, *class_options(options))
            launch.prepare_resume(run, options["retry_errors"], options["full"])
            run_in_foreground(run)
        finish_with_report(run.campaign, options["json"])
