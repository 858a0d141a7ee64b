"""What a provider says that a reply used, and how far to believe it."""

import json
from collections.abc import Iterator, Sequence

from pydantic import Field

from sandbox.providers.base import SystemPrompt
from sandbox.trace import Step, Tool, Usage

# Prose has about four characters to a token, and schemas that a server rewrites up to seven.
MAX_CHARACTERS_PER_TOKEN = 10
# A shorter text says too little about its count.
_MIN_CHARACTERS = 4000


class BilledUsage(Usage):
    """With what the provider charged for it, in US dollars."""

    billed: float = Field(ge=0, allow_inf_nan=False)


def credible(usage: Usage | None) -> Usage | None:
    """Every request has a prompt, so a count of zero means that nothing was counted."""
    return usage if usage and (usage.prompt or isinstance(usage, BilledUsage)) else None


def undercounted(
    system: SystemPrompt, tools: Sequence[Tool], steps: Sequence[Step], output_too: bool = False
) -> Iterator[Step]:
    """The agent's steps with far fewer tokens than was sent for them, or than they hold."""
    sent = len("".join(system))
    for tool in tools:
        sent += len(tool.description) + len(json.dumps(tool.parameters, separators=(",", ":")))
    for step in steps:
        own = len(step.text) + sum(len(call.arguments) for call in step.calls)
        if step.role == "agent" and (usage := step.usage) and usage.prompt:
            short_input = sent > max(usage.prompt * MAX_CHARACTERS_PER_TOKEN, _MIN_CHARACTERS)
            short_output = output_too and own > (usage.output + 20) * MAX_CHARACTERS_PER_TOKEN
            if short_input or short_output:
                yield step
        sent += own
