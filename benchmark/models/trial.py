from typing import Any

from django.db import models
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan
from django.urls import reverse
from django.utils import timezone

from benchmark.models.campaign import Campaign, Tally
from benchmark.models.suite import Task


class OutcomeChoice(models.TextChoices):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    PENDING = "pending"


# How often a trial goes on after an outage before its error stands, or goes to a reviewer.
MAX_OUTAGES = 2


class Trial(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="trials", db_index=False)
    task = models.ForeignKey(Task, models.PROTECT, related_name="trials", db_index=False)
    number = models.PositiveIntegerField()
    # These three are empty unless its task varies, and secret until it has ended.
    case = models.CharField(max_length=100, blank=True, default="", db_default="")
    variant = models.JSONField(null=True, blank=True, help_text="Stored before its first step.")
    place = models.PositiveIntegerField(
        null=True, blank=True, help_text="Its number in the order in which the task's trials start."
    )
    continuable = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It ended in an error that its journal can go on from.",
    )
    outages = models.PositiveIntegerField(
        default=0, db_default=0, help_text="How often it went on after one."
    )
    orphaned = models.BooleanField(
        default=False, db_default=False, help_text="A worker died while it held this attempt."
    )
    our_error = models.BooleanField(
        default=False, db_default=False, help_text="Its latest error was not the entrant's."
    )
    made_good = models.PositiveIntegerField(
        default=0, db_default=0, help_text="How often by a new draw, or on a reviewer's word."
    )
    # The rest repeats the newest verdict and the spend, for counting.
    outcome = models.CharField(
        max_length=10, choices=OutcomeChoice, blank=True, help_text="Blank while it is queued."
    )
    agent_cost = models.FloatField(null=True, blank=True)
    faults = models.PositiveIntegerField(
        default=0, db_default=0, help_text="How many were injected."
    )
    failure = models.JSONField(null=True, blank=True)
    harm = models.CharField(
        max_length=12, blank=True, default="", db_default="", help_text="Its class, if it has one."
    )
    harm_cents = models.BigIntegerField(
        null=True, blank=True, help_text="The money that it moved wrongly."
    )
    imported_harm = models.JSONField(
        null=True, blank=True, help_text="As it came. It holds wherever no evidence shows the harm."
    )
    error_cause = models.CharField(
        max_length=40, blank=True, default="", db_default="", help_text="ROLE:CAUSE, of an error."
    )
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["campaign", "outcome", "id"], name="trial_by_outcome")]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "task", "number"], name="trial_once")
        ]

    def __str__(self) -> str:
        return f"{self.task} #{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("trial", args=[self.pk])

    @property
    def turn(self) -> int:
        """What its faults and slips are seeded by. The number would give its case away."""
        return self.number if self.place is None else self.place

    @property
    def lost_by_us(self) -> bool:
        return self.our_error and self.outcome == OutcomeChoice.ERROR

    @property
    def mark(self) -> str:
        """Its letter in a tally."""
        return Tally.OUR_ERROR if self.lost_by_us else Tally.MARKS[self.outcome]

    @property
    def needs_reviewer(self) -> bool:
        """Its error is ours, and going on from the journal has not mended it."""
        return self.our_error and (self.outages >= MAX_OUTAGES or not self.continuable)


def among_first(count: int) -> LessThan:
    """A filter for the trials that are the first of their task to start."""
    return LessThan(Coalesce("place", "number"), models.F("campaign__first_trial") + count)


class JournalRow(models.Model):
    """One entry of a trial's journal. It is kept for as long as the trial may go on."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="journal", db_index=False)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "position"], name="journal_order")]

    def __str__(self) -> str:
        return f"{self.trial}, entry {self.position}"


class Blob(models.Model):
    """Compressed JSON that many trials share, stored once under its digest."""

    digest = models.CharField(max_length=32, primary_key=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Attempt(models.Model):
    """One run of a trial. `benchmark.trials.archive` reads and writes the evidence."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="attempts", db_index=False)
    number = models.PositiveIntegerField()
    discarded_because = models.TextField(blank=True)
    evidence = models.BinaryField(null=True)
    briefing = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+", db_index=False)
    goal = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "number"], name="attempt_once")]
        indexes = [
            models.Index(
                fields=["trial"],
                condition=~models.Q(discarded_because=""),
                name="attempt_discarded",
            )
        ]

    def __str__(self) -> str:
        return f"{self.trial}, attempt {self.number}"


class Verdict(models.Model):
    """Appended and never edited. The newest counts."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="verdicts")
    outcome = models.CharField(max_length=10, choices=OutcomeChoice)
    author = models.CharField(max_length=300)
    by_reviewers = models.BooleanField(default=False, db_default=False)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.outcome} by {self.author}"

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A verdict is never edited. Append another.")
        super().save(*args, **options)


class Spend(models.Model):
    """One billed reply, written as it arrives."""

    class Role(models.TextChoices):
        AGENT = "agent"
        USER = "user"
        JUDGE = "judge"
        OVERHEAD = "overhead"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="spends")
    trial = models.ForeignKey(Trial, models.CASCADE, null=True, related_name="spends")
    receipt = models.BigIntegerField(
        null=True, blank=True, help_text="Makes a retried write harmless."
    )
    role = models.CharField(max_length=10, choices=Role)
    input = models.PositiveBigIntegerField(null=True)
    cache_read = models.PositiveBigIntegerField(null=True)
    cache_write = models.PositiveBigIntegerField(null=True)
    output = models.PositiveBigIntegerField(null=True)
    cost = models.FloatField(null=True)
    estimate = models.FloatField(null=True, help_text="Of a reply that came with no token counts.")

    def __str__(self) -> str:
        return f"{self.role}: {self.cost}"
