"""A domain whose back end is the team's own HTTP server."""

import json
import shutil
import sqlite3
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.episode.episode import Episode
from sandbox.episode.faults import Faults
from sandbox.episode.journal import Journal
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import InputError, SandboxError
from sandbox.isolation.http.messages import Request, response_to
from sandbox.isolation.postgres import janitor
from sandbox.trace import Call, Step
from tests.parts import require
from tests.sandbox.playing import EXAMPLES, FINISH, append, copy_of, open_pool, play, replace
from tests.sandbox.playing import call as model_calls

pytestmark = pytest.mark.slow

REFUND, TICKET = "shop/refund", "main/ticket"
JSON = (("Content-Type", "application/json"),)
DESK = """
backend:
  command: ["{python}", -m, uvicorn, "app.main:app", --port, "{port}"]
  source: ../../desk
  migrate: ["{python}", -m, alembic, upgrade, head]
  env: {DATABASE_URL: "{database}"}
  openapi: /openapi.json
"""


def call(name, **arguments):
    return Call(name=name, arguments=json.dumps(arguments))


def episode(pool, task, journal=None, **rules):
    return Episode(pool.suite.tasks[task], EpisodeRules(**rules), journal=journal).open(pool)


def finish(playing):
    playing.act(Step(role="agent", text="That is done. <DONE>"))
    return playing.examine()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def desk_suite(parent, database="sqlite"):
    shutil.copytree(EXAMPLES / "services/desk", parent / "desk")
    task = """
        request: Open a ticket about my invoice.
        date: 2026-03-02
        rows: {tickets: [{id: 2, queue: billing, subject: From the task}]}
        reference:
          calls: [{tool: POST /queues/billing/tickets, arguments: {subject: Invoice}}]
          reply: It is open.
    """
    files = {
        "suite.yaml": "",
        "main/domain.yaml": f"{DESK}database: {database}",
        "main/policy.md": "Open tickets.",
        "main/seed.sql": "INSERT INTO tickets (id, queue, subject) VALUES (1, 'billing', 'Seed');",
        "main/tasks/ticket.yaml": task,
    }
    return write(parent / "suite", files)


@pytest.fixture(scope="module")
def plain():
    with open_pool(EXAMPLES / "backends", "auto") as pool:
        yield pool


@pytest.fixture
def files(tmp_path):
    return copy_of("backends", tmp_path)


@pytest.mark.parametrize(
    ("database", "isolation"),
    [("sqlite", "landlock"), ("postgresql", "bubblewrap")],
    indirect=["isolation"],
)
def test_fastapi_with_alembic_is_graded_and_resumed(tmp_path, database, isolation):
    require(database == "sqlite" or janitor.programs(), "PostgreSQL is not installed")
    journal = Journal()
    with open_pool(desk_suite(tmp_path, database), isolation) as pool:
        with episode(pool, TICKET, journal) as first:
            assert {t.name: t.only_reads for t in first.tools} == {
                "open_ticket": False,
                "ticket": True,
            }
            [opened] = first.call(call("open_ticket", queue="billing", subject="Invoice"))
            [missing] = first.call(call("ticket", id=9))
        # It is rebuilt only if the receipt and the random draw come out the same.
        with episode(pool, TICKET, journal) as resumed:
            evidence = finish(resumed)
    assert json.loads(opened.text)["at"] == "2026-03-02T12:00:00"
    assert missing.failed and missing.text == 'HTTP 404 Not Found: {"detail":"no such ticket"}'
    assert not evidence.differences
    assert evidence.states.actual.keys() == {"queues", "tickets"}
    made = evidence.states.actual["tickets"][-1]
    assert (made["id"], made["opened"][:10], made["notified"]) == (3, "2026-03-02", True)


def test_a_bare_model_with_no_openapi_sends_requests_itself(plain):
    refund = model_calls(
        "http_request", method="post", path="/orders/7/refund", body={"amount": 44}
    )
    wrong = model_calls("http_request", method="GET", path="orders")
    once = play(plain, REFUND, [wrong, refund, FINISH])
    assert once.outcome == "pass"
    assert "a path that starts with /" in once.results[0].text
    twice = play(plain, REFUND, [refund, refund, FINISH])
    assert (twice.outcome, [table for _, table, _ in twice.differences]) == ("fail", ["refunds"])


def test_a_raw_request_is_a_step_whose_response_shows_its_fault(plain):
    def send(playing, *request):
        return response_to(playing.call(playing.api.call_for(Request(*request)))[0])

    refund = ("POST", "/orders/7/refund", JSON, b'{"amount": 44}')
    with episode(plain, REFUND) as sound:
        made = send(sound, *refund)
        assert (made.status, json.loads(made.body)) == (201, {"id": 1, "amount": 44})
        assert ("content-type", "application/json") in made.headers
        assert send(sound, "GET", "/orders/1").body == b'{"detail": "no such order"}'
        # The handler raises, and hangs up.
        assert send(sound, "POST", "/orders/7/refund", JSON, b"{}").status == 502
    with episode(plain, REFUND, faults=Faults(rate=1, kinds=("timeout", "corrupt"))) as faulty:
        spoilt = send(faulty, "GET", "/orders/7")
        assert spoilt.status == 200
        assert json.loads(spoilt.body) != {"id": 7, "total": 44, "status": "delivered"}
        assert send(faulty, *refund).status == 504
        assert not finish(faulty).differences


def test_twenty_trials_at_once_each_reach_their_own_server(isolation):
    with open_pool(EXAMPLES / "backends", isolation) as pool:

        def refunds(amount):
            with pool.open(pool.suite.tasks[REFUND]) as sandbox:
                sandbox.call(call("POST /orders/7/refund", amount=amount))
                state = json.loads(sandbox.effects()["shop"])["result_db_state"]
                return [row["amount"] for row in state["refunds"]]

        with ThreadPoolExecutor(20) as threads:
            assert list(threads.map(refunds, range(20))) == [[each] for each in range(20)]


def test_a_server_that_makes_its_own_tables_needs_no_schema(files):
    (files / "shop/schema.sql").rename(files / "shop/tables.sql")
    replace(files / "shop/tables.sql", "TABLE orders", "TABLE IF NOT EXISTS orders")
    replace(files / "shop/tables.sql", "TABLE refunds", "TABLE IF NOT EXISTS refunds")
    replace(
        files / "shop/server.py",
        "db.row_f",
        "db.executescript(open('tables.sql').read())\ndb.row_f",
    )
    # The name makes it a URL, and this server takes it for a path all the same.
    for name in ("server.py", "domain.yaml"):
        replace(files / "shop" / name, "SHOP_DB", "DATABASE_URL")
    with open_pool(files, "auto") as pool, episode(pool, REFUND) as playing:
        playing.call(call("POST /orders/7/refund", amount=44))
        assert not finish(playing).differences


def test_someone_else_acts_after_a_request_however_it_is_spelt(files):
    meanwhile = """
        meanwhile:
          after: GET /orders/7
          calls: [{tool: POST /orders/8/refund, arguments: {amount: 1}}]
    """
    append(files / "shop/tasks/refund.yaml", meanwhile)
    with open_pool(files) as pool, episode(pool, REFUND) as playing:
        playing.call(call("http_request", method="GET", path="/orders/7"))
        assert "refunded" in playing.call(call("GET /orders/8"))[0].text


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("server.py", "db.row_f", "print('loading'); 1 / 0\ndb.row_f",
         r"(?s)domain.yaml:2: the server did not start.*loading.*server.py:12: ZeroDivisionError"),
        ("domain.yaml", "  env", "  migrate: [sh, -c, 'echo no such column; exit 3']\n  env",
         r"domain.yaml:3: the tables could not be made: it exited with 3. Its log ends:\s+no such"),
        ("server.py", "int(sys.argv[1])", "0", "nothing listened on {port} within"),
        ("domain.yaml", "  env", "  openapi: /api.json\n  env", "/api.json answered HTTP 404"),
        ("domain.yaml", "  env", "  openapi: api.json\n  env", ":3: there is no file api.json"),
        ("domain.yaml", "  env", "  source: ../../gone\n  env", ":3: there is no folder"),
        ("domain.yaml", ', "{port}"', "", ":2: the server must be told where to listen"),
        ("tasks/refund.yaml", "amount: 44", "sum: 44", r"(?s)HTTP 502.*KeyError: 'amount'"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_place(files, file, old, new, said):
    replace(files / "shop" / file, old, new)
    seconds = 0.1 if "listened" in said else 60
    with (
        pytest.raises((InputError, SandboxError), match=said),
        open_pool(files, "auto", call_seconds=seconds) as pool,
        episode(pool, REFUND),
    ):
        pass


@pytest.mark.parametrize("isolation", ["bubblewrap", "landlock"], indirect=True)
def test_a_source_keeps_its_secrets_and_its_real_database(files, isolation):
    source = write(
        files.parent / "service", {".env": "KEY=1", "app/.env": "KEY=2", "app/a.txt": "a"}
    )
    write(source, {".gitignore": "exports/", "exports/all.csv": "name"})
    with sqlite3.connect(source / "app/real.data") as real:
        real.execute("CREATE TABLE customers (name)")
    shutil.move(files / "shop/server.py", source)
    replace(files / "shop/domain.yaml", "  env", "  source: ../../service\n  env")
    reading = f"""
        def do_PUT(self):
            try:
                self.answer(200, len(open("{source}" + self.path, "rb").read()))
            except OSError:
                self.answer(200, 0)

        def do_GET"""
    replace(
        source / "server.py", "\n    def do_GET", textwrap.indent(textwrap.dedent(reading), "    ")
    )
    with open_pool(files, isolation) as pool, pool.open(pool.suite.tasks[REFUND]) as sandbox:
        names = ("app/a.txt", ".env", "app/.env", "app/real.data", "exports/all.csv")
        read = [sandbox.call(call(f"PUT /{name}", **{"$text": ""})).text for name in names]
    assert read == ["1", "0", "0", "0", "0"]
    stored = {name for name in pool.suite.manifest.files if "@source" in name}
    assert stored == {"shop/@source/server.py", "shop/@source/app/a.txt"}


def test_ids_that_sqlite_counts_are_generated_as_on_postgresql(files):
    replace(files / "shop/schema.sql", " AUTOINCREMENT", "")
    second = "    - {tool: POST /orders/8/refund, arguments: {amount: 1}}\n  reply"
    replace(files / "shop/tasks/refund.yaml", "  reply", second)

    def differences():
        with open_pool(files) as pool, episode(pool, REFUND) as playing:
            playing.call(call("POST /orders/8/refund", amount=1))
            playing.call(call("POST /orders/7/refund", amount=44))
            return finish(playing).differences

    assert not differences()
    append(files / "shop/domain.yaml", "tables: {refunds: {generated_id: false}}")
    assert differences()


def test_a_random_code_and_a_lock_version_do_not_fail_another_route(files):
    added = ("orders ADD version INT DEFAULT 1", "orders ADD code TEXT", "orders ADD mail JSON")
    append(files / "shop/schema.sql", "".join(f"ALTER TABLE {each};" for each in added))
    (files / "shop/seed.sql").write_text(
        "INSERT INTO orders (id, total, status) VALUES (7, 44, 'paid');"
    )
    replace(files / "shop/tasks/refund.yaml", "POST /orders/7/refund", "PUT /orders/7")
    replace(files / "shop/tasks/refund.yaml", "amount: 44", "total: 40, status: held")
    edit = """    def do_PUT(self):
        code = str(10**11 + int.from_bytes(os.urandom(4), "big"))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        for column, value in ({"code": code, "mail": json.dumps([f"Quote {code}"])} | body).items():
            db.execute(f"UPDATE orders SET {column} = ?", [value])
        db.execute("UPDATE orders SET version = version + 1")
        self.answer(200, {})

    def do_POST"""
    replace(files / "shop/server.py", "    def do_POST", edit)

    def wrong_fields(pool, *bodies):
        with episode(pool, REFUND) as playing:
            for body in bodies:
                playing.call(call("PUT /orders/7", **body))
            return [each.field for each in finish(playing).differences]

    with open_pool(files) as pool:
        assert wrong_fields(pool, {"total": 40}, {"status": "held"}) == []
        misquoted = {"total": 41, "status": "held", "mail": '["Quote 100000"]'}
        assert wrong_fields(pool, misquoted) == ["total", "mail"]
    # This may be a salted hash of what the agent sent.
    replace(files / "shop/server.py", "10**11", "10**30")
    refusal = "refund.yaml:3: .* a second run leaves other records.* orders 7 code is .* free_text"
    with open_pool(files) as pool, pytest.raises(InputError, match=refusal):
        wrong_fields(pool)


def test_a_domain_may_name_the_host_that_its_server_answers_as(files):
    replace(files / "shop/domain.yaml", "  env", "  headers: {Host: shop.example}\n  env")
    replace(files / "shop/server.py", '"no such order"', 'self.headers["Host"]')
    with open_pool(files) as pool, pool.open(pool.suite.tasks[REFUND]) as sandbox:
        assert "shop.example" in sandbox.call(call("GET /", **{"$headers": {"Host": "x"}})).text
