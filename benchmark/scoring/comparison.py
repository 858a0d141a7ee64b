"""Two campaigns compared, in words and as JSON. `gaps.py` has the statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmark.models import Campaign
from benchmark.models.condition_changes import condition_caveats
from benchmark.scoring.gaps import Gap, Gauge, Measure, dependability, of_cost
from benchmark.scoring.metrics import OutcomeCounts, Scores, task_pass_at_k
from benchmark.scoring.paired import PairedTask, match
from benchmark.scoring.replayed import counted_results, counts_by_replay
from benchmark.scoring.statistics import Scope
from benchmark.scoring.tallies import TaskResult, are_copies, results_of
from benchmark.scoring.wording import LISTED_APART, copies_warning, counted, points
from benchmark.suites.pairing import TaskPairing


@dataclass(frozen=True)
class Comparison:
    first: Campaign
    second: Campaign
    scope: Scope
    copies: tuple[bool, bool]
    tasks: list[PairedTask]
    pairing: TaskPairing
    k: int
    gaps: list[Gap]
    harm: Gap | None
    by_domain: list[Gap]
    usually_by_domain: list[Gap]
    # Of a trial, overall and by domain; empty if either cost is unknown or only declared.
    costs: list[Gap]
    # Those of the warnings which say that one ran only the tasks that the other failed.
    picking: list[str]
    warnings: list[str]

    @property
    def headline(self) -> list[Gap]:
        return [self.gaps[0], *filter(None, [self.harm]), *self.gaps[1:]]

    @property
    def pass_at_1(self) -> Gap:
        return self.gaps[self.k > 1]

    @property
    def changed(self) -> dict[str, list[PairedTask]]:
        names = "gained", "lost", "undecided"
        return {name: [task for task in self.tasks if task.change == name] for name in names}

    @property
    def unpaired(self) -> dict[str, list[str]]:
        return {
            "missing": [task.name for task in self.pairing.missing],
            "edited": [edit.candidate.name for edit in self.pairing.edited],
            "added": [task.name for task in self.pairing.added],
        }

    @property
    def outcomes(self) -> OutcomeCounts:
        """Of both together."""
        return Scores(task.ran for pair in self.tasks for task in pair).outcomes

    @property
    def answer(self) -> str:
        said = f"On {counted(len(self.tasks), 'shared task')}, {self._on_passes()}"
        if not (self.harm and self.harm.clear):
            return said
        how = "more often" if self.harm.change.value > 0 else "less often"
        return f"{said} {self.second.name} does harm {how}: {_in_points(self.harm)}."

    def _on_passes(self) -> str:
        """In a sentence, and in a second where pass@1 shows what pass^k cannot."""
        always, once = self.gaps[0], self.pass_at_1
        first, second = self.first.name, self.second.name
        whole = not any(task.owed for pair in self.tasks for task in pair)

        def told(gap: Gap) -> str:
            if not gap.clear:
                return f"the evidence cannot tell {second} from {first}: {_in_points(gap)}."
            ways = "scores lower", "scores higher"
            if gap.k > 1 and whole:
                ways = "is less dependable", "is more dependable"
            return f"{second} {ways[gap.change.value > 0]} than {first}: {_in_points(gap)}."

        if always.reviews_decide:
            waiting = counted(self.outcomes.pending + self.outcomes.our_errors, "trial")
            return (
                f"reviews decide it. With {waiting} undecided, "
                f"{second} will end between {points(always.least.value)} and "
                f"{points(always.most.value)} points of {always.label} from {first}."
            )
        if always.by_copies:
            nothing = f"Of word-for-word copies, {always.label} shows nothing more than pass@1."
            return f"{told(once)} {nothing}"
        if once.clear and not always.clear:
            return f"{told(once)} Whether it is as dependable stays open: {_in_points(always)}."
        return told(always)

    def document(self) -> dict[str, Any]:
        def ends(gap: Gap) -> dict[str, Any]:
            change = {"difference": gap.change.value, "low": gap.change.low}
            return {"a": gap.first, "b": gap.second, **change, "high": gap.change.high}

        def rate(gap: Gap) -> dict[str, Any]:
            return ends(gap) | {"clear": gap.clear, "reviews_decide": gap.reviews_decide}

        usually = self.usually_by_domain or self.by_domain
        return {
            "a": self.first.slug,
            "b": self.second.slug,
            "scope": self.scope,
            "answer": self.answer,
            "tasks": len(self.tasks),
            "n": self.k,
            "pass_at_1": rate(self.pass_at_1),
            "pass_hat_n": rate(self.gaps[0]),
            "pass_at_n": rate(self.gaps[-1]) if self.gaps[-1].k == self.k else None,
            "harm_rate": self.harm and rate(self.harm),
            "cost_per_trial": ends(self.costs[0]) if self.costs else None,
            "domains": {
                always.label: {"pass_at_1": rate(once), "pass_hat_n": rate(always)}
                for once, always in zip(usually, self.by_domain, strict=True)
            },
            **{name: [each.first.name for each in tasks] for name, tasks in self.changed.items()},
            "cases": [
                {"task": task.first.name} | case.document(("a", "b"))
                for task in self.tasks
                for case in task.changed_cases
            ],
            **self.unpaired,
            "pending": self.outcomes.pending,
            "copies": dict(zip("ab", self.copies, strict=True)),
            "warnings": self.warnings,
        }


def _in_points(gap: Gap) -> str:
    value, low, high = map(points, (gap.change.value, gap.change.low, gap.change.high))
    return f"{value} points of {gap.label} (95% interval {low} to {high})"


def compare(first: Campaign, second: Campaign, scope: Scope = Scope.THESE) -> Comparison | None:
    """On the shared tasks that count and have a result in both. None if there are none."""
    before, after = (counted_results(each, results_of(each)).tasks for each in (first, second))
    shared, pairing = match(first, second, before, after)
    if not (tasks := [t for t in shared if t.first.outcomes.trials and t.second.outcomes.trials]):
        return None
    both = [task for pair in tasks for task in pair]
    sampled = min(task.outcomes.trials for task in both)
    always = dependability(both, sampled)
    k, gauge = always.k, Gauge(scope, (are_copies(before), are_copies(after)))
    measures = [(f"pass^{k}", always), *[("pass@1", Measure())] * (k > 1)]
    measures += [(f"pass@{sampled}", Measure(sampled, task_pass_at_k))] * (sampled > 1)
    domains = sorted({each.first.domain for each in tasks} - {""})
    groups = {d: [each for each in tasks if each.first.domain == d] for d in domains if domains[1:]}
    priced = all(
        not campaign.origin.cost_is_declared and campaign.origin.known(task.cost) is not None
        for pair in tasks
        for campaign, task in zip((first, second), pair, strict=True)
    )
    picked = picking(first, second, before, after, shared)
    caveats = [*_caveats(first, before, k), *_caveats(second, after, k)]
    return Comparison(
        first,
        second,
        *gauge,
        tasks,
        pairing,
        k,
        gaps=[gauge.of_passes(label, tasks, measure) for label, measure in measures],
        harm=gauge.of_harm(tasks),
        by_domain=[gauge.of_passes(*group, always) for group in groups.items()],
        usually_by_domain=[gauge.of_passes(*group, Measure()) for group in groups.items() if k > 1],
        costs=[of_cost(*group) for group in ({"All": tasks} | groups).items() if priced],
        picking=picked,
        warnings=picked + caveats + condition_caveats(first, second) + pairing.caveats,
    )


def _caveats(campaign: Campaign, tasks: list[TaskResult], k: int) -> Iterator[str]:
    yield from basis_warnings(campaign, campaign.name, tasks)
    if any(task.owed for task in tasks):
        outcomes = Scores(task.ran for task in tasks).outcomes
        yield (
            f"{campaign.name} is incomplete. {outcomes.trials:,} of its {outcomes.planned:,} "
            f"trials have a result, so the comparison goes only as far as pass^{k}, "
            "on the tasks that both have tried."
        )
    if k > 1 and are_copies(tasks):
        yield copies_warning(campaign.name, k)
    if campaign.origin.listed_apart:
        yield f"{campaign.name} ran on its submitter's own endpoint. {LISTED_APART}"
    if campaign.origin.extensions:
        yield f"The trials that extend {campaign.name} count only in the gate."


def basis_warnings(campaign: Campaign, name: str, tasks: list[TaskResult]) -> Iterator[str]:
    """What its figures rest on, if that is not simply all of its trials."""
    if any(task.stopped_early for task in tasks):
        yield (
            f"{name} stopped early, so its pass@1 and its cost are estimates "
            "from each task's first three trials."
        )
    if counts_by_replay(campaign):
        yield f"{name} differs from its replay, so the replay's outcomes count here."
    elif campaign.origin.unconfirmed:
        yield f"Some passes of {name} rest on its file, and no replay confirms them."


def picking(
    first: Campaign,
    second: Campaign,
    before: list[TaskResult],
    after: list[TaskResult],
    shared: list[PairedTask],
) -> list[str]:
    """Told from the results, so that picking with `--tasks`, or elsewhere, is seen as well."""
    found = []
    for side, earlier, rerun, tasks in ((0, first, second, before), (1, second, first, after)):
        again = {pair[side].task_id for pair in shared}
        dependable = {task.task_id for task in tasks if task.ran.consistency == "always"}
        # A task that a review has passed since was not dependable when it was picked.
        picked = {pair[side].task_id for pair in shared if not pair[side].overturned}
        if picked and not picked & dependable and dependable - again:
            found.append(
                f"{rerun.name} ran only tasks that were not dependable in {earlier.name}. Picking "
                "them flatters any rerun, since some failed by bad luck, and it hides what broke "
                "elsewhere. Run the baseline again on the same tasks, and compare with that."
            )
    return found
