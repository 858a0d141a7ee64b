"""Files as other tools really write them."""

import gzip
import importlib
import json
from pathlib import Path

import pytest
from django.apps import apps

from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import Campaign, Suite
from benchmark.scoring.report import build_report
from benchmark.trials import archive
from sandbox.errors import InputError
from tests.records import evidence

pytestmark = pytest.mark.django_db
EXAMPLES = Path(__file__).parents[1] / "example_results"


@pytest.fixture
def load(tmp_path):
    def load(*records, **options):
        (path := tmp_path / "results.json").write_text("\n".join(map(json.dumps, records)))
        return import_results(path, ImportOptions(**options)).campaigns[0]

    return load


def tau2_run(domain="airline", reward=1, model="small-1"):
    ids = [str(number) for number in range(5)]
    return {
        "info": {
            "num_trials": 1,
            "agent_info": {"llm": model},
            "environment_info": {"domain_name": domain},
        },
        "tasks": [{"id": id, "user_scenario": {"instructions": f"{domain} {id}"}} for id in ids],
        "simulations": [
            {"id": f"s{id}", "task_id": id, "trial": 0, "reward_info": {"reward": reward}}
            for id in ids
        ],
    }


@pytest.mark.parametrize("stored_earlier", [False, True])
def test_tasks_with_the_same_ids_and_other_requests_get_their_own_board(load, stored_earlier):
    airline = load(tau2_run())
    if stored_earlier:
        Suite.objects.update(files={})
        migration = importlib.import_module("benchmark.migrations.0021_task_content")
        migration.fingerprint_imports(apps, None)
    retail = load(tau2_run("retail"))
    assert airline.board != retail.board
    assert retail.board.suite.tasks.get(name="0").request == "retail 0"
    assert load(tau2_run("retail", 0)).board == retail.board
    assert load(tau2_run("airline", 0)).board == airline.board
    bare = [{"task": str(n), "domain": "retail", "trial": 0, "outcome": "pass"} for n in range(5)]
    assert load(*bare).board == retail.board


def test_one_row_a_task_is_one_trial_whatever_its_number(load):
    report = build_report(load([{"task_id": n, "trial": n, "reward": n % 2} for n in range(100)]))
    assert (report["trials_per_task"], report["missing_trials"], report["pass_at_1"]) == (1, 0, 0.5)


def test_a_failed_comparison_names_the_field_its_value_and_the_required_one(load):
    traceback = (
        "Traceback (most recent call last):\nAssertionError: The hashes differ\n\n"
        '1. Path: tickets[5].status\n   Type: value mismatch\n   Result:  "pending"\n'
        '   Golden:  "solved"\n\n'
    )
    trial = load({"uid": "a", "test_result": {"result": False, "tb": traceback}}).trials.get()
    reason = 'tickets[5].status is "pending", where "solved" is required'
    assert trial.verdicts.get().reason == reason


@pytest.mark.slow
def test_an_export_with_a_table_of_100000_rows_imports(load):
    rows = [{"id": n, "note": f"{n:060}"} for n in range(100_000)]
    kept = evidence(True).model_dump(mode="json")
    kept["states"] = dict.fromkeys(("start", "required", "actual"), {"orders": rows})
    campaign = load({"twentyfold": 1, "task": "a", "trial": 1, "outcome": "pass", "evidence": kept})
    assert archive.evidence_of(campaign.trials.get()).states.actual["orders"] == rows


def test_json_lines_as_people_type_them(load):
    assert load({"task": "a", "trial": 1, "outcome": " Pass"}).trials.get().outcome == "pass"
    with pytest.raises(InputError, match="line 1: task is missing"):
        load({"trial": 1, "outcome": "pass"})


def test_a_tau2_folder_reads_like_its_single_file(load, tmp_path):
    run, folder = tau2_run(), tmp_path / "run"
    single = load(run)
    (folder / "simulations").mkdir(parents=True)
    simulations = run.pop("simulations")
    index = [{"id": each["id"]} for each in simulations]
    (folder / "results.json").write_text(json.dumps(run | {"simulation_index": index}))
    for reward in (1, 0):
        for each in simulations:
            graded = each | {"reward_info": {"reward": reward}}
            (folder / f"simulations/{each['id']}.json").write_text(json.dumps(graded))
        (campaign,) = import_results(folder).campaigns
        assert (campaign.board, build_report(campaign)["pass_at_1"]) == (single.board, reward)
    (folder / "simulations/s3.json").unlink()
    with pytest.raises(InputError, match="simulations/s3.json is missing"):
        import_results(folder / "results.json")


def test_a_tau2_submission_gives_reported_totals_for_each_domain(load, client):
    airline = {"pass_1": 84.0, "pass_2": 77.5, "pass_3": 73.5, "pass_4": 70.0, "cost": 0.5}
    submission = {
        "model_name": "Example",
        "submission_date": "2026-01-15",
        "results": {"airline": airline, "retail": {"pass_1": 50, "cost": 0}, "telecom": None},
    }
    first = load(submission)
    report = build_report(first)
    assert report["pass_hat_k"] == {"1": 0.84, "2": 0.775, "3": 0.735, "4": 0.7}
    assert (report["source"], report["dependable_tasks"]) == ("reported", 35)
    assert report["cost_usd"]["agent"] == 100
    retail = build_report(Campaign.objects.get(board__suite__name="tau2-bench-retail"))
    assert (retail["pass_hat_k"]["4"], retail["cost_usd"]["agent"]) == (None, None)
    later = submission | {"model_name": "Later", "submission_date": "2026-02-01"}
    assert load(later).board == first.board
    board = client.get(f"/api/v1/boards/{first.board.slug}/?k=2").json()
    assert [row["pass_hat_k"] for row in board["standings"]] == [0.775, 0.775]
    assert {row["unranked"] for row in board["standings"]} == {"own_setup"}


def inspect_log():
    return json.loads(gzip.decompress((EXAMPLES / "orders.json.gz").read_bytes()))


@pytest.mark.parametrize("name", ["orders.eval", "orders.json.gz"])
def test_our_figures_for_an_inspect_log_equal_inspects_own(name):
    (campaign,) = import_results(EXAMPLES / name, ImportOptions(price="1,10")).campaigns
    log, report = inspect_log(), build_report(campaign)
    theirs = {s["reducer"]: s["metrics"]["accuracy"]["value"] for s in log["results"]["scores"]}
    ours = [report["pass_at_1"], report["pass_at_k"]["2"], report["pass_hat_k"]["3"]]
    assert ours == pytest.approx([theirs["mean"], theirs["pass_at_2"], theirs["at_least_3"]])
    (used,) = log["stats"]["model_usage"].values()
    cost = (used["input_tokens"] + 10 * used["output_tokens"]) / 1e6
    assert campaign.agent_cost == pytest.approx(cost) and campaign.scripted
    (result,) = archive.evidence_of(campaign.trials.get(task__name="3", number=1)).trace.results
    assert (result.answers.name, result.text, result.failed) == ("get_order", "no such order", True)


def test_inspect_logs_share_a_board_only_with_the_same_user_and_grader(load):
    def board(name, **roles):
        log = inspect_log()
        log["eval"] |= {"model": name, "model_roles": roles or None}
        return load(log).board

    kind, stern = {"model": "openai/kind", "config": {}}, {"model": "openai/stern"}
    first = board("a", user=kind, grader=kind)
    assert board("b", user=kind, grader=[kind]) == first
    others = board("c", user=stern, grader=kind), board("d", user=kind, grader=stern), board("e")
    assert len({first, *others}) == 4 and first.conditions.judge.spec == "openai/kind"


def test_an_inspect_log_with_gaps_or_partial_credit(load, tmp_path):
    log = inspect_log()
    del log["samples"][0]
    log["samples"][0] |= {"scores": None, "error": {"message": "The provider is down."}}
    report = build_report(load(log))
    assert (report["missing_trials"], report["outcomes"]["error"]) == (1, 1)
    log["samples"][1]["scores"]["match"]["value"] = "P"
    with pytest.raises(InputError, match="neither a pass nor a failure"):
        load(log)
    (torn := tmp_path / "torn.eval").write_bytes((EXAMPLES / "orders.eval").read_bytes()[:9000])
    with pytest.raises(InputError, match="damaged or cut short"):
        import_results(torn)
