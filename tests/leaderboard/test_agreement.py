"""Whatever shows a score shows the same one, and says how many attempts were restarted."""

import csv
import io
import json
import random
from statistics import fmean
from xml.etree import ElementTree

import pytest

from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import Campaign
from benchmark.scoring.comparison import compare
from benchmark.scoring.report import build_report
from leaderboard.gate import output
from leaderboard.gate.decision import Thresholds, decide
from leaderboard.gate.junit import junit
from leaderboard.gate.markdown import markdown
from review.rulings import retire
from tests.scripted_runs import as_if_run
from twentyfold.cli.reporting import finish_with_report

N = 4
THRESHOLDS = Thresholds(min_success=0.5, min_dependable=0.5, max_error_rate=0.5)


def standings(client, campaign):
    """Its row in the API, the JSON download and the CSV download."""
    slug = campaign.board.slug
    text = client.get(f"/boards/{slug}/standings.csv").getvalue().decode("utf-8-sig")
    (cells,) = csv.DictReader(io.StringIO(text))
    words = ("campaign", "name", "source", "board", "scores", "scope", "unranked")
    return [
        *client.get(f"/api/v1/boards/{slug}/").json()["standings"],
        *client.get(f"/boards/{slug}/standings.json").json()["standings"],
        {k: json.loads(cell.lower() or "null") for k, cell in cells.items() if k not in words},
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_report_api_downloads_and_gate_agree(record, client, admin_user, seed):
    chance, gaps = random.Random(seed), seed % 2
    marks = {f"d{at % 2}/t{at}": "".join(chance.choices("PPPPFEW", k=N)) for at in range(8)}
    marks |= {"d0/sure": "PPPP", "d1/mixed": "PFEW", "d1/retired": "PE.P"}
    if gaps:
        marks |= {"d0/begun": "P.P.", "d1/last": "...F"}
    campaign = record("agent", marks, cost=0.25)
    retire(campaign.board.suite.tasks.get(name="retired"), admin_user, "It is faulty.")
    Campaign.objects.update(restarts=seed)
    campaign = Campaign.objects.get()
    del marks["d1/retired"]

    tasks = [letters.replace(".", "") for letters in marks.values()]
    trials, dependable = "".join(tasks), tasks.count("P" * N)
    usually = fmean(task.count("P") / len(task) for task in tasks)
    always = None if gaps else dependable / len(tasks)
    expected = {
        "complete": not gaps,
        "discarded_attempts": seed,
        "pass_at_1": usually,
        "pass_hat_k": always,
        "pass_at_k": None if gaps else fmean("P" in task for task in tasks),
        "retention": always and always / usually,
        "dependable_tasks": dependable,
        "pending": trials.count("W"),
        "error_rate": trials.count("E") / len(trials),
        "cost_per_success": 0.25 * len(trials) / trials.count("P"),
        "cost_per_dependable_task": 0.25 * len(trials) / dependable,
    }
    report = build_report(campaign)
    assert client.get("/api/v1/campaigns/agent/").json() == report
    report |= {name: report[name].get(str(N)) for name in ("pass_hat_k", "pass_at_k")}
    report["pending"] = report["outcomes"]["pending"]
    shown = {name: report[name] for name in expected}
    assert shown == pytest.approx(expected)
    for row in standings(client, campaign):
        assert {name: row[name] for name in expected} == shown

    gate = decide(campaign, THRESHOLDS)
    assert (gate.complete, gate.trials, gate.discarded_attempts) == (not gaps, len(trials), seed)
    success, consistency, errors = (check.value for check in gate.checks[:3])
    # On these very tasks the gate's unit is the trial, which is pass@1 once none is missing.
    assert success == pytest.approx(trials.count("P") / len(trials))
    assert consistency == pytest.approx(dependable / (len(tasks) - 2 * gaps))
    assert errors == pytest.approx(report["error_rate"])
    similar = decide(campaign, Thresholds(min_success=0.5, scope="similar"))
    assert similar.checks[0].value == pytest.approx(report["pass_at_1"])
    assert compare(campaign, campaign).pass_at_1.first == report["pass_at_1"]


def test_a_task_retired_on_either_side_is_not_compared(record, admin_user):
    first = record("first", {"a": "PP", "b": "PP"})
    second = record("second", {"a": "PP", "b": "FF", "c": "PP"})
    retire(second.board.suite.tasks.get(name="b"), admin_user, "It is faulty.")
    for pair in ((first, second), (second, first)):
        assert [task.first.name for task in compare(*pair).tasks] == ["a"]


@pytest.mark.parametrize("restarts", [0, 3])
def test_restarted_attempts_are_shown_wherever_the_score_is(record, client, capsys, restarts):
    campaign = record("agent", {"a": "PP", "b": "PF"})
    campaign.restarts = restarts
    campaign.save()
    finish_with_report(campaign, as_json=False)
    pages = (
        campaign.board.get_absolute_url(),
        "/boards/",
        "/campaigns/agent/",
        "/campaigns/agent/gate/?min_success=50",
    )
    for text in (capsys.readouterr().out, *(client.get(page).text for page in pages)):
        assert ("thrown away and started afresh" in text) == bool(restarts)
    assert ("3 restarted" in client.get(pages[0]).text) == bool(restarts)


def test_the_gate_counts_the_restarts_of_extensions_in_every_format(record):
    campaign, more = record("agent", {"a": "PP", "b": "PF"}), record("more", {"a": "PP", "b": "PP"})
    campaign = as_if_run(campaign)
    campaign.restarts = 1
    Campaign.objects.filter(pk=as_if_run(more, extends=campaign.pk).pk).update(restarts=2)
    decision = decide(campaign, THRESHOLDS)
    assert (output.document(decision)["discarded_attempts"], decision.trials) == (3, 8)
    xml = junit(decision)
    assert ElementTree.fromstring(xml).find("*/property").get("value") == "3"
    for text in (xml, markdown(decision), " ".join(decision.warnings)):
        assert "3 attempts were thrown away" in text


def test_whatever_counts_tasks_leaves_a_retired_one_out(record, client, admin_user, tmp_path):
    campaign = record("agent", {f"t{at}": "PP" for at in range(6)} | {"w": "PW", "bad": "FF"})
    retire(campaign.board.suite.tasks.get(name="bad"), admin_user, "It is faulty.")
    board = campaign.board.get_absolute_url()
    for address, words in {
        board: "attempts 7 business tasks",
        f"{board}?revision=1": "attempts 8 business tasks",
        "/boards/": "7 tasks, 2 trials of each · 1 retired",
        "/campaigns/agent/": "7, without 1 retired",
        "/campaigns/agent/citation.bib": "7 tasks x 2 trials; imported, 1 pending, 1 task retired",
        "/campaigns/agent/badge.svg": "85.7% to 100.0% imported, 1 pending, 1 task retired",
        "/campaigns/agent/gate/?min_success=50": "14 trials (1 pending, 1 retired task left out)",
    }.items():
        assert words in " ".join(client.get(address).getvalue().decode().split())
    for address in (f"/api/v1{board}", "/api/v1/campaigns/agent/"):
        document = client.get(address).json()
        assert (document["tasks"], document["retired_tasks"]) == (7, 1)
    for kind in ("csv", "jsonl"):
        file = tmp_path / f"again.{kind}"
        file.write_bytes(client.get(f"/campaigns/agent/trials.{kind}").getvalue())
        again = build_report(import_results(file, ImportOptions(name=kind)).campaigns[0])
        assert (again["tasks"], again["pass_hat_k"]["2"]) == (7, pytest.approx(6 / 7))
