"""The steps that would settle a gate with too little evidence, in the order to take them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from benchmark.jobs.budget import budget_of
from benchmark.models import Campaign
from benchmark.models.conditions import MAX_TRIALS
from benchmark.models.ruled_fault import RuledFault
from benchmark.runs.making_good import our_errors
from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.metrics import Scores
from benchmark.scoring.tallies import results_of
from leaderboard.gate.checks import CheckKind
from leaderboard.gate.family import Family
from leaderboard.gate.question import Question
from leaderboard.gate.settling import OpenGate
from leaderboard.gate.weighing import Weighing

# A budget that is advised leaves this much room over the estimate, since costs vary.
_ROOM = 2


class Remedy(Enum):
    """`wording.steps` fills these in."""

    RESUME = "Run the {trials} that {campaign} still needs{cost}."
    RUN_IN_FULL = "Run the {trials} that {campaign} left out{cost}."
    REVIEW = (
        "Have reviewers answer what is pending in {campaign} ({trials}), "
        "or name a judge with regrade --judge-model."
    )
    RETIRE = (
        "Have an admin retire the tasks that reviewers found faulty in {campaign} ({trials}), "
        "or reopen those rulings."
    )
    REGRADE = "Give {campaign} the judge of the campaign that it extends, with regrade."
    EXTEND = "Add {trials} of each task to {campaign}{cost}."
    COMPLETE_ELSEWHERE = "Finish the {trials} that {campaign} lacks, where it was run."
    RERUN_LONGER = (
        "{campaign} cannot be extended from here. Run its agent again with {trials} of each task."
    )
    ADD_TASKS = "Add tasks to the suite: for tasks like these, more trials add little."
    MOVE_THRESHOLD = (
        "It is too near a threshold for one extension to settle. Move the threshold or the margin."
    )
    MATCH_CONDITIONS = "Run the agent of {campaign} again under the candidate's conditions."
    RERUN_BASELINE = "Run the agent of {campaign} again on the tasks as they are."
    ACCEPT_TASK_CHANGES = "If the tasks were changed on purpose, leave them out."
    CI_AGAIN = "Run ci again once what stopped its trials is mended, such as a low --budget."
    CI_LONGER = (
        "Allow ci {trials} of each task with --trials, and save a baseline with as many. "
        "Or move the threshold or the margin."
    )
    CI_JUDGE = "Rubrics went unanswered. Name a --judge-model that works, for the baseline too."
    ACCEPT_IN_CI = (
        "If the tasks were changed on purpose, give ci --accept-task-changes, "
        "or make a new baseline with --save."
    )


@dataclass(frozen=True)
class Advice:
    remedy: Remedy
    campaign: str
    # Of each task, for an extension or a rerun; else in all.
    trials: int = 0
    cost_usd: float | None = None
    # Only for a campaign that has a budget, which would stop it short.
    budget_usd: float | None = None
    only_if_clean: bool = False


def advise(question: Question, found: Weighing, cut_short: bool) -> list[Advice]:
    # No step of these makes up for unknown harm.
    if found.answer is not GateAnswer.UNSURE or any(check.unknown for check in found.deciding):
        return []
    gate, candidate = question.gate, question.candidate
    baseline = question.against.family if question.against else None
    if baseline and gate.barred:
        return [Advice(Remedy.MATCH_CONDITIONS, baseline.root.slug)]
    if baseline and not gate.baseline:
        return [Advice(Remedy.RERUN_BASELINE, baseline.root.slug)]
    if candidate.judged_apart:
        return [Advice(Remedy.REGRADE, each.slug) for each in candidate.judged_apart]
    steps: list[Advice] = []
    to_accept = (CheckKind.SAME_TASKS, CheckKind.NEW_HARM)
    lacking = [check for check in found.deciding if check.kind not in to_accept]
    if gate.sizes:
        # A build's home is gone when it ends, so these are steps for the next one.
        if cut_short or candidate.outcomes.our_errors:
            steps.append(Advice(Remedy.CI_AGAIN, candidate.root.slug))
        elif not all(check.reviews_decide for check in lacking):
            longer = min(2 * candidate.n, MAX_TRIALS)
            steps.append(Advice(Remedy.CI_LONGER, candidate.root.slug, longer))
    elif lacking:
        doubtful = frozenset(each.task.task_id for each in found.singly.doubtful)
        steps += _more_evidence(OpenGate(gate, doubtful), candidate, baseline)
    elif gate.owed:
        steps += _finishing(candidate, in_full=False)
    # Last, since the trials that are added may need a review too.
    waiting = (side for side in (candidate, baseline) if side and lacking and side.outcomes.pending)
    reviews = [Advice(Remedy.REVIEW, side.root.slug, side.outcomes.pending) for side in waiting]
    steps += [Advice(Remedy.CI_JUDGE, candidate.root.slug)] if reviews and gate.sizes else reviews
    if lacking != found.deciding:
        remedy = Remedy.ACCEPT_IN_CI if gate.sizes else Remedy.ACCEPT_TASK_CHANGES
        steps.append(Advice(remedy, candidate.root.slug))
    return list(dict.fromkeys(steps))


def _finishing(family: Family, in_full: bool) -> Iterator[Advice]:
    for campaign in family.members:
        tasks = results_of(campaign).tasks
        ran = Scores(task.ran for task in tasks).outcomes
        full = in_full and any(task.stopped_early for task in tasks)
        spoilt = our_errors(campaign).filter(error_cause=RuledFault.TASK).count()
        if spoilt:
            yield Advice(Remedy.RETIRE, campaign.slug, spoilt)
        owed = ran.missing if full else sum(task.owed for task in tasks)
        if to_run := owed + ran.our_errors - spoilt:
            remedy = Remedy.RUN_IN_FULL if full else Remedy.RESUME
            cost = family.cost_of(to_run)
            if family.can_run:
                job = campaign.run.job
                budget, left = _budget(campaign, job.spent_usd, cost), budget_of(job).left
                too_small = left is not None and (budget or 0) > job.spent_usd + left
                yield Advice(remedy, campaign.slug, to_run, cost, budget if too_small else None)
            else:
                yield Advice(Remedy.COMPLETE_ELSEWHERE, campaign.slug, to_run, cost)


def _more_evidence(
    unsettled: OpenGate, candidate: Family, baseline: Family | None
) -> Iterator[Advice]:
    yield from _finishing(candidate, in_full=True)
    if unsettled.gate.wanted.scope == "similar":
        yield from _finishing(baseline, in_full=False) if baseline else ()
        yield Advice(Remedy.ADD_TASKS, candidate.root.slug)
        return
    # A baseline that cannot run here is left as it is, if the candidate's trials can do alone.
    fixed = baseline and not baseline.can_run and not baseline.outcomes.pending
    plan = unsettled.more_trials(baseline_can_run=False) if fixed else None
    if plan is None or plan.only_if_clean:
        plan = unsettled.more_trials(baseline_can_run=True)
        yield from _finishing(baseline, in_full=True) if baseline else ()
    if plan is None:
        yield Advice(Remedy.MOVE_THRESHOLD, candidate.root.slug)
    elif plan.each:
        for family in filter(None, [baseline if plan.baseline_too else None, candidate]):
            root, cost = family.root, family.cost_of(plan.each * len(family.tasks))
            if family.can_run:
                budgeted = any(budget_of(each.run.job).usd is not None for each in family.members)
                budget = _budget(root, 0, cost) if budgeted else None
                yield Advice(Remedy.EXTEND, root.slug, plan.each, cost, budget, plan.only_if_clean)
            else:
                trials = plan.each + max(len(task.marks) for task in family.tasks)
                yield Advice(Remedy.RERUN_LONGER, root.slug, trials)


def _budget(campaign: Campaign, spent: float, cost: float | None) -> float | None:
    """It covers the connection tests too, which each start makes again."""
    if cost is None:
        return None
    return math.ceil((spent + _ROOM * (cost + (campaign.run.overhead_cost or 0))) * 100) / 100
