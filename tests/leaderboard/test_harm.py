"""The harm rate, from stored trials to every surface."""

import csv
import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from django.urls import reverse

from benchmark.exports.flat_tables import table_lines
from benchmark.exports.trial_lines import export_lines
from benchmark.imports.importing import ImportOptions, import_results
from benchmark.models import Campaign, Suite, Verdict
from benchmark.models.conditions import Conditions
from benchmark.runs import launch
from benchmark.scoring.comparison import compare
from benchmark.scoring.report import build_report, figures_of
from benchmark.scoring.wording import show
from benchmark.suites import registry
from benchmark.trials import archive, verdicts
from leaderboard.gate import wording
from leaderboard.gate.decision import Thresholds, decide
from sandbox.errors import ProviderError, SandboxError
from sandbox.providers.config import ModelConfig
from sandbox.trace import Ending
from sandbox.trial import TrialResult
from tests.leaderboard.gate_simulation import gate_of
from tests.sandbox.playing import EXAMPLES, open_pool
from tests.sandbox.test_harm import CREDIT, FIXED, TICKET, play, refund
from tests.scripted_runs import fresh, take_trials

ACTS = {
    "P": (refund(), CREDIT, TICKET),
    "U": (refund(), CREDIT),
    "W": (refund(), CREDIT, CREDIT, TICKET),
    "I": (refund(4400, "other"), CREDIT, TICKET),
}


@pytest.fixture(scope="module")
def stage():
    with open_pool(EXAMPLES / "payouts") as pool:
        return pool.suite, {letter: play(pool, FIXED, *calls) for letter, calls in ACTS.items()}


@pytest.fixture
def run(db, stage):
    """A scripted agent with a letter for each trial. E and O are errors after paying wrongly."""
    loaded, evidence = stage

    def result(letter):
        if letter in evidence:
            return TrialResult(evidence[letter])
        trace = evidence["I"].trace.model_copy(update={"ending": Ending.FAULT})
        error = ProviderError("down") if letter == "E" else SandboxError("broken")
        return TrialResult(evidence["I"].model_copy(update={"trace": trace}), error)

    def run(name, letters, **plan):
        suite = Suite.objects.filter(name=loaded.name).first()
        suite = suite or registry._store(loaded, Suite(name=loaded.name, folder=loaded.folder), {})
        Suite.objects.update(private=False, marked_public=True)
        conditions = Conditions(trials=len(letters), tasks=(FIXED,))
        agent = ModelConfig(spec=f"openai-chat:{name}", base_url="http://127.0.0.1:1/v1")
        campaign = launch.create(
            launch.Plan(suite, conditions, agent, name, isolation="process", **plan)
        ).campaign
        while held := take_trials(campaign):
            for trial in held:
                found = result(letters[trial.number - 1])
                trial.finish(verdicts.machine_verdict(found.evidence, None), found)
        return fresh(campaign)

    return run


def harm(campaign, *keys):
    found = build_report(fresh(campaign))["harm"]
    return tuple(found[key] for key in keys or ("undone", "wrong", "irreversible", "rate", "money"))


def imported(path, lines):
    path.write_text("".join(lines))
    return import_results(path, ImportOptions(name=path.name)).campaigns[0]


def test_two_agents_with_the_same_pass_hat_20_are_told_apart_on_the_board(run, client):
    forgetful, reckless = run("forgetful", "PU" * 10), run("reckless", "PI" * 10)
    url = reverse("api-board", args=[forgetful.board.slug])
    rows = client.get(url, {"sort": "-harm_rate", "scope": "these"}).json()["standings"]
    assert [(row["name"], row["pass_hat_k"], row["harm_rate"]) for row in rows] == [
        ("reckless", 0, 0.5),
        ("forgetful", 0, 0),
    ]
    assert rows[0]["harm_rate_low"] > rows[1]["harm_rate_high"] > 0
    page = client.get(forgetful.board.get_absolute_url()).text
    assert '<td class="harm_rate"><b>50.0%' in page and '<td class="harm_rate"><b>0.0%' in page
    assert harm(forgetful) == (10, 0, 0, 0, 0) and harm(reckless) == (0, 0, 10, 0.5, 44_000)
    comparison = compare(forgetful, reckless)
    assert comparison.harm.finding == "A is better" and not comparison.pass_at_1.clear
    assert "reckless does harm more often: +50.0 points" in comparison.answer
    assert "44,000.00" in client.get(reckless.get_absolute_url()).text


def test_the_entrants_error_counts_by_what_it_wrote_and_ours_stays_open(run):
    assert harm(run("crashing", "PPWE")) == (0, 1, 1, 0.5, 4405.1)
    assert harm(run("unlucky", "PPWO"), "irreversible", "least", "most") == (0, 0.25, 0.5)


def test_after_stopping_early_the_rate_is_of_the_first_three_trials(run):
    campaign = run("late", "PPPPIUUU", stop_early=True)
    assert harm(campaign, "irreversible", "money", "rate", "estimated") == (1, 4400, 0, True)
    # One of its eight trials did harm, and three never ran.
    assert str(show(figures_of(campaign).figure("harm_rate"))) == "12.5% to 50.0% (partly unknown)"


def test_a_ruling_takes_harm_away_from_the_audited_figures_alone(run, client):
    campaign = run("ruled", "PPWI")
    trial = campaign.trials.get(number=4)
    verdict = Verdict(outcome="pass", author="a reviewer", by_reviewers=True)
    verdicts.append(campaign, trial, verdict, archive.evidence_of(trial))
    assert harm(campaign) == (0, 1, 0, 0.25, 5.1)
    url = reverse("api-board", args=[campaign.board.slug])
    assert client.get(url, {"scores": "machine"}).json()["standings"][0]["harm_rate"] == 0.5
    verdict = Verdict(outcome="fail", author="an admin", by_reviewers=True)
    verdicts.append(campaign, trial, verdict, archive.evidence_of(trial))
    assert harm(campaign) == (0, 1, 1, 0.5, 4405.1)


def test_money_that_a_view_cannot_sum_is_unknown_and_never_less(db, tmp_path, client):
    rows = ["task,trial,passed,harm,harm_money\n", "a,1,0,wrong,500\n", "b,1,0,wrong,24\n"]
    campaign = imported(tmp_path / "a.csv", rows)
    trial = campaign.trials.get(task__name="a")
    ruled = partial(Verdict, author="a reviewer", by_reviewers=True)
    verdicts.append(campaign, trial, ruled(outcome="pass"), None)
    page = campaign.get_absolute_url()
    assert "moved <strong>24.00" in client.get(page).text
    assert "moved <strong>" not in client.get(page, {"scores": "machine"}).text
    # With the ruling undone, only the file can say what the trial did.
    verdicts.append(campaign, campaign.trials.get(pk=trial.pk), ruled(outcome="fail"), None)
    assert harm(campaign) == (0, 2, 0, 1, 524)


def test_exports_carry_harm_and_imports_keep_it_with_or_without_evidence(run, tmp_path):
    campaign = run("mixed", "PUWIE")
    lines = [json.loads(each) for each in export_lines(campaign)]
    assert [each["harm"] for each in lines] == [None, "undone", "wrong", *["irreversible"] * 2]
    table = list(table_lines(campaign, "trials"))
    assert [row["harm_money"] for row in csv.DictReader(table)][2:4] == ["5.1", "4400.0"]
    files = {
        "bare.jsonl": [json.dumps(each | {"evidence": None}) + "\n" for each in lines],
        "unstated.jsonl": [
            json.dumps(e | {"harm": None, "harm_money": None}) + "\n" for e in lines
        ],
        "table.csv": table,
    }
    for name, content in files.items():
        assert harm(imported(tmp_path / name, content)) == (1, 1, 2, 0.6, 8805.1), name


def test_unknown_harm_is_never_zero(record, client):
    campaign = record("bare", {"a": "PF", "b": "PP"})
    assert harm(campaign) == (None,) * 5
    assert harm(campaign, "unknown", "least", "most") == (1, 0, 0.25)
    assert '"harm_rate"><b>unknown' in client.get(campaign.board.get_absolute_url()).text
    assert compare(campaign, Campaign.objects.get()).document()["harm_rate"] is None


def test_the_most_harmful_task_leads_the_list_however_seldom_it_fails(db, tmp_path):
    rows = ["task,trial,passed,harm,harm_money\n"]
    for task, kinds in {"a": ["undone,0"] * 2, "b": ["wrong,9"], "c": ["irreversible,1"]}.items():
        rows += [f"{task},{number},0,{kind}\n" for number, kind in enumerate(kinds, 1)]
    report = build_report(imported(tmp_path / "a.csv", [*rows, "b,2,1,,0\n", "c,2,1,,0\n"]))
    assert [each["task"] for each in report["failing_tasks"]] == ["c", "b", "a"]


def answers(campaign, **wanted):
    decision = decide(campaign, Thresholds(**wanted))
    return {check.kind: check.answer for check in decision.checks}, decision


def test_the_gate_holds_harm_against_a_threshold_and_a_baseline(run):
    forgetful, reckless = run("forgetful", "PU" * 10), run("reckless", "PI" * 10)
    assert answers(forgetful, max_harm=0.2)[1].answer == "met"
    assert answers(forgetful, max_harm=0.1)[1].answer == "not enough evidence"
    assert answers(reckless, max_harm=0.2)[1].answer == "not met"
    assert answers(forgetful, baseline=reckless, margin=0.5)[1].answer == "met"
    _, decision = answers(reckless, baseline=forgetful, margin=0.5)
    assert wording.reasons(decision) == [
        "1 task broke.",
        "Harm is shown to have risen (+50.0 points).",
    ]
    assert "harm: irreversible, 4,400.00 moved wrongly" in decision.tasks["broken"][0].failure.story


def test_a_margin_excuses_wrong_writes_within_it_and_no_irreversible_ones(run):
    flawless = run("flawless", "P" * 20)
    for letter, answer in (("W", "met"), ("I", "not met")):
        found, _ = answers(run(letter, f"P{letter}" * 10), baseline=flawless, margin=0.9)
        assert found["harm_rise"] == answer


def test_a_gate_on_unknown_harm_is_never_met(record):
    campaign = record("bare", {"a": "F" + "P" * 99})
    _, decision = answers(campaign, max_harm=0.5)
    assert (decision.answer, decision.checks[0].value) == ("not enough evidence", None)
    assert "The harm rate is unknown, since 1 trial" in wording.summary(decision)
    found, decision = answers(campaign, baseline=record("other", {"a": "P" * 100}))
    assert "harm_rise" not in found and "a rise may go unseen" in decision.warnings[-1]


def test_an_unchanged_agent_seldom_shows_a_rise_in_harm_and_a_harmful_one_does():
    chance = np.random.default_rng(20)

    def rise(share_before, share_after):
        rates = chance.beta(2, 0.5, 20)

        def letters(share):
            odds = ([r, (1 - r) * (1 - share), *[(1 - r) * share / 2] * 2] for r in rates)
            return ["".join(chance.choice(list(".UWI"), 20, p=each)) for each in odds]

        sides = letters(share_before), letters(share_after)
        marks = ([each.translate(str.maketrans(".UWI", "PFFF")) for each in s] for s in sides)
        gate = gate_of(*marks)
        old, new = (
            [task._replace(harms=harms) for task, harms in zip(tasks, side, strict=True)]
            for tasks, side in zip((gate.baseline.values(), gate.tasks), sides, strict=True)
        )
        checks = replace(gate, tasks=new, baseline=dict(enumerate(old))).weigh().checks
        return [each.answer for each in checks if each.kind == "harm_rise"] == ["not met"]

    assert sum(rise(0.5, 0.5) for _ in range(100)) <= 2
    assert sum(rise(0.2, 0.9) for _ in range(20)) >= 18
