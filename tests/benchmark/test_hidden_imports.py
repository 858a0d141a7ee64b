"""An imported suite's name can have public versions beside hidden ones, as tau2-bench's do."""

import pytest

from benchmark.jobs import control
from benchmark.models import Suite, Verification
from benchmark.suites import visibility
from tests.records import record


@pytest.fixture
def versions(db, settings, tmp_path):
    """The hidden one is neither the first nor the last."""
    settings.PRODUCTION = True
    runs = [record(tmp_path, name, {name: "P"}, suite="theirs") for name in "abc"]
    Suite.objects.exclude(boards__campaigns=runs[1]).update(marked_public=True)
    return runs


def shown():
    return [not each.hidden for each in Suite.objects.filter(name="theirs").order_by("id")]


def test_operations_offers_to_show_a_name_with_any_hidden_version(versions, admin_client):
    assert shown() == [True, False, True]
    assert "Yes, make theirs public" in admin_client.get("/operations/suites/").text


def test_marking_says_which_suite_keeps_a_replayed_version_hidden(versions):
    own, first = Suite.objects.create(name="own", task_count=1), versions[0].board.suite
    job = control.create("verification", status="finished")
    Verification.objects.create(campaign=versions[1], suite=own, job=job, gave_states=True)
    said = " ".join(visibility.mark(first, True).sentences())
    assert shown() == [True, False, True]
    assert "Every version" not in said and "mark own public, and then theirs again" in said
    visibility.mark(own, True)
    assert "Every version of theirs is now public." in visibility.mark(first, True).sentences()
    assert all(shown())
