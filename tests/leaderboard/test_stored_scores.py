"""A new process shows a board from each campaign's stored sum, and never from an outdated one."""

import pickle

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmark.models import Campaign, StoredScores, Verdict
from benchmark.scoring import storing, task_scores
from benchmark.trials import verdicts
from leaderboard import entrants
from review import rulings

MARKS = {f"{'ab'[at % 2]}/t{at}": ("PPPP", "PFPP", "FFEP", "PPPP")[at % 4] for at in range(20)}


@pytest.fixture
def afresh(client):
    """A board's rows as a new process gives them, and whether it read any tally."""

    def ask(board, **query):
        task_scores._kept.clear()
        entrants._kept.clear()
        with CaptureQueriesContext(connection) as queries:
            rows = client.get(f"/api/v1/boards/{board.slug}/", query).json()["standings"]
        return rows, any("benchmark_tally" in each["sql"] for each in queries)

    return ask


def test_stored_scores_give_what_the_tallies_give(record, afresh):
    board = record("whole", MARKS, text="Done.").board
    record("open", MARKS | {"a/t0": "PW.."})
    record("early", MARKS | {"b/t1": "PFP."}, stopped_early=True)
    views = [{}, {"k": 2, "domain": "b", "scope": "these"}]
    stored = [afresh(board, **query) for query in views]
    assert stored[0][0][0]["pass_hat_k"] == 0.5 and not any(read for _, read in stored)
    StoredScores.objects.all().delete()
    assert [afresh(board, **query) for query in views] == [(rows, True) for rows, _ in stored]


def test_a_verdict_or_a_new_release_outdates_them_until_the_sites_next_chore(record, afresh):
    campaign = record("model", MARKS)
    trial = campaign.trials.get(task__name="t1", outcome="fail")
    verdicts.append(campaign, trial, Verdict(outcome="pass", author="a reviewer"), None)
    for _ in ("the verdict", "the release"):
        (row,), read = afresh(campaign.board)
        assert (row["pass_hat_k"], read) == (0.55, True)
        task_scores.store_scores()
        assert afresh(campaign.board) == ([row], False) and not storing.lacking()
        StoredScores.objects.update(method="older")


def test_a_retired_task_leaves_a_campaign_that_has_no_verdict_yet(record, client):
    campaign = record("model", MARKS, model="anthropic:claude-opus-5")
    Campaign.objects.update(revision=0)
    for left in (20, 19):
        assert client.get("/api/v1/models/claude-opus-5/").json()["results"][0]["tasks"] == left
        rulings.retire(campaign.board.suite.tasks.all()[left - 1], User(), "It is unfair.")


def test_domains_that_a_later_import_names_reach_the_earlier_campaigns(record, afresh):
    board = record("first", {task[2:]: marks for task, marks in MARKS.items()}).board
    assert record("second", MARKS).board == board
    assert [row["pass_hat_k"] for row in afresh(board, domain="a")[0]] == [0.5, 0.5]


def test_stored_scores_can_make_no_other_object(record):
    campaign = record("model", MARKS)
    StoredScores.objects.update(data=pickle.dumps(range(3)))
    with pytest.raises(pickle.UnpicklingError, match="builtins.range"):
        storing.load([campaign])
