"""A lab's campaigns of one agent on one board count as one, whichever of them it publishes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet

from benchmark.models import ORIGINS, Campaign, Source, Submission
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.replayed import counted_results
from benchmark.scoring.tallies import (
    LATEST,
    CampaignResults,
    ScoreFilter,
    TaskResult,
    are_copies,
    read_results,
    summed_cents,
)
from benchmark.scoring.task_scores import TaskScores

_ACCEPTED = (Submission.State.APPROVED, Submission.State.PUBLISHED, Submission.State.WITHDRAWN)


class Pool(NamedTuple):
    scores: TaskScores
    # The oldest first.
    campaigns: Sequence[Campaign]


def labs_campaigns() -> QuerySet[Campaign]:
    """Those with a result, in any state. An upload counts only once it has been approved."""
    believed = Q(board__source=Source.MEASURED) | Q(submission__state__in=_ACCEPTED)
    return Campaign.objects.filter(believed, owner__isnull=False, revision__gt=0)


def pools_of(campaigns: Iterable[Campaign], score_filter: ScoreFilter = LATEST) -> dict[int, Pool]:
    """By id, for those of the campaigns whose lab has run the same agent again."""
    if not (owned := [each for each in campaigns if each.owner_id]):
        return {}
    boards, owners = {each.board_id for each in owned}, {each.owner_id for each in owned}
    theirs = (
        labs_campaigns()
        .filter(board__in=boards, owner__in=owners)
        .select_related("owner", *ORIGINS)
        .prefetch_related("board")
    )
    alike = defaultdict(list)
    for each in theirs.order_by("id"):
        alike[each.board_id, each.owner_id, each.origin.agent_key].append(each)
    wanted, pools = {each.pk for each in owned}, {}
    for members in alike.values():
        if len(members) < 2 or wanted.isdisjoint(each.pk for each in members):
            continue
        recorded = dict(read_results((each.pk for each in members), score_filter))
        results = {each.pk: counted_results(each, recorded[each.pk]) for each in members}
        for own in members:
            if own.pk in wanted and _is_whole(results[own.pk]):
                pools[own.pk] = Pool(_pooled(own, members, results), members)
    return pools


def _is_whole(results: CampaignResults) -> bool:
    return not any(task.outcomes.missing for task in results.tasks)


def _pooled(
    own: Campaign, members: Sequence[Campaign], results: dict[int, CampaignResults]
) -> TaskScores:
    n = own.board.trials_per_task
    others = [each for each in members if each.pk != own.pk]
    # A price that was typed for a hidden campaign must not make this one cheaper.
    priced = [True, *(not each.origin.cost_is_declared for each in others)]
    by_task = zip(*(results[each.pk].tasks for each in (own, *others)), strict=True)
    tasks = [_pooled_task(runs, priced, n) for runs in by_task]
    scores = TaskScores(CampaignResults(tasks, results[own.pk].retired_costs), pooled_from=n)
    # A hidden campaign behind a cache lifts the pool as much as a published one.
    scores.copies = any(are_copies(each.tasks) for each in results.values())
    return scores


def _pooled_task(runs: Sequence[TaskResult], priced: Sequence[bool], n: int) -> TaskResult:
    """The first is the row's own. The cost is that of n trials."""
    own = runs[0]
    # Another campaign may never go on, so what it did not run or we broke is left out.
    more = (
        OutcomeCounts(each.passed, each.failed, each.errors - each.our_errors, each.pending)
        for each in (run.outcomes for run in runs[1:])
    )
    outcomes = OutcomeCounts(*map(sum, zip(own.outcomes, *more, strict=True)))
    harms = "".join(run.harms[: len(run.fair_marks)] for run in runs)
    own = own._replace(outcomes=outcomes, harms=harms, harm_cents=summed_cents(runs))
    if own.cost is None:
        return own
    paid = [run for run, known in zip(runs, priced, strict=True) if known and run.cost is not None]
    cost = sum(run.cost or 0 for run in paid) / sum(run.outcomes.trials for run in paid)
    return own._replace(cost=cost * n)
