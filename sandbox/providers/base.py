"""What the conversation needs of any model, real or scripted."""

from collections.abc import Sequence
from typing import Protocol

from sandbox.trace import Step, Tool

# One system message, or several.
SystemPrompt = str | Sequence[str]


class Model(Protocol):
    def complete(self, system: SystemPrompt, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        """The next message, as an agent step. The model's own earlier messages are agent steps."""
