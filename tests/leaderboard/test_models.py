"""A model's page holds all of its results, and nobody else's."""

import json
from collections import Counter
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from benchmark.diagnosis.explanation import explain
from benchmark.exports.trial_lines import export_lines
from benchmark.imports.importing import ImportOptions, import_results
from benchmark.imports.published import ensure_published
from benchmark.models import Campaign, Import, Verdict
from benchmark.trials import archive, verdicts
from leaderboard.aliases import known_models, model_of
from tests.leaderboard.test_evidence import words
from tests.leaderboard.test_shipped_boards import OPUS
from tests.records import write_results
from tests.scripted_runs import as_if_run

SPEC = "anthropic:claude-opus-5"
PAGE = "/models/claude-opus-5/"


def results(client, slug="claude-opus-5"):
    return client.get(f"/api/v1/models/{slug}/").json()["results"]


def text(client, address):
    return words(client.get(address))


def test_no_name_stands_for_two_models_and_every_shipped_row_has_its_model(db):
    aliases = Counter(alias for model in known_models().values() for alias in model.aliases)
    assert set(aliases.values()) == {1}
    ensure_published()
    assert [each.name for each in Campaign.objects.all() if not model_of(each)] == []


def test_a_new_site_leads_from_its_answer_to_a_models_benchmarks(db, client):
    ensure_published()
    front = client.get("/")
    assert f'href="{PAGE}"' in front.text.partition('id="standings"')[0]
    said = words(front)
    assert "are Claude Opus 5.5 and Claude Opus 5" in said and "47.5%" in said
    assert "GPT-6 Astra is too close to rule out. Other benchmarks tried other" in said
    # One of airline's seven models has two rows, and ranks are among rows.
    assert "8 agents ranked on 50 " in said and "21 agents ranked on 97 " in said
    assert len(client.get("/boards/").context["others"]) == 5
    assert [
        (each["suite"], each["ranked_agents"], row["rank"], round(row["pass_hat_k"], 3))
        for each in results(client)
        for row in each["standings"]
    ] == [("thinkingbox-bench", 9, 1, 0.475), ("tau2-bench-banking_knowledge", 21, 2, 0.32)]
    page = client.get(PAGE)
    assert "joint 1st of 9" in words(page) and "joint 2nd of 21" in words(page)
    assert "claude-opus-5_sierra_2026-08-04/submission.json" in page.text
    assert list(results(client)[0]["domains"].items())[0] == ("Travel", 0.4995)
    assert "Qwen3-Max-Thinking-Preview" in text(client, "/models/")
    assert client.get("/models/claude-opus/").status_code == 404


def test_side_by_side_calls_a_model_ahead_only_beyond_luck(db, client):
    ensure_published()
    # 241 against 128 of 507 tasks, and 31 against 21 of 97.
    said = text(client, "/models/compare/?a=gpt-5-4&b=claude-opus-5")
    assert "Claude Opus 5 is clearly ahead on one. On one, the evidence cannot separate" in said
    said = text(client, "/models/compare/?a=claude-opus-4&b=claude-sonnet-4")
    assert "cannot say which is better" in said and "81.4%" in said
    assert "Choose two different" in text(client, "/models/compare/?a=o3&b=nobody")


def test_trials_bring_domains_causes_and_diffs_to_those_who_may_see_them(record, client):
    marks = {f"bank/t{at}": "PFPF" for at in range(6)} | {"shop/secret-task": "PPPF"}
    campaign = record("nightly", marks, model=SPEC, text="Done.")
    explain(campaign)
    assert f'href="{PAGE}"' in client.get(campaign.board.get_absolute_url()).text
    page = client.get(PAGE)
    assert list(results(client)[0]["domains"].items()) == [("bank", 0.5), ("shop", 0.75)]
    assert "53.6%" in words(page) and "refunded" in words(page) and 'id="causes"' in page.text
    campaign.board.suite.set_private(True)
    page = client.get(PAGE)
    assert "53.6%" in page.text and "/trials/" not in page.text and "refund" not in page.text
    Campaign.objects.update(public=False)
    assert results(client) == [] and "no results" in text(client, PAGE)


@pytest.mark.parametrize(
    ("lab", "agent", "more", "joins"),
    [
        (True, {"spec": SPEC}, {}, True),
        (True, {"spec": SPEC, "base_url": "https://lab.example"}, {}, False),
        (True, {"spec": SPEC, "base_url": "https://api.anthropic.com/other"}, {}, False),
        (True, {"spec": "openrouter:anthropic/claude-opus-5"}, {}, False),
        (True, {"spec": "azure:claude-opus-5", "base_url": "https://openai.azure.com"}, {}, False),
        (True, {"spec": "anthropic:claude-opus-5-tuned"}, {}, False),
        (False, {"spec": SPEC, "base_url": "https://gateway.example"}, {}, True),
        (False, {"spec": SPEC}, {"harness": {"name": "checker"}}, False),
    ],
)
def test_a_labs_run_joins_only_if_the_maker_answered(record, client, lab, agent, more, joins):
    campaign = record("Claude Opus 5", {"a": "PP"})
    Campaign.objects.update(owner=User.objects.create(username="lab") if lab else None)
    board = as_if_run(campaign, agent, **more).board
    assert bool(results(client)) == joins
    assert (PAGE in client.get(board.get_absolute_url()).text) == joins


def test_neither_an_upload_nor_a_strangers_totals_join_by_their_name(record, client, tmp_path):
    record("Claude Opus 5", {"a": "PP"}, model=SPEC)
    assert len(results(client)) == 1
    Campaign.objects.update(owner=User.objects.create(username="lab"))
    Import.objects.update(verified="yes")
    for claim in ({"submitting_organization": "Lab"}, {"submission_type": "custom"}):
        (tmp_path / "submission.json").write_text(json.dumps(OPUS | claim))
        assert import_results(tmp_path / "submission.json").new
    assert results(client) == []


def test_a_diff_that_reviewers_accepted_is_none_of_a_models_worst(record, client):
    campaign = record("nightly", {"a": "PF"}, model=SPEC, text="Done.")
    assert 'id="diffs"' in client.get(PAGE).text
    trial = campaign.trials.get(outcome="fail")
    accepted = archive.evidence_of(trial).model_copy(update={"differences": ()})
    verdicts.append(campaign, trial, Verdict(outcome="fail", by_reviewers=True), accepted)
    assert 'id="diffs"' not in client.get(PAGE).text


@pytest.mark.parametrize("harness", [None, {"name": "checker"}])
def test_an_export_joins_only_if_the_bare_model_ran(record, tmp_path, harness):
    campaign = as_if_run(record("nightly", {"a": "PP"}), {"spec": SPEC}, harness=harness)
    (path := tmp_path / "export.jsonl").write_text("".join(export_lines(campaign)))
    [copy] = import_results(path, ImportOptions(suite="copy")).campaigns
    assert bool(model_of(copy)) == (harness is None)


@pytest.mark.parametrize("name", [SPEC, f"{SPEC} with checker", "nightly"])
def test_an_export_without_conditions_joins_only_if_it_is_named_as_its_model(db, tmp_path, name):
    path = write_results(
        tmp_path / "a.jsonl", {"a": "PP"}, model=SPEC, source="measured", name=name
    )
    [campaign] = import_results(path, ImportOptions(name="theirs")).campaigns
    assert bool(model_of(campaign)) == (name == SPEC)


@pytest.mark.parametrize("name", [SPEC, f"{SPEC} with checker"])
def test_the_same_holds_for_one_that_an_earlier_release_imported(db, tmp_path, name):
    path = write_results(
        tmp_path / "a.jsonl", {"a": "PP"}, model=SPEC, source="measured", name=name
    )
    import_results(path, ImportOptions())
    Import.objects.update(stated_agent="")
    import_module("benchmark.migrations.0044_agents_of_older_exports").name_agents(apps, None)
    assert bool(model_of(Import.objects.get().campaign)) == (name == SPEC)
