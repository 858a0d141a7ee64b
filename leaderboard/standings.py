"""A board's rows: their figures, their order and their ranks."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import repeat
from math import sqrt
from statistics import NormalDist

import numpy as np
from django.db import models
from numpy.typing import NDArray

from benchmark.models import Campaign
from benchmark.scoring import stratified
from benchmark.scoring.figures import Figures
from benchmark.scoring.intervals import with_intervals
from benchmark.scoring.metrics import task_pass_hat_k
from benchmark.scoring.pooling import Pool, pools_of
from benchmark.scoring.replayed import counted_scores
from benchmark.scoring.statistics import (
    Leads,
    Scope,
    Values,
    by_passes,
    leads,
    rank_ranges,
    tail_for_pairs,
)
from benchmark.scoring.tallies import LATEST, ScoreFilter
from benchmark.scoring.task_scores import TaskScores, task_scores_of
from leaderboard.aliases import KnownModel, by_alias, model_of

# Each column that can be sorted, and whether more is better.
COLUMNS = {
    "pass_at_1": True,
    "pass_hat_k": True,
    "harm_rate": False,
    "cost_per_dependable_task": False,
    "pass_at_k": True,
    "retention": True,
    "cost_per_success": False,
    "error_rate": False,
}
# Each cost, and the score that it buys.
FRONTIERS = {"cost_per_success": "pass_at_1", "cost_per_dependable_task": "pass_hat_k"}


class Unranked(models.TextChoices):
    """Why a row has no rank. JSON gives the value, and pages the label."""

    BASELINE = "baseline", "It is a script, and no model."
    OWN_ENDPOINT = "own_endpoint", "Its submitter controls its endpoint."
    OWN_SETUP = "own_setup", "Its set-up is its own, or is not stated in full."
    UNVERIFIED = "unverified", "Some of its passes rest on its file, and no replay confirms them."
    STOPPED_EARLY = "stopped_early", "It stopped each task at its first failure."
    INCOMPLETE = "incomplete", "Some of its trials have no result."
    OUR_ERRORS = "our_errors", "Some of its trials broke on our side, and are yet to be made good."
    PENDING = "pending", "Some of its trials wait for a judge or a reviewer."
    NO_FIGURE = "no_figure", "The figure that ranks this board is unknown for it."
    NOTHING_PASSED = "nothing_passed", "No agent passes any task every time."


def _obstacle(campaign: Campaign, scores: TaskScores) -> Unranked | None:
    """What keeps it from a rank in every view of its board."""
    if campaign.scripted:
        return Unranked.BASELINE
    if campaign.origin.listed_apart:
        return Unranked.OWN_ENDPOINT
    if campaign.origin.own_setup:
        return Unranked.OWN_SETUP
    if campaign.origin.unconfirmed:
        return Unranked.UNVERIFIED
    if not scores.complete:
        return Unranked.INCOMPLETE if scores.owed else Unranked.STOPPED_EARLY
    if scores.outcomes.our_errors:
        return Unranked.OUR_ERRORS
    return Unranked.PENDING if scores.outcomes.pending else None


class Entrant:
    """A campaign with the scores that its board counts: its own, or its pool's."""

    def __init__(self, campaign: Campaign, scores: TaskScores, pool: Pool | None = None) -> None:
        self.campaign, self.own_scores = campaign, scores
        self.scores = pool.scores if pool else scores
        self._counted = pool.campaigns if pool else [campaign]
        self.pooled = len(self._counted) if pool else None
        self.obstacle = _obstacle(campaign, self.scores)
        # The rows of one pool share this, and take one place between them.
        self.agent: object = self._counted[0].pk if pool else self
        self.complete, self.scripted = scores.complete, campaign.scripted
        self.apart = self.obstacle is Unranked.OWN_ENDPOINT
        self.cost_declared = campaign.origin.cost_is_declared
        # In any order: the contenders, the unranked, those listed apart, and then the baselines.
        self.tier = 3 if self.scripted else 2 if self.apart else 1 if self.obstacle else 0
        # They are the same at every k, and the frontiers need those of every row.
        self._costs = {
            (cost, domain): self.scores.value(campaign, cost, 1, domain)
            for domain in ("", *self.scores.domains)
            for cost in FRONTIERS
        }

    def value(self, column: str, k: int, domain: str) -> float | None:
        if (column, domain) in self._costs:
            return self._costs[column, domain]
        return self.scores.value(self.campaign, column, k, domain)

    @cached_property
    def url(self) -> str:
        return self.campaign.get_absolute_url()

    @cached_property
    def model(self) -> KnownModel | None:
        """A pool's figures are a model's only if each of its campaigns is, published or not."""
        first, *others = map(model_of, self._counted)
        return first if all(each is first for each in others) else None

    @property
    def named_as_model(self) -> bool:
        """Whether its name is its model's, and no label of a run."""
        named = not self.scores.has_trials or by_alias().get(self.campaign.name) is self.model
        return bool(self.model and named)


class BoardRow:
    """Its figures are worked out when they are asked for, since a page shows few of the rows."""

    def __init__(
        self, entrant: Entrant, k: int, domain: str = "", scope: Scope = Scope.SIMILAR
    ) -> None:
        self.entrant, self.k, self.domain, self.scope = entrant, k, domain, scope
        self.campaign, self.scores = entrant.campaign, entrant.scores
        self.complete, self.scripted = entrant.complete, entrant.scripted
        self.unranked, self.contends = entrant.obstacle, not entrant.obstacle
        # Its pass^k is no more than its pass@1 again.
        self.copies = k > 1 and entrant.scores.copies
        self.rank: int | None = None
        self.rank_range: tuple[int, int] | None = None
        self.always, self.usually = self.scores.pass_rates(self.campaign, k, domain)

    @cached_property
    def figures(self) -> Figures:
        figures = self.scores.figures(self.campaign, self.k, self.domain)
        group, n = self.scores.group(self.domain), self.campaign.board.trials_per_task
        return with_intervals(figures, group, self.k, n, self.scope)

    def value(self, column: str) -> float | None:
        return self.entrant.value(column, self.k, self.domain)

    def at(self, k: int, domain: str = "") -> "BoardRow":
        same = (k, domain) == (self.k, self.domain)
        return self if same else BoardRow(self.entrant, k, domain, self.scope)


def own_row(
    campaign: Campaign, scope: Scope = Scope.SIMILAR, score_filter: ScoreFilter = LATEST
) -> BoardRow:
    """A campaign apart from any board's view."""
    entrant = Entrant(campaign, task_scores_of([campaign], score_filter)[campaign.pk])
    return BoardRow(entrant, campaign.board.trials_per_task, "", scope)


def counted_row(campaign: Campaign, score_filter: ScoreFilter = LATEST) -> BoardRow:
    """A campaign as its board counts it, which is what may be shown off elsewhere."""
    own = task_scores_of([campaign], score_filter)[campaign.pk]
    scores = counted_scores(campaign, own, score_filter)
    pool = pools_of([campaign], score_filter).get(campaign.pk)
    return BoardRow(Entrant(campaign, scores, pool), campaign.board.trials_per_task)


class Standings:
    """Equal scores share a rank. Then come the unranked, those listed apart, and baselines."""

    def __init__(self, members: list[Entrant], k: int, domain: str, scope: Scope) -> None:
        self.k, self.scope = k, scope
        rows = [BoardRow(each, k, domain, scope) for each in members]
        self.rows = sorted(rows, key=by_dependability)
        # Any order by score would pass for a ranking.
        self.by_name = bool(rows) and all(row.unranked is Unranked.OWN_SETUP for row in rows)
        if self.by_name:
            self.rows.sort(key=lambda row: row.campaign.name.casefold())
        # Reported totals may give nothing but pass@1, as they do for a domain.
        known = any(row.always is not None for row in rows if row.contends)
        paired = all(each.scores.has_trials for each in members)
        self.column = "pass_hat_k" if paired or known else "pass_at_1"
        standing: dict[BoardRow, float] = {}
        for row in (each for each in self.rows if each.contends):
            if (score := row.always if paired or known else row.usually) is None:
                row.unranked = Unranked.NO_FIGURE
            else:
                standing[row] = score
        self.nothing_passed = bool(standing) and not any(standing.values())
        if self.nothing_passed:
            for row in standing:
                row.unranked = Unranked.NOTHING_PASSED
            standing = {}
        if not paired:
            # A source may give the same 11 tasks of 97 as 11.34% and as 11.3402%.
            standing = {row: round(score, 4) for row, score in standing.items()}
        self.ranked = list(standing)
        # Whether some rows' trials are copies and others' are not.
        self._mixed = len({row.copies for row in self.ranked}) > 1
        if self._mixed:
            standing |= _held_back(self.ranked)
            self.ranked.sort(key=lambda row: (-standing[row], row.copies))
            self.rows = self.ranked + [row for row in self.rows if row not in standing]
        # One row of each agent, however many of its campaigns are published.
        self._agents = list({row.entrant.agent: row for row in self.ranked}.values())
        places = {row.entrant.agent: at for at, row in enumerate(self._agents)}
        firsts: dict[float, int] = {}
        for row in self.ranked:
            row.rank = firsts.setdefault(standing[row], places[row.entrant.agent] + 1)
        # The rows that can be paired by task, and the place of each in `_agents`.
        self._places = {r: places[r.entrant.agent] for r in self.ranked if paired}
        self._leads: dict[BoardRow, list[int]] = {}

    @property
    def peers(self) -> int:
        """How many agents have a rank."""
        return len(self._agents)

    @cached_property
    def by_model(self) -> dict[KnownModel, list[BoardRow]]:
        """The rows of each known model. Both are in the board's order."""
        found: dict[KnownModel, list[BoardRow]] = {}
        for row in self.rows:
            if row.entrant.model:
                found.setdefault(row.entrant.model, []).append(row)
        return found

    def _by_task(self, k: int) -> Values:
        """The score of each ranked agent in each task. Not kept, because it is large."""
        groups = [row.scores.group(row.domain) for row in self._agents]
        passes = np.array([group.passes for group in groups])
        n = self.ranked[0].campaign.board.trials_per_task
        # A pool's passes may exceed n. Its scores are put right below.
        scores = by_passes(task_pass_hat_k, n, k)[np.minimum(passes, np.uint16(n))]
        for at, (row, group) in enumerate(zip(self._agents, groups, strict=True)):
            if row.entrant.pooled:
                scores[at] = list(map(task_pass_hat_k, group.trials, group.passes, repeat(k)))
        return scores

    @cached_property
    def _on_these_tasks(self) -> tuple[Values, Values, Values]:
        counts = [row.scores.group(row.domain).scores.kinds for row in self._agents]
        kinds = list(set().union(*counts))
        tasks = np.array([[each.get(kind, 0) for kind in kinds] for each in counts])
        return stratified.estimates(kinds, tasks, self.k, tail_for_pairs(len(counts)))

    def _against_all(self) -> Leads:
        found: Leads
        if self.scope is Scope.THESE:
            found = partial(stratified.leads_of, self._on_these_tasks)
        else:
            found = partial(leads, self._by_task(self.k))
        return partial(self._without_copies, found, self._by_task(1)) if self._mixed else found

    def _without_copies(self, found: Leads, once: Values, rows: Sequence[int]) -> NDArray[np.int8]:
        """Copies are clearly ahead of trials that vary only if that holds by pass@1 too."""
        own, signs = list(rows), found(rows)
        copies = np.array([row.copies for row in self._agents], np.int8)
        ranks = np.array([row.rank for row in self._agents])
        by_copies = signs * (copies[own, None] - copies) > 0
        in_order = signs == np.sign(ranks - ranks[own, None])
        return np.where(in_order & (~by_copies | (signs == leads(once, own))), signs, 0)

    def with_ranges(self, rows: Sequence[BoardRow]) -> list[BoardRow]:
        """The same rows, each with its rank range on the whole board."""
        if paired := [row for row in rows if not row.rank_range and row in self._places]:
            against_all = self._against_all()
            ranges = rank_ranges(against_all, [self._places[row] for row in paired])
            # The headline asks for this next, and the scores by task are dear to lay out again.
            (self._leads[self.ranked[0]],) = against_all([0]).tolist()
            for row, extent in zip(paired, ranges, strict=True):
                row.rank_range = extent
        return list(rows)

    def level_with(self, leader: BoardRow, rows: Sequence[BoardRow]) -> list[BoardRow]:
        """Those of these ranked rows that the evidence cannot separate from the leader."""
        if leader not in self._places:
            return [row for row in rows if self._totals_are_close(leader, row)]
        if leader not in self._leads:
            (self._leads[leader],) = self._against_all()([self._places[leader]]).tolist()
        return [row for row in rows if not self._leads[leader][self._places[row]]]

    def _totals_are_close(self, first: BoardRow, second: BoardRow) -> bool:
        """Totals cannot be paired by task, so each gets the widest spread that its mean allows."""
        if first.domain:
            # They do not say how many tasks a domain has.
            return False
        a, b = (row.value(self.column) or 0 for row in (first, second))
        spread = sqrt((a * (1 - a) + b * (1 - b)) / first.scores.tasks)
        return abs(a - b) <= spread * NormalDist().inv_cdf(1 - tail_for_pairs(len(self._agents)))


def _held_back(ranked: list[BoardRow]) -> dict[BoardRow, float]:
    """The score that places each row of copies: no higher than any agent that passes as often.

    Copies are one draw for each task, so "as often" allows for two standard errors of luck.
    """
    varying = [(row.usually or 0, row.always or 0) for row in ranked if not row.copies]
    scores = {}
    for row in (each for each in ranked if each.copies):
        usually, tasks = row.usually or 0, len(row.scores.group(row.domain).passes)
        least = usually - 2 * sqrt(usually * (1 - usually) / tasks)
        peers = [always for once, always in varying if once >= least]
        scores[row] = min([row.always or 0, *peers])
    return scores


def by_dependability(row: BoardRow) -> tuple[float, ...]:
    """As `sort_rows` by pass^k and then by pass@1, in one pass."""
    always, usually = row.always, row.usually
    return row.entrant.tier, 1 if always is None else -always, 1 if usually is None else -usually


def sort_rows(rows: list[BoardRow], column: str, reverse: bool = False) -> list[BoardRow]:
    """Best first. An unknown is never best, and never worst either: it comes last both ways.

    A declared cost comes just before it.
    """
    sign, by_cost = -1 if COLUMNS[column] != reverse else 1, column in FRONTIERS

    def order(row: BoardRow) -> tuple[float, ...]:
        value, declared = row.value(column), by_cost and row.entrant.cost_declared
        return row.entrant.tier, value is None, declared, sign * (value or 0)

    return sorted(rows, key=order)
