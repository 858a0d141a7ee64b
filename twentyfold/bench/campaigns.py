"""Real campaigns in a scratch installation, against a stand-in that replays the references."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmark.suites import registry
from sandbox.errors import InputError
from twentyfold.bench import stand_in
from twentyfold.bench.meter import measure
from twentyfold.bench.scratch import scratch_installation

_SUITE = "measured"


def machine(benchmark: str) -> dict[str, Any]:
    """What the figures are to be read with. Call it before anything runs."""
    if sys.platform != "linux":
        raise InputError(f"bench {benchmark} needs Linux, to follow every process and read its PSS")
    return {"cores": os.cpu_count(), "load_before": round(os.getloadavg()[0], 1)}


@contextlib.contextmanager
def campaigns_on(
    folder: Path, python: str, latency: float, trials: int
) -> Iterator[Callable[..., Any]]:
    """Gives a function that measures a campaign, from further options of `run`."""
    with scratch_installation() as scratch:
        if problem := scratch.call(register, str(folder), python):
            raise InputError(problem)
        with stand_in.serving(folder, python, latency, trials) as url:
            run = ["run", _SUITE, "--model", "openai-chat:stand-in", "--base-url", url]
            run += ["--price", "1,1", "--seed", stand_in.SEED]

            def campaign(*options: str, module: str = "twentyfold") -> Any:
                return scratch.call(measure, module, [*run, *options], latency)

            yield campaign


def register(folder: str, python: str) -> str:
    """Returns what is wrong with the suite, if anything."""
    try:
        registry.add(Path(folder), _SUITE, python)
    except InputError as error:
        return str(error)
    return ""
