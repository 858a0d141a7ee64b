"""What is kept about why trials fail. No score, cost figure or review reads these tables."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.models.campaign import Campaign
from benchmark.models.trial import Blob, OutcomeChoice, Trial


class StoredExplanation(models.Model):
    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    key = models.CharField(max_length=80, help_text="The revisions that it holds for.")
    # As text, since PostgreSQL's JSON refuses some characters that a model may put in a name.
    document = models.TextField()

    def __str__(self) -> str:
        return f"Explanation of {self.campaign}"


class JournalRemainder(models.Model):
    """What a failed trial's journal held beyond its trace: the seed, the times and the wires."""

    trial = models.OneToOneField(Trial, models.CASCADE, primary_key=True, related_name="+")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Remainder of {self.trial}"


class BranchSearch(models.Model):
    """One paid search for the step that decided a failed trial."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="searches")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    budget_usd = models.FloatField()
    cost_usd = models.FloatField(null=True, default=0)
    sealed_key = models.TextField(blank=True, help_text="A lab's, until a worker starts.")
    stopped_because = models.TextField(blank=True)
    active_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["trial"], condition=~models.Q(status="done"), name="one_search_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Search of {self.trial}"


class BranchRun(models.Model):
    search = models.ForeignKey(BranchSearch, models.CASCADE, related_name="branches")
    kept = models.PositiveIntegerField(help_text="How many of the agent's replies it began with.")
    outcome = models.CharField(max_length=10, choices=OutcomeChoice)
    reason = models.TextField(blank=True)
    evidence = models.BinaryField()
    briefing = models.ForeignKey(Blob, models.PROTECT, related_name="+", db_index=False)
    goal = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"Branch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("branch", args=[self.pk])
