import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from itertools import groupby
from pathlib import Path

from django.conf import settings

from benchmark.exports.flat_tables import TABLES, table_lines
from benchmark.exports.trial_lines import export_lines
from benchmark.imports.job import import_job
from benchmark.imports.records import MAX_TASKS
from benchmark.imports.tau_folder import is_tau_folder
from benchmark.imports.verifying import starting
from benchmark.jobs import control, terminal
from benchmark.models import Campaign
from benchmark.models.conditions import MAX_TRIALS
from benchmark.runs.naming import find_campaign
from benchmark.suites import registry, visibility
from sandbox.errors import InputError
from twentyfold.cli.command import (
    CHECK_FAILED,
    Actions,
    bounded,
    note,
    print_json,
)
from twentyfold.cli.options import Options
from twentyfold.cli.progress import result_of
from twentyfold.cli.reporting import finish_with_report, print_board
from twentyfold.cli.tau_folder import import_folder
from twentyfold.cli.verifying import print_verification, verify_in_foreground

MAX_LISTED = 1000
_IMPORT_OPTIONS = "name suite trials model price weights tasks publisher url date note".split()  # noqa: SIM905


class Command(Actions):
    help = "Import results from elsewhere, verify them, or export a campaign's trials."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _add_import_options(
            self.action(
                parser,
                "import",
                "Read results of tb infer, tau, tau2, Inspect, export or CSV.",
            )
        )
        export = self.action(
            parser, "export", "Print JSON Lines, one trial a line, or a table.", takes_json=False
        )
        export.add_argument("campaign", metavar="CAMPAIGN")
        export.add_argument("--table", choices=list(TABLES), help="as CSV, a row for each")
        verify = self.action(parser, "verify", "Replay an import's trials, with no model.")
        verify.add_argument("campaign", metavar="CAMPAIGN")
        verify.add_argument("--suite", required=True, metavar="NAME", help="a registered one")

    def do_import(self, options: Options) -> None:
        path, given = options["file"], {name: options[name] for name in _IMPORT_OPTIONS}
        if is_tau_folder(path):
            if extra := [f"--{name}" for name in given if given[name] and name != "suite"]:
                raise InputError(f"{path} holds submissions; leave out {', '.join(extra)}")
            import_folder(path, options["suite"], options["json"])
            return
        with terminal.holding(job := import_job(path, given)):
            try:
                control.resume(job)
                imported = result_of(job)
            finally:
                job.delete()
        for line in imported["notes"]:
            note(line)
        campaigns = [Campaign.objects.get(pk=pk) for pk in imported["campaigns"]]
        if campaigns[0].origin.has_trials:
            for line in visibility.how_to_show([campaigns[0].board.suite]):
                note(line)
            finish_with_report(campaigns[0], options["json"])
        else:
            _print_boards(campaigns, options["json"])

    def do_verify(self, options: Options) -> None:
        starting.require_import(campaign := find_campaign(options["campaign"]))
        suite = registry.current(options["suite"])
        job = starting.start(campaign, suite, attended=not settings.PRODUCTION)
        summary = verify_in_foreground(job)
        if options["json"]:
            print_json(summary.as_report(MAX_LISTED))
        else:
            print_verification(summary)
        if not summary.verified:
            sys.exit(CHECK_FAILED)

    def do_export(self, options: Options) -> None:
        campaign = find_campaign(options["campaign"])
        campaign.origin.require_trials("to export; use report")
        if options["table"]:
            sys.stdout.buffer.writelines(map(str.encode, table_lines(campaign, options["table"])))
        else:
            sys.stdout.writelines(export_lines(campaign))


def _print_boards(campaigns: list[Campaign], as_json: bool) -> None:
    """In JSON, `board` is the first, and each report names its own."""
    boards = [list(same) for _, same in groupby(campaigns, lambda each: each.board_id)]
    for each in [campaigns] if as_json else boards:
        print_board(each, as_json)


def _add_import_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="gzipped or not, or a tau2 run, submissions folder or checkout",
    )
    parser.add_argument(
        "--suite",
        metavar="NAME",
        help="for tasks not imported before; for submissions, to replay in",
    )
    parser.add_argument(
        "--trials", type=bounded(int, 1, MAX_TRIALS), metavar="N", help="each task should have"
    )
    trials = parser.add_argument_group("for a file of trials")
    trials.add_argument("--name", help="the campaign's")
    trials.add_argument("--model", metavar="SPEC", help="the agent's; prices its token counts")
    trials.add_argument(
        "--price", metavar="IN,OUT[,READ[,WRITE]]", help="dollars per million tokens"
    )
    trials.add_argument("--weights", choices=Campaign.Weights.values)
    totals = parser.add_argument_group("for a file of published totals")
    totals.add_argument(
        "--tasks", type=bounded(int, 1, MAX_TASKS), metavar="N", help="how many there were"
    )
    totals.add_argument("--publisher", metavar="NAME")
    totals.add_argument("--url", help="of the publication")
    totals.add_argument("--date", type=_day, metavar="YYYY-MM-DD", help="of the publication")
    totals.add_argument("--note", metavar="TEXT", help="shown with the figures")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-10-03") from None
