"""OpenRouter's dialect of Chat Completions."""

from typing import Any

from sandbox.providers.openai_chat import ChatWire


class OpenRouterWire(ChatWire):
    def dialect(self) -> dict[str, Any]:
        effort = self._config.reasoning_effort
        fields: dict[str, Any] = {"reasoning": effort and {"effort": effort}}
        # Anthropic's models cache only when asked to.
        if self._config.name.startswith("anthropic/"):
            fields["cache_control"] = {"type": "ephemeral"}
        return fields
