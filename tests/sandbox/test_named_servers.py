"""A domain that names its own MCP server, on SQLite and on PostgreSQL."""

import contextlib
import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import psycopg
import pytest

from sandbox.episode.episode import Episode
from sandbox.episode.journal import Journal
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import InputError, SandboxError
from sandbox.isolation.postgres import janitor, sql_text
from sandbox.trace import Call, Step
from tests.docker_engine import docker_engine
from tests.parts import require
from tests.sandbox.playing import copy_of, open_pool, replace

pytestmark = pytest.mark.slow

VISITS, LOCKERS = "clinic/two_visits", "lockers/two_lockers"
# A server with no library, so that its template starts at once. It runs any SQL that it is given.
PLAIN_SERVER = """
import json, os, sys
import psycopg
from sandbox.guest.stdio_server import serve

def call(name, given):
    try:
        with psycopg.connect(os.environ["DATABASE_URL"], **given.get("login", {})) as db:
            found = db.execute(given["sql"])
            return json.dumps(found.description and found.fetchall(), default=str), False
    except psycopg.Error as error:
        return str(error), True

serve("plain", lambda: [{"name": "sql"}, {"name": "__reserved__geteffects"}], call)
"""
NODE_SERVER = """
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  const drawn = params?.name && randomUUID();
  const text = JSON.stringify([new Date(), existsSync(process.env.LOCKERS_DB), drawn]);
  const result = { tools: [{ name: "look" }], content: [{ type: "text", text }] };
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
"""


def call(name, **arguments):
    return Call(name=name, arguments=json.dumps(arguments))


def reference(pool, task):
    return [each.as_call() for each in pool.suite.tasks[task].reference]


def play(pool, task, calls, journal=None):
    with Episode(pool.suite.tasks[task], EpisodeRules(), journal=journal).open(pool) as episode:
        for each in calls:
            assert not (result := episode.call(each)[0]).failed, result.text
        episode.act(Step(role="agent", text="That is done. <DONE>"))
        return episode.examine()


@contextlib.contextmanager
def janitor_server():
    """A server for an operator to name, and a connection to it as its superuser."""
    require(janitor.programs(), "PostgreSQL is not installed")
    command = [sys.executable, "-m", janitor.__name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), b'{"url": ""}\n')
        url = json.loads(process.stdout.readline())["url"]
        with psycopg.connect(url, autocommit=True) as admin:
            admin.execute("CREATE ROLE operator LOGIN CREATEDB CREATEROLE PASSWORD 'p'")
            yield psycopg.conninfo.make_conninfo(url, user="operator", password="p"), admin


@pytest.fixture(scope="module")
def operators():
    with janitor_server() as server:
        yield server


@pytest.fixture
def admin(operators, monkeypatch):
    monkeypatch.setenv(janitor.SETTING, operators[0])
    return operators[1]


def left_on(admin):
    names = "SELECT datname FROM pg_database UNION ALL SELECT rolname FROM pg_roles"
    return [name for (name,) in admin.execute(names) if name.startswith(janitor.PREFIX)]


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    require(janitor.programs(), "PostgreSQL is not installed")
    with open_pool(copy_of("own_servers", tmp_path_factory.mktemp("own")), "auto") as pool:
        yield pool


@pytest.fixture
def plain(tmp_path):
    folder = copy_of("own_servers", tmp_path)
    (folder / "clinic/server.py").write_text(PLAIN_SERVER)
    (folder / "lockers/server.py").write_text("")
    return folder


def test_a_sqlite_server_has_the_tasks_rows_and_date_and_new_ids_may_differ(pool):
    evidence = play(pool, LOCKERS, reference(pool, LOCKERS)[::-1])
    assert not evidence.differences
    assert [row["locker"] for row in evidence.states.start["rentals"]] == ["C"]
    assert evidence.states.actual["rentals"][1] == {
        "id": 2,
        "locker": "B",
        "due_on": "2026-03-09",
        "rented_at": "2026-03-02 12:00:00",
    }
    assert "Rented on 2026-03-02" in evidence.trace.results[0].text
    assert play(pool, LOCKERS, [call("rent", locker="A")]).differences


def test_postgresql_values_compare_by_value_and_a_cent_more_fails(pool):
    dog = reference(pool, VISITS)[2]
    cat = {"owner_id": 2, "starts_at": "2026-03-03T10:00+01:00", "symptoms": ["cough"]}
    cat["pet"] = {"age": 4.0, "kind": "cat"}
    evidence = play(pool, VISITS, [dog, call("book_visit", **cat, fee="40.000")])
    assert not evidence.differences
    assert evidence.states.actual["owners"][1]["balance"] == 63
    assert evidence.states.actual["visits"][1] == {
        "id": 8,
        "owner_id": 2,
        "starts_at": "2026-03-03T09:30:00+00:00",
        "length": "00:30:00",
        "urgency": "routine",
        "symptoms": [],
        "pet": {"kind": "dog"},
        "booked_on": "2026-03-02",
    }
    wrong = play(pool, VISITS, [dog, call("book_visit", **cat, fee="40.01")])
    assert {each.table for each in wrong.differences} == {"owners", "invoices"}


def test_trials_at_once_see_none_of_each_others_rows(pool):
    calls = reference(pool, VISITS)
    with ThreadPoolExecutor(4) as threads:
        for evidence in threads.map(lambda _: play(pool, VISITS, calls), range(8)):
            assert [row["id"] for row in json.loads(evidence.trace.results[0].text)] == [7]
            assert not evidence.differences


@pytest.mark.parametrize("task", [VISITS, LOCKERS])
def test_an_interrupted_trial_resumes_though_its_results_hold_uuids_and_times(pool, task):
    *first, last = reference(pool, task)
    journal = Journal()
    with Episode(pool.suite.tasks[task], EpisodeRules(), journal=journal).open(pool) as episode:
        for each in first:
            episode.call(each)
    assert not play(pool, task, [last], journal).differences


def test_a_trial_reaches_its_own_database_alone_and_none_is_left(plain, admin):
    with open_pool(plain, "process") as pool:
        task = pool.suite.tasks[VISITS]
        with pool.open(task) as one, pool.open(task) as other:
            assert [tool.name for tool in one.tools] == ["sql"]
            [[own]] = json.loads(one.call(call("sql", sql="SELECT current_user")).text)
            others = set(left_on(admin)) - {own}
            assert len(others) == 2
            for name in (*others, "postgres"):
                refused = one.call(call("sql", sql="SELECT 1", login={"dbname": name}))
                assert "its own database alone" in refused.text
            for name in others:
                may = "SELECT has_database_privilege(%s, %s, 'CONNECT')"
                assert admin.execute(may, [own, name]).fetchone() == (False,)
            one.call(call("sql", sql="UPDATE visits SET starts_at = now() - interval '1 day'"))
            found = [json.loads(each.effects()["clinic"])["violations"] for each in (one, other)]
            assert [each["no visit in the past"] for each in found] == [[{"id": 7}], []]
            admin.execute(f"ALTER ROLE {own} CONNECTION LIMIT 0")
            with pytest.raises(SandboxError, match="too many connections"):
                one.call(call("sql", sql="SELECT 1"))
        assert len(set(left_on(admin))) == 1
    assert not left_on(admin)


@pytest.mark.parametrize("named", [True, False])
def test_no_database_outlives_a_killed_worker(plain, admin, monkeypatch, named):
    if not named:
        monkeypatch.delenv(janitor.SETTING)
    program = f"""
import pathlib
from sandbox.formats import load_suite
from sandbox.isolation import backends, pool
suite = load_suite(pathlib.Path({str(plain)!r}))
sandboxes = pool.SandboxPool(suite, backends.choose("process"), pool.SandboxOptions())
with sandboxes.open(suite.tasks[{VISITS!r}]):
    print(flush=True)
    input()
"""
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        monkeypatch.setenv("TMPDIR", scratch)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", program], **pipes) as worker:
            assert worker.stdout.readline()
            assert left_on(admin) if named else list(Path(scratch).glob("*postgres*/data"))
            started = psutil.Process(worker.pid).children(recursive=True)
            worker.send_signal(signal.SIGKILL)
        deadline = time.monotonic() + 60
        while any(map(is_running, started)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert not left_on(admin) and not os.listdir(scratch)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_both_databases_work_under_docker(plain, admin):
    shutil.copy(
        Path(__file__).parents[1] / "example_suites/own_servers/lockers/server.py",
        plain / "lockers",
    )
    with docker_engine(), open_pool(plain, "docker") as pool:
        with pool.open(pool.suite.tasks[VISITS]) as sandbox:
            assert sandbox.call(call("sql", sql="SELECT current_date")).text == '[["2026-03-02"]]'
        assert not play(pool, LOCKERS, reference(pool, LOCKERS)).differences


def test_a_node_server_has_the_date_and_draws_the_same_ids_again(plain):
    require(shutil.which("node"), "Node is not installed")
    (plain / "lockers/server.mjs").write_text(NODE_SERVER)
    replace(plain / "lockers/domain.yaml", '"{python}", server.py', "node, server.mjs")
    seen = []
    with open_pool(plain, "auto") as pool:
        for seed in "aab":
            with pool.open(pool.suite.tasks[LOCKERS], seed) as sandbox:
                seen.append(json.loads(sandbox.call(call("look")).text))
    assert seen[0][:2] == ["2026-03-02T12:00:00.000Z", True]
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("lockers/domain.yaml", "server.py", "sever.py", "domain.yaml:2: there is no file sever"),
        ("lockers/domain.yaml", "{database}", "a.db", "domain.yaml:3: the server must be told"),
        ("lockers/domain.yaml", '"{python}"', "no-such", "domain.yaml:2: .* cannot run no-such"),
        ("lockers/server.py", "", "\nimport absent", "server.py:2: .*'absent'.*--python"),
        ("lockers/server.py", "", "pass", "domain.yaml:2: .* without serving MCP"),
        ("lockers/schema.sql", "TABLE", "TABEL", "schema.sql:1: .*TABEL"),
        ("clinic/schema.sql", "pet json", "pet jason", 'schema.sql:16: type "jason"'),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(plain, admin, file, old, new, message):
    replace(plain / file, old, new)
    with (
        pytest.raises((InputError, SandboxError), match=message),
        open_pool(plain) as pool,
        pool.open(pool.suite.tasks[VISITS if "clinic" in file else LOCKERS]),
    ):
        pass


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rows": {"visits": [{"owner_id": 9, "starts_at": "2026-03-04"}]}}, r":5: .*=\(9\)"),
        ({"rows": {"owners": [{"nme": "x"}]}}, ":7: unknown column 'nme'; did you mean 'name'"),
        ({"checks": [{"name": "n", "sql": "SELECT 1; DELETE FROM owners"}]}, ":9: .* one SELECT"),
    ],
)
def test_a_mistake_in_a_tasks_rows_or_checks_is_named_with_its_line(pool, change, message):
    task = pool.suite.tasks[VISITS]
    task = dataclasses.replace(task, setup={"clinic": task.setup["clinic"] | change})
    with pytest.raises(InputError, match=f"two_visits.yaml{message}"), pool.open(task):
        pass


def test_a_script_is_split_as_psql_splits_it():
    script = (
        "\\restrict x\n-- a; b\nSELECT ';', $a$;$a$, E'\\';';\n"
        "COPY t FROM stdin;\n1\tit's\n\\.\n"
        "CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END;\nEND; SELECT 1"
    )
    assert [(each.line, each.text[-9:], each.rows) for each in sql_text.statements(script)] == [
        (3, "$, E'\\';'", None),
        (4, "ROM stdin", "1\tit's\n"),
        (7, " END; END", None),
        (8, "END", None),
        (8, "SELECT 1", None),
    ]


def test_only_readings_of_the_clock_are_rewritten():
    kept = "SELECT 'now()', $$now()$$, \"current_date\", t.localtime, know(), 1 AS current_date"
    assert sql_text.repeatable(kept) == kept
    assert sql_text.repeatable("DO $$ SELECT NOW( ), CURRENT_TIMESTAMP(3) $$") == (
        'DO $$ SELECT twentyfold."now"(), twentyfold."current_timestamp"() $$'
    )
