from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts.roles import Viewer
from benchmark import access
from benchmark.models import Campaign
from benchmark.scoring.terms import HEADINGS, TERMS
from benchmark.scoring.wording import exact_percent
from leaderboard.gate import output
from leaderboard.gate.checks import DEFAULT_MARGIN
from leaderboard.gate.decision import Thresholds, decide
from leaderboard.gate.question import BadThreshold
from leaderboard.submissions.forms import sentence
from sandbox.errors import InputError


class Percent(forms.FloatField):
    def __init__(self, label: str, least: float = 0, most: float = 100, **options: Any) -> None:
        super().__init__(
            label=f"{label}, %", min_value=least, max_value=most, required=False, **options
        )

    def clean(self, value: Any) -> float | None:
        return None if (number := super().clean(value)) is None else number / 100


class GateForm(forms.Form):
    min_success = Percent(HEADINGS["pass_at_1"], initial=90, help_text="at least")
    min_dependable = Percent(HEADINGS["pass_hat_k"], help_text="at least")
    max_error_rate = Percent(HEADINGS["error_rate"], help_text="at most")
    max_harm = Percent(HEADINGS["harm_rate"], help_text="at most")
    pass_count = forms.IntegerField(
        label="Passes that a task needs",
        min_value=1,
        required=False,
        help_text="if not every time",
    )
    confidence = Percent("Confidence", 75, 99.99, initial=95, help_text=TERMS["confidence"])
    scope = forms.ChoiceField(
        label="Answer for",
        choices=[("these", "These tasks"), ("similar", "Tasks like them")],
        help_text="these very tasks, or others of their kind",
        required=False,
    )
    every_domain = forms.BooleanField(
        label="Each domain by itself",
        required=False,
        help_text="each business must be shown to meet them too",
    )


class BaselineGateForm(GateForm):
    baseline = forms.ModelChoiceField(
        Campaign.objects.none(),
        to_field_name="slug",
        required=False,
        empty_label="None",
        help_text=TERMS["baseline"],
    )
    margin = Percent("Drop to rule out", most=99, help_text=f"in {TERMS['pass_at_1']}")
    accept_task_changes = forms.BooleanField(
        label="Accept changed tasks",
        required=False,
        help_text="leave out those that were edited or removed since the baseline",
    )

    def __init__(self, data: Any, viewer: Viewer) -> None:
        super().__init__(data)
        field: Any = self.fields["baseline"]
        field.queryset = access.comparable(viewer).filter(run__extends=None).order_by("name")
        self.fields["margin"].widget.attrs["placeholder"] = exact_percent(DEFAULT_MARGIN, "")


@require_safe
def gate(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(access.campaigns(request.user), slug=slug)
    form = BaselineGateForm(request.GET or None, request.user)
    context: dict[str, Any] = {"campaign": campaign, "gate": form}
    if form.is_valid():
        try:
            given = {
                name: value for name, value in form.cleaned_data.items() if value not in (None, "")
            }
            decision = decide(campaign, Thresholds(**given), access.trials(request.user))
            suites = (each.board.suite for each in (campaign, given.get("baseline", campaign)))
            context["inspectable"] = all(access.may_inspect(request.user, s) for s in suites)
            context |= output.for_page(decision)
        except InputError as problem:
            field = problem.field if isinstance(problem, BadThreshold) else None
            form.add_error(field, sentence(str(problem)))
    return render(request, "leaderboard/gate.html", context)
