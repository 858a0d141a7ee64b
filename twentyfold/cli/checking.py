"""`suite check`: probes a suite, and prints what it finds."""

import dataclasses
import sys
from argparse import ArgumentParser

from rich.console import Console
from rich.progress import Progress

from benchmark.scoring.wording import counted
from benchmark.suites import registry
from benchmark.suites.checking import check
from sandbox.errors import InputError
from sandbox.soundness.survey import FEWEST_DRAWS, SurveyScope
from sandbox.suites.selection import matching
from twentyfold.cli.command import CHECK_FAILED, bounded, note, print_json
from twentyfold.cli.options import Options, add_python_option, add_tasks_option
from twentyfold.cli.tables import print_table


def add_check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="a name, or a folder")
    add_python_option(parser)
    parser.add_argument(
        "--thorough", action="store_true", help="spoil every write, in every case and sandbox"
    )
    add_tasks_option(parser)
    parser.add_argument(
        "--draws",
        type=bounded(int, FEWEST_DRAWS, 10_000),
        metavar="N",
        help="variants of each case (default: up to 50, and fewer in a large suite)",
    )


def check_suite(options: Options) -> None:
    loaded, suite = registry.as_it_is(options["suite"], options["python"])
    if suite.name and suite.digest != loaded.manifest.digest:
        try:
            suite = registry.current(suite.name)
        except InputError:
            note("This version cannot be registered, so its findings are not kept.")
    if suite.digest == loaded.manifest.digest:
        loaded = registry.files_of(suite)
    name, console = suite.name or loaded.name, Console(stderr=True)
    scope = SurveyScope(
        thorough=options["thorough"],
        draws=options["draws"],
        tasks=matching(list(loaded.tasks), options["tasks"], name),
        suite_name=options["suite"],
    )
    count = len(scope.tasks or loaded.tasks)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Probing", total=count)
        found = check(loaded, suite, scope, lambda: bar.advance(task))
    blocking = sum(each.blocking for each in found.findings)
    if options["json"]:
        print_json({"suite": name, "tasks": count, **dataclasses.asdict(found)})
    else:
        ordered = sorted(found.findings, key=lambda each: (not each.blocking, each.kind))
        if rows := [(e.task, e.kind + " (blocking)" * e.blocking, e.sentence) for e in ordered]:
            print_table(["Task", "Finding", "Detail"], rows)
        warnings = counted(len(rows) - blocking, "warning")
        counts = f"{counted(blocking, 'blocking finding')} and {warnings}"
        tasks = counted(count, "task")
        tasks += f" with {counted(found.cases, 'case')}" if found.cases else ""
        print(f"{name}: {tasks}, {counts if rows else 'no finding'}.", *found.notes)
    if blocking:
        sys.exit(CHECK_FAILED)
