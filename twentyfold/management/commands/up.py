import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from accounts.local_admin import how_to_sign_in
from benchmark.console.command import Command as Base
from benchmark.console.command import bounded
from benchmark.transfer.published import ensure_published
from benchmark.workers.demo import run_demo
from benchmark.workers.references import fill_in_references
from benchmark.workers.service import embedded_service
from sandbox.errors import InputError
from twentyfold import server


class Command(Base):
    help = "Serve the site on this machine, with a worker inside."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=bounded(int, 0, 65535), default=8000)
        parser.add_argument("--no-demo", action="store_true", help="do not run the baselines")

    def handle(self, *args: Any, port: int, no_demo: bool, **options: Any) -> None:
        if settings.PRODUCTION:
            raise InputError("with DATABASE_URL and REDIS_URL set, use twentyfold serve and worker")
        stop = threading.Event()
        chores = [fill_in_references] if no_demo else [fill_in_references, run_demo]
        threads = [threading.Thread(target=chore, args=[stop]) for chore in chores]
        with embedded_service():
            listener = server.listen("127.0.0.1", port)
            ensure_published()
            for thread in threads:
                thread.start()
            print(f"Twentyfold is at {settings.SITE_URL}/", flush=True)
            print(how_to_sign_in(), flush=True)
            try:
                server.serve(listener)
            finally:
                stop.set()
                for thread in threads:
                    thread.join()
