"""Models' endpoints, with this installation's settings."""

import contextlib
import dataclasses
from urllib.parse import urlsplit

from django.conf import settings

from benchmark.runs import temperatures
from sandbox.errors import Cause, ProviderError, TemperatureRefused
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import Endpoint, MeteredModel, RetryPolicy
from sandbox.trace import Step, Tool, Usage

PING = Tool(
    name="ping",
    description="Confirms that tools work.",
    parameters={"type": "object", "properties": {}},
)


def address_policy() -> AddressPolicy:
    return AddressPolicy(frozenset(settings.ALLOWED_ENDPOINTS))


def retry_policy() -> RetryPolicy:
    return RetryPolicy(
        first_wait=settings.RETRY_SECONDS,
        reply_seconds=settings.REPLY_SECONDS,
        rate_limit_seconds=900 * settings.RETRY_SECONDS,
    )


def brief_retries() -> RetryPolicy:
    """For a test that someone is waiting for. It outlasts a limit for each minute."""
    patience = 75 * settings.RETRY_SECONDS
    return dataclasses.replace(
        retry_policy(), attempts=3, longest_wait=20, rate_limit_seconds=patience
    )


def ping(
    config: ModelConfig, key: str, with_tools: bool, retries: RetryPolicy
) -> tuple[Step, list[Usage | None]]:
    """Make one small real request. Raises ProviderError if it fails."""
    billed: list[Usage | None] = []
    request = "Call the ping tool." if with_tools else "Reply with the word OK."
    with contextlib.closing(Endpoint(config, key, retries, address_policy())) as endpoint:
        model = MeteredModel(endpoint, billed.append)
        steps = [Step(role="user", text=request)]
        reply = model.complete("This is a connection test.", steps, [PING] * with_tools)
    temperatures.note_test(config, endpoint.temperature_left_out)
    return reply, billed


def explained(config: ModelConfig, error: ProviderError) -> str:
    if error.cause is Cause.UNKNOWN_MODEL and not config.at_its_provider:
        if config.provider.startswith("openai") and not urlsplit(config.url).path.strip("/"):
            return f"{error}. Most servers' base URLs end in /v1"
        if config.provider == "openai":
            return f"{error}. If it speaks only Chat Completions, write openai-chat:{config.name}"
    if config.temperature is None or not isinstance(error, TemperatureRefused):
        return str(error)
    return (
        f"{error}. To send no temperature, leave out --temperature, "
        "or give --user-temperature none and --judge-temperature none"
    )
