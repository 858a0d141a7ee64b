"""Locks, and references that require nothing, in real sandboxes."""

import json

import pytest

from sandbox.errors import InputError
from sandbox.formats import FORMATS, load_suite
from sandbox.isolation.backends import choose
from sandbox.isolation.pool import SandboxOptions
from sandbox.soundness.survey import SurveyScope, survey
from tests.sandbox.playing import FINISH, call, copy_of, open_pool, play, replace

# It keeps one connection, and runs any SQL that it is given.
SERVER = """
import os, sqlite3
import psycopg
from sandbox.guest.stdio_server import serve

url = os.environ["DB"]
if "://" in url:
    db = psycopg.connect(url, autocommit=True)
else:
    db = sqlite3.connect(url, isolation_level=None)

def call(name, given):
    db.execute(given["sql"])
    return "ok", False

serve("plain", lambda: [{"name": "write"}, {"name": "look_up"}], call)
"""
UPDATE = "UPDATE t SET n = 2"


def suite(folder, kind="sqlite", calls=(("write", UPDATE),), **task):
    reference = {
        "calls": [{"tool": t, "arguments": {"sql": s}} for t, s in calls],
        "reply": "Done.",
    }
    server = {"command": ["{python}", "server.py"], "env": {"DB": "{database}"}}
    files = {
        "suite.yaml": "format: 2",
        "d/domain.yaml": json.dumps({"server": server, "database": kind}),
        "d/server.py": SERVER,
        "d/policy.md": "Help.",
        "d/schema.sql": "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1);",
        "d/tasks/t.yaml": json.dumps(
            {"request": "Go.", "date": "2026-03-02", "reference": reference, **task}
        ),
    }
    (folder / "d/tasks").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def try_out(folder):
    with open_pool(folder) as pool:
        FORMATS["twentyfold"].try_out(pool)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "lock"), [("sqlite", "BEGIN EXCLUSIVE"), ("postgresql", "BEGIN; LOCK TABLE t")]
)
def test_an_agent_that_leaves_a_lock_open_fails(tmp_path, kind, lock):
    with open_pool(suite(tmp_path, kind)) as pool:
        right = call("write", sql=UPDATE)
        played = play(pool, "d/t", [right, call("write", sql=lock), FINISH])
        assert (played.outcome, "lock" in played.reason) == ("fail", True)
        assert play(pool, "d/t", [right, call("write", sql="BEGIN"), FINISH]).outcome == "pass"


def test_a_reference_whose_writes_fail_softly_is_refused_by_name(tmp_path):
    folder = copy_of("shop", tmp_path)
    tools = folder / "shop/tools.py"
    tools.write_text(
        tools.read_text()
        + "\n\n@tool\ndef refund_order(store: Store, order_id: str, amount: float, note: str):\n"
        + '    """Refund."""\n    return {"ok": False}\n'
    )
    with pytest.raises(
        InputError, match=r"refund.yaml:\d+: the task shop/refund is broken.*no write"
    ):
        try_out(folder)


def test_another_s_write_does_not_hide_a_reference_that_writes_nothing(tmp_path):
    other = {"after": "look_up", "calls": [{"tool": "write", "arguments": {"sql": UPDATE}}]}
    calls = [("look_up", "SELECT 1"), ("write", f"{UPDATE} WHERE id = 7")]
    with pytest.raises(InputError, match="the task d/t is broken"):
        try_out(suite(tmp_path, calls=calls, meanwhile=other))


@pytest.mark.parametrize(
    "calls", [[("look_up", "SELECT 1")], [("write", UPDATE), ("write", "UPDATE t SET n = 1")]]
)
def test_a_true_refusal_and_a_write_that_is_undone_stay(tmp_path, calls):
    with open_pool(suite(tmp_path, calls=calls)) as pool:
        assert play(pool, "d/t", [FINISH]).outcome == "pass"


def findings(folder, warnings=False):
    options = SandboxOptions(clock="2025-01-01")
    return survey(load_suite(folder), choose("auto"), options, SurveyScope(warnings)).findings


def test_in_another_format_such_a_reference_is_a_finding(tmp_path):
    folder = copy_of("tau2", tmp_path)
    write = 'self.data["parcels"][parcel_id]["address"]["town"] = town'
    replace(folder / "src/tau2/domains/retail/environment.py", write, 'return "Not today."')
    [found] = [each for each in findings(folder) if each.kind == "writes_change_nothing"]
    assert (found.task, found.blocking) == ("retail/0", False)
    assert 'redirect answered "Not today."' in found.detail


def test_suite_check_names_the_column_that_varies(tmp_path):
    [found] = findings(suite(tmp_path, calls=[("write", "UPDATE t SET n = random()")]))
    assert found.kind == "nondeterministic"
    assert "t 1 n is" in found.detail
