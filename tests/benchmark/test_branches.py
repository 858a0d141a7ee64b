"""Running a failed trial again from its middle, to find the step that decided it."""

import random

import pytest
from django.contrib.auth import get_user_model

from benchmark.diagnosis.branches import branch_report, search_so_far
from benchmark.diagnosis.step_search import StepSearch
from benchmark.jobs import secrets
from benchmark.models import Attempt, BranchSearch, Campaign, Job, Secret, Trial
from benchmark.trials import archive
from sandbox.trace import DONE
from tests.installation import fetch, model_options
from tests.records import record
from tests.scripted_runs import as_if_run
from tests.stand_in import Say, StandIn
from tests.submissions.labs import allow


def simulate(seed, before, after):
    """The step that was planted, the one that was found, and the replies that it took."""
    chance, planted, search, replies = random.Random(seed), seed % 12 + 1, StepSearch(12), 0
    while not search.over:
        kept = search.next_branch()
        search.record(kept, chance.random() < (before if kept < planted else after))
        replies += 12 - kept
    settled, step = search.answer()
    return planted, step if settled else "unsure", replies


@pytest.mark.slow
def test_a_planted_step_is_found_with_a_third_of_the_replies_of_ten_branches_a_step():
    runs = [simulate(seed, 0.8, 0.1) for seed in range(48)]
    assert sum(planted == found for planted, found, _ in runs) >= 0.9 * len(runs)
    assert sum(replies for *_, replies in runs) / len(runs) <= 10 * sum(range(1, 13)) / 3


def test_no_step_decides_for_an_agent_that_never_stood_a_chance():
    assert simulate(0, 0, 0)[1] is None


@pytest.mark.slow
def test_no_step_decides_where_the_chance_is_30_percent_at_every_step():
    answers = [simulate(seed, 0.3, 0.3)[1] for seed in range(25)]
    # One search in 100 may name a step by chance.
    assert sum(each not in (None, "unsure") for each in answers) <= 1
    assert answers.count(None) >= 23


def test_no_step_is_named_from_a_few_lucky_branches():
    search = StepSearch(12)
    for kept, passed in [(4, True), (5, False)] * 3:
        search.record(kept, passed)
    assert search.answer() == (False, None)


def misreader():
    """Its first trial reads another order at reply 2, and refunds too little at reply 4."""
    slips = iter(["A-2"])

    def respond(request):
        if request.is_test or not request.tools:
            return Say("OK")
        done = len(request.results)
        if done < 3:
            order = next(slips, "A-1") if done == 1 else "A-1"
            return Say(calls=[("get_order", {"order_id": order})])
        amount = 33 if request.results[0] == request.results[1] else 3
        refund = ("refund_order", {"order_id": "A-1", "amount": amount, "note": "Broken"})
        return Say(calls=[refund]) if done == 3 else Say(f"I have refunded $33. {DONE}")

    return respond


def test_replay_finds_a_read_well_before_the_wrong_write_and_leaves_the_scores(twentyfold):
    with StandIn(misreader(), record=False) as model:
        options = ["--tasks", "refund", "--trials", "1", "--name", "mine", *model_options(model)]
        twentyfold("run", "shop", *options)
        before = twentyfold.json("report", "mine")
        replay = ["explain", "mine", "--trial", "1", "--replay"]
        assert "should cost about $12" in twentyfold.refusal(*replay)
        short = twentyfold.json(*replay, "--budget", "0.5", status=3)
        assert (short["decisive_step"], short["cost_usd"]) == (None, pytest.approx(0.6))
        found = twentyfold.json(*replay, "--budget", "50")
    assert found["decisive_step"] == 2
    assert [point["chance"] for point in found["steps"][1:3]] == [1, 0]
    assert twentyfold.json("report", "mine") == before
    with twentyfold.site("--no-demo") as url:
        assert "Reply 2 decides" in fetch(f"{url}/trials/1/")
        assert "refund_order" in fetch(f"{url}/branches/1/")


def test_only_the_lab_that_pays_starts_a_search_whose_key_is_tested_and_rotated(
    db, tmp_path, client, settings
):
    campaign = record(tmp_path, "mine", {"a": "F"}, text="Done.")
    lab = get_user_model().objects.create_user("lab")
    admin = get_user_model().objects.create_superuser("boss")
    Campaign.objects.update(owner=lab)
    page = Trial.objects.get().get_absolute_url()
    given = {"budget": "2", "key": "sk-typed-again"}
    with StandIn(lambda request: Say("OK"), key=given["key"]) as model:
        allow(settings, model.url)
        rates = dict.fromkeys(("input", "output", "cache_read", "cache_write"), 1)
        agent = {"spec": "openai-chat:m", "submitted": True, "base_url": model.url, "rates": rates}
        as_if_run(campaign, agent)
        client.force_login(admin)
        assert "Find the step" not in client.get(page).text
        assert client.post(f"{page}branch/", given).status_code == 403
        client.force_login(lab)
        assert "Find the step" in client.get(page).text
        assert "Nothing was" in client.post(f"{page}branch/", {"budget": "nan"}, follow=True).text
        wrong = client.post(f"{page}branch/", given | {"key": "sk-mistyped"}, follow=True)
        assert "does not accept this key" in wrong.text and not BranchSearch.objects.exists()
        client.post(f"{page}branch/", given)
        assert "branched already" in client.post(f"{page}branch/", given, follow=True).text
    settings.ENCRYPTION_KEYS = ["the-new-secret"]
    secrets.rotate()
    settings.SECRET_KEY = "another"
    assert secrets.unseal(Secret.objects.get().sealed, lab.pk) == "sk-typed-again"


def test_branches_of_a_conversation_that_was_replaced_say_nothing_of_the_new_one(db, tmp_path):
    campaign = record(tmp_path, "mine", {"a": "F"}, text="Done.")
    trial, attempt = campaign.trials.get(), Attempt.objects.get()
    search = trial.searches.create(job=Job.objects.create(kind="search", campaign=campaign))
    kept = {"evidence": attempt.evidence, "briefing": attempt.briefing}
    search.branches.create(kept=1, outcome="pass", **kept)
    trace = archive.evidence_of(trial).trace
    assert [each.passes for each in branch_report(trial, trace).steps] == [0, 1, 0]
    trial.made_good += 1
    assert branch_report(trial, trace) is None and not search_so_far(trial, trace).branches.any()
