import threading
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.urls import reverse

from accounts import mail
from accounts.local_admin import how_to_sign_in
from benchmark.imports.published import ensure_published
from benchmark.jobs.hosts import embedded_site
from benchmark.runs.demo import demo_jobs, has_own_results, start_demo
from leaderboard.submissions.notices import report_stops
from sandbox.errors import InputError
from twentyfold import server
from twentyfold.cli.command import bounded, note
from twentyfold.cli.config.command import Configured
from twentyfold.cli.options import add_python_option
from twentyfold.cli.team_folder import suites_of


class Command(Configured):
    help = "Serve the site on this machine, with a worker inside."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", nargs="?", metavar="SUITE", help="the one to open on")
        add_python_option(parser)
        parser.add_argument("--port", type=bounded(int, 0, 65535), default=8000)
        parser.add_argument("--no-demo", action="store_true", help="do not run the baselines")
        parser.add_argument(
            "--boards", action="store_true", help="open on the boards, even in a suite's folder"
        )

    def handle(self, *args: Any, port: int, no_demo: bool, boards: bool, **options: Any) -> None:
        if settings.PRODUCTION:
            raise InputError("with DATABASE_URL and REDIS_URL set, use twentyfold serve and worker")
        own = [] if boards else suites_of(Path.cwd(), options["suite"], options["python"])
        settings.TEAM_SUITES = own
        with_demo = not (no_demo or own or has_own_results())
        demo = threading.Thread(target=start_demo if with_demo else None)
        with embedded_site(report_stops, mail.deliver):
            listener = server.listen("127.0.0.1", port)
            if not own:
                ensure_published()
            print(f"Twentyfold is at {settings.SITE_URL}/", flush=True)
            print(how_to_sign_in(), flush=True)
            if with_demo and not demo_jobs().exists():
                note(
                    "Four scripted baselines will keep a core busy for some minutes. "
                    f"Their trials appear at {settings.SITE_URL}{reverse('boards')}"
                )
            demo.start()
            try:
                server.serve(listener)
            finally:
                demo.join()
