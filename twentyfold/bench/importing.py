"""Measure importing generated trials with their traces, and explaining their failures."""

import json
from argparse import ArgumentParser
from typing import Any

from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.synthetic import TASKS, TRIALS, write_export
from twentyfold.cli.command import bounded, note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tasks", type=bounded(int, 1, 20_000), default=TASKS, metavar="N", help="of 20 trials"
    )


def run(options: dict[str, Any]) -> dict[str, Any]:
    with scratch_installation() as scratch:
        file = scratch.home / "trials.jsonl"
        note(f"Generating and importing {options['tasks'] * TRIALS:,} trials…")
        scratch.call(write_export, str(file), options["tasks"])
        finished = scratch.command("results", "import", file, "--json")
        report = json.loads(finished.output)
        return {
            "trials": report["trials"],
            "file_mb": round(file.stat().st_size / 1e6, 1),
            **finished.cost,
            "explain": scratch.command("explain", report["campaign"], "--json").cost,
        }


def show(document: dict[str, Any]) -> None:
    cost = "in {seconds} s, with {cpu_seconds} s of CPU. Peak memory: {peak_rss_mb} MB."
    print("Imported {trials:,} trials ({file_mb} MB)".format(**document), cost.format(**document))
    print("Explained their failures", cost.format(**document["explain"]))
