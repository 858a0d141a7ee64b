"""What `--baseline` alone asks for, from stored campaigns to every format."""

import html
import json
from xml.etree import ElementTree

import pytest
from django.core.management import call_command
from markdown_it import MarkdownIt

from benchmark.models import Campaign, Tally
from benchmark.scoring.comparison import compare
from leaderboard.gate import output
from leaderboard.gate.decision import Thresholds, decide
from leaderboard.gate.junit import junit
from leaderboard.gate.markdown import markdown
from review.rulings import retire
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from tests.scripted_runs import as_if_run

UNSURE = "not enough evidence"
DIFF = "wrong value: orders 7 refunded is 99, should be 30"


def passing(*counts, n=20, domain=""):
    prefix = f"{domain}/{domain}" if domain else "t"
    return {f"{prefix}{at}": "P" * count + "F" * (n - count) for at, count in enumerate(counts)}


def gate(campaign, baseline, **options):
    return output.document(decide(campaign, Thresholds(baseline=baseline, **options)))


def deciding(found):
    return [(check["kind"], check["domain"]) for check in found["deciding"]]


def extend(campaign, by):
    as_if_run(campaign)
    campaign.refresh_from_db()
    campaign.__dict__.pop("origin", None)
    return as_if_run(by, extends=campaign.pk)


@pytest.mark.parametrize(("tasks", "scope"), [(1, "these"), (3, "similar")])
def test_20_of_20_falling_to_16_is_not_enough_evidence(record, tasks, scope):
    before, after = record("old", passing(*[20] * tasks)), record("new", passing(*[16] * tasks))
    found = gate(after, before, scope=scope)
    (check,) = found["deciding"]
    assert (found["answer"], check["name"]) == (UNSURE, "no regression from old")
    assert (check["threshold"], check["value"], check["baseline"]) == (-0.05, -0.2, "old")


def test_one_broken_task_of_30_is_named_with_a_diff_in_every_format(record, client, capsys):
    before = record("old", passing(*[20] * 29, 0), text="Done.")
    after = record("new", passing(0, *[20] * 29), text="Done.")
    before.board.suite.set_private(False)
    found = gate(after, before)
    assert (found["answer"], deciding(found)) == ("not met", [("task_fall", None)])
    assert (found["tasks"]["broken"], found["tasks"]["mended"]) == (["t0"], ["t29"])
    assert found["details"][0]["diff"] == [DIFF]
    shown = [client.get("/campaigns/new/gate/?baseline=old").text]
    for kind in ("table", "markdown", "junit"):
        with pytest.raises(SystemExit, match="1"):
            call_command("gate", "new", "--baseline", "old", "--format", kind)
        shown.append(capsys.readouterr().out)
    assert all("t0: 20 of 20, then 0 of 20" in text and DIFF in text for text in shown)


def test_a_private_suites_tasks_and_diffs_reach_only_reviewers(record, client, admin_client):
    record("old", {"secret-a": "P" * 20, "secret-b": "PP" * 10}, text="Done.", suite="one")
    after = record("new", {"secret-a": "F" * 20}, text="Done.", suite="two")
    after.board.suite.set_private(False)
    Campaign.objects.get(slug="old").board.suite.set_private(True)
    for address in ("/campaigns/new/gate/?baseline=old", "/compare/?a=old&b=new"):
        page = client.get(address).text
        assert "secret-" not in page and DIFF not in page and "tasks are not named" in page
        assert "secret-b" in admin_client.get(address).text
    Campaign.objects.filter(slug="old").update(public=False)
    page = client.get("/campaigns/new/gate/?baseline=old").text
    assert "Baseline: Select a valid choice" in page and "Broken" not in page


def test_the_more_tasks_are_looked_at_the_more_it_takes_to_call_one_broken(record):
    # Fisher's test gives 2.4% for 20 of 20 against 15 of 20.
    alone = gate(record("a", passing(15)), record("b", passing(20)))
    among = gate(record("c", passing(15, *[20] * 29)), record("d", passing(*[20] * 30)))
    assert (alone["tasks"]["broken"], among["answer"]) == (["t0"], "met")


def test_a_collapse_in_too_few_trials_to_be_sure_holds_the_gate(record):
    before, after = (
        record("old", passing(*[3] * 60, n=3)),
        record("new", passing(0, *[3] * 59, n=3)),
    )
    found = gate(after, before)
    assert (found["answer"], found["tasks"]["doubtful"]) == (UNSURE, ["t0"])


@pytest.mark.parametrize("margin", [None, 0.05])
def test_pass_hat_20_falling_to_40_percent_fails_though_pass_at_1_is_97(record, margin):
    before, after = (
        record("old", passing(*[20] * 30)),
        record("new", passing(*[19] * 18, *[20] * 12)),
    )
    found = gate(after, before, margin=margin)
    assert found["answer"] == "not met" and ("pass_hat_fall", None) in deciding(found)
    assert "pass^20 is shown to have fallen (−60.0 points)." in found["reasons"]
    assert found["tasks"]["slipped"] == [f"t{at}" for at in range(18)]


@pytest.mark.parametrize(("high", "low"), [(20, 0), (16, 12)])
def test_one_domain_rising_does_not_pay_for_another_falling(record, high, low):
    def marks(a, b):
        return passing(*[a] * 15, domain="a") | passing(*[b] * 15, domain="b")

    found = gate(record("new", marks(low, high)), record("old", marks(high, low)))
    assert found["answer"] == "not met" and ("domain_fall", "a") in deciding(found)
    assert ("domain_fall", "b") not in deciding(found)


def test_26_of_30_tasks_removed_are_named_until_the_change_is_accepted(record):
    before = record("old", passing(*[20] * 30))
    after = record("new", passing(*[20] * 4) | {"extra": "P" * 20})
    found = gate(after, before, confidence=0.9)
    assert (found["answer"], found["tasks"]["added"]) == (UNSURE, ["extra"])
    assert found["tasks"]["missing"] == [f"t{at}" for at in range(4, 30)]
    command = "twentyfold gate new --baseline old --confidence 0.9 --accept-task-changes"
    assert found["commands"] == [command]
    call_command(*command.split()[1:])
    assert len(compare(before, after).document()["missing"]) == 26


def test_tasks_rewritten_under_their_names_are_never_met_with_nothing_left(record):
    before = record("old", passing(2, 2), request="Refund a gift, in part.")
    after = record("new", passing(20, 20), request="Say hello.")
    for accept in (False, True):
        found = gate(after, before, accept_task_changes=accept)
        assert (found["answer"], found["tasks"]["edited"]) == (UNSURE, ["t0", "t1"])
    assert "Refund a gift, in part. → Say hello." in found["details"][0]["diff"][0]


def test_a_retired_task_is_not_missing(record, admin_user):
    before, after = record("old", passing(*[20] * 5)), record("new", passing(*[20] * 4, 0, 20))
    retire(after.board.suite.tasks.get(name="t4"), admin_user, "It is faulty.")
    assert gate(after, before)["answer"] == "met"


@pytest.mark.parametrize("trials", [2, 20])
def test_2_of_2_extended_by_0_of_16_is_not_met(record, trials):
    before, after = record("old", {"a": "P" * trials}), record("new", {"a": "PP"})
    more = extend(after, record("more", {"a": "F" * 16}))
    for asked in (after, more):
        found = gate(asked, before)
        assert (found["campaign"], found["answer"], found["trials"]) == ("new", "not met", 18)


def test_a_regrade_by_another_judge_cannot_drop_a_failing_extension(record):
    campaign = record("new", {"a": "P" * 20})
    extend(campaign, record("more", {"a": "F" * 16}))
    campaign.run.recast({"judge": ModelConfig(spec="openai:other")})
    found = output.document(decide(Campaign.objects.get(slug="new"), Thresholds(min_success=0.7)))
    assert (found["answer"], deciding(found)) == (UNSURE, [("one_judge", None)])
    assert "Give more the judge" in found["advice"][0]


def test_the_answer_after_an_extension_states_the_confidence_that_is_left(record):
    campaign = record("new", {"a": "P" * 20})
    for more in [record(name, {"a": "P" * 10}) for name in "xy"]:
        extend(campaign, more)
    decision = decide(campaign, Thresholds(min_success=0.9))
    # 40 of 40 supports 92.8% at a first look. The third may risk only 1 in 300.
    assert (decision.answer, decision.checks[0].bound) == (UNSURE, pytest.approx(300 ** (-1 / 40)))
    assert "93.67% confidence is left" in markdown(decision)


@pytest.mark.parametrize("letter", ["W", ".", "O"])
def test_undecided_trials_count_for_neither_side(record, letter):
    clean, bad = record("clean", passing(*[20] * 10)), record("bad", passing(*[20] * 9, 1))
    open_ = record("open", passing(*[20] * 9, 1))
    Tally.objects.filter(campaign=open_, task__name="t9").update(marks="P" + letter * 19)
    for found in (gate(open_, clean), gate(bad, open_)):
        assert (found["answer"], found["tasks"]["broken"]) == (UNSURE, [])
        assert found["tasks"]["doubtful"] == ["t9"] and "19 trials" in found["advice"][0]
    assert gate(clean, open_)["tasks"]["mended"] == compare(clean, open_).changed["lost"] == []


def test_a_baseline_that_stopped_early_gives_its_exact_pass_hat_n(record):
    before = record("old", passing(*[20] * 12) | {"x": "PPPF" + "." * 16})
    Campaign.objects.filter(pk=before.pk).update(stop_early=True)
    found = gate(record("new", passing(*[19] * 12) | {"x": "P" * 19 + "F"}), before)
    assert deciding(found) == [("pass_hat_fall", None)]


def test_retail_and_airline_share_only_their_numbers(record):
    retail = record("retail", {f"retail/{at}": "PF" for at in range(5)}, request="Return it.")
    airline = record("airline", {f"airline/{at}": "PP" for at in range(5)}, request="Rebook me.")
    assert compare(retail, airline) is None
    with pytest.raises(InputError, match="no task in common"):
        gate(airline, retail)


def test_another_user_or_judge_is_named_and_shows_nothing_either_way(record):
    def run(name, count, **roles):
        stated = {"trials": 20} | {role: {"spec": spec} for role, spec in roles.items()}
        return record(name, passing(*[count] * 5), conditions=stated, request="Refund it.")

    before = run("old", 20, user="openai:a", judge="openai:j")
    same = gate(run("same", 20, user="openai:a", judge="openai:j"), before)
    assert same["answer"] == "met" and "conditions" not in " ".join(same["warnings"])
    user = gate(run("user", 20, user="openai:b", judge="openai:j"), before)
    judge = gate(run("judge", 0, user="openai:a"), before)
    assert (user["answer"], judge["answer"]) == (UNSURE, UNSURE)
    assert "simulated user (openai:a, then openai:b)" in user["reasons"][0]
    assert "judge (openai:j, then none)" in judge["reasons"][0]


def test_the_terminal_and_the_page_give_one_answer(record, client, capsys):
    record("old", passing(13, 14)), record("new", passing(20, 20))
    call_command("compare", "old", "new", "--json")
    answer = json.loads(capsys.readouterr().out)["answer"]
    assert "more dependable" in answer
    assert answer in html.unescape(client.get("/compare/?a=old&b=new").text)


@pytest.mark.parametrize(
    "name",
    ["<img src=x>", "a\ufffeb\uffff", "![i](http://x.test) | `c` **b** &lt;", "\\<b>]]>@team #1"],
)
def test_names_and_diffs_stay_text_in_markdown_and_junit(record, name):
    def run(label, letter):
        # The last slash parts the domain from the task.
        marks = {f"{name}/{name.replace('/', '')}": letter * 20, "b/b": "P" * 20}
        return record(label + name.replace("\ufffe", ""), marks, reason=name)

    before, after = run("old", "P"), run("new", "F")
    decision = decide(after, Thresholds(baseline=before, min_success=0.9))
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown(decision))
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert name in [token.content.replace("\u2060", "") for token in inline]
    assert "://" not in markdown(decision) and "@team" not in markdown(decision)
    cases = ElementTree.fromstring(junit(decision).encode()).findall("testcase")
    readable = name.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    assert f"attempt success ({readable})" in [case.get("name") for case in cases]
