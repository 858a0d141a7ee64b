"""Measure what a one-row change costs as the seeded database grows.

All are real campaigns, against a model stand-in that replays the references over HTTP.
"""

import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from twentyfold.bench.campaigns import campaigns_on, machine
from twentyfold.bench.orders import STACKS, write_suite
from twentyfold.cli.command import bounded, note
from twentyfold.cli.tables import print_table

_AT_ONCE, _LATENCY = 4, 0.25


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--stack", choices=STACKS, action="append", help="only this one; may be repeated")
    sizes = "the seeds' sizes (default 1000 100000 1000000)"
    rows = bounded(int, 100, 3_000_000)
    add("--rows", type=rows, nargs="+", default=[10**3, 10**5, 10**6], metavar="N", help=sizes)
    for name, kind, default, meaning in (
        ("--trials", bounded(int, 1, 100), 60, "in each campaign"),
        ("--tasks", bounded(int, 1, 28), 20, "that share the largest seed"),
    ):
        add(name, type=kind, default=default, metavar="N", help=f"{meaning} (default {default})")


def run(options: dict[str, Any]) -> dict[str, Any]:
    here, sizes, campaigns = machine("data"), sorted(set(options["rows"])), []
    for stack in options["stack"] or STACKS:
        for rows in sizes:
            for tasks in sorted({1, options["tasks"] if rows == sizes[-1] else 1}):
                note(f"{STACKS[stack]}: {rows:,} rows and {tasks} of its tasks…")
                figures = _campaign(stack, rows, tasks, max(options["trials"] // tasks, 1))
                campaigns.append({"stack": stack, "rows": rows, "tasks": tasks, **figures})
    return here | {"campaigns": campaigns}


def _campaign(stack: str, rows: int, tasks: int, trials: int) -> Any:
    with tempfile.TemporaryDirectory(prefix="twentyfold-bench-") as folder:
        write_suite(Path(folder), stack, rows, tasks)
        with campaigns_on(Path(folder), "", _LATENCY, trials) as campaign:
            return campaign(f"--trials={trials}", f"--concurrency={_AT_ONCE}")


def show(document: dict[str, Any]) -> None:
    def cell(figures: dict[str, Any] | None, name: str, unit: str) -> str:
        return "–" if not figures or figures[name] is None else f"{figures[name]:,} {unit}"

    rows = [
        (
            STACKS[each["stack"]],
            f"{each['rows']:,}",
            str(each["tasks"]),
            f"{each['passed']} of {each['trials']}",
            *(cell(each[part], "cpu_ms_per_trial", "ms") for part in ("steady", "whole")),
            cell(each, "stored_kb_per_trial", "KB"),
            cell(each["memory"], "mb_once_seeded", "MB"),
        )
        for each in document["campaigns"]
    ]
    headings = ["", "Rows", "Tasks", "Passed", "CPU", "With seeding", "Stored", "Memory"]
    title = "CPU and storage per trial, {cores} cores at load {load_before}"
    print_table(headings, rows, title.format(**document))
