"""Django's admin shows the tables that have no page under /operations/."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from benchmark.models import Attempt, Campaign, Task, Trial, Verdict


class LimitedAdmin(admin.ModelAdmin):
    editable: tuple[str, ...] = ()

    def editable_in(self, obj: Any) -> tuple[str, ...]:
        return self.editable

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = self.model._meta.fields
        return [
            each.name for each in fields if each.editable and each.name not in self.editable_in(obj)
        ]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # Workers may have moved the other columns since the form was opened.
        obj.save(update_fields=self.editable_in(obj))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Task)
class TaskAdmin(LimitedAdmin):
    list_display = ("name", "domain", "suite")
    list_filter = (("suite", admin.RelatedOnlyFieldListFilter),)
    search_fields = ("name", "request")


@admin.register(Campaign)
class CampaignAdmin(LimitedAdmin):
    list_display = ("name", "board", "public", "created_at")
    list_filter = ("board",)
    search_fields = ("name",)
    editable = ("name", "weights", "public")

    def editable_in(self, obj: Any) -> tuple[str, ...]:
        """A submission is public when its owner has published it, and at no other time."""
        return ("name", "weights") if hasattr(obj, "submission") else self.editable

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if "name" in form.changed_data and not obj.first_name:
            Campaign.objects.filter(pk=obj.pk).update(first_name=form.initial["name"])
        super().save_model(request, obj, form, change)


@admin.register(Trial)
class TrialAdmin(LimitedAdmin):
    list_display = ("id", "campaign", "task", "number", "outcome")
    list_filter = ("outcome", ("campaign", admin.RelatedOnlyFieldListFilter))


@admin.register(Attempt)
class AttemptAdmin(LimitedAdmin):
    list_display = ("trial", "trial__campaign", "number", "discarded_because")
    list_select_related = ("trial__task", "trial__campaign")


@admin.register(Verdict)
class VerdictAdmin(LimitedAdmin):
    list_display = ("trial", "trial__campaign", "outcome", "author", "created_at")
    list_select_related = ("trial__task", "trial__campaign")
    ordering = ("-id",)
    list_filter = ("outcome",)
