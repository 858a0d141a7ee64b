from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.runs.naming import find_campaign
from leaderboard.gate.decision import Thresholds
from leaderboard.offline_report import holds_hidden_tasks, offline_report
from sandbox.errors import InputError
from twentyfold.cli.command import Command as Base
from twentyfold.cli.command import add_json_option, note
from twentyfold.cli.gate_options import add_threshold_options, thresholds_from
from twentyfold.cli.reporting import finish_with_report


class Command(Base):
    help = "Print a campaign's figures, or write them to a page that opens offline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        add_json_option(parser)
        parser.add_argument("--html", type=Path, metavar="FILE", help="write one file to pass on")
        parser.add_argument(
            "--with-tasks", action="store_true", help="put a private suite's tasks in that file"
        )
        add_threshold_options(parser.add_argument_group("the gate and comparison in that file"))

    def handle(self, *args: Any, **options: Any) -> None:
        campaign, thresholds = find_campaign(options["campaign"]), thresholds_from(options)
        if file := options["html"]:
            page = offline_report(campaign, thresholds, options["with_tasks"])
            try:
                file.write_text(page, encoding="utf-8", errors="backslashreplace")
            except OSError as error:
                raise InputError(f"cannot write {file}: {error.strerror}") from None
            note(f"Wrote {file}.")
            if holds_hidden_tasks(campaign, thresholds):
                note(
                    "It names tasks and records of a suite that is not public."
                    if options["with_tasks"]
                    else "Tasks that are not public are left out; --with-tasks adds them."
                )
        elif options["with_tasks"]:
            raise InputError("--with-tasks needs --html FILE")
        elif thresholds != Thresholds():
            raise InputError("thresholds and a baseline need --html FILE; or use gate or compare")
        finish_with_report(campaign, options["json"])
