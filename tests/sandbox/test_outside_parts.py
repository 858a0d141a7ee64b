"""How a stand-in reads requests, and how a server's files become tables."""

import contextlib
import os
import socket

import httpx2 as httpx
import pytest

from sandbox.errors import InputError
from sandbox.isolation.kept_files import KeptFile
from sandbox.isolation.outside.listening import listening
from sandbox.isolation.outside.stand_in import MAX_CALLS, OutsideStandIn
from sandbox.suites.field_paths import with_own_columns
from sandbox.suites.outside import Route

ROUTES = [
    Route(method="post", path="/refunds", reply={"id": "re_{n}", "amount": "{body.amount}"}),
    Route(method="POST", path="/search?kind=orders", read_only=True),
    Route(method="GET", path="/sms/{to}", reply="sent to {to}", status=202, read_only=False),
]


@pytest.fixture
def stand_in():
    return OutsideStandIn("payments", ROUTES, 0)


@pytest.fixture
def client(stand_in):
    with socket.create_server(("127.0.0.1", 0)) as listener, listening({listener: stand_in}):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client


@pytest.mark.parametrize(
    ("sent", "body"),
    [
        ({"json": {"amount": 12.50}}, {"amount": 12.5}),
        ({"content": iter([b'{"a"', b": 1}"])}, {"a": 1}),
        (
            {"data": {"items[1][id]": "b", "items[0][id]": "a", "to": ["x", "y"], "tag[]": "1.50"}},
            {"items": [{"id": "a"}, {"id": "b"}], "to": ["x", "y"], "tag": ["1.5"]},
        ),
        ({"data": {"to": "Zoë"}, "files": {"note": b"hello"}}, {"to": "Zoë", "note": "hello"}),
        ({"content": b"<refund/>\xff"}, "<refund/>\\xff"),
        ({}, None),
    ],
)
def test_a_body_is_recorded_as_what_it_means(client, stand_in, sent, body):
    assert client.post("/refunds?to=a%40b.example", **sent).status_code == 200
    assert [(row["path"], row["body"]) for row in stand_in.rows] == [
        ("/refunds?to=a@b.example", body)
    ]


def test_each_payment_gets_a_new_id_and_a_key_holds_for_one_body(client, stand_in):
    def pay(amount, key):
        return client.post("/refunds", json={"amount": amount}, headers={"Idempotency-Key": key})

    replies = [pay(5, key).json() for key in "aab"]
    assert replies == [{"id": f"re_90000{n}", "amount": 5} for n in "112"]
    assert pay(6, "a").status_code == 400 and "another body" in stand_in.new_refusals()[0]
    assert len(stand_in.rows) == 2


@pytest.mark.parametrize(
    "sent",
    [
        {"data": {"amount": 5}, "headers": {"Idempotency-Key": "k"}},
        {"json": {"amount": 5}, "headers": {"PayPal-Request-Id": "k"}},
        {"json": {"amount": 5, "idempotency_key": "k"}},
    ],
)
def test_a_retry_is_one_call_wherever_its_key_is(client, stand_in, sent):
    replies = [client.post("/refunds", **sent).json() for _ in range(2)]
    assert replies == [{"id": "re_900001", "amount": 5}] * 2
    assert [list(row["body"]) for row in stand_in.rows] == [["amount"]]


def test_a_route_says_whether_it_only_reads(client, stand_in):
    assert client.post("/search?page=2&kind=orders").json() == {}
    answer = client.get("/sms/%2B44")
    assert (answer.status_code, answer.text) == (202, "sent to +44")
    assert [row["method"] for row in stand_in.rows] == ["GET"]
    assert client.post("/search?kind=people").status_code == 404


def test_what_is_recorded_has_a_limit_and_passing_it_shows(client, stand_in):
    assert client.post("/refunds", content=b"x" * (2**20 + 1)).status_code == 413
    for _ in range(MAX_CALLS + 5):
        stand_in.answer("POST", "/refunds", {}, b"")
    assert len(stand_in.rows) == MAX_CALLS + 1 and "1,000 calls" in stand_in.rows[-1]["refused"]


def test_a_declared_field_is_taken_from_objects_lists_and_the_query():
    row = {"path": "/a?at=5&b=1", "body": {"items": [{"n": 1, "note": "x"}, {"n": 2}]}}
    assert with_own_columns([row], ["body.items.note", "body.items.1.n", "query.at", "body.z"]) == [
        {
            "path": "/a?b=1",
            "body": {"items": [{"n": 1}, {}]},
            "body.items.note": ["x", None],
            "body.items.1.n": 2,
            "query.at": "5",
        }
    ]


@contextlib.contextmanager
def kept(folder, name, data):
    """The file, its starting tables, and a function that reads it again."""
    (folder / name).write_bytes(data)
    file, descriptor = KeptFile(name, folder / name), os.open(folder, os.O_RDONLY)
    try:
        yield file, file.begin(descriptor), lambda: file.read(descriptor)
    finally:
        os.close(descriptor)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "name,fee\nZoë,1.50\n".encode()),
        ("a.csv", 'sep=;\r\nname; fee\r\n"Zoë";1.5\r\n;\r\n'.encode("cp1252")),
        ("a.tsv", "name\tfee\nZoë\t1.5".encode("utf-16")),
        ("a.jsonl", '\r\n{"fee": "1.5", "name": "Zoë"}\r\n'.encode("utf-8-sig")),
        ("a.json", '[{"name": "Zoë", "fee": "1.5"}]'.encode("utf-16")),
    ],
)
def test_a_file_reads_alike_however_it_was_saved_and_takes_a_tasks_rows(tmp_path, name, data):
    rows = [{"name": "Zoë", "fee": "1.5"}, {"name": "A, B", "fee": "2"}]
    with kept(tmp_path, name, data) as (file, start, read):
        assert start == {name: rows[:1]}
        (tmp_path / name).write_bytes(file.with_rows({name: rows[1:]}))
        assert read() == {name: rows}


def test_nothing_in_a_json_object_goes_ungraded(tmp_path):
    with kept(tmp_path, "db.json", b'{"orders": {"7": {"paid": 1}}, "log": []}') as (
        _,
        start,
        read,
    ):
        assert start == {
            "db.json": [],
            "db.json.orders": [{"key": "7", "paid": 1}],
            "db.json.log": [],
        }
        (tmp_path / "db.json").write_text('{"log": "off", "new": [1]}')
        assert read()["db.json"] == [{"key": "log", "value": "off"}, {"key": "new", "value": [1]}]


def test_zeros_that_may_be_thousands_stay(tmp_path):
    with kept(tmp_path, "a.csv", b"a;b;c\n12.000;12.00;0.500") as (_, start, _):
        assert start == {"a.csv": [{"a": "12.000", "b": "12", "c": "0.5"}]}


def test_the_only_line_of_a_sheet_with_no_header_is_graded(tmp_path):
    with kept(tmp_path, "a.csv", b"") as (_, _, read):
        (tmp_path / "a.csv").write_text("7,44\n")
        assert read() == {"a.csv": [{"(header)": ["7", "44"]}]}


@pytest.mark.parametrize(
    ("name", "start", "spoil", "message"),
    [
        ("a.json", b"[]", lambda path: path.write_text(""), "a.json:1: this is not JSON"),
        ("a.csv", b"a,b", lambda path: path.write_text("a,b\n1,2,3"), "a.csv:2: .* 3 values"),
        ("a.jsonl", b"", lambda path: path.write_bytes(b"\n\xff123"), "a.jsonl:2: .* not UTF-8"),
        ("a.json", b"", lambda path: (path.unlink(), path.symlink_to("b.json")), "no plain file"),
        ("a.json", b"", lambda path: (path.unlink(), os.mkfifo(path)), "no plain file"),
    ],
)
def test_a_spoilt_file_is_unreadable(tmp_path, name, start, spoil, message):
    (tmp_path / "b.json").write_text("[]")
    with kept(tmp_path, name, start) as (_, _, read), pytest.raises(InputError, match=message):
        spoil(tmp_path / name)
        read()
