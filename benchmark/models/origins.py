"""The three ways in which a campaign comes about."""

import hashlib
from functools import cached_property
from typing import Any

from django.db import models

from benchmark.models.campaign import Campaign, Origin
from benchmark.models.costs import total_cost
from benchmark.models.job import Job
from benchmark.models.pause import Pause
from benchmark.models.reply_counts import ReplyCounts
from benchmark.models.totals import Credit, Filing, Totals
from benchmark.models.verification import TrialCheck
from sandbox.providers.config import ModelConfig


class Run(Origin):
    """The work that makes a campaign here. Its job has the budget and the pauses."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="run")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    cast = models.JSONField(help_text="The model of each role, with its rates.")
    harness = models.JSONField(null=True, blank=True)
    seed = models.TextField(
        blank=True, default="", db_default="", help_text="Of its variants. It is never shown."
    )
    extends = models.ForeignKey("self", models.PROTECT, null=True, related_name="extended_by")
    looks = models.JSONField(
        null=True, blank=True, help_text="If `ci` runs it: the trials of each task at each look."
    )
    retesting = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It extends a run of `ci` by trials that were chosen by their tasks' results.",
    )
    # The backend that it last ran with, and the one that was asked for.
    isolation = models.CharField(max_length=20, blank=True)
    named_isolation = models.CharField(max_length=20, default="auto")
    overhead_cost = models.FloatField(
        null=True, default=0, help_text="Of tests, and of attempts that were lost by our fault."
    )
    reply_counts = models.JSONField(null=True, blank=True, help_text="Of the agent's replies.")
    redraws = models.PositiveIntegerField(default=0, help_text="How many attempts were so lost.")

    # The key in `harness` that holds a class's variables, encrypted.
    SEALED_ENV = "sealed_env"

    def __str__(self) -> str:
        return f"The run of {self.campaign}"

    @property
    def status(self) -> str:
        return self.job.state

    @property
    def pause(self) -> Pause | None:
        return self.job.pause

    @property
    def model(self) -> str:
        return str(self.cast["agent"]["spec"])

    @property
    def is_bare_model(self) -> bool:
        return not (self.harness or self.cast["agent"].get("protocol"))

    @cached_property
    def roles(self) -> dict[str, ModelConfig]:
        return {role: ModelConfig.model_validate(config) for role, config in self.cast.items()}

    def recast(self, roles: dict[str, ModelConfig]) -> None:
        """Replace the models of these roles."""
        self.cast |= {
            r: each.model_dump(mode="json", exclude_none=True) for r, each in roles.items()
        }
        self.roles.update(roles)
        self.save(update_fields=["cast"])

    @property
    def replies(self) -> ReplyCounts | None:
        return ReplyCounts(**self.reply_counts) if self.reply_counts else None

    @property
    def extensions(self) -> list[Campaign]:
        later = Campaign.objects.filter(run__extends=self).select_related("board__suite")
        return list(later.order_by("id"))

    @property
    def cost_is_doubtful(self) -> bool:
        submitted, replies = self.cast["agent"].get("submitted"), self.replies
        return bool(submitted and replies and replies.often_undercounted)

    @cached_property
    def cost_is_estimated(self) -> bool:
        if not self.job.estimated_usd:
            return False
        return self.campaign.spends.filter(role="agent", estimate__gt=0).exists()

    @cached_property
    def _counted_tokens(self) -> bool:
        return self.campaign.spends.filter(role="agent", input__isnull=False).exists()

    def known(self, cost: float | None) -> float | None:
        return None if self.cost_is_estimated and not self._counted_tokens else cost

    @property
    def cost_is_declared(self) -> bool:
        """A service counts its own tokens. A lab may choose its price or its endpoint."""
        agent = self.cast["agent"]
        own_terms = agent.get("base_url") or agent.get("rates", {}).get("declared")
        labs_word = self.campaign.owner_id is not None and own_terms
        return bool(agent.get("protocol") or labs_word or self.cost_is_doubtful)

    @cached_property
    def listed_apart(self) -> bool:
        campaign = self.campaign
        if not (campaign.owner_id and self.cast["agent"].get("base_url")):
            return False
        return campaign.board.suite.lists_apart(self.roles["agent"], campaign.owner)

    @property
    def bare_harness(self) -> dict[str, Any]:
        """Without the hosts and credentials that its class was given."""
        aside = (self.SEALED_ENV, "agent_allow")
        return {key: value for key, value in (self.harness or {}).items() if key not in aside}

    @property
    def agent_key(self) -> tuple[object, ...]:
        agent = self.roles["agent"]
        if agent.protocol:
            return (agent.url.rstrip("/").casefold(),)
        harness = {**self.bare_harness, "name": "", "version": "", "settings": {}}
        model = agent.name.rpartition("/")[2].strip().casefold()
        # A program that borrows a model's name must not lift that model's rank.
        return model, agent.reasoning_effort, repr(sorted(harness.items())), self.listed_apart

    @property
    def agent_label(self) -> str:
        agent, harness = self.roles["agent"], self.harness or {}
        parts = [f"{agent.spec} with {harness['name']}" if "name" in harness else agent.spec]
        if agent.protocol:
            # An export holds no address.
            address = agent.url.rstrip("/").casefold().encode(errors="replace")
            parts.append(f"service {hashlib.sha256(address).hexdigest()[:4]}")
        if agent.reasoning_effort:
            parts.append(f"{agent.reasoning_effort} effort")
        if agent.temperature is not None:
            parts.append(f"temperature {agent.temperature:g}")
        return ", ".join(parts)

    @property
    def spent(self) -> float | None:
        """On every model together."""
        results = self.campaign
        costs = (results.agent_cost, results.user_cost, results.judge_cost, self.overhead_cost)
        return (total := total_cost(costs)) and round(total, 10)

    def as_report(self) -> dict[str, Any]:
        return super().as_report() | {
            "isolation": self.isolation or None,
            "probe_cost_usd": self.overhead_cost and round(self.overhead_cost, 10),
            "estimated_spend_usd": round(self.job.estimated_usd, 10),
            "redrawn_attempts": self.redraws,
        }


class Import(Origin):
    """Trials that came in a file."""

    class Verified(models.TextChoices):
        RUNNING = "running"
        YES = "yes"
        DIFFERS = "differs"
        # None differs, but some trials could not be checked.
        UNCHECKED = "unchecked"

    campaign = models.OneToOneField(
        Campaign, models.CASCADE, primary_key=True, related_name="imported"
    )
    format = models.CharField(max_length=100)
    stated_model = models.TextField(blank=True)
    stated_agent = models.TextField(blank=True, default="", db_default="")
    given_parts = models.JSONField(default=list, help_text="What the file gave of its tasks.")
    gate_terms = models.JSONField(
        default=dict, db_default={}, help_text="By task. Imports that share a task may differ here."
    )
    states_conditions = models.BooleanField(
        default=False, help_text="The file gave more than its trials and faults."
    )
    cost_declared = models.BooleanField(
        default=False, help_text="The file says that its cost rests on the entrant's word."
    )
    claimed = models.ForeignKey(
        "Reported",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="imports",
        help_text="The totals that were submitted with these trials.",
    )
    has_own_setup = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Its submission states no set-up that another can share.",
    )
    earlier_trials = models.PositiveIntegerField(
        default=0,
        db_default=0,
        help_text="Of each task, in the run that this extended. Its cases and faults follow on.",
    )
    held_back = models.JSONField(
        null=True, help_text="What an upload says of its suite, until it is published."
    )
    verified = models.CharField(
        max_length=10, choices=Verified, blank=True, help_text="By its newest verification."
    )

    def __str__(self) -> str:
        return f"The import of {self.campaign}"

    @property
    def model(self) -> str:
        return self.stated_model

    @property
    def is_bare_model(self) -> bool:
        # An export declares its cost where a service or a lab's own address answered.
        agent = self.stated_agent.partition(",")[0]
        return agent in ("", self.stated_model) and not self.cost_declared

    @property
    def agent_label(self) -> str:
        return self.stated_agent or super().agent_label

    @property
    def verification(self) -> str:
        return self.verified

    @property
    def own_setup(self) -> bool:
        # Only tau2-bench's files have a place for the simulated user, and so can leave it blank.
        blank = self.format == "tau2-bench" and not self.campaign.board.conditions.user
        return blank or self.has_own_setup

    @cached_property
    def unconfirmed(self) -> bool:
        """A lab's word is never enough. The operator's is, until a pass proves traceless."""
        owner = self.campaign.owner
        of_a_lab = bool(owner and not owner.is_superuser)
        if self.verified not in (self.Verified.DIFFERS, self.Verified.UNCHECKED):
            return of_a_lab and self.verified != self.Verified.YES
        doubted = models.Q(mismatch__in=("no_trace", "wrong_task"))
        if of_a_lab:
            doubted |= models.Q(result=TrialCheck.Result.UNCHECKED)
        passes = TrialCheck.objects.filter(verification__campaign=self.pk, trial__outcome="pass")
        return passes.filter(doubted).exists()

    @property
    def cost_is_declared(self) -> bool:
        return self.cost_declared or super().cost_is_declared


class Reported(Origin):
    """Totals that a third party published."""

    campaign = models.OneToOneField(
        Campaign, models.CASCADE, primary_key=True, related_name="reported"
    )
    figures = models.JSONField()
    has_trials = False

    def __str__(self) -> str:
        return f"The totals of {self.campaign}"

    @cached_property
    def totals(self) -> Totals:
        return Totals.model_validate(self.figures)

    @property
    def credit(self) -> Credit:
        return self.totals

    @property
    def filing(self) -> Filing | None:
        return self.totals.filing

    @property
    def model(self) -> str:
        return self.filing.model if self.filing else self.campaign.name
