import json
import shutil
import signal
import threading
from pathlib import Path

import pytest

from tests.coin_flip import CoinFlip
from tests.installation import SHOP, model_options, wait_until
from tests.stand_in import Drop, Fail, StandIn

ONE_TASK = ["--tasks", "refund", "--name", "x"]


class Interrupter:
    """Solves tasks until it has finished `after` trials, and then answers with `then`."""

    def __init__(self, perfect, after, then):
        self.perfect, self.after, self.then = perfect, after, then
        self.finished = self.billed = 0
        self.reached = threading.Event()
        self.lock = threading.Lock()

    def __call__(self, request):
        with self.lock:
            if not (self.then and self.finished >= self.after and request.results):
                reply = self.perfect(request)
                self.finished += "<DONE>" in reply.text
                self.billed += not request.is_test
                return reply
        self.reached.set()
        return self.then(request)


def processes_mentioning(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (text.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def test_a_killed_campaign_resumes_to_exactly_20_results_with_all_spend(on_each_database, perfect):
    twentyfold, release = on_each_database, threading.Event()
    folder = twentyfold.home / "unpacked"
    responder = Interrupter(perfect, 12, lambda request: release.wait() and Drop())
    with StandIn(responder) as model:
        run = twentyfold.start(
            "run", "shop", *model_options(model), *ONE_TASK, "--concurrency", "1"
        )
        assert responder.reached.wait(90) and processes_mentioning(str(folder))
        assert "running in another process" in twentyfold.refusal("resume", "x")
        run.kill()
        wait_until(lambda: not processes_mentioning(str(folder)))
        assert twentyfold.json("report", "x", status=3)["trials"] == 12
        responder.then = None
        release.set()
        report = twentyfold.json("resume", "x")
    assert (report["outcomes"]["pass"], report["discarded_attempts"]) == (20, 0)
    # Three replies to a trial, and none was asked for twice.
    assert responder.billed == 60
    assert report["cost_usd"]["agent"] == pytest.approx(0.12 * responder.billed)
    trials = twentyfold.export("x")
    assert [trial["trial"] for trial in trials] == list(range(1, 21))
    assert sum(trial["cost_usd"] for trial in trials) == pytest.approx(0.12 * responder.billed)


def test_ctrl_c_stops_cleanly_and_resume_needs_no_folder(twentyfold, perfect, tmp_path):
    folder = shutil.copytree(SHOP, tmp_path / "own-shop")
    twentyfold("suite", "add", folder, "--name", "own")
    responder = Interrupter(perfect, 1, lambda asked: twentyfold.wait_for_pause() or perfect(asked))
    with StandIn(responder) as model:
        options = [*model_options(model), *ONE_TASK, "--concurrency", "1", "--trials", 3, "--json"]
        run = twentyfold.start("run", "own", *options)
        assert responder.reached.wait(90)
        run.send_signal(signal.SIGINT)
        out, err = run.communicate(timeout=60)
        assert (run.returncode, json.loads(out)["status"]) == (3, "paused")
        assert "twentyfold resume x" in err and "Traceback" not in err

        shutil.rmtree(folder)
        responder.then = None
        assert twentyfold.json("resume", "x")["outcomes"]["pass"] == 3


@pytest.mark.parametrize(
    ("fault", "reason"), [(Fail(401, "revoked"), "401"), (Drop(), "5 trials in a row")]
)
def test_an_endpoint_that_dies_pauses_the_campaign_and_costs_no_trial(
    twentyfold, perfect, fault, reason
):
    def fail(request):
        # A pass that was stored after the first error would part that one from the outage.
        passed = "SELECT 1 FROM benchmark_trial WHERE outcome = 'pass'"
        wait_until(lambda: len(twentyfold.sql(passed)) == responder.finished)
        return fault

    responder = Interrupter(perfect, 3, fail)
    with StandIn(responder) as model:
        options = [*model_options(model), *ONE_TASK, "--concurrency", "2", "--trials", "12"]
        paused = twentyfold.json("run", "shop", *options, status=3)
        responder.then = None
        resumed = twentyfold.json("resume", "x")
    assert paused["status"] == "paused" and reason in paused["pause_reason"]
    assert paused["outcomes"]["error"] == 0
    assert (resumed["outcomes"]["pass"], resumed["discarded_attempts"]) == (12, 0)
    assert responder.billed == 36


def test_a_lone_outage_is_an_error_that_keeps_its_transcript_and_spend(twentyfold, perfect):
    responder = Interrupter(perfect, 1, lambda request: Fail(503))
    with StandIn(responder) as model:
        options = [*model_options(model), *ONE_TASK, "--concurrency", "1", "--trials", "2"]
        report = twentyfold.json("run", "shop", *options, status=3)
        assert (report["complete"], report["pass_at_1"], report["error_rate"]) == (True, 0.5, 0.5)
        failed = twentyfold.export("x")[1]
        assert failed["cost_usd"] == 0.12
        assert [s["role"] for s in failed["evidence"]["trace"]["steps"]] == [
            "user",
            "agent",
            "tool",
        ]
        responder.then = None
        assert twentyfold.json("resume", "x", status=3)["outcomes"]["error"] == 1
        retried = twentyfold.json("resume", "x", "--retry-errors")
    assert (retried["outcomes"]["pass"], retried["discarded_attempts"]) == (2, 1)
    assert [v["outcome"] for v in twentyfold.export("x")[1]["verdicts"]] == ["error", "pass"]


def test_a_budget_is_overshot_only_by_calls_in_flight_and_can_be_raised(twentyfold, perfect):
    with StandIn(perfect) as model:
        options = [*model_options(model), *ONE_TASK, "--concurrency", "3", "--budget", "2"]
        paused = twentyfold.json("run", "shop", *options, status=3)
        assert 2 <= paused["cost_usd"]["agent"] + paused["probe_cost_usd"] <= 2 + 3 * 0.12
        requests = len(model.requests)
        assert twentyfold.json("resume", "x", status=3)["trials"] == paused["trials"]
        assert len(model.requests) == requests
        assert twentyfold.json("resume", "x", "--budget", "100")["outcomes"]["pass"] == 20


def test_pressing_ctrl_c_twice_drops_no_slow_wrong_attempt(twentyfold):
    release, slow = threading.Event(), threading.Semaphore(0)
    agent = CoinFlip(lambda: slow.release() or (release.wait() and None))
    with StandIn(agent) as model:
        run = twentyfold.start("run", "shop", *model_options(model), *ONE_TASK, "--concurrency", 4)
        assert all(slow.acquire(timeout=90) for _ in range(4))
        run.send_signal(signal.SIGINT)
        while "Ctrl-C again" not in run.stderr.readline():
            assert run.poll() is None
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 3
        release.set()
        report = twentyfold.json("resume", "x")
    assert (agent.attempts, report["discarded_attempts"]) == (20, 0)
    assert report["outcomes"]["pass"] == agent.right < 20
