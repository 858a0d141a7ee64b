from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from benchmark.runs.naming import find_campaign
from benchmark.scoring.comparison import Comparison, compare
from benchmark.scoring.gaps import Gap
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.statistics import Scope
from benchmark.scoring.wording import dollar_change, dollars, percent, points
from sandbox.errors import InputError
from twentyfold.cli.command import Command as Base
from twentyfold.cli.command import add_json_option, note, print_json
from twentyfold.cli.gate_options import add_scope_option
from twentyfold.cli.tables import print_table

_MAX_TASKS_LISTED = 20
_Wording = Callable[[float | None], str]


class Command(Base):
    help = "Say how two campaigns differ, task by task."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first", metavar="A", help="the earlier campaign, or the baseline")
        parser.add_argument("second", metavar="B", help="differences are B less A")
        add_scope_option(parser)
        add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        first, second = find_campaign(options["first"]), find_campaign(options["second"])
        for campaign in (first, second):
            campaign.origin.require_trials("to pair")
        if (comparison := compare(first, second, Scope(options["scope"]))) is None:
            raise InputError(f"{first.slug} and {second.slug} have results for no task in common")
        for warning in comparison.warnings:
            note(warning)
        for campaign in {first, second}:
            if campaign.scripted:
                note(f"{campaign.slug} is a scripted baseline, not a model.")
        if options["json"]:
            print_json(comparison.document())
        else:
            _print(comparison)


def _print(comparison: Comparison) -> None:
    rows: list[tuple[str, ...]]
    rows = [(gap.label, *_cells(gap, percent, points), gap.finding) for gap in comparison.headline]
    rows += [("harm rate", "", "", "", "", "Unknown")] * (comparison.harm is None)
    rows += [
        (f"{figure} in {gap.label}", *_cells(gap, percent, points), gap.finding)
        for figure, gaps in (
            (comparison.gaps[0].label, comparison.by_domain),
            ("pass@1", comparison.usually_by_domain),
        )
        for gap in gaps
    ]
    rows += [
        ("Cost of a trial", *_cells(gap, dollars, dollar_change), "")
        for gap in comparison.costs[:1]
    ]
    headings = ("Figure", "A", "B", "B − A", f"95% interval, {comparison.scope.words}", "Evidence")
    print_table(headings, rows, comparison.answer)
    for name, tasks in comparison.changed.items():
        rows = [(old.name, *_passes(old.ran, new.ran)) for old, new in tasks]
        _print_some(f"Tasks {name}", ("A", "B"), rows)
    rows = [
        (task.first.name, name, *_passes(*sides))
        for task in comparison.tasks
        for name, *sides in task.changed_cases
    ]
    _print_some("Cases lost or gained", ("Case", "A", "B"), rows)
    edits = {edit.candidate.name: edit.changes for edit in comparison.pairing.edited}
    for name, names in comparison.unpaired.items():
        rows = [(each, "; ".join(map(str, edits.get(each, ())))) for each in names]
        _print_some(f"Tasks {name} in B, and so left out", ("",), rows)


def _print_some(title: str, headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    more = [("… --json lists them all", *[""] * len(headings))] * (len(rows) > _MAX_TASKS_LISTED)
    if rows:
        print_table((f"{title}: {len(rows):,}", *headings), rows[:_MAX_TASKS_LISTED] + more)


def _cells(gap: Gap, amount: _Wording, change: _Wording) -> tuple[str, str, str, str]:
    low, high = gap.change.low, gap.change.high
    interval = "" if low is None else f"{change(low)} to {change(high)}"
    return amount(gap.first), amount(gap.second), change(gap.change.value), interval


def _passes(*sides: OutcomeCounts) -> list[str]:
    return [f"{each.passed}/{each.trials}" for each in sides]
