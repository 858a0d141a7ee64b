"""The policy, handbook, records and reference that a reviewer rules by."""

import shutil
from dataclasses import replace

import pytest
from django.core.cache import cache
from django.template.loader import render_to_string

from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import TaskMaterial
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.suites import material, needs, registry
from benchmark.suites.dossier import TableRows
from benchmark.templatetags.markup import markdown
from benchmark.trials.presentation import diff_blocks
from sandbox.formats import FORMATS, load_suite
from sandbox.formats.material import ReferenceRun
from sandbox.grading.diff import Difference, diff
from sandbox.grading.evidence import Evidence
from sandbox.grading.rules import States, TableRules
from sandbox.providers.config import ModelConfig
from tests.benchmark.test_explain_imports import REFUND, TICKET, tau2
from tests.installation import FOREIGN
from tests.review.acting import Act
from tests.sandbox.foreign import THEIRS
from tests.sandbox.playing import call, copy_of
from tests.scripted_runs import work_off
from tests.stand_in import Say, StandIn, in_turn
from tests.submissions.labs import text_of


@pytest.fixture
def shop(tmp_path, settings):
    settings.ISOLATION = "process"
    cache.clear()
    registry._loaded.clear()
    folder = copy_of("shop", tmp_path)
    (folder / "shop/handbook").mkdir()
    (folder / "shop/handbook/money.md").write_text("# Fees\n\nThere are **none**.\n")
    return folder


def test_an_agent_that_looked_nothing_up_has_its_records_on_the_desk(run, ann, sam):
    sam.dispute(run(Act("shop/refund")).trials.get())
    case = ann.next()
    assert [row["id"] for row in case["records"]["orders"]][0] == "A-1"
    assert "A-2" in [row["id"] for row in case["tables"]["orders"]]
    desk = f"/review/{case['id']}/"
    assert "A-2" in ann.browser.get(desk, {"table": "orders", "rows": "x"}).text
    assert ann.browser.get(desk, {"table": "none", "find": '"*\x00'}).status_code == 200


def test_pages_and_the_api_need_no_folder_and_a_private_suites_are_hidden(db, shop, client):
    suite = registry.add(shop)
    shutil.rmtree(shop)
    task = suite.tasks.get(name="shop/refund")
    assert "There are <strong>none</strong>." in client.get(task.get_absolute_url()).text
    route = f"/api/v1/tasks/{task.pk}/material/"
    shown = client.get(route).json()
    assert "A-1" in shown["reference"][0]["result"] and shown["tables"]["orders"]
    assert client.get(route, {"find": "fee"}).json()["handbook"][0]["title"] == "Fees"
    assert client.get(route, {"find": "kettle"}).json()["handbook"] == []
    assert len({each.handbook_id for each in TaskMaterial.objects.all()}) == 1
    suite.set_private(True)
    assert client.get(route).status_code == 404


def test_a_worker_stores_a_thinkingbox_references_results(transactional_db, settings, monkeypatch):
    settings.ISOLATION = "process"
    task = registry.add(FOREIGN).tasks.get(name="desk.py:test_two_holds")
    assert material.of(task).run.results == ()
    conditions = Conditions(trials=1, tasks=(task.name,), conversation=THEIRS)
    plan = launch.Plan(task.suite, conditions, ModelConfig(spec="baseline:idle"))
    work_off(launch.start(plan).job)
    stored = material.of(task).run
    assert '"H-2"' in stored.results[1].text and stored.start["loans"][0]["id"] == "L-1"


def test_a_thinkingbox_handbook_is_the_sources_that_its_server_indexes():
    suite = load_suite(FOREIGN)
    sources = [{"name": "fees.md", "snippets": [r"## Fees\n\nNone.\nEver.", "No heading."]}, 7]
    task = replace(next(iter(suite.tasks.values())), setup={"library": {"sources": sources}})
    assert [(each.name, each.text) for each in FORMATS[suite.format].handbook(suite, task)] == [
        ("fees.md#Fees", "None.\nEver."),
        ("fees.md#fees.md", "No heading."),
    ]


def test_undeclared_links_are_followed_by_id_and_long_lists_are_not():
    start = {
        "orders": [{"id": "O1", "by": "C1"}, {"id": "O2", "by": "C2"}],
        "customers": [{"id": "C1"}, {"id": "C2"}],
        "lines": [{"id": "L1", "order": "O1", "sku": "S2"}],
        "products": [{"sku": "S1"}, {"sku": "S2"}],
        "visits": [{"id": f"V{number}", "by": "C1"} for number in range(13)],
    }
    wrong = Difference(kind="wrong_value", table="orders", key="O1", field="status")
    assert needs.records_around(ReferenceRun(start=start), Evidence(differences=(wrong,))) == {
        ("orders", 0): True,
        ("customers", 0): False,
        ("lines", 0): False,
        ("products", 1): False,
    }


def test_an_id_in_a_sentence_is_followed_and_a_number_only_where_its_table_is_clear():
    start = {
        "tickets": [{"id": "1", "about": "Order ORD-7 is late.", "user_id": "2", "age": "3"}],
        "users": [{"id": "1"}, {"id": "2"}, {"id": "3"}],
        "articles": [{"id": "1"}, {"id": "2"}],
        "orders": [{"id": "ORD-7"}, {"id": "ORD-8"}, {"id": "ORD-9"}],
    }
    wrong = Difference(kind="wrong_value", table="tickets", key="1", field="status")
    near = needs.records_around(ReferenceRun(start=start), Evidence(differences=(wrong,)), "ORD-9?")
    assert set(near) == {("tickets", 0), ("orders", 0), ("users", 1), ("orders", 2)}


@pytest.mark.slow
def test_a_tau2_dispute_is_shown_true_and_its_policy_can_be_searched(run, ann, sam):
    redirect = ("redirect", ("parcel_id", "P1"), ("town", "York"))
    sam.dispute(run(Act("retail/0", (redirect,), "The fee is 1200.")).trials.get())
    desk = f"/review/{ann.next()['id']}/"
    page = text_of(ann.browser.get(desk, {"find": "waived", "table": "parcels"}))
    assert "1 row, of an excerpt" in page and " of 1 row" not in page and "null" not in page
    assert "Never waive a fee" in page.partition('id="passages"')[2]


def test_a_disputed_import_shows_what_was_required_beside_what_was_done(tmp_path, ann, sam):
    signed = ("refund", {"order": "from Heron", "amount": 30})
    (path := tmp_path / "run.json").write_text(tau2([([REFUND, TICKET], [(0, [signed])])]))
    campaign = import_results(path, ImportOptions(name="Heron")).campaigns[0]
    sam.dispute(campaign.trials.get())
    case = ann.next()
    assert [each["match"] for each in case["writes"]] == ["different", "missing"]
    page = text_of(ann.browser.get(f"/review/{case['id']}/"))
    assert "left out" in page and "from [the agent]" in page
    assert "Heron" not in page + str(case)


def test_an_absent_field_is_not_shown_as_null_and_nested_records_are_folded():
    start = {"trips": [{"id": "A", "note": None}, {"id": "B", "legs": [{"to": "Hull", "fee": 5}]}]}
    actual = {"trips": [{"id": "A", "note": "Late", "status": "cancelled"}, start["trips"][1]]}
    states, rules = (
        States(start=start, required=start, actual=actual),
        {"trips": TableRules(key=("id",))},
    )
    evidence = Evidence(states=states, rules=rules, differences=tuple(diff(states, rules)))
    [block] = diff_blocks(evidence)
    assert [line.cells for line in block.lines] == [
        ([None], [None], ["Late"]),
        ([], [], ["cancelled"]),
    ]
    shown = render_to_string(
        "benchmark/_rows.html", {"shown": TableRows("trips", start["trips"], 2)}
    )
    assert shown.count("null") == 2 and "<table" not in shown and "legs.0" in shown


@pytest.mark.slow
def test_the_alternative_that_a_diff_is_against_is_shown_and_a_reply_is_rendered(
    transactional_db, shop, client
):
    task = shop / "shop/tasks/refund.yaml"
    other = "{tool: refund_order, arguments: {order_id: A-2, amount: 7}}"
    task.write_text(f"{task.read_text()}alternatives:\n  - {{calls: [{other}], reply: Done.}}\n")
    reply = Say("**Refunded** <b>now</b> ![x](http://e.test/x) <DONE>")
    with StandIn(in_turn(call("refund_order", order_id="A-2", amount=8), reply)) as server:
        agent = ModelConfig(spec="openai-chat:m", base_url=server.url)
        conditions = Conditions(trials=1, tasks=("shop/refund",))
        started = launch.create(launch.Plan(registry.add(shop), conditions, agent, "m"))
        work_off(started.job)
    trial = started.campaign.trials.get()
    page = client.get(trial.get_absolute_url()).text
    assert "&quot;amount&quot;: 7" in page.partition('id="alternative"')[2]
    assert "<strong>Refunded</strong>" in page and "<b>now" not in page and "<img" not in page
    shown = client.get(f"/api/v1/trials/{trial.pk}/material/").json()["alternative"]
    assert (shown["number"], shown["calls"][0]["arguments"]["amount"]) == (1, 7)


def test_markdown_can_run_and_load_nothing():
    hostile = "<script>x</script> ![a](http://e.test/a) [b](javascript:x) <http://e.test>"
    shown = markdown(hostile + "\n\n|a|\n|-:|\n|1|")
    assert "<table" in shown and "&lt;script&gt;" in shown
    assert not any(part in shown for part in ("<script", "<img", "<a ", "style="))
