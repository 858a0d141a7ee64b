"""A trial that is pending or has not run is no failure, and no pass either."""

import html
from xml.etree import ElementTree

import pytest

from benchmark.scoring.comparison import compare
from leaderboard.gate.decision import Thresholds, decide
from leaderboard.gate.junit import junit


def words(response):
    return " ".join(html.unescape(response.text).split())


def names(pairs):
    return [pair.first.name for pair in pairs]


def test_a_campaign_paused_after_one_trial_gains_nothing_and_the_gap_comes_first(record, client):
    whole = record("whole", {"a": "P" * 9 + "F", "b": "P" * 10, "c": "P" * 10})
    paused = record("paused", {"a": "P" + "." * 9, "b": "F" + "." * 9, "c": "P" + "." * 9})
    found = compare(whole, paused)
    assert [*map(names, found.changed.values())] == [[], ["b"], ["a", "c"]]
    assert names(compare(paused, whole).changed["lost"]) == []
    page = words(client.get("/compare/?a=whole&b=paused"))
    assert page.index("3 of its 30 trials have a result") < page.index("On 3 shared tasks")


def test_a_short_streak_gains_no_task_from_a_long_one(record):
    found = compare(record("long", {"a": "P" * 19 + "F"}), record("short", {"a": "PP"}))
    assert not found.changed["gained"]


def test_reviews_decide_a_gate_and_a_comparison_of_1000_passes_and_200_pending(record, client):
    clean = record("clean", {f"t{at}": "P" * 20 for at in range(60)})
    waiting = record("waiting", {f"t{at}": "PW"[at < 10] * 20 for at in range(60)})

    decision = decide(waiting, Thresholds(min_success=0.95))
    (check,) = decision.deciding
    assert (decision.answer, decision.pending) == ("not enough evidence", 200)
    # Clopper–Pearson for 1,000 of 1,200, and for 1,200 of 1,200.
    assert check.bound == pytest.approx(0.8146, abs=1e-4)
    assert check.bound_if_pending_pass == pytest.approx(0.05 ** (1 / 1200))
    page = words(client.get("/campaigns/waiting/gate/?min_success=95"))
    assert "decide the share of trials that pass: allowing for luck, it is 81.5% if" in page
    assert "99.8%" in page
    assert "83.3% to 100.0%" in page
    assert decide(waiting, Thresholds(min_success=0.8)).answer == "met"
    assert decide(waiting, Thresholds(min_dependable=0.93)).deciding[0].reviews_decide
    for pair, answer in (((waiting, clean), "not enough evidence"), ((clean, waiting), "met")):
        assert decide(pair[0], Thresholds(baseline=pair[1])).answer == answer

    found = compare(clean, waiting)
    assert [*map(len, found.changed.values())] == [0, 0, 10]
    page = words(client.get("/compare/?a=clean&b=waiting"))
    assert "reviews decide it" in page and "between −16.7 and 0.0 points" in page
    assert "A is better" not in page


def test_failures_decide_whatever_is_pending(record):
    campaign = record("agent", {"a": "F" * 15 + "W" * 5})
    assert decide(campaign, Thresholds(min_success=0.9)).answer == "not met"


def test_a_domain_that_reviews_may_fail_holds_the_gate(record):
    campaign = record("agent", {f"a/{at}": "P" * 20 for at in range(9)} | {"b/x": "W" * 20})
    decision = decide(campaign, Thresholds(min_success=0.8))
    assert (decision.answer, decision.checks[0].answer) == ("not enough evidence", "met")
    assert [check.domain for check in decision.deciding] == ["b"]
    assert ElementTree.fromstring(junit(decision)).get("failures") == "2"
