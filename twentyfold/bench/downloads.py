"""Time a board's page on a real server, while downloads stand paused.

The server is `twentyfold up`, on loopback. Each paused visitor reads the start of trials.jsonl.
"""

import contextlib
import os
import random
import socket
import time
from argparse import ArgumentParser
from http.client import HTTPConnection
from typing import Any

import psutil
from django.core.management import CommandError
from django.urls import reverse

from benchmark.models import Board
from twentyfold.bench.scratch import scratch_installation
from twentyfold.bench.synthetic import DOMAINS, TRIALS, fill_board
from twentyfold.bench.timing import percentile
from twentyfold.cli.command import bounded, note
from twentyfold.cli.tables import print_table

_PATIENCE_SECONDS = 300


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--campaigns", type=bounded(int, 1, 1000), default=1000, metavar="N")
    parser.add_argument("--paused", type=bounded(int, 0, 120), default=100, metavar="N")
    parser.add_argument("--requests", type=bounded(int, 2, 1000), default=200, metavar="N")


def run(options: dict[str, Any]) -> dict[str, Any]:
    with scratch_installation() as scratch:
        note(f"Filling {options['campaigns']:,} campaigns…")
        scratch.call(fill_board, options["campaigns"], 1)
        board = scratch.call(board_address)
        with scratch.site() as (pid, port):
            process = psutil.Process(pid)
            with contextlib.ExitStack() as downloads:
                note(f"Pausing {options['paused']} downloads…")
                for _ in range(options["paused"]):
                    _pause_download(downloads, port)
                _until_idle(process)
                first, *rest = _time_board(port, board, options["requests"])
                memory = process.memory_info().rss
            spent = _cpu(process)
            _until_idle(process)
            spent = _cpu(process) - spent
    return {
        **{key: options[key] for key in ("campaigns", "paused", "requests")},
        "first_ms": first,
        "p50_ms": percentile(rest, 0.5),
        "p95_ms": percentile(rest, 0.95),
        "rss_mb": round(memory / 1e6, 1),
        "cpu_seconds_after_hang_up": round(spent, 2),
        "load_average": round(os.getloadavg()[0], 1),
    }


def board_address() -> str:
    return Board.objects.get().get_absolute_url()


def _connect(port: int) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)


def _get(link: HTTPConnection, address: str) -> Any:
    link.request("GET", address, headers={"Accept-Encoding": "gzip"})
    if (response := link.getresponse()).status != 200:
        raise CommandError(f"{address} answered {response.status}")
    return response


def _pause_download(downloads: contextlib.ExitStack, port: int) -> None:
    link = downloads.enter_context(contextlib.closing(_connect(port)))
    # With a small window, the file cannot vanish into loopback's buffers.
    link.sock = socket.socket()
    link.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    link.sock.settimeout(_PATIENCE_SECONDS)
    link.sock.connect((link.host, port))
    response = _get(link, reverse("trials-jsonl", args=["agent-0"]))
    downloads.enter_context(response).read(100)


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _until_idle(process: psutil.Process) -> None:
    for _ in range(_PATIENCE_SECONDS):
        if process.cpu_percent(1) < 5:
            return
    raise CommandError("the site went on working for downloads that nobody reads")


def _time_board(port: int, board: str, requests: int) -> list[float]:
    """Each request has its own k and domain, as visitors' would."""
    queries = [f"?k={k}&domain={each}" for k in range(1, TRIALS + 1) for each in ("", *DOMAINS)]
    laps = []
    with contextlib.closing(_connect(port)) as link:
        for query in random.Random(0).choices(queries, k=requests):
            began = time.perf_counter()
            _get(link, board + query).read()
            laps.append(round((time.perf_counter() - began) * 1000, 1))
    return laps


def show(document: dict[str, Any]) -> None:
    columns = {"First ms": "first_ms", "p50": "p50_ms", "p95": "p95_ms", "Memory MB": "rss_mb"}
    columns |= {"CPU s after hang-up": "cpu_seconds_after_hang_up", "Load": "load_average"}
    title = "A board of {campaigns:,} campaigns, with {paused} paused downloads".format(**document)
    print_table(list(columns), [[document[key] for key in columns.values()]], title)
