from argparse import ArgumentParser
from typing import Any

from benchmark.jobs import control, terminal
from benchmark.runs.naming import find_run
from benchmark.runs.regrading import regrade_job
from sandbox.errors import InputError
from twentyfold.cli.budget import add_no_budget_option, apply_budget
from twentyfold.cli.command import Command as Base
from twentyfold.cli.command import add_json_option, bounded, note
from twentyfold.cli.key_options import name_keys
from twentyfold.cli.options import add_endpoint_options, model_from
from twentyfold.cli.progress import result_of
from twentyfold.cli.reporting import finish_with_report


class Command(Base):
    help = "Grade stored trials again, perhaps with another judge. Rulings stand."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        parser.add_argument("--judge-model", metavar="SPEC", help="answers every rubric afresh")
        add_endpoint_options(parser)
        parser.add_argument(
            "--budget",
            type=bounded(float, 0, 10**7),
            metavar="USD",
            help="the most that it may cost",
        )
        add_no_budget_option(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run, judge = find_run(options["campaign"], submissions=True), None
        endpoint = options["base_url"], options["api_key_env"], options["price"]
        if options["judge_model"]:
            judge = model_from(options["judge_model"], *endpoint)
        if (judge and judge.scripted) or ((options["base_url"] or options["price"]) and not judge):
            raise InputError("name a real model with --judge-model")
        campaign, before = run.campaign, run.campaign.board
        with terminal.holding(run.job):
            if not judge:
                name_keys(run, {"judge_api_key_env": options["api_key_env"]})
            with terminal.holding(job := regrade_job(run, judge)):
                apply_budget(job, options)
                control.resume(job)
                note(f"Outcomes changed: {result_of(job):,}.")
        campaign.refresh_from_db()
        if campaign.board != before:
            note(f"The judge is a condition, so the campaign is now on the board {campaign.board}.")
        finish_with_report(campaign, options["json"])
