from argparse import ArgumentParser
from pathlib import Path

from benchmark.models import Suite
from benchmark.scoring.wording import counted
from benchmark.suites import authoring, registry, visibility
from sandbox.errors import InputError
from sandbox.formats import FORMATS, formats_taking
from sandbox.formats.base import SuiteOption
from twentyfold.cli.checking import add_check_arguments, check_suite
from twentyfold.cli.command import Actions, note, print_json, print_result
from twentyfold.cli.config.command import Configured
from twentyfold.cli.drafting import accept_drafts, add_accept_arguments, add_draft_arguments, draft
from twentyfold.cli.drawing import print_draw
from twentyfold.cli.new_suite import add_new_arguments, new_suite
from twentyfold.cli.options import Options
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
        add_draw_arguments(self.action(parser, "draw", "Print one variant of a task that varies."))
        checking = self.action(parser, "check", "Probe a suite for tasks that would mislead.")
        add_check_arguments(checking)
        self.action(parser, "list", "List each suite's newest version, and who may see its tasks.")
        mark = self.action(parser, "mark", "Say who may see a suite's tasks, traces and diffs.")
        mark.add_argument("name", metavar="NAME")
        mark.add_argument("visibility", choices=["private", "public"])
        schema = self.action(parser, "schema", "Print the JSON Schema of a kind of YAML file.")
        schema.add_argument("kind", nargs="?", default="task", choices=list(authoring.FILES))

    do_new = staticmethod(new_suite)
    do_draft = staticmethod(draft)
    do_accept = staticmethod(accept_drafts)
    do_draw = staticmethod(print_draw)
    do_check = staticmethod(check_suite)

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
        for line in visibility.how_to_show([suite]):
            note(line)
        if options["json"]:
            print_json(_summary(suite) | {"refused": list(loaded.refused)})
        else:
            tasks = counted(suite.task_count, "task")
            print(f"Added {suite.name}, version {suite.version}, with {tasks}.")
            has_references = all(task.reference is not None for task in loaded.tasks.values())
            baseline = "reference" if has_references else "idle"
            print(f"Try it: twentyfold run {suite.name} --model baseline:{baseline} --trials 1")

    def do_mark(self, options: Options) -> None:
        if (suite := Suite.objects.filter(name=options["name"]).first()) is None:
            raise InputError(f"there is no suite {options['name']!r}; see twentyfold suite list")
        marked = visibility.mark(suite, options["visibility"] == "public")
        print_result(options, marked._asdict(), *marked.sentences())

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
                (s.name, s.version, s.format, s.task_count, s.visibility, s.folder) for s in listed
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
