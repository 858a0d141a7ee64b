"""Routes for disputes and for working through the queue."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.guards import IsReviewer
from benchmark import access
from benchmark.errors import Refused
from review import assignments, material_api, progress, reopening, votes
from review.blind import case_of, withheld_objections
from review.disputes import open_dispute
from review.forms import MAX_REASON, OUTCOMES
from review.models import Answer, Assignment, Dispute, Item, ItemKind
from review.queue import QueueFilter


class NewDispute(serializers.Serializer):
    reason = serializers.CharField(max_length=MAX_REASON)
    lines = serializers.ListField(
        child=serializers.IntegerField(min_value=0), max_length=200, default=list
    )
    rubric = serializers.IntegerField(min_value=0, allow_null=True, default=None)


class Addition(serializers.Serializer):
    reason = serializers.CharField()
    lines = serializers.ListField(child=serializers.CharField())


class DisputeState(serializers.Serializer):
    id = serializers.IntegerField()
    review = serializers.IntegerField(source="item_id")
    trial = serializers.IntegerField(source="trial_id")
    reason = serializers.CharField()
    open = serializers.BooleanField(source="item.is_open")
    ruling = serializers.CharField(source="item.ruling.outcome", allow_null=True)
    additions = Addition(many=True)
    status = serializers.SerializerMethodField(help_text="What it waits for, or what was ruled.")

    def get_status(self, dispute: Dispute) -> str:
        visible = access.trials(dispute.author).filter(pk=dispute.trial_id).first()
        return progress.status_of(dispute.item, visible)


class BlindCase(material_api.MaterialDocument):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(ItemKind.values)
    ask = serializers.CharField()
    task = serializers.CharField()
    history = serializers.ListField(child=serializers.DictField())
    conversation = serializers.ListField(child=serializers.DictField())
    question = serializers.DictField(allow_null=True)
    diff = serializers.ListField(child=serializers.DictField())
    writes = serializers.ListField(
        child=serializers.DictField(), allow_null=True, help_text="Where no records were kept."
    )
    disputes = serializers.ListField(child=serializers.DictField())
    rubrics = serializers.ListField(
        child=serializers.DictField(), help_text="Those of the trial that you may answer at once."
    )
    stock_reasons = serializers.ListField(child=serializers.CharField())
    user_steps = serializers.ListField(
        child=serializers.IntegerField(), help_text="The messages that may be blamed."
    )
    step = serializers.IntegerField(allow_null=True, help_text="The message that is blamed.")


class OtherAnswer(serializers.Serializer):
    id = serializers.IntegerField()
    answer = serializers.ChoiceField([Answer.PASS.value, Answer.FAIL.value, Answer.UNSURE.value])


class Decision(serializers.Serializer):
    outcome = serializers.ChoiceField(OUTCOMES)
    reason = serializers.CharField(max_length=MAX_REASON, allow_blank=True, default="")
    others = OtherAnswer(many=True, required=False, help_text="To the other `rubrics`.")
    step = serializers.IntegerField(allow_null=True, default=None, help_text="For `user`.")


class VoteResult(serializers.Serializer):
    id = serializers.IntegerField()
    ruling = serializers.CharField(allow_null=True)
    machine_answer = serializers.CharField(allow_null=True)
    disputes = serializers.ListField(
        child=serializers.DictField(), help_text="Those of a rubric, withheld until the vote."
    )


class DecisionResult(VoteResult):
    others = VoteResult(many=True)


class OwnDecision(serializers.Serializer):
    review = serializers.IntegerField(source="item_id")
    task = serializers.CharField(source="item.task.name")
    answer = serializers.CharField()
    reason = serializers.CharField(allow_blank=True)
    at = serializers.DateTimeField(source="decided_at")
    can_undo = serializers.BooleanField()
    ruling = serializers.CharField(source="item.ruling.outcome", allow_null=True)


class ReopenReason(serializers.Serializer):
    reason = serializers.CharField(max_length=MAX_REASON)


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
        if not (item := assignments.claim_next(request.user, chosen.items(), whole=False)):
            return Response(status=204)
        return Response(case_of(assignments.sheet_of(item, request.user)).document())


class Decide(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(request=Decision, responses=DecisionResult)
    def post(self, request: Request, id: int) -> Response:
        item, decision = get_object_or_404(Item, pk=id), _valid(Decision, request)
        outcome, reason, user = decision["outcome"], decision["reason"], request.user
        if outcome == "skip":
            assignments.skip([item], user)
            unseen = dict.fromkeys(("ruling", "machine_answer"))
            return Response({"id": id, **unseen, "disputes": [], "others": []})
        if outcome == "user":
            asked = votes.blame_user(item, user, decision["step"], reason)
            return Response(_result(asked) | {"others": []})
        given = {each["id"]: each["answer"] for each in decision.get("others", ())}
        handed = Assignment.objects.filter(reviewer=user.pk, lead=id).exclude(item=item)
        others = {seat.item: given.pop(seat.item_id) for seat in handed if seat.item_id in given}
        if given:
            raise Refused(f"Review {min(given)} was not handed to you with this one.", "others")
        votes.decide({item: outcome} | others, user, reason)
        return Response(_result(item) | {"others": list(map(_result, others))})


def _result(item: Item) -> dict[str, Any]:
    item.refresh_from_db()
    return {
        "id": item.pk,
        "ruling": item.ruling.outcome if item.ruling else None,
        "machine_answer": item.machine_answer or None,
        "disputes": list(map(asdict, withheld_objections(item))),
    }


class Undo(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        votes.undo(get_object_or_404(Item, pk=id), request.user)
        return Response(status=204)


class OwnDecisions(generics.ListAPIView):
    permission_classes = [IsReviewer]
    serializer_class = OwnDecision
    filter_backends = ()

    def get_queryset(self) -> QuerySet[Assignment]:
        return votes.decisions_of(self.request.user)


class ReopenRequests(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(request=ReopenReason, responses={201: ReopenReason})
    def post(self, request: Request, id: int) -> Response:
        item = get_object_or_404(Item.objects.known_to(request.user), pk=id)
        asked = reopening.ask(item, request.user, **_valid(ReopenReason, request))
        return Response(ReopenReason(asked).data, status=201)


urlpatterns = [
    *material_api.urlpatterns,
    path("trials/<int:id>/disputes/", Disputes.as_view(), name="api-trial-disputes"),
    path("disputes/<int:id>/", OwnDispute.as_view(), name="api-dispute"),
    path("reviews/next/", NextReview.as_view(), name="api-review-next"),
    path("reviews/<int:id>/decision/", Decide.as_view(), name="api-review-decision"),
    path("reviews/<int:id>/undo/", Undo.as_view(), name="api-review-undo"),
    path("reviews/<int:id>/reopen-requests/", ReopenRequests.as_view(), name="api-review-reopen"),
    path("reviews/decisions/", OwnDecisions.as_view(), name="api-review-decisions"),
]
