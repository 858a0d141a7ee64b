"""Measure CPU, memory and storage per trial, beside a baseline that starts a server for each.

Tasks that vary are also measured as fixed ones. All are real campaigns, against a model stand-in
that replays the references over HTTP.
"""

import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.models.conditions import MAX_TRIALS
from benchmark.runs.launch import MAX_CONCURRENCY
from sandbox.formats import load_suite
from sandbox.isolation import backends
from sandbox.suites.selection import matching
from twentyfold.bench.campaigns import campaigns_on, machine
from twentyfold.bench.fixed_twin import write_fixed_twin
from twentyfold.cli.command import bounded, note
from twentyfold.cli.options import add_python_option, add_tasks_option
from twentyfold.cli.tables import print_table

_ROWS = (
    ("Trials", "", "trials", "{:,}"),
    ("Passed", "", "passed", "{:,}"),
    ("Errors", "", "errors", "{:,}"),
    ("Replies per trial", "", "replies_per_trial", "{}"),
    ("CPU to start the command", "", "start_cpu_seconds", "{} s"),
    ("CPU per trial", "whole", "cpu_ms_per_trial", "{:,} ms"),
    ("  in the steady state", "steady", "cpu_ms_per_trial", "{:,} ms"),
    ("Live trials at peak memory", "memory", "live_trials", "{}"),
    ("PSS per live trial", "memory", "pss_mb_per_live_trial", "{} MB"),
    ("Stored per trial", "", "stored_kb_per_trial", "{} KB"),
    ("Trials a second", "whole", "trials_per_second", "{}"),
    ("Share of the ideal throughput", "whole", "share_of_ideal", "{:.0%}"),
    ("  in the steady state", "steady", "share_of_ideal", "{:.0%}"),
    ("Database connections", "", "database_connections", "{}"),
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--suite", type=Path, metavar="PATH", help="a suite's folder (default: the starter suite)")
    add_python_option(parser)
    add_tasks_option(parser)
    add("--isolation", default="auto", choices=backends.CHOICES)
    for name, kind, default, meaning in (
        ("--trials", bounded(int, 1, MAX_TRIALS), 5, "per task"),
        ("--concurrency", bounded(int, 1, MAX_CONCURRENCY), 20, "trials at once"),
        ("--baseline", bounded(int, 0, 10_000), 20, "tasks that the baseline tries once each"),
    ):
        add(name, type=kind, default=default, metavar="N", help=f"{meaning} (default {default})")
    add(
        "--latency",
        type=bounded(float, 0, 60),
        default=0.5,
        metavar="S",
        help="seconds that the model takes for a reply (default 0.5)",
    )


def run(options: dict[str, Any]) -> dict[str, Any]:
    here = machine("trials")
    folder = (options["suite"] or settings.STARTER_SUITE).expanduser().resolve()
    suite = load_suite(folder, options["python"])
    names = sorted(matching(list(suite.tasks), options["tasks"], suite.name) or suite.tasks)
    count = min(options["baseline"], len(names))
    spread = [names[at * len(names) // count] for at in range(count)]
    if any(suite.tasks[name].cases for name in names):
        with tempfile.TemporaryDirectory(prefix="twentyfold-bench-") as parent:
            note("First with each task fixed at one draw.")
            write_fixed_twin(suite, twin := Path(parent, folder.name))
            fixed, baseline = _campaigns(twin, options, len(names), spread)
        note("Now with the tasks as they vary.")
        forked, _ = _campaigns(folder, options, len(names), [])
    else:
        fixed, (forked, baseline) = None, _campaigns(folder, options, len(names), spread)
    return {
        "tasks": len(names),
        "latency_seconds": options["latency"],
        **here,
        "forked": forked,
        "fixed": fixed,
        "cost_of_varying": fixed and _cost_of_varying(forked, fixed),
        "process_per_trial": baseline,
    }


def _campaigns(folder: Path, options: dict[str, Any], size: int, spread: list[str]) -> Any:
    """The figures of the `size` tasks, and the baseline's on `spread`, in a new installation."""
    trials, isolation = options["trials"], f"--isolation={options['isolation']}"
    at_once = min(options["concurrency"], size * trials)
    note("Reading the suite…")
    with campaigns_on(folder, options["python"], options["latency"], trials) as campaign:
        tasks = f"--tasks={options['tasks'] or '*'}"
        forked = campaign(isolation, tasks, f"--trials={trials}", f"--concurrency={at_once}")
        if not spread:
            return forked, None
        note("The baseline starts a server for each trial.")
        tasks, at_once = f"--tasks={','.join(spread)}", min(at_once, len(spread))
        once = isolation, tasks, "--trials=1", f"--concurrency={at_once}"
        return forked, campaign(*once, module="twentyfold.bench.cold")


def _cost_of_varying(varied: dict[str, Any], fixed: dict[str, Any]) -> dict[str, float]:
    ours, theirs = (each["whole"]["cpu_ms_per_trial"] for each in (varied, fixed))
    more = varied["stored_kb_per_trial"] - fixed["stored_kb_per_trial"]
    return {"cpu_ratio": round(ours / theirs, 2), "stored_kb_more": round(more, 1)}


def show(document: dict[str, Any]) -> None:
    def cell(figures: dict[str, Any], part: str, name: str, form: str) -> str:
        value = ((figures[part] or {}) if part else figures).get(name)
        return "–" if value is None else form.format(value)

    columns = {
        "Varied" if document["fixed"] else "Forked": document["forked"],
        "Fixed": document["fixed"],
        "Process per trial": document["process_per_trial"],
    }
    columns = {heading: figures for heading, figures in columns.items() if figures}
    rows = [(label, *(cell(each, *row) for each in columns.values())) for label, *row in _ROWS]
    title = "{tasks:,} tasks, {latency_seconds:g} s a reply, {cores} cores at load {load_before}"
    print_table(["", *columns], rows, title.format(**document))
    if cost := document["cost_of_varying"]:
        print(
            f"A varied trial takes {cost['cpu_ratio']} times the CPU of a fixed one, "
            f"and {cost['stored_kb_more']} KB more storage."
        )
