"""What is kept about why trials fail. No score, cost figure or review reads these tables."""

from django.db import models

from benchmark.models.campaign import Campaign


class StoredExplanation(models.Model):
    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    key = models.CharField(max_length=80, help_text="The revisions that it holds for.")
    # As text, since PostgreSQL's JSON refuses some characters that a model may put in a name.
    document = models.TextField()

    def __str__(self) -> str:
        return f"Explanation of {self.campaign}"
