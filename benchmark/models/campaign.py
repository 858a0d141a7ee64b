from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.models.checkout import Checkout
from benchmark.models.conditions import Conditions
from benchmark.models.pause import Pause
from benchmark.models.reply_counts import ReplyCounts
from benchmark.models.suite import Suite, Task
from benchmark.models.totals import Credit, Filing
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig


class Source(models.TextChoices):
    MEASURED = "measured"
    IMPORTED = "imported"
    REPORTED = "reported"
    BASELINE = "baseline"


_ORIGIN_OF: dict[str, str] = {Source.IMPORTED: "imported", Source.REPORTED: "reported"}
ORIGINS = ("run__job", *_ORIGIN_OF.values())


class BoardManager(models.Manager["Board"]):
    def for_conditions(self, suite: Suite, source: str, conditions: Conditions) -> "Board":
        names = Board.names(suite, source, conditions)
        board, _ = self.get_or_create(
            fingerprint=names["fingerprint"],
            defaults={
                "slug": names["slug"],
                "suite": suite,
                "source": source,
                "trials_per_task": conditions.trials,
                "task_count": len(conditions.tasks) if conditions.tasks else suite.task_count,
                "settings": conditions.model_dump(mode="json", exclude_none=True),
            },
        )
        return board

    def measured(self, suite: Suite, conditions: Conditions) -> "Board | None":
        """That of the runs made here under these conditions, if there is one yet."""
        return self.filter(
            fingerprint=conditions.fingerprint(suite.identity, Source.MEASURED)
        ).first()


class Board(models.Model):
    slug = models.SlugField(max_length=120, unique=True)
    name = models.CharField(
        max_length=100,
        blank=True,
        default="",
        db_default="",
        help_text="The operator's. Without one, its conditions name it.",
    )
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="boards")
    source = models.CharField(max_length=10, choices=Source)
    fingerprint = models.CharField(max_length=64, unique=True)
    trials_per_task = models.PositiveIntegerField()
    task_count = models.PositiveIntegerField()
    settings = models.JSONField(help_text="The conditions.")
    is_open = models.BooleanField("open for submissions", default=False)
    featured = models.BooleanField(default=False, help_text="The front page leads with it.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = BoardManager()

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("board", args=[self.slug])

    @staticmethod
    def names(suite: Suite, source: str, conditions: Conditions) -> dict[str, str]:
        """The two fields that identify the board with these conditions."""
        fingerprint = conditions.fingerprint(suite.identity, source)
        return {"fingerprint": fingerprint, "slug": f"{suite.name}-{fingerprint[:8]}"}

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions.model_validate(self.settings)


class Campaign(models.Model):
    """One agent's results on one board. Its `origin` holds how they came about."""

    class Weights(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"

    slug = models.SlugField(max_length=120, unique=True)
    name = models.CharField(max_length=100)
    first_name = models.CharField(
        max_length=100, blank=True, default="", db_default="", help_text="Once it is renamed."
    )
    board = models.ForeignKey(Board, models.PROTECT, related_name="campaigns")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="campaigns",
        help_text="Empty for the operator's own.",
    )
    weights = models.CharField(max_length=10, choices=Weights, blank=True)
    public = models.BooleanField(default=True)
    scripted = models.BooleanField(default=False, help_text="A baseline, or the import of one.")
    provenance = models.JSONField(default=dict, blank=True, help_text="For people to read.")
    stored_checkout = models.JSONField(null=True, blank=True, help_text="Its commit and branch.")
    first_trial = models.PositiveIntegerField(default=1, help_text="Imports may count from 0.")
    stop_early = models.BooleanField(
        default=False, db_default=False, help_text="A task goes on only until its first failure."
    )
    # Null is unknown. SQL keeps it so: once an unknown is added, the sum stays null.
    agent_cost = models.FloatField(null=True, default=0)
    user_cost = models.FloatField(null=True, default=0)
    judge_cost = models.FloatField(null=True, default=0)
    restarts = models.PositiveIntegerField(
        default=0, db_default=0, help_text="Attempts that were discarded and started afresh."
    )
    revision = models.PositiveBigIntegerField(default=0, help_text="Rises with every verdict.")
    created_at = models.DateTimeField(default=timezone.now)

    # How many campaigns its owner ran on its board. Standings fill this in.
    owner_tries: int | None = None

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.slug])

    @cached_property
    def origin(self) -> "Origin":
        """Reading it for many campaigns takes `select_related(*ORIGINS)`."""
        return getattr(self, _ORIGIN_OF.get(self.board.source, "run"))

    @cached_property
    def checkout(self) -> Checkout | None:
        """It is for those who may inspect the campaign."""
        return Checkout.model_validate(self.stored_checkout) if self.stored_checkout else None

    def cost_of(self, role: str) -> float | None:
        return (
            self.origin.known(self.agent_cost) if role == "agent" else getattr(self, f"{role}_cost")
        )

    def counted_cost(self, retired: Iterable[float | None]) -> float | None:
        """The agent's spend, less what the retired tasks cost."""
        if (spent := self.cost_of("agent")) is None:
            return None
        return max(spent - sum(cost or 0 for cost in retired), 0)


class Origin(models.Model):
    """What every surface may ask about how a campaign came to be, whichever way that was."""

    campaign: Campaign
    has_trials = True

    class Meta:
        abstract = True

    @property
    def status(self) -> str:
        return "finished"

    @property
    def pause(self) -> Pause | None:
        return None

    @property
    def model(self) -> str:
        """The agent's, as far as it is known."""
        return ""

    @property
    def is_bare_model(self) -> bool:
        """Whether `model` alone was the agent, with no harness or service around it."""
        return True

    @property
    def roles(self) -> dict[str, ModelConfig]:
        """The models that were called here."""
        return {}

    @property
    def replies(self) -> ReplyCounts | None:
        return None

    @property
    def credit(self) -> Credit | None:
        """Who published the figures, if they were not worked out here."""
        return None

    @property
    def filing(self) -> Filing | None:
        """Who sent them to that publisher, and how they were run."""
        return None

    @property
    def verification(self) -> str | None:
        """What a replay found, if the results are of a kind that needs one."""
        return None

    @property
    def own_setup(self) -> bool:
        """Whether it ran under conditions that are its own, or that it does not state in full."""
        return bool(self.filing and not self.filing.setup.comparable)

    @property
    def unconfirmed(self) -> bool:
        """Whether a pass rests on a file's word, where that is not enough for a rank."""
        return False

    @property
    def extensions(self) -> list[Campaign]:
        """More trials of the same agent, for the gate."""
        return []

    @property
    def cost_is_doubtful(self) -> bool:
        """A submitted endpoint counted too few tokens."""
        return False

    @property
    def cost_is_estimated(self) -> bool:
        """Some of the agent's turns broke off, and their tokens were guessed."""
        return False

    def known(self, cost: float | None) -> float | None:
        """A cost of the agent's, unless it rests on guesses alone."""
        return cost

    @property
    def cost_is_declared(self) -> bool:
        """Whether it rests on the entrant's word. What the operator gives is their knowledge."""
        return self.campaign.owner_id is not None

    @property
    def listed_apart(self) -> bool:
        """Whether a submitter's own program answered, on tasks that it could have been told."""
        return False

    @property
    def agent_key(self) -> tuple[object, ...]:
        """Equal for the campaigns of one agent. It leaves out what a lab can vary at no cost."""
        # An upload that no replay confirmed must not lift one that says "verified".
        name = self.campaign.first_name or self.campaign.name
        return (self.model or name).casefold(), self.verification, self.unconfirmed

    @property
    def agent_label(self) -> str:
        """What a history follows: it stays the same as the agent's code and prompts change."""
        return self.model or self.campaign.first_name or self.campaign.name

    def require_trials(self, purpose: str) -> None:
        if not self.has_trials:
            raise InputError(f"{self.campaign.slug} has published totals, and no trials {purpose}")

    def as_report(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "pause_reason": self.pause and self.pause.reason,
            "isolation": None,
            "probe_cost_usd": None,
            "estimated_spend_usd": 0,
            "redrawn_attempts": 0,
        }


class Tally(models.Model):
    """One task's outcomes in one campaign, kept up to date so that pages need not read trials."""

    MARKS = {"pass": "P", "fail": "F", "error": "E", "pending": "W", "": "."}
    # In place of "E", for an error that is ours and not yet made good.
    OUR_ERROR = "O"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tallies")
    task = models.ForeignKey(Task, models.PROTECT, related_name="tallies")
    marks = models.TextField(help_text="One letter for each trial.")
    machine_marks = models.TextField(
        blank=True, default="", db_default="", help_text="Blank until a ruling."
    )
    harms = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="For each mark, a letter of `benchmark.trials.harm`. Blank if none was classed.",
    )
    machine_harms = models.TextField(
        blank=True, default="", db_default="", help_text="Blank until a ruling."
    )
    harm_cents = models.BigIntegerField(
        null=True, blank=True, help_text="Its trials' total. Null if it has no column of money."
    )
    lineup = models.JSONField(
        null=True,
        blank=True,
        help_text="If the task varies: each trial's position in `marks` and its case, in the "
        "secret order in which they start.",
    )
    cost = models.FloatField(null=True, blank=True, help_text="The agent's, on finished trials.")
    gist = models.CharField(
        max_length=32,
        blank=True,
        default="",
        db_default="",
        help_text="What its trials all said. `benchmark.trials.copies` works it out.",
    )

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [models.UniqueConstraint(fields=["campaign", "task"], name="tally_task")]

    def __str__(self) -> str:
        return self.marks
