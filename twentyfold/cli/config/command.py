"""A command whose options have their defaults in the repository's file."""

from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from django.core.management import load_command_class
from django.core.management.base import CommandParser

from sandbox.errors import InputError
from sandbox.suites.yaml_file import unknown
from twentyfold.cli import options as shared
from twentyfold.cli.class_options import names_a_class
from twentyfold.cli.command import Command, note
from twentyfold.cli.config import file, hosts
from twentyfold.cli.config.file import ConfigEntry, ConfigFile

_FLAGS_ONLY = {
    "save": "every build would replace the baseline",
    "accept_task_changes": "a change cannot accept itself",
    "trust_host": "a file cannot confirm its own hosts",
    "config": "one file cannot name another",
    "no_config": "a file cannot switch itself off",
}
_OF_DJANGO = ("help", "version", "verbosity", "settings", "pythonpath", "traceback")
_OF_CLASS = ("agent_python", "agent_env", "agent_allow")
_OF_SERVICE = ("agent_url", "agent_protocol", "agent_key_env")


class Configured(Command):
    """Its options also hold `config_file`, and what that says of them, `in_file`.

    `from_file` names those that were taken from it, and `flags` those that were typed.
    """

    # The keys that it takes, if not all of its options.
    only_keys: tuple[str, ...] | None = None
    _file: ConfigFile | None = None
    _fault: InputError | None = None
    _flags: frozenset[str] = frozenset()

    def run_from_argv(self, argv: list[str]) -> None:
        words = list(takewhile("--".__ne__, argv[2:]))
        self._flags = frozenset(
            each[2:].partition("=")[0].replace("-", "_") for each in words if each[:2] == "--"
        )
        early = ArgumentParser(f"twentyfold {argv[1]}", add_help=False, allow_abbrev=False)
        _add_file_options(early)
        chosen = early.parse_known_args(words)[0]
        try:
            if not chosen.no_config:
                self._file = file.read(chosen.config) if chosen.config else file.find(Path.cwd())
        except InputError as fault:
            self._fault = fault
        super().run_from_argv(argv)

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **options)
        self._name, self._parsers = subcommand, dict(_leaves(parser))
        has_suite = self._fault or (self._file and "suite" in self._file.for_command(subcommand))
        for each in self._parsers.values():
            actions = self._keys(each)
            if has_suite and (suite := actions.get("suite")):
                suite.nargs, suite.required = "?", False
            for name in (n for n, a in actions.items() if a.nargs == 0 and n[:3] != "no_"):
                flag = f"--no-{name.replace('_', '-')}"
                each.add_argument(
                    flag, dest=name, action="store_false", default=False, help=SUPPRESS
                )
            _add_file_options(group := each.add_argument_group(file.OWN_NAME))
            if "model" in actions:
                group.add_argument(
                    "--trust-host",
                    action="append",
                    default=[],
                    metavar="HOST[:PORT]",
                    help="lets the file send a key, or your agent, there",
                )
        return parser

    def _keys(self, parser: ArgumentParser) -> dict[str, Action]:
        found = {
            each.dest: each
            for each in reversed(parser._actions)
            if (each.option_strings or each.dest == "suite")
            and each.dest not in (*_OF_DJANGO, *_FLAGS_ONLY, "no_color", "force_color")
        }
        return {n: each for n, each in found.items() if n in (self.only_keys or found)}

    def execute(self, *args: Any, **typed: Any) -> Any:
        options: shared.Options = typed | {"config_file": self._file, "from_file": frozenset()}
        options |= {"in_file": {}, "flags": self._flags}
        try:
            if self._fault:
                raise self._fault
            if self._file:
                taken = self._take(self._file, options)
                hosts.require_confirmed(options, typed, taken)
            return super().execute(*args, **options)
        except InputError as error:
            self.refused(options, error)
            raise

    def refused(self, options: shared.Options, error: InputError) -> None:
        """Called before bad input ends the command."""

    def _take(self, config: ConfigFile, options: shared.Options) -> dict[str, ConfigEntry]:
        actions = self._keys(self._parsers[options.get("action", "")])
        for entry in config.entries:
            if entry.option not in actions or entry.table not in ("", self._name):
                _require_known(entry)
        options["in_file"] = values = values_for(config, self._name, actions)
        flags = {name for name in values if {name, f"no_{name}"} & self._flags}
        flags |= {"suite"} if options.get("suite") else set()
        gone = flags | set(_displaced(values, {n: options.get(n) for n in self._flags}))
        taken = {n: e for n, e in config.for_command(self._name).items() if n in set(values) - gone}
        options |= {name: values[name] for name in taken} | {"from_file": frozenset(taken)}
        if taken:
            names = ", ".join(name.replace("_", "-") for name in taken)
            note(f"From {file.shown(config.path)}: {names}.")
        if "harness" in taken:
            options["agent_folder"] = str(config.path.parent)
        return taken


def _add_file_options(parser: Any) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="take defaults from this one")
    parser.add_argument("--no-config", action="store_true", help="take no defaults from a file")


def _leaves(parser: ArgumentParser) -> Iterator[tuple[str, ArgumentParser]]:
    nested = [each for each in parser._actions if isinstance(each, _SubParsersAction)]
    yield from nested[0].choices.items() if nested else [("", parser)]


def keys_of(command: str) -> dict[str, Action]:
    found = load_command_class("twentyfold.cli", command)
    assert isinstance(found, Configured)
    found.create_parser("twentyfold", command)
    return {n: a for each in found._parsers.values() for n, a in found._keys(each).items()}


def values_for(config: ConfigFile, command: str, actions: Mapping[str, Action]) -> dict[str, Any]:
    entries = config.for_command(command)
    return {name: each.read_as(actions[name]) for name, each in entries.items() if name in actions}


def _require_known(entry: ConfigEntry) -> None:
    """A key that only another command takes is checked too, so that every command finds a slip."""
    if why := _FLAGS_ONLY.get(entry.option):
        raise entry.error(f"give this as a flag, since {why}")
    known: list[str] = []
    for command in [entry.table] if entry.table else file.COMMANDS:
        if action := (actions := keys_of(command)).get(entry.option):
            entry.read_as(action)
            return
        known += (name.replace("_", "-") for name in actions)
    if isinstance(entry.value, dict):
        raise entry.error(unknown("table", entry.key, [*file.COMMANDS, "agent-env"]))
    raise entry.error(unknown("key", entry.key, sorted(set(known))))


def _displaced(values: Mapping[str, Any], flags: Mapping[str, Any]) -> Iterator[str]:
    """The file's options that belong with something that a flag has replaced."""
    for prefix in ("", "user_", "judge_"):
        old, new = values.get(f"{prefix}model"), flags.get(f"{prefix}model")
        if old and new and old != new:
            if old.partition(":")[0] != new.partition(":")[0]:
                yield from (prefix + each for each in ("base_url", "api_key_env", "price"))
            elif f"{prefix}base_url" not in values:
                yield f"{prefix}price"
    if (flags.get("model") or "").startswith("baseline:"):
        yield from ("harness", *_OF_CLASS, *_OF_SERVICE)
    if flags.get("agent_url"):
        yield from (*_OF_CLASS, *shared.SAMPLING)
        yield from ["harness"] * names_a_class(values.get("harness", ()))
    if harnesses := flags.get("harness"):
        yield from _OF_SERVICE if names_a_class(harnesses) else _OF_CLASS
    if flags.get("board"):
        yield from ("suite", *shared.CONDITION_OPTIONS)
    if flags.get("save"):
        yield "baseline"
