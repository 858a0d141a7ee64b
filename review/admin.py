from django.contrib import admin

from benchmark.admin import LimitedAdmin
from review.models import Dispute, Ruling


@admin.register(Dispute)
class DisputeAdmin(LimitedAdmin):
    list_display = ("item", "author", "reason", "created_at")


@admin.register(Ruling)
class RulingAdmin(LimitedAdmin):
    list_display = ("task", "outcome", "author", "reason", "created_at")
    list_filter = ("outcome",)
