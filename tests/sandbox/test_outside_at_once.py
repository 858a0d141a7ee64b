"""Trials of a server keep apart and outlast a kill, in each sandbox and on each database."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from sandbox.episode.episode import Episode
from sandbox.episode.journal import Journal
from sandbox.episode.rules import EpisodeRules
from sandbox.isolation.backends import bubblewrap_obstacle, landlock_obstacle
from sandbox.isolation.outside.stand_in import OutsideStandIn
from sandbox.isolation.postgres import janitor
from sandbox.suites.variant import Variant
from sandbox.trace import Step
from tests.parts import require
from tests.sandbox.playing import copy_of, open_pool, replace
from tests.sandbox.test_named_servers import is_running
from tests.sandbox.test_outside import play, post, refund

pytestmark = pytest.mark.slow

NOTES = "data/notes.jsonl"
OBSTACLES = {"bubblewrap": bubblewrap_obstacle, "landlock": landlock_obstacle}
WORKER = """
import pathlib, pickle, sys
from sandbox.episode.episode import Episode
from sandbox.episode.rules import EpisodeRules
from sandbox.formats import load_suite
from sandbox.isolation import backends, pool
suite = load_suite(pathlib.Path(sys.argv[1]))
variant, call = pickle.load(sys.stdin.buffer)
sandboxes = pool.SandboxPool(suite, backends.choose(sys.argv[2]), pool.SandboxOptions())
with Episode(suite.tasks["refunds/any"].drawn(variant), EpisodeRules()).open(sandboxes) as episode:
    episode.call(call)
    pickle.dump(episode.journal.entries, sys.stdout.buffer)
    sys.stdout.flush()
    input()
"""


@pytest.fixture(scope="module", params=OBSTACLES)
def isolation(request):
    require(not (obstacle := OBSTACLES[request.param]()), obstacle)
    return request.param


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def pool(request, isolation, tmp_path_factory):
    files = copy_of("outside", tmp_path_factory.mktemp("at_once"))
    if request.param == "postgresql":
        require(janitor.programs(), "PostgreSQL is not installed")
        replace(files / "refunds/domain.yaml", "outside:", "database: postgresql\noutside:")
        key = "INTEGER PRIMARY KEY AUTOINCREMENT"
        replace(files / "refunds/schema.sql", key, "serial PRIMARY KEY")
    with open_pool(files, isolation) as pool:
        yield pool


def drawn(pool, order):
    variant = Variant(case="default", values={"order": order, "amount": 44})
    return pool.suite.tasks["refunds/any"].drawn(variant)


def assert_holds_only(evidence, order):
    state = evidence.states.actual
    assert not evidence.differences
    assert state["refunds"] == [{"id": 1, "order_id": order, "payment": "re_900001"}]
    assert [row["order"] for row in state[NOTES]] == [6, order]
    assert [row["body"]["metadata"] for row in state["outside.payments"]] == [{"order": str(order)}]


def test_twenty_trials_at_once_see_only_their_own_rows_files_and_calls(pool):
    together = threading.Barrier(20, timeout=300)

    def trial(order):
        with Episode(drawn(pool, order), EpisodeRules()).open(pool) as episode:
            for call in (refund(order), post("note", order=order)):
                together.wait()
                [result] = episode.call(call)
            assert len(json.loads(result.text)["done"]["notes"]) == 2
            together.wait()
            episode.act(Step(role="agent", text="That is done. <DONE>"))
            return episode.examine()

    with ThreadPoolExecutor(20) as threads:
        for order, evidence in enumerate(threads.map(trial, range(100, 120)), 100):
            assert_holds_only(evidence, order)
    assert len((pool.suite.folder / "refunds" / NOTES).read_text().splitlines()) == 1


def test_a_server_killed_as_it_pays_is_replaced_and_the_payment_counts_once(pool, monkeypatch):
    answer, killed = OutsideStandIn.answer, []

    def answer_and_kill(*given):
        reply = answer(*given)
        if not killed:
            killed.extend(each for each in started if is_running(each))
            for each in killed:
                # One may end with another.
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        return reply

    play(pool, task := drawn(pool, 120))
    before = set(psutil.Process().children(recursive=True))
    with Episode(task, EpisodeRules()).open(pool) as episode:
        new = set(psutil.Process().children(recursive=True)) - before
        started = [each for each in new if is_running(each) and "postgres" not in each.name()]
        episode.call(post("note", order=120))
        monkeypatch.setattr(OutsideStandIn, "answer", answer_and_kill)
        assert not episode.call(refund(120))[0].failed
        episode.act(Step(role="agent", text="That is done. <DONE>"))
        assert_holds_only(episode.examine(), 120)
    assert killed


def test_a_killed_worker_leaves_nothing_and_its_trial_goes_on(pool, isolation):
    task = drawn(pool, 121)
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        command = [sys.executable, "-c", WORKER, pool.suite.folder, isolation]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": scratch}, **pipes) as worker:
            pickle.dump((task.variant, refund(121)), worker.stdin)
            worker.stdin.flush()
            entries = pickle.load(worker.stdout)
            started = psutil.Process(worker.pid).children(recursive=True)
            worker.kill()
        for _ in range(1200):
            if not (left := list(filter(is_running, started))):
                break
            psutil.wait_procs(left, timeout=0.05)
        assert started and not left and not os.listdir(scratch)
    assert_holds_only(play(pool, task, post("note", order=121), journal=Journal(entries)), 121)
