"""An embedded installation that is thrown away. Only child processes ever open its database."""

import contextlib
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from twentyfold import schema
from twentyfold.cli import set_up_django

_NOT_INHERITED = ("TWENTYFOLD_", "DATABASE_URL", "REDIS_URL")


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    cpu_seconds: float
    peak_rss_mb: float

    @property
    def cost(self) -> dict[str, float]:
        names = ("peak_rss_mb", "seconds", "cpu_seconds")
        return {name: round(getattr(self, name), 1) for name in names}


class Scratch:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        self.env |= {"TWENTYFOLD_HOME": str(home), "DJANGO_SETTINGS_MODULE": "twentyfold.settings"}

    def command(self, *arguments: object) -> Finished:
        """Run `twentyfold` with these arguments."""
        return self._run("twentyfold", *map(str, arguments))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a module-level function in a new process. Arguments and result travel as JSON."""
        request = json.dumps([function.__module__, function.__name__, arguments])
        return json.loads(self._run(__name__, request).output)

    @contextlib.contextmanager
    def site(self) -> Iterator[tuple[int, int]]:
        """Serves this installation on loopback. Gives the server's process id and its port."""
        line = [sys.executable, "-m", "twentyfold", "up", "--no-demo", "--port", "0"]
        with subprocess.Popen(line, env=self.env, stdout=subprocess.PIPE, text=True) as site:
            try:
                assert site.stdout
                if not (port := re.search(r":(\d+)/", site.stdout.readline())):
                    raise CommandError("the benchmark's site did not start")
                yield site.pid, int(port[1])
            finally:
                site.terminate()

    def _run(self, module: str, *arguments: str) -> Finished:
        began = time.perf_counter()
        line = [sys.executable, "-m", module, *arguments]
        with subprocess.Popen(line, env=self.env, stdout=subprocess.PIPE, text=True) as child:
            assert child.stdout
            try:
                output = child.stdout.read()
                _, status, usage = os.wait4(child.pid, 0)
            except BaseException:
                child.kill()
                child.wait()
                raise
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise CommandError(f"a step of the benchmark ended with status {child.returncode}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cpu = usage.ru_utime + usage.ru_stime
        return Finished(output, time.perf_counter() - began, cpu, peak_bytes / 1e6)


@contextlib.contextmanager
def scratch_installation() -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="twentyfold-bench-") as folder:
        scratch = Scratch(Path(folder))
        scratch.call(schema.migrate)
        yield scratch


if __name__ == "__main__":
    set_up_django()
    module_name, function_name, given = json.loads(sys.argv[1])
    print(json.dumps(getattr(importlib.import_module(module_name), function_name)(*given)))
