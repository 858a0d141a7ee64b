"""The admin shows everything, and edits only what cannot change a score."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from accounts.roles import is_admin
from benchmark.campaigns.boards import open_board
from benchmark.console.options import CONDITION_OPTIONS, conditions_from
from benchmark.models import Attempt, Board, Campaign, Submission, Suite, Task, Trial, Verdict
from benchmark.models.conditions import MAX_TRIALS
from benchmark.suites import registry
from sandbox.errors import InputError


class LimitedAdmin(admin.ModelAdmin):
    editable: tuple[str, ...] = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = self.model._meta.fields
        return [each.name for each in fields if each.editable and each.name not in self.editable]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # Workers may have moved the other columns since the form was opened.
        obj.save(update_fields=self.editable)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Suite)
class SuiteAdmin(LimitedAdmin):
    list_display = ("name", "version", "format", "task_count", "private", "added_at")
    editable = ("description", "private")

    def save_model(self, request: HttpRequest, obj: Suite, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        obj.set_private(obj.private)


@admin.register(Task)
class TaskAdmin(LimitedAdmin):
    list_display = ("name", "domain", "suite")
    list_filter = ("suite",)
    search_fields = ("name", "request")


class OpenBoardForm(forms.ModelForm):
    # Under the model's own name, it would be checked on a board that is never saved.
    version = forms.ModelChoiceField(registry.runnable(), label="Suite")
    trials = forms.IntegerField(min_value=1, max_value=MAX_TRIALS, initial=20)
    user_model = forms.CharField(help_text="Such as openai:gpt-5.4.")
    judge_model = forms.CharField()
    base_url = forms.CharField(required=False)
    api_key_env = forms.CharField(label="Variable that holds the key", required=False)
    price = forms.CharField(required=False, help_text="IN,OUT in dollars per million tokens.")

    class Meta:
        model = Board
        fields: list[str] = []

    def clean(self) -> None:
        if not self.errors:
            given = dict.fromkeys(CONDITION_OPTIONS) | {
                k: v or None for k, v in self.cleaned_data.items()
            }
            try:
                self.conditions = conditions_from(given, self.cleaned_data["version"], None)
            except InputError as problem:
                raise forms.ValidationError(str(problem)) from None


@admin.register(Board)
class BoardAdmin(LimitedAdmin):
    list_display = ("slug", "source", "task_count", "trials_per_task", "is_open", "featured")
    editable = ("is_open", "featured")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_admin(request.user)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return super().get_readonly_fields(request, obj) if obj else []

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any
    ) -> Any:
        return super().get_form(request, obj, change, **options) if obj else OpenBoardForm

    def save_model(self, request: HttpRequest, obj: Board, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.pk = open_board(form.cleaned_data["version"], form.conditions).pk
            obj.refresh_from_db()


@admin.register(Submission)
class SubmissionAdmin(LimitedAdmin):
    """Approving and declining happen on the submission's own page: "View on site"."""

    list_display = ("name", "owner", "state", "created_at")
    list_filter = ("state",)


@admin.register(Campaign)
class CampaignAdmin(LimitedAdmin):
    list_display = ("name", "board", "status", "spent", "public", "created_at")
    list_filter = ("status", "board")
    search_fields = ("name",)
    editable = ("name", "weights", "public")


@admin.register(Trial)
class TrialAdmin(LimitedAdmin):
    list_display = ("id", "campaign", "task", "number", "status", "outcome")
    list_filter = ("outcome", "campaign")


@admin.register(Attempt)
class AttemptAdmin(LimitedAdmin):
    list_display = ("trial", "number", "discarded_because")
    list_select_related = ("trial__task",)


@admin.register(Verdict)
class VerdictAdmin(LimitedAdmin):
    list_display = ("trial", "outcome", "author", "reason", "created_at")
    list_select_related = ("trial__task",)
    list_filter = ("outcome",)
