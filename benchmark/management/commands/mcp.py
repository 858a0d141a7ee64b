from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from benchmark.console.command import Command as Base
from benchmark.console.single import add_task_arguments, one_task
from benchmark.console.transcript import print_verdict
from sandbox.agents.mcp_client import OpenTrial
from sandbox.formats.examination import prepare
from sandbox.guest.stdio_server import serve


class Command(Base):
    help = "Serve one task's sandbox on stdio to an MCP client, and grade what it leaves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_task_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with one_task(options) as (pool, task):
            prepare(pool, task)
            with pool.open(task) as sandbox:
                trial = OpenTrial(pool, task, sandbox)
                serve("twentyfold", trial.listing, trial.call, trial.instructions)
                print_verdict(Console(stderr=True, highlight=False), *trial.conclude())
