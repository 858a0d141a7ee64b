"""A domain whose schema and seed are what `pg_dump` wrote, and whose server runs any SQL."""

import contextlib
import json
import subprocess

import psycopg
import pytest

from sandbox.errors import InputError
from sandbox.isolation.postgres import janitor
from tests.postgres import postgres_server
from tests.sandbox.playing import open_pool
from tests.sandbox.test_named_servers import PLAIN_SERVER, call, janitor_server

pytestmark = pytest.mark.slow

# The order takes stock, and the two tables refer to each other.
SHOP = """
CREATE TABLE items (id serial PRIMARY KEY, stock int, last_order int);
CREATE TABLE orders (id serial PRIMARY KEY, item int REFERENCES items, quantity int);
ALTER TABLE items ADD FOREIGN KEY (last_order) REFERENCES orders;
CREATE FUNCTION take() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE public.items SET stock = stock - NEW.quantity, last_order = NEW.id WHERE id = NEW.item;
  RETURN NEW; END $$;
CREATE TRIGGER take AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION take();
"""
ORDER = "INSERT INTO orders (item, quantity) VALUES (1, 2);"
SOLD = f"INSERT INTO items (stock) VALUES (10); {ORDER}"
TENANTS = """
CREATE TABLE notes (id serial PRIMARY KEY, tenant text, body text, at timestamptz DEFAULT now());
INSERT INTO notes (tenant) VALUES ('north'), ('south');
ALTER TABLE notes OWNER TO boss;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
"""
BY_SETTING = "CREATE POLICY own ON notes {} USING (tenant = current_setting('app.tenant', true));"
FOR_APP = 'GRANT ALL ON notes, notes_id_seq TO "App"; GRANT SELECT ON notes TO analyst;'
FOR_APP += BY_SETTING.format('TO "App"') + "CREATE POLICY every ON notes TO analyst USING (true);"
FORCED = BY_SETTING.format("TO boss") + "ALTER TABLE notes FORCE ROW LEVEL SECURITY;"
BY_ROLE = """GRANT ALL ON notes, notes_id_seq TO north, south;
CREATE POLICY own ON notes USING (tenant = current_user);"""
AS_NORTH = "SET app.tenant = 'north';"


@pytest.fixture(scope="module")
def dump():
    """Makes a database from SQL, and gives what `pg_dump` writes of it with each set of options."""
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as admin:
        for role in ("boss", '"App"', "analyst", "north", "south"):
            admin.execute(f"CREATE ROLE {role}")

        def dump(script, *options):
            admin.execute("DROP DATABASE IF EXISTS live")
            admin.execute("CREATE DATABASE live")
            live = psycopg.conninfo.make_conninfo(url, dbname="live")
            with psycopg.connect(live) as session:
                session.execute(script)
            command = [janitor.programs() / "pg_dump", live]
            quietly = {"text": True, "stderr": subprocess.DEVNULL}
            return [subprocess.check_output(command + each.split(), **quietly) for each in options]

        yield dump


@pytest.fixture(scope="module")
def servers():
    with janitor_server() as (operator, admin):
        superuser = psycopg.conninfo.make_conninfo(admin.info.dsn, password=admin.info.password)
        yield {"operator": operator, "superuser": superuser, "admin": admin}


@pytest.fixture
def trial(tmp_path, servers, monkeypatch):
    @contextlib.contextmanager
    def trial(schema, seed="", server="", by="operator"):
        monkeypatch.setenv(janitor.SETTING, servers[by])
        files = {
            "suite.yaml": "format: 2",
            "d/domain.yaml": "database: postgresql\nserver:\n  command: [python, server.py]\n"
            f'  env: {{DATABASE_URL: "{{database}}"}}\n  {server}',
            "d/server.py": PLAIN_SERVER.replace(
                "            return json",
                "            while found.nextset(): pass\n            return json",
            ),
            "d/policy.md": "Be kind.",
            "d/schema.sql": schema,
            "d/seed.sql": seed,
            "d/tasks/t.yaml": "request: Hello\ndate: 2026-03-02\nreference: {calls: [], reply: Hi}",
        }
        (tmp_path / "d/tasks").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        with open_pool(tmp_path, "process") as pool, pool.open(pool.suite.tasks["d/t"]) as sandbox:

            def ask(sql):
                result = sandbox.call(call("sql", sql=sql))
                return result.text if result.failed else json.loads(result.text)

            ask.rows = lambda table: json.loads(sandbox.effects()["d"])["result_db_state"][table]
            yield ask

    return trial


@pytest.mark.parametrize(
    "options",
    [
        ("-s", "-a"),
        ("-s", "-a --column-inserts"),
        ("-s --create", "-a --disable-triggers --superuser=boss"),
        ("--create --clean --if-exists --use-set-session-authorization",),
    ],
    ids=" ".join,
)
def test_a_dump_loads_as_it_was_and_its_triggers_and_keys_then_work(dump, trial, options):
    with trial(*dump(SHOP + SOLD, *options)) as ask:
        assert ask("SELECT stock FROM items") == [[8]]
        assert ask(f"{ORDER} SELECT stock, last_order FROM items") == [[6, 2]]
        assert "foreign key" in ask("INSERT INTO orders (item) VALUES (9)")


@pytest.mark.parametrize("options", ["-a", "--clean --if-exists --inserts"])
def test_a_dump_is_laid_over_the_tables_and_rows_of_newer_migrations(dump, trial, options):
    first = f"""{SHOP} INSERT INTO items (stock) VALUES (10);
    CREATE TABLE alembic_version (version_num text PRIMARY KEY);
    INSERT INTO alembic_version VALUES ('first');"""
    second = """ALTER TABLE items ADD colour text; INSERT INTO items (stock) VALUES (5);
    UPDATE alembic_version SET version_num = 'second';"""
    with trial(first + second, *dump(first + ORDER, options)) as ask:
        assert ask("SELECT stock, colour FROM items ORDER BY id") == [[8, None], [5, None]]
        assert ask("SELECT version_num FROM alembic_version") == [["second"]]


def test_rows_that_no_dump_wrote_fire_their_triggers(dump, trial):
    [seed] = dump(SHOP + SOLD, "-a")
    with_trailing_spaces = seed.replace("\\.\n", "\\. \n")
    with trial(SHOP, f"{with_trailing_spaces}RESET search_path; {ORDER}") as ask:
        assert ask("SELECT stock FROM items") == [[6]]


def test_a_seed_may_turn_the_triggers_off_as_a_superuser_would(trial):
    off = "ALTER TABLE orders DISABLE TRIGGER ALL; {} ALTER TABLE orders ENABLE TRIGGER ALL;"
    replica = "SET session_replication_role = replica; {} RESET session_replication_role;"
    with trial(SHOP, SOLD + off.format(ORDER) + replica.format(ORDER) + ORDER) as ask:
        assert ask("SELECT stock, last_order FROM items") == [[6, 4]]


def test_a_dump_that_lacks_a_parent_row_is_refused(dump, trial):
    with (
        pytest.raises(InputError, match=r"seed.sql:\d+: .*\(item\)=\(1\) is not present"),
        trial(*dump(SHOP + SOLD, "-s", "-a -t orders")),
    ):
        pass


def test_the_settings_of_a_dumps_database_hold_for_the_server(dump, trial):
    script = """CREATE SCHEMA "Mine"; CREATE TABLE "Mine".t AS SELECT 1 AS id;
        ALTER DATABASE live SET search_path = "Mine", public;
        ALTER DATABASE live SET app.mode = 'a b';
        ALTER DATABASE live SET log_statement = 'all'"""
    with trial(*dump(script, "--create")) as ask:
        assert ask("SELECT id, current_setting('app.mode') FROM t") == [[1, "a b"]]


@pytest.mark.parametrize(
    ("rules", "options", "start", "more"),
    [
        (FOR_APP, "", AS_NORTH, {}),
        (FOR_APP, "--create", f'SET ROLE "App"; {AS_NORTH}', {"by": "superuser"}),
        (BY_SETTING.format(""), "--no-owner --no-acl", AS_NORTH, {}),
        (FORCED, "", AS_NORTH, {"by": "superuser"}),
        (BY_ROLE, "", "SET LOCAL ROLE north;", {}),
        (BY_ROLE, "", "", {"server": "role: north"}),
    ],
    ids=["one role", "set role", "no roles", "forced", "a role for each", "named"],
)
def test_a_policy_holds_for_the_server_and_hides_nothing_from_the_grader(
    dump, trial, servers, rules, options, start, more
):
    with trial(*dump(TENANTS + rules, options), **more) as ask:
        assert ask(f"{start} UPDATE notes SET body = 'x' RETURNING tenant") == [["north"]]
        assert ask(f"{start} INSERT INTO notes (tenant) VALUES ('north') RETURNING id") == [[3]]
        assert "row-level security" in ask(f"{start} INSERT INTO notes (tenant) VALUES ('south')")
        assert [row["body"] for row in ask.rows("notes")] == ["x", None, None]
    left = servers["admin"].execute("SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_'")
    assert {name for (name,) in left} == {"twentyfold", "operator"}


def test_a_policy_that_a_block_of_code_creates_holds_too(trial):
    with trial(f"{TENANTS} DO $$ BEGIN {BY_SETTING.format('')} END $$") as ask:
        assert ask(f"{AS_NORTH} SELECT tenant FROM notes") == [["north"]]


def test_a_server_that_is_named_as_the_owner_passes_the_policies(dump, trial):
    with trial(*dump(TENANTS + FOR_APP, ""), server="role: boss") as ask:
        assert ask("SELECT count(*) FROM notes") == [[2]]


@pytest.mark.parametrize(
    ("rules", "server", "message"),
    [
        (FOR_APP, "role: anlyst", "unknown role 'anlyst'; did you mean 'analyst'"),
        (BY_SETTING.format("TO operator"), "", "the role operator exists on the trials' server"),
        (BY_SETTING.format("") + "GRANT SELECT ON notes TO analyst", "", "such as `role: analyst`"),
        (FORCED, "", "forces its policies.*BYPASSRLS"),
        ("CREATE DATABASE a; CREATE DATABASE b", "", "schema.sql:6: a domain has one database"),
    ],
    ids=["misspelt", "another's role", "no writer", "forced", "two databases"],
)
def test_what_cannot_be_loaded_faithfully_is_refused(trial, rules, server, message):
    with pytest.raises(InputError, match=message), trial(TENANTS + rules, server=server):
        pass
