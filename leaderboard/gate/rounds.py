"""Which trials `ci` runs next, and when it stops. Pure.

Rates rest on **rounds**, which give every task as many trials, whatever its results. A task or a
case that looks broken or mended gets **retests**, which speak only of itself.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from benchmark.models.conditions import MAX_TRIALS
from benchmark.scoring.bounds import GateAnswer, risk_at_each
from benchmark.scoring.stopping import SAMPLE
from benchmark.scoring.tallies import TaskResult
from leaderboard.gate.checks import CEILINGS, THRESHOLDS, CheckKind, GateCheck
from leaderboard.gate.single_tasks import Retest, Suspicion, most_for_threshold
from leaderboard.gate.weighing import Gate

# From one look to the next. Closer looks would each need more evidence.
_GROWTH = 1.4
# With fewer trials in all, a slip or two keeps the usual margin from being met.
_ENOUGH_IN_ALL = 200
# Once the answer is no, retests only name tasks. They then get a quarter of a full run, or this.
_FOR_NAMING = 120


@dataclass(frozen=True)
class NextTrials:
    """By task's id."""

    # How many of its trials are let through, with those that are already.
    trials: Mapping[int, int] = field(default_factory=dict)
    # How many more of each case, where "" is that of a fixed task.
    retests: Mapping[tuple[int, str], int] = field(default_factory=dict)


def usual_n(tasks: int, least: int) -> int:
    """A small suite may go beyond the `least`."""
    return max(least, math.ceil(_ENOUGH_IN_ALL / max(tasks, 1)))


def planned_sizes(gate: Gate) -> tuple[int, ...]:
    """After a first look for broken tasks, the next is where flawless trials would be met."""
    wanted, n, tasks = gate.wanted, gate.n, len(gate.counted)
    rates = [1 - limit if kind in CEILINGS else limit for kind, limit in wanted.limits.items()]
    first, to_show = min(SAMPLE, n), max([0 if gate.baseline is None else 1 - wanted.drop, *rates])
    for start in range(first, n) if wanted.min_dependable is None else ():
        sizes = tuple(sorted({first, *_spaced(start, n)}))
        if risk_at_each(1 - wanted.confidence, sizes) ** (1 / (start * tasks)) >= to_show:
            return sizes
    return tuple(sorted({first, n}))


def _spaced(first: int, last: int) -> Iterable[int]:
    steps = max(round(math.log(last / first) / math.log(_GROWTH)), 1)
    return (math.ceil(round(first * (last / first) ** (at / steps), 6)) for at in range(steps + 1))


def room_for_retests(gate: Gate) -> int:
    """The most that a task may need, of all its cases together."""
    most, confidence = gate.most_trials, gate.wanted.confidence
    own = filter(None, (each.min_success for each in gate.terms.values()))
    needs = [most * (len(task.cases) or 1) for task in gate.tasks]
    needs += (most_for_threshold(each, confidence, most) for each in own)
    return min(max(needs, default=0), MAX_TRIALS)


def first_step(gate: Gate) -> NextTrials:
    """It reaches every case that the task's n trials have."""

    def reaching_every_case(task: TaskResult) -> int:
        cases = [case for _, case in task.lineup]
        return max((cases.index(case) + 1 for case in set(cases)), default=0)

    return NextTrials({t.task_id: max(gate.sizes[0], reaching_every_case(t)) for t in gate.tasks})


def next_step(gate: Gate) -> NextTrials | None:
    """Once the last step's trials have ended. None if no more would change the answer."""
    found = gate.weigh()
    if gate.barred:
        return None

    def retests(*suspicions: Suspicion) -> dict[tuple[int, str], int]:
        asked = found.singly.retests.items()
        return _by_case(gate, {unit: each for unit, each in asked if each.suspicion in suspicions})

    if found.answer is GateAnswer.NOT_MET:
        naming = retests(Suspicion.STRONG, Suspicion.MENDED)
        spent = sum(len(marks) for each in gate.retests.values() for marks in each.values())
        allowed = max(len(gate.tasks) * gate.n // 4, _FOR_NAMING) - spent
        return NextTrials(retests=naming) if 0 < sum(naming.values()) <= allowed else None
    # These may settle it for a few trials. Rounds may make the other retests needless.
    if strong := retests(Suspicion.STRONG):
        return NextTrials(retests=strong)
    if gate.size < gate.n and any(map(_rounds_may_settle, found.deciding)):
        size = min(each for each in gate.sizes if each > gate.size)
        return NextTrials({task.task_id: size for task in gate.counted})
    rest = _cases_never_run(gate) | retests(Suspicion.WEAK, Suspicion.MENDED)
    return NextTrials(retests=rest) if rest else None


def still_due(gate: Gate) -> int:
    """How many trials the next step has."""
    step = next_step(gate) or NextTrials()
    more = (max(step.trials.get(task.task_id, 0) - len(task.marks), 0) for task in gate.tasks)
    return sum(more) + sum(step.retests.values())


def _rounds_may_settle(check: GateCheck) -> bool:
    """Not if they would leave as many trials undecided, and those alone decide it."""
    if check.kind in (CheckKind.PASS_HAT_FALL, CheckKind.HARM_RISE):
        return not check.reviews_may_fail
    if check.kind not in (*THRESHOLDS, CheckKind.MARGIN) or check.bound is None or check.unknown:
        return False
    if not (check.reviews_decide and check.value_range):
        return True
    least, most = check.value_range
    return most < check.threshold if check.kind in CEILINGS else least > check.threshold


def _cases_never_run(gate: Gate) -> dict[tuple[int, str], int]:
    """Of a task with more cases than n."""
    return {
        (each.task.task_id, case): 1
        for each in gate.tried
        if len(each.task.cases) > gate.n
        for case, outcomes in each.task.by_case().items()
        if not outcomes.planned
    }


def _by_case(gate: Gate, asked: Mapping[tuple[int, str], Retest]) -> dict[tuple[int, str], int]:
    """A whole task's are shared among its cases, so that they come to as many each."""
    cases = {task.task_id: task.cases or [""] for task in gate.tasks}
    room, found = room_for_retests(gate), {}
    for (task_id, case), retest in asked.items():
        own, had = cases[task_id], gate.retests.get(task_id, {})
        done = Counter({each: len(had.get(each, "")) for each in own})
        wanted = {case: done[case] + retest.trials}
        if not case:
            wanted = dict.fromkeys(own, min(done.values()) + math.ceil(retest.trials / len(own)))
        for each, total in wanted.items():
            if (more := min(total, room // len(own)) - done[each]) > 0:
                found[task_id, each] = more
    return found
