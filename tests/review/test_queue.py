"""What enters the queue, and in which order."""

import pytest
from django.db import connection

from benchmark.models import Task
from review import settling
from review.models import Item
from tests.review.acting import holds, loan, refund, refusal
from tests.review.people import outcomes, report, standing


def queue():
    return [(item.kind, *item.reasons) for item in Item.objects.filter(is_open=True).order_by("id")]


@pytest.mark.parametrize("judge", [(), ("GRID: C",), ("Yes", "No")])
def test_a_rubric_with_no_judge_no_readable_answer_or_two_answers_waits(run, ann, judge):
    campaign = run(refusal(*judge))
    assert queue() == [("rubric", "No machine answer")]
    assert standing(campaign)["pending"] == 1
    ann.decide(ann.next()["id"], "pass", reason="")
    row = standing(campaign)
    assert (row["pass_at_1"], row["pending"], row["overturned"]) == (1, 0, 0)


def test_plain_passes_and_failures_do_not_enter(run):
    run(refund(), refund(30), refusal("Yes", "Yes"), refusal("No"))
    assert queue() == []


def test_the_sample_follows_the_rate_and_the_seed_and_not_the_judges_answer(run, settings):
    def sample(answer, rate, seed):
        Item.objects.all().delete()
        settings.AUDIT_RATE, settings.AUDIT_SEED = rate, seed
        run(*(refusal(answer, reply=f"Too late ({number}).") for number in range(6)))
        return {item.question["text"] for item in Item.objects.filter(sampled=True, is_open=True)}

    half = sample("Yes", 0.5, "a")
    assert half == sample("No", 0.5, "a") != sample("No", 0.5, "b")
    assert half < sample("Yes", 1, "a")


def test_swapped_ids_are_flagged_and_a_wrong_status_is_not(run, ann):
    wrong = run(loan("renew", "L-1", "lost"))
    assert (outcomes(wrong), queue()) == (["fail"], [])
    swapped = run(holds("Ferns", "Moss"), holds("Oaks", "Moss"))
    assert (outcomes(swapped), queue()) == (["fail", "fail"], [("state", "Flagged")])
    ann.rule("pass")
    assert outcomes(swapped) == ["pass", "fail"]


def test_a_submission_that_repeats_the_references_prose_is_flagged(run, ann, sam):
    prose = "The kettle arrived with a cracked lid"
    run(refund(), owner=sam.user)
    task = Task.objects.get(name="shop/refund")
    task.reference[1]["arguments"]["note"] = prose
    task.save()
    operators = run(refund(note=prose))
    assert queue() == []
    submitted = run(refund(note=prose), refund(note="Lid cracked on arrival"), owner=sam.user)
    assert (outcomes(submitted), queue()) == (["pass", "pass"], [("copy", "Flagged")])
    ann.rule("fail")
    assert (outcomes(submitted), outcomes(operators)) == (["fail", "pass"], ["pass"])
    assert report(submitted)["pass_at_1"] == 0.5


def test_equal_rubrics_are_one_item_whose_ruling_holds_for_later_campaigns(run, ann):
    first, second = run(refusal(), refusal()), run(refusal(), refusal(reply="No."))
    assert len(queue()) == 2
    ann.rule("pass")
    assert outcomes(first) + outcomes(second) == ["pass", "pass", "pass", "pending"]
    assert (outcomes(run(refusal("No"))), len(queue())) == (["pass"], 1)


def test_equal_diffs_are_one_item_whatever_their_free_text(run, ann, sam):
    campaign = run(refund(30), refund(30, "Other words"), refund(31))
    items = [sam.dispute(trial)["review"] for trial in campaign.trials.order_by("number")]
    assert items[0] == items[1] != items[2]
    ann.decide(items[0], "pass")
    assert outcomes(campaign) == ["pass", "pass", "fail"]
    assert outcomes(run(refund(30), refund(31))) == ["pass", "fail"]


def test_items_that_could_make_a_task_dependable_come_first(run, ann):
    run(refusal(reply="Lost anyway."), refusal(pays=True))
    run(refusal(reply="One."), refusal(reply="Two."))
    run(refusal(reply="Three."))
    seen = []
    while item := ann.next():
        seen.append(item["question"]["text"].split(".")[0])
        ann.decide(item["id"], "fail")
    assert seen == ["One", "Three", "Lost anyway", "Two"]


def test_a_dispute_between_close_rivals_comes_before_a_baselines_and_a_lone_agents(run, ann, sam):
    baseline, alone = run(refund(29), scripted=True), run(refund(30), refund(30))
    rival, _ = run(refund(31)), run(refund())
    items = [sam.dispute(each.trials.first())["review"] for each in (baseline, alone, rival)]
    assert [ann.rule("fail") for _ in items] == items[::-1]


def test_the_audit_comes_last_in_an_order_that_ignores_answers_and_arrival(run, settings, ann):
    def order(*answers):
        Item.objects.all().delete()
        run(*(refusal(said, reply=f"{number}.") for number, said in enumerate(answers)))
        run(refusal(reply="Pending."))
        seen = []
        while case := ann.next():
            seen.append(case["question"]["text"].split(".")[0])
            ann.decide(case["id"], "unsure")
        return seen

    settings.AUDIT_RATE = 1
    first = order("No", *["Yes"] * 7)
    assert first == order(*["Yes"] * 7, "No") and first[0] == "Pending"
    assert first[1:] != sorted(first[1:])


def test_filters_narrow_the_page_and_the_next_item(run, ann):
    run(refusal())
    run(holds("Ferns", "Moss"))
    page = " ".join(ann.browser.get("/review/?why=flagged").text.split())
    assert "test_two_holds" in page and "shop/refuse" not in page and "Rubric (1)" in page
    assert (ann.next("kind=state")["kind"], ann.next("suite=shop")["kind"]) == ("state", "rubric")
    assert ann.next("why=sampled") is None
    assert "kind" in ann.post("reviews/next/?kind=odd", 400)


def test_storing_a_trial_takes_no_more_queries_as_its_tasks_queue_grows(
    run, django_assert_max_num_queries
):
    with django_assert_max_num_queries(1000) as alone:
        run(refusal(pays=True))
    most = len(alone)
    run(*(refusal("Yes", "No", reply=f"Too late ({number}).") for number in range(6)))
    with django_assert_max_num_queries(most):
        run(refusal(pays=True))


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts the steps of SQLite")
def test_finding_the_items_near_a_trial_takes_no_longer_in_a_long_queue(run):
    [trial] = run(refusal()).trials.all()
    [own] = Item.objects.values_list("key", flat=True)

    def steps():
        taken = []
        connection.connection.set_progress_handler(lambda: taken.append(1), 1)
        try:
            assert settling.raised_near([trial]) == {own}
        finally:
            connection.connection.set_progress_handler(None, 1)
        return len(taken)

    alone = steps()
    Item.objects.bulk_create(Item(key=str(n), task=trial.task, trial=trial) for n in range(500))
    assert steps() < 2 * alone
