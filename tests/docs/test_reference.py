"""The manual names all that a script can use, and its commands exist."""

import argparse
import re
import shlex

import pytest
from django.core.management import get_commands, load_command_class

from tests.docs.test_links import PAGES, ROOT
from twentyfold.cli.config.command import _leaves

MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
REFERENCE = (ROOT / "docs/reference.md").read_text()
COMMANDS = {name: app for name, app in get_commands().items() if app.startswith("twentyfold")}


def parser_of(name):
    return load_command_class(COMMANDS[name], name).create_parser("twentyfold", name)


def options_of(parser):
    """With those of its subcommands."""
    found = set()
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            found.update(*map(options_of, action.choices.values()))
        elif action.help != argparse.SUPPRESS:
            found.update(action.option_strings)
    return found - {"-h", "--help"}


def examples():
    for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.S):
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("twentyfold "):
                yield shlex.split(line, comments=True)[1:]


def test_every_example_names_a_real_command_and_real_options():
    wrong = [
        (name, word)
        for name, *words in examples()
        for word in words
        if word.startswith("--") and word.partition("=")[0] not in options_of(parser_of(name))
    ]
    assert len(list(examples())) > 20 and wrong == []


def test_the_reference_lists_every_command():
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", REFERENCE)] == []


def test_json_is_lacking_only_where_the_reference_says():
    lacking = {
        f"{name} {action}".strip()
        for name in COMMANDS
        for action, parser in _leaves(parser_of(name))
        if "--json" not in options_of(parser)
    }
    assert lacking == {"up", "serve", "worker", "mcp", "results export"}


@pytest.mark.parametrize("name", ["run", "resume"])
def test_the_reference_lists_every_option(name):
    # The user's and the judge's are given once, by their endings.
    by_role = r"^--(user|judge)(?=-base-url|-api-key-env|-price)"
    options = {re.sub(by_role, "", option) for option in options_of(parser_of(name))}
    assert [option for option in options if f"`{option}" not in REFERENCE] == []


def test_the_manual_names_every_setting():
    settings = (ROOT / "twentyfold/settings.py").read_text()
    names = set(re.findall(r"TWENTYFOLD_[A-Z_]+", settings))
    assert names and [name for name in names if name not in MANUAL] == []


def test_the_reference_lists_every_key_of_a_report(twentyfold):
    one_trial = ["--model", "baseline:idle", "--tasks", "costly-refund", "--trials", "1"]
    report = twentyfold.json("run", "starter", *one_trial)
    assert [key for key in report if f"`{key}`" not in REFERENCE] == []
