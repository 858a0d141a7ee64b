"""What is kept about why trials fail. No score, cost figure or review reads these tables."""

from django.db import models
from django.urls import reverse

from benchmark.models.campaign import Campaign
from benchmark.models.job import Job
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

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="searches")
    job = models.OneToOneField(Job, models.CASCADE, related_name="search")
    made_good = models.PositiveIntegerField(
        default=0,
        db_default=0,
        help_text="Its trial's, which tells the conversation that it is of.",
    )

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
