"""What a team's own agent class imports. See docs/harnesses.md."""

from sandbox.agents.agent_class import Agent, ModelAccess, Session

__all__ = ["Agent", "ModelAccess", "Session"]
