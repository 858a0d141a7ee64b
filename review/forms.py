from django import forms

from review.models import Answer

MAX_REASON = 2000


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON, widget=forms.Textarea({"rows": 4}))


class DecisionForm(forms.Form):
    outcome = forms.ChoiceField(choices=[*Answer.choices, ("skip", "Skip")])
    reason = forms.CharField(max_length=MAX_REASON, required=False)


class DisputeForm(ReasonForm):
    lines = forms.TypedMultipleChoiceField(
        label="Lines of the diff that you contest",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    rubric = forms.TypedChoiceField(
        label="The rubric that you contest",
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
    )
    field_order = ["lines", "rubric", "reason"]

    def offer(self, name: str, choices: list[tuple[int, str]], required: bool = False) -> None:
        if choices:
            self.fields[name].choices = choices  # type: ignore[attr-defined]
            self.fields[name].required = required
        else:
            del self.fields[name]
