"""A server that counts on from its highest id gives a deleted last row's id out again."""

import json

import pytest

from sandbox.formats.examination import compare_again, harm_of
from sandbox.grading.evidence import Evidence
from sandbox.soundness.probe_run import run_calls
from sandbox.suites.task import ReferenceCall
from tests.grading.databases import declared, graded
from tests.grading.test_whole_trials import findings
from tests.sandbox.playing import append, copy_of, open_pool, replace

SCHEMA = """CREATE TABLE credits (id TEXT PRIMARY KEY, amount REAL);
    CREATE TABLE outbox (id INTEGER PRIMARY KEY, payload TEXT);
    INSERT INTO credits VALUES ('C-1001', 1), ('C-1002', 2);"""
TOOLS = '''
import json
from twentyfold.tools import Store, tool

def told(store, event, row):
    store.insert("outbox", payload=json.dumps({"event": event, **row}))

@tool
def give(store: Store, amount: float):
    """Give a credit."""
    told(store, "given", store.insert("credits", id=store.next_id("credits", "C-"), amount=amount))

@tool
def withdraw(store: Store, id: str):
    """Take one back."""
    told(store, "withdrawn", store.delete("credits", id))

@tool
def set_all(store: Store, amounts: list[float]):
    """Replace them all."""
    store.query("DELETE FROM credits")
    for amount in amounts:
        store.insert("credits", id=store.next_id("credits", "C-"), amount=amount)
'''
GIVE, WITHDRAW = ("give", {"amount": 5}), ("withdraw", {"id": "C-1002"})
REFERENCES = {
    "withdraw-first": [WITHDRAW, GIVE],
    "give-first": [GIVE, WITHDRAW],
    "at-once": [("set_all", {"amounts": [1, 2, 5]})],
}


def suite(folder, generated_id=True):
    tables = {
        "credits": {"generated_id": generated_id, "money": "amount"},
        "outbox": {"generated_id": True},
    }
    files = {"schema.sql": SCHEMA, "tools.py": TOOLS, "policy.md": "Help."}
    files["domain.yaml"] = json.dumps({"tables": tables})
    for name, calls in REFERENCES.items():
        reference = {"calls": [{"tool": t, "arguments": a} for t, a in calls], "reply": "Done."}
        task = {"request": "Go.", "date": "2026-03-02", "reference": reference}
        files[f"tasks/{name}.yaml"] = json.dumps(task)
    (folder / "d/tasks").mkdir(parents=True)
    (folder / "suite.yaml").write_text("name: credits")
    for name, text in files.items():
        (folder / "d" / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with open_pool(suite(tmp_path_factory.mktemp("suite"))) as pool:
        yield pool


def played(pool, task, *calls):
    made = [ReferenceCall(*each) for each in calls]
    return run_calls(pool, pool.suite.tasks[f"d/{task}"], made).evidence


@pytest.mark.parametrize("task", ["withdraw-first", "give-first"])
@pytest.mark.parametrize("order", [1, -1])
def test_deleting_the_last_row_and_adding_one_pass_in_either_order(pool, task, order):
    right = played(pool, task, *[WITHDRAW, GIVE][::order])
    assert right.can_pass
    assert compare_again(Evidence.model_validate_json(right.model_dump_json()), ()).can_pass

    wrong = played(pool, task, *[WITHDRAW, ("give", {"amount": 7})][::order])
    told = {(each.table, each.field, each.alternative) for each in wrong.differences}
    assert ("credits", "amount", 0) in told
    assert harm_of(wrong).cents == 200


def test_one_call_may_make_the_rows_again_in_any_order(pool):
    assert played(pool, "at-once", ("set_all", {"amounts": [5, 1, 2]})).can_pass
    assert not played(pool, "at-once", ("set_all", {"amounts": [5, 2, 2]})).can_pass


def test_suite_check_names_a_key_that_comes_again_and_is_not_declared(tmp_path):
    folder = suite(tmp_path, generated_id=False)
    replace(folder / "d/tools.py", 'store.insert("outbox",', "dict(")
    found = {each.task for each in findings(folder, True) if each.kind == "order_sensitive"}
    assert found == {"d/withdraw-first", "d/give-first"}


SEATS = "CREATE TABLE seats (id int PRIMARY KEY, who text); INSERT INTO seats VALUES {};"
TWO = SEATS.format("(1, 'Ann'), (2, 'Bo')")
ADD = "INSERT INTO seats SELECT max(id) + 1, 'Cy' FROM seats;"
DELETE, EDIT = "DELETE FROM seats WHERE who = 'Bo';", "UPDATE seats SET who = 'Cy' WHERE id = 2;"


def passes(database, schema, reference, *agent):
    tables = {"seats": declared(generated_id=True)}
    return graded(database, schema, reference, "".join(agent), tables).can_pass


def test_a_row_that_the_reference_edits_may_not_be_replaced(database):
    assert passes(database, TWO, [DELETE, ADD], ADD, DELETE)
    assert not passes(database, TWO, [EDIT], ADD, DELETE)


def test_no_edit_passes_for_a_new_row_where_no_id_comes_twice(sqlite):
    counted = "INSERT INTO seats VALUES (3, 'Cy');"
    assert not passes(sqlite, TWO, [counted, DELETE], EDIT)
    assert not passes(sqlite, SEATS.format("(1, 'Ann'), (2, 'Bo'), (3, 'Di')"), [ADD, DELETE], EDIT)


def test_doing_nothing_does_not_pass_for_making_a_row_again(sqlite):
    assert not passes(sqlite, TWO, [ADD.replace("Cy", "Bo"), "DELETE FROM seats WHERE id = 2"], "")


def test_a_row_must_point_at_the_new_row_and_not_at_the_deleted_one(sqlite):
    schema, meal = f"{TWO} CREATE TABLE meals (seat_id int);", "INSERT INTO meals VALUES ({});"
    reference = [DELETE, ADD, meal.format(2)]
    assert passes(sqlite, schema, reference, ADD, meal.format(3), DELETE)
    assert not passes(sqlite, schema, reference, ADD, meal.format(2), DELETE)


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_counts_if_it_gives_the_new_row_an_old_one_s_rows(sqlite, order):
    schema = f"{TWO} CREATE TABLE meals (seat int); INSERT INTO meals VALUES (2);"
    tables = {"seats": declared(generated_id=True), "meals": declared(references={"seat": "seats"})}
    reference = [DELETE, ADD][::order]
    assert not graded(sqlite, schema, reference, "".join(reference[::-1]), tables).can_pass


@pytest.mark.slow
def test_a_back_end_needs_no_declaration(tmp_path):
    shop = copy_of("backends", tmp_path) / "shop"
    replace(shop / "schema.sql", " AUTOINCREMENT", "")
    append(shop / "seed.sql", "INSERT INTO refunds VALUES (1, 7, 5, '2026-01-01');")
    again = 'db.execute("DELETE FROM refunds WHERE order_id = ?", row[:1])\n        made ='
    replace(shop / "server.py", "made =", again)
    second = "    - {tool: POST /orders/8/refund, arguments: {amount: 1}}\n  reply"
    replace(shop / "tasks/refund.yaml", "  reply", second)
    with open_pool(shop.parent) as pool:
        task = pool.suite.tasks["shop/refund"]
        assert run_calls(pool, task, task.reference[::-1]).can_pass
