from argparse import ArgumentParser
from typing import Any

from benchmark.campaigns.naming import find_campaign
from benchmark.console.command import Command as Base
from benchmark.console.command import add_json_option
from benchmark.console.tables import finish_with_report


class Command(Base):
    help = "Print a campaign's figures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN")
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        finish_with_report(find_campaign(options["campaign"]), options["json"])
