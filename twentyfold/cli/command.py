"""What every command of ours shares: exit statuses, errors and output."""

import difflib
import json
import logging
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, _SubParsersAction
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import OperationalError

from sandbox.errors import InputError
from sandbox.text import for_a_log

CHECK_FAILED, BAD_INPUT, INCOMPLETE = 1, 2, 3


class Command(BaseCommand):
    """Ends with status 2 and a plain message on bad input."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        # An abbreviation that works today would break when an option is added.
        options |= {"allow_abbrev": False, "formatter_class": HelpFormatter}
        parser = super().create_parser(prog_name, subcommand, **options)
        for each in _with_subcommands(parser) if parser.called_from_command_line else ():
            each.error = partial(_refuse_usage, each)  # type: ignore[method-assign]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except InputError as error:
            note(f"twentyfold: {error}")
            sys.exit(BAD_INPUT)
        except OperationalError as error:
            note(
                f"twentyfold: the database failed: {error}. What was stored is safe, "
                "and a campaign goes on with twentyfold resume."
            )
            # Trials in flight must not go on spending what cannot be recorded.
            os._exit(INCOMPLETE)


class Actions(Command):
    """A command with sub-commands, each handled by the method `do_<name>`."""

    def action(
        self, parser: ArgumentParser, name: str, summary: str, takes_json: bool = True
    ) -> ArgumentParser:
        if not hasattr(self, "_actions"):
            self._actions = parser.add_subparsers(dest="action", required=True)
        own = self._actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if takes_json:
            add_json_option(own)
        return own

    def handle(self, *args: Any, **options: Any) -> None:
        getattr(self, f"do_{options['action']}")(options)


def _with_subcommands(parser: ArgumentParser) -> list[ArgumentParser]:
    nested = (each for each in parser._actions if isinstance(each, _SubParsersAction))
    return [parser, *(sub for each in nested for sub in each.choices.values())]


def _refuse_usage(parser: ArgumentParser, message: str) -> NoReturn:
    """In one line, since the usage of `run` would fill the screen above it."""
    close = []
    if stranger := re.match(r"unrecognized arguments:.*? (--[\w-]+)", message):
        known = {name for each in _with_subcommands(parser) for name in each._option_string_actions}
        close = difflib.get_close_matches(stranger[1], known, 1) * (stranger[1] not in known)
    guess = "".join(f" Did you mean {each}?" for each in close)
    note(f"{parser.prog}: error: {message.rstrip('.')}.{guess} See {parser.prog} --help.")
    sys.exit(BAD_INPUT)


def note(message: str) -> None:
    """For people; stdout is kept for the result."""
    print(for_a_log(message), file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    # The same JSON, in which no build's runner sees a command.
    print(json.dumps(document, indent=2).replace("##", "#\\u0023"), flush=True)


def print_result(options: dict[str, Any], document: Any, *lines: str) -> None:
    if options["json"]:
        print_json(document)
    else:
        print(*lines, sep="\n")


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def bounded(kind: type, least: float, most: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if least <= (value := kind(text.removeprefix("$"))) <= most:
                return value
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        raise ArgumentTypeError(f"{text!r} is not {noun} from {least:,} to {most:,}")

    return parse


def require_production(otherwise: str) -> None:
    if not settings.PRODUCTION:
        raise InputError(f"this needs DATABASE_URL and REDIS_URL; {otherwise}")
    logging.getLogger("benchmark").setLevel(logging.INFO)
