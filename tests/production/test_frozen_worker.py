import os
import signal
import subprocess
import sys

from tests.installation import SHOP, wait_until
from tests.production.stack import production_stack

FREEZE = """
import os, signal, threading, time, django
django.setup()
from django.db import transaction
from benchmark.jobs.database_threads import in_database
from benchmark.trials import verdicts

@transaction.atomic
def hold():
    verdicts.lock(1)
    time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGSTOP)

for _ in range(4):
    threading.Thread(target=in_database, args=[hold]).start()
"""


def test_a_worker_frozen_in_a_transaction_holds_the_others_up_once_for_less_than_a_lease(
    twentyfold,
):
    with production_stack(twentyfold) as stack:
        twentyfold("suite", "add", SHOP, "--name", "shop")
        run = twentyfold.start("run", "shop", "--model", "baseline:idle", "--trials", 2)
        wait_until(lambda: stack.sql("SELECT 1 FROM benchmark_campaign"))
        env = twentyfold.env | {"DJANGO_SETTINGS_MODULE": "twentyfold.settings"}
        env["TWENTYFOLD_LEASE_SECONDS"] = "6"
        frozen = subprocess.Popen([sys.executable, "-c", FREEZE], env=env)
        stack.workers.append(frozen)
        frozen.log = os.devnull
        os.waitid(os.P_PID, frozen.pid, os.WSTOPPED)
        # Each transaction that queued for the lock would hold it for another such wait.
        locking = "SELECT 1 FROM pg_stat_activity WHERE xact_start IS NOT NULL AND query LIKE %s"
        assert len(stack.sql(locking, 'SELECT "benchmark_campaign"%FOR UPDATE')) <= 1
        stack.worker()
        assert run.wait(120) == 0
        frozen.send_signal(signal.SIGKILL)
