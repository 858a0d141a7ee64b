"""Puts together the agent, the user and the judge that play trials."""

import contextlib
from collections.abc import Callable

from benchmark.campaigns.endpoints import address_policy, retry_policy
from benchmark.campaigns.stored_keys import operator_key
from benchmark.models.conditions import Conditions
from sandbox.agents.base import AgentSpec
from sandbox.agents.harness import Harness
from sandbox.agents.kinds import kind_of
from sandbox.episode.limits import Limits
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import Endpoint
from sandbox.suites.conversation import ConversationRules
from sandbox.trial import TrialSetup


class Endpoints(contextlib.ExitStack):
    """One for each model, so that roles which share a model share its throttle."""

    def __init__(self, key_of: Callable[[ModelConfig], str] = operator_key) -> None:
        super().__init__()
        self._key_of = key_of
        self.opened: dict[ModelConfig, Endpoint] = {}

    def connect(self, config: ModelConfig) -> Endpoint:
        if config not in self.opened:
            endpoint = Endpoint(config, self._key_of(config), retry_policy(), address_policy())
            self.opened[config] = self.enter_context(contextlib.closing(endpoint))
        return self.opened[config]


def trial_setup(
    roles: dict[str, ModelConfig],
    harness: Harness | None,
    conditions: Conditions,
    endpoints: Endpoints,
) -> TrialSetup:
    spec = AgentSpec(roles["agent"], harness or Harness())
    return TrialSetup(
        agent=kind_of(spec).make(spec, endpoints.connect),
        user=endpoints.connect(roles["user"]) if "user" in roles else None,
        judge=endpoints.connect(roles["judge"]) if "judge" in roles else None,
        user_prompt=conditions.user_prompt,
        judge_passes=conditions.judge_passes or 1,
        limits=conditions.limits or Limits(),
        harness=spec.harness,
        faults=conditions.faults,
        conversation=conditions.conversation or ConversationRules(),
    )
