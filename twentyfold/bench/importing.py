"""Measure the peak memory of importing generated trials with their traces."""

import json
from argparse import ArgumentParser
from typing import Any

from benchmark.console.command import bounded, note
from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.synthetic import TASKS, TRIALS, write_export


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
        return {
            "trials": json.loads(finished.output)["trials"],
            "file_mb": round(file.stat().st_size / 1e6, 1),
            "peak_rss_mb": round(finished.peak_rss_mb, 1),
            "seconds": round(finished.seconds, 1),
            "cpu_seconds": round(finished.cpu_seconds, 1),
        }


def show(document: dict[str, Any]) -> None:
    print(
        "Imported {trials:,} trials ({file_mb} MB) in {seconds} s, with {cpu_seconds} s of CPU. "
        "Peak memory: {peak_rss_mb} MB.".format(**document)
    )
