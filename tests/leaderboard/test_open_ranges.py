"""Pending and missing trials, and errors of ours, leave a range and no rank."""

import itertools
import random

import pytest

from benchmark.models import Campaign, Tally
from benchmark.scoring.figures import Basis
from benchmark.scoring.report import build_report
from benchmark.scoring.tallies import CampaignResults, TaskResult, count_outcomes, stopped_early
from benchmark.scoring.task_scores import TaskScores
from leaderboard.gate.decision import Thresholds
from leaderboard.offline_report import offline_report
from tests.leaderboard.test_boards import rows
from tests.leaderboard.test_evidence import words
from tests.scripted_runs import unsaved
from twentyfold.cli.reporting import finish_with_report

PERFECT = {f"t{at}": "PP" for at in range(12)}


@pytest.fixture
def with_marks(record):
    """A campaign of 12 tasks that pass, of which the first few have these marks."""

    def make(marks, tasks=2):
        campaign = record("open", PERFECT)
        chosen = list(campaign.tallies.values_list("pk", flat=True)[:tasks])
        Tally.objects.filter(pk__in=chosen).update(marks=marks)
        Campaign.objects.filter(pk=campaign.pk).update(revision=campaign.revision + 1)
        return Campaign.objects.get(pk=campaign.pk)

    return make


def terminal(campaign, capsys):
    try:
        finish_with_report(campaign, as_json=False)
    except SystemExit as stop:
        assert stop.code == 3
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("marks", "cause", "released"),
    [("WW", "pending", 10 / 12), ("OO", "our_errors", 10 / 12), ("..", "incomplete", 1)],
)
def test_every_surface_shows_the_open_range_and_json_keeps_its_values(
    with_marks, client, capsys, marks, cause, released
):
    campaign = with_marks(marks)
    page = campaign.get_absolute_url()
    addresses = (page, "/", "/boards/", f"{page}badge.svg")
    texts = [client.get(each).text for each in addresses]
    for text in (*texts, terminal(campaign, capsys), offline_report(campaign, Thresholds())):
        assert "83.3% to 100.0%" in text and "<b>83.3%</b>" not in text
    assert "10 to 12 of 12" in texts[0]
    row, report = rows(client, campaign.board)["open"], build_report(campaign)
    assert (row["rank"], row["unranked"]) == (None, cause)
    assert row["pass_at_1"] == report["pass_at_1"] == pytest.approx(released)
    assert (row["pass_hat_k_least"], row["pass_hat_k_most"]) == pytest.approx((10 / 12, 1))
    assert report["ranges"]["dependable_tasks"] == {"least": 10, "most": 12}
    assert "data-chart" not in texts[1]


def test_with_no_trial_finished_no_task_is_said_to_fail(with_marks, client, capsys):
    campaign = with_marks("..", tasks=12)
    assert "0 to 12 of 12 tasks passed every time" in terminal(campaign, capsys)
    assert "every time: 0 to 12 of 12" in words(client.get(campaign.get_absolute_url()))


def test_an_error_of_ours_is_in_no_error_rate_and_no_failing_task_that_people_see(
    with_marks, client, capsys
):
    campaign = with_marks("PO")
    shown = terminal(campaign, capsys)
    assert "Error rate 0.0%" in shown and "Tasks that fail" not in shown
    assert "Error rate 0.0% of trials" in words(client.get(campaign.get_absolute_url()))
    assert build_report(campaign)["error_rate"] == pytest.approx(2 / 24)


def test_a_figure_that_the_undecided_trials_cannot_move_is_exact(with_marks, capsys):
    assert "pass^2 83.3% 10 of 12 tasks" in terminal(with_marks("FW"), capsys)


def figures(marks, early):
    tasks = [TaskResult(at, "", "", 1, m, count_outcomes(m), 0) for at, m in enumerate(marks)]
    if early:
        tasks = stopped_early(tasks, dict.fromkeys(range(len(tasks)), 1))
    campaign = unsaved(agent_cost=len(tasks))
    return lambda k: TaskScores(CampaignResults(tasks, [])).figures(campaign, k)


@pytest.mark.parametrize("early", [False, True])
def test_a_range_holds_every_way_that_the_undecided_trials_can_end(early):
    chance = random.Random(0)
    for _ in range(40):
        marks = ["".join(chance.choices("PFEWO", (9, 1, 1, 1, 1), k=4)) for _ in range(2)]
        blanks = "|".join(marks).replace("W", "{}").replace("O", "{}")
        endings = itertools.product("PF", repeat=blanks.count("{}"))
        ends = [figures(blanks.format(*each).split("|"), early)(3) for each in endings]
        for name in ("pass_at_1", "pass_hat_k", "pass_at_k", "dependable", "error_rate"):
            values, shown = [end.value(name) for end in ends], figures(marks, early)(3).figure(name)
            span = shown.range[:2] if shown.basis is Basis.RANGE else (shown.value, shown.value)
            assert span == pytest.approx((min(values), max(values))), (marks, name)


def test_where_every_agent_scores_nothing_none_has_a_rank(record, client):
    record("one", {"a": "PF", "b": "FF"})
    board = record("two", {"a": "FF", "b": "FF"}).board
    assert {(row["rank"], row["unranked"]) for row in rows(client, board).values()} == {
        (None, "nothing_passed")
    }
    assert "No agent passes any task in all of 2 trials" in words(client.get("/"))
    assert [row["rank"] for row in rows(client, board, k=1).values()] == [1, 2]


def test_a_tasks_page_shows_the_passes_that_are_still_open(with_marks, client):
    task = with_marks("PW", tasks=12).tallies.first().task
    assert "1 to 2 of 2" in words(client.get(task.get_absolute_url()))
