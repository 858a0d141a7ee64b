"""One way of looking at a board, as its URL spells it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator

from benchmark.models import Board, Campaign, Import, Source
from benchmark.scoring import terms
from benchmark.scoring.replayed import counts_by_replay
from benchmark.scoring.statistics import Scope
from benchmark.scoring.tallies import ScoreFilter, TaskCount, task_count
from leaderboard.entrants import Entrants, entrants
from leaderboard.frontiers import PricePoint
from leaderboard.standings import COLUMNS, BoardRow, Standings, sort_rows
from sandbox.providers.config import BASELINES

ROWS_PER_PAGE = 25


class BoardForm(forms.Form):
    q = forms.CharField(required=False, max_length=100)
    domain = forms.ChoiceField(required=False)
    weights = forms.ChoiceField(required=False, choices=Campaign.Weights.choices)
    verified = forms.BooleanField(required=False)
    k = forms.TypedChoiceField(required=False, coerce=int)
    scores = forms.ChoiceField(required=False, choices=[("audited", ""), ("machine", "")])
    scope = forms.ChoiceField(required=False, choices=[(each.value, "") for each in Scope])
    revision = forms.TypedChoiceField(required=False, coerce=int)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name, name) for name in COLUMNS for sign in ("", "-")]
    )


@dataclass(frozen=True)
class Heading:
    column: str
    label: str
    meaning: str
    # The value of `sort` that a click asks for, and the present order if this column decides it.
    next_sort: str
    order: str


def score_filter_of(board: Board, query: Any) -> ScoreFilter:
    """A value that the board does not have is ignored."""
    older = {str(each): each for each in range(1, board.suite.revision)}
    return ScoreFilter(query.get("scores") == "machine", older.get(str(query.get("revision"))))


def query_of(score_filter: ScoreFilter) -> str:
    parts = [f"revision={score_filter.revision}"] * bool(score_filter.revision)
    parts += ["scores=machine"] * score_filter.machine_only
    return f"?{'&'.join(parts)}" if parts else ""


class BoardView:
    def __init__(
        self,
        board: Board,
        query: Any = None,
        known: Entrants | None = None,
    ) -> None:
        self.board = board
        self.revisions = list(range(1, board.suite.revision + 1))
        # The filter decides the members, and the members decide which domains the form offers.
        self._filter = score_filter_of(board, query or {})
        self.revision: int = self._filter.revision or board.suite.revision
        self.machine_only = self._filter.machine_only
        self.outdated = self.revision < board.suite.revision
        self._page_number = (query or {}).get("page")
        self.entrants = known or entrants([board], self._filter)[board.pk]
        self.members, self.running = self.entrants.members, self.entrants.running
        n = board.trials_per_task
        self.has_trials, self.ks = self.entrants.has_trials, list(range(1, n + 1))
        if not self.has_trials:
            self.ks = sorted({1, n}.union(*(each.scores.stated_ks for each in self.members)))
        self.domains = self._own_domains()
        chosen = self._read(query, k=self.ks, domain=self.domains, revision=self.revisions)
        self.scope = Scope(chosen.get("scope") or Scope.SIMILAR)
        self.k: int = chosen.get("k") or n
        self.verified: bool = chosen.get("verified", False)
        self.q, self.domain, self.weights, self.sort = (
            chosen.get(name, "") for name in ("q", "domain", "weights", "sort")
        )

    def _own_domains(self) -> list[str]:
        """A baseline that stands beside the agents may have run the whole suite."""
        if not (chosen := set(self.board.conditions.tasks or ())):
            return self.entrants.domains
        tasks = self.board.suite.tasks.values_list("name", "domain")
        own = {domain for name, domain in tasks if name in chosen}
        return [domain for domain in self.entrants.domains if domain in own]

    @cached_property
    def score_query(self) -> str:
        """What a link to a campaign must end in, to show the figures that this view does."""
        return query_of(self._filter)

    def _read(self, query: Any, **offered: list[Any]) -> dict[str, Any]:
        """The valid choices in the query. `self.form` keeps the errors."""
        self.form = BoardForm(query or {})
        for name, values in offered.items():
            self.form.fields[name].choices = [(v, v) for v in values]  # type: ignore[attr-defined]
        self.form.is_valid()
        return self.form.cleaned_data

    @cached_property
    def tasks(self) -> TaskCount:
        return task_count(self.board, self._filter)

    @cached_property
    def standings(self) -> Standings:
        return self.entrants.standings(self.k, self.domain, self.scope)

    @property
    def everyone(self) -> list[BoardRow]:
        return self.standings.rows

    @property
    def top_rows(self) -> list[BoardRow]:
        """For the board's card. Baselines are read against each other, so each kind has room."""
        return self.everyone[: len(BASELINES) if self.board.source == Source.BASELINE else 3]

    @cached_property
    def _matching(self) -> list[BoardRow]:
        """Searching leaves each row the rank that it has on the whole board."""
        if not (self.q or self.weights or self.verified):
            return self.everyone
        wanted = self.q.casefold()
        return [
            row
            for row in self.everyone
            if wanted in row.campaign.name.casefold()
            and self.weights in ("", row.campaign.weights)
            and (not self.verified or row.campaign.origin.verification == Import.Verified.YES)
        ]

    @cached_property
    def ordered(self) -> list[BoardRow]:
        if not self.sort:
            return self._matching
        return sort_rows(self._matching, self.sort.lstrip("-"), self.sort.startswith("-"))

    @cached_property
    def rows(self) -> list[BoardRow]:
        """Of every page, with their rank ranges."""
        return self.standings.with_ranges(self.ordered)

    @cached_property
    def page(self) -> "Page[BoardRow]":
        page = Paginator(self.ordered, ROWS_PER_PAGE).get_page(self._page_number)
        self.standings.with_ranges(list(page))
        return page

    @cached_property
    def contenders(self) -> list[BoardRow]:
        """The ranked rows that the filters keep, best first. The headline speaks of these."""
        return [row for row in self._matching if row.rank]

    @cached_property
    def leaders(self) -> list[BoardRow]:
        return [row for row in self.contenders if row.rank == self.contenders[0].rank]

    @property
    def copying_leader(self) -> BoardRow | None:
        return next((row for row in self.leaders if row.copies), None)

    @property
    def best_score(self) -> float | None:
        return self.leaders[0].value(self.standings.column)

    @property
    def nothing_passed(self) -> bool:
        """Among the agents that the filters keep, so that none of them leads."""
        if self.leaders:
            return not any(row.value(self.standings.column) for row in self.leaders)
        return self.standings.nothing_passed and any(row.contends for row in self._matching)

    @property
    def by_one_trial(self) -> bool:
        return self.k == 1 or self.standings.column == "pass_at_1"

    @cached_property
    def rivals(self) -> int:
        """How many more agents the evidence cannot separate from the first."""
        return len(self.standings.level_with(self.leaders[0], self.contenders[len(self.leaders) :]))

    @cached_property
    def cheapest(self) -> BoardRow | None:
        """By the cost of a dependable task, which is the same at every k."""
        kept = {row.entrant for row in self._matching}
        priced = [p for p in self.frontiers["cost_per_dependable_task"] if p.entrant in kept]
        if len(priced) < 2:
            return None
        best = min(priced, key=lambda point: point.price).entrant
        return BoardRow(best, self.board.trials_per_task, self.domain, self.scope)

    @property
    def frontiers(self) -> dict[str, list[PricePoint]]:
        """They belong to the whole board and to n, whatever the search and k."""
        return self.entrants.frontiers(self.board.trials_per_task, self.domain)

    @property
    def any_restarted(self) -> bool:
        return any(row.campaign.restarts for row in self.page)

    @property
    def any_copies(self) -> bool:
        return any(row.copies for row in self.page)

    @property
    def any_pooled(self) -> bool:
        return any(row.entrant.pooled for row in self.page)

    @property
    def any_by_replay(self) -> bool:
        return any(counts_by_replay(row.campaign) for row in self.page)

    @property
    def any_declared(self) -> bool:
        return any(row.entrant.cost_declared for row in self.page)

    @cached_property
    def columns(self) -> list[str]:
        """A figure that the source of reported totals gives for nobody gets no column.

        Nor does one that only repeats another.
        """
        repeats = ["pass_hat_k", "pass_at_k", "retention"] * (self.k == 1)
        repeats += ["cost_per_success"] * (self.board.trials_per_task == 1)
        shown = [column for column in COLUMNS if column not in repeats]
        if self.has_trials:
            return shown
        return [c for c in shown if any(row.value(c) is not None for row in self.everyone)]

    @property
    def headings(self) -> list[Heading]:
        k = self.k
        labels = {
            "pass_at_1": "pass@1",
            "pass_hat_k": f"pass^{k}",
            "pass_at_k": f"pass@{k}",
        }
        meanings = terms.HEADINGS | {
            "pass_hat_k": terms.in_a_row(k).heading,
            "pass_at_k": terms.at_least(1, k).heading,
        }
        ranking = "pass_at_1" if self.by_one_trial else "pass_hat_k"
        current, headings = self.sort or ranking * (not self.standings.by_name), []
        for column, high_first in COLUMNS.items():
            label = labels.get(column) or column.replace("_", " ").capitalize()
            order = ""
            if current.lstrip("-") == column:
                order = "descending" if high_first == (current == column) else "ascending"
            next_sort = f"-{column}" if current == column else column
            headings.append(Heading(column, label, meanings[column], next_sort, order))
        return [heading for heading in headings if heading.column in self.columns]
