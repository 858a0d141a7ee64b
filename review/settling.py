"""Keeps each trial's verdict in line with the rulings, and queues what is still open.

Everything here runs in a transaction that holds the suite's lock.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import transaction

from benchmark.models import Job, Trial, Verdict
from benchmark.models.plain_sql import rows
from benchmark.models.ruled_fault import RuledFault
from benchmark.runs import regrading
from benchmark.trials import archive, verdicts
from review import faults, ordering
from review.models import DEFINITE, Answer, Appearance, Item, ItemKind, Ruling
from review.questions import Subject
from review.settlement import Settlement, settle
from sandbox.formats import regrader_of
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import judge_answers
from sandbox.text import printable, shorten

_RAISED_NEAR = """SELECT DISTINCT a.key, i.ruling_id FROM benchmark_trial t
    JOIN review_appearance a ON a.trial_id = t.id JOIN review_item i ON i.key = a.key
    WHERE t.campaign_id = %s AND t.task_id = %s"""


def on_graded(trial: Trial, evidence: Evidence | None, **_: Any) -> None:
    if not trial.outcome:
        ordering.refresh(faults.ask(trial))
        return
    if trial.outcome == "error":
        keys = faults.ask(trial)
    else:
        keys = update(trial, evidence or Evidence(), trial.outcome)
    # One miss more, or one fewer after a regrade, decides which items can make the task dependable.
    if keys := keys | raised_near([trial]):
        ordering.refresh(keys, "The trial was graded again.")


def on_rested(job: Job, **_: Any) -> None:
    """A judge that cannot answer the rubrics of accepted states leaves them to people."""
    if job.campaign_id and job.arguments.get("accepted"):
        pending = Trial.objects.filter(campaign=job.campaign_id, outcome="pending")
        transaction.on_commit(lambda: settle_again(pending.values_list("pk", flat=True)))


def settle_again(ids: Iterable[int]) -> None:
    """Takes the suite's lock for each trial."""
    trials = Trial.objects.select_related("task__suite").defer("task__suite__files")
    for id in list(ids):
        with transaction.atomic():
            verdicts.lock_suite(trials.get(pk=id).task.suite_id)
            trial = trials.get(pk=id)
            keys = update(trial, archive.evidence_of(trial) or Evidence(), machine_outcome(trial))
            ordering.refresh(keys | raised_near([trial]))


def machine_outcome(trial: Trial) -> str:
    return trial.verdicts.filter(by_reviewers=False).latest("id").outcome


def update(trial: Trial, evidence: Evidence, machine: str, cause: Ruling | None = None) -> set[str]:
    """Bring a trial's verdict and its items into line with the rulings.

    Returns the keys that the trial raised before, for the caller to refresh with those near it.
    """
    settled = settle(trial, evidence, machine)
    ruling = cause or max(settled.rulings, key=lambda each: each.pk, default=None)
    # An upheld verdict is recorded too, where someone asked about this very trial.
    asked = cause and cause.item and cause.item.disputes.filter(trial=trial).exists()
    # A trial whose diff was accepted may still fail, but no longer for the reason on record.
    accepted = len(settled.evidence.differences) < len(evidence.differences)
    news = asked or (accepted and (cause or evidence.judgements))
    if settled.fault != (trial.error_cause if trial.error_cause in set(RuledFault) else None):
        faults.mark(trial, settled)
    if ruling and (settled.outcome != trial.outcome or news):
        reason = _verdict_reason(ruling, settled)
        verdict = Verdict(
            outcome=settled.outcome, author=ruling.author, reason=reason, by_reviewers=True
        )
        verdicts.append(verdicts.lock(trial.campaign_id), trial, verdict, settled.evidence)
    elif ruling:
        verdicts.class_again(trial, settled.evidence, ruled=True)
    before = dict(rows("SELECT key, waiting FROM review_appearance WHERE trial_id = %s", trial.pk))
    with_judge = accepted and settled.waiting and regrading.judge_accepted(trial, evidence)
    waiting = set() if with_judge else settled.waiting
    now = {subject.key: subject.key in waiting for subject in settled.subjects}
    if gone := before.keys() - now.keys():
        # The audit log finds a ruling through its appearances, and must never lose one.
        logged = Ruling.objects.filter(item__key__in=gone).values_list("item__key", flat=True)
        now |= dict.fromkeys(logged, False)
    if before != now:
        rows("DELETE FROM review_appearance WHERE trial_id = %s", trial.pk)
        Appearance.objects.bulk_create(
            Appearance(trial=trial, key=k, waiting=w) for k, w in now.items()
        )
    for subject in settled.subjects:
        why = _reason_to_queue(subject, evidence, now[subject.key])
        # Only grading draws the sample. Were a ruling to, a raised rate would favour the disputed.
        if why and not (cause and why == "sampled"):
            enqueue(trial, subject, evidence, why)
    return set(before)


def _verdict_reason(ruling: Ruling, settled: Settlement) -> str:
    if settled.fault:
        [found, *_] = settled.rulings
        whose = "the simulated user" if settled.fault is RuledFault.USER else "the task"
        return f"Review {found.item_id} found {whose} at fault, which is ours. {found.reason}"
    ruled = f"{ruling.get_outcome_display()} in review {ruling.item_id}."
    if ruling.outcome == Ruling.Outcome.PASS and settled.remainder:
        ruled = f"Review {ruling.item_id} ruled that {ruling.finding}. {settled.remainder}"
        return f"{ruled} (The ruling says: {ruling.reason})" if ruling.reason else ruled
    return f"{ruled} {ruling.reason}".strip()


def _reason_to_queue(subject: Subject, evidence: Evidence, waiting: bool) -> str | None:
    if waiting:
        return "pending"
    if subject.question and judge_answers(evidence).get(subject.question) is not None:
        # Drawn from the question alone, so neither the answer nor the order can bias the sample.
        draw = hashlib.sha256(f"{settings.AUDIT_SEED} {subject.key}".encode()).hexdigest()[:12]
        return "sampled" if int(draw, 16) < settings.AUDIT_RATE * 16**12 else None
    if subject.kind == ItemKind.COPY or (
        subject.kind == ItemKind.STATE and regrader_of(evidence).doubts_state(evidence)
    ):
        return "flagged"
    return None


def enqueue(trial: Trial, subject: Subject, evidence: Evidence, reason: str) -> Item:
    """The subject's item, made if it is new, with one more reason to be in the queue."""
    question = subject.question
    shown = question and {name: printable(text) for name, text in question.model_dump().items()}
    fresh = {"kind": subject.kind, "task": subject.task, "trial": trial, "question": shown}
    item, _ = Item.objects.get_or_create(key=subject.key, defaults=fresh)
    changes: dict[str, Any] = {} if getattr(item, reason) else {reason: True}
    if not (item.is_open or item.ruling_id):
        # The trial that it showed may have been graded or played again since.
        changes["trial"] = trial
    if not item.machine_answer and (answer := _machine_answer(trial, subject, evidence)):
        judge = trial.campaign.origin.roles.get("judge") if question else None
        changes |= {"machine_answer": answer, "judge": shorten(judge.spec) if judge else ""}
    if changes:
        Item.objects.filter(pk=item.pk).update(**changes)
    return item


def _machine_answer(trial: Trial, subject: Subject, evidence: Evidence) -> str:
    if subject.question:
        answer = judge_answers(evidence).get(subject.question)
        return "" if answer is None else Answer.PASS if answer else Answer.FAIL
    if subject.kind == ItemKind.TRIAL:
        return trial.outcome if trial.outcome in DEFINITE else ""
    return Answer.FAIL if subject.kind == ItemKind.STATE else Answer.PASS


def raised_near(trials: Iterable[Trial]) -> set[str]:
    """The keys of unruled items that any trial of these trials' campaigns and tasks raises."""
    places = {(trial.campaign_id, trial.task_id) for trial in trials}
    # Filtered here, or SQLite would walk the index of every item with no ruling.
    return {key for place in places for key, ruling in rows(_RAISED_NEAR, *place) if not ruling}
