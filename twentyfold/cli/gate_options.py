"""The options that set a gate's thresholds, and how its answer ends a command."""

import dataclasses
import sys
from typing import Any

from benchmark.models import Campaign
from benchmark.runs.naming import find_campaign
from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.statistics import Scope
from leaderboard.gate import junit, markdown, output, wording
from leaderboard.gate.checks import DEFAULT_MARGIN, Requirements
from leaderboard.gate.decision import GateDecision, Thresholds
from twentyfold.cli.command import CHECK_FAILED, INCOMPLETE, bounded, note, print_json
from twentyfold.cli.tables import print_table

WRITERS = {"markdown": markdown.markdown, "junit": junit.junit}


def add_scope_option(parser: Any) -> None:
    parser.add_argument(
        "--scope",
        choices=[each.value for each in Scope],
        default=Scope.THESE.value,
        help="speak of these very tasks (the default), or of tasks like them",
    )


def add_threshold_options(parser: Any, baseline: bool = True) -> None:
    """`baseline` adds the option that names one as a campaign."""
    thresholds = {
        "min-success": "share of trials that pass, such as 0.95",
        "min-dependable": "share of tasks that pass every trial",
        "max-error-rate": "share of trials that end in an error",
        "max-harm": "share of trials that write something wrong",
    }
    for name, meaning in thresholds.items():
        parser.add_argument(f"--{name}", type=bounded(float, 0, 1), metavar="P", help=meaning)
    parser.add_argument(
        "--pass-count",
        type=bounded(int, 1, 10**6),
        metavar="N",
        help="that makes a task dependable",
    )
    parser.add_argument("--confidence", type=bounded(float, 0.75, 0.9999), default=0.95)
    add_scope_option(parser)
    parser.add_argument("--every-domain", action="store_true", help="each must be met by itself")
    if baseline:
        parser.add_argument(
            "--baseline", metavar="CAMPAIGN", help="pass only if it holds up against this campaign"
        )
    parser.add_argument(
        "--margin",
        type=bounded(float, 0, 0.99),
        metavar="P",
        help=f"the drop in pass@1 to rule out (default {DEFAULT_MARGIN})",
    )
    parser.add_argument(
        "--accept-task-changes",
        action="store_true",
        help="accept the tasks and the terms that have changed since the baseline",
    )


def add_format_option(parser: Any) -> None:
    parser.add_argument("--format", choices=["table", "json", "junit", "markdown"], default="table")


def thresholds_from(options: dict[str, Any], baseline: Campaign | None = None) -> Thresholds:
    """Without a `baseline`, the options may name one."""
    given = {each.name: options[each.name] for each in dataclasses.fields(Requirements)}
    if options["baseline"] and not baseline:
        baseline = find_campaign(options["baseline"])
    return Thresholds(**given, baseline=baseline)


def finish_with_decision(decision: GateDecision, options: dict[str, Any], **more: Any) -> None:
    """Prints it, and exits unless it is met. `more` joins its JSON."""
    if options["json"] or options["format"] == "json":
        print_json(output.document(decision) | more)
    elif options["format"] == "table":
        print_table(wording.HEADINGS, wording.rows(decision), wording.summary(decision))
        for line in output.details(decision):
            print(line)
        for warning in decision.warnings:
            note(warning)
    else:
        print(WRITERS[options["format"]](decision))
    if decision.answer is not GateAnswer.MET:
        sys.exit(CHECK_FAILED if decision.complete else INCOMPLETE)
