"""The providers that a model's spec can name. To add one, add a row."""

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.providers.pricing import PriceLookup, listed_at_url, listed_under


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _anthropic_headers(key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


@dataclass(frozen=True)
class Provider:
    # As the submission form shows it.
    label: str
    url: str
    key_variable: str
    # A `Wire` class, as `module:Class`. An SDK takes a second to import, so only the one in use is.
    wire: str
    # From the key, which may be empty. A submitted endpoint gets no others from the wire.
    headers: Callable[[str], dict[str, str]] = _bearer
    # By default a server charges its own prices, whatever it calls its model.
    prices: PriceLookup = listed_at_url
    # An ending that the wire adds to the URL, and that is therefore cut from a pasted one.
    added_path: str = ""


PROVIDERS = {
    "openai-chat": Provider(
        label="OpenAI-compatible (vLLM, Ollama, Azure, …)",
        url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        wire="sandbox.providers.openai_chat:ChatWire",
    ),
    "openai": Provider(
        label="OpenAI (Responses API)",
        url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        wire="sandbox.providers.openai_responses:ResponsesWire",
        prices=listed_under("openai"),
    ),
    "anthropic": Provider(
        label="Anthropic",
        url="https://api.anthropic.com",
        key_variable="ANTHROPIC_API_KEY",
        wire="sandbox.providers.anthropic_messages:MessagesWire",
        headers=_anthropic_headers,
        prices=listed_under("anthropic"),
        added_path="/v1",
    ),
    "openrouter": Provider(
        label="OpenRouter",
        url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        wire="sandbox.providers.openrouter:OpenRouterWire",
        prices=listed_under("openrouter"),
    ),
}
