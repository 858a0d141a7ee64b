import dataclasses
import sys
from argparse import ArgumentParser
from typing import Any

from benchmark.campaigns.naming import find_campaign
from benchmark.console.command import (
    CHECK_FAILED,
    INCOMPLETE,
    add_json_option,
    bounded,
    note,
    print_json,
)
from benchmark.console.command import Command as Base
from benchmark.console.tables import print_table
from benchmark.scoring.bounds import GateAnswer
from leaderboard.gate import output
from leaderboard.gate.decision import Thresholds, decide


class Command(Base):
    help = "Say whether the evidence supports releasing an agent."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        thresholds = {
            "min-success": "share of trials that pass, such as 0.95",
            "min-dependable": "share of tasks that pass every trial",
            "max-error-rate": "share of trials that end in an error",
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
        parser.add_argument(
            "--scope",
            choices=["these", "similar"],
            default="these",
            help="the tasks that bounds speak of",
        )
        parser.add_argument(
            "--every-domain", action="store_true", help="each must be met by itself"
        )
        parser.add_argument("--baseline", metavar="CAMPAIGN", help="fail on a regression from it")
        parser.add_argument(
            "--format", choices=["table", "json", "junit", "markdown"], default="table"
        )
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        options["baseline"] = options["baseline"] and find_campaign(options["baseline"])
        thresholds = Thresholds(
            **{each.name: options[each.name] for each in dataclasses.fields(Thresholds)}
        )
        decision = decide(find_campaign(options["campaign"]), thresholds)
        if options["json"] or options["format"] == "json":
            print_json(decision.document())
        elif options["format"] == "table":
            print_table(output.HEADINGS, output.rows(decision), output.summary(decision))
            for warning in decision.warnings:
                note(warning)
        else:
            print(getattr(output, options["format"])(decision))
        if decision.answer is not GateAnswer.MET:
            sys.exit(CHECK_FAILED if decision.complete else INCOMPLETE)
