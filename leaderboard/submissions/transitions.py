"""Each step in a submission's life, and who may take it when."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.db import transaction

from accounts.roles import Viewer, is_admin
from benchmark.errors import Refused
from benchmark.imports.imported_suites import before_publishing
from benchmark.imports.storing import announce
from benchmark.imports.verifying import starting
from benchmark.imports.verifying.summary import summary_of
from benchmark.jobs import control, secrets
from benchmark.jobs.budget import Budget, budget_of, set_budget
from benchmark.models import Campaign, Import, Job, Pause, PauseCause, Submission
from benchmark.runs import launch, queueing, recovery
from benchmark.trials import verdicts
from leaderboard.submissions.connection import try_endpoint
from leaderboard.submissions.forms import BudgetForm, DeclineForm, EndingForm, KeyForm
from leaderboard.submissions.notices import notify, notify_admins, notify_both

State = Submission.State
TRUSTED = "trusted"
PILOT_TASKS = 5
PAUSED_BY_OWNER = Pause(PauseCause.REQUESTED, "It was paused on request.")
BY_REPLAY = "Its file differs from its replay, so the board takes the replay's scores."


def is_trusted(user: Viewer) -> bool:
    return is_admin(user) or user.groups.filter(name=TRUSTED).exists()


def set_trusted(user: Viewer, trusted: bool) -> None:
    group, _ = Group.objects.get_or_create(name=TRUSTED)
    (user.groups.add if trusted else user.groups.remove)(group)


def _campaign(submission: Submission) -> Campaign:
    assert submission.campaign is not None
    return submission.campaign


def _job(submission: Submission) -> Job:
    return _campaign(submission).run.job


def _move(submission: Submission, state: str, reason: str = "") -> None:
    if state == State.PUBLISHED:
        before_publishing(_campaign(submission))
    submission.state, submission.reason = state, reason
    if submission.run and state not in (State.SUBMITTED, State.APPROVED):
        secrets.erase(submission.run.job)
    submission.save()
    Campaign.objects.filter(submission=submission).update(public=state == State.PUBLISHED)


def start_pilot(submission: Submission) -> None:
    """The pilot is the first trial of a few tasks. They count, so it is no free second chance."""
    campaign = _campaign(submission)
    tasks = launch.tasks_of(campaign.board.suite, campaign.board.conditions)
    size = min(PILOT_TASKS, len(tasks))
    queueing.add_trials(campaign, [tasks[at * len(tasks) // size] for at in range(size)], 1)
    _go_on(submission)


def _go_on(submission: Submission) -> None:
    recovery.go_on(_campaign(submission).run)
    Submission.objects.filter(pk=submission.pk).update(notified="")


def submit(submission: Submission) -> None:
    _move(submission, State.SUBMITTED)
    campaign = _campaign(submission)
    if submission.upload and (suite := starting.open_suite_of(campaign)):
        starting.start(campaign, suite)
    else:
        _seek_approval(submission)


def after_verifying(job: Job) -> None:
    waiting = Submission.objects.select_for_update().filter(state=State.SUBMITTED)
    if submission := waiting.filter(campaign=job.campaign).first():
        _seek_approval(submission)


def _seek_approval(submission: Submission) -> None:
    """Trust does not reach as far as a file that its replay contradicts."""
    campaign = _campaign(submission)
    if is_trusted(submission.owner) and campaign.origin.verification != Import.Verified.DIFFERS:
        _approve(submission)
    else:
        summary = summary_of(campaign) if campaign.origin.verification else None
        detail = f"{summary.headline} {summary.scores}".strip() if summary else ""
        notify_admins(submission, "waits for approval", detail)


def _approve(submission: Submission) -> None:
    campaign = _campaign(submission)
    _move(submission, State.APPROVED)
    if submission.upload:
        announce(campaign)
    else:
        tasks = launch.tasks_of(campaign.board.suite, campaign.board.conditions)
        queueing.add_trials(campaign, tasks, campaign.board.trials_per_task)
        _go_on(submission)
    if not is_admin(submission.owner):
        differs = campaign.origin.verification == Import.Verified.DIFFERS
        notify(submission, "was approved", BY_REPLAY * differs)


def _ending(state: str) -> Callable[[Submission, str], None]:
    def end(submission: Submission, reason: str) -> None:
        _move(submission, state, reason)
        if submission.run:
            control.pause(submission.run.job_id, Pause(PauseCause.ENDED, f"It was {state}."))

    return end


def _resume(submission: Submission) -> None:
    if obstacle := budget_of(_job(submission)).obstacle:
        raise Refused(f"{obstacle} Raise the budget to go on.", status=409)
    _go_on(submission)


def _set_budget(submission: Submission, budget_usd: Any) -> None:
    before = budget_of(job := _job(submission))
    if obstacle := Budget(float(budget_usd), before.used).obstacle:
        raise Refused(f"{obstacle} Choose a higher one.", field="budget_usd")
    set_budget(job, float(budget_usd))
    if before.obstacle and job.status == Job.Status.PAUSED:
        _go_on(submission)


def _set_key(submission: Submission, api_key: str) -> None:
    secrets.keep_for(_job(submission), api_key)


@dataclass(frozen=True)
class Transition:
    take: Callable[..., None]
    possible: Callable[[Submission], bool]
    form: type[forms.Form] = forms.Form
    for_admins: bool = False
    # What the owner and the admins are told.
    news: str = ""


def _at(*statuses: str) -> Callable[[Submission], bool]:
    return lambda submission: submission.status in statuses


def is_too_late(submission: Submission) -> bool:
    """A pilot is not under way yet. An admin may start a campaign on a closed board."""
    if submission.state != State.PILOT or is_admin(submission.owner):
        return False
    return not _campaign(submission).board.is_open


def _awaits_approval(submission: Submission) -> bool:
    return submission.status == "submitted" and not _being_verified(submission)


def _being_verified(submission: Submission) -> bool:
    campaign = submission.campaign
    return campaign is not None and campaign.origin.verification == Import.Verified.RUNNING


def _whose_campaign_is(status: str) -> Callable[[Submission], bool]:
    return lambda submission: submission.live and _job(submission).status == status


STEPS = {
    "submit": Transition(submit, lambda each: each.status == "pilot" and not is_too_late(each)),
    "approve": Transition(_approve, _awaits_approval, for_admins=True),
    "decline": Transition(
        _ending(State.DECLINED), _at("submitted"), DeclineForm, for_admins=True, news="was declined"
    ),
    "pause": Transition(
        lambda each: control.pause(_job(each).pk, PAUSED_BY_OWNER), _whose_campaign_is("running")
    ),
    "resume": Transition(_resume, _whose_campaign_is("paused")),
    "cancel": Transition(
        _ending(State.CANCELLED),
        _at("pilot", "submitted", "running", "paused"),
        EndingForm,
        news="was cancelled by {who}",
    ),
    "budget": Transition(_set_budget, lambda each: each.live, BudgetForm),
    "key": Transition(_set_key, lambda each: each.live, KeyForm),
    "publish": Transition(
        lambda each: _move(each, State.PUBLISHED), _at("finished"), news="was published"
    ),
    "withdraw": Transition(
        _ending(State.WITHDRAWN),
        _at("finished", "published"),
        EndingForm,
        news="was withdrawn by {who}",
    ),
}


def steps_open_to(viewer: Viewer | None, submission: Submission) -> list[str]:
    """None is the operator at the command line. Only the owner publishes."""
    return [
        name
        for name, step in STEPS.items()
        if step.possible(submission) and _entitled(viewer, submission, name)
    ]


def _entitled(viewer: Viewer | None, submission: Submission, name: str) -> bool:
    if name in ("publish", "submit", "budget", "key"):
        return viewer == submission.owner
    return viewer is None or is_admin(viewer) or not STEPS[name].for_admins


def take_step(viewer: Viewer | None, submission: Submission, name: str, data: Any = None) -> None:
    """The viewer must be one who may see the submission."""
    if not _entitled(viewer, submission, name):
        who = "an admin" if STEPS[name].for_admins else "the submission's owner"
        raise Refused(f"Only {who} can do this.", status=403)
    form = STEPS[name].form(data or {})
    if not form.is_valid():
        field, messages = next(iter(form.errors.items()))
        raise Refused(str(messages[0]), field)
    if name == "key" and submission.live:
        try_endpoint(viewer, _campaign(submission).run.roles["agent"], form.cleaned_data["api_key"])
    with transaction.atomic():
        if campaign := submission.campaign:
            verdicts.lock_suite(campaign.board.suite_id)
            verdicts.lock(campaign.pk)
        current = Submission.objects.select_for_update().get(pk=submission.pk)
        if name == "submit" and is_too_late(current):
            raise Refused("Its board has closed, so it cannot be submitted.", status=409)
        if not STEPS[name].possible(current):
            status = "being verified" if _being_verified(current) else current.status
            raise Refused(f"That is not possible while the submission is {status}.", status=409)
        STEPS[name].take(current, **form.cleaned_data)
        if news := STEPS[name].news:
            who = "its submitter" if viewer == current.owner else "the operator"
            notify_both(current, news.format(who=who), by=viewer)
