import dataclasses
import sys
from argparse import ArgumentParser
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from benchmark.models import Suite
from benchmark.scoring.wording import counted
from benchmark.suites import authoring, registry, visibility
from benchmark.suites.checking import check
from sandbox.errors import InputError
from sandbox.formats import FORMATS, formats_taking
from sandbox.formats.base import SuiteOption
from sandbox.soundness.survey import FEWEST_DRAWS, SurveyScope
from sandbox.suites.selection import matching
from twentyfold.cli.command import CHECK_FAILED, Actions, add_json_option, bounded, note, print_json
from twentyfold.cli.config.command import Configured
from twentyfold.cli.drafting import accept_drafts, add_accept_arguments, add_draft_arguments, draft
from twentyfold.cli.drawing import print_draw
from twentyfold.cli.new_suite import add_new_arguments, new_suite
from twentyfold.cli.options import Options, add_python_option, add_tasks_option
from twentyfold.cli.single import add_draw_arguments
from twentyfold.cli.tables import print_table


class Command(Actions, Configured):
    help = "Write, check, add and list suites."
    only_keys = ("python", "suite")

    def add_arguments(self, parser: ArgumentParser) -> None:
        new = self.action(parser, "new", "Write a small working suite into a folder.")
        titles = " or ".join(each.title for each in FORMATS.values())
        add = self.action(parser, "add", f"Register a folder that holds a {titles} suite.")
        for each in (new, add):
            each.add_argument("path", type=Path, metavar="PATH")
        add_new_arguments(new)
        add.add_argument("--name", default="")
        for option, metavar, kind, purpose in (
            (SuiteOption.PYTHON, "EXE", str, "runs the suite's servers"),
            (SuiteOption.TEST_LIST, "FILE", Path, "which tasks to take"),
            (SuiteOption.CLOCK, "TIME", str, "that the suite's servers see"),
        ):
            text = f"{purpose} ({formats_taking(option)})"
            add.add_argument(option.value, type=kind, metavar=metavar, help=text)
        add.add_argument("--private", action="store_true", help="publish its scores only")
        add_draft_arguments(self.action(parser, "draft", "Write tasks from logged conversations."))
        add_accept_arguments(self.action(parser, "accept", "Let checked drafts count in the gate."))
        drawing = self.action(parser, "draw", "Print one variant of a task that varies.")
        add_draw_arguments(drawing)
        checking = self.action(parser, "check", "Probe a suite for tasks that would mislead.")
        checking.add_argument("suite", metavar="SUITE", help="a name, or a folder")
        add_python_option(checking)
        checking.add_argument(
            "--thorough", action="store_true", help="spoil every write, in every case and sandbox"
        )
        add_tasks_option(checking)
        checking.add_argument(
            "--draws",
            type=bounded(int, FEWEST_DRAWS, 10_000),
            metavar="N",
            help="variants of each case (default: up to 50, and fewer in a large suite)",
        )
        listing = self.action(
            parser, "list", "List each suite's newest version, and who may see its tasks."
        )
        for each in (new, add, drawing, checking, listing):
            add_json_option(each)
        mark = self.action(parser, "mark", "Say who may see a suite's tasks, traces and diffs.")
        mark.add_argument("name", metavar="NAME")
        mark.add_argument("visibility", choices=["private", "public"])
        schema = self.action(parser, "schema", "Print the JSON Schema of a kind of YAML file.")
        schema.add_argument("kind", nargs="?", default="task", choices=list(authoring.FILES))

    def do_draft(self, options: Options) -> None:
        draft(options)

    def do_accept(self, options: Options) -> None:
        accept_drafts(options)

    def do_draw(self, options: Options) -> None:
        print_draw(options)

    def do_new(self, options: Options) -> None:
        new_suite(options)

    def do_schema(self, options: Options) -> None:
        print_json(authoring.json_schema(options["kind"]))

    def do_add(self, options: Options) -> None:
        suite = registry.add(
            options["path"],
            name=options["name"],
            python=options["python"] or "",
            test_list=options["test_list"],
            clock=options["clock"] or "",
            private=options["private"],
        )
        loaded = registry.files_of(suite)
        for line in loaded.refused:
            note(f"Left out: {line}")
        if suite.hidden and not suite.private:
            note(visibility.how_to_show(suite))
        if options["json"]:
            print_json(_summary(suite) | {"refused": list(loaded.refused)})
        else:
            tasks = counted(suite.task_count, "task")
            print(f"Added {suite.name}, version {suite.version}, with {tasks}.")
            has_references = all(task.reference is not None for task in loaded.tasks.values())
            baseline = "reference" if has_references else "idle"
            print(f"Try it: twentyfold run {suite.name} --model baseline:{baseline} --trials 1")

    def do_check(self, options: Options) -> None:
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

    def do_mark(self, options: Options) -> None:
        if (suite := Suite.objects.filter(name=options["name"]).first()) is None:
            raise InputError(f"there is no suite {options['name']!r}; see twentyfold suite list")
        print(*visibility.mark(suite, options["visibility"] == "public").sentences(), sep="\n")

    def do_list(self, options: Options) -> None:
        registry.current(registry.STARTER)
        imported = Suite.objects.filter(format=Suite.Format.RESULTS).order_by("name", "id")
        listed = [*registry.newest_versions(), *imported]
        for name in registry.unused():
            note(f"The suite {name} is built in too, and is listed once it has been used.")
        if options["json"]:
            print_json([_summary(suite) for suite in listed])
        else:
            rows = (
                (
                    s.name,
                    s.version,
                    s.format,
                    s.task_count,
                    s.visibility,
                    s.folder,
                )
                for s in listed
            )
            print_table(["Suite", "Version", "Format", "Tasks", "Access", "Folder"], rows)


def _summary(suite: Suite) -> dict[str, object]:
    return {
        "name": suite.name,
        "digest": suite.digest,
        "format": suite.format,
        "tasks": suite.task_count,
        "private": suite.private,
        "visibility": suite.visibility,
    }
