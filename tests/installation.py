"""An installation of its own for a test, driven through the console script."""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from tests.forked import Fork, run_forked

ROOT = Path(__file__).parent.parent
SHOP = ROOT / "tests/example_suites/shop"
RETAIL = ROOT / "tests/example_suites/retail"
FOREIGN = ROOT / "tests/example_suites/foreign"


class Installation:
    def __init__(self, home):
        self.home = home
        self.env = {**os.environ, "TWENTYFOLD_HOME": str(home), "PYTHONPATH": str(ROOT)}
        self.started = []

    def start(self, *arguments):
        """In a new interpreter, which starts and ends just as a user's does."""
        process = subprocess.Popen(
            [sys.executable, "-m", "twentyfold", *map(str, arguments)],
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.started.append(process)
        return process

    def __call__(self, *arguments, status=0):
        done = run_forked(arguments, self.env, seconds=600)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def refusal(self, *arguments):
        return self(*arguments, status=2).stderr

    def shell(self, script, folder):
        """What the script prints. It finds `twentyfold` on its path."""
        env = self.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    def export(self, campaign):
        return [
            json.loads(line) for line in self("results", "export", campaign).stdout.splitlines()
        ]

    def sql(self, query):
        """On an embedded installation's database."""
        file = self.home / "twentyfold.sqlite3"
        with contextlib.closing(sqlite3.connect(file, 90, isolation_level=None)) as database:
            return database.execute(query).fetchall()

    def wait_for_pause(self):
        wait_until(lambda: self.sql("SELECT 1 FROM benchmark_job WHERE status = 'paused'"))

    def start_site(self, *options):
        command = ["serve"] if "REDIS_URL" in self.env else ["up", *options]
        self.started.append(process := Fork([*command, "--port", "0"], self.env))
        return process

    @contextlib.contextmanager
    def site(self, *options):
        process = self.start_site(*options)
        yield re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        process.terminate()
        _, err = process.communicate(timeout=60)
        assert process.returncode == 0 and "Traceback" not in err, err

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()


def commands_in(page):
    """The `sh` blocks of a page of the manual, as one script."""
    return "\n".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S))


def model_options(stand_in, spec="openai-chat:test", price="1000,2000"):
    """At this price, a stand-in's usual reply costs $0.12."""
    return ["--model", spec, "--base-url", stand_in.url, *(["--price", price] if price else [])]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def fetch(url):
    with urllib.request.urlopen(url) as response:
        return response.read().decode()
