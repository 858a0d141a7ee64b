"""The table of the kinds of agent."""

from sandbox.agents.agent_class import AgentClass
from sandbox.agents.base import AgentDriver, AgentSpec
from sandbox.agents.baselines import BaselineAgent
from sandbox.agents.model_loop import ModelLoop
from sandbox.agents.service.driver import AgentService

# The first that fits is the one.
AGENTS: list[type[AgentDriver]] = [AgentService, AgentClass, BaselineAgent, ModelLoop]


def kind_of(spec: AgentSpec) -> type[AgentDriver]:
    return next(kind for kind in AGENTS if kind.fits(spec))
