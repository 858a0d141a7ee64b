"""The results of two campaigns, side by side for each task that they share."""

from dataclasses import replace
from typing import Any, NamedTuple

from benchmark.models import Campaign
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.tallies import TaskResult
from benchmark.suites.pairing import TaskPairing, pair_tasks, tasks_of


class PairedCase(NamedTuple):
    name: str
    first: OutcomeCounts
    second: OutcomeCounts

    @property
    def lost(self) -> bool:
        return self.first.consistency == "always" and bool(self.second.slips)

    @property
    def gained(self) -> bool:
        return self.second.consistency == "always" and bool(self.first.slips)

    def document(self, names: tuple[str, str] = ("baseline", "candidate")) -> dict[str, Any]:
        sides = zip(names, (self.first, self.second), strict=True)
        return {"case": self.name} | {n: {"trials": s.trials, "passed": s.passed} for n, s in sides}


class PairedTask(NamedTuple):
    first: TaskResult
    second: TaskResult

    @property
    def cases(self) -> list[PairedCase]:
        """Those that both were to run, if the task has several."""
        before, after = self.first.by_case(), self.second.by_case()
        # A case's name is a label. Which was renamed to which matters only where they did unalike.
        gone = [seen for name, seen in before.items() if name not in after]
        if len(gone) == 1 or (gone and all(each.consistency == "always" for each in gone)):
            before |= dict.fromkeys((name for name in after if name not in before), min(gone))
        both = (PairedCase(name, before[name], after[name]) for name in before if name in after)
        return [
            case for case in both if case.first.planned and case.second.planned and len(after) > 1
        ]

    @property
    def changed_cases(self) -> list[PairedCase]:
        return [case for case in self.cases if case.lost or case.gained]

    @property
    def change(self) -> str:
        """In whether it passes every trial: "gained", "lost", "undecided" or nothing."""
        old, new = self.first.ran, self.second.ran
        if (old.slips and new.slips) or old.consistency == new.consistency == "always":
            return ""
        for name, clean, other in (("gained", new, old), ("lost", old, new)):
            # It passed every trial, in no fewer than the other needed to slip.
            if clean.consistency == "always" and other.slips and clean.trials >= other.trials:
                return name
        return "undecided"


def match(
    first: Campaign, second: Campaign, before: list[TaskResult], after: list[TaskResult]
) -> tuple[list[PairedTask], TaskPairing]:
    """A task that is retired on either side is in no list."""
    ours, theirs = ({task.task_id: task for task in side} for side in (before, after))
    found = pair_tasks(tasks_of(first), tasks_of(second))
    pairs = [(old, new) for old, new in found.pairs if old.pk in ours and new.pk in theirs]
    return [PairedTask(ours[old.pk], theirs[new.pk]) for old, new in pairs], replace(
        found,
        edited=[e for e in found.edited if e.baseline.pk in ours and e.candidate.pk in theirs],
        missing=[task for task in found.missing if task.pk in ours],
        added=[task for task in found.added if task.pk in theirs],
    )
