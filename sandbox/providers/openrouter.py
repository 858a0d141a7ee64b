"""OpenRouter's dialect of Chat Completions."""

from typing import Any

from sandbox.providers.metering import BilledUsage
from sandbox.providers.openai_chat import ChatWire
from sandbox.providers.pricing import MAX_PRICE
from sandbox.trace import Usage


class OpenRouterWire(ChatWire):
    def dialect(self) -> dict[str, Any]:
        effort = self._config.reasoning_effort
        fields: dict[str, Any] = {"reasoning": effort and {"effort": effort}}
        # Anthropic's models cache only when asked to.
        if self._config.name.startswith("anthropic/"):
            fields["cache_control"] = {"type": "ephemeral"}
        return fields

    def usage(self, reply: dict[str, Any]) -> Usage | None:
        counted = super().usage(reply)
        if not counted or not self._config.priced_by_bill:
            return counted
        usage = reply["usage"]
        amounts = [usage.get("cost")]
        if usage.get("is_byok"):
            # With the account's own upstream key, `cost` is only OpenRouter's fee.
            amounts.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
        if not all(isinstance(each, int | float) and 0 <= each < MAX_PRICE for each in amounts):
            return counted
        return BilledUsage(**counted.model_dump(), billed=sum(amounts))
