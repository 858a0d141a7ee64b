"""A suite's code runs as it would by itself: its own imports, its own prints, its own hints."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from sandbox.errors import SandboxError
from sandbox.isolation.backends import bubblewrap_obstacle
from sandbox.search.typesense import Search, Typesense
from sandbox.suites.task import ReferenceCall
from tests.installation import ROOT, SHOP
from tests.parts import require
from tests.sandbox.playing import append, copy_of, open_pool, replace
from tests.sandbox.test_repeatable import OURS, first_task, run

HINTS = '''
import subprocess, sandbox
from twentyfold.tools import Store, tool

@tool(read_only=True)
def tally(store: Store) -> int:
    """Named like no look-up."""

@tool(read_only=False)
def get_ticket(store: Store) -> int:
    """Named like a look-up."""
'''
# `send` answers in one of the ways that servers do.
SERVER = """
import json, os, subprocess, sys, sandbox

def answer(request):
    if request["method"] == "tools/list":
        return {"tools": [{"name": "run", "annotations": {"readOnlyHint": True}}]}
    code = request["params"].get("arguments", {}).get("code", "0")
    return {"content": [{"type": "text", "text": json.dumps(eval(code))}]}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            send(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": answer(request)}))
"""
BUFFER = "send = lambda line: (sys.stdout.buffer.write(line.encode() + b'\\n'), sys.stdout.flush())"
PRINT = "send = lambda line: print(line, flush=True)"
DESCRIPTOR = "send = lambda line: os.write(1, line.encode() + b'\\n')"
THEIRS = "[sandbox.OWNER, __import__('accounts').OWNER, __import__('benchmark.x').x.OWNER]"
# More than a result may hold, so it fails the call if it reaches the protocol.
LOUD_CHILD = "subprocess.call(['head', '-c', '5000000', '/dev/zero'])"
LOUD_PRINT = "print('x' * 5_000_000, end='', flush=True)"


def add_packages(folder, text="OWNER = 'theirs'"):
    for name in ("sandbox.py", "accounts/__init__.py", "benchmark/x.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def ours(tmp_path_factory, isolation):
    folder = copy_of("shop", tmp_path_factory.mktemp("code"))
    append(folder / "shop/tools.py", HINTS + OURS)
    add_packages(folder)
    with open_pool(folder, isolation) as pool, pool.open(first_task(pool)) as box:
        yield box


def test_a_suite_imports_its_own_packages_where_ours_have_the_same_names(ours):
    assert run(ours, THEIRS) == ["theirs"] * 3
    assert run(ours, "store.search('refund'), len(store.find('orders'))") == [[], 2]


def test_what_a_tool_or_its_child_prints_stays_out_of_the_protocol(ours):
    assert run(ours, "subprocess.call(['printf', 'done'])") == 0
    assert run(ours, "subprocess.call(['cat'])") == 0
    assert run(ours, f"{LOUD_CHILD}, {LOUD_PRINT}") == [0, None]


def test_a_tool_says_whether_it_only_reads(ours):
    declared = {tool.name: tool.read_only for tool in ours.tools}
    assert (declared["tally"], declared["get_ticket"], declared["run"]) == (True, False, None)


def test_a_hint_that_is_no_truth_value_is_refused_with_its_line(shop_files):
    append(shop_files / "shop/tools.py", "tool(read_only='no')")
    with (
        open_pool(shop_files) as pool,
        pytest.raises(SandboxError, match=r"tools.py:\d+: TypeError: write @tool"),
        pool.open(first_task(pool)),
    ):
        pass


@pytest.mark.parametrize(
    ("send", "noise"),
    [(BUFFER, f"{LOUD_CHILD}, {LOUD_PRINT}"), (PRINT, LOUD_CHILD), (DESCRIPTOR, "0")],
    ids=["buffer", "print", "descriptor"],
)
def test_a_foreign_server_keeps_its_packages_its_answers_and_its_hints(foreign_files, send, noise):
    (foreign_files / "servers/library_server.py").write_text(send + SERVER)
    scenario = "world_state: {library: {}}\ntools: [{name: run}]"
    (foreign_files / "dataset/scenario/library.yaml").write_text(scenario)
    add_packages(foreign_files / "servers")
    with open_pool(foreign_files, "auto") as pool, pool.open(first_task(pool)) as box:
        assert run(box, THEIRS) == ["theirs"] * 3
        assert box.catalogue["run"][0].read_only is True
        assert run(box, f"({noise}) and 1 or 1") == 1
        for stray in ("done", '{"id": 1}', '{"id": "'):
            assert run(box, f"subprocess.call(['printf', {stray!r}])") == 0
            assert run(box, f"print({stray!r}, end='', flush=True)") is None


def test_what_tools_import_needs_nothing_else_of_ours():
    code = "import sys, twentyfold.tools; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"sandbox", "django", "benchmark", "accounts"} & set(loaded)


def test_a_trial_runs_from_a_folder_with_our_names_through_a_relative_interpreter(tmp_path):
    require(not bubblewrap_obstacle(), bubblewrap_obstacle())
    (work := tmp_path / "work").mkdir()
    add_packages(work, "raise SystemExit('theirs was imported')")
    (tmp_path / "env").symlink_to(sys.prefix)
    python = Path("../env", Path(sys.executable).relative_to(sys.prefix))
    command = [
        python,
        "-m",
        "twentyfold",
        "try",
        SHOP,
        "shop/refund",
        "--model",
        "baseline:reference",
    ]
    done = subprocess.run(
        [*command, "--isolation", "bubblewrap"],
        cwd=work,
        env={**os.environ, "PYTHONPATH": f"{work}:{ROOT}", "TWENTYFOLD_HOME": str(tmp_path / "h")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "pass" in done.stdout.lower()


def test_a_resumed_trial_replaces_the_collection_that_a_killed_one_left():
    collections = {"rules": ["left behind"]}

    class Collections(BaseHTTPRequestHandler):
        def do_POST(self):
            name = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["name"]
            self.send_response_only(409 if name in collections else 201)
            collections.setdefault(name, [])
            self.end_headers()

        def do_DELETE(self):
            del collections[self.path.rpartition("/")[2]]
            self.send_response_only(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collections) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        upstream = Typesense(f"http://127.0.0.1:{server.server_port}")
        create = ("POST", "/collections", b'{"name": "rules"}')
        assert Search(upstream).answer(*create)[0] == 409
        resumed = Search(upstream, repeatable=True)
        assert (resumed.answer(*create)[0], collections) == (201, {"rules": []})
        assert resumed.answer(*create)[0] == 409
        resumed.close()
        server.shutdown()
    assert not collections


def test_a_suite_copied_from_release_1_finds_the_store_where_it_was(shop_files):
    replace(shop_files / "shop/tools.py", "twentyfold.tools", "sandbox.guest.store")
    with open_pool(shop_files) as pool, pool.open(first_task(pool)) as box:
        assert "refund_order" in box.catalogue


def test_a_trigger_that_rolls_back_tells_the_agent_why(shop_files):
    refuse = "SELECT RAISE(ROLLBACK, 'over the limit') WHERE NEW.amount > 100"
    append(
        shop_files / "shop/schema.sql",
        f"CREATE TRIGGER t BEFORE INSERT ON refunds BEGIN {refuse}; END;",
    )
    with open_pool(shop_files) as pool, pool.open(pool.suite.tasks["shop/refund"]) as box:
        refused, made = (
            box.call(ReferenceCall("refund_order", {"order_id": "A-1", "amount": each}).as_call())
            for each in (101, 33)
        )
    assert json.loads(refused.text) == {"error": "over the limit"} and not made.failed
