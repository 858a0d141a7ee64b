import contextlib
import resource
import sys
import threading

import pytest

from tests.installation import Installation, model_options
from tests.postgres import postgres_server
from tests.stand_in import StandIn


def test_backup_restore_and_the_move_give_back_identical_reports(twentyfold, perfect, tmp_path):
    with StandIn(perfect) as model:
        twentyfold("run", "shop", *model_options(model), "--trials", "2", "--name", "x")

    def contents(installation):
        return installation.json("report", "x"), installation.export("x")

    original, backup = contents(twentyfold), tmp_path / "backup.gz"
    with postgres_server() as database:
        twentyfold("database", "move", database)
        assert "in use" in twentyfold.refusal("database", "move", database)
        twentyfold.env["DATABASE_URL"] = database
        assert contents(twentyfold) == original
        # New rows must not collide with the ids that came along.
        twentyfold("run", "shop", "--model", "baseline:idle", "--trials", "1")
        twentyfold("database", "backup", backup)
    torn = tmp_path / "torn.gz"
    torn.write_bytes(backup.read_bytes()[:-200])
    with contextlib.closing(Installation(tmp_path / "restored")) as restored:
        assert "torn" in restored.refusal("database", "restore", torn)
        restored("database", "restore", backup)
        assert contents(restored) == original


def test_a_full_disk_pauses_the_campaign_and_it_resumes_later(twentyfold):
    twentyfold.env["TWENTYFOLD_MIN_FREE_MB"] = str(10**9)
    run = ["run", "shop", "--model", "baseline:idle", "--trials", "2", "--name", "x"]
    assert "disk is nearly full" in twentyfold(*run, status=3).stderr
    del twentyfold.env["TWENTYFOLD_MIN_FREE_MB"]
    assert twentyfold.json("resume", "x")["complete"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_writes_that_start_to_fail_stop_the_campaign_and_it_resumes_later(twentyfold, perfect):
    def fill_the_disk():
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (0, 0))
        full.set()

    def respond(request):
        if request.results and not request.is_test and not full.is_set():
            all_under_way.wait()
        return perfect(request)

    full, all_under_way = threading.Event(), threading.Barrier(3, fill_the_disk, 90)
    with StandIn(respond) as model:
        size = ["--tasks", "refund", "--trials", "3", "--name", "x"]
        run = twentyfold.start("run", "shop", *model_options(model), *size)
        _, err = run.communicate(timeout=90)
        assert run.returncode == 3 and "twentyfold resume" in err and "Traceback" not in err, err
        outcomes = twentyfold.json("resume", "x")["outcomes"]
    assert outcomes == {"pass": 3, "fail": 0, "error": 0, "pending": 0}
