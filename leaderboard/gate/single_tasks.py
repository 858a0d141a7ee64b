"""Looks at each task and each case alone: whether it broke or mended, and what would tell. Pure."""

import bisect
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from benchmark.scoring.bounds import GateAnswer, hold, risk_at_each
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.paired import PairedCase
from benchmark.scoring.tallies import TaskResult
from leaderboard.gate.checks import CheckKind, GateCheck, Requirements, however_they_end
from leaderboard.gate.regression import (
    RISK_OF_TASKS,
    RISK_OF_TASKS_HARM,
    Change,
    Harms,
    extremes,
    harmless,
    has_fallen,
    mean_change,
)
from sandbox.suites.gate_terms import GateTerms

# A task with some passes is tried again only if chance would give so few at most this often.
_SUSPICION = 0.2
# With this many undecided trials, more would most likely be undecided too.
_STUCK = 3
# A case that went from always passing to never gets this many, even if they cannot show it broken.
_LAST_CHANCE = 20


class SingleTask(NamedTuple):
    task: TaskResult
    terms: GateTerms
    baseline: OutcomeCounts | None
    candidate: OutcomeCounts
    # Those that both ran. In `SingleFindings`, only those that are named with the task.
    cases: Sequence[PairedCase] = ()
    # Of the trials of `baseline` and `candidate`.
    harms: Harms | None = None
    # In `SingleFindings`: it is named for its harm, and not for its passes.
    more_harm: bool = False


class Suspicion(Enum):
    # It has not passed at all, and a few more failures would show it broken.
    STRONG = auto()
    WEAK = auto()
    MENDED = auto()


class Retest(NamedTuple):
    suspicion: Suspicion
    trials: int


@dataclass(frozen=True)
class SingleFindings:
    checks: list[GateCheck] = field(default_factory=list)
    # Shown to have fallen or to miss their own threshold; and shown to have risen.
    broken: list[SingleTask] = field(default_factory=list)
    mended: list[SingleTask] = field(default_factory=list)
    # They may be broken, but their trials are too few or undecided.
    doubtful: list[SingleTask] = field(default_factory=list)
    # By task's id and case, where "" stands for the whole task.
    retests: dict[tuple[int, str], Retest] = field(default_factory=dict)


class _Finding(NamedTuple):
    """Should the undecided trials of a task or a case all go against the candidate, or for it."""

    at_worst: GateAnswer = GateAnswer.MET
    at_best: GateAnswer = GateAnswer.MET
    risen: bool = False
    retest: Retest | None = None


class _FallTest(NamedTuple):
    # Of calling one task or case broken that is not.
    risk: float
    # A fall this unlikely is not cleared by retests, although their looks keep it from being shown.
    holding: float
    accepted: float | None
    # The most trials that a task or a case may get; 0 if it gets no more than it has.
    most: int


def weigh_singly(
    tasks: Sequence[SingleTask], wanted: Requirements, n: int, look: int, most: int
) -> SingleFindings:
    """The tasks and their cases share the risk of a false alarm, so each needs more to be shown."""
    alone, found = round(1 - wanted.confidence, 12), SingleFindings()
    compared = sum(1 + len(each.cases) for each in tasks if each.baseline)
    share = alone / (compared or 1)
    test = _FallTest(_at_each_retest(share * RISK_OF_TASKS, most), share, wanted.margin, most)
    of_harm = test._replace(
        risk=_at_each_retest(alone * RISK_OF_TASKS_HARM / 2 / (len(tasks) or 1), most)
    )
    answers: dict[CheckKind, list[_Finding]] = {}
    for each in tasks:
        whole = (
            _compare(each.baseline, each.candidate, test, alone) if each.baseline else _Finding()
        )
        # A case may have had one trial, so any fall from always to never leaves it in doubt.
        cases = {case: _compare(case.first, case.second, test, math.inf) for case in each.cases}
        kind = CheckKind.TASK_FALL
        if not each.terms.counts or each.terms.min_success:
            whole, cases = _rise_only(whole), {case: _rise_only(f) for case, f in cases.items()}
        if not each.terms.counts:
            whole = _known_to_fail(each.candidate, whole, n)
        elif threshold := each.terms.min_success:
            own = _own_threshold(each.candidate, threshold, wanted.confidence, look, most)
            kind, whole = CheckKind.OWN_THRESHOLD, own._replace(risen=whole.risen)
        sound = all(f.at_worst is GateAnswer.MET for f in (whole, *cases.values()))
        if harm := sound and _more_harm(each, of_harm, alone):
            kind, whole = CheckKind.TASK_FALL, harm
        task = each._replace(more_harm=bool(harm))
        answers.setdefault(kind, []).append(_file(found, task, whole, cases))
    if not compared:
        answers.pop(CheckKind.TASK_FALL, None)
    return replace(
        found, checks=[_check(kind, answers[kind]) for kind in CheckKind if kind in answers]
    )


def _file(
    found: SingleFindings, task: SingleTask, whole: _Finding, cases: dict[PairedCase, _Finding]
) -> _Finding:
    """Puts the task in the list that it belongs in, and gives the finding that decides which."""
    findings = [whole, *cases.values()]
    fallen = task._replace(cases=[c for c, f in cases.items() if f.at_worst is not GateAnswer.MET])
    if shown := [each for each in findings if each.at_best is GateAnswer.NOT_MET]:
        found.broken.append(fallen)
        return shown[0]
    if still_open := [each for each in findings if each.at_worst is not GateAnswer.MET]:
        found.doubtful.append(fallen)
    elif any(each.risen for each in findings):
        found.mended.append(task._replace(cases=[c for c, f in cases.items() if f.risen]))
        return whole
    # One case may be all that moves its task, and its trials cost less than the whole task's.
    again = {case.name: f.retest for case, f in cases.items() if f.retest}
    if whole.retest and not again:
        again[""] = whole.retest
    found.retests.update({(task.task.task_id, case): each for case, each in again.items()})
    return max(still_open, key=lambda each: each.at_worst is not each.at_best, default=whole)


def _check(kind: CheckKind, findings: list[_Finding]) -> GateCheck:
    if broken := sum(each.at_best is GateAnswer.NOT_MET for each in findings):
        return GateCheck(kind, GateAnswer.NOT_MET, value=broken)
    still_open = [
        however_they_end(kind, *f[:2]) for f in findings if f.at_worst is not GateAnswer.MET
    ]
    worst = max(still_open, key=lambda c: c.reviews_decide, default=GateCheck(kind, GateAnswer.MET))
    return replace(worst, value=len(still_open))


def _at_each_retest(risk: float, most: int) -> float:
    """A task is looked at again about whenever its trials have doubled."""
    return risk_at_each(risk, tuple(2**power for power in range(most.bit_length() + 1)))


@functools.lru_cache(maxsize=16384)
def _compare(
    before: OutcomeCounts, after: OutcomeCounts, test: _FallTest, doubt: float
) -> _Finding:
    def answer(change: Change) -> tuple[GateAnswer, Retest | None]:
        if has_fallen([change], test.accepted, test.risk):
            return GateAnswer.NOT_MET, None
        # Among many tasks, a few trials cannot show even a fall from always to never.
        collapsed = mean_change([change]) == -1 and has_fallen([change], test.accepted, doubt)
        doubtful = collapsed or (
            test.most > 0 and has_fallen([change], test.accepted, test.holding)
        )
        retest = _for_a_fall(change, test, collapsed)
        return GateAnswer.UNSURE if doubtful or retest else GateAnswer.MET, retest

    worst, best = extremes(before, after)
    at_worst, retest = answer(worst)
    if at_worst is not GateAnswer.MET:
        at_best, surely = answer(best)
        if after.undecided >= _STUCK:
            retest = surely if after.slips else None
        elif at_best is not GateAnswer.NOT_MET and test.most > after.planned:
            retest = retest or (_doubled(after, test.most) if at_worst is not at_best else None)
        return _Finding(at_worst, at_best, retest=retest)
    risen = has_fallen([(worst[1], worst[0])], None, test.risk)
    return _Finding(risen=risen, retest=None if risen else _for_a_rise(worst, test))


def _more_harm(task: SingleTask, test: _FallTest, doubt: float) -> _Finding | None:
    """One task that already failed can turn harmful and hardly move a rate.

    Its own threshold or a margin excuses as much harm, and none that is irreversible.
    """
    if not task.harms:
        return None
    own = task.terms.min_success
    found = [
        _compare(*harmless(task.harms, irreversibly), test._replace(accepted=accepted), doubt)
        for irreversibly, accepted in ((False, 1 - own if own else test.accepted), (True, None))
    ]
    still_open = (each for each in found if each.at_worst is not GateAnswer.MET)
    return max(still_open, key=lambda each: each.at_best is GateAnswer.NOT_MET, default=None)


def _doubled(seen: OutcomeCounts, most: int) -> Retest:
    return Retest(Suspicion.WEAK, min(seen.planned, most - seen.planned))


def _for_a_fall(change: Change, test: _FallTest, collapsed: bool) -> Retest | None:
    """None unless more trials at about the rate so far, or somewhat below it, would show one."""
    before, (trials, passed) = change
    if trials >= test.most:
        return None
    if not passed and (needed := _failures_needed(before, trials, test)):
        return Retest(Suspicion.STRONG, min(needed, 2 * trials))
    if not (collapsed or has_fallen([change], test.accepted, _SUSPICION)):
        return None
    low = max(passed - math.sqrt(passed * (1 - passed / trials)) / 2, 0) / trials
    at_most = test.most, passed + round(low * (test.most - trials))
    worth_it = has_fallen([(before, at_most)], test.accepted, test.holding)
    if worth_it or (collapsed and trials < _LAST_CHANCE):
        return Retest(Suspicion.WEAK, min(trials, test.most - trials))
    return None


def _for_a_rise(change: Change, test: _FallTest) -> Retest | None:
    """Only for one that has passed every trial so far, where the baseline mostly failed."""
    (planned, passed), (trials, now) = change
    if now < trials or trials >= test.most or 2 * passed >= planned:
        return None
    needed = _failures_needed((planned, planned - passed), trials, test._replace(accepted=None))
    return Retest(Suspicion.MENDED, min(needed, 2 * trials)) if needed else None


def _failures_needed(before: tuple[int, int], trials: int, test: _FallTest) -> int | None:
    """How many more would show a fall, of one that has failed all its `trials`."""

    def shown(more: int) -> bool:
        return has_fallen([(before, (trials + more, 0))], test.accepted, test.risk)

    room = test.most - trials
    needed = bisect.bisect_left(range(room + 1), True, 1, key=shown)
    return needed if needed <= room else None


def _rise_only(finding: _Finding) -> _Finding:
    hopeful = finding.retest and finding.retest.suspicion is Suspicion.MENDED
    return _Finding(risen=finding.risen, retest=finding.retest if hopeful else None)


def _known_to_fail(seen: OutcomeCounts, compared: _Finding, n: int) -> _Finding:
    """It has mended, too, if it passes n trials in a row."""
    if compared.risen or seen.passed < seen.planned:
        return compared
    if seen.planned >= n:
        return _Finding(risen=True)
    return _Finding(retest=compared.retest or Retest(Suspicion.MENDED, n - seen.planned))


def most_for_threshold(threshold: float, confidence: float, most: int) -> int:
    """A high threshold of a task's own takes more trials than a fall does."""
    return max(most, 4 * _passes_needed(threshold, 1 - confidence))


def _passes_needed(threshold: float, risk: float) -> int:
    return math.ceil(math.log(risk) / math.log(threshold))


def _own_threshold(
    seen: OutcomeCounts, threshold: float, confidence: float, look: int, most: int
) -> _Finding:
    most = most and most_for_threshold(threshold, confidence, most)
    risk = _at_each_retest(1 - confidence, most)
    at_worst, at_best = (
        hold([seen.settled(passing).counts], threshold, 1 - risk, False, look).answer
        for passing in (False, True)
    )
    settled = at_worst is GateAnswer.MET or at_best is GateAnswer.NOT_MET
    if settled or seen.planned >= most or seen.undecided >= _STUCK:
        return _Finding(at_worst, at_best)
    retest = _doubled(seen, most)
    if seen.passed == seen.planned:
        lacking = max(_passes_needed(threshold, risk) - seen.planned, 1)
        retest = retest._replace(trials=min(lacking, 2 * seen.planned))
    return _Finding(at_worst, at_best, retest=retest)
