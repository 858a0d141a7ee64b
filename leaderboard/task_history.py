"""One task's results commit by commit, and when it broke or mended."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q

from accounts.roles import Viewer
from benchmark.models import Campaign, Task
from benchmark.models.checkout import Checkout
from benchmark.models.condition_changes import condition_changes
from benchmark.scoring.metrics import Counts
from benchmark.scoring.shifts import RISK, Shift, shifts
from benchmark.scoring.tallies import TaskResult, count_outcomes, read_results
from benchmark.suites.pairing import pair_tasks
from leaderboard.history import FollowedAgent, builds, line_to, trunk_of
from sandbox.suites.content import TaskPart


class TaskPoint(NamedTuple):
    campaign: Campaign
    checkout: Checkout
    result: TaskResult
    # It ran a task of this name with other content, which says nothing of this one.
    edited: bool


class Turn(NamedTuple):
    shift: Shift
    after: TaskPoint
    by: TaskPoint
    # Empty if it is the task as a whole.
    case: str = ""
    # Then these are the cases that show it on their own too.
    seen_in: Sequence[str] = ()


@dataclass(frozen=True)
class TaskHistory:
    # Both oldest first.
    points: list[TaskPoint]
    turns: list[Turn]


def task_history(viewer: Viewer, task: Task) -> dict[FollowedAgent, TaskHistory]:
    by_agent = builds(viewer, task.suite.name)
    campaigns = [each.campaign for own in by_agent.values() for each in own]
    edited = _versions(task, {each.board.suite_id for each in campaigns})
    results = {
        pk: result
        for pk, all_tasks in read_results(each.pk for each in campaigns)
        for result in all_tasks.tasks
        if result.task_id in edited and result.ran.trials
    }
    found = {}
    for agent, own in by_agent.items():
        ran = ((build, results.get(build.campaign.pk)) for build in own)
        if points := [TaskPoint(*b, result, edited[result.task_id]) for b, result in ran if result]:
            found[agent] = TaskHistory(points, _turns([p for p in points if not p.edited]))
    return found


def _versions(task: Task, suites: set[int]) -> dict[int, bool]:
    """The id that it has in each of these suites, and whether it is edited there."""
    if not suites:
        return {}
    alike = Q(name__endswith=task.name.rpartition("/")[2])
    if request := task.content.get(TaskPart.REQUEST):
        alike |= Q(content__request=request)
    by_suite = defaultdict(list)
    candidates = Task.objects.filter(alike, suite__in={*suites, task.suite_id})
    for each in candidates.only("suite", "name", "domain", "content"):
        by_suite[each.suite_id].append(each)
    found: dict[int, bool] = {}
    for theirs in by_suite.values():
        pairing = pair_tasks(by_suite[task.suite_id], theirs)
        found |= {new.pk: False for old, new in pairing.pairs if old == task}
        found |= {edit.candidate.pk: True for edit in pairing.edited if edit.baseline == task}
    return found


def _turns(points: list[TaskPoint]) -> list[Turn]:
    """A branch is held against the main branch before it, and never against another branch."""
    checkouts, found = [each.checkout for each in points], []
    tips = {each.branch: at for at, each in enumerate(checkouts)}
    for branch, tip in tips.items():
        line = [points[at] for at in line_to(tip, checkouts)]
        # The main branch's line keeps half the risk, however many others there are.
        share = 1 if len(tips) == 1 else 2 if branch == trunk_of(checkouts) else 2 * len(tips)
        for stretch in _under_one_examiner(line):
            found += [t for t in _turns_in(stretch, RISK / share) if t.by.checkout.branch == branch]
    return sorted(found, key=lambda turn: (turn.by.checkout.moment, turn.by.checkout.run_at))


def _under_one_examiner(line: list[TaskPoint]) -> Iterator[list[TaskPoint]]:
    """What moves with a new simulated user or judge is not known to be the commit's doing."""
    start = 0
    for at in range(1, len(line)):
        old, new = line[at - 1].campaign, line[at].campaign
        if old.board_id != new.board_id and any(c.bars_a_gate for c in condition_changes(old, new)):
            yield line[start:at]
            start = at
    yield line[start:]


def _turns_in(line: list[TaskPoint], risk: float) -> Iterator[Turn]:
    cases = line[0].result.cases if len(line[0].result.cases) > 1 else ()
    risk /= 1 + len(cases)
    whole = shifts([_counts(each.result, "") for each in line], risk)
    by_case = [
        (case, shift)
        for case in cases
        for shift in shifts([_counts(each.result, case) for each in line], risk)
    ]
    for shift in whole:
        seen_in = [case for case, own in by_case if _overlap(own, shift)]
        yield Turn(shift, line[shift.after], line[shift.by], seen_in=seen_in)
    for case, shift in by_case:
        if not any(_overlap(shift, each) for each in whole):
            yield Turn(shift, line[shift.after], line[shift.by], case)


def _overlap(first: Shift, second: Shift) -> bool:
    return first.fell == second.fell and first.after < second.by and second.after < first.by


def _counts(result: TaskResult, case: str) -> Counts:
    """Of the decided trials that ran whatever the others' results."""
    marks = result.fair_marks
    if case:
        marks = "".join(m for m, (_, own) in zip(marks, result.lineup, strict=False) if own == case)
    ended = count_outcomes(marks)
    return ended.passed + ended.slips, ended.passed
