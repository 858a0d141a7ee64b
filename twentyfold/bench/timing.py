"""Wall time, CPU time and queries of a request that is made many times."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.core.management import CommandError
from django.db import connection

from twentyfold.cli.tables import print_table

# What a browser sends.
HEADERS = {"host": "localhost", "accept-encoding": "gzip"}


def require_ok(response: Any) -> None:
    if response.status_code != 200:
        raise CommandError(f"{response.request['PATH_INFO']} answered {response.status_code}")


def percentile(values: list[float], share: float) -> float:
    """By nearest rank, so it is always a value that was observed."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


class Stopwatch:
    def __init__(self) -> None:
        self.wall: list[float] = []
        self.cpu: list[float] = []
        self.queries: list[int] = []

    @contextlib.contextmanager
    def lap(self) -> Iterator[None]:
        def count(execute: Callable[..., Any], *query: Any) -> Any:
            self.queries[-1] += 1
            return execute(*query)

        self.queries.append(0)
        wall, cpu = time.perf_counter(), time.process_time()
        with connection.execute_wrapper(count):
            yield
        self.wall.append(round((time.perf_counter() - wall) * 1000, 1))
        self.cpu.append(round((time.process_time() - cpu) * 1000, 1))

    def summary(self) -> dict[str, Any]:
        """Of two laps or more. The first is given apart, and left out of the percentiles."""

        def spread(laps: list[float]) -> dict[str, float]:
            rest = laps[1:]
            return {"first": laps[0], "p50": percentile(rest, 0.5), "p95": percentile(rest, 0.95)}

        first, *rest = self.queries
        return {
            "laps": len(self.wall),
            "wall_ms": spread(self.wall),
            "cpu_ms": spread(self.cpu),
            "queries": {"first": first, "least": min(rest), "most": max(rest)},
        }


def print_summaries(heading: str, summaries: dict[str, Any], title: str) -> None:
    """Each is a stopwatch's, under its label."""
    rows = [
        (label, clock, *figures[key].values(), "{least}–{most}".format(**figures["queries"]))
        for label, figures in summaries.items()
        for clock, key in (("wall", "wall_ms"), ("CPU", "cpu_ms"))
    ]
    print_table([heading, "Clock", "First", "p50", "p95", "Queries"], rows, title)
