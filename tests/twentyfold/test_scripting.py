import os
import signal
import subprocess
import sys
import threading

import pytest

import twentyfold as package
from tests.installation import ROOT
from tests.stand_in import StandIn


@pytest.fixture
def home(twentyfold, monkeypatch):
    monkeypatch.setenv("TWENTYFOLD_HOME", str(twentyfold.home))
    return twentyfold


def test_the_public_modules_import_only_the_standard_library():
    script = (
        "import sys, twentyfold.tools, twentyfold.agents\n"
        "from twentyfold import run, report, CampaignSummary, FailingTask\n"
        "print(*{name.split('.')[0] for name in sys.modules} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, text=True)
    assert set(loaded.split()) == {"twentyfold", "__main__"}


@pytest.mark.slow
def test_a_script_gets_typed_results_and_bad_input_as_an_exception(home, tmp_path):
    ran = package.run("shop", model="baseline:idle", tasks=["refund"], trials=2, budget=None)
    assert (ran.complete, ran.tasks, ran.pass_at_1, ran.pass_hat_n) == (True, 1, 0, 0)
    assert [(each.trials, each.failed) for each in ran.failing_tasks] == [(2, 2)]
    assert package.report(ran, html=tmp_path / "report.html") == ran
    assert "scripted baseline" in (tmp_path / "report.html").read_text()
    with pytest.raises(ValueError, match="^there is no campaign '-x'; there are: "):
        package.report("-x")
    with pytest.raises(ValueError, match="^argument --trials: '0' is not a whole number"):
        package.run("shop", model="baseline:idle", trials=0)


@pytest.mark.slow
def test_ctrl_c_in_a_script_pauses_the_campaign(home, perfect):
    replies, once = [], threading.Lock()

    def interrupting(*request):
        replies.append(request)
        if len(replies) > 4 and once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
            home.wait_for_pause()
        return perfect(*request)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with StandIn(interrupting) as model, pytest.raises(KeyboardInterrupt):
            package.run(
                "shop", model="openai-chat:test", base_url=model.url, name="x", concurrency=1
            )
    finally:
        signal.signal(signal.SIGINT, usual)
    report = home.json("report", "x", status=3)
    assert (report["status"], report["discarded_attempts"]) == ("paused", 0)
