"""A domain with more rows than a report holds whole, through real sandboxes."""

import json
from dataclasses import replace

import pytest

from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.formats.examination import for_drawing
from sandbox.isolation.postgres import databases, janitor
from sandbox.soundness.probe_run import run_calls
from tests.sandbox.playing import open_pool
from tests.sandbox.test_named_servers import janitor_server
from twentyfold.bench.orders import STACKS, write_suite

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    with janitor_server() as (operator, admin):
        yield operator, admin


@pytest.fixture
def orders(tmp_path, server, monkeypatch):
    monkeypatch.setenv(janitor.SETTING, server[0])

    def pool(stack, more_seed=""):
        write_suite(tmp_path, stack, rows=3000, tasks=3)
        with (tmp_path / "orders/seed.sql").open("a") as seed:
            seed.write(more_seed)
        return open_pool(tmp_path, "process")

    return pool


@pytest.mark.parametrize("stack", STACKS)
def test_a_wrong_row_of_a_large_table_fails_and_few_rows_are_kept(orders, stack):
    with orders(stack) as pool:
        task, other = (pool.suite.tasks[f"orders/cancel-{number}"] for number in (1, 2))
        right, wrong = (run_calls(pool, task, each.reference).evidence for each in (task, other))
    assert right.can_pass
    assert sorted((each.kind, each.field) for each in wrong.differences) == [
        ("extra_effect", "status"),
        ("missing_effect", "status"),
    ]
    assert wrong.excerpted == {"customers": 300, "orders": 2700}
    assert sum(map(len, wrong.states.start.values())) < 50


def dates_of_first_orders(pool):
    found = []
    for task in pool.suite.tasks.values():
        check = {
            "name": "dates",
            "sql": "SELECT note, CURRENT_DATE AS today FROM orders WHERE id = 1",
        }
        with pool.open(
            replace(task, setup={"orders": task.setup["orders"] | {"checks": [check]}})
        ) as box:
            [row] = json.loads(box.effects()["orders"])["violations"]["dates"]
        found.append((row["note"], row["today"]))
    return found


DAYS = ["2026-03-01", "2026-03-02", "2026-03-03"]


@pytest.mark.parametrize("stack", STACKS)
def test_a_seed_that_reads_the_clock_has_each_tasks_date(orders, stack):
    with orders(stack, "UPDATE orders SET note = CURRENT_DATE WHERE id = 1;") as pool:
        assert dates_of_first_orders(pool) == list(zip(DAYS, DAYS, strict=True))


def test_tasks_of_any_date_share_a_template_that_policies_do_not_hide(orders, server):
    seed = """UPDATE orders SET note = 'same' WHERE id = 1;
        ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON orders USING (id > 1)"""
    with orders("postgresql", seed) as pool:
        assert dates_of_first_orders(pool) == [("same", day) for day in DAYS]
        # The template, and the copy from which its rows are read.
        assert server[1].execute("SELECT FROM pg_database WHERE datname ~ 'trial'").rowcount == 2


def test_a_template_outlasts_the_trials_that_use_it(orders, monkeypatch):
    monkeypatch.setattr(databases, "MAX_TEMPLATES", 1)
    with orders("postgresql", "UPDATE orders SET note = CURRENT_DATE WHERE id = 1;") as pool:
        task = pool.suite.tasks["orders/cancel-1"]
        with pool.open(task) as sandbox:
            dates_of_first_orders(pool)
            sandbox.call(task.reference[0].as_call())
            rows = json.loads(sandbox.effects()["orders"])["result_db_state"]["orders"]
    assert [row["status"] for row in rows].count("cancelled") == 1


def test_a_seed_past_the_limit_is_refused(orders, monkeypatch):
    monkeypatch.setattr(databases, "MAX_SEED_BYTES", 2**20)
    with orders("postgresql") as pool, pytest.raises(InputError, match="at most 1 MB"):
        dates_of_first_orders(pool)


@pytest.mark.parametrize("stack", STACKS)
def test_a_draw_avoids_what_a_seed_generates_in_any_column(orders, stack, tmp_path):
    vary = {
        "order": {"like": "####"},
        "email": {"like": "customer2##@example.com"},
        "door": {"like": "door 2###"},
        "pin": {"like": "1###"},
        "name": {"fake": "name"},
    }
    task = {"vary": vary, "request": "Hi", "date": "2026-03-01", "reference": {"reply": "No."}}
    orders(stack).close()
    (tmp_path / "orders/tasks/t.yaml").write_text(json.dumps(task))
    plain = load_suite(tmp_path).tasks["orders/t"]
    name = plain.draw("default", "s", 0, 20).values["name"]
    with (tmp_path / "orders/seed.sql").open("a") as seed:
        seed.write(f"UPDATE customers SET name = '{name[:2]}' || '{name[2:]}' WHERE id = 150;")
        seed.write("UPDATE customers SET email = NULL WHERE id BETWEEN 250 AND 299;")
    with open_pool(tmp_path) as pool:
        task = for_drawing(pool, pool.suite.tasks["orders/t"])
        drawn = [task.draw("default", "s", place, 20).values for place in range(20)]
    assert min(int(each["order"]) for each in drawn) > 2700
    assert min(each["email"] for each in drawn) >= "customer250@"
    assert min(each["door"] for each in drawn) > "door 2700"
    assert drawn[0]["name"] != name
    # Every such number is in use, so it can be no id.
    assert all(each["pin"].startswith("1") for each in drawn)
