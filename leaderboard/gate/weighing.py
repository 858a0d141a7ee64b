"""Puts an agent's trials to every check of a gate. Pure, and the one calculator of every gate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from benchmark.scoring.bounds import GateAnswer, risk_at_each
from benchmark.scoring.harm import count_harm
from benchmark.scoring.paired import PairedTask
from benchmark.scoring.tallies import TaskResult, count_outcomes
from benchmark.trials.harm import unclassed
from leaderboard.gate.checks import CheckKind, GateCheck, Requirements, case_checks, conclude
from leaderboard.gate.regression import extremes, fair_trials, mean_change, rate_checks
from leaderboard.gate.single_tasks import SingleFindings, SingleTask, weigh_singly
from leaderboard.gate.thresholds import threshold_checks
from sandbox.suites.gate_terms import USUAL_TERMS, GateTerms

# A suspicious task or case gets at most three times n trials, or this many if that is more.
_MOST_TRIALS = 60


@dataclass(frozen=True)
class Weighing:
    answer: GateAnswer
    checks: list[GateCheck]
    # The checks that keep the gate from being met.
    deciding: list[GateCheck]
    singly: SingleFindings
    # If the tasks together are not met: the others that did worse, the worst first.
    slipped: list[SingleTask]


@dataclass(frozen=True)
class Gate:
    """Each mapping goes by the id of the candidate's task."""

    # All but the unchecked ones. In a run of `ci`, each has only the trials that were let through.
    tasks: list[TaskResult]
    n: int
    wanted: Requirements
    baseline: Mapping[int, TaskResult] | None = None
    baseline_n: int = 0
    terms: Mapping[int, GateTerms] = field(default_factory=dict)
    # What no trial can move: changed tasks, conditions, references and judges.
    given: Sequence[GateCheck] = ()
    # One, and one more for each extension.
    look: int = 1
    # Only in a run of `ci`: the trials of each task at each look that it may take,
    sizes: tuple[int, ...] = ()
    # and by case, the marks of further trials. Results chose these, so they count in no rate.
    retests: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    # A letter of harm for each of those marks.
    retests_harm: Mapping[int, Mapping[str, str]] = field(default_factory=dict)

    def terms_of(self, task: TaskResult) -> GateTerms:
        return self.terms.get(task.task_id, USUAL_TERMS)

    @cached_property
    def counted(self) -> list[TaskResult]:
        return [task for task in self.tasks if self.terms_of(task).counts]

    @cached_property
    def size(self) -> int:
        """How many of each task's trials the rates rest on, or n if they rest on them all."""
        least = min((len(task.marks) for task in self.counted), default=self.n)
        return max((each for each in self.sizes if each <= least), default=self.n)

    @property
    def compared_n(self) -> int:
        """The n of the pass^n that is compared."""
        return min(self.size, self.baseline_n)

    @property
    def most_trials(self) -> int:
        return max(3 * self.n, _MOST_TRIALS) if self.sizes else 0

    @property
    def owed(self) -> int:
        return sum(task.owed for task in self.tasks)

    @property
    def barred(self) -> bool:
        return any(each.kind is CheckKind.SAME_CONDITIONS for each in self.given)

    @cached_property
    def tried(self) -> list[SingleTask]:
        return list(map(self._single, self.tasks))

    def weigh(self) -> Weighing:
        early = self.size < self.n
        sample = [task.first(self.size) if early else task for task in self.counted]
        risk = risk_at_each(1 - self.wanted.confidence, self.sizes)
        wanted = replace(self.wanted, confidence=1 - risk) if self.sizes else self.wanted
        singly = weigh_singly(self.tried, self.wanted, self.n, self.look, self.most_trials)
        checks, slipped = singly.checks, []
        if self.baseline is not None:
            pairs = [self._pair(old, t) for t in sample if (old := self.baseline.get(t.task_id))]
            margin, *falls = rate_checks(pairs, self.compared_n, wanted, self.look, early)
            if self.barred:
                # A change may be the user's or the judge's doing, so it shows nothing either way.
                checks = [GateCheck(CheckKind.MARGIN, GateAnswer.UNSURE, value=margin.value)]
                singly = SingleFindings(doubtful=singly.broken + singly.doubtful)
            else:
                checks = [margin, *checks, *falls, *self._new_harm()]
            slipped = self._slipped(pairs, [margin, *falls], singly)
        if checks := threshold_checks(sample, self.n, wanted, self.look) + checks:
            checks += [*self.given, *case_checks([each.task for each in self.tried])]
        answer, deciding = conclude(checks, wanted.every_domain)
        if answer is GateAnswer.MET and self.owed:
            answer = GateAnswer.UNSURE
        return Weighing(answer, checks, deciding, singly, slipped)

    def _new_harm(self) -> list[GateCheck]:
        """A baseline cannot speak for a task that it lacks, so someone has to accept such harm."""
        tasks = sum(
            not each.baseline and each.task.all_harm.irreversible > 0 for each in self.tried
        )
        held = tasks and not self.wanted.accept_task_changes
        return [GateCheck(CheckKind.NEW_HARM, GateAnswer.UNSURE, value=tasks)] if held else []

    def _pair(self, old: TaskResult, new: TaskResult) -> PairedTask:
        if self.size < self.n and not old.stopped_early:
            # The sample's cases take turns, so it meets a failing one sooner than chance would.
            old = old._replace(marks=old.by_number)
        return PairedTask(old, new)

    def _single(self, task: TaskResult) -> SingleTask:
        marks = task.fair_marks
        harms = (task.harms or unclassed(marks))[: len(marks)]
        if more := self.retests.get(task.task_id):
            # The task as a whole takes only as many of each case, so its mix stays what it was.
            turns = min(len(more.get(case, "")) for case in task.cases or [""])
            marks += "".join(each[:turns] for each in more.values())
            harms += "".join(e[:turns] for e in self.retests_harm.get(task.task_id, {}).values())
            later = [(0, case) for case, each in more.items() for _ in each]
            lineup = [*task.lineup[: len(task.marks)], *later] if task.cases else ()
            task = task._replace(marks=task.marks + "".join(more.values()), lineup=lineup)
        terms, old = self.terms_of(task), (self.baseline or {}).get(task.task_id)
        seen = count_outcomes(marks)
        if old is None:
            return SingleTask(task, terms, None, seen)
        cases = PairedTask(old, task).cases if task.cases else ()
        both = old.harm, count_harm(harms, seen)
        return SingleTask(task, terms, count_outcomes(old.fair_marks), seen, cases, both)

    def _slipped(
        self, pairs: list[PairedTask], checks: list[GateCheck], singly: SingleFindings
    ) -> list[SingleTask]:
        short = {each.domain for each in checks if each.answer is not GateAnswer.MET}
        named = {each.task.task_id for each in singly.broken + singly.doubtful}
        at_best = {
            pair.second.task_id: mean_change(extremes(*fair_trials(pair))[1:])
            for pair in pairs
            if short & {None, pair.second.domain} and pair.second.task_id not in named
        }
        worse = (each for each in self.tried if at_best.get(each.task.task_id, 0) < 0)
        return [
            each._replace(cases=[case for case in each.cases if case.lost])
            for each in sorted(worse, key=lambda each: at_best[each.task.task_id])
        ]
