"""Who is on a board. Their standings are kept for as long as their rows stay the same."""

import functools
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, JSONArray

from benchmark import access
from benchmark.models import ORIGINS, Board, Campaign, Job, Source
from benchmark.scoring.pooling import pools_of
from benchmark.scoring.replayed import counted_scores
from benchmark.scoring.tallies import LATEST, ScoreFilter
from benchmark.scoring.task_scores import task_scores_of
from leaderboard.frontiers import frontiers
from leaderboard.standings import Entrant, Standings

_BOARDS_KEPT, _STANDINGS_KEPT, _FRONTIERS_KEPT = 64, 4, 8
# No board shows these, and reading them for every row would slow each request.
_NOT_SHOWN = ("stored_checkout", "first_trial", "user_cost", "judge_cost")
# What a row's origin rests on, and can change.
_OF_ORIGINS = (
    "run__job__status",
    "imported__verified",
    "owner__is_superuser",
    "owner__username",
    "board__suite__revision",
    "board__suite__private",
    "board__suite__was_public",
)
# A campaign's board, its stored row, and the state of each campaign that its owner began there.
Stamp = tuple[int, str, list[tuple[Any, ...]] | None]


class Entrants:
    """Requests share these, and must not change them."""

    def __init__(self, stamps: dict[int, Stamp], by_id: dict[int, Entrant]) -> None:
        self.stamps, self.by_id = stamps, by_id
        self.members = members = list(by_id.values())
        self.domains = sorted({domain for each in members for domain in each.scores.domains})
        campaigns = [each.campaign for each in members]
        self.running = any(each.origin.status == Job.Status.RUNNING for each in campaigns)
        self.credit = next(filter(None, (each.origin.credit for each in campaigns)), None)
        # Then the operator's own rows say who sent them too.
        self.any_sent = any(each.owner_id for each in campaigns)
        self.has_trials = all(each.scores.has_trials for each in members)
        # Takes k, a domain and a scope.
        self.standings = functools.lru_cache(_STANDINGS_KEPT)(functools.partial(Standings, members))
        # Takes n and a domain. Kept apart, since every view of the board needs them.
        self.frontiers = functools.lru_cache(_FRONTIERS_KEPT)(functools.partial(frontiers, members))

    @functools.cached_property
    def best_by_domain(self) -> dict[str, float | None]:
        """The highest pass@1 of any contender."""

        def best(domain: str) -> float | None:
            rates = (e.value("pass_at_1", 1, domain) for e in self.members if not e.obstacle)
            return max((rate for rate in rates if rate is not None), default=None)

        return {domain: best(domain) for domain in self.domains}


_lock = threading.Lock()
_kept: OrderedDict[tuple[int, ScoreFilter], Entrants] = OrderedDict()


def entrants(boards: Sequence[Board], score_filter: ScoreFilter = LATEST) -> dict[int, Entrants]:
    """By board id: its public campaigns, and the baselines of its suite."""
    suites = {board.suite_id for board in boards}
    baselines = list(Board.objects.filter(source=Source.BASELINE, suite__in=suites))
    campaigns = access.published().filter(board__in=[*boards, *baselines])
    stamps, wanted = _stamps(campaigns, boards), {}
    by_board: dict[int, dict[int, Stamp]] = defaultdict(dict)
    for pk, stamp in stamps.items():
        by_board[stamp[0]][pk] = stamp
    for board in boards:
        shown = {board.pk} | {
            each.pk
            for each in baselines
            if (each.suite_id, each.conditions.faults) == (board.suite_id, board.conditions.faults)
        }
        wanted[board.pk] = dict(sorted(item for each in shown for item in by_board[each].items()))
    with _lock:
        found = {pk: _kept.get((pk, score_filter)) or Entrants({}, {}) for pk in wanted}
    stale = {pk: old for pk, old in found.items() if old.stamps != wanted[pk]}
    changed = {
        pk
        for board_id, old in stale.items()
        for pk, stamp in wanted[board_id].items()
        if old.stamps.get(pk) != stamp
    }
    fresh = _read(campaigns.filter(pk__in=changed), stamps, score_filter) if changed else {}
    for board_id, old in stale.items():
        known = {pk: each for pk, each in old.by_id.items() if pk not in changed} | fresh
        # One may have been withdrawn between the two queries.
        present = {pk: stamp for pk, stamp in wanted[board_id].items() if pk in known}
        found[board_id] = Entrants(present, {pk: known[pk] for pk in present})
    with _lock:
        for board_id, each in found.items():
            _kept[board_id, score_filter] = each
            _kept.move_to_end((board_id, score_filter))
        while len(_kept) > _BOARDS_KEPT:
            _kept.popitem(last=False)
    return found


def _stamps(campaigns: QuerySet[Campaign], boards: Sequence[Board]) -> dict[int, Stamp]:
    """Each row is one text, which takes a fraction of the time that a model does."""
    if not boards:
        return {}
    # Unpublished ones count too, or the best of many tries could pass for the only one.
    begun = Campaign.objects.filter(board__in=boards, owner__isnull=False, revision__gt=0)
    states = ("id", "revision", "public", "imported__verified", "submission__state")
    tries = defaultdict(list)
    for row in begun.order_by("id").values_list("board", "owner", *states):
        tries[row[:2]].append(row)
    # Among them, `created_at` tells apart two campaigns that had one id, as after a restore.
    shown = (each.name for each in Campaign._meta.fields if each.name not in _NOT_SHOWN)
    whole = Cast(JSONArray(*shown, *_OF_ORIGINS), TextField())
    rows = campaigns.values_list("id", "board", "owner", whole)
    return {pk: (board, text, owner and tries[board, owner]) for pk, board, owner, text in rows}


def _read(
    campaigns: QuerySet[Campaign], stamps: dict[int, Stamp], score_filter: ScoreFilter
) -> dict[int, Entrant]:
    found = list(campaigns.prefetch_related("board").select_related("owner", *ORIGINS))
    scores, pools = task_scores_of(found, score_filter), pools_of(found, score_filter)
    for each in found:
        scores[each.pk] = counted_scores(each, scores[each.pk], score_filter)
        tries = stamps[each.pk][2]
        each.owner_tries = None if tries is None else len(tries)
    return {each.pk: Entrant(each, scores[each.pk], pools.get(each.pk)) for each in found}
