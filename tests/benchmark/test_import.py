import gzip
import json

import pytest

from benchmark.exports.trial_lines import export_lines
from benchmark.imports import storing, upload
from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import Blob, Campaign, Suite, Trial, Verdict
from benchmark.scoring.report import build_report
from benchmark.trials import archive
from sandbox.errors import InputError
from sandbox.trace import Ending
from tests.records import record

pytestmark = pytest.mark.django_db
CSV = "task,trial,passed\na,1,1\na,2,0\nb,1,1\nb,2,1\n"


@pytest.fixture
def load(tmp_path):
    def load(content, file="results.dat", **options):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return import_results(tmp_path / file, ImportOptions(**options)).campaigns[0]

    return load


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tb_row(task="a", repetition=0, status="paid", **more):
    states = {"initial": "open", "golden": "paid", "result": status}
    effects = {f"{k}_db_state": {"orders": [{"id": 1, "status": v}]} for k, v in states.items()}
    effects |= {"golden_db_hash": "paid", "result_db_hash": status}
    effects["diff"] = [{"path": "orders[0].status"}] * (status != "paid")
    return {
        "uid": task,
        "messages": [
            {"T": "Text", "role": "system", "content": "Be exact."},
            {"T": "Text", "role": "user", "content": "Pay order 1."},
            {"T": "Text", "role": "assistant", "content": "Hm.", "metadata": {"tag": "think"}},
            {"T": "ParallelToolCall", "tool_calls": [{"id": "c", "name": "pay", "arguments": {}}]},
            {"T": "ToolResponse", "id": "c", "name": "pay", "content": "{}"},
            {"T": "Text", "role": "assistant", "content": "Paid\0 \ud800 <DONE>"},
        ],
        "test_result": {"result": status == "paid"},
        "test_context": {"effects": {"shop": effects}},
        "usage": [{"input_tokens": 1000, "output_tokens": 100}] * 2,
        "metadata": {"repetition": repetition, "scenario": "shop"},
        "finish_reason": "done",
    } | more


def tau2_run(**changes):
    messages = [
        {"role": "assistant", "content": "Hi!"},
        {"role": "user", "tool_calls": [{"id": "u", "name": "reboot", "arguments": {}}]},
        {"role": "tool", "id": "u", "content": "done", "requestor": "user"},
        {
            "role": "assistant",
            "tool_calls": [{"id": "c", "name": "find", "arguments": {"n": 1}}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
        },
        {"role": "tool", "id": "c", "content": "no such line", "error": True},
    ]
    simulation = {
        "task_id": "7",
        "termination_reason": "user_stop",
        "agent_cost": 0.5,
        "user_cost": 0.25,
        "reward_info": {"reward": 1.0},
        "messages": messages,
    }
    return {
        "info": {
            "num_trials": 2,
            "agent_info": {"llm": "small-1"},
            "environment_info": {"domain_name": "telecom", "policy": "Be kind."},
        },
        "tasks": [{"id": "7", "user_scenario": {"instructions": {"reason_for_call": "No data."}}}],
        "simulations": [simulation | {"trial": 0}, simulation | {"trial": 1} | changes],
    }


def figures(campaign):
    own = {"campaign", "name", "suite", "board", "source", "status", "pause_reason"}
    return {key: value for key, value in build_report(campaign).items() if key not in own}


def test_tb_infer_keeps_the_trace_the_states_and_the_diff(load):
    campaign = load(lines(tb_row(), tb_row(repetition=1, status="void")), price="1,10")
    trial = campaign.trials.get(number=1)
    evidence = archive.evidence_of(trial)
    assert [step.role for step in evidence.trace.steps] == ["user", "agent", "tool", "agent"]
    assert evidence.trace.steps[1].reasoning == "Hm."
    assert evidence.trace.last_reply == "Paid\0 \ufffd"
    assert evidence.states.actual == {"orders": [{"id": 1, "status": "void"}]}
    assert [(d.field, d.required, d.actual) for d in evidence.differences] == [
        ("status", "paid", "void")
    ]
    assert (trial.task.domain, trial.task.request) == ("shop", "Pay order 1.")
    assert trial.verdicts.get().author == "imported from tb infer"
    report = build_report(campaign)
    assert report["failures"]["wrong_value"] == report["failures"]["silent"] == 1
    assert report["cost_usd"] == {"agent": 0.008, "user": None, "judge": None}


@pytest.mark.parametrize("order", [list, reversed])
def test_tau2_is_read_whatever_the_order_of_its_parts(load, order):
    run = dict(order(tau2_run(reward_info={"reward": 0.5}).items()))
    campaign = load(json.dumps(run, indent=2))
    report, trial = build_report(campaign), campaign.trials.get(number=0)
    assert (report["name"], report["suite"]) == ("small-1", "tau2-bench-telecom")
    assert report["pass_at_1"] == 0.5
    assert report["cost_usd"] == {"agent": 1.0, "user": 0.5, "judge": None}
    evidence = archive.evidence_of(trial)
    assert [(s.answers.name, s.failed) for s in evidence.trace.results] == [("find", True)]
    assert (evidence.trace.ending, trial.task.request) == (Ending.USER_LEFT, "No data.")


def test_tau2_outages_are_errors_and_its_zero_cost_is_unknown(load):
    run = tau2_run(termination_reason="infrastructure_error", reward_info=None, agent_cost=0)
    run["tasks"].append({"id": "never run"})
    report = build_report(load(json.dumps(run)))
    assert (report["outcomes"]["error"], report["cost_usd"]["agent"]) == (1, None)
    assert report["missing"] == [{"task": "never run", "trial": n} for n in (0, 1)]


def test_given_rates_reprice_a_file_that_has_costs(load):
    assert load(json.dumps(tau2_run()), price="1,10").agent_cost == 0.004


def test_the_same_tasks_share_a_board_whatever_the_format(load):
    first = load(CSV, "first.csv")
    second = load(lines(*(tb_row(task, n) for task in "ba" for n in (0, 1))), suite="other")
    assert first.board == second.board and first.board.source == "imported"
    assert (first.first_trial, second.first_trial) == (1, 0)
    assert load(CSV + "\n", trials=3).board != first.board


def test_a_file_imported_again_makes_no_second_campaign(load):
    first = load(CSV, name="mine")
    assert load(gzip.compress(CSV.encode(), 1), "other.gz", name="mine") == first
    assert load(gzip.compress(CSV.encode(), 9), name="another") == first
    assert Campaign.objects.count() == 1


def test_an_export_imports_to_the_same_figures_and_evidence(load):
    first = load(lines(tb_row(), tb_row(repetition=1, status="void")), price="1,10")
    second = load("".join(export_lines(first)))
    assert second != first and figures(second) == figures(first)
    kept = [archive.evidence_of(each.trials.get(number=1)) for each in (first, second)]
    assert kept[0] == kept[1]


def test_an_incomplete_export_stays_incomplete(load):
    run = tau2_run()
    run["tasks"].append({"id": "never run"})
    first = load(json.dumps(run))
    Campaign.objects.update(agent_cost=1.75)  # As if an unfinished trial had spent the rest.
    first.refresh_from_db()
    second = load("".join(export_lines(first)))
    assert figures(second) == figures(first) and second.board == first.board
    assert figures(load("".join(export_lines(second)))) == figures(first)


def test_an_export_that_lost_a_whole_task_is_incomplete(load):
    exported = list(export_lines(load(CSV)))
    report = build_report(load("".join(exported[:2])))
    assert (report["complete"], report["tasks"], report["missing_trials"]) == (False, 2, 2)
    with pytest.raises(InputError, match="declares 2 trials"):
        load("".join(exported[::2]), trials=1)


OWN = {"task": "a", "trial": 1, "outcome": "fail"}
ROW_DIFFERENCE = {"kind": "extra_effect", "table": "t", "key": "1", "actual": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("[]", "no trials"),
        ("[{}]", "line 1: this JSON is not from"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (gzip.compress(CSV.encode())[:-9], "damaged or cut short"),
        (lines(tb_row()) + "\n{oops}\n", "line 3: this is not valid JSON"),
        (lines(tb_row(), tb_row(repetition=1))[:-20], "line 2: the JSON is cut short"),
        (lines(OWN).encode() + b'{"task": "\xe9"}', "line 2: this is not UTF-8"),
        (lines(tb_row(), tb_row("b"), tb_row()), "line 3: task a trial 0 is also on line 1"),
        (lines(tb_row(test_result=None)), "line 1: this trial has no test_result"),
        (lines(tb_row(messages=3)), "line 1: messages: input should be a valid list"),
        ('[\n{"task_id": 1, "reward": 1},\n{"task_id": 2}]', "line 3: reward is missing"),
        (lines(OWN | {"cost_usd": -1}), "cost_usd: input should be greater"),
        (lines(OWN | {"trial": 10**9}), "from 0 to 2,000"),
        (lines(OWN | {"twentyfold": 2}), "upgrade Twentyfold"),
        (lines(OWN, OWN | {"trial": 2, "campaign": "b"}), "line 2: campaign differs from line 1"),
        (lines(OWN | {"evidence": {"states": {"start": 1}}}), "evidence.states.start"),
        (lines(OWN | {"evidence": {"differences": [ROW_DIFFERENCE]}}), "whole rows"),
        (lines(OWN | {"evidence": {"trace": {"steps": [{"role": "tool"}]}}}), "names the call"),
        (lines(OWN | {"tasks": 20_000, "trials_per_task": 1000}), "limited to"),
        (lines(OWN) + '{"a":' * 65 + "1" + "}" * 65, "line 2: .* 64 levels"),
        (lines(OWN) + "[" * 10**6, "line 2: .* 64 levels"),
        (lines(tb_row()) + '{"a": "' + "x" * 2**25, "line 2: .* 16 MB"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_bad_input_is_refused_with_its_place_and_stores_nothing(load, content, message):
    with pytest.raises(InputError, match=f"results.dat.*{message}"):
        load(content)
    assert not any(model.objects.exists() for model in (Suite, Campaign, Blob))


def test_a_gzip_bomb_is_refused_before_its_damaged_end_is_reached(load):
    bomb = gzip.compress(lines(OWN).encode()) + gzip.compress(b"\n" * 2**24) * 10
    with pytest.raises(InputError, match="500 times its size"):
        load(bomb[:-9])


def test_values_that_straddle_two_reads_are_whole(load, monkeypatch):
    monkeypatch.setattr(upload, "MB", 7)
    assert load(json.dumps(tau2_run(), indent=1).encode("utf-16")).agent_cost == 1.0


def test_a_failure_while_storing_leaves_nothing(load, monkeypatch):
    monkeypatch.setattr(storing.Spend.objects, "bulk_create", lambda rows: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load(lines(tb_row()))
    assert not any(model.objects.exists() for model in (Suite, Campaign, Trial, Verdict, Blob))


def test_the_command_imports_a_baselines_export(twentyfold, tmp_path):
    ran = twentyfold.json("run", "shop", "--model", "baseline:sloppy", "--trials", 2, "--name", "s")
    file = tmp_path / "export.jsonl"
    file.write_text(twentyfold("results", "export", "s").stdout)
    report = twentyfold.json("results", "import", file)
    for key in ("outcomes", "pass_hat_k", "cost_usd", "failures", "complete"):
        assert report[key] == ran[key]
    notes = twentyfold("results", "import", file).stderr
    assert "already imported, as s-2" in notes and "scripted baseline" in notes
    assert all(trial["baseline"] for trial in twentyfold.export("s-2"))


def test_the_command_names_a_missing_trial_and_a_bad_line(twentyfold, tmp_path):
    file = tmp_path / "results.csv"
    file.write_text(CSV + "c,1,maybe\n")
    assert "results.csv, line 6: passed is 'maybe'" in twentyfold.refusal("results", "import", file)
    file.write_text(CSV + "c,1,yes\n")
    assert "1 missing: c trial 2" in twentyfold("results", "import", file, status=3).stderr


def test_a_run_with_injected_faults_is_never_imported_onto_a_clean_board(db, tmp_path):
    clean = record(tmp_path, "clean", {"a": "PF"})
    faulty = record(tmp_path, "faulty", {"a": "PF"}, faults={"rate": 0.2})
    assert clean.board != faulty.board and clean.board.suite == faulty.board.suite
