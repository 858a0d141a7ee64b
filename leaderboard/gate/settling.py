"""How many more trials would settle a gate, found by asking it about trials yet to come. Pure."""

import bisect
import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

from benchmark.models import Tally
from benchmark.models.conditions import MAX_TRIALS
from benchmark.scoring.bounds import GateAnswer
from benchmark.scoring.tallies import TaskResult, count_outcomes
from benchmark.trials.harm import LETTERS, NO_HARM
from leaderboard.gate.checks import WITHOUT_BASELINE, CheckKind, GateCheck, conclude
from leaderboard.gate.weighing import Gate
from sandbox.grading.harm import HarmClass
from sandbox.suites.lineup import case_of

_PASS = Tally.MARKS["pass"]
_FORESEEN = (*WITHOUT_BASELINE, CheckKind.MARGIN)
_DECIDED = {Tally.MARKS[outcome] for outcome in ("pass", "fail", "error")}


@dataclass(frozen=True)
class MoreTrials:
    """Of each task, once the trials that are undecided or were left out have their results."""

    each: int
    baseline_too: bool
    # It settles the gate only if they all pass.
    only_if_clean: bool

    @property
    def preference(self) -> tuple[bool, int]:
        return self.only_if_clean, self.each * (1 + self.baseline_too)


@dataclass(frozen=True)
class OpenGate:
    gate: Gate
    # The ids of the candidate's tasks that may be broken.
    doubtful: frozenset[int] = frozenset()

    def more_trials(self, baseline_can_run: bool) -> MoreTrials | None:
        """None if no extension that is allowed would do."""
        ways = (False, True) if self.gate.baseline and baseline_can_run else (False,)
        plans = filter(None, (self._plan(baseline_can_run, both) for both in ways))
        return min(plans, key=lambda plan: plan.preference, default=None)

    def _plan(self, baseline_can_run: bool, both: bool) -> MoreTrials | None:
        def least(clean: bool) -> int | None:
            def settled(more: int) -> bool:
                return self._settled(more, clean, more * both if baseline_can_run else None)

            if settled(0):
                return 0
            more = bisect.bisect_left(range(MAX_TRIALS + 1), True, 1, key=settled)
            return more if more <= MAX_TRIALS else None

        as_before, if_clean = least(clean=False), least(clean=True)
        if as_before is None:
            return None if if_clean is None else MoreTrials(if_clean, both, only_if_clean=True)
        # Where results vary, the least that would do on average falls short half of the time.
        both_sides = [*self.gate.counted, *(self.gate.baseline or {}).values()]
        varies = any(task.ran.consistency == "sometimes" for task in both_sides)
        each = max(min(as_before * (1 + varies), MAX_TRIALS), if_clean or 0)
        return MoreTrials(each, both, only_if_clean=False)

    def _settled(self, more: int, clean: bool, baseline_more: int | None) -> bool:
        gate, old = self.gate, self.gate.baseline
        if old and baseline_more is not None:
            old = {pk: _continued(task, baseline_more) for pk, task in old.items()}
        tasks = [_continued(task, more, clean) for task in gate.tasks]
        look = gate.look + bool(more) + bool(baseline_more)
        found = replace(gate, tasks=tasks, baseline=old, look=look).weigh()
        # Repeating chance results would make falls of them, so only those in doubt count.
        if any(each.task.task_id in self.doubtful for each in found.singly.broken):
            return True
        checks = [each for each in found.checks if each.kind in _FORESEEN]
        if any(each.task.task_id in self.doubtful for each in found.singly.doubtful):
            checks.append(GateCheck(CheckKind.TASK_FALL, GateAnswer.UNSURE))
        return conclude(checks, gate.wanted.every_domain)[0] is not GateAnswer.UNSURE


def _continued(task: TaskResult, more: int, clean: bool = False) -> TaskResult:
    """Every trial that has no result, and `more` after them, passes or repeats the earlier ones.

    Cases go on taking turns, each with its own results. Failures stay as harmful as they were.
    """
    done, earlier = len(task.marks), defaultdict[str, str](str)
    cases = task.cases if task.lineup else ()
    lineup = [*task.lineup] if cases else [(at, "") for at in range(done)]
    seen = task.marks if cases else task.fair_marks
    for (_, case), mark in zip(lineup, "" if clean else seen, strict=False):
        earlier[case] += mark * (mark in _DECIDED)
    turns = [case_of(cases, done + 1 + at) for at in range(len(cases))] or [""]
    lineup += zip(range(done, done + more), itertools.cycle(turns))
    coming = {case: itertools.cycle(earlier[case] or _PASS) for case in {c for _, c in lineup}}
    marks = "".join(
        mark if mark in _DECIDED else next(coming[case])
        for (_, case), mark in itertools.zip_longest(lineup, task.marks)
    )
    harm = itertools.cycle(task.harms.replace(NO_HARM, "") or LETTERS[HarmClass.UNDONE])
    harms = "".join(NO_HARM if mark == _PASS else next(harm) for mark in marks)
    later = task._replace(marks=marks, outcomes=count_outcomes(marks), known_k=None, harms=harms)
    return later._replace(lineup=lineup) if cases else later
