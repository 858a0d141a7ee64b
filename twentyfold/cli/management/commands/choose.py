import contextlib
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.jobs import terminal
from benchmark.models import PauseCause, Race
from benchmark.runs import races
from benchmark.scoring.race_report import race_report, standing_of
from twentyfold.cli.class_options import add_class_options
from twentyfold.cli.command import CHECK_FAILED, INCOMPLETE, add_json_option, note, print_json
from twentyfold.cli.command import Command as Base
from twentyfold.cli.options import add_isolation_option, add_pace_options
from twentyfold.cli.progress import stop_on_interrupt
from twentyfold.cli.race_plan import read_plan
from twentyfold.cli.race_table import print_race, showing


class Command(Base):
    help = "Find the best of several agents under one budget."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("plan", type=Path, metavar="PLAN.yaml", help="give it again to go on")
        add_pace_options(parser)
        parser.add_argument(
            "--until-decided",
            action="store_true",
            help="go on even when the suite's other tasks are unlikely to change the leader",
        )
        add_isolation_option(parser)
        add_class_options(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        plan = races.as_begun(written := read_plan(options["plan"], options))
        if (suite := plan.agents[0].suite) != written.agents[0].suite:
            note(f"This race began on {suite}. For the newest version, give it another `name`.")
        with terminal.exclusive(plan.fingerprint, "this race is running in another process"):
            race = Race.objects.filter(fingerprint=plan.fingerprint).first() or races.create_race(
                plan
            )
            _run(race, plan)
        standing = standing_of(race)
        report = race_report(standing)
        print_json(report) if options["json"] else print_race(report)
        again = f"twentyfold choose {options['plan']}"
        if standing.state.next_tasks:
            note(f"Go on with: {again}" + " --budget USD" * standing.budget_spent)
            sys.exit(INCOMPLETE)
        if report["recommended"]:
            return
        if report["tasks_compared"] < report["tasks"]:
            note(f"To run more tasks all the same: {again} --until-decided")
        sys.exit(
            INCOMPLETE if any(each["open_tasks"] for each in report["agents"]) else CHECK_FAILED
        )


def _run(race: Race, plan: races.RacePlan) -> None:
    with contextlib.ExitStack() as stack:
        for job in (race.job, *race.job.children.all()):
            stack.enter_context(terminal.holding(job))
        races.go_on(race, plan)
        note(f"The race {race.slug}: {settings.SITE_URL}{race.get_absolute_url()}")
        if user := plan.agents[0].conditions.user:
            note(f"For every agent, the simulated user is {user.spec}.")
        terminal.follow(race.job, stop_on_interrupt(), stack.enter_context(showing(race)))
    if (pause := race.job.pause) and pause.cause is not PauseCause.BUDGET:
        note(f"Paused: {pause}")
