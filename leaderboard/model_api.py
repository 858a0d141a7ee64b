"""Read-only routes for models and their results."""

from typing import Any

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmark.models import Source
from leaderboard.aliases import KnownModel, known_models
from leaderboard.api import Standing
from leaderboard.model_results import Result, benchmarks, boards_naming, results_of
from leaderboard.records import as_record


class ModelName(serializers.Serializer):
    slug = serializers.SlugField()
    name = serializers.CharField()
    maker = serializers.CharField()
    aliases = serializers.ListField(child=serializers.CharField())


class BoardResult(serializers.Serializer):
    board = serializers.SlugField()
    name = serializers.CharField()
    suite = serializers.SlugField()
    source = serializers.ChoiceField(Source.values)  # type: ignore[assignment]
    tasks = serializers.IntegerField()
    trials_per_task = serializers.IntegerField(help_text="The k of each row's `pass_hat_k`.")
    ranked_agents = serializers.IntegerField(help_text="A row's rank is among so many.")
    standings = Standing(many=True, help_text="The model's rows on that board, best first.")
    domains = serializers.DictField(
        child=serializers.FloatField(allow_null=True), help_text="pass@1 of the first row."
    )


class ModelResults(ModelName):
    results = BoardResult(many=True)


def _name(model: KnownModel) -> dict[str, Any]:
    maker = model.makers[0]
    return {"slug": model.slug, "name": model.name, "maker": maker, "aliases": model.aliases}


def _result(result: Result) -> dict[str, Any]:
    benchmark, board = result.benchmark, result.benchmark.board
    return {
        "board": board.slug,
        "name": benchmark.title,
        "suite": board.suite.name,
        "source": board.source,
        "tasks": benchmark.tasks,
        "trials_per_task": board.trials_per_task,
        "ranked_agents": benchmark.standings.peers,
        "standings": [as_record(row) for row in benchmark.standings.with_ranges(result.rows)],
        "domains": {each.name: each.pass_at_1.value for each in result.domains},
    }


class ModelList(generics.GenericAPIView):
    serializer_class = ModelName
    filter_backends = ()

    @extend_schema(operation_id="models_list", responses=ModelName(many=True))
    def get(self, request: Request) -> Response:
        names: Any = [_name(each) for each in known_models().values()]
        return self.get_paginated_response(self.paginate_queryset(names))


class ModelDetail(APIView):
    @extend_schema(responses=ModelResults)
    def get(self, request: Request, slug: str) -> Response:
        if not (model := known_models().get(slug)):
            raise Http404
        results = results_of(model, benchmarks(list(boards_naming(model.aliases))))
        return Response(_name(model) | {"results": [_result(each) for each in results]})


urlpatterns = [
    path("models/", ModelList.as_view(), name="api-models"),
    path("models/<slug:slug>/", ModelDetail.as_view(), name="api-model"),
]
