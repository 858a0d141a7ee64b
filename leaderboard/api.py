"""Read-only routes for boards and their standings."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmark import access
from benchmark.models import Board, Campaign, Source
from benchmark.scoring.wording import board_title
from leaderboard.board_view import BoardView
from leaderboard.conditions import describe_conditions
from leaderboard.entrants import entrants
from leaderboard.records import as_record
from leaderboard.standings import COLUMNS, Unranked


class Standing(serializers.Serializer):
    """Each figure but retention comes with `_low` and `_high`, the ends of its 95% interval.

    While trials are undecided, `_least` and `_most` give the range in which it can still end.
    """

    rank = serializers.IntegerField(allow_null=True)
    unranked = serializers.ChoiceField(
        Unranked.choices, allow_null=True, help_text="Why `rank` is null."
    )
    pooled_campaigns = serializers.IntegerField(
        allow_null=True, help_text="How many of its lab's campaigns the figures hold, if several."
    )
    cost_declared = serializers.BooleanField(help_text="The cost rests on the entrant's word.")
    copies = serializers.BooleanField(
        allow_null=True, help_text="Its trials are copies, so pass^k shows no more than pass@1."
    )
    model = serializers.SlugField(allow_null=True, help_text="The model whose page has this row.")
    reported_by = serializers.CharField(allow_null=True, help_text="Of reported totals.")
    source_url = serializers.URLField(allow_null=True, help_text="Where they are published.")
    setup = serializers.CharField(allow_null=True, help_text="As a tau2-bench submitter gave it.")
    modified_prompts = serializers.BooleanField(allow_null=True)
    omitted_questions = serializers.BooleanField(allow_null=True)
    by_replay = serializers.BooleanField(
        help_text="Its file differs from its replay, and the figures are the replay's."
    )
    sender = serializers.CharField(
        allow_null=True, help_text="The user who submitted it. Null for the operator."
    )
    rank_best = serializers.IntegerField(allow_null=True)
    rank_worst = serializers.IntegerField(allow_null=True)
    campaign = serializers.SlugField()
    name = serializers.CharField()
    source = serializers.ChoiceField(Source.values)  # type: ignore[assignment]
    weights = serializers.ChoiceField(Campaign.Weights.values, allow_null=True)
    owner_campaigns = serializers.IntegerField(allow_null=True)
    overturned = serializers.IntegerField(allow_null=True)
    complete = serializers.BooleanField()
    estimated = serializers.BooleanField(
        help_text="It stopped early, so all figures but pass^k are estimates."
    )
    verified = serializers.BooleanField(
        allow_null=True, help_text="Of an import: whether a replay confirmed every trial."
    )
    dependable_tasks = serializers.IntegerField(allow_null=True)
    pending = serializers.IntegerField(allow_null=True)
    cost_usd = serializers.FloatField(allow_null=True)
    discarded_attempts = serializers.IntegerField(
        allow_null=True, help_text="Attempts that were thrown away and started afresh."
    )

    def get_fields(self) -> dict[str, Any]:
        ends = [
            f"{name}_{end}" for name in COLUMNS if name != "retention" for end in ("low", "high")
        ]
        ends += [f"{name}_{end}" for name in COLUMNS for end in ("least", "most")]
        figures = {name: serializers.FloatField(allow_null=True) for name in (*COLUMNS, *ends)}
        return super().get_fields() | figures


class BoardStandings(serializers.Serializer):
    slug = serializers.SlugField()
    name = serializers.CharField()
    suite = serializers.SlugField()
    source = serializers.ChoiceField(Source.values)  # type: ignore[assignment]
    open = serializers.BooleanField()
    ranks_own_endpoints = serializers.BooleanField(
        help_text="If not, a submitter's own base URL or service is listed apart, with no rank."
    )
    tasks = serializers.IntegerField(help_text="Those that the scores cover.")
    retired_tasks = serializers.IntegerField()
    trials_per_task = serializers.IntegerField()
    conditions = serializers.DictField(child=serializers.CharField())
    k = serializers.IntegerField()
    scope = serializers.CharField(help_text="The tasks that intervals and rank ranges speak of.")
    revision = serializers.IntegerField()
    domains = serializers.ListField(child=serializers.CharField())
    standings = Standing(many=True)


def _document(view: BoardView) -> dict[str, Any]:
    board = view.board
    return {
        "slug": board.slug,
        "name": board_title(board),
        "suite": board.suite.name,
        "source": board.source,
        "open": board.is_open,
        "ranks_own_endpoints": board.suite.ranks_own_endpoints,
        "tasks": view.tasks.counted,
        "retired_tasks": view.tasks.retired,
        "trials_per_task": board.trials_per_task,
        "conditions": describe_conditions(board, view.tasks),
        "k": view.k,
        "scope": view.scope.value,
        "revision": view.revision,
        "domains": view.domains,
        "standings": [as_record(row) for row in view.rows],
    }


class BoardFilter(filters.FilterSet):
    suite = filters.CharFilter("suite__name")
    source = filters.ChoiceFilter(choices=Source.choices)
    open = filters.BooleanFilter("is_open")


class BoardList(generics.ListAPIView):
    serializer_class = BoardStandings
    filterset_class = BoardFilter

    def get_queryset(self) -> QuerySet[Board]:
        return access.boards().order_by("-created_at", "-id")

    def list(self, request: Request, *args: Any, **options: Any) -> Response:
        boards = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        members = entrants(boards)
        views = (BoardView(board, known=members[board.pk]) for board in boards)
        return self.get_paginated_response([_document(view) for view in views])


class BoardDetail(APIView):
    @extend_schema(
        responses=BoardStandings,
        parameters=[
            OpenApiParameter("k", int, description="Rank by pass^k; n by default."),
            OpenApiParameter("domain", str),
            OpenApiParameter("scores", str, enum=["audited", "machine"]),
            OpenApiParameter("scope", str, enum=["similar", "these"]),
            OpenApiParameter("revision", int, description="The newest by default."),
            OpenApiParameter("weights", str, enum=Campaign.Weights.values),
            OpenApiParameter("verified", bool, description="Only imports that a replay confirmed."),
            OpenApiParameter("q", str, description="Part of an agent's name."),
            OpenApiParameter("sort", str, description="A figure, best first; `-` reverses."),
        ],
    )
    def get(self, request: Request, slug: str) -> Response:
        view = BoardView(get_object_or_404(access.boards(), slug=slug), request.query_params)
        if view.form.errors:
            return Response(view.form.errors, status=400)
        return Response(_document(view))


urlpatterns = [
    path("boards/", BoardList.as_view(), name="api-boards"),
    path("boards/<slug:slug>/", BoardDetail.as_view(), name="api-board"),
]
