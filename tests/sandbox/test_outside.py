"""What a server sends to other services, and keeps in files, is graded with its rows."""

import json

import pytest

from sandbox.episode.episode import Episode
from sandbox.episode.journal import Journal
from sandbox.episode.replay import RecordedTrial, replay
from sandbox.episode.rules import EpisodeRules
from sandbox.errors import InputError
from sandbox.grading.verdict import grade
from sandbox.trace import Call, Step
from tests.sandbox.playing import EXAMPLES, copy_of, open_pool, replace

pytestmark = pytest.mark.slow

ONE, TWO = "refunds/one", "refunds/two"
SENT = {"amount": "44", "metadata": {"order": "7"}}


def post(route, **arguments):
    return Call(name=f"POST /{route}", arguments=json.dumps(arguments))


def refund(order=7, amount=44, **more):
    return post("refund", order=order, amount=amount, **more)


def play(pool, task, *calls, journal=None):
    task = pool.suite.tasks.get(task) if isinstance(task, str) else task
    with Episode(task, EpisodeRules(), journal=journal).open(pool) as episode:
        for each in calls:
            assert not (result := episode.call(each)[0]).failed, result.text
        episode.act(Step(role="agent", text="That is done. <DONE>"))
        return episode.examine()


def diff(pool, task, *calls):
    return [str(each) for each in play(pool, task, *calls).differences]


@pytest.fixture(scope="module")
def pool():
    with open_pool(EXAMPLES / "outside", "auto") as pool:
        yield pool


@pytest.fixture
def files(tmp_path):
    return copy_of("outside", tmp_path)


def test_paying_twice_fails_although_the_database_ends_right(pool):
    evidence = play(pool, ONE, refund(), refund(skip=["row"]))
    assert evidence.states.actual["refunds"] == evidence.states.required["refunds"]
    [extra] = evidence.differences
    assert (extra.actual["path"], extra.actual["body"]) == ("/refunds", SENT)
    assert grade(evidence, {}).reason == (
        "Extra effect: the call POST /refunds (2 of 2) to outside.payments "
        "should not have been made"
    )


def test_a_payment_with_no_row_and_a_row_with_no_payment_fail(pool):
    assert diff(pool, ONE, refund(skip=["row"])) == [
        "missing effect: the row refunds 1 is not there"
    ]
    assert diff(pool, ONE, refund(skip=["payment"])) == [
        'wrong value: refunds 1 payment is null, should be "re_900001"',
        "missing effect: the call POST /refunds to outside.payments was not made",
    ]


def test_a_wrong_amount_is_named_within_the_body(pool):
    assert diff(pool, ONE, refund(amount=45)) == [
        'wrong value: outside.payments POST /refunds body.amount is "45", should be "44"'
    ]


def test_a_retry_a_look_up_and_another_wording_pass(pool):
    look = post("send", method="GET", path="/charges/ch_7?expand=all")
    evidence = play(pool, ONE, look, look, refund(amount=44.0, sends=3, reason="cracked"))
    assert not evidence.differences
    assert json.loads(evidence.trace.results[0].text) == {"done": {"id": "ch_7"}}


def test_new_ids_and_uuids_may_differ_and_a_range_reaches_into_the_body(pool):
    seven = refund(receipt=True)
    assert not diff(pool, TWO, refund(8, 15, receipt=True), seven)
    assert diff(pool, TWO, refund(8, 14, receipt=True), seven) == [
        "wrong value: outside.payments POST /refunds (1 of 2) "
        'body.amount is "14", should be from 15 to 20'
    ]
    # Both receipts are for one refund.
    other = "/refunds/1/receipts/0b7e5c1a-52c7-4f0e-9d55-1f2a3b4c5d6e"
    wrong = post("send", method="PUT", path=other, form={"refund_id": 1})
    assert len(diff(pool, TWO, seven, refund(8, 20), wrong)) == 2


def test_a_uuid_that_names_something_must_be_the_same(files):
    uuid = "0b7e5c1a-52c7-4f0e-9d55-1f2a3b4c5d6e"
    named = f"{{method: PUT, path: /refunds/a/receipts/{uuid}}}"
    call = f"\n    - {{tool: POST /send, arguments: {named}}}\n  reply"
    replace(files / "refunds/tasks/one.yaml", "44}}\n  reply", f"44, receipt: true}}}}{call}")
    with open_pool(files) as pool:
        for given, passes in ((uuid, True), (uuid.replace("0b", "1b"), False)):
            send = post("send", method="PUT", path=f"/refunds/a/receipts/{given}")
            assert (not diff(pool, ONE, send, refund(receipt=True))) is passes


def test_a_call_that_matches_no_stand_in_is_refused_and_shown(pool):
    calls = [post("send", method=each, path="/payouts") for each in ("GET", "POST")]
    evidence = play(pool, ONE, refund(), *calls)
    assert [step.refused for step in evidence.trace.results] == [
        (),
        ("GET /payouts to payments was refused: it matches no stand-in",),
        ("POST /payouts to payments was refused: it matches no stand-in",),
    ]
    assert [str(each) for each in evidence.differences] == [
        "extra effect: the call POST /payouts to outside.payments was refused: "
        "it matches no stand-in"
    ]


def test_a_file_is_graded_and_one_left_unreadable_fails(pool):
    [extra] = play(pool, ONE, refund(), post("note", order=7)).differences
    assert (extra.table, extra.actual) == ("data/notes.jsonl", {"order": 7})
    verdict = grade(play(pool, ONE, refund(), post("note", order=7, line="{order")), {})
    assert verdict.outcome == "fail"
    assert "cannot be read: data/notes.jsonl:2: this is not JSON" in verdict.reason


def test_a_server_with_only_a_file_needs_no_schema_and_gets_the_tasks_rows(pool):
    task = pool.suite.tasks["notes/two"].samples[0]
    calls = [each.as_call() for each in task.reference]
    evidence = play(pool, task, *calls[::-1])
    assert not evidence.differences
    item = task.reference[0].arguments["text"]
    notes = [row["text"] for row in evidence.states.actual["notes.json.notes"]]
    assert notes == ["milk", f"no {item} left", "tea", item]
    assert diff(pool, task, calls[0]) == [
        "missing effect: the call POST /messages (2 of 2) to outside.chat was not made",
        "missing effect: the row notes.json.notes 4 is not there",
    ]


def test_resuming_and_verifying_rebuild_the_records(pool):
    journal = Journal()
    with Episode(pool.suite.tasks[TWO], EpisodeRules(), journal=journal).open(pool) as episode:
        episode.call(refund(8, 20, receipt=True))
    evidence = play(pool, TWO, refund(receipt=True), journal=journal)
    assert not evidence.differences and len(evidence.states.actual["outside.payments"]) == 4
    assert replay(pool, pool.suite.tasks[TWO], RecordedTrial(evidence, "pass", 1)).mismatch is None


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("domain.yaml", "/refunds,", "/refund,", "one.yaml:5: .*POST /refunds .* no stand-in"),
        ("domain.yaml", "outside.payments}", "outside.payment}", ":3: .*did you mean 'payments'"),
        ("domain.yaml", "{outside.payments}", "https://pay.example", ":5: .*must be told"),
        ("domain.yaml", "path: /refunds,", "path: refunds,", ":6: .*such as /refunds"),
        ("domain.yaml", "reply: {id", "replies: {id", ":6: .*did you mean 'reply'"),
        ("domain.yaml", "body.metadata", "metadata", ":11: unknown column 'metadata.reason'"),
        ("domain.yaml", "data/notes.jsonl", "../notes.jsonl", ":9: .*must lie within"),
        ("domain.yaml", "notes.jsonl", "notes.txt", ":9: .*ending in .json"),
        ("data/notes.jsonl", '"text"', "text", "notes.jsonl:1: this is not JSON"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(files, file, old, new, message):
    replace(files / "refunds" / file, old, new)
    with pytest.raises(InputError, match=message), open_pool(files) as pool:
        play(pool, ONE)


def test_a_large_file_is_kept_as_an_excerpt_and_graded_whole(files):
    lines = (json.dumps({"order": order}) + "\n" for order in range(3000))
    (files / "refunds/data/notes.jsonl").write_text("".join(lines))
    with open_pool(files) as pool:
        assert not diff(pool, ONE, refund())
        evidence = play(pool, ONE, refund(), post("note", order=2999))
    assert [each.actual for each in evidence.differences] == [{"order": 2999}]
    assert evidence.excerpted == {"data/notes.jsonl": 3000}
    assert len(evidence.states.actual["data/notes.jsonl"]) < 10


def test_a_file_that_git_ignores_holds_real_data_and_so_starts_absent(files):
    (files / "refunds/.gitignore").write_text("data/\n")
    with open_pool(files, "auto") as pool:
        assert play(pool, ONE, refund()).states.start["data/notes.jsonl"] == []
