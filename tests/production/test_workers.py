import json
import os
import shutil
import subprocess
import threading
import urllib.error
import urllib.request
from pathlib import Path

import psycopg
import pytest

from tests.installation import SHOP, fetch, model_options, wait_until
from tests.parts import require
from tests.production.stack import production_stack
from tests.sandbox.test_versions import write
from tests.stand_in import Say, StandIn


@pytest.fixture
def stack(twentyfold):
    with production_stack(twentyfold) as started:
        yield started


def ended(worker):
    lines = [json.loads(line) for line in Path(worker.log).read_text().splitlines()]
    return [line["trial"] for line in lines if line["message"] == "A trial ended"]


def test_only_workers_with_a_suites_packages_share_its_campaign_even_across_networks(
    twentyfold, stack, tmp_path
):
    apart = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-current-user"])]
    works = shutil.which("unshare") and not subprocess.call([*apart, "true"])
    require(works, "network namespaces are not available")
    registered = shutil.copytree(SHOP, tmp_path / "registered")
    packages = {"shop/unused.js": "", "node_modules/left-pad/index.js": ""}
    write(registered, packages)
    twentyfold("suite", "add", registered, "--name", "shop")
    token = twentyfold.json("user", "add", "root", "--role", "admin")["token"]
    stranger = stack.worker("--suite", f"shop={SHOP}")
    size = ["--tasks", "refund", "--trials", 4, "--json"]
    run = twentyfold.start("run", "shop", "--model", "baseline:reference", *size)
    wait_until(lambda: "needs node_modules in" in Path(stranger.log).read_text())
    installed = registered.rename(tmp_path / "installed")

    with twentyfold.site() as url:
        assert "No worker holds the suite" in fetch(f"{url}/campaigns/baseline-reference/")
        # No trial can begin, so the worker that starts first cannot take them all.
        with psycopg.connect(stack.database) as gate:
            gate.execute("LOCK TABLE benchmark_journalrow IN EXCLUSIVE MODE")
            options = ("--suite", f"shop={installed}", "--concurrency", 1)
            holders = [stack.worker(*options, prefix=each) for each in (apart, ())]
            wait_until(lambda: len(stack.sql("SELECT 1 FROM benchmark_claim WHERE taken")) == 2)
        out, err = run.communicate(timeout=240)
        assert json.loads(out)["outcomes"]["pass"] == 4, err
        assert all(map(ended, holders)) and not ended(stranger)

        asked = urllib.request.Request(
            f"{url}/metrics", headers={"Authorization": f"Token {token}"}
        )
        metrics = fetch(asked)
        assert metrics.count("twentyfold_worker_trials{") == 3
        assert json.loads(fetch(f"{url}/readyz"))["redis"]
        stack.stop_redis()
        with pytest.raises(urllib.error.HTTPError, match="503"):
            fetch(f"{url}/readyz")
        assert "ok" in fetch(f"{url}/healthz")


def test_a_worker_needs_no_copy_of_the_folder(twentyfold, stack, tmp_path):
    registered = shutil.copytree(SHOP, tmp_path / "registered")
    twentyfold("suite", "add", registered, "--name", "shop")
    shutil.rmtree(registered)
    run = twentyfold.start("run", "shop", "--model", "baseline:reference", "--trials", 2, "--json")
    worker = stack.worker()
    out, err = run.communicate(timeout=240)
    assert json.loads(out)["outcomes"]["error"] == 0 < json.loads(out)["outcomes"]["pass"], err
    assert ended(worker)
    assert list(Path(worker.log).parent.glob("unpacked/*/shop/tools.py"))


def test_sigterm_lets_trials_in_flight_finish_and_takes_no_more(twentyfold, stack, perfect):
    release, reached = threading.Event(), threading.Event()

    def respond(request):
        if request.is_test:
            return Say("OK", usage=(0, 0, 0))
        if request.results:
            reached.set()
            release.wait()
        return perfect(request)

    twentyfold("suite", "add", SHOP, "--name", "shop")
    with StandIn(respond) as model:
        worker = stack.worker()
        size = ["--tasks", "refund", "--trials", 3, "--concurrency", 1, "--json"]
        run = twentyfold.start("run", "shop", *model_options(model), *size)
        assert reached.wait(90)
        worker.terminate()
        wait_until(lambda: not stack.sql("SELECT 1 FROM benchmark_presence"))
        release.set()
        assert worker.wait(60) == 0 and len(ended(worker)) == 1
        stack.worker()
        out, err = run.communicate(timeout=120)
    report = json.loads(out)
    assert (report["outcomes"]["pass"], report["discarded_attempts"]) == (3, 0)
    # A worker logs JSON, but a command speaks to a person.
    assert "WARNING: Testing openai-chat:" in err
