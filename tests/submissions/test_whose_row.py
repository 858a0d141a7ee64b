"""A row says who sent it, and an upload earns no more than its replay does."""

import json

import pytest

from benchmark.models import Job
from benchmark.models.conditions import Conditions
from benchmark.runs.boards import open_board
from tests.benchmark.test_verify import as_file, played, shop  # noqa: F401
from tests.records import record
from tests.scripted_runs import work_off
from tests.submissions.labs import CSV, Person, text_of, upload


def rows(client):
    (board,) = (b for b in client.get("/api/v1/boards/").json()["results"] if b["standings"])
    return board["slug"], board["standings"]


def test_rows_of_one_name_each_name_who_sent_them(lab, operator, client, tmp_path):
    record(tmp_path, "Egret", {"a": "PP", "b": "PP"})
    for sender, content in ((lab, CSV), (Person("rival"), CSV.replace(b"b,1,1", b"b,1,0"))):
        id = upload(sender, content, organisation="verified")
        operator.step(id, "approve")
        sender.step(id, "publish")
    slug, standings = rows(client)
    senders = [(row["name"], row["sender"]) for row in standings]
    assert senders == [("Egret", None), ("Egret", "lab"), ("Egret", "rival")]
    assert [row["unranked"] for row in standings] == [None, "unverified", "unverified"]
    board = text_of(client.get(f"/boards/{slug}/"))
    assert "sent by the operator" in board and ">verified<" not in board
    for address in (f"/boards/{slug}/", "/boards/", "/compare/"):
        page = text_of(client.get(address))
        assert "sent by lab" in page and "sent by rival" in page
    assert "sent by rival" in text_of(client.get(f"/campaigns/{standings[2]['campaign']}/"))


@pytest.fixture
def replayed(shop, played, operator):  # noqa: F811
    """Uploads one pass and one failure, under the outcomes that the file claims."""
    open_board(shop, Conditions(trials=2))

    def replayed(sender, name, second, **more):
        lines = [each | more for each in json.loads(played)[:2]]
        lines[1]["outcome"] = second
        id = upload(sender, as_file(lines), f"{name}.jsonl", name=name)
        waiting = text_of(operator.browser.get("/operations/"))
        assert "being verified" in waiting and f'id="approve-{id}"' not in waiting
        work_off(Job.objects.filter(kind="verification").latest("id"))
        return id

    return replayed


def test_a_tampered_upload_is_flagged_at_the_button_and_ranked_by_its_replay(
    replayed, lab, operator, client, mailoutbox
):
    cheat = Person("cheat")
    honest, edited = replayed(lab, "Egret", "fail"), replayed(cheat, "Heron", "pass")
    assert "pass@1 is 50.0% (recorded: 100.0%)" in mailoutbox[-1].body
    for page in (text_of(operator.browser.get("/operations/")), operator.page(edited)):
        at_button = page.partition(f'id="approve-{edited}"')[2].partition("</form>")[0]
        assert "Approve with its replay's scores" in at_button and "differs from" in at_button
    # It leaves out a task of its domain, which is no contradiction.
    assert ">differs from" not in operator.page(honest) and ">not verified<" in operator.page(
        honest
    )
    for sender, id in ((lab, honest), (cheat, edited)):
        operator.step(id, "approve")
        sender.step(id, "publish")

    def figures():
        names = ("name", "pass_at_1", "pass_hat_k", "by_replay", "pooled_campaigns")
        return sorted(tuple(map(row.get, names)) for row in rows(client)[1])

    assert figures() == [("Egret", 0.5, 0, False, None), ("Heron", 0.5, 0, True, None)]
    assert "0.0% imported, by its replay" in client.get("/campaigns/heron/badge.svg").text
    assert "100.0%" not in text_of(client.get("/boards/"))
    assert "not those that its file claims" in text_of(client.get(f"/boards/{rows(client)[0]}/"))

    # A second file of the same agent joins the pool by its replay too.
    operator.step(replayed(cheat, "Heron", "pass", cost_usd=1), "approve")
    assert figures()[1][:2] == ("Heron", 0.5) and figures()[1][-1] == 2


def test_an_upload_gains_no_rank_by_stripping_or_copying_its_traces(
    replayed,
    played,  # noqa: F811
    operator,
    client,
):
    passed = json.loads(played)[0]["evidence"]
    sent = {
        "Honest": ("fail", {}),
        "Stripped": ("pass", {"evidence": None}),
        "Emptied": ("pass", {"evidence": {}}),
        "Copied": ("pass", {"evidence": passed}),
    }
    for name, (second, more) in sent.items():
        id = replayed(sender := Person(name.lower()), name, second, **more)
        operator.step(id, "approve")
        sender.step(id, "publish")
    slug, _ = rows(client)
    standings = client.get(f"/api/v1/boards/{slug}/?k=1").json()["standings"]
    assert (standings[0]["name"], standings[0]["rank"]) == ("Honest", 1)
    assert [(row["rank"], row["unranked"]) for row in standings[1:]] == [(None, "unverified")] * 3
    assert "not verified" in client.get("/campaigns/stripped/badge.svg").text
    assert "Not verified, so unranked" in text_of(client.get("/campaigns/stripped/"))
