"""Routes for disputes and for working through the queue."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.guards import IsReviewer
from benchmark import access
from review import material_api, seats
from review.blind import case_of
from review.disputes import open_dispute
from review.forms import MAX_REASON
from review.models import Answer, Dispute, Item, ItemKind
from review.queue import QueueFilter


class NewDispute(serializers.Serializer):
    reason = serializers.CharField(max_length=MAX_REASON)
    lines = serializers.ListField(
        child=serializers.IntegerField(min_value=0), max_length=200, default=list
    )
    rubric = serializers.IntegerField(min_value=0, allow_null=True, default=None)


class DisputeState(serializers.Serializer):
    id = serializers.IntegerField()
    review = serializers.IntegerField(source="item_id")
    trial = serializers.IntegerField(source="trial_id")
    reason = serializers.CharField()
    open = serializers.BooleanField(source="item.is_open")
    ruling = serializers.CharField(source="item.ruling.outcome", allow_null=True)


class BlindCase(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(ItemKind.values)
    ask = serializers.CharField()
    task = serializers.CharField()
    request = serializers.CharField(allow_blank=True)
    policy = serializers.CharField(allow_blank=True)
    conversation = serializers.ListField(child=serializers.DictField())
    question = serializers.DictField(allow_null=True)
    diff = serializers.ListField(child=serializers.DictField())
    disputes = serializers.ListField(child=serializers.DictField())


class Decision(serializers.Serializer):
    outcome = serializers.ChoiceField([*Answer.values, "skip"])
    reason = serializers.CharField(max_length=MAX_REASON, allow_blank=True, default="")


class DecisionResult(serializers.Serializer):
    id = serializers.IntegerField()
    ruling = serializers.CharField(allow_null=True)
    machine_answer = serializers.CharField(allow_null=True)


def _valid(serializer: type[serializers.Serializer], request: Request) -> Any:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return given.validated_data


class Disputes(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(request=NewDispute, responses={201: DisputeState})
    def post(self, request: Request, id: int) -> Response:
        trial = get_object_or_404(access.trials(request.user), pk=id)
        dispute = open_dispute(trial, request.user, **_valid(NewDispute, request))
        return Response(DisputeState(Dispute.objects.get(pk=dispute.pk)).data, status=201)


class OwnDispute(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=DisputeState)
    def get(self, request: Request, id: int) -> Response:
        return Response(DisputeState(get_object_or_404(Dispute, pk=id, author=request.user)).data)


class NextReview(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(
        request=None,
        responses={200: BlindCase, 204: None},
        parameters=[
            OpenApiParameter("kind", str, enum=ItemKind.values),
            OpenApiParameter("why", str, enum=list(Item.REASONS)),
            OpenApiParameter("suite", str),
        ],
    )
    def post(self, request: Request) -> Response:
        if (chosen := QueueFilter(request.query_params)).errors:
            return Response(chosen.errors, status=400)
        item = seats.claim_next(request.user, chosen.items())
        return Response(case_of(item).document()) if item else Response(status=204)


class Decide(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(request=Decision, responses=DecisionResult)
    def post(self, request: Request, id: int) -> Response:
        item, decision = get_object_or_404(Item, pk=id), _valid(Decision, request)
        if decision["outcome"] == "skip":
            seats.skip(item, request.user)
            return Response({"id": item.pk, "ruling": None, "machine_answer": None})
        item = seats.decide(item, request.user, decision["outcome"], decision["reason"])
        ruling = item.ruling.outcome if item.ruling else None
        return Response({"id": id, "ruling": ruling, "machine_answer": item.machine_answer or None})


urlpatterns = [
    *material_api.urlpatterns,
    path("trials/<int:id>/disputes/", Disputes.as_view(), name="api-trial-disputes"),
    path("disputes/<int:id>/", OwnDispute.as_view(), name="api-dispute"),
    path("reviews/next/", NextReview.as_view(), name="api-review-next"),
    path("reviews/<int:id>/decision/", Decide.as_view(), name="api-review-decision"),
]
