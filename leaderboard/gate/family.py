"""A campaign with the campaigns that extend it: all that the gate knows of one agent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count

from benchmark.models import Campaign, Run, Trial
from benchmark.scoring.metrics import OutcomeCounts, Scores, ratio
from benchmark.scoring.replayed import counted_results
from benchmark.scoring.tallies import CampaignResults, TaskResult, count_outcomes, pooled_results
from benchmark.trials.harm import TrialHarm


@dataclass(frozen=True)
class Family:
    root: Campaign
    extensions: list[Campaign]
    # The campaign in which `ci` tried single tasks again, if it did.
    retesting: list[Campaign]

    @classmethod
    def of(cls, campaign: Campaign) -> "Family":
        """Naming an extension names them all, so that no lucky part is asked about alone."""
        root = Campaign.objects.filter(run__extended_by=campaign.pk).first() or campaign
        later = root.origin.extensions
        retesting = [each for each in later if each.run.retesting]
        return cls(root, [each for each in later if each not in retesting], retesting)

    @cached_property
    def members(self) -> list[Campaign]:
        """A regrade may have left an extension under another judge, where it is set aside."""
        later = self.extensions + self.retesting
        return [self.root, *(each for each in later if _judge(each) == _judge(self.root))]

    @property
    def judged_apart(self) -> list[Campaign]:
        return [each for each in self.extensions + self.retesting if each not in self.members]

    @property
    def sizes(self) -> tuple[int, ...]:
        """If `ci` ran it: the trials of each task at each look that it might take."""
        return tuple(run.looks or ()) if isinstance(run := self.root.origin, Run) else ()

    @cached_property
    def in_full(self) -> list[TaskResult]:
        """With every trial that it was to have, and no retest."""
        tasks = pooled_results(each for each in self.members if each not in self.retesting)
        return counted_results(self.root, CampaignResults(tasks, [])).tasks

    @cached_property
    def tasks(self) -> list[TaskResult]:
        """What `ci` has not let through is not owed, unless someone has extended it since."""
        if not self.sizes or self.extensions:
            return self.in_full
        queued = dict(self.root.trials.values_list("task").annotate(Count("id")))
        return [
            task.first(max(queued.get(task.task_id, 0), self.sizes[0])) for task in self.in_full
        ]

    @cached_property
    def retests(self) -> dict[int, dict[str, str]]:
        return self._of_retests(lambda trial: trial.mark)

    @property
    def retests_harm(self) -> dict[int, dict[str, str]]:
        return self._of_retests(lambda trial: TrialHarm(trial.harm).letter)

    def _of_retests(self, letter: Callable[[Trial], str]) -> dict[int, dict[str, str]]:
        """By task's id and case."""
        found: dict[int, dict[str, str]] = {}
        trials = Trial.objects.filter(campaign__in=[e for e in self.retesting if e in self.members])
        for trial in trials.order_by("id").only("task", "case", "outcome", "our_error", "harm"):
            letters = found.setdefault(trial.task_id, {})
            letters[trial.case] = letters.get(trial.case, "") + letter(trial)
        return found

    @cached_property
    def retested(self) -> OutcomeCounts:
        return count_outcomes("".join(m for cases in self.retests.values() for m in cases.values()))

    @cached_property
    def outcomes(self) -> OutcomeCounts:
        return Scores([*(task.ran for task in self.tasks), self.retested]).outcomes

    @property
    def n(self) -> int:
        return self.root.board.trials_per_task

    @property
    def owed(self) -> int:
        return sum(task.owed for task in self.in_full)

    @property
    def can_run(self) -> bool:
        """Whether the command line can resume and extend it."""
        return isinstance(self.root.origin, Run) and not self.root.owner_id

    def cost_of(self, trials: int | None) -> float | None:
        """At the mean cost of its trials so far."""
        costs = [
            c.run.spent if c.origin.roles.keys() - {"agent"} else c.agent_cost for c in self.members
        ]
        price = ratio(None if None in costs else sum(c or 0 for c in costs), self.outcomes.trials)
        return None if trials is None or price is None else round(trials * price, 6)


def _judge(campaign: Campaign) -> dict[str, Any] | None:
    return judge.identity if (judge := campaign.origin.roles.get("judge")) else None
