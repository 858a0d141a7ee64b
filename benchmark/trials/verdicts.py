"""Appends verdicts, and keeps what is counted from them in step."""

from typing import Any

from benchmark.models import Campaign, Suite, Tally, Trial, Verdict
from benchmark.models.costs import total_cost
from benchmark.models.plain_sql import load, rows
from benchmark.trials.copies import UNLIKE, common_gist
from benchmark.trials.harm import TrialHarm, counted_harm, unclassed
from benchmark.trials.signals import graded
from sandbox.grading.evidence import Evidence
from sandbox.grading.failures import describe_failure
from sandbox.grading.harm import HarmClass
from sandbox.grading.verdict import GRADER, grade, judge_answers
from sandbox.providers.config import ModelConfig
from sandbox.text import printable, shorten

_TALLY = """SELECT id, marks, machine_marks, cost, gist, harms, machine_harms, harm_cents
    FROM benchmark_tally WHERE campaign_id = %s AND task_id = %s"""
_RECOUNT = """UPDATE benchmark_tally SET marks = %s, machine_marks = %s, cost = %s, gist = %s,
    harms = %s, machine_harms = %s, harm_cents = %s WHERE id = %s"""
_CENTS = "SELECT SUM(harm_cents) FROM benchmark_trial WHERE campaign_id = %s AND task_id = %s"


def lock_suite(suite_id: int) -> Suite:
    """Rulings span a suite's campaigns, so whatever appends a verdict takes this lock first."""
    return load(Suite, suite_id, "NO KEY UPDATE", "id, name, digest")


def lock(campaign_id: int) -> Campaign:
    """Whatever changes a campaign's trials takes this lock before any trial's."""
    return Campaign.objects.select_for_update().get(pk=campaign_id)


def machine_verdict(evidence: Evidence, judge: ModelConfig | None) -> Verdict:
    result = grade(evidence, judge_answers(evidence))
    author = f"{GRADER}, judge {judge.spec}" if judge and result.judged else GRADER
    return Verdict(outcome=result.outcome.value, author=author[:300], reason=result.reason)


def failure_summary(evidence: Evidence | None) -> dict[str, Any] | None:
    """What `Trial.failure` holds if the trial fails."""
    if not evidence or not (failure := describe_failure(evidence)):
        return None
    return {
        "kinds": sorted(failure.kinds),
        "silent": failure.silent,
        "signature": failure.signature,
        "tools": [printable(shorten(name, 100)) for name in failure.tools],
        "fields": [printable(shorten(name, 200)) for name in failure.fields],
    }


def append(campaign: Campaign, trial: Trial, verdict: Verdict, evidence: Evidence | None) -> None:
    """Call this in a transaction that holds the suite's and the campaign's locks."""
    verdict.trial, verdict.reason = trial, printable(verdict.reason)
    verdict.save()
    trial.outcome = verdict.outcome
    trial.failure = failure_summary(evidence) if verdict.outcome == "fail" else None
    _count(campaign, trial, verdict.by_reviewers, evidence)
    if not verdict.by_reviewers:
        graded.send(Trial, trial=trial, evidence=evidence)


def class_again(trial: Trial, evidence: Evidence, ruled: bool = False) -> None:
    """Its verdict stands, and a ruling or a replay has changed what is known of its writes."""
    if _harm_of(trial, evidence)[:2] != (trial.harm, trial.harm_cents):
        ruled = ruled or trial.verdicts.filter(by_reviewers=True).exists()
        _count(lock(trial.campaign_id), trial, ruled, evidence)


def reopen(campaign: Campaign, trial: Trial) -> None:
    """Queue a trial that ended in an error again. Its verdict stays on record."""
    trial.outcome = ""
    _count(campaign, trial)
    graded.send(Trial, trial=trial, evidence=None)


def _cost_after(trial: Trial, marks: str, before: float | None, counted: bool) -> float | None:
    """Summing afresh for each result would make a campaign's time grow with the square of n."""
    if trial.outcome and counted:
        return before
    if trial.outcome:
        costs = [before if marks.strip(Tally.MARKS[""]) else 0, trial.agent_cost]
    else:
        finished = Trial.objects.filter(campaign=trial.campaign_id, task=trial.task_id)
        # Filtered here, or SQLite would walk the campaign's whole queue index.
        costs = [cost for outcome, cost in finished.values_list("outcome", "agent_cost") if outcome]
    return total_cost(costs)


def _harm_of(trial: Trial, evidence: Evidence | None) -> TrialHarm:
    found = counted_harm(trial.outcome, trial.lost_by_us, evidence)
    # An import may have stated what its evidence cannot show.
    stated = trial.imported_harm if found.kind == HarmClass.UNKNOWN else None
    return TrialHarm(*stated) if stated else found


def _count(
    campaign: Campaign, trial: Trial, by_reviewers: bool = False, evidence: Evidence | None = None
) -> None:
    harm = _harm_of(trial, evidence)
    trial.harm, trial.harm_cents = harm.kind, harm.cents
    trial.save()
    [tally] = rows(_TALLY, campaign.pk, trial.task_id)
    tally_id, marks, machine, cost, gist, harms, machine_harms, cents = tally
    at = trial.number - campaign.first_trial

    def marked(marks: str, letter: str = trial.mark) -> str:
        return marks and marks[:at] + letter + marks[at + 1 :]

    counted = marks[at] != Tally.MARKS[""]
    cost = _cost_after(trial, marks, cost, counted)
    if evidence and not counted and trial.outcome != "error":
        # A script claims nothing, and variants differ even where only their numbers do.
        exempt = campaign.scripted or trial.task.cases
        gist = UNLIKE if exempt else common_gist(gist, evidence.trace.steps)
    machine = (machine or marks) if by_reviewers else marked(machine)
    harms = harms or unclassed(marks)
    machine_harms = (machine_harms or harms) if by_reviewers else marked(machine_harms, harm.letter)
    if counted and (harm.has_money or cents is not None):
        cents = int(rows(_CENTS, campaign.pk, trial.task_id)[0][0] or 0)
    elif harm.has_money:
        cents = (cents or 0) + (harm.cents or 0)
    of_harm = marked(harms, harm.letter), machine_harms, cents
    rows(_RECOUNT, marked(marks), machine, cost, gist, *of_harm, tally_id)
    rows("UPDATE benchmark_campaign SET revision = revision + 1 WHERE id = %s", campaign.pk)
