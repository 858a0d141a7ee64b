import asyncio
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from sandbox.agents.user import FactsUser
from sandbox.episode.episode import Episode
from sandbox.episode.rules import EpisodeRules
from twentyfold.cli.command import note
from twentyfold.cli.config.command import Configured
from twentyfold.cli.single import add_task_arguments, how_to_repeat, one_task
from twentyfold.cli.transcript import print_verdict


class Command(Configured):
    help = "Serve one task's sandbox on stdio to an MCP client, and grade what it leaves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_task_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        # Only now, since the SDK takes long to import.
        from sandbox.agents.task_server import TaskServer

        with one_task(options) as (pool, task):
            episode = Episode(task, EpisodeRules(), FactsUser(task))
            with episode.open(pool):
                server = TaskServer(episode)
                asyncio.run(server.serve())
                print_verdict(Console(stderr=True, highlight=False), *server.conclude())
            # Only now, since some clients show their model what a server logs.
            if task.variant:
                note(how_to_repeat(task.variant, options))
