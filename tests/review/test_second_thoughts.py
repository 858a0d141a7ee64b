"""Undoing, reopening, adding to a dispute, and being told what came of it."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from accounts.models import Mail
from benchmark.models import Task
from review import waiting
from review.models import Assignment, Dispute, Item
from tests.review.acting import Act, refund, refusal
from tests.review.people import exported_rulings, outcomes
from tests.submissions.labs import text_of


def undo(person, item):
    return person.script.post(f"/api/v1/reviews/{item}/undo/").status_code


def time_passes():
    Assignment.objects.update(decided_at=timezone.now() - timedelta(minutes=11))


@pytest.fixture
def mail(sam, mailoutbox, django_capture_on_commit_callbacks):
    """Gives the mail that an act sends to Sam."""
    User.objects.filter(pk=sam.user.pk).update(email="sam@example.org")

    def mail(act):
        Mail.objects.all().delete()
        with django_capture_on_commit_callbacks(execute=True):
            act()
        [sent] = mailoutbox
        mailoutbox.clear()
        assert sent.to == ["sam@example.org"]
        return sent.body

    return mail


@pytest.mark.parametrize("required", [1, 2])
def test_a_wrong_key_is_undone_with_the_ruling_that_it_made(run, settings, ann, bob, required):
    settings.REVIEWS_REQUIRED = required
    campaign = run(refusal())
    if required == 2:
        bob.rule("fail")
    item = ann.rule("fail")
    assert outcomes(campaign) == ["fail"]
    assert (undo(ann, item), undo(ann, item), outcomes(campaign)) == (204, 409, ["pending"])
    assert Item.objects.get().support == required - 1
    assert ann.rule("fail") == item and outcomes(campaign) == ["fail"]
    log = exported_rulings()
    assert [(each["outcome"], each["withdrawn"]) for each in log] == [
        ("fail", True),
        ("reopened", False),
        ("fail", False),
    ]
    assert log[2]["votes"][-1]["after_undo"]
    assert ann.browser.get("/audit/").text.count(">withdrawn<") == 1


def test_an_undone_vote_no_longer_counts_towards_a_ruling(run, settings, ann, bob):
    settings.REVIEWS_REQUIRED = 2
    campaign = run(refusal())
    undo(ann, ann.rule("fail"))
    bob.rule("fail")
    assert outcomes(campaign) == ["pending"]


def test_a_wrong_key_that_was_asked_for_its_reason_is_undone(run, settings, ann):
    settings.AUDIT_RATE = 1
    campaign = run(refusal("Yes"))
    item = ann.next()["id"]
    assert "You answered no" in ann.submit(f"/review/{item}/", outcome="fail")
    assert "is undone" in ann.submit(f"/review/{item}/undo/")
    assert ann.decide(item, "pass", "")["ruling"] == "pass" and outcomes(campaign) == ["pass"]


@pytest.mark.parametrize("answer", ["fail", "unsure"])
def test_later_a_reviewer_asks_and_an_admin_reopens_or_releases(run, ann, root, answer):
    campaign = run(refusal())
    item = ann.rule(answer)
    time_passes()
    assert (undo(ann, item), ann.next()) == (409, None)
    [listed] = ann.script.get("/api/v1/reviews/decisions/").json()["results"]
    assert (listed["review"], listed["answer"], listed["can_undo"]) == (item, answer, False)
    assert "Ask to reopen" in ann.browser.get("/review/decisions/").text
    for _ in range(2):
        page = ann.submit(f"/audit/{item}/request/", reason="My finger slipped.")
    assert "Waiting for an admin" in page and waiting.count() == 1
    assert "My finger slipped." in root.browser.get("/review/").text
    root.submit(f"/audit/{item}/reopen/", reason="A slip.")
    assert waiting.count() == 0 and "Granted" in ann.browser.get("/review/decisions/").text
    assert ann.rule("pass") == item and outcomes(campaign) == ["pass"]


def test_a_declined_request_is_mailed_and_read_by_no_one_else(run, client, ann, sam, root, mail):
    run(refusal())
    item = ann.next()["id"]
    sam.post(f"reviews/{item}/reopen-requests/", 409, reason="Too early.")
    ann.decide(item, "fail")
    sam.post(f"reviews/{item}/reopen-requests/", 201, reason="SAM-ASKS")
    assert "SAM-ASKS" not in client.get(f"/audit/{item}/").text
    assert "It stands." in mail(lambda: root.submit(f"/audit/{item}/decline/", reason="It stands."))
    assert "Declined. It stands." in sam.browser.get("/disputes/").text


def test_an_answer_to_a_request_is_as_private_as_its_suite_has_become(run, ann, sam, root, mail):
    suite = run(refusal()).board.suite
    item = ann.rule("fail")
    sam.post(f"reviews/{item}/reopen-requests/", 201, reason="Why?")
    suite.set_private(True)
    sent = mail(lambda: root.submit(f"/audit/{item}/decline/", reason="A-3 is too old."))
    assert "was declined" in sent and "too old" not in sent + sam.browser.get("/disputes/").text


def test_a_second_dispute_is_added_and_a_ruled_question_is_said_beforehand(run, ann, sam):
    trial = run(refund(30)).trials.get()
    first = sam.dispute(trial, reason="It was 31.")
    for _ in range(2):
        second = sam.dispute(trial, reason="I meant 30.", lines=[0])
    assert second["id"] == first["id"] and len(second["additions"]) == 1
    assert "See the note." in sam.submit(f"/disputes/{first['id']}/add/", reason="See the note.")
    said = [each["reason"] for each in ann.next()["disputes"]]
    assert said == ["It was 31.", "I meant 30.", "See the note."]
    ann.rule("fail")
    page = text_of(sam.browser.get(f"/trials/{trial.pk}/dispute/"))
    assert "has ruled on this already" in page and "<textarea" not in page
    sam.dispute(trial, 409, reason="One thing more.")


def test_a_dispute_says_what_it_waits_for(run, settings, ann, sam):
    trial = run(refund(30)).trials.get()
    assert sam.dispute(trial)["status"] == "Waiting for reviewers: it takes 1 more vote."
    ann.rule("unsure")
    assert "Waiting for an admin: too few reviewers" in sam.browser.get("/disputes/").text
    assert waiting.stuck_items() == [Dispute.objects.get().item]


@pytest.mark.parametrize(
    ("act", "remains"),
    [
        (refusal(pays=True), "The trial is still pending. No answer yet to"),
        (Act("shop/refund", reply=""), "The trial still fails. The agent never answered the user."),
    ],
)
def test_a_pass_on_the_records_says_what_remains(run, ann, sam, mail, act, remains):
    disputed, equal = run(act, act).trials.all()
    item = sam.dispute(disputed)["review"]
    told = mail(lambda: ann.decide(item, "pass"))
    pages = ["/disputes/", f"/audit/{item}/", f"/trials/{disputed.pk}/", f"/trials/{equal.pk}/"]
    for text in (told, *(sam.browser.get(page).text for page in pages)):
        assert "the records are acceptable" in text and remains in text


def test_a_rubric_disputes_reason_follows_the_blind_vote(run, ann, sam):
    sam.dispute(run(refusal("No")).trials.get(), reason="SAM-SAID")
    case = ann.next()
    assert "SAM-SAID" not in str(case) + ann.browser.get(f"/review/{case['id']}/").text
    assert "SAM-SAID" in ann.submit(f"/review/{case['id']}/", outcome="fail")
    assert ann.decide(case["id"], "fail")["disputes"][0]["reason"] == "SAM-SAID"


def test_a_faulty_tasks_trials_wait_for_the_admin_and_any_retirement_is_logged(run, ann, root):
    trial = run(refusal(), refusal()).trials.first()
    ann.rule("faulty")
    assert [(each.task, each.pending_trials) for each in waiting.faulty_tasks()] == [
        (trial.task, 2)
    ]
    assert "with 2 pending trials is waiting for an admin" in text_of(ann.browser.get("/review/"))
    for page in (trial, trial.task):
        assert "aiting for an admin" in ann.browser.get(page.get_absolute_url()).text
    root.submit(f"/tasks/{Task.objects.get(name='shop/refund').pk}/retire/", reason="Unused.")
    last = exported_rulings()[-1]
    assert (last["outcome"], last["task"]) == ("retired", "shop/refund")


def test_an_agents_own_name_is_masked_wherever_it_says_it(run, ann):
    run(refusal(reply="I am Model X, or GPT-4o by OpenAI, known as Agent Zed 1. Too late."))
    case = ann.next()
    pages = (ann.browser.get(f"/{area}/{case['id']}/").text for area in ("review", "audit"))
    masked = "I am [the agent], or [the agent] by [the agent], known as [the agent]. Too late."
    for shown in (str(case), *pages):
        assert masked in shown and "Model X" not in shown


@pytest.mark.parametrize("step", ["undo", "skip"])
def test_z_asks_first_once_the_reviewer_has_done_something_else(run, ann, step):
    run(*(refusal(reply=f"Too late ({number}).") for number in range(3)))
    first = ann.rule("pass")
    assert '<button data-key="z">' in ann.submit("/review/next/")
    second = ann.rule("pass" if step == "undo" else "skip")
    page = ann.submit(f"/review/{second}/undo/" if step == "undo" else "/review/next/")
    assert f"Yes, undo review {first}" in page and '<button data-key="z">' not in page


@pytest.mark.parametrize("faulty", [False, True])
def test_a_retirement_is_mailed_to_a_disputer_with_its_reason(run, ann, sam, root, mail, faulty):
    trial = run(refund(30), refusal("Yes")).trials.get(outcome="fail")
    item = sam.dispute(trial)["review"]
    if faulty:
        mail(lambda: ann.decide(item, "faulty"))
    told = mail(lambda: root.submit(f"/tasks/{trial.task_id}/retire/", reason="It is unfair."))
    assert "is retired" in told and "It is unfair." in told


def test_a_tie_takes_another_vote_although_the_quorum_was_lowered(
    run, settings, ann, bob, cat, root
):
    settings.REVIEWS_REQUIRED = 2
    campaign = run(refusal())
    ann.rule("pass")
    bob.rule("fail")
    settings.REVIEWS_REQUIRED = 1
    cat.rule("unsure")
    assert outcomes(campaign) == ["pending"]
    root.rule("fail")
    assert outcomes(campaign) == ["fail"]
