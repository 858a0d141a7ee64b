"""A page says that a job runs only while its lease holds, and otherwise why not."""

import signal
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone
from playwright.sync_api import expect

from benchmark.diagnosis.explanation import ask_for_explanation
from benchmark.jobs import control
from benchmark.models import Campaign, Job, Pause, PauseCause, Suite
from leaderboard import live
from tests.browser import assert_accessible, browser_page
from tests.installation import model_options, wait_until
from tests.scripted_runs import as_if_run
from tests.stand_in import StandIn
from tests.submissions.labs import CSV, Person, file_form, text_of
from tests.submissions.test_site import holding_after
from twentyfold.operations import waiting

PRIVATE = "/srv/worker/secret-path"


@pytest.fixture
def campaign(record):
    return as_if_run(record("heron", {"a": "PF", "b": "P."}, text="Done."))


@pytest.fixture
def admin(db):
    return Person("operator", "admin")


def lapse(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize("kind", ["run", "regrade", "search"])
def test_a_job_is_running_only_while_its_lease_holds(client, campaign, kind):
    job = campaign.run.job if kind == "run" else control.create(kind, campaign=campaign)
    control.resume(job)
    Job.objects.filter(pk=job.pk).update(lease_until=control.lease_end())
    shown = campaign
    if kind == "search":
        shown = campaign.trials.get(outcome="fail")
        shown.searches.create(job=job)

    def page():
        return text_of(client.get(shown.get_absolute_url()))

    assert f"The {kind} is running." in page() and "data-live" in page()
    lapse(job)
    assert f"The {kind} is waiting for a worker." in page() and "is running" not in page()
    Job.objects.filter(pk=job.pk).update(attended=True)
    assert f"The {kind} is paused." in page() and "command that ran it was closed" in page()
    control.finish(job)
    assert f"The {kind} is" not in page() and "data-live" not in page()


@pytest.mark.parametrize("cause", PauseCause)
def test_only_an_admin_reads_the_details_of_a_pause(client, admin, campaign, cause):
    control.rest(campaign.run.job, Pause(cause, PRIVATE))
    assert PRIVATE in text_of(admin.browser.get("/campaigns/heron/"))
    page = text_of(client.get("/campaigns/heron/"))
    assert "The run is paused." in page and PRIVATE not in page
    assert ("twentyfold resume heron" in page) == (cause != PauseCause.ENDED)


@pytest.mark.parametrize("kind", settings.JOB_KINDS)
def test_operations_lists_any_job_that_nobody_looks_after(admin, campaign, kind):
    job = control.create(kind, campaign=campaign)
    assert "Nothing waits for you" in text_of(admin.browser.get("/operations/"))
    lapse(job)
    page = text_of(admin.browser.get("/operations/"))
    assert f"The {kind} is waiting for a worker." in page and "1 waiting" in page


def test_an_admin_resumes_the_reading_of_an_upload(admin):
    lab = Person("lab")
    id = lab.script.post("/api/v1/submissions/", file_form(CSV)).json()["id"]
    job = Job.objects.get(kind="upload")
    control.pause(job.pk, Pause(PauseCause.STORAGE, PRIVATE))
    page = lab.page(id)
    assert "waits to be read" in page and "fault is on our side" in page and PRIVATE not in page
    assert (resume := f"/operations/jobs/{job.pk}/resume/") in admin.browser.get(
        "/operations/"
    ).text
    assert lab.browser.post(resume).status_code == 403
    admin.browser.post(resume)
    assert "No worker has taken it up yet" in lab.page(id)


def test_an_explanation_that_broke_is_not_begun_again_by_each_visitor(campaign):
    ask_for_explanation(campaign)
    job = Job.objects.get(kind="explanation")
    control.pause(job.pk, Pause(PauseCause.SETUP, PRIVATE))
    ask_for_explanation(campaign)
    assert Job.objects.get(kind="explanation") == job and list(waiting.stuck()) == [job]


def test_a_socket_tells_a_visitor_nothing_of_what_is_private(admin, campaign):
    visitor, trial = AnonymousUser(), campaign.trials.first()
    assert live.trial(visitor, trial.pk) and waiting.look(visitor, None) is None
    Suite.objects.update(private=True)
    assert live.trial(visitor, trial.pk) is None and live.campaign(visitor, campaign.pk)
    Campaign.objects.update(public=False)
    assert live.campaign(visitor, campaign.pk) is None and live.campaign(admin.user, campaign.pk)
    before = live.boards(visitor, None)
    control.resume(campaign.run.job)
    assert live.boards(visitor, None) == before


def test_an_open_page_follows_a_run_that_is_killed_and_resumed(twentyfold, perfect):
    with StandIn(perfect) as model, twentyfold.site("--no-demo") as site:
        gate = holding_after(1, model, perfect)
        options = ("--tasks", "refund", "--trials", 2, "--name", "heron", *model_options(model))
        running = twentyfold.start("run", "shop", *options)
        wait_until(lambda: any(each.results for each in model.requests if not each.is_test))
        with browser_page(site) as page:
            page.goto("/campaigns/heron/")
            expect(notice := page.locator(".job")).to_contain_text("The run is running.")
            running.send_signal(signal.SIGKILL)
            expect(notice).to_contain_text("twentyfold resume heron")
            expect(page.locator("#all-trials .xtick").first).to_be_visible()
            assert_accessible(page)
            gate.set()
            with page.expect_navigation():
                twentyfold("resume", "heron")
            expect(page.locator(".grid .P")).to_have_count(2)
            expect(notice).to_have_count(0)
