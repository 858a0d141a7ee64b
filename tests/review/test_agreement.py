import pytest

from benchmark.scoring.statistics import exact_interval
from review.agreement import cohen_kappa, krippendorff_alpha
from tests.review.acting import refusal


@pytest.mark.parametrize(
    ("table", "kappa"),
    [
        # Two readers of fifty grant proposals, the usual worked example.
        ([[20, 5], [10, 15]], 0.4),
        # Cohen (1960), table 2: agreement 0.70, by chance 0.41.
        ([[88, 14, 18], [10, 40, 10], [2, 6, 12]], 0.492),
    ],
)
def test_kappa_matches_the_textbook(table, kappa):
    cells = [(a, b, count) for a, row in enumerate(table) for b, count in enumerate(row)]
    pairs = [(a, b) for a, b, count in cells for _ in range(count)]
    assert cohen_kappa(pairs) == pytest.approx(kappa, abs=0.0005)


@pytest.mark.parametrize(
    ("observers", "alpha"),
    [
        # Krippendorff (2011), four observers and twelve units.
        (["123321412...", "1233224125.3", ".3332342251.", "12332441251."], 0.743),
        # The three coders and fifteen units of Wikipedia's example.
        ([".....34121133.3", "1.213343.......", "..21344.21133.4"], 0.691),
    ],
)
def test_alpha_matches_the_textbook(observers, alpha):
    units = ["".join(unit).replace(".", "") for unit in zip(*observers, strict=True)]
    assert krippendorff_alpha(units) == pytest.approx(alpha, abs=0.0005)


def test_agreement_is_unknown_where_only_one_answer_occurs():
    assert cohen_kappa([]) is cohen_kappa([("pass", "pass")] * 3) is None
    assert krippendorff_alpha([]) is krippendorff_alpha([["pass", "pass"], ["fail"]]) is None


def test_no_error_in_twenty_still_allows_one_in_six():
    assert exact_interval(0, 20) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))


def test_the_page_measures_the_judge_on_the_sample_alone(run, settings, client, ann, bob, sam):
    settings.REVIEWS_REQUIRED = 2
    sam.dispute(run(refusal("No")).trials.get())
    settings.AUDIT_RATE = 1
    for number, said in enumerate(["Yes", "Yes", "No", "No"]):
        run(refusal(said, reply=f"Too late ({number})."))
    while case := ann.next():
        answer = "fail" if "(2)" in case["question"]["text"] else "pass"
        assert ann.rule(answer) == bob.rule(answer)
    page = client.get("/audit/agreement/").context
    [judge] = page["judges"]
    assert judge["matrix"] == {"pass_pass": 2, "fail_fail": 1, "fail_pass": 1}
    assert (judge["error_rate"], judge["kappa"], page["alpha"]) == (0.25, 0.5, 1)
    assert (page["checked"], page["disagreed"]) == (4, 1)
    # The log also counts the disputed answer, which was overturned.
    log = client.get("/audit/").context
    assert (log["standing"], log["overturned"]) == (5, 2)


@pytest.mark.parametrize("again", ["undo", "prompt", "reopen"])
def test_only_the_first_answer_counts_against_the_judge(run, settings, client, ann, root, again):
    settings.AUDIT_RATE = 1
    campaign = run(refusal("Yes"))
    item = ann.next()["id"]
    ann.submit(f"/review/{item}/", outcome="fail", reason="" if again == "prompt" else "It is not.")
    if again == "reopen":
        root.submit(f"/audit/{item}/reopen/", reason="Once more.")
    else:
        ann.submit(f"/review/{item}/undo/")
    ann.rule("pass")
    [judge] = client.get("/audit/agreement/").context["judges"]
    assert (campaign.trials.get().outcome, judge["matrix"]) == ("pass", {"pass_fail": 1})
