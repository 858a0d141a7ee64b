from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.models.campaign import Board, Campaign


class Race(models.Model):
    """Several agents under one budget. Who leads is always worked out anew from their campaigns."""

    slug = models.SlugField(max_length=120, unique=True)
    name = models.CharField(max_length=100)
    board = models.ForeignKey(Board, models.PROTECT, related_name="races")
    campaigns = models.ManyToManyField(Campaign, related_name="races")
    fingerprint = models.CharField(
        max_length=64, unique=True, help_text="The same plan goes on with the same race."
    )
    objective = models.CharField(max_length=30)
    margin = models.FloatField()
    budget_usd = models.FloatField()
    until_decided = models.BooleanField(default=False)
    running = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("race", args=[self.slug])

    def entrants(self) -> list[Campaign]:
        return list(self.campaigns.select_related("board__suite").order_by("id"))
