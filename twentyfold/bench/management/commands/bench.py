import signal
from argparse import ArgumentParser
from typing import Any

from twentyfold.bench import data, downloads, drafting, importing, review, site, trials
from twentyfold.cli.command import Actions, print_json

BENCHMARKS: dict[str, Any] = {
    "trials": trials,
    "data": data,
    "site": site,
    "import": importing,
    "draft": drafting,
    "review": review,
    "downloads": downloads,
}


class Command(Actions):
    help = "Measure Twentyfold itself, in a scratch database. Alone, this runs `trials`."

    def run_from_argv(self, argv: list[str]) -> None:
        first = argv[2] if len(argv) > 2 else "--"
        if first.startswith("-") and first not in ("-h", "--help"):
            argv = [*argv[:2], "trials", *argv[2:]]
        super().run_from_argv(argv)

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name, module in BENCHMARKS.items():
            module.add_arguments(self.action(parser, name, module.__doc__.partition("\n")[0]))

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        # As an exception, so that the scratch database is deleted.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        document = BENCHMARKS[action].run(options)
        (print_json if options["json"] else BENCHMARKS[action].show)(document)
