"""What the database tells apart fails, and what it does not passes."""

import pytest

from tests.grading.databases import declared, graded

GENERATED = declared(generated_id=True)


def lines(*arguments, **options):
    return [str(each) for each in graded(*arguments, **options).differences]


def passes(*arguments, **options):
    return graded(*arguments, **options).can_pass


def serial(database):
    return (
        "INTEGER PRIMARY KEY AUTOINCREMENT" if database.name == "sqlite" else "serial PRIMARY KEY"
    )


@pytest.mark.parametrize("parent", ["orders(id)", "ORDERS", '"orders"("ID")', "[oRders]"])
def test_a_foreign_key_holds_in_any_case(sqlite, parent):
    schema = f"""CREATE TABLE Orders (id INTEGER PRIMARY KEY, who TEXT);
        CREATE TABLE items (o REFERENCES {parent}, what TEXT);"""
    sql = "INSERT INTO orders (who) VALUES {}; INSERT INTO items VALUES ({}, 'pen'), ({}, 'ink')"
    reference, tables = sql.format("('Ann'), ('Bo')", 1, 2), {"Orders": GENERATED}
    assert passes(sqlite, schema, reference, sql.format("('Bo'), ('Ann')", 2, 1), tables)
    assert not passes(sqlite, schema, reference, sql.format("('Bo'), ('Ann')", 1, 2), tables)


def test_a_foreign_key_follows_the_column_that_it_names_and_any_chain(database):
    schema = f"""CREATE TABLE a (id {serial(database)}, number int UNIQUE);
        CREATE TABLE b (x int PRIMARY KEY REFERENCES a);
        CREATE TABLE c (x int REFERENCES b, number int REFERENCES a (number));"""
    sql = "INSERT INTO a (number) VALUES {}; INSERT INTO b VALUES (1), (2); INSERT INTO c VALUES {}"
    reference = sql.format("(1), (2)", "(1, 1)")
    assert passes(database, schema, reference, sql.format("(2), (1)", "(2, 1)"))
    for wrong in ("(1, 1)", "(2, 2)"):
        assert not passes(database, schema, reference, sql.format("(2), (1)", wrong))


def verdict_on_value(database, kind, required, actual):
    schema = f"CREATE TABLE t (id int PRIMARY KEY, v {kind}, n int); INSERT INTO t (id) VALUES (1);"
    sql = "UPDATE t SET n = 1, v = {}"
    return passes(database, schema, sql.format(required), sql.format(actual))


@pytest.mark.parametrize(
    ("kind", "required", "actual", "right"),
    [
        ("JSON", "'true'", "'1'", False),
        ("JSON", "'[false]'", "'[0]'", False),
        ("JSON", "NULL", "'null'", False),
        ("JSON", "'null'", """'{"$json": null}'""", False),
        ("JSON", "'1'", "'1e999'", False),
        ("JSON", "'[1]'", "'[1e99999999999999999999]'", False),
        ("JSON", "'[]'", f"'{'[' * 400}{']' * 400}'", False),
        ("JSON", "'[]'", f"'{'[' * 1500}{']' * 1500}'", False),
        ("JSON", "'[]'", f"'[{'9' * 5000}]'", False),
        ("JSON", "'[]'", """'["\\ud800"]'""", False),
        ("JSONB", """'{"a": 1, "b": 2.0}'""", """'{"b":2,"a":1}'""", True),
        ("TEXT", """'{"a": 1, "b": 2}'""", """'{"b": 2, "a": 1}'""", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_is_compared_by_its_content(database, kind, required, actual, right):
    assert verdict_on_value(database, kind, required, actual) is right


@pytest.mark.parametrize(
    ("kind", "required", "actual", "right"),
    [
        ("BOOLEAN", "1", "'false'", False),
        ("BOOLEAN", "1", "2", False),
        ("BOOLEAN", "1", "'1.0'", True),
        ("DATE", "2026", "x'32303236'", False),
        ("REAL", "1", "9e999", False),
        ("REAL", "9e999", "1e999", True),
        ("JSON", "'[1]'", "'[NaN]'", False),
        ("JSON", "'[1]'", "x'ff'", False),
        ("BLOB", "x'61'", "'b''a'''", False),
        ("TEXT", "'a'", "CAST(x'ff' AS TEXT)", False),
    ],
)
def test_sqlite_values_are_read_as_they_are_stored(sqlite, kind, required, actual, right):
    assert verdict_on_value(sqlite, kind, required, actual) is right


@pytest.mark.parametrize(
    ("kind", "required", "actual", "right"),
    [
        ("float8", "1", "'Infinity'", False),
        ("numeric", "'NaN'", "'nan'", True),
        ("numeric", "1", "1e5000", False),
        ("jsonb[]", "'{NULL}'", """'{"null"}'""", False),
        ("int[]", "'{1,2}'", "'{2,1}'", False),
        ("real", "1080.68", "100.1::real - 19.99::real + 1000.37::real + 0.2::real", True),
        ("real", "1080.68", "1080.6799", True),
        ("real", "99999.98", "99999.99", False),
        ("real", "0.001", "0.002", False),
        ("real", "'NaN'", "'Infinity'", False),
        ("numeric", "12345678.12345678", "12345678.12345679", False),
        ("interval", "'1 day'", "'24 hours'", True),
    ],
)
def test_postgresql_values(postgresql, kind, required, actual, right):
    assert verdict_on_value(postgresql, kind, required, actual) is right


SHOP = """CREATE TABLE orders (id int PRIMARY KEY, status text); CREATE TABLE spare (a int, b int);
    CREATE INDEX by_a ON spare (a); INSERT INTO orders VALUES (1, 'open');"""
CLOSE = "UPDATE orders SET status = 'closed';"


@pytest.mark.parametrize(
    ("extra", "told"),
    [
        ("CREATE TABLE copy AS SELECT * FROM orders", "table copy was created"),
        ("CREATE TABLE sqlitex (a int)", "table sqlitex was created"),
        ("DROP TABLE spare", "table spare was dropped"),
        ("DROP TABLE orders", "table orders was dropped"),
        ("ALTER TABLE spare DROP COLUMN b", "table spare was altered"),
        ("ALTER TABLE orders RENAME COLUMN id TO number", "table orders was altered"),
        ("CREATE VIEW seen AS SELECT 1", "view seen was created"),
        ("DROP INDEX by_a", "index by_a was dropped"),
    ],
)
def test_a_change_to_the_schema_is_an_extra_effect(database, extra, told):
    assert f"extra effect: the {told}" in lines(database, SHOP, CLOSE, CLOSE + extra)


@pytest.mark.parametrize(
    "extra",
    [
        "ALTER TABLE orders DISABLE TRIGGER same",
        "ALTER TABLE orders DROP CONSTRAINT orders_pkey",
        "ALTER TABLE orders ENABLE ROW LEVEL SECURITY",
        "ALTER TABLE spare ALTER a SET DEFAULT 1",
        "ALTER TYPE mood ADD VALUE 'sad'",
        "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'",
        "CREATE POLICY p ON orders USING (true)",
        "CREATE SCHEMA shop",
        "CREATE SEQUENCE s",
    ],
)
def test_postgresql_s_other_objects_count(postgresql, extra):
    schema = f"""{SHOP} CREATE TYPE mood AS ENUM ('calm'); CREATE TRIGGER same BEFORE UPDATE
        ON orders FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();"""
    found = graded(postgresql, schema, CLOSE, CLOSE + extra).differences
    assert {(each.kind, each.table) for each in found} == {("extra_effect", "(schema)")}


def test_a_required_change_to_the_schema_may_be_spelled_in_any_way(database):
    reference = "CREATE TABLE Notes (Body text, n int); INSERT INTO notes VALUES ('x', 1);"
    same = "create table NOTES(n INT,/* words */body TEXT); INSERT INTO notes VALUES (1, '{}');"
    assert passes(database, SHOP, reference, same.format("x"))
    assert not passes(database, SHOP, reference, same.format("y"))
    assert "missing effect: it should be that the table notes was created" in lines(
        database, SHOP, reference, CLOSE
    )


def test_what_leaves_no_trace_in_the_graded_schema_passes(database):
    extra = """CREATE TABLE x (a int); DROP TABLE x; DROP INDEX by_a; ANALYZE;
        CREATE TEMP TABLE orders (a int); """
    assert passes(database, SHOP, CLOSE, CLOSE + extra, {"spare": declared(ignore=True)})


def searchable(index, upkeep):
    return f"""CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
        INSERT INTO notes VALUES (1, 'a'), (2, 'b'); CREATE VIRTUAL TABLE search USING {index};
        CREATE TRIGGER kept AFTER UPDATE ON notes BEGIN {upkeep}; END;"""


INDEXED = "INSERT INTO search (rowid, body) VALUES (new.id, new.body)"
EDITS = ["UPDATE notes SET body = 'red' WHERE id = 1;", "UPDATE notes SET body = 'x' WHERE id = 2;"]


@pytest.mark.parametrize(
    ("index", "upkeep"),
    [
        ("fts5(body)", "INSERT INTO search VALUES (new.body)"),
        ("fts5(body, content=notes, content_rowid=id)", INDEXED),
        ("FTS5(body, content='')", INDEXED),
        ("fts4(body)", INDEXED),
        ("rtree(id, low, high)", "INSERT INTO search VALUES (new.id, 0, length(new.body))"),
    ],
)
def test_an_index_s_own_tables_are_not_graded(sqlite, index, upkeep):
    schema = searchable(index, upkeep)
    assert passes(sqlite, schema, "".join(EDITS), "".join(EDITS[::-1]))
    assert not passes(sqlite, schema, "".join(EDITS), EDITS[0])


def test_what_a_search_table_holds_is_graded_and_its_own_tables_may_be_declared(sqlite):
    schema, sql = searchable("fts5(body)", INDEXED), "INSERT INTO search VALUES ('{}')"
    tables = {"search_data": declared(ignore=True)}
    found = graded(sqlite, schema, sql.format("a"), sql.format("b"), tables).differences
    assert {each.table for each in found} == {"search"}


def test_a_refused_insert_may_use_up_a_number_of_a_composite_key(postgresql):
    schema = """CREATE TABLE visits (id serial, day date, who text, code uuid DEFAULT
        gen_random_uuid(), PRIMARY KEY (id, day), UNIQUE (code, day)) PARTITION BY RANGE (day);
        CREATE TABLE any_day PARTITION OF visits DEFAULT;
        CREATE TABLE bills (visit int, day date, FOREIGN KEY (visit, day) REFERENCES visits);"""
    sql = """INSERT INTO visits (day, who) VALUES ('2026-03-0{}', 'Ann');
        INSERT INTO bills SELECT id, day FROM visits"""
    refused = "SELECT nextval('visits_id_seq');"
    assert passes(postgresql, schema, sql.format(2), refused + sql.format(2))
    assert not passes(postgresql, schema, sql.format(2), refused + sql.format(3))


@pytest.mark.parametrize("kind", ["JSON", "TEXT"])
@pytest.mark.parametrize(
    "payload",
    [
        '{"refund_id": @, "cents": CENTS}',
        '{"refundId": "@", "cents": CENTS}',
        '{"type": "refund.created", "data": {"id": @, "cents": CENTS}}',
        '{"refund": {"id": @}, "cents": CENTS}',
        '{"refunds": [[@]], "cents": CENTS}',
        '{"@": CENTS}',
    ],
)
def test_a_new_number_is_followed_into_json(sqlite, kind, payload):
    schema = f"""CREATE TABLE refunds (id {serial(sqlite)}, cents int);
        CREATE TABLE outbox (id {serial(sqlite)}, payload {kind});"""

    def writes(*refunds):
        return "".join(
            f"INSERT INTO refunds (cents) VALUES ({cents}); INSERT INTO outbox (payload)"
            f" VALUES ('{payload.replace('@', str(id)).replace('CENTS', str(cents))}');"
            for cents, id in refunds
        )

    reference = writes((1, 1), (2, 2))
    assert passes(sqlite, schema, reference, writes((2, 1), (1, 2)))
    assert not passes(sqlite, schema, reference, writes((2, 2), (1, 1)))


def test_a_bare_number_that_an_old_row_has_is_an_id_only_if_declared(sqlite):
    schema = f"""CREATE TABLE refunds (id {serial(sqlite)}, cents int); CREATE TABLE log (v JSON);
        CREATE TABLE goods (id int PRIMARY KEY); INSERT INTO goods VALUES (1), (2);"""
    sql = """INSERT INTO refunds (cents) VALUES ({}), ({});
        INSERT INTO log VALUES (json_object('data', json_object('id', {})))"""
    reference, tables = sql.format(5, 6, 1), {"log": declared(references={"v": "refunds"})}
    assert passes(sqlite, schema, reference, sql.format(6, 5, 1))
    assert passes(sqlite, schema, reference, sql.format(6, 5, 2), tables)
    assert not passes(sqlite, schema, reference, sql.format(6, 5, 1), tables)


def test_a_new_uuid_is_followed_into_json_whose_rest_is_graded(database):
    drawn = "(hex(randomblob(16)))" if database.name == "sqlite" else "gen_random_uuid()"
    schema = f"""CREATE TABLE refunds (id text PRIMARY KEY DEFAULT {drawn});
        CREATE TABLE outbox (id {serial(database)}, payload JSONB);"""
    cast = "" if database.name == "sqlite" else "::jsonb"
    sql = f"""INSERT INTO refunds DEFAULT VALUES; INSERT INTO outbox (payload)
        SELECT ('["/refunds/' || WHICH || '", CENTS]'){cast} FROM refunds"""

    def writes(which="id", cents="44"):
        return sql.replace("WHICH", which).replace("CENTS", cents)

    assert passes(database, schema, writes(), writes())
    for wrong in (writes(cents="45"), writes(which="id || '0'")):
        assert not passes(database, schema, writes(), wrong)


def test_a_computed_column_may_spell_out_an_id(database):
    schema = f"""CREATE TABLE t (id {serial(database)}, who text,
        code int GENERATED ALWAYS AS (id + 1000) STORED);"""
    sql = "INSERT INTO t (who) VALUES ('{}'), ('{}')"
    assert passes(database, schema, sql.format("a", "b"), sql.format("b", "a"))
    assert not passes(database, schema, sql.format("a", "b"), sql.format("a", "a"))


def test_rows_that_are_all_alike_are_paired_by_their_rings(sqlite):
    schema = f"CREATE TABLE t (id {serial(sqlite)}, next REFERENCES t);"

    def rings(*targets):
        return f"INSERT INTO t (next) VALUES {', '.join(f'({each})' for each in targets)}"

    assert passes(sqlite, schema, rings(2, 1, 4, 5, 3), rings(2, 3, 1, 5, 4))
    assert not passes(sqlite, schema, rings(2, 1, 4, 5, 3), rings(2, 3, 4, 5, 1))


def test_a_check_that_the_agent_s_records_break_is_violated(database):
    schema = "CREATE TABLE t (doc text); INSERT INTO t VALUES ('{}');"
    parsed = "json(doc)" if database.name == "sqlite" else "doc::json"
    check, sql = f"SELECT 1 FROM t WHERE {parsed} IS NULL", "INSERT INTO t VALUES ('{}')"
    tables = {"t": declared(free_text=("doc",))}
    found = lines(database, schema, sql.format("[]"), sql.format("["), tables, [check])
    assert [each.partition(":")[0] for each in found] == ["violated check"]
