from argparse import ArgumentParser
from typing import Any

from benchmark.campaigns.naming import find_campaign
from benchmark.console.command import Command as Base
from benchmark.console.command import add_json_option, print_json
from benchmark.console.diagnosis import print_explanation
from benchmark.diagnosis.explanation import explain


class Command(Base):
    help = "Say what a campaign's failures have in common."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        found = explain(find_campaign(options["campaign"]))
        if options["json"]:
            print_json(found.model_dump())
        else:
            print_explanation(found)
