import tracemalloc

import pytest
from django.db.models import F

from benchmark.models import Campaign, Task
from benchmark.scoring.report import build_report
from sandbox.suites.content import NO_CHANGE, TaskPart
from twentyfold.bench.synthetic import fill_board


@pytest.fixture
def campaign(db):
    fill_board(1)
    return Campaign.objects.get()


def report_and_peak_bytes(campaign):
    build_report(campaign)  # Fills Django's caches.
    tracemalloc.start()
    try:
        return build_report(campaign), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_report_counts_failures_without_holding_them_all(campaign):
    report, peak = report_and_peak_bytes(campaign)
    assert report["failures"]["wrong_value"] == report["outcomes"]["fail"] > 3000
    assert peak < 1_000_000


def test_a_report_counts_all_missing_trials_and_holds_the_first_hundred(campaign):
    campaign.trials.update(outcome="", failure=None)
    campaign.tallies.update(marks="." * 20)
    report, peak = report_and_peak_bytes(campaign)
    assert (report["missing_trials"], len(report["missing"])) == (10_140, 100)
    assert report["missing"][-1] == {"task": "task-4", "trial": 20}
    assert peak < 1_000_000


def test_the_idle_score_appears_once_a_run_has_shown_each_tasks_change(db):
    fill_board(1, with_trials=0)
    assert build_report(Campaign.objects.get())["idle_pass_at_1"] is None
    Task.objects.update(content={TaskPart.CHANGE: "orders 1"})
    Task.objects.filter(name="task-0").update(content={TaskPart.CHANGE: NO_CHANGE})
    Campaign.objects.update(revision=F("revision") + 1)
    assert build_report(Campaign.objects.get())["idle_pass_at_1"] == 1 / 507
