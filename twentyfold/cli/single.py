"""What `try`, `mcp` and `suite draw` share: one task of a suite, with nothing stored."""

import contextlib
import random
import re
import secrets
import shlex
from argparse import ArgumentParser
from collections.abc import Iterator

from django.conf import settings

from benchmark.models import Suite
from benchmark.suites import registry
from benchmark.suites.sandboxes import sandbox_options, search_backend
from sandbox.episode.limits import Limits
from sandbox.errors import InputError, SandboxError
from sandbox.formats.examination import for_drawing
from sandbox.isolation import backends
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import SuiteSpec, TaskSpec
from sandbox.suites.variant import Variant
from sandbox.suites.yaml_file import unknown
from sandbox.text import printable
from twentyfold.cli.options import Options, add_isolation_option, add_python_option

# A lone draw is that of one trial among so many, so it often lies at an end of a range.
_AMONG = 5
# As `suite check` names a draw: the third of twenty is check:3/20.
_ONE_AMONG = re.compile(r"(.*):([1-9]\d{0,8})/(\d{1,9})")


def add_draw_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="a name, or a folder")
    parser.add_argument("task", metavar="TASK", help="such as retail/late-parcel, or late-parcel")
    parser.add_argument("--case", metavar="NAME", help="of a task that varies (default: any)")
    parser.add_argument(
        "--seed", metavar="TEXT", default=secrets.token_hex(4), help="repeats a draw"
    )
    add_python_option(parser)


def add_task_arguments(parser: ArgumentParser) -> None:
    add_draw_arguments(parser)
    add_isolation_option(parser, settings.ISOLATION)


def named_task(options: Options) -> tuple[TaskSpec, SuiteSpec, Suite]:
    loaded, suite = registry.as_it_is(options["suite"], options["python"])
    name = options["task"]
    found = (
        [name]
        if name in loaded.tasks
        else [n for n in loaded.tasks if n.endswith((f"/{name}", f":{name}"))]
    )
    if len(found) > 1:
        raise InputError(f"{name} could be {' or '.join(found)}")
    if not found:
        short = [each.rpartition(":")[2] for each in loaded.tasks]
        raise InputError(unknown("task", name, short)[:600])
    return loaded.tasks[found[0]], loaded, suite


def variant_of(task: TaskSpec, options: Options) -> Variant:
    chance = random.Random(options["seed"].encode(errors="replace"))
    place, case = chance.randrange(_AMONG), chance.choice(task.cases or [""])
    case = options["case"] or case
    if (named := _ONE_AMONG.fullmatch(options["seed"])) and int(named[2]) <= int(named[3]):
        return task.draw(case, named[1], int(named[2]) - 1, int(named[3]))
    return task.draw(case, options["seed"], place, _AMONG)


def how_to_repeat(variant: Variant, options: Options) -> str:
    again = shlex.join(["--case", variant.case, "--seed", options["seed"]])
    return printable(f"Drawn: {variant}. To draw it again: {again}")


@contextlib.contextmanager
def one_task(options: Options) -> Iterator[tuple[SandboxPool, TaskSpec]]:
    """The task is drawn, if it varies."""
    task, loaded, suite = named_task(options)
    chosen = sandbox_options(
        search_backend(loaded.format),
        options.get("tool_seconds") or Limits().tool_seconds,
        suite.clock,
    )
    backend = backends.choose(options.get("isolation", settings.ISOLATION))
    with SandboxPool(loaded, backend, chosen) as pool:
        try:
            if task.cases or options["case"]:
                task = for_drawing(pool, task)
                task = task.drawn(variant_of(task, options))
            yield pool, task
        except SandboxError as fault:
            raise InputError(str(fault)) from None
