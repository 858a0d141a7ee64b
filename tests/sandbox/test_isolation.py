import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sandbox.errors import InputError
from sandbox.isolation.backends import bubblewrap_obstacle, choose, landlock_obstacle
from sandbox.isolation.connection import Connection
from sandbox.isolation.pool import SandboxOptions
from sandbox.trace import Call
from tests.docker_engine import docker_engine
from tests.installation import wait_until
from tests.parts import require
from tests.sandbox.playing import FINISH, REFUND, append, call, copy_of, open_pool, play

RUN = '''
memory = []

@tool
def run(store: Store, code: str) -> object:
    """Evaluate an expression."""
    import os, pathlib, socket, subprocess, sys, time
    return eval(code, globals() | locals())
'''
WORKER = """
import pathlib, sys
from tests.sandbox.test_isolation import open_pool, run, sandbox

with open_pool(pathlib.Path(sys.argv[1]), sys.argv[2]) as pool, sandbox(pool) as box:
    run(box, "subprocess.Popen(['sleep', '60']).pid")
    print(run(box, "os.getcwd()"), flush=True)
    run(box, "time.sleep(60)")
"""
WARM = ("process", "bubblewrap", "landlock", "docker")
OWN_ROOT = ("docker-per-trial", "bubblewrap", "docker")
CONFINED = (*OWN_ROOT, "landlock")


@pytest.fixture(scope="module")
def engine():
    with docker_engine() as client:
        yield client


@pytest.fixture(scope="module", params=[*WARM, "docker-per-trial"])
def isolation(request):
    if request.param == "bubblewrap":
        require(not bubblewrap_obstacle(), bubblewrap_obstacle())
    if request.param == "landlock":
        require(not landlock_obstacle(), landlock_obstacle())
    if request.param.startswith("docker"):
        request.getfixturevalue("engine")
    return request.param


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = copy_of("shop", tmp_path_factory.mktemp("isolation"))
    append(folder / "shop/tools.py", RUN)
    return folder


@pytest.fixture(scope="module")
def pool(files, isolation):
    with open_pool(files, isolation) as pool:
        yield pool


def sandbox(pool):
    return pool.open(pool.suite.tasks["shop/refund"])


def run(box, code):
    return json.loads(box.call(Call(name="run", arguments=json.dumps({"code": code}))).text)


def test_no_row_variable_or_file_passes_from_one_trial_to_another(pool):
    look = "[len(store.find('orders')), memory, os.listdir(), os.listdir(os.environ['TMPDIR'])]"
    with sandbox(pool) as first:
        run(first, "store.delete('orders', 'A-1'), memory.append(1), pathlib.Path('x').touch()")
        assert run(first, look) == [1, [1], ["x"], ["x"]]
        with sandbox(pool) as beside:
            assert run(beside, look) == [2, [], [], []]
    with sandbox(pool) as after:
        assert run(after, look) == [2, [], [], []]


@pytest.mark.parametrize("isolation", WARM, indirect=True)
def test_trials_run_side_by_side(pool):
    def outcome(_):
        return play(pool, "shop/refund", [REFUND, FINISH]).outcome

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(outcome, range(8))) == ["pass"] * 8


def test_the_workers_environment_stays_outside(files, isolation, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-do-not-leak")
    with open_pool(files, isolation) as pool, sandbox(pool) as box:
        assert "sk-do-not-leak" not in str(run(box, "dict(os.environ)"))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("os._exit(1)", "exited during run"),
        ("'x' * 5_000_000", "more than the limit"),
        ("[os.write(sys.stdin.fileno(), b'a\\n' * 10**5 + b'x' * 10**7)]", "more than the limit"),
    ],
    ids=["crash", "huge result", "flood"],
)
def test_a_server_that_breaks_costs_one_trial_an_error(pool, code, cause):
    broken = play(pool, "shop/refund", [call("run", code=code), FINISH])
    assert broken.outcome == "error" and cause in broken.reason
    assert play(pool, "shop/refund", [REFUND, FINISH]).outcome == "pass"


def hurry_only_run(patch, begun=lambda calls: True):
    """A short limit is for the call that hangs, and not for the work that comes before it."""
    read, hung = Connection._read_line, set()

    def read_line(connection, subject, deadline, *limits):
        if subject == "run":
            hung.add(connection)
            wait_until(lambda: begun(len(hung)))
        return read(connection, subject, deadline + 90 * (connection not in hung), *limits)

    patch.setattr(Connection, "_read_line", read_line)


def test_a_server_that_hangs_costs_one_trial_an_error(pool, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_options", SandboxOptions(call_seconds=0.2))
        hurry_only_run(patch)
        stuck = play(pool, "shop/refund", [call("run", code="time.sleep(60)"), FINISH])
    assert (stuck.outcome, stuck.reason) == ("error", "run did not answer within 0.2 s")
    assert play(pool, "shop/refund", [REFUND, FINISH]).outcome == "pass"


@pytest.mark.parametrize("isolation", WARM, indirect=True)
def test_noise_on_stdout_and_stderr_does_no_harm(pool):
    with sandbox(pool) as box:
        assert run(box, "[print('x' * 10**6), os.write(1, b'hello\\n')]") == [None, 6]


def test_memory_is_limited(pool):
    require(sys.platform == "linux", "only Linux enforces the limit")
    with sandbox(pool) as box:
        assert "MemoryError" in run(box, "len(bytes(3 * 2**30))")["error"]


def test_a_call_that_writes_and_then_stalls_is_an_error_and_is_sent_once_to_each_of_two_sandboxes(
    files, tmp_path, monkeypatch
):
    (log := tmp_path / "log").touch()
    hurry_only_run(monkeypatch, lambda calls: len(log.read_text()) >= calls)
    stall = call("run", code=f"open({str(log)!r}, 'ab', 0).write(b'x'), time.sleep(60)")
    with open_pool(files, call_seconds=0.2) as pool:
        trial = play(pool, "shop/refund", [stall, FINISH])
    assert (trial.outcome, trial.reason) == ("error", "run did not answer within 0.2 s")
    assert (log.read_text(), len(trial.agent.requests)) == ("xx", 1)


def test_a_template_that_dies_is_replaced(files):
    with open_pool(files) as pool:
        with sandbox(pool) as box:
            os.kill(run(box, "os.getppid()"), signal.SIGKILL)
        assert play(pool, "shop/refund", [REFUND, FINISH]).outcome == "pass"


@pytest.mark.parametrize(
    "on_import",
    [
        "import threading; beat = threading.Timer(60, int); beat.daemon = True; beat.start()\n"
        "ready = beat.is_alive",
        "import os; open('cache', 'x').close(); ready = lambda: os.path.exists('cache')",
    ],
    ids=["a thread", "a file"],
)
@pytest.mark.parametrize("isolation", WARM, indirect=True)
def test_a_server_that_cannot_be_forked_warm_is_imported_per_trial(
    shop_files, isolation, on_import
):
    append(shop_files / "shop/tools.py", f"{RUN}\n{on_import}\n")
    with open_pool(shop_files, isolation) as pool:
        for _ in range(2):
            with sandbox(pool) as box:
                assert run(box, "ready()") is True


def living():
    """The parent of each running process, by its id."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def test_nothing_outlives_a_worker_that_is_killed(files, isolation, request):
    def containers():
        if not isolation.startswith("docker"):
            return []
        owner = f"/{worker.pid}/"
        listed = request.getfixturevalue("engine").api.containers(all=True)
        return [each["Id"] for each in listed if owner in each["Labels"]["twentyfold.worker"]]

    command = [sys.executable, "-c", WORKER, files, isolation]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as worker:
        try:
            scratch = Path(worker.stdout.readline().decode().strip())
            parents, family = living(), [worker.pid]
            for container in containers():
                details = request.getfixturevalue("engine").api.inspect_container(container)
                family.append(details["State"]["Pid"])
            for member in family:
                family += [pid for pid, parent in parents.items() if parent == member]
        finally:
            worker.kill()
    assert len(family) >= 4
    deadline = time.monotonic() + 30
    while (living().keys() & family or containers()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not living().keys() & family
    assert not containers()
    assert not scratch.parent.exists()


@pytest.mark.parametrize("isolation", OWN_ROOT, indirect=True)
def test_a_tool_reaches_neither_the_network_nor_our_files(shop_files, tmp_path, isolation):
    append(shop_files / "shop/tools.py", RUN)
    (home := shop_files / "shop/.home").mkdir()
    secrets = [tmp_path / "key", home / "database"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        open_pool(shop_files, isolation, hidden=(str(home),)) as pool,
        sandbox(pool) as box,
    ):
        assert "Refused" in run(box, f"socket.create_connection({listener.getsockname()})")["error"]
        for secret in secrets:
            secret.touch()
            assert run(box, f"os.path.exists({str(secret)!r})") is False
        for folder in ("/", shop_files, home):
            assert "Read-only" in run(box, f"open('{folder}/new', 'w')")["error"]
        status = run(box, "open('/proc/self/status').read().split()")
    user, capabilities, sealed = (
        status[status.index(field) + 1] for field in ("Uid:", "CapEff:", "NoNewPrivs:")
    )
    assert user != "0" and (int(capabilities, 16), sealed) == (0, "1")


@pytest.mark.parametrize("isolation", CONFINED, indirect=True)
def test_no_file_passes_between_trials_outside_their_working_folders(files, isolation):
    with open_pool(files, isolation) as pool, sandbox(pool) as first, sandbox(pool) as beside:
        for folder in (run(first, "os.getcwd()"), "/scratch", "/tmp", "/dev/shm"):
            run(first, f"pathlib.Path('{folder}/note').write_text('hello')")
            assert "error" in run(beside, f"open('{folder}/note').read()")


def test_an_unknown_backend_is_refused():
    with pytest.raises(InputError, match="choose from auto, process, bubblewrap"):
        choose("chroot")
