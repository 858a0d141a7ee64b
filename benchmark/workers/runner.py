"""Plays one campaign's trials within a worker."""

import functools
import re
import secrets
import threading

from benchmark.campaigns import ledger
from benchmark.campaigns.database_threads import in_database
from benchmark.campaigns.endpoints import address_policy, cost_of, retry_policy
from benchmark.campaigns.launch import harness_of
from benchmark.models import Campaign
from benchmark.submissions import keys
from benchmark.suites import registry
from sandbox.agents.agent_class import ModelAccess, OwnAgent
from sandbox.agents.baselines import Baseline
from sandbox.agents.harness import Harness, agent_class
from sandbox.agents.model_loop import Limits
from sandbox.episode.faults import FaultInjector
from sandbox.errors import Interrupted
from sandbox.isolation import backends
from sandbox.isolation.pool import SandboxPool
from sandbox.providers.base import Model
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import Endpoint, MeteredModel
from sandbox.trace import Usage
from sandbox.trial import TrialResult, TrialSetup, run_trial


class CampaignRunner:
    """Holds the campaign's warm templates and its connections to models."""

    def __init__(self, campaign: Campaign) -> None:
        self._roles = campaign.roles
        self.judge = self._roles.get("judge")
        self._conditions = conditions = campaign.board.conditions
        self._harness = harness_of(campaign) or Harness()
        self._class = agent_class(self._harness) if self._harness.agent_class else None
        self._limits = conditions.limits or Limits()
        around = registry.sandbox_options(
            conditions.search, self._limits.tool_seconds, conditions.clock or ""
        )
        files = registry.files_of(campaign.board.suite)
        self._pool = SandboxPool(files, backends.choose(campaign.isolation), around)
        self._endpoints = {
            config: Endpoint(config, _key(campaign, config), retry_policy(), address_policy())
            for config in set(self._roles.values())
            if not config.scripted
        }
        self.sealed_key = campaign.submission.sealed_key if campaign.owner_id else None
        # Once set it stays set: a campaign that goes on gets a new player.
        self.halted = threading.Event()

    @property
    def delay(self) -> str:
        """Why calls are being tried again, if they are."""
        for role, config in self._roles.items():
            if not config.scripted and (trouble := self._endpoints[config].trouble):
                status = re.match(r"HTTP \d+|the connection failed", trouble)
                cause = (
                    "a rate limit"
                    if "HTTP 429" in trouble
                    else status[0]
                    if status
                    else "a bad reply"
                )
                return f"Calls to the {role}'s model are being tried again ({cause})."
        return ""

    def close(self) -> None:
        self._pool.close()
        for endpoint in self._endpoints.values():
            endpoint.close()

    def play(self, claim: ledger.Claim, lost: threading.Event) -> TrialResult:
        def checkpoint() -> None:
            if self.halted.is_set() or lost.is_set():
                raise Interrupted("The campaign was paused.")

        def model(role: str) -> Model | None:
            if (config := self._roles.get(role)) is None or config.scripted:
                return None
            spend = functools.partial(self._spend, claim, role, config)
            if role == "judge":
                # A finished conversation is graded even so: dropping it would be a second chance.
                return MeteredModel(self._endpoints[config], spend)
            return MeteredModel(self._endpoints[config], spend, checkpoint)

        task = self._pool.suite.tasks[claim.task]
        config, faults = self._roles["agent"], self._conditions.faults
        agent: Model | OwnAgent = model("agent") or Baseline(config.name, task, claim.number)
        if self._class:
            access = ModelAccess(
                config.provider, config.name, config.url, config.key_from_environment()
            )
            agent = OwnAgent(
                self._class, access, functools.partial(self._spend, claim, "agent", config)
            )
        cast = TrialSetup(
            agent=agent,
            harness=self._harness,
            faults=FaultInjector(faults, task.id, claim.number) if faults else None,
            user=model("user"),
            judge=model("judge"),
            user_prompt=self._conditions.user_prompt,
            judge_passes=self._conditions.judge_passes or 1,
            limits=self._limits,
            checkpoint=checkpoint,
        )
        return run_trial(self._pool, task, cast)

    def _spend(self, claim: ledger.Claim, role: str, by: ModelConfig, usage: Usage | None) -> None:
        cost, receipt = cost_of(by, usage), secrets.randbits(62) + 1
        if not in_database(ledger.record_spend, claim, role, usage, cost, receipt):
            self.halted.set()


def _key(campaign: Campaign, config: ModelConfig) -> str:
    if config.submitted:
        return keys.unseal(campaign.submission.sealed_key, campaign.submission.owner_id)
    return config.key_from_environment()
