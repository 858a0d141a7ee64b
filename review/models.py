from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.roles import Viewer
from benchmark import access
from benchmark.models import Campaign, Task, Trial
from benchmark.models.ruled_fault import RuledFault

User = settings.AUTH_USER_MODEL
UNDO_FOR = timedelta(minutes=10)


class ItemKind(models.TextChoices):
    RUBRIC = "rubric", "Rubric"
    STATE = "state", "State diff"
    COPY = "copy", "Copied reference"
    TRIAL = "trial", "Whole trial"
    FAULT = "fault", "Whose fault"
    USER = "user", "Simulated user"


class Answer(models.TextChoices):
    """For a rubric, pass is yes."""

    PASS = "pass"
    FAIL = "fail"
    UNSURE = "unsure"
    FAULTY = "faulty", "The task is faulty"


# The answers that decide a question.
DEFINITE = (Answer.PASS, Answer.FAIL)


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

    def known_to(self, viewer: Viewer) -> "ItemQuerySet":
        """Those that the viewer may see, or was handed as a reviewer."""
        visible = Item.objects.raised_by(access.inspectable(viewer)).values("pk")
        handed = viewer.assignments.values("item")
        return self.filter(models.Q(pk__in=visible) | models.Q(pk__in=handed))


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
    step = models.PositiveIntegerField(
        null=True, blank=True, help_text="Of the trial's steps, the user's message that is blamed."
    )
    machine_answer = models.CharField(max_length=10, choices=Answer, blank=True)
    judge = models.CharField(max_length=300, blank=True, help_text="Who gave that answer.")
    pending = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    flagged = models.BooleanField(default=False)
    sampled = models.BooleanField(default=False)
    is_open = models.BooleanField(default=True)
    decisive = models.BooleanField(default=False, help_text="It could change a task's n of n.")
    stake = models.FloatField(
        default=0, db_default=0, help_text="How far it could move a rank. Below 0 in the audit."
    )
    round = models.PositiveIntegerField(default=1, help_text="Rises when a ruling is reopened.")
    support = models.PositiveIntegerField(default=0, help_text="Votes for the leading answer.")
    ruling = models.OneToOneField("Ruling", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ItemQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["-stake", "id"], condition=models.Q(is_open=True), name="item_queue"
            )
        ]

    def __str__(self) -> str:
        return f"Review {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("audit-item", args=[self.pk])

    @property
    def reasons(self) -> list[str]:
        return [label for name, label in self.REASONS.items() if getattr(self, name)]

    @property
    def takes_yes(self) -> bool:
        """Whether pass and fail are worded as yes and no."""
        return self.kind in (ItemKind.RUBRIC, ItemKind.FAULT, ItemKind.USER)

    def worded(self, answer: str) -> str:
        return {"pass": "yes", "fail": "no"}.get(answer, answer) if self.takes_yes else answer

    @property
    def machine_label(self) -> str:
        return self.worded(self.machine_answer)

    @property
    def acted_on(self) -> bool:
        """Its trial has gone on without the user's message, so its ruling is final."""
        blamed = self.kind == ItemKind.USER and self.ruling and self.ruling.outcome == Answer.PASS
        return bool(blamed) and self.trial.error_cause != RuledFault.USER

    def parties(self) -> set[int]:
        """The users who disputed it, or whose submission raises it."""
        raising = Appearance.objects.filter(key=self.key, trial__campaign__owner__isnull=False)
        owners = raising.values_list("trial__campaign__owner", flat=True)
        return {*owners.distinct(), *self.disputes.values_list("author", flat=True)}

    @property
    def votes(self) -> "models.QuerySet[Assignment]":
        """Those of the present round."""
        return self.assignments.filter(round=self.round, decided_at__isnull=False)


class Assignment(models.Model):
    """One reviewer's claim on an item, and in the end their vote."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    round = models.PositiveIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    lease_until = models.DateTimeField(null=True, blank=True, db_index=True)
    spare = models.BooleanField(
        default=False, db_default=False, help_text="A reviewer with nothing else may take it over."
    )
    lead = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="The first of the items that it is shown or decided with."
    )
    skipped_at = models.DateTimeField(null=True, blank=True)
    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    reason = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    undone = models.BooleanField(
        default=False, db_default=False, help_text="An earlier answer was taken back."
    )
    undone_at = models.DateTimeField(null=True, blank=True)
    blind_answer = models.CharField(
        max_length=10,
        choices=Answer,
        blank=True,
        default="",
        db_default="",
        help_text="The first, given before the machine's could be known.",
    )

    class Meta:
        db_table = "review_seat"
        constraints = [
            models.UniqueConstraint(fields=["item", "round", "reviewer"], name="one_seat")
        ]

    def __str__(self) -> str:
        return f"{self.reviewer} on {self.item}"

    @property
    def answer_label(self) -> str:
        return self.item.worded(self.answer)

    @property
    def can_undo(self) -> bool:
        item = self.item
        if not self.answer or self.round != item.round or item.task.retired_in or item.acted_on:
            return False
        # An answer that still lacks its reason has not been counted.
        recent = self.decided_at is None or self.decided_at > timezone.now() - UNDO_FOR
        return recent and (item.ruling is None or item.ruling.outcome == self.answer)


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


class DisputeAddition(models.Model):
    dispute = models.ForeignKey(Dispute, models.CASCADE, related_name="additions")
    lines = models.JSONField(default=list, blank=True)
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Added to {self.dispute}"


class ReopenRequest(models.Model):
    """Only its author and admins read it."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="reopen_requests")
    author = models.ForeignKey(User, models.PROTECT, related_name="reopen_requests")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True, blank=True)
    declined_because = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.author} on {self.item}"


class Ruling(models.Model):
    """An entry of the audit log. Appended and never edited."""

    class Outcome(models.TextChoices):
        PASS = "pass", "Ruled pass"
        FAIL = "fail", "Ruled fail"
        FAULTY = "faulty", "Task found faulty"
        REOPENED = "reopened", "Ruling reopened"
        RETIRED = "retired", "Task retired"
        RELEASED = "released", "Votes released"

    # What a pass and a fail say, for each kind of item.
    FINDINGS = {
        "rubric": ("the rubric's answer is yes", "the rubric's answer is no"),
        "state": ("the records are acceptable", "the records are not acceptable"),
        "copy": ("the calls can be honest work", "the calls were copied"),
        "trial": ("the agent did what the task requires", "the agent did not do the task"),
        "fault": ("the fault was ours", "the agent brought the error about"),
        "user": ("the simulated user was at fault", "the simulated user was not at fault"),
    }

    task = models.ForeignKey(Task, models.PROTECT, related_name="rulings")
    item = models.ForeignKey(Item, models.PROTECT, null=True, blank=True, related_name="rulings")
    outcome = models.CharField(max_length=10, choices=Outcome)
    author = models.CharField(max_length=300)
    reason = models.TextField(blank=True)
    votes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.get_outcome_display()} by {self.author}"

    @property
    def finding(self) -> str:
        if self.item is None or self.outcome not in DEFINITE:
            return ""
        return self.FINDINGS[self.item.kind][self.outcome == Answer.FAIL]

    @property
    def withdrawn(self) -> bool:
        return self.outcome in Answer.values and bool(self.item and self.item.ruling_id != self.pk)


class Move(models.Model):
    """What a ruling did to one campaign's figures."""

    ruling = models.ForeignKey(Ruling, models.CASCADE, related_name="moves")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    before = models.JSONField()
    after = models.JSONField()

    def __str__(self) -> str:
        return f"{self.campaign} by {self.ruling}"
