from datetime import timedelta

import pytest
from django.utils import timezone

from benchmark.models import Campaign, Task
from review.models import Assignment, Dispute, Item
from tests.review.acting import holds, loan, refund, refusal
from tests.review.people import exported_rulings, outcomes, report, standing


@pytest.mark.parametrize(
    ("required", "votes"),
    [
        (1, ["fail"]),
        (1, ["unsure", "pass"]),
        (2, ["pass", "pass"]),
        (2, ["pass", "fail", "fail"]),
        (2, ["unsure", "pass", "pass"]),
    ],
)
def test_a_disagreement_or_an_unsure_goes_to_one_more(
    run, settings, ann, bob, cat, root, required, votes
):
    settings.REVIEWS_REQUIRED = required
    campaign = run(refusal())
    for reviewer, vote in zip((ann, bob, cat), votes, strict=False):
        assert outcomes(campaign) == ["pending"]
        reviewer.rule(vote)
        assert reviewer.next() is None
    assert (outcomes(campaign), root.next()) == (votes[-1:], None)
    assert [vote["answer"] for vote in exported_rulings()[0]["votes"]] == votes


def test_a_claim_holds_a_seat_until_its_lease_runs_out(run, ann, bob):
    campaign = run(refusal())
    item = ann.next()["id"]
    assert (ann.next()["id"], bob.next()) == (item, None)
    bob.decide(item, "fail", status=409)
    Assignment.objects.update(lease_until=timezone.now())
    assert bob.next()["id"] == item
    ann.decide(item, "pass", status=409)
    bob.decide(item, "fail")
    assert outcomes(campaign) == ["fail"]


def test_a_skipped_item_goes_to_others_and_can_still_be_opened_by_hand(run, ann, bob):
    run(refusal())
    item = ann.rule("skip")
    assert ann.next() is None and bob.rule("skip") == item
    assert ann.browser.post("/review/next/", {"item": item}).url == f"/review/{item}/"


def test_a_repeated_decision_changes_nothing_and_another_is_refused(run, ann):
    campaign = run(refusal())
    item = ann.rule("pass")
    assert ann.decide(item, "pass")["ruling"] == "pass"
    ann.decide(item, "fail", status=409)
    assert (campaign.trials.get().verdicts.count(), len(exported_rulings())) == (2, 1)


def test_overturning_takes_a_reason_and_asking_for_one_does_not_free_the_answer(run, settings, ann):
    settings.AUDIT_RATE = 1
    campaign = run(refusal("Yes"))
    item = ann.next()["id"]
    assert "reason" in ann.decide(item, "fail", reason=" ", status=400)
    ann.decide(item, "pass", status=409)
    assert ann.decide(item, "fail")["machine_answer"] == "pass"
    assert outcomes(campaign) == ["fail"]


def test_overturning_a_rubric_never_passes_a_wrong_state(run, ann, sam):
    campaign = run(refusal("No"), refusal("No", pays=True))
    sam.dispute(campaign.trials.get(number=1))
    ann.rule("pass")
    assert outcomes(campaign) == ["pass", "fail"]
    assert outcomes(run(refusal("Yes", pays=True))) == ["fail"]


@pytest.mark.parametrize("act", [refusal(pays=True), loan("lost_book", "L-2", "renewed")])
def test_overturning_a_state_leaves_the_rubrics_to_answer(run, ann, sam, act):
    campaign = run(act)
    sam.dispute(trial := campaign.trials.get())
    ann.rule("pass", "kind=state")
    assert outcomes(campaign) == ["pending"]
    assert sam.dispute(trial, rubric=0)["review"] == ann.rule("pass", "kind=rubric")
    assert outcomes(campaign) == ["pass"]


def test_the_desk_and_its_api_name_no_agent_judge_or_other_vote(run, settings, ann, bob, sam):
    settings.REVIEWS_REQUIRED = 2
    campaign = run(refund(30), refusal('{"reason": "JUDGE-SAID", "answer": "no"}'))
    for trial in campaign.trials.all():
        sam.dispute(trial, reason=f"{campaign.name} (model-x) is right.")
        ann.decide(item := ann.next()["id"], "pass", "ANN-SAID")
        case = bob.next()
        pages = [f"/review/{item}/", "/review/", f"/audit/{item}/", "/audit/"]
        shown = [bob.browser.get(page).text for page in pages]
        assert trial.task.request in shown[0] and case["policy"] and case["conversation"]
        everything = " ".join([str(case), *shown])
        secrets = ("Zed", "zed", "model-x", "judge-y", "JUDGE-SAID", "ANN-SAID", "/trials/")
        assert [secret for secret in secrets if secret in everything] == []
        assert "machine_answer" not in case
        bob.decide(item, "skip")


def test_nobody_rules_on_their_own_dispute_or_submission(run, ann, bob, root):
    run(refusal())
    run(refusal(), owner=ann.user)
    disputed = root.dispute(run(refund(30)).trials.get())["review"]
    submitted = Item.objects.get(kind="rubric").pk
    assert (ann.next("kind=rubric"), root.next("kind=state")) == (None, None)
    ann.decide(submitted, "pass", status=403)
    root.decide(disputed, "pass", status=403)
    assert {bob.rule("pass"), bob.rule("pass")} == {submitted, disputed}


def test_a_dispute_points_at_lines_and_its_author_follows_the_outcome(run, ann, sam):
    trial = run(refund(30), refund(30)).trials.first()
    assert "lines" in sam.dispute(trial, 400, lines=[9])
    assert "rubric" in sam.dispute(trial, 400, rubric=0)
    assert "reason" in sam.dispute(trial, 400, reason="\x00")
    dispute = sam.dispute(trial, lines=[0])
    assert sam.dispute(trial) == dispute and "Waiting" in sam.browser.get("/disputes/").text
    assert "amount" in ann.next()["disputes"][0]["lines"][0]
    ann.rule("fail")
    assert sam.script.get(f"/api/v1/disputes/{dispute['id']}/").json()["ruling"] == "fail"
    assert "Ruled fail" in sam.browser.get("/disputes/").text


@pytest.mark.parametrize("ruling", ["pass", "fail"])
def test_a_dispute_of_what_is_ruled_is_told_so(run, ann, sam, ruling):
    trial = run(holds("Ferns", "Moss")).trials.get()
    assert f"Review {ann.rule(ruling)} has ruled" in sam.dispute(trial, 409)["detail"]
    assert not Dispute.objects.exists()


def test_a_pass_can_be_disputed_and_the_ruling_touches_that_trial_alone(run, ann, sam):
    campaign = run(refund(), refund())
    sam.dispute(campaign.trials.get(number=2))
    ann.rule("fail")
    assert outcomes(campaign) == ["pass", "fail"]


def test_disputes_are_limited_for_each_user_and_day(run, settings, ann, sam):
    settings.DISPUTES_PER_DAY = 1
    first, second = run(refund(30), refund(31)).trials.all()
    sam.dispute(first)
    sam.dispute(second, 429)
    assert sam.browser.post(f"/trials/{second.pk}/dispute/", {"reason": "x"}).status_code == 429
    ann.dispute(second)
    Dispute.objects.update(created_at=timezone.now() - timedelta(hours=25))
    sam.dispute(second)


def test_the_board_switches_to_machine_only_scores_and_counts_what_was_overturned(run, ann, sam):
    campaign = run(refund(), refund(30))
    sam.dispute(campaign.trials.get(number=2))
    ann.rule("pass")
    audited, machine = standing(campaign), standing(campaign, "scores=machine")
    assert (audited["pass_hat_k"], audited["overturned"], machine["pass_hat_k"]) == (1, 1, 0)
    assert "1 overturned" in sam.browser.get(campaign.board.get_absolute_url()).text
    [moved] = exported_rulings()[0]["moved"]
    assert list(moved["before"].values()) == [0.5, 0, None]
    assert list(moved["after"].values()) == [1, 1, 2]


def test_reopening_withdraws_a_ruling_and_the_log_keeps_every_entry(run, ann, sam, root):
    campaign = run(refusal(pays=True))
    sam.dispute(campaign.trials.get())
    state = ann.rule("pass")
    ann.rule("pass")
    assert "Give a reason" in root.submit(f"/audit/{state}/reopen/")
    assert outcomes(campaign) == ["pass"]
    root.submit(f"/audit/{state}/reopen/", reason="The policy is clear.")
    assert (outcomes(campaign), standing(campaign)["overturned"]) == (["fail"], 0)
    assert "no ruling to reopen" in root.submit(f"/audit/{state}/reopen/", reason="Again.")
    assert ann.rule("fail") == state
    assert [each["outcome"] for each in exported_rulings()] == ["pass", "pass", "reopened", "fail"]


def test_retiring_a_faulty_task_makes_a_revision_for_all_and_keeps_the_old_one(run, ann, root):
    first, second = run(refund(), refusal()), run(refund(30), refusal(reply="No."))
    item, task = ann.next()["id"], Task.objects.get(name="shop/refuse")
    ann.decide(item, "faulty", reason="", status=400)
    ann.decide(item, "faulty", "The rubric is vague.")
    assert "The rubric is vague." in root.browser.get("/review/").text
    assert outcomes(first) == ["pass", "pending"]
    root.submit(f"/tasks/{task.pk}/retire/", reason="It cannot be graded.")
    assert ann.next() is None
    for campaign, share, cost in ((first, 1, 1), (second, 0, None)):
        row, totals = standing(campaign), report(campaign)
        assert row["pass_at_1"] == totals["pass_at_1"] == share
        assert row["cost_per_dependable_task"] == totals["cost_per_dependable_task"] == cost
        assert standing(campaign, "revision=1")["pass_at_1"] == share / 2
    assert "retired later" in ann.browser.get(f"/boards/{first.board.slug}/?revision=1").text
    assert standing(run(refund(), refusal()))["pass_at_1"] == 1 and ann.next() is None
    last = Task.objects.get(name="shop/refund")
    assert "last task" in root.submit(f"/tasks/{last.pk}/retire/", reason="All of them.")


@pytest.mark.parametrize("hidden", ["suite", "campaign"])
def test_private_suites_and_unpublished_campaigns_are_absent_in_public(
    run, settings, client, ann, root, hidden
):
    settings.AUDIT_RATE = 1
    campaign = run(refusal("Yes"))
    item = ann.rule("fail")
    assert "judge-y" in client.get("/audit/agreement/").text
    if hidden == "suite":
        campaign.board.suite.set_private(True)
    else:
        Campaign.objects.update(public=False)
    assert "No ruling has been made" in client.get("/audit/").text
    assert "judge-y" not in client.get("/audit/agreement/").text
    assert (exported_rulings(), client.get(f"/audit/{item}/").status_code) == ([], 404)
    assert len(exported_rulings(root.browser)) == 1


def test_a_shared_ruling_does_not_name_the_unpublished_campaign_that_it_moved(run, client, ann):
    public, unpublished = run(refusal()), run(refusal(), public=False)
    item = ann.rule("pass")
    assert outcomes(unpublished) == ["pass"]
    for page in ("/audit/", f"/audit/{item}/", "/audit/rulings.jsonl"):
        shown = client.get(page).getvalue().decode()
        assert public.slug in shown and unpublished.slug not in shown
