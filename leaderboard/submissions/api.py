"""Everything that the submission pages do, for scripts."""

import dataclasses
from typing import Any

from django import forms as django_forms
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmark import access
from benchmark.errors import Refused
from benchmark.models import Submission
from benchmark.runs import forecast
from benchmark.scoring.wording import LISTED_APART
from leaderboard.submissions import entry, forms, transitions, uploads
from leaderboard.submissions.connection import try_endpoint
from leaderboard.submissions.notices import pause_reason
from sandbox.text import wellformed

# As `unranked` of its row on the board will say.
_APART = "own_endpoint"


def _schema_of(*choices: type[django_forms.Form]) -> Any:
    """The fields of forms of which a request fills one, for the OpenAPI document."""

    def describe(name: str, field: django_forms.Field) -> Any:
        required = field.required and all(
            name in form.base_fields and form.base_fields[name].required for form in choices
        )
        options: dict[str, Any] = {"required": required, "help_text": field.help_text or None}
        if type(field) is django_forms.ChoiceField:
            return serializers.ChoiceField([value for value, _ in field.choices], **options)  # type: ignore
        kinds = {
            django_forms.FileField: serializers.FileField,
            django_forms.BooleanField: serializers.BooleanField,
            django_forms.IntegerField: serializers.FloatField,
            django_forms.Field: serializers.CharField,
        }
        return next(kind for base, kind in kinds.items() if isinstance(field, base))(**options)

    every = (each for form in reversed(choices) for each in form.base_fields.items())
    fields = {name: describe(name, field) for name, field in every}
    return inline_serializer(choices[0].__name__.removesuffix("Form") + "Fields", fields)


class SubmissionState(serializers.ModelSerializer):
    status = serializers.CharField()
    campaign = serializers.SlugField(source="campaign.slug", allow_null=True)
    board = serializers.SlugField(source="campaign.board.slug", allow_null=True)
    budget_usd = serializers.FloatField(source="run.job.budget_usd", allow_null=True)
    spent_usd = serializers.FloatField(source="run.spent", allow_null=True)
    reason = serializers.SerializerMethodField()
    steps = serializers.SerializerMethodField()
    estimate = serializers.SerializerMethodField()
    unranked = serializers.SerializerMethodField(help_text=LISTED_APART)

    class Meta:
        model = Submission
        fields = ["id", "name", "status", "campaign", "board", "budget_usd", "spent_usd"]
        fields += ["reason", "steps", "estimate", "unranked", "created_at"]

    def get_reason(self, each: Submission) -> str:
        if not (each.live and each.run):
            return each.reason
        pause = each.run.pause
        return pause_reason(self.context["request"].user, pause) if pause else ""

    def get_unranked(self, each: Submission) -> str | None:
        return _APART if each.run and each.run.listed_apart else None

    def get_steps(self, each: Submission) -> list[str]:
        return transitions.steps_open_to(self.context["request"].user, each)

    def get_estimate(self, each: Submission) -> dict[str, Any] | None:
        found = forecast.forecast(each.run) if each.run and each.live else None
        return dataclasses.asdict(found) if found else None


def _state(request: Request, submission: Submission, status: int = 200) -> Response:
    current = access.submissions(request.user).get(pk=submission.pk)
    return Response(SubmissionState(current, context={"request": request}).data, status=status)


def _as_typed(request: Request) -> dict[str, str]:
    """The body's values as text, which is all that Django's forms are made for."""
    if not isinstance(request.data, dict):
        raise Refused("Send a JSON object, or a form.")
    typed = {}
    for name, value in request.data.items():
        if isinstance(value, list | dict):
            raise Refused("Give one value, as text or a number.", wellformed(name))
        typed[name] = "" if value is None else wellformed(str(value))
    return typed


def _names_service(request: Request) -> bool:
    return bool(_as_typed(request).get("agent_url"))


def _filled(form: Any, request: Request, **options: Any) -> Any:
    filled = form(_as_typed(request), request.FILES, **options)
    if not filled.is_valid():
        raise serializers.ValidationError(
            {name: list(said) for name, said in filled.errors.items()}
        )
    return filled


class Submissions(generics.ListAPIView):
    permission_classes = [IsAuthenticated]
    serializer_class = SubmissionState

    def get_queryset(self) -> QuerySet[Submission]:
        return access.submissions(self.request.user).order_by("-id")

    @extend_schema(
        request={
            "application/json": _schema_of(forms.SubmissionForm, forms.ServiceSubmissionForm),
            "multipart/form-data": _schema_of(forms.UploadForm),
        },
        responses={201: SubmissionState},
    )
    def post(self, request: Request) -> Response:
        """Enter a model, a service by `agent_url`, or results by `file`.

        Send a `ticket` to make retries safe.
        """
        # A file that is too large or torn is dropped, but the request is an upload still.
        multipart = request.content_type.startswith("multipart/")
        if "file" in request.FILES or (multipart and not {"model", "agent_url"} & {*request.data}):
            form = _filled(forms.UploadForm, request, too_large=uploads.was_too_large(request))
            return _state(request, entry.enter_file(request.user, form), 201)
        kind = forms.ServiceSubmissionForm if _names_service(request) else forms.SubmissionForm
        form = _filled(kind, request, viewer=request.user)
        return _state(request, entry.enter_model(request.user, form), 201)


class ConnectionTest(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        request=_schema_of(forms.EndpointForm, forms.ServiceForm),
        responses=inline_serializer(
            "Connected",
            {"detail": serializers.CharField(), "unranked": serializers.CharField(allow_null=True)},
        ),
    )
    def post(self, request: Request) -> Response:
        """With a `board`, `unranked` says whether this agent would be listed apart there."""
        kind = forms.ServiceForm if _names_service(request) else forms.EndpointForm
        form = _filled(kind, request, viewer=request.user)
        detail = try_endpoint(request.user, form.agent, form.cleaned_data["api_key"])
        slug = forms.LineField(required=False).to_python(form.data.get("board"))
        board = forms.open_boards().filter(slug=slug).first()
        if board and board.suite.lists_apart(form.agent, request.user):
            return Response({"detail": f"{detail} {LISTED_APART}", "unranked": _APART})
        return Response({"detail": detail, "unranked": None})


class SubmissionDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=SubmissionState)
    def get(self, request: Request, id: int) -> Response:
        return _state(request, get_object_or_404(access.submissions(request.user), pk=id))


class SubmissionStep(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        operation_id="submissions_step",
        parameters=[OpenApiParameter("step", str, "path", enum=list(transitions.STEPS))],
        request=inline_serializer(
            "StepFields",
            {
                "reason": serializers.CharField(
                    required=False, help_text="For decline, cancel and withdraw."
                ),
                "budget_usd": serializers.FloatField(required=False, help_text="For budget."),
                "api_key": serializers.CharField(required=False, help_text="For key."),
            },
        ),
        responses=SubmissionState,
    )
    def post(self, request: Request, id: int, step: str) -> Response:
        submission = get_object_or_404(access.submissions(request.user), pk=id)
        if step not in transitions.STEPS:
            raise Http404
        transitions.take_step(request.user, submission, step, _as_typed(request))
        return _state(request, submission)


urlpatterns = [
    path("submissions/", Submissions.as_view(), name="api-submissions"),
    path("submissions/test/", ConnectionTest.as_view(), name="api-connection-test"),
    path("submissions/<int:id>/", SubmissionDetail.as_view(), name="api-submission"),
    path("submissions/<int:id>/<slug:step>/", SubmissionStep.as_view(), name="api-submission-step"),
]
