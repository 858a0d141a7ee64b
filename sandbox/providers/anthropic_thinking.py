"""How each generation of Claude is asked to think, and how much room its reply needs."""

import re
from typing import Any

from sandbox.providers.config import ModelConfig

_BUDGETS = {"minimal": 1024, "low": 4096, "medium": 8192, "high": 16_384, "xhigh": 24_576}
_LARGEST_BUDGET = 32_000


def thinking_fields(config: ModelConfig) -> dict[str, Any]:
    """`max_tokens`, which thinking counts against, and the fields that set the thinking."""
    effort, version = config.reasoning_effort, _version(config.name)
    # From version 5 on, a model thinks unless it is told not to.
    thinks = effort != "none" if effort else bool(version and version >= (5, 0))
    if version and version < (3, 7):
        room = 4096
    elif not thinks:
        room = 16_384
    else:
        room = 32_000 if version and version < (4, 5) and "opus" in config.name else 64_000
    limit = config.max_output_tokens or room
    fields: dict[str, Any] = {"max_tokens": limit}
    if effort == "none":
        # A model that cannot stop thinking refuses this, and so is never listed as not thinking.
        least = "sonnet" in config.name and version and version >= (5, 5)
        fields["thinking"] = {"type": "between_tools" if least else "disabled"}
    elif effort and version and version < (4, 6):
        budget = max(min(_BUDGETS.get(effort, _LARGEST_BUDGET), limit * 3 // 4), 1024)
        fields["thinking"] = {"type": "enabled", "budget_tokens": budget}
    elif effort:
        fields["thinking"] = {"type": "adaptive"}
        # The lowest effort that this API has is "low".
        fields["output_config"] = {"effort": effort.replace("minimal", "low")}
    return fields


def _version(name: str) -> tuple[int, int] | None:
    """Of names such as claude-3-7-sonnet, claude-opus-4-20250514 and claude-haiku-4.5."""
    found = re.search(r"claude-(?:[a-z]+-)?(\d\d?)(?:[-.](\d\d?))?(?!\d)", name)
    return (int(found[1]), int(found[2] or 0)) if found else None
