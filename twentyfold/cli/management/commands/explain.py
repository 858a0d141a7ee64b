import sys
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from benchmark.diagnosis import branches
from benchmark.diagnosis.explanation import explain
from benchmark.jobs import terminal
from benchmark.models import Campaign, Trial
from benchmark.runs.naming import find_campaign
from benchmark.suites.requirements import writes_of
from benchmark.trials import archive
from sandbox.errors import InputError
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import Grade, Outcome
from sandbox.text import printable
from twentyfold.cli.command import INCOMPLETE, add_json_option, bounded, note, print_json
from twentyfold.cli.command import Command as Base
from twentyfold.cli.diagnosis import print_branches, print_explanation, print_writes
from twentyfold.cli.progress import stop_on_interrupt
from twentyfold.cli.transcript import print_verdict


class Command(Base):
    help = "Say what a campaign's failures have in common, or what went wrong in one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        parser.add_argument(
            "--replay", action="store_true", help="search a failed trial for the deciding step"
        )
        parser.add_argument(
            "--trial",
            type=bounded(int, 1, 2**62),
            metavar="ID",
            help="a trial to show or search",
        )
        parser.add_argument(
            "--budget",
            type=bounded(float, 0.000001, branches.MAX_BUDGET),
            metavar="USD",
            help="the most that the search may cost; without it, only the estimate is shown",
        )
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        campaign = find_campaign(options["campaign"])
        if options["replay"] and options["trial"]:
            _search(_trial(campaign, options["trial"]), options["budget"], options["json"])
        elif options["replay"] or options["budget"]:
            raise InputError(
                "to search for the deciding step, give both --replay and --trial ID; "
                f"twentyfold explain {campaign.slug} lists example trials"
            )
        elif options["trial"]:
            _show(_trial(campaign, options["trial"]), options["json"])
        elif options["json"]:
            print_json(explain(campaign).model_dump())
        else:
            print_explanation(explain(campaign))


def _trial(campaign: Campaign, id: int) -> Trial:
    if (trial := campaign.trials.filter(pk=id).first()) is None:
        raise InputError(f"{campaign.slug} has no trial with the id {id}, as in /trials/ID/")
    return trial


def _show(trial: Trial, as_json: bool) -> None:
    if not (verdict := trial.verdicts.last()) or not trial.outcome:
        raise InputError(f"the trial with the id {trial.pk} has not ended")
    evidence = archive.evidence_of(trial) or Evidence()
    writes, cause = writes_of(trial, evidence), explain(trial.campaign).cause_of(trial.pk)
    if as_json:
        print_json(
            {
                "id": trial.pk,
                "task": trial.task.name,
                "trial": trial.number,
                "outcome": verdict.outcome,
                "reason": verdict.reason,
                "cause": cause and cause.model_dump(include={"kind", "tool", "label"}),
                "writes": None if writes is None else [each.document() for each in writes],
            }
        )
        return
    print(printable(f"Task {trial.task.name}, trial {trial.number}"))
    if writes is not None:
        print_writes(writes)
    elif not evidence.states:
        print("What it had to do is unknown: that takes a conversation, and a task's reference.")
    print_verdict(Console(), evidence, Grade(Outcome(verdict.outcome), verdict.reason))
    if cause:
        print(printable(f"{'cause':>8}  {cause.label}" + f": {cause.tool}" * bool(cause.tool)))


def _search(trial: Trial, budget: float | None, as_json: bool) -> None:
    campaign, evidence = trial.campaign, archive.evidence_of(trial)
    if why := branches.obstacle(trial, evidence):
        raise InputError(why)
    if campaign.owner_id:
        raise InputError("a lab pays for this campaign, and can branch it on the trial's page")
    note(branches.estimate(trial))
    if budget is None and not branches.is_free(campaign):
        raise InputError("nothing was run; give --budget USD to go ahead")
    terminal.notice_closed_commands()
    with terminal.holding(job := branches.begin(trial, budget, attended=True)):
        terminal.follow(job, stop_on_interrupt())
    assert evidence
    report = branches.branch_report(trial, evidence.trace)
    assert report
    if as_json:
        print_json(report.model_dump())
    else:
        print_branches(report)
    if report.stopped_because:
        note(report.stopped_because)
    if not report.settled:
        sys.exit(INCOMPLETE)
