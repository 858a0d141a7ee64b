"""An agent's figures on a suite, commit by commit, across the suite's versions and imports."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from accounts.roles import Viewer
from benchmark import access
from benchmark.models import Campaign
from benchmark.models.checkout import Checkout
from benchmark.models.condition_changes import ConditionChange, condition_changes
from benchmark.scoring.figures import Basis, Figure, Figures
from benchmark.scoring.task_scores import TaskScores, task_scores_of
from benchmark.suites.pairing import pair_tasks, tasks_of
from sandbox.episode.faults import Faults

MAX_RUNS = 200
_TRUNKS = ("main", "master", "trunk", "develop")


class FollowedAgent(NamedTuple):
    """Runs with injected faults measure something else, so they are followed apart."""

    label: str
    faults: Faults | None
    scripted: bool


class Build(NamedTuple):
    campaign: Campaign
    checkout: Checkout


class TaskChanges(NamedTuple):
    added: int = 0
    edited: int = 0
    removed: int = 0

    def by_name(self) -> dict[str, int]:
        return {name: count for name, count in self._asdict().items() if count}


@dataclass(frozen=True)
class Point:
    campaign: Campaign
    checkout: Checkout
    pass_at_1: Figure
    # At the campaign's own n.
    pass_hat_n: Figure
    cost_per_success: Figure
    spent: float | None
    trials: int
    planned: int
    # Its trials are word-for-word copies, so pass^n shows no more than pass@1.
    copies: bool
    # Since the run that it follows on from.
    tasks: TaskChanges
    conditions: list[ConditionChange]


def history(viewer: Viewer, suite: str, branch: str = "") -> dict[FollowedAgent, list[Point]]:
    """Each agent's points, oldest first. The agent with the newest comes first."""
    found: dict[FollowedAgent, list[Point]] = {}
    for agent, own in builds(viewer, suite, branch).items():
        scores = task_scores_of(each.campaign for each in own)
        found[agent] = [
            _point(build, scores[build.campaign.pk], changes)
            for build, changes in zip(own, _changes(own), strict=True)
        ]
    return found


def branches(viewer: Viewer, suite: str) -> list[str]:
    """The main branch, and then the one that ran last."""
    names = dict.fromkeys(each.branch for _, each in reversed(_checkouts(viewer, suite)))
    return sorted(filter(None, names), key=lambda name: name not in _TRUNKS)


def builds(viewer: Viewer, suite: str, branch: str = "") -> dict[FollowedAgent, list[Build]]:
    """The newest `MAX_RUNS`, oldest first. A run and the imports of its export count once."""
    chosen = [each for each in _checkouts(viewer, suite) if branch in ("", each[1].branch)]
    checkouts = dict(chosen[-MAX_RUNS:])
    campaigns = access.with_commits(viewer).defer("board__suite__files").in_bulk(checkouts)
    found: dict[FollowedAgent, dict[Checkout, Campaign]] = defaultdict(dict)
    for pk in (each for each in reversed(checkouts) if each in campaigns):
        campaign = campaigns[pk]
        faults = campaign.board.conditions.faults
        own = found[FollowedAgent(campaign.origin.agent_label, faults, campaign.scripted)]
        own[checkouts[pk]] = max(own.get(checkouts[pk], campaign), campaign, key=_fullness)
    return {
        agent: [Build(campaign, checkout) for checkout, campaign in reversed(own.items())]
        for agent, own in found.items()
    }


def line_to(last: int, checkouts: Sequence[Checkout]) -> list[int]:
    """The positions of the runs on this one's branch, after those on the main branch before it."""
    branch = checkouts[last].branch
    own = [at for at in range(last + 1) if checkouts[at].branch == branch]
    trunk = trunk_of(checkouts)
    return [at for at in range(own[0]) if checkouts[at].branch == trunk] + own


def trunk_of(checkouts: Sequence[Checkout]) -> str | None:
    present = {each.branch for each in checkouts}
    return next((name for name in _TRUNKS if name in present), None)


def _checkouts(viewer: Viewer, suite: str) -> list[tuple[int, Checkout]]:
    begun = access.with_commits(viewer).filter(board__suite__name=suite, revision__gt=0)
    stored = begun.values_list("pk", "stored_checkout")
    found = [(pk, Checkout.model_validate(each)) for pk, each in stored]
    return sorted(found, key=lambda each: (each[1].moment, each[1].run_at, each[0]))


def _fullness(campaign: Campaign) -> tuple[bool, int]:
    """An export may have been taken before its run was over."""
    return bool(campaign.origin.roles), campaign.revision


def _changes(own: list[Build]) -> list[tuple[TaskChanges, list[ConditionChange]]]:
    checkouts, tasks = [each.checkout for each in own], functools.lru_cache(8)(tasks_of)
    found: list[tuple[TaskChanges, list[ConditionChange]]] = []
    for at, (now, _) in enumerate(own):
        line = line_to(at, checkouts)
        before = own[line[-2]].campaign if len(line) > 1 else now
        if before.board_id == now.board_id:
            found.append((TaskChanges(), []))
            continue
        old, new = ([t for t in tasks(each) if not t.retired_in] for each in (before, now))
        pairing = pair_tasks(old, new)
        counts = len(pairing.added), len(pairing.edited), len(pairing.missing)
        found.append((TaskChanges(*counts), condition_changes(before, now)))
    return found


def _point(
    build: Build, scores: TaskScores, changes: tuple[TaskChanges, list[ConditionChange]]
) -> Point:
    figures = scores.figures(build.campaign, build.campaign.board.trials_per_task)
    return Point(
        *build,
        _so_far(figures, scores, "pass_at_1"),
        figures.figure("pass_hat_k"),
        _so_far(figures, scores, "cost_per_success"),
        figures.cost,
        scores.trials,
        scores.outcomes.planned,
        scores.copies,
        *changes,
    )


def _so_far(figures: Figures, scores: TaskScores, name: str) -> Figure:
    """A run that tried every task and then stopped, as `ci` does, gives an estimate."""
    figure, outcomes = figures.figure(name), scores.outcomes
    fair = scores.overall.tasks == scores.tasks and not (outcomes.pending or outcomes.our_errors)
    if figure.basis is Basis.RANGE and fair:
        return figure._replace(basis=Basis.ESTIMATED, value=figures.value(name), range=None)
    return figure
