"""Stores what a verification's replays found."""

from django.db.models import F, Q

from benchmark.exports.trial_lines import FORMAT_NAME
from benchmark.imports.storing import open_to_rulings
from benchmark.imports.verifying.doubts import absent_tasks, mark_doubts
from benchmark.imports.verifying.marks import replayed_marks
from benchmark.imports.verifying.versions import Reason, TaskVersions
from benchmark.jobs import control
from benchmark.models import (
    Campaign,
    Import,
    Job,
    Submission,
    Suite,
    Task,
    TaskMaterial,
    Trial,
    TrialCheck,
    Verification,
)
from benchmark.trials import archive, verdicts
from benchmark.trials.signals import graded
from sandbox.episode.replay import RecordedTrial, ReplayResult
from sandbox.grading.evidence import Evidence
from sandbox.suites.variant import Variant
from sandbox.text import printable, shorten

Result = TrialCheck.Result


def recorded_trial(check_id: int) -> tuple[str, RecordedTrial, TaskVersions]:
    """With the name of the suite's task."""
    related = ("task", "trial__task", "trial__campaign__board", "trial__campaign__imported")
    check = TrialCheck.objects.select_related(*related).get(pk=check_id)
    assert check.task
    trial, campaign = check.trial, check.trial.campaign
    given = campaign.imported.given_parts
    theirs = {part: text for part, text in trial.task.content.items() if part in given}
    # As in the run that was exported, where they decided its case and its faults.
    earlier = campaign.imported.earlier_trials
    recorded = RecordedTrial(
        archive.evidence_of(trial) or Evidence(),
        # The file's, whatever reviewers have ruled since.
        trial.verdicts.all()[0].outcome,
        trial.number + earlier,
        campaign.board.conditions.faults,
        graded_by_us=campaign.imported.format == FORMAT_NAME,
        variant=trial.variant and Variant.model_validate(trial.variant),
        place=trial.place and trial.place + earlier,
    )
    return check.task.name, recorded, TaskVersions.of(theirs, check.task.content)


def store(
    check_id: int, found: ReplayResult, reason: Reason | None, packed: archive.Packed | None
) -> None:
    related = ("verification", "task", "trial__task")
    # A verification in another suite may have replaced it meanwhile.
    if not (check := TrialCheck.objects.select_related(*related).filter(pk=check_id).first()):
        return
    # A doubt about its task was noted at the start.
    result = Result.UNCHECKED if check.mismatch else Result.AGREE
    if found.mismatch:
        result = Result.DISAGREE if found.mismatch.contradicts else Result.UNCHECKED
    TrialCheck.objects.filter(pk=check_id).update(
        result=result,
        mismatch=found.mismatch or check.mismatch,
        detail=printable(shorten(found.detail, 600)),
        replayed=found.outcome,
        reason=reason or "",
        judged=found.judged and result == Result.AGREE,
    )
    if found.evidence and packed:
        _keep_states(check, found.evidence, packed)
    # Pages that watch the campaign look again.
    Campaign.objects.filter(pk=check.trial.campaign_id).update(revision=F("revision") + 1)


def _keep_states(check: TrialCheck, evidence: Evidence, packed: archive.Packed) -> None:
    trial, verification = check.trial, check.verification
    assert check.task
    if not verification.gave_states:
        Verification.objects.filter(pk=verification.pk).update(gave_states=True)
        Suite.follow_replays()
    archive.replace(trial, packed)
    _describe(trial.task, check.task)
    trial.refresh_from_db()
    if trial.outcome == "fail":
        trial.failure = verdicts.failure_summary(evidence)
        trial.save(update_fields=["failure"])
    verdicts.class_again(trial, evidence)
    approved = Q(state__in=(Submission.State.APPROVED, Submission.State.PUBLISHED))
    held_back = Submission.objects.filter(~approved, campaign=trial.campaign_id)
    if open_to_rulings(trial, evidence) and not held_back.exists():
        graded.send(Trial, trial=trial, evidence=evidence)


def _describe(imported: Task, task: Task) -> None:
    """Reviewers of a dispute need the task's facts and reference, and a ruling its rubrics."""
    Task.objects.filter(pk=imported.pk).update(
        facts=task.facts, reference=task.reference, rubrics=task.rubrics
    )
    if material := TaskMaterial.objects.filter(task=task).first():
        material.task = imported
        material.save()


def conclude(job: Job) -> None:
    verification, checks = job.verification, job.verification.checks
    mark_doubts(verification)
    verified = Import.Verified.YES
    if checks.filter(result=Result.DISAGREE).exists():
        verified = Import.Verified.DIFFERS
    elif checks.filter(result=Result.UNCHECKED).exists() or absent_tasks(verification).exists():
        verified = Import.Verified.UNCHECKED
    Import.objects.filter(pk=verification.campaign_id).update(verified=verified)
    Verification.objects.filter(pk=verification.pk).update(marks=replayed_marks(verification))
    # Its board may count these marks.
    Campaign.objects.filter(pk=verification.campaign_id).update(revision=F("revision") + 1)
    control.finish(job)
