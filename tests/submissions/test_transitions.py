import threading

import pytest
from django.core.management import call_command

from benchmark.jobs.worker import send_parts
from benchmark.models import Campaign, Job, Secret, Spend
from benchmark.models.conditions import Conditions
from benchmark.runs.boards import open_board
from sandbox.errors import InputError
from sandbox.providers import transport
from tests.stand_in import Fail
from tests.submissions.labs import KEY, run, text_of
from twentyfold.cli.options import model_from

ALL_PASS = {"pass": 6, "fail": 0, "error": 0, "pending": 0}


def events(mailoutbox):
    return [mail.subject.removeprefix("[Twentyfold] Heron ") for mail in mailoutbox]


def standings(client, board):
    return client.get(f"/api/v1/boards/{board.slug}/").json()["standings"]


def stored_key(id):
    return Secret.objects.filter(job__campaign__submission=id).exists()


def test_from_submitted_to_published_and_withdrawn(
    lab, operator, fields, board, client, mailoutbox, model, house
):
    id = lab.submit(fields | {"temperature": 0.5})["id"]
    lab.step(id, "approve", 403)
    lab.step(id, "publish", 409)
    assert operator.step(id, "approve")["status"] == "running"
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS and not stored_key(id)
    assert events(mailoutbox) == ["waits for approval", "was approved", "has finished"]
    assert not any(each.for_user or each.for_judge for each in model.requests)
    assert {each.body["temperature"] for each in model.requests} == {0.5}
    assert house.requests and KEY not in str(house.requests)
    operator.step(id, "publish", 403)
    lab.step(id, "publish")
    assert [row["name"] for row in standings(client, board)] == ["Heron"]
    lab.step(id, "withdraw")
    lab.step(id, "publish", 409)
    assert standings(client, board) == []


def test_a_pilot_gives_a_range_that_holds_the_final_cost(lab, operator, fields):
    run(id := lab.submit(fields | {"pilot": True})["id"])
    low, high = lab.state(id)["estimate"]["cost"]
    assert lab.report(id)["trials"] == 2 and "Estimate for the whole run" in lab.page(id)
    lab.step(id, "submit")
    operator.step(id, "approve")
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS
    assert low < lab.state(id)["spent_usd"] < high


def test_a_pilot_of_nothing_but_errors_says_so(lab, fields, model):
    id = lab.submit(fields | {"pilot": True})["id"]
    model.respond = lambda request: Fail(400, "no")
    run(id)
    assert "no estimate" in lab.page(id)


def test_a_private_suite_has_no_pilot_before_approval(lab, fields, board):
    board.suite.set_private(True)
    assert "private" in lab.submit(fields | {"pilot": True}, 400)["detail"]


def test_declining_takes_a_reason_and_erases_the_key(lab, operator, fields, mailoutbox):
    id = lab.submit(fields)["id"]
    assert "reason" in operator.step(id, "decline", 400)
    call_command("submission", "decline", id, "It is a duplicate.")
    assert "It is a duplicate." in lab.page(id) and "It is a duplicate." in mailoutbox[-1].body
    assert not stored_key(id) and "pass@1" not in lab.page(id)


def test_a_trusted_user_needs_no_approval(lab, fields):
    call_command("submission", "trust", "lab")
    assert lab.submit(fields)["status"] == "running"
    call_command("submission", "trust", "lab", "--revoke")
    assert lab.submit(fields | {"name": "Second"})["status"] == "submitted"


def test_pause_resume_and_cancel(lab, approved, model):
    id = approved()
    assert "No worker has taken" in lab.page(id)
    assert lab.step(id, "pause")["status"] == "paused"
    run(id)
    assert lab.step(id, "resume")["status"] == "running"
    assert lab.step(id, "cancel")["steps"] == []
    run(id)
    assert len(model.requests) == 1 and not stored_key(id)


def test_a_reached_budget_pauses_and_a_raised_one_finishes(lab, approved, model, mailoutbox):
    id = approved(budget_usd=0.5)
    Job.objects.update(concurrency=2)
    run(id)
    assert "The budget of $0.5 is spent." in lab.page(id)
    # The fifth call reaches the budget, and one more may be in flight.
    assert lab.state(id)["spent_usd"] in (0.6, 0.72)
    assert "Raise the budget" in lab.step(id, "resume", 409)["detail"]
    assert "higher" in lab.step(id, "budget", 400, budget_usd=0.55)["budget_usd"][0]
    lab.step(id, "budget", budget_usd=50)
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS
    assert Spend.objects.filter(role="agent").count() == len(model.requests) - 1
    assert events(mailoutbox) == ["waits for approval", "was approved", "is paused", "has finished"]


def test_an_unpriced_user_and_judge_count_at_the_agents_price(lab, approved, board, house):
    role = model_from("openai-chat:free", house.url, None, None)
    unpriced = open_board(board.suite, Conditions(trials=1, user=role, judge=role))
    run(id := approved(board=unpriced.slug))
    ours, theirs = (
        Spend.objects.filter(role__in=r).count() for r in (["user", "judge"], ["agent"])
    )
    assert ours and Job.objects.get().spent_usd == pytest.approx(0.12 * (ours + theirs))
    costs = lab.report(id)["cost_usd"]
    assert (costs["agent"], costs["judge"]) == (pytest.approx(0.12 * theirs), None)


def test_replies_without_token_counts_are_held_to_the_budget_by_estimate(lab, approved, model):
    id = approved(budget_usd=2)
    Job.objects.update(concurrency=1)
    model.respond = lambda request: {"choices": [{"message": {"content": "<DONE>"}}]}
    run(id)
    assert "Raise the budget" in lab.step(id, "resume", 409)["detail"]
    lab.step(id, "budget", budget_usd=100)
    run(id)
    assert lab.report(id)["complete"] and lab.state(id)["spent_usd"] is None


def test_a_revoked_key_pauses_until_it_is_replaced(lab, approved, model, mailoutbox):
    id = approved()
    model.key = "sk-the-next-key"
    run(id)
    assert "check the key" in lab.page(id) and "check the key" in mailoutbox[-1].body
    assert KEY not in lab.page(id) + mailoutbox[-1].body
    assert "does not accept" in lab.step(id, "key", 400, api_key="sk-a-typing-error")["api_key"][0]
    lab.step(id, "key", api_key=model.key)
    lab.step(id, "resume")
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS


def test_a_fault_of_the_operators_is_not_laid_on_the_submitter(lab, operator, approved, house):
    id = approved()
    house.respond = lambda request: Fail(401, "Account org-house is closed.")
    run(id)
    assert "org-house" in operator.page(id) and "org-house" not in lab.page(id)
    assert "operator" in lab.state(id)["reason"]


def test_replies_beyond_the_limit_pause_and_cost_no_trial(
    lab, approved, model, perfect, monkeypatch
):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    id = approved()
    model.respond = lambda request: " " * 2**21
    run(id)
    assert lab.state(id)["status"] == "paused" and "exceeds 1 MB" in lab.page(id)
    model.respond = perfect
    lab.step(id, "resume")
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS


def test_the_board_counts_an_owners_unpublished_campaigns(lab, approved, board, client):
    run(approved(name="First try"))
    run(best := approved())
    approved(name="Never begun")
    lab.step(best, "publish")
    page = text_of(client.get(board.get_absolute_url()))
    assert "2 campaigns pooled" in page and "First try" not in page


def test_a_stalled_large_campaign_does_not_hold_up_a_small_one(
    lab, approved, board, model, perfect
):
    # It has more trials than the worker has threads.
    big = open_board(board.suite, board.conditions.model_copy(update={"trials": 200}))
    large, small = approved(model="openai-chat:slow", board=big.slug), approved(name="Small")
    campaign, gate = Campaign.objects.get(submission=large), threading.Event()
    model.respond = lambda request: (request.model != "slow" or gate.wait(90)) and perfect(request)
    send_parts(campaign.run.job_id)
    try:
        run(small)
        assert lab.report(small)["complete"] and lab.report(large)["trials"] == 0
    finally:
        lab.step(large, "cancel")
        gate.set()
        run(large)


def test_the_secret_is_rotated_under_a_running_submission(lab, approved, settings):
    settings.ENCRYPTION_KEYS = ["old"]
    id = approved()
    settings.ENCRYPTION_KEYS = ["new"]
    with pytest.raises(InputError, match="keep the old secret"):
        call_command("submission", "rekey")
    run(id)
    assert "Enter it again" in lab.page(id)
    settings.ENCRYPTION_KEYS = ["new", "old"]
    call_command("submission", "rekey")
    settings.ENCRYPTION_KEYS = ["new"]
    lab.step(id, "resume")
    run(id)
    assert lab.report(id)["outcomes"] == ALL_PASS
