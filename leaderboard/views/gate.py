from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from benchmark import access
from leaderboard.gate import output
from leaderboard.gate.decision import Thresholds, decide
from sandbox.errors import InputError


class Percent(forms.FloatField):
    def __init__(self, label: str, least: float = 0, most: float = 100, **options: Any) -> None:
        super().__init__(
            label=f"{label}, %", min_value=least, max_value=most, required=False, **options
        )

    def clean(self, value: Any) -> float | None:
        return None if (number := super().clean(value)) is None else number / 100


class GateForm(forms.Form):
    min_success = Percent("Least attempt success", initial=90)
    min_dependable = Percent("Least repeat consistency")
    max_error_rate = Percent("Most operational errors")
    pass_count = forms.IntegerField(label="Passes for consistency", min_value=1, required=False)
    confidence = Percent("Confidence", 75, 99.99, initial=95)
    scope = forms.ChoiceField(
        label="Speaking of",
        choices=[("these", "These tasks"), ("similar", "Tasks like them")],
        required=False,
    )
    every_domain = forms.BooleanField(label="Each domain by itself", required=False)


@require_safe
def gate(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(access.campaigns(request.user), slug=slug)
    form = GateForm(request.GET or None)
    context: dict[str, Any] = {"campaign": campaign, "gate": form, "meanings": output.MEANINGS}
    if form.is_valid():
        try:
            given = {
                name: value for name, value in form.cleaned_data.items() if value not in (None, "")
            }
            decision = decide(campaign, Thresholds(**given))
            context |= output.for_page(decision)
        except InputError as problem:
            form.add_error(None, f"{str(problem).capitalize()}.")
    return render(request, "leaderboard/gate.html", context)
