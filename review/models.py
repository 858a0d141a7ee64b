from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.models import Campaign, Task, Trial

User = settings.AUTH_USER_MODEL


class ItemKind(models.TextChoices):
    RUBRIC = "rubric", "Rubric"
    STATE = "state", "State diff"
    COPY = "copy", "Copied reference"
    TRIAL = "trial", "Whole trial"


class Answer(models.TextChoices):
    """For a rubric, pass is yes."""

    PASS = "pass"
    FAIL = "fail"
    UNSURE = "unsure"
    FAULTY = "faulty", "The task is faulty"


class Appearance(models.Model):
    """A question that a trial raises, queued or not. It is how a ruling finds every equal trial."""

    key = models.CharField(max_length=32)
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="appearances")
    waiting = models.BooleanField(default=False, help_text="The trial is pending for want of it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "trial"], name="appearance_once")]

    def __str__(self) -> str:
        return self.key


class ItemQuerySet(models.QuerySet["Item"]):
    def raised_by(self, campaigns: models.QuerySet[Campaign]) -> "ItemQuerySet":
        raised = Appearance.objects.filter(
            key=models.OuterRef("key"), trial__campaign__in=campaigns
        )
        return self.filter(models.Exists(raised))


class Item(models.Model):
    """One question for people, however many trials raise it."""

    REASONS = {
        "pending": "No machine answer",
        "disputed": "Disputed",
        "flagged": "Flagged",
        "sampled": "Random sample",
    }

    key = models.CharField(max_length=32, unique=True)
    kind = models.CharField(max_length=10, choices=ItemKind)
    task = models.ForeignKey(Task, models.PROTECT, related_name="review_items")
    trial = models.ForeignKey(Trial, models.PROTECT, related_name="+", help_text="The one shown.")
    question = models.JSONField(null=True, blank=True, help_text="A rubric and the reply.")
    machine_answer = models.CharField(max_length=10, choices=Answer, blank=True)
    judge = models.CharField(max_length=300, blank=True, help_text="Who gave that answer.")
    pending = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    flagged = models.BooleanField(default=False)
    sampled = models.BooleanField(default=False)
    is_open = models.BooleanField(default=True)
    decisive = models.BooleanField(default=False, help_text="It could change a task's n of n.")
    round = models.PositiveIntegerField(default=1, help_text="Rises when a ruling is reopened.")
    support = models.PositiveIntegerField(default=0, help_text="Votes for the leading answer.")
    ruling = models.OneToOneField("Ruling", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ItemQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["-decisive", "id"], condition=models.Q(is_open=True), name="item_queue"
            )
        ]

    def __str__(self) -> str:
        return f"Review {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("audit-item", args=[self.pk])

    @property
    def reasons(self) -> list[str]:
        return [label for name, label in self.REASONS.items() if getattr(self, name)]


class Seat(models.Model):
    """One reviewer's claim on an item, and in the end their vote."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="seats")
    round = models.PositiveIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="seats")
    lease_until = models.DateTimeField(null=True, blank=True, db_index=True)
    skipped_at = models.DateTimeField(null=True, blank=True)
    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    reason = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "round", "reviewer"], name="one_seat")
        ]

    def __str__(self) -> str:
        return f"{self.reviewer} on {self.item}"


class Dispute(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="disputes")
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="disputes")
    author = models.ForeignKey(User, models.PROTECT, related_name="disputes")
    lines = models.JSONField(default=list, blank=True, help_text="The lines of the diff, as text.")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "trial", "author"], name="one_dispute")
        ]

    def __str__(self) -> str:
        return f"{self.author} on {self.trial}"


class Ruling(models.Model):
    """An entry of the audit log. Appended and never edited."""

    class Outcome(models.TextChoices):
        PASS = "pass", "Ruled pass"
        FAIL = "fail", "Ruled fail"
        FAULTY = "faulty", "Task found faulty"
        REOPENED = "reopened", "Ruling reopened"
        RETIRED = "retired", "Task retired"

    task = models.ForeignKey(Task, models.PROTECT, related_name="rulings")
    item = models.ForeignKey(Item, models.PROTECT, null=True, blank=True, related_name="rulings")
    outcome = models.CharField(max_length=10, choices=Outcome)
    author = models.CharField(max_length=300)
    reason = models.TextField(blank=True)
    votes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.get_outcome_display()} by {self.author}"


class Move(models.Model):
    """What a ruling did to one campaign's figures."""

    ruling = models.ForeignKey(Ruling, models.CASCADE, related_name="moves")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    before = models.JSONField()
    after = models.JSONField()

    def __str__(self) -> str:
        return f"{self.campaign} by {self.ruling}"
