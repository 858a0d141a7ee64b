"""How far an agent may go in one trial."""

from pydantic import Field

from sandbox.trace import Record


class Limits(Record):
    tool_calls: int = Field(default=100, ge=1)
    empty_replies: int = Field(default=3, ge=1)
    # The time that the agent takes. Retries, queues and the user's model are not its doing.
    agent_seconds: float = Field(default=1800, gt=0)
    tool_seconds: float = Field(default=60, gt=0)
