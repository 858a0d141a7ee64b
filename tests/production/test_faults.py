"""One campaign on three workers, while everything that can die does. FAULT_TRIALS sets its size."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.installation import SHOP, model_options, wait_until
from tests.production.stack import production_stack
from tests.stand_in import Say, StandIn

TRIALS = int(os.environ.get("FAULT_TRIALS", 60))
SEND_AGAIN = """
import sys, django
django.setup()
from benchmark.jobs import celery
from benchmark.models import Claim
newest, queue = Claim.objects.latest("id").pk, celery.queue_of(None)
for id in 2 * [*range(newest - 60, newest + 1)]:
    celery.shared.send_task("twentyfold.part", [id], queue=queue)
"""


class Metered:
    """Right on `refund` and wrong on `refuse`, so that every verdict is known beforehand."""

    def __init__(self, perfect):
        self.perfect, self.replies, self.lock = perfect, 0, threading.Lock()
        self.requests, self.flowing = 0, threading.Semaphore(0)

    def __call__(self, request):
        if request.is_test:
            return Say("OK")
        with self.lock:
            self.requests += 1
        self.flowing.acquire()
        with self.lock:
            self.replies += 1
        return Say("<DONE>") if "A-3" in request.messages[0][1] else self.perfect(request)


def test_every_trial_counts_once_whatever_dies(twentyfold, perfect):
    responder = Metered(perfect)
    twentyfold.env["TWENTYFOLD_LEASE_SECONDS"] = "30"
    with production_stack(twentyfold) as stack, StandIn(responder, record=False) as model:
        twentyfold("suite", "add", SHOP, "--name", "shop")
        killed, frozen = (stack.worker("--concurrency", 4) for _ in range(2))
        size = ["--trials", TRIALS // 2, "--concurrency", 12, "--name", "x", "--json"]
        run = twentyfold.start("run", "shop", *model_options(model), *size)

        def advance():
            """Let a sixth of the calls through, and stop with every worker holding trials."""
            target = responder.replies + TRIALS // 3
            responder.flowing.release(TRIALS // 3)
            wait_until(lambda: responder.replies >= target or run.poll() is not None, 120 + TRIALS)
            assert run.returncode is None, run.communicate()[1]

        def recovered():
            stack.end_leases(held)
            return not stack.sql(f"SELECT 1 FROM benchmark_claim WHERE {held}")

        wait_until(lambda: responder.requests == 8)
        # Each gets as far as its next call, so that the workers die with steps in their journals.
        responder.flowing.release(8)
        wait_until(lambda: responder.requests == 16)
        taken = [id for (id,) in stack.sql("SELECT id FROM benchmark_claim WHERE taken")]
        assert len(taken) == 8
        held = f"id = ANY(ARRAY{taken})"
        killed.kill()
        frozen.send_signal(signal.SIGSTOP)
        steady = stack.worker("--concurrency", 4)
        advance()
        wait_until(recovered)
        frozen.send_signal(signal.SIGCONT)
        advance()
        stack.restart_redis()
        # Their messages are lost.
        stack.end_leases("NOT taken")
        advance()
        stack.database.restart()
        advance()
        env = twentyfold.env | {"DJANGO_SETTINGS_MODULE": "twentyfold.settings"}
        subprocess.run([sys.executable, "-c", SEND_AGAIN], env=env, check=True)
        responder.flowing.release(10**6)
        out, err = run.communicate(timeout=120 + TRIALS)
        assert run.returncode == 0, err + Path(steady.log).read_text()[-3000:]

        report, half = json.loads(out), TRIALS // 2
        assert report["outcomes"] == {"pass": half, "fail": half, "error": 0, "pending": 0}
        assert (report["dependable_tasks"], report["discarded_attempts"]) == (1, 0)
        # A trial takes two replies on average. Only the eight calls in flight were made again.
        assert responder.replies <= 2 * TRIALS + 8
        verdicts = stack.sql("SELECT count(*), count(DISTINCT trial_id) FROM benchmark_verdict")
        assert verdicts == [(TRIALS, TRIALS)]
        [(recorded, spend)] = stack.sql(
            "SELECT count(*), sum(cost) FROM benchmark_spend WHERE role = 'agent'"
        )
        # Only the replies that were on their way to the killed worker reached nobody.
        assert responder.replies - 4 <= recorded <= responder.replies
        assert report["cost_usd"]["agent"] == pytest.approx(spend) == pytest.approx(0.12 * recorded)
        print(f"{report['discarded_attempts']} discarded; {recorded} of {responder.replies} billed")
