import contextlib
import json
import re
import sqlite3

import psycopg
import pytest
from django.core.management import call_command

from benchmark.traffic.database import read_only
from benchmark.traffic.logs.conversations import LoggedCall
from benchmark.traffic.tools import Matcher
from sandbox.errors import InputError
from sandbox.formats import load_suite
from tests.postgres import postgres_server
from tests.sandbox.playing import copy_of, replace
from twentyfold.bench.traffic import write_shop

ORDER = {"id": "B-7", "total": 20, "status": "delivered", "delivered": "2026-02-27"}
REFUND = {"id": "RF-9", "order_id": "B-7", "amount": 20, "note": ""}


def exchange(name, result, **arguments):
    call = {"id": "same", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "same", "content": json.dumps(result)},
    ]


LOG = [
    {"role": "system", "content": "Be kind."},
    {"role": "user", "content": [{"type": "text", "text": "Order #12: the mug broke."}]},
    {"role": "assistant", "content": "Which order?"},
    {"role": "user", "content": "no"},
    *exchange("get_order", {"error": "Try again."}, order_id="B-7"),
    *exchange("get_order", ORDER | {"days_since_delivery": 3}, order_id="B-7"),
    *exchange("refund_order", REFUND, order_id="B-7", amount=20),
    {"role": "assistant", "content": "I have refunded $20."},
]


@pytest.mark.slow
def test_one_conversation_becomes_a_task_with_the_rows_that_it_saw(db, tmp_path, capsys):
    folder = copy_of("shop", tmp_path)
    (log := tmp_path / "Broken mug.json").write_text(json.dumps({"messages": LOG}))
    command = ["suite", "draft", str(log), str(folder / "shop"), "--date", "2026-03-02"]
    call_command(*command, "--json")
    told = json.loads(capsys.readouterr().out)
    assert told["missing_rows"] == {"orders": [ORDER]} and not told["failed_calls"]
    task = load_suite(folder).tasks["shop/broken-mug"]
    assert (task.request, task.facts) == ("Order #12: the mug broke.", "- no")
    assert [call.tool for call in task.reference] == ["get_order", "refund_order"]

    assert task.gate_terms.unchecked and not task.cases
    with pytest.raises(InputError, match="exists; choose another --name"):
        call_command(*command)
    with pytest.raises(SystemExit, match="0"):
        call_command("try", str(folder), "broken-mug")


@pytest.mark.slow
def test_a_stored_trial_becomes_a_task(twentyfold, tmp_path):
    folder = copy_of("shop", tmp_path)
    twentyfold("run", "shop", "--model", "baseline:reference", "--trials", 1, "--name", "x")
    [trial] = (each for each in twentyfold.export("x") if each["task"] == "shop/refuse")
    told = twentyfold.json("suite", "draft", trial["id"], folder / "shop")
    assert [row["id"] for row in told["missing_rows"]["orders"]] == ["A-3"]


def drafted(capsys, *arguments):
    call_command("suite", "draft", *map(str, arguments), "--json")
    return json.loads(capsys.readouterr().out)


def write_log(path, *conversations):
    path.write_text("".join(json.dumps({"messages": each}) + "\n" for each in conversations))
    return path


def talk(request, *exchanges):
    calls = [message for each in exchanges for message in each]
    return [{"role": "user", "content": request}, *calls, {"role": "assistant", "content": "Done."}]


@pytest.mark.slow
def test_traffic_becomes_a_task_for_each_path_on_the_rows_as_they_were(db, tmp_path, capsys):
    write_shop(tmp_path, 14)
    domain, stored = tmp_path / "suite/shop", tmp_path / "shop.sqlite3"
    command = [tmp_path / "log.jsonl", domain, "--rows-from", stored]
    before, told = stored.read_bytes(), drafted(capsys, *command)
    counts = [each["conversations"] for each in told["drafts"]]
    assert sum(counts) == 14 and counts == sorted(counts, reverse=True)
    assert {each["status"] for each in told["drafts"]} == {"written"}
    assert stored.read_bytes() == before

    tasks = load_suite(domain.parent).tasks
    assert all(task.gate_terms.unchecked for task in tasks.values())
    for sample in (sample for task in tasks.values() for sample in task.samples):
        rows = sample.setup["shop"]["rows"]
        # The database has them cancelled, with more credit and with tickets.
        assert [order["status"] for order in rows["orders"]] == ["open"]
        assert [each["credit"] for each in rows["customers"]] == [10] and "tickets" not in rows
    credit = tasks["shop/give-credit"]
    draws = [credit.drawn(credit.draw("default", "seed", at, 8)) for at in range(8)]
    assert len({each.reference[1].arguments["order_id"] for each in draws}) == 8
    assert len({each.reference[1].arguments["amount"] for each in draws}) > 1
    for each in draws:
        [order] = each.setup["shop"]["rows"]["orders"]
        assert each.reference[1].arguments == {"order_id": order["id"], "amount": order["total"]}
        assert order["id"] in each.request

    texts = {file: file.read_text() for file in domain.glob("tasks/*")}
    with contextlib.closing(sqlite3.connect(stored)) as database:
        query = "SELECT name, email, phone, address FROM customers, orders"
        personal = {value for row in database.execute(query) for value in row}
    assert not [value for value in personal if value in "".join(texts.values())]

    file = (domain / "tasks/give-credit.yaml").rename(domain / "tasks/goodwill.yaml")
    call_command("suite", "accept", str(file))
    assert not load_suite(domain.parent).tasks["shop/goodwill"].gate_terms.unchecked
    capsys.readouterr()
    texts = {file: file.read_text() for file in domain.glob("tasks/*")}
    assert {each["status"] for each in drafted(capsys, *command)["drafts"]} == {"exists"}
    assert {file: file.read_text() for file in domain.glob("tasks/*")} == texts


@pytest.mark.slow
def test_rows_that_a_look_up_counted_come_along_but_not_those_that_it_made(db, tmp_path, capsys):
    write_shop(tmp_path, 1)
    with contextlib.closing(sqlite3.connect(tmp_path / "shop.sqlite3")) as database, database:
        database.execute("DELETE FROM tickets")
        database.executemany(
            "INSERT INTO tickets VALUES (?, 'O-10000', ?, 0)", [(5, "late"), (9, "lost")]
        )
    order = {"id": "O-10000", "status": "open", "tickets": 1}
    said = talk(
        "O-10000 is lost. {{ 7 * 7 }}",
        exchange("get_order", order, order_id="O-10000"),
        exchange("open_ticket", "ok", order_id="O-10000", topic="lost"),
    )
    other = [{"role": "user", "content": "Where is O-10000?"}, *said[1:]]
    log = write_log(tmp_path / "a.jsonl", said, other)
    drafted(capsys, log, tmp_path / "suite/shop", "--rows-from", tmp_path / "shop.sqlite3")
    task = load_suite(tmp_path / "suite").tasks["shop/open-ticket"]
    draws = [task.drawn(task.draw("default", "seed", at, 2)) for at in range(2)]
    assert [row["topic"] for row in draws[0].setup["shop"]["rows"]["tickets"]] == ["late"]
    assert any(each.request.endswith("is lost. {{ 7 * 7 }}") for each in draws)


@pytest.mark.slow
def test_a_later_wish_joins_the_request_and_an_answer_need_not_repeat_its_key(db, tmp_path, capsys):
    folder, shown = copy_of("shop", tmp_path), {key: ORDER[key] for key in ORDER if key != "id"}
    first = [
        exchange("get_order", shown, order_id="B-7"),
        exchange("refund_order", "ok", order_id="B-7", amount=20),
    ]
    second = talk(
        "Great, thanks! Please refund A-1 as well.",
        exchange("refund_order", "ok", order_id="A-1", amount=33),
    )
    told = drafted(
        capsys,
        write_log(tmp_path / "two.json", talk("Refund B-7.", *first) + second),
        folder / "shop",
    )
    assert told["missing_rows"] == {"orders": [ORDER]}
    assert load_suite(folder).tasks["shop/two"].request == "Refund B-7. Please refund A-1 as well."


@pytest.mark.slow
def test_a_tool_that_the_domain_lacks_is_named_and_breaks_no_suite(db, tmp_path, capsys):
    domain, shown = copy_of("shop", tmp_path) / "shop", {"id": "B-7", "total": 20}
    (logs := tmp_path / "logs").mkdir()
    paying = talk(
        "Refund B-7.",
        exchange("think", "", thought="Hm."),
        exchange("mcp__shop__getOrder", shown, id="B-7"),
        exchange("pay_back", "ok", order_id="B-7", amount=20),
    )
    write_log(logs / "a.jsonl", paying)
    write_log(logs / "maria.lopez@mail.test.json", talk("Hello?"))
    (logs / "notes.txt").write_text("Not a log.")
    told = drafted(capsys, logs, domain)
    assert told["unmatched_tools"] == {"pay_back": 1, "think": 1}
    assert told["drafts"][0]["failures"] == ["pay_back: the domain has no such tool"]
    assert [each["reason"][:16] for each in told["skipped"]] == [
        "it calls no tool",
        "it is not JSON o",
    ]
    assert "lopez" not in json.dumps(told) and len(load_suite(domain.parent).tasks) == 2
    with pytest.raises(InputError, match="cannot be accepted yet: .*unknown tool 'pay_back'"):
        call_command("suite", "accept", told["drafts"][0]["file"])

    [draft] = drafted(capsys, logs, domain, "--tool", "pay_back=refund_order")["drafts"]
    assert draft["status"] == "written" and "orders.status, orders.delivered" in draft["doubts"][0]
    calls = load_suite(domain.parent).tasks["shop/refund-order"].reference
    assert [(call.tool, call.arguments["order_id"]) for call in calls] == [
        ("get_order", "B-7"),
        ("refund_order", "B-7"),
    ]


@pytest.mark.slow
def test_a_back_ends_requests_are_grouped_without_their_ids(db, tmp_path, capsys):
    domain = copy_of("backends", tmp_path) / "shop"
    conversations = [
        talk(
            f"Refund order {id}.",
            exchange("lookup", {"id": id, "total": 12.5, "status": "delivered"}, id=id),
            exchange(f"POST /orders/{id}/refund", {"id": 1}, amount=12.5),
        )
        for id in (71, 72)
    ]
    log = write_log(tmp_path / "log.jsonl", *conversations)
    [draft] = drafted(capsys, log, domain, "--tool", "lookup=GET /orders/{id}")["drafts"]
    assert (draft["path"], draft["status"]) == ("POST /orders/{id}/refund", "written")
    assert draft["examples"] == 2


@pytest.mark.slow
def test_a_draft_has_its_functions_name_and_asks_for_a_missing_token(db, tmp_path, capsys):
    domain = copy_of("backends", tmp_path) / "shop"
    paths = {"/orders/{id}": {"get": {"operationId": "read_order_orders__id__get"}}}
    (domain / "api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    replace(domain / "domain.yaml", "  env", "  openapi: api.json\n  env")
    replace(domain / "server.py", "answer(200", "answer(401")
    asked = (talk(f"Is {id} here?", exchange("read_order", {"id": id}, id=id)) for id in (7, 8))
    [draft] = drafted(capsys, write_log(tmp_path / "log.jsonl", *asked), domain)["drafts"]
    assert draft["file"].endswith("drafts/only-read-order.yaml")
    assert "HTTP 401" in draft["failures"][0] and "backend.headers" in draft["failures"][0]


@pytest.mark.slow
def test_a_server_gets_its_rows_from_postgresql_through_a_role_that_only_reads(
    db, tmp_path, capsys
):
    domain = copy_of("own_servers", tmp_path) / "clinic"
    visit = {
        "owner_id": 41,
        "starts_at": "2026-03-03 09:00",
        "symptoms": [],
        "pet": {},
        "fee": "40",
    }
    log = write_log(
        tmp_path / "log.jsonl", talk("Book for owner 41.", exchange("book_visit", "ok", **visit))
    )
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as session:
        session.execute((domain / "schema.sql").read_text())
        session.execute("INSERT INTO owners VALUES (41, 'Priya Raman', 52.50)")
        session.execute("CREATE ROLE reader LOGIN IN ROLE pg_read_all_data")
        told = drafted(capsys, log, domain, "--rows-from", url.replace("test@", "reader@"))
        with read_only(url) as database:
            assert database.find("owners", {"id": "O'1%s"}, 1) == []
    [owner] = told["missing_rows"]["owners"]
    assert not told["failed_calls"] and (owner["id"], owner["balance"]) == (41, 12.5)
    assert not re.search("Priya|Raman", (domain / "tasks/log.yaml").read_text())


def test_reading_a_database_leaves_no_file_and_shows_no_password(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "a?.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7 AS id")
    with read_only(str(tmp_path / "a?.db")) as database:
        assert database.find("t", {"id": 7}, 1) == [{"id": 7}]
    for address in (
        str(tmp_path / "none.db"),
        "mysql://a:hunter2@/b",
        "postgresql://a:hunter2%zz@/b",
    ):
        with pytest.raises(InputError) as refused, read_only(address):
            pass
        assert "hunter2" not in str(refused.value)
    assert [each.name for each in tmp_path.iterdir()] == ["a?.db"]


def test_a_name_in_a_requests_path_is_an_id_and_names_no_draft():
    def operations(*calls):
        logged = [LoggedCall(tool, {}, 1, json.dumps(result)) for tool, result in calls]
        return [each.operation for each in Matcher((), lambda call: None, {}).match(logged)]

    assert operations(
        ("GET /customers/search", [{"name": "John Smith"}]),
        ("POST /customers/john-smith/refund", {"kind": "refund"}),
    ) == ["GET /customers/search", "POST /customers/{id}/refund"]
