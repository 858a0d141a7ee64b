from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from benchmark.runs.naming import find_campaign
from leaderboard.gate.decision import decide
from twentyfold.cli.baseline import baseline_from
from twentyfold.cli.command import add_json_option
from twentyfold.cli.config.command import Configured
from twentyfold.cli.gate_options import (
    add_format_option,
    add_threshold_options,
    finish_with_decision,
    thresholds_from,
)
from twentyfold.cli.repeating import with_commands


class Command(Configured):
    help = "Say whether the evidence supports releasing an agent."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        add_threshold_options(parser)
        add_format_option(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        campaign, baseline, warnings = find_campaign(options["campaign"]), None, list[str]()
        # The baseline in the repository's file may be `ci`'s, a path. No slug has a dot or a slash.
        if "baseline" in options["from_file"] and {".", "/"} & set(options["baseline"]):
            path = options["config_file"].path.parent / options["baseline"]
            baseline, _, warnings = baseline_from(path, options)
        decision = decide(campaign, thresholds_from(options, baseline))
        decision = replace(decision, warnings=warnings + decision.warnings)
        finish_with_decision(with_commands(decision, options), options)
