"""A budget covers every call, and ends only when someone says so."""

import pytest

from tests.installation import model_options
from tests.stand_in import StandIn

RUN = ("run", "shop", "--tasks", "refund", "--name", "x")


def test_the_tests_before_a_start_stay_within_the_budget_and_are_shown(twentyfold, perfect):
    with StandIn(perfect) as model:
        small = twentyfold(*RUN, *model_options(model), "--trials", 1, "--budget", 0.01, status=3)
        assert not model.requests and "Raise it with --budget" in small.stderr
        done = twentyfold("resume", "x", "--budget", 5)
    assert "Connection tests" in done.stdout and "$0.120" in done.stdout


def test_replies_with_no_counts_are_estimated_against_the_budget(twentyfold):
    with StandIn(lambda request: {"choices": [{"message": {"content": "<DONE>"}}]}) as model:
        report = twentyfold.json(*RUN, *model_options(model), "--budget", 4, status=3)
        requests = len(model.requests)
        again = twentyfold.json("resume", "x", status=3)
        assert len(model.requests) == requests and again["trials"] == report["trials"] < 20
        assert twentyfold.json("resume", "x", "--no-budget")["trials"] == 20
    assert report["cost_usd"]["agent"] is None and report["estimated_spend_usd"] >= 4


def test_an_extension_spends_only_what_is_left_of_the_budget(twentyfold, perfect):
    with StandIn(perfect) as model:
        options = (*model_options(model), "--trials", 1, "--concurrency", 1, "--budget", 2)
        twentyfold(*RUN, *options)
        assert twentyfold.json("extend", "x", "--trials", 20, status=3)["status"] == "paused"
    assert 0.12 * len(model.requests) == pytest.approx(2, abs=0.12)
