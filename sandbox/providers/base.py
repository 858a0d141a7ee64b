"""What the conversation needs of any model, real or scripted."""

from collections.abc import Sequence
from typing import Protocol

from sandbox.trace import Step, Tool


class Model(Protocol):
    def complete(self, system: str, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        """The next message, as an agent step. The model's own earlier messages are agent steps."""
