"""The suite and the conditions that a command's options name."""

import shlex
from pathlib import Path

from django.utils.text import slugify

from benchmark.models import Board, Source, Suite
from benchmark.models.conditions import Conditions
from benchmark.suites import registry
from sandbox.errors import InputError
from sandbox.formats import FORMATS, load_suite
from sandbox.providers.config import ModelConfig
from twentyfold.cli import options as shared
from twentyfold.cli.key_options import ROLE_KEY_OPTIONS, with_role_keys


def folder_of(options: shared.Options) -> tuple[Path, str] | None:
    """The suite's folder and its servers' interpreter, unless the suite is given by its name."""
    given, suites = options["suite"], registry.runnable()
    folder = Path(given or "").expanduser().resolve()
    named = given in registry.BUILT_IN or suites.filter(name=slugify(given)).exists()
    if not given or (named and not any((folder / f.marker).exists() for f in FORMATS.values())):
        return None
    return folder, options["python"] or (suites.filter(folder=folder).first() or Suite()).python


def register(folder: Path, python: str) -> str:
    """Tries the suite and stores it, under the name that its folder has here. Returns that."""
    known = registry.runnable().filter(folder=folder).first() or Suite()
    name = known.name or slugify(load_suite(folder, python).name)
    name += "-copy" * (name in registry.BUILT_IN and not known.pk)
    test_list = Path(known.test_list) if known.test_list else None
    return registry.add(folder, name, python, test_list, known.clock).name


def suite_named(given: str) -> Suite:
    """Its current version. A folder that no suite has yet is registered first."""
    folder, suites = Path(given).expanduser().resolve(), registry.runnable()
    if folder.is_dir() and not registry.find(given):
        name = slugify(load_suite(folder).name)
        if name not in registry.BUILT_IN and (other := suites.filter(name=name).first()):
            raise InputError(
                f"the suite {name} is in {other.folder}. Move it here with: twentyfold suite add "
                f"{shlex.quote(given)}. To keep both, add --name to that"
            )
        given = register(folder, "")
    return registry.current(given)


def setting_from(options: shared.Options, agent: ModelConfig | None) -> tuple[Suite, Conditions]:
    if not options["board"]:
        if not options["suite"]:
            raise InputError("name a suite, such as starter, or a board with --board")
        suite = suite_named(options["suite"])
        return suite, shared.conditions_from(options, suite, agent)
    boards = Board.objects.filter(source__in=(Source.MEASURED, Source.BASELINE))
    if (board := boards.filter(slug=options["board"]).first()) is None:
        raise InputError(f"no board {options['board']!r} can be run; see twentyfold board list")
    if options["suite"] not in (None, board.suite.name):
        raise InputError(f"the board {board.slug} is on the suite {board.suite.name}")
    fixed = (each for each in shared.CONDITION_OPTIONS if each not in ROLE_KEY_OPTIONS.values())
    for option in (each for each in fixed if options[each] is not None):
        raise InputError(f"the board fixes --{option.replace('_', '-')}, so leave it out")
    conditions = board.conditions
    named = with_role_keys(conditions.supporting, options)
    return board.suite, conditions.model_copy(update=named)
