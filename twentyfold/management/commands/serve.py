import contextlib
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from benchmark.console.command import Command as Base
from benchmark.console.command import bounded, require_production
from benchmark.submissions.notices import report_stops
from benchmark.submissions.uploads import Importer
from benchmark.transfer.published import ensure_published
from benchmark.workers.service import repeating
from twentyfold import server


class Command(Base):
    help = "Serve the production site. Workers run apart."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=bounded(int, 0, 65535), default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        require_production("without them, use twentyfold up")
        listener = server.listen(host, port)
        ensure_published()
        print(f"Twentyfold is at {settings.SITE_URL}/", flush=True)
        with contextlib.closing(Importer()) as importer, repeating(report_stops, importer.tend):
            server.serve(listener)
