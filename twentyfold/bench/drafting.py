"""Measure drafting tasks from generated conversations, with rows from their database."""

import json
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.traffic import write_shop
from twentyfold.cli.command import bounded, note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--conversations", type=bounded(int, 2, 100_000), default=1000, metavar="N")


def run(options: dict[str, Any]) -> dict[str, Any]:
    with scratch_installation() as scratch, tempfile.TemporaryDirectory() as name:
        note(f"Generating and drafting {options['conversations']:,} conversations…")
        write_shop(folder := Path(name), options["conversations"])
        log, rows = folder / "log.jsonl", ("--rows-from", folder / "shop.sqlite3")
        finished = scratch.command("suite", "draft", log, folder / "suite/shop", *rows, "--json")
        told = json.loads(finished.output)
        return {
            "conversations": told["conversations"],
            "file_mb": round(log.stat().st_size / 1e6, 1),
            "groups": told["groups"],
            "replaying": sum(each["status"] == "written" for each in told["drafts"]),
            **finished.cost,
        }


def show(document: dict[str, Any]) -> None:
    print(
        "Drafted {groups} tasks, of which {replaying} replay, from {conversations:,} conversations "
        "({file_mb} MB) in {seconds} s, with {cpu_seconds} s of CPU. "
        "Peak memory: {peak_rss_mb} MB.".format(**document)
    )
