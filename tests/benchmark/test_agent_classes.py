"""A team's own class, run from the team's own folder."""

import json
import signal
import socket
import subprocess
import sys
import textwrap

import psutil
import pytest

from tests.installation import ROOT, wait_until
from tests.sandbox.test_named_servers import is_running
from tests.stand_in import StandIn

# The classes here are scripts, and call no model.
REFUND = "self.session.call_tool('refund_order', {'order_id': 'A-1', 'amount': 33})"
INIT = """
class Mine:
    def __init__(self, session):
        self.session = session
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, and a way to write a module into it."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)

    def write(name, text):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))

    write.folder = folder
    return write


@pytest.fixture
def twentyfold(twentyfold, perfect):
    with StandIn(perfect) as helper:
        model = ["--model", "openai-chat:test", "--base-url", helper.url, "--price", "1,1"]
        twentyfold.run = ["run", "shop", *model, "--tasks", "refund", "--name", "x"]
        twentyfold.model = model
        yield twentyfold


def test_a_module_in_the_working_folder_is_imported_once_with_its_own_packages(twentyfold, project):
    for name in ("accounts/__init__.py", "benchmark/__init__.py", "sandbox.py", "pkg/__init__.py"):
        project(name, "THEIRS = True")
    project(
        "pkg/agent.py",
        f"""
        import asyncio, socket, sys
        import accounts, benchmark, sandbox
        from twentyfold.agents import Session

        assert accounts.THEIRS and benchmark.THEIRS and sandbox.THEIRS
        assert "django" not in sys.modules
        port = socket.create_server(("127.0.0.1", 0))
        print("imported", file=open("log", "a"))
        print("a stray line")
        everyone = asyncio.Barrier(3)

        class Mine:
            def __init__(self, session: Session):
                self.session = session

            async def reply(self, message):
                await everyone.wait()
                {REFUND}
                self.session.record_usage(1_000_000, 0)
                return "Refunded. <DONE>"

            def close(self):
                self.session.record_usage(0, 1_000_000)
                print("closed", file=open("log", "a"))
        """,
    )
    report = twentyfold.json(*twentyfold.run, "--trials", 3, "--harness", "pkg.agent:Mine")
    assert (report["outcomes"]["pass"], report["cost_usd"]["agent"]) == (3, 6)
    assert (project.folder / "log").read_text().split() == ["imported"] + ["closed"] * 3


def test_a_class_runs_in_its_own_environment_and_its_traceback_is_shown(
    twentyfold, project, tmp_path
):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "only_theirs.py").write_text("def plan():\n    return {}['secret_step']\n")
    reply = "    def reply(self, message):\n        only_theirs.plan()\n"
    project("agent.py", f"import only_theirs, twentyfold.agents\n{INIT}{reply}")
    trying = ["try", "shop", "refund", *twentyfold.model, "--harness", "agent.py:Mine"]
    process = twentyfold.start(*trying)
    assert "No module named 'only_theirs'" in process.communicate()[1] and process.returncode == 2
    process = twentyfold.start(*trying, "--agent-python", "../env/bin/python")
    out, err = process.communicate()
    assert process.returncode == 3 and "KeyError: 'secret_step' (at only_theirs.py:2" in out
    assert 'agent.py", line 7, in reply' in err and "hosts/agent.py" not in err


def test_a_class_finishes_its_trial_on_a_pause_and_is_drawn_again_after_a_kill(twentyfold, project):
    reply = f"""
    def reply(self, message):
        {REFUND}
        print(file=open("waiting", "a"))
        while not os.path.exists("go"):
            time.sleep(0.02)
        self.session.call_tool("get_order", {{"order_id": "A-1"}})
        return "Refunded. <DONE>"
"""
    project("agent.py", f"import os, time\n{INIT}{reply}")
    waiting, go = project.folder / "waiting", project.folder / "go"
    size = ["--trials", 3, "--concurrency", 1, "--json"]
    run = twentyfold.start(*twentyfold.run, *size, "--harness", "agent.py:Mine")
    wait_until(waiting.exists)
    run.send_signal(signal.SIGINT)
    wait_until(lambda: twentyfold.json("report", "x", status=3)["status"] == "paused")
    go.touch()
    assert json.loads(run.communicate(timeout=90)[0])["outcomes"]["pass"] == 1

    waiting.unlink()
    go.unlink()
    run = twentyfold.start("resume", "x")
    wait_until(waiting.exists)
    run.kill()
    run.communicate(timeout=90)
    go.touch()
    report = twentyfold.json("resume", "x")
    assert [report["outcomes"][name] for name in ("pass", "error")] == [3, 0]
    assert report["redrawn_attempts"] == 1


def test_a_class_that_kills_its_process_harms_no_later_trial(twentyfold, project):
    reply = f"""
    def reply(self, message):
        if not os.path.exists("crashed"):
            open("crashed", "w")
            os._exit(1)
        {REFUND}
        return "Refunded. <DONE>"
"""
    project("agent.py", f"import os\n{INIT}{reply}")
    options = ["--trials", 2, "--concurrency", 1, "--agent-seconds", 600]
    twentyfold(*twentyfold.run, *options, "--harness", "agent.py:Mine", status=3)
    crashed, last = twentyfold.export("x")
    assert (crashed["outcome"], last["outcome"]) == ("error", "pass")
    assert "its process ended" in crashed["reason"]
    assert crashed["conditions"]["limits"]["agent_seconds"] == 600


SHIPPED = """
import json, os, subprocess, time
from urllib.request import Request, urlopen

API = os.environ.get("SHOP_URL", "http://127.0.0.1:%d")

class Mine:
    def __init__(self, session):
        self.api = API if os.environ.get("USE") != "session" else session.backend_url

    def reply(self, message):
        headers = {"Content-Type": "application/json", "X-Key": os.environ.get("SHOP_KEY", "")}
        try:
            urlopen(Request(f"{self.api}/orders/7/refund", b'{"amount": 44}', headers))
        except OSError:
            return "The shop is down. <DONE>"
        helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
        print(helper.pid, os.getpid(), headers["X-Key"], file=open("seen", "a"), flush=True)
        while not os.path.exists("go"):
            time.sleep(0.05)
        return "Refunded. <DONE>"
"""


@pytest.fixture
def shipped(twentyfold, project):
    """The command that runs an agent whose own shop, a server of the test's, is never reached."""
    twentyfold("suite", "add", ROOT / "tests/example_suites/backends", "--name", "api")
    with socket.create_server(("127.0.0.1", 0)) as production:
        project("agent.py", SHIPPED % production.getsockname()[1])
        yield ["run", "api", *twentyfold.model, "--name", "x", "--harness", "agent.py:Mine"]
        production.setblocking(False)
        with pytest.raises(BlockingIOError):
            production.accept()


def test_with_no_options_an_agent_is_kept_from_production_and_the_user_is_told(twentyfold, shipped):
    done = twentyfold(*shipped, "--trials", 1)
    [trial] = twentyfold.export("x")
    for shown in (done.stderr, trial["reason"]):
        assert "kept from 127.0.0.1:" in shown and "--agent-env NAME={backend}" in shown


@pytest.mark.parametrize("variable", ["SHOP_URL={backend}", "USE=session"])
def test_a_kill_leaves_no_process_and_resume_has_the_sealed_variables(
    twentyfold, project, shipped, variable
):
    secret, seen = "key-of-the-shop", project.folder / "seen"
    variables = ["--agent-env", variable, "--agent-env", f"SHOP_KEY={secret}"]
    run = twentyfold.start(*shipped, *variables, "--trials", 2)
    wait_until(lambda: seen.exists() and len(seen.read_text().splitlines()) == 2)
    started = psutil.Process(run.pid).children(recursive=True)
    named = {int(each) for each in seen.read_text().split() if each != secret}
    assert named <= {each.pid for each in started}
    run.kill()
    printed = "".join(run.communicate(timeout=90))
    wait_until(lambda: not any(map(is_running, started)))

    (project.folder / "go").touch()
    assert "another agent" in twentyfold.refusal("resume", "x", "--agent-env", "MOOD=glad")
    done = twentyfold("resume", "x", "--json")
    assert json.loads(done.stdout)["outcomes"]["pass"] == 2
    assert seen.read_text().split().count(secret) == 4
    exported = json.dumps(twentyfold.export("x"))
    assert "[SHOP_KEY]" in exported and secret not in printed + done.stderr + exported
    files = (each for each in twentyfold.home.rglob("*") if each.is_file())
    assert not any(secret.encode() in each.read_bytes() for each in files)
