"""Each page opens with a sentence that is true, and that needs no word of ours."""

import html
import re

from benchmark.imports.published import ensure_published
from benchmark.models import Campaign
from leaderboard.openings import race_opening

OURS = re.compile(r"pass[@^]|dependable|bound|retention|signature|provenance|harness|c/n", re.I)


def opening(client, address):
    found = re.search(r'</h1>.*?<p class="answer".*?>(.*?)</p>', client.get(address).text, re.S)
    said = " ".join(html.unescape(re.sub(r"<[^>]*>", "", found[1])).split())
    assert not OURS.search(said), said
    return said


def test_a_campaign_claims_only_what_its_trials_show(record, client):
    def of(name, marks, **changes):
        campaign = record(name, marks)
        Campaign.objects.filter(pk=campaign.pk).update(**changes)
        return opening(client, campaign.get_absolute_url()).removeprefix("By an imported file, ")

    # These files do not say what a failure wrote, so its harm is unknown.
    assert of("whole", {"a": "PPPP", "b": "PFPP"}) == (
        "this agent succeeds in 87.5% of its trials and gets 1 of 2 tasks right all 4 times."
    )
    assert of("once", {"a": "P", "b": "F"}) == (
        "this agent succeeds in 50.0% of its trials; "
        "one trial of each task cannot show whether it is right every time."
    )
    for name, marks in (("running", "P."), ("waiting", "PW")):
        assert of(name, {"a": "PP", "b": marks}).startswith(
            "with some trials still to be decided, this agent succeeds in 75.0% to 100.0% "
            "of its trials"
        )
    assert of("early", {"a": "PPPPPP", "b": "PFP..."}, stop_early=True) == (
        "this agent succeeds in about 83.3% of its trials and gets 1 of 2 tasks right all 6 times."
    )
    late = record("late", {"a": "PPPPPP", "b": "PPPF.."}, text="Done.")
    Campaign.objects.filter(pk=late.pk).update(stop_early=True)
    # Its first three trials did no harm, so the estimate is 0.
    assert opening(client, "/campaigns/late/").endswith("change in 8.3% to 25.0% of its trials.")
    record("harmful", {"a": "PP", "b": "PF"}, text="Done.").board.suite.set_private(True)
    assert opening(client, "/campaigns/harmful/").endswith("wrong change in 25.0% of its trials.")
    ensure_published()
    reported = Campaign.objects.filter(name="GPT-5.4", board__trials_per_task=20).get()
    assert opening(client, reported.get_absolute_url()) == (
        "By the totals that others published, this agent succeeds in 65.4% of its trials "
        "and gets 128 of 507 tasks right all 20 times."
    )


def test_a_comparison_a_gate_a_trial_and_the_audit_answer_first(record, client):
    old = record("old", {f"t{at}": "PF" for at in range(20)}, text="Done.")
    record("new", {f"t{at}": "PP" for at in range(20)})
    record("open", {f"t{at}": "WW" for at in range(20)})
    shared = "On the 20 tasks that both have tried, "
    better = (
        f"{shared}new gets more tasks right 2 times in a row than old (100.0% against 0.0%); "
        "old makes wrong changes more often."
    )
    for address, expected in {
        "/compare/?a=old&b=new": better,
        "/compare/?a=new&b=old": better,
        "/compare/?a=new&b=new": f"{shared}neither new nor new is shown to succeed more often.",
        "/compare/?a=new&b=open": f"{shared}which one does better turns on trials",
        "/campaigns/old/gate/?min_success=90": "Not met The share of trials that pass is at most",
        "/campaigns/old/gate/?baseline=new": "Not met ",
        "/campaigns/new/gate/?min_success=50": "Met Even allowing for luck",
        "/campaigns/new/gate/": "That depends",
        old.trials.filter(outcome="fail")[0].get_absolute_url(): (
            "✕ Fail The agent got this task wrong. It wrote something that it should not have."
        ),
        "/audit/": "No ruling has been made yet",
        "/audit/agreement/": "That is not known yet",
    }.items():
        assert opening(client, address).startswith(expected)


def test_a_race_recommends_an_agent_only_once_it_is_decided():
    report = {"trials_per_task": 4, "tasks": 25, "tasks_compared": 9, "margin": 0.02}
    report |= {"objective": "pass_hat_n", "best": "good", "decided": True}
    assert race_opening(report) == (
        "Choose good: after 9 of 25 tasks, we are 95% sure that of these agents it is the best at "
        "getting a task right all 4 times, or within 2 percentage points of that."
    )
    for best in ("good", None):
        assert race_opening(report | {"decided": False, "best": best}).startswith("No agent can")
